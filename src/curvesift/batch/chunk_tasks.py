"""The tasks that do a job: on a range of objects, or on a block of a feature table."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from curvesift.batch.id_ranges import Range, Sorted, spanning
from curvesift.batch.jobs import Job
from curvesift.batch.spill import Intake, Spill, extras_of, metadata_in, points_in, tables_of
from curvesift.batch.store import Store
from curvesift.batch.warnings import withheld
from curvesift.curves import LightCurves
from curvesift.io.assemble.build import build
from curvesift.io.assemble.schema import Schema
from curvesift.io.columns.types import common_type
from curvesift.io.files.raw_table import naming, parted
from curvesift.io.sources import ReadFailures, raw_tables
from curvesift.io.surveys.metadata import with_metadata
from curvesift.io.surveys.object_tables import feature_table, once_each


@dataclass(frozen=True)
class Chunks:
    """The grouped input. `metadata_source` is None if none was given."""

    intake: Intake
    spills: Sequence[Spill]
    ranges: Sequence[Range]
    schema: Schema
    metadata: Sequence[Sorted]
    metadata_source: str | None

    def example(self) -> LightCurves:
        """One object without points, in the form of all the curves, for choosing defaults."""
        names, wavelengths = zip(*self.schema.bands, strict=True)
        known = any(table["has_redshift"] for table in (*tables_of(self.spills), *self.metadata))
        empty, offsets = np.empty(0), np.zeros(len(names) + 1, dtype=np.int64)
        metadata = {"redshift": pl.Series([0.0])} if known else {}
        ids = pl.Series("object_id", [0])
        return LightCurves(
            ids, names, wavelengths, offsets, empty, empty, empty, None, self.schema.photometry, metadata
        )

    def curve_of(self, object_id: str) -> LightCurves:
        own = int(object_id) if self.schema.integer_ids else object_id
        with withheld():
            return build(points_in(self.intake.work, self.spills, spanning(own, own)), self.schema)

    def curves(self, number: int) -> tuple[LightCurves, int] | None:
        """A chunk, and how many of its objects the metadata lacks."""
        work, bounds = self.intake.work, self.ranges[number]
        if not (pieces := points_in(work, self.spills, bounds)):
            return None
        curves = build(pieces, self.schema)
        unmatched = len(curves)
        if columns := metadata_in(work, self.metadata, bounds):
            with naming(str(self.metadata_source)):
                curves, unmatched = with_metadata(curves, once_each(columns))
        # Every chunk has every column, in one type, whether or not its own objects do.
        kinds = defaultdict(set)
        for table in (*tables_of(self.spills), *self.metadata):
            for name, kind in extras_of(table).items():
                kinds[name].add(getattr(pl, kind)())
        absent = pl.Series([None] * len(curves))
        metadata = {
            name: curves.metadata.get(name, absent).cast(common_type(kind)).alias(name)
            for name, kind in kinds.items()
        }
        found = {name: values for name, values in curves.metadata.items() if name not in metadata}
        return replace(curves, metadata=metadata | found), unmatched


def do_chunk(shared: tuple[Job, Store, Chunks], number: int) -> dict[str, Any]:
    """Write the parts of one range of objects."""
    job, parts, chunks = shared
    with withheld() as warnings:
        curves, unmatched = chunks.curves(number) or (None, 0)
        record = _write_parts(job, parts, number, [curves] if curves else [], chunks.intake.budget.objects)
    return record | {
        "warnings": warnings,
        "unmatched": unmatched,
        "dropped": curves.dropped if curves else {},
    }


def do_block(shared: tuple[Job, Store, Intake], number: int) -> dict[str, Any]:
    """Write the parts of one block of a feature table, whose rows need no grouping."""
    job, parts, intake = shared
    block, failures = intake.blocks[number], ReadFailures()
    raws = raw_tables(block.paths, failures, intake.budget.text_bytes, block.share)
    tables = (feature_table(parted(raw), intake.choices.columns) for raw in raws if len(raw.table))
    with withheld() as warnings:
        record = _write_parts(job, parts, number, tables, intake.budget.objects)
    return record | {"warnings": warnings, **asdict(failures)}


def _write_parts(job: Job, parts: Store, number: int, sources: Iterable[Any], most: int) -> dict[str, Any]:
    statuses, names = Counter[str](), list[str]()
    objects = rows = columns = 0
    text_ids = False
    for source in sources:
        objects += len(source)
        for table in job.tables(source, most, statuses):
            names.append(f"part-{number:06}-{len(names):03}.parquet")
            parts.write_frame(names[-1], table)
            rows, columns = rows + len(table), table.width
            text_ids |= table["object_id"].dtype == pl.String
    return {
        "parts": names,
        "objects": objects,
        "rows": rows,
        "columns": columns,
        "statuses": dict(statuses),
        "text_ids": text_ids,
    }
