"""Gathering each object's rows, wherever in the input they stand, without holding the input.

Each block's rows are written to disk in order of id. A chunk is then a range of ids from all of them.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, TypedDict

import numpy as np
import polars as pl

from curvesift._utils.progress import track
from curvesift.batch.budget import Block, Budget
from curvesift.batch.executors import Runner
from curvesift.batch.id_ranges import Range, Sorted, ranges_of, read_range, spanning, write_sorted
from curvesift.batch.store import Store
from curvesift.io.assemble.crossmatch import positions_of, renamed, stars_of
from curvesift.io.assemble.schema import FileSummary
from curvesift.io.columns.ids import as_ids
from curvesift.io.columns.types import encoded, stacked
from curvesift.io.options import ReadOptions
from curvesift.io.sources import ReadFailures, observations_in, raw_tables
from curvesift.io.surveys.metadata import metadata_of
from curvesift.io.surveys.observations import Account, Meaning, Observations

# The prefix keeps these apart from any metadata column.
_ARRAYS = {name: f"_{name}" for name in ("band", "time", "value", "error", "reason", "detected", "segment")}


class Spill(TypedDict):
    """One piece of photometry on disk."""

    summary: dict[str, Any]
    bands: list[tuple[str, float]]
    table: Sorted | None


@dataclass(frozen=True)
class Intake:
    """What the tasks that read blocks share."""

    work: Store
    blocks: Sequence[Block]
    choices: ReadOptions
    budget: Budget
    integer_ids: bool = True

    @property
    def many(self) -> bool:
        return len({block.paths for block in self.blocks}) > 1 or len(self.blocks[0].paths) > 1


def summary_of(spill: Spill) -> FileSummary:
    fields = dict(spill["summary"])
    fields.update(meaning=Meaning(**fields["meaning"]), bands=tuple(map(tuple, fields["bands"])))
    fields.update(account=Account(*fields["account"]))
    return FileSummary(**fields)


def extras_of(table: Sorted) -> dict[str, str]:
    """The types of a table's metadata columns."""
    return {
        name: kind for name, kind in table["types"].items() if name not in ("object_id", *_ARRAYS.values())
    }


def points_in(work: Store, spills: Sequence[Spill], bounds: Range) -> list[Observations]:
    """The rows of a range of ids."""
    pieces = []
    for spill in spills:
        if spill["table"] is None or (frame := read_range(work, spill["table"], bounds)) is None:
            continue
        summary, (codes, ids) = summary_of(spill), encoded(frame["object_id"].to_arrow())
        arrays: dict[str, Any] = {
            name: frame[column].to_numpy() for name, column in _ARRAYS.items() if column in frame
        }
        extras = {name: frame[name] for name in extras_of(spill["table"])}
        bands = tuple((name, length) for name, length in spill["bands"])
        pieces.append(
            Observations(summary.source, summary.meaning, ids, bands, codes, **arrays, extras=extras)
        )
    return pieces


def _written(intake: Intake, name: str, piece: Observations) -> Sorted | None:
    ids = as_ids(piece.ids) if intake.integer_ids else piece.ids
    arrays = {column: getattr(piece, field) for field, column in _ARRAYS.items()}
    arrays = {column: array for column, array in arrays.items() if array is not None}
    frame = pl.DataFrame({"object_id": ids.gather(piece.object), **arrays, **piece.extras})
    frame = frame.drop_nulls("object_id") if ids.null_count() else frame
    return write_sorted(intake.work, name, frame, intake.budget.rows) if len(frame) else None


def _spill_block(intake: Intake, number: int) -> dict[str, Any]:
    block, failures, spills = intake.blocks[number], ReadFailures(), list[Spill]()
    raws = raw_tables(block.paths, failures, intake.budget.text_bytes, block.share)
    for piece in observations_in(raws, intake.choices, failures, intake.many):
        table = _written(intake, f"rows-{number}-{len(spills)}", piece)
        spills.append({"summary": asdict(FileSummary.of(piece)), "bands": list(piece.bands), "table": table})
    return {"spills": spills, **asdict(failures)}


def spilled(runner: Runner, intake: Intake, failures: ReadFailures) -> list[Spill]:
    """Read every block. Nothing is kept of a file of which any part is unreadable."""
    with track("Reading", len(intake.blocks), "blocks") as advance:
        records = runner.records("read", _spill_block, intake, len(intake.blocks), advance)
    for record in records:
        failures.unreadable |= record["unreadable"]
        failures.passed_over += [path for path in record["passed_over"] if path not in failures.passed_over]
    return [
        spill
        for block, record in zip(intake.blocks, records, strict=True)
        if len(block.paths) > 1 or block.paths[0] not in failures.unreadable
        for spill in record["spills"]
    ]


