"""Reading light curves, or a table of features, from files and frames."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import polars as pl

from curvesift.bands import BandChoices
from curvesift.curves import LightCurves
from curvesift.errors import InputError
from curvesift.io.building import build
from curvesift.io.choices import Choices, choices_of
from curvesift.io.joining import joined
from curvesift.io.loading import Setbacks, holds_photometry, pieces_of, sheets_of
from curvesift.io.locations import files_of
from curvesift.io.metadata import check_matched, metadata_of, with_metadata
from curvesift.io.objects import feature_table
from curvesift.io.outlines import Outline, common_form, say_dropped, say_outlines
from curvesift.io.sheets import Sheet, parted
from curvesift.io.tables import is_path, open_sheet

log = logging.getLogger(__name__)


def read(
    source: Any,
    *,
    metadata: Any = None,
    columns: Mapping[str, str] | None = None,
    bands: BandChoices | None = None,
    zero_point: float | None = None,
    difference: bool | None = None,
) -> LightCurves:
    """Read and clean photometry.

    Parameters
    ----------
    source
        A file, folder, glob or URL; a polars, pandas, Arrow or astropy table; or a list of these.
        `LightCurves` are returned as they are, with any `metadata` joined.
    metadata
        A file or table with a row per object, such as its redshift.
    columns
        The column for each role that the names do not settle, such as `{"time": "hjd"}`.
    bands
        New names, or wavelengths in ångströms, such as `{"R": "r", "X": 6200}`.
    zero_point
        The magnitude of a flux of 1, where the table does not state its own.
    difference
        Whether a reference image was subtracted. The default goes by the survey, or else by the values.

    Returns
    -------
    LightCurves
        Its `dropped` counts the rows that were left out, by reason.

    Raises
    ------
    InputError
        If any file cannot be read, or none holds a measurement.

    Examples
    --------
    >>> read({"id": [7, 7], "mjd": [1.5, 2.5], "band": ["zg", "zr"], "mag": [17, 16], "err": [0.1, 0.1]})
    <LightCurves: 1 object, 2 magnitude points in g, r>
    """
    return _read(source, metadata, choices_of(columns, bands, zero_point, difference), takes_tables=False)


def read_input(
    source: Any,
    *,
    metadata: Any = None,
    columns: Mapping[str, str] | None = None,
    bands: BandChoices | None = None,
    zero_point: float | None = None,
    difference: bool | None = None,
) -> LightCurves | pl.DataFrame:
    """As `read`, but a table of features is returned as a frame, with `object_id` first."""
    return _read(source, metadata, choices_of(columns, bands, zero_point, difference), takes_tables=True)


def _read(source: Any, metadata: Any, choices: Choices, takes_tables: bool) -> Any:
    if isinstance(source, LightCurves):
        if choices != Choices():
            raise InputError("these curves are read already: give the options where their files are read")
        return _with_metadata(source, metadata, choices)
    sources = source if isinstance(source, list | tuple) else [source]
    frames = [open_sheet(one) for one in sources if not is_path(one)]
    files = files_of(filter(is_path, sources)) if len(frames) < len(sources) or not frames else []
    setbacks = Setbacks(tolerated=False)
    return read_files([file.path for file in files], metadata, choices, setbacks, takes_tables, frames)


def read_files(
    paths: Sequence[str],
    metadata: Any,
    choices: Choices,
    setbacks: Setbacks,
    takes_tables: bool,
    frames: Sequence[Sheet] = (),
) -> LightCurves | pl.DataFrame:
    """The curves of these files and frames or, if they are that and it is wanted, their table of features."""
    sheets, seen = chain(frames, sheets_of(paths, setbacks)), []
    for sheet in sheets:
        seen.append(sheet)
        if not takes_tables or holds_photometry(sheet, choices):
            return _curves(chain(seen, sheets), len(paths) > 1, metadata, choices, setbacks)
    if not seen:
        raise nothing_read(setbacks)
    if metadata is not None:
        log.warning("The metadata is not used: the input is a table of features already.")
    return feature_table([single for sheet in seen for single in parted(sheet)], choices.columns)


def _curves(
    sheets: Iterable[Sheet], many: bool, metadata: Any, choices: Choices, setbacks: Setbacks
) -> LightCurves:
    pieces = joined(list(pieces_of(sheets, choices, setbacks, many)))
    outlines = [Outline.of(piece) for piece in pieces]
    if not any(outline.kept for outline in outlines):
        raise nothing_read(setbacks, outlines)
    curves = build(pieces, common_form(outlines))
    say_outlines(outlines, setbacks.passed_over)
    say_dropped(curves.dropped)
    return _with_metadata(curves, metadata, choices)


def _with_metadata(curves: LightCurves, metadata: Any, choices: Choices) -> LightCurves:
    if metadata is not None:
        sheet = open_sheet(metadata)
        curves, unmatched = with_metadata(curves, metadata_of(sheet, choices.columns))
        check_matched(unmatched, len(curves), sheet.source)
    return curves


def nothing_read(setbacks: Setbacks, outlines: Sequence[Outline] = ()) -> InputError:
    """The error for an input without one usable measurement."""
    if setbacks.unreadable:
        return InputError(next(iter(setbacks.unreadable.values())))
    if not outlines:
        source = next(iter(setbacks.passed_over), "the input")
        return InputError(f"{source}: it holds no photometry: name a table with times and brightnesses")
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in outlines[0].dropped.items()) or "no rows"
    return InputError(
        f"{outlines[0].source}: it holds no measurements ({reasons}): check the file and its columns"
    )
