"""Reading light curves, or a table of features, from files and frames."""

import logging
from collections.abc import Mapping
from typing import Any

import polars as pl

from curvesift.bands import BandChoices
from curvesift.curves import LightCurves
from curvesift.errors import InputError
from curvesift.io.building import Outline, build, common_form
from curvesift.io.cells import typed
from curvesift.io.columns import checked_choices
from curvesift.io.interpreting import Choices, holds_photometry, points_of
from curvesift.io.metadata import metadata_of, with_metadata
from curvesift.io.objects import once_each, split_ids
from curvesift.io.sheets import Sheet, naming
from curvesift.io.tables import open_sheet

log = logging.getLogger(__name__)


def read(
    source: Any,
    *,
    metadata: Any = None,
    columns: Mapping[str, str] | None = None,
    bands: BandChoices | None = None,
    zero_point: float | None = None,
) -> LightCurves:
    """Read and clean photometry."""
    choices = Choices(checked_choices(columns), bands or {}, zero_point)
    return _curves(_sheets(source), metadata, choices)


def read_input(
    source: Any,
    *,
    metadata: Any = None,
    columns: Mapping[str, str] | None = None,
    bands: BandChoices | None = None,
    zero_point: float | None = None,
) -> LightCurves | pl.DataFrame:
    """As `read`, but a table with a row per object is returned as it is, with `object_id` first."""
    choices = Choices(checked_choices(columns), bands or {}, zero_point)
    sheets = _sheets(source)
    if holds_photometry(sheets[0], choices):
        return _curves(sheets, metadata, choices)
    frames = []
    for sheet in sheets:
        with naming(sheet.source):
            ids, table = split_ids(sheet.table, choices.columns)
            frames.append(
                pl.DataFrame(
                    once_each({"object_id": ids, **{n: typed(table[n]) for n in table.column_names}})
                )
            )
    return frames[0] if len(frames) == 1 else pl.concat(frames, how="vertical_relaxed")


def _sheets(source: Any) -> list[Sheet]:
    return [open_sheet(one) for one in (source if isinstance(source, list | tuple) else [source])]


def _curves(sheets: list[Sheet], metadata: Any, choices: Choices) -> LightCurves:
    pieces = [points_of(sheet, choices) for sheet in sheets]
    outlines = [Outline.of(piece) for piece in pieces]
    if not any(outline.kept for outline in outlines):
        raise InputError(f"{sheets[0].source}: it holds no usable measurements: check its columns")
    curves = build(pieces, common_form(outlines))
    for note, source in {note: piece.source for piece in pieces for note in piece.notes}.items():
        log.warning(f"{source}: {note}")
    if curves.dropped:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in curves.dropped.items())
        log.warning(f"Dropped {sum(curves.dropped.values()):,} rows: {reasons}.")
    if metadata is not None:
        curves, unmatched = with_metadata(curves, metadata_of(open_sheet(metadata), choices.columns))
        if unmatched:
            log.warning(f"{unmatched:,} of {len(curves):,} objects have no row in the metadata.")
    return curves