def tables_of(spills: Sequence[Spill]) -> list[Sorted]:
    return [spill["table"] for spill in spills if spill["table"]]


def under_final_ids(runner: Runner, intake: Intake, spills: list[Spill]) -> list[Spill]:
    """Rewrite the rows whose ids change: to text if any is text, and to their stars' if they are local."""
    if not intake.integer_ids:
        spills = _rewritten(
            runner, "text", intake, spills, [s["summary"]["integer_ids"] for s in spills], None
        )
    local = [spill["summary"]["meaning"]["local_ids"] for spill in spills]
    if not any(local):
        return spills
    chosen = [spill for spill, is_local in zip(spills, local, strict=True) if is_local]
    ranges = ranges_of(tables_of(chosen), intake.budget.rows)
    found = runner.records("positions", _positions, (intake.work, chosen, ranges), len(ranges))
    positions = pl.concat([intake.work.read_frame(name) for name in found if name])
    stars = pl.DataFrame(stars_of(positions.to_dict())).rename({"object_id": "text_id"})
    ids = stars["text_id"].cast(pl.Int64 if intake.integer_ids else pl.String)
    table = write_sorted(intake.work, "stars", stars.with_columns(object_id=ids), intake.budget.rows)
    return _rewritten(runner, "joined", intake, spills, local, table)


def _positions(shared: tuple[Store, list[Spill], list[Range]], number: int) -> str | None:
    work, spills, ranges = shared
    if not (pieces := points_in(work, spills, ranges[number])):
        return None
    work.write_frame(name := f"positions-{number}", pl.DataFrame(positions_of(pieces)))
    return name


def _rewritten(
    runner: Runner, stage: str, intake: Intake, spills: list[Spill], which: list[bool], stars: Sorted | None
) -> list[Spill]:
    places = [place for place in np.flatnonzero(which).tolist() if spills[place]["table"]]
    shared = (intake, stage, [spills[place] for place in places], stars)
    tables = dict(zip(places, runner.records(stage, _rewrite, shared, len(places)), strict=True))
    return [{**spill, "table": tables.get(place, spill["table"])} for place, spill in enumerate(spills)]


def _rewrite(shared: tuple[Intake, str, list[Spill], Sorted | None], number: int) -> Sorted | None:
    intake, stage, spills, stars = shared
    (piece,) = points_in(intake.work, [spills[number]], (None, None))
    if stars:
        (table,) = tables_of([spills[number]])
        if (own := read_range(intake.work, stars, spanning(table["lowest"], table["highest"]))) is not None:
            piece = renamed(piece, {**own.to_dict(), "object_id": own["text_id"]})
    return _written(intake, f"{stage}-{number}", piece)


def _spill_metadata(intake: Intake, number: int) -> list[Sorted]:
    block, failures, tables = intake.blocks[number], ReadFailures(tolerated=False), list[Sorted]()
    for raw in raw_tables(block.paths, failures, intake.budget.text_bytes, block.share):
        frame = pl.DataFrame(metadata_of(raw, intake.choices.columns))
        text = pl.col("object_id").cast(pl.String)
        whole = text.cast(pl.Int64, strict=False)
        # An id such as "007" is not the object 7.
        exact = frame.filter(whole.cast(pl.String) == text) if intake.integer_ids else frame
        exact = exact.with_columns(whole if intake.integer_ids else text)
        if len(exact):
            tables.append(
                write_sorted(intake.work, f"metadata-{number}-{len(tables)}", exact, intake.budget.rows)
            )
    return tables


def spilled_metadata(runner: Runner, intake: Intake, blocks: Sequence[Block]) -> list[Sorted]:
    """The metadata in order of id too, so that a chunk reads only its own objects' rows."""
    records = runner.records("metadata", _spill_metadata, replace(intake, blocks=blocks), len(blocks))
    return [table for record in records for table in record]


def metadata_in(work: Store, tables: Sequence[Sorted], bounds: Range) -> dict[str, pl.Series] | None:
    frames = [frame for table in tables if (frame := read_range(work, table, bounds)) is not None]
    return (
        {name: stacked([frame[name] for frame in frames]) for name in frames[0].columns} if frames else None
    )
