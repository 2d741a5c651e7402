"""Reading light curves, or a table of features, from files and frames."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import polars as pl

from curvesift._utils.logs import log
from curvesift.bands import BandChoices
from curvesift.curves import LightCurves
from curvesift.errors import InputError
from curvesift.io.assemble.build import build
from curvesift.io.assemble.crossmatch import joined
from curvesift.io.assemble.schema import (
    FileSummary,
    Schema,
    check_errors,
    common_schema,
    log_dropped,
    log_summaries,
)
from curvesift.io.files.dataframes import is_rows
from curvesift.io.files.open import is_path, open_table
from curvesift.io.files.paths import files_of, namesakes
from curvesift.io.files.raw_table import RawTable, parted
from curvesift.io.options import Readable, ReadOptions, TableLike, read_options
from curvesift.io.sources import ReadFailures, holds_photometry, observations_in, raw_tables
from curvesift.io.surveys.metadata import check_matched, metadata_of, with_metadata
from curvesift.io.surveys.object_tables import feature_table


def read(
    source: Readable,
    *,
    metadata: TableLike | None = None,
    columns: Mapping[str, str] | None = None,
    bands: BandChoices | None = None,
    zero_point: float | None = None,
    difference: bool | None = None,
    level: bool = True,
) -> LightCurves:
    """Read and clean photometry.

    Parameters
    ----------
    source
        A file, folder, glob or URL; a polars, pandas, Arrow or astropy table; or a list of these, of rows
        or of alerts. `LightCurves` are returned as they are, with any `metadata` joined.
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
    level
        Whether to bring sectors and instruments to one level, and remove a difference flux's baseline.

    Returns
    -------
    LightCurves
        Its `dropped` counts the rows that were left out, by reason, and its `account` says how the
        columns were understood.

    Raises
    ------
    InputError
        If any file cannot be read, or none holds a measurement.

    Examples
    --------
    >>> read({"id": [7, 7], "mjd": [1.5, 2.5], "band": ["zg", "zr"], "mag": [17, 16], "err": [0.1, 0.1]})
    <LightCurves: 1 object, 2 magnitude points in g, r>
    """
    choices = read_options(columns, bands, zero_point, difference, level)
    return _read(source, metadata, choices, takes_tables=False)


def read_input(
    source: Readable,
    *,
    metadata: TableLike | None = None,
    columns: Mapping[str, str] | None = None,
    bands: BandChoices | None = None,
    zero_point: float | None = None,
    difference: bool | None = None,
    level: bool = True,
) -> LightCurves | pl.DataFrame:
    """As `read`, but a table of features is returned as a frame, with `object_id` first."""
    choices = read_options(columns, bands, zero_point, difference, level)
    return _read(source, metadata, choices, takes_tables=True)


def _read(source: Readable, metadata: TableLike | None, choices: ReadOptions, takes_tables: bool) -> Any:
    if isinstance(source, LightCurves):
        if choices != ReadOptions():
            raise InputError("these curves are read already: give the options where their files are read")
        return _with_metadata(source, metadata, choices)
    sources = source if isinstance(source, list | tuple) and not is_rows(source) else [source]
    frames, paths = [open_table(one) for one in sources if not is_path(one)], list(filter(is_path, sources))
    files = files_of(paths) if paths or not frames else []
    failures = ReadFailures(tolerated=False)
    return read_files([file.path for file in files], metadata, choices, failures, takes_tables, frames)


def read_files(
    paths: Sequence[str],
    metadata: TableLike | None,
    choices: ReadOptions,
    failures: ReadFailures,
    takes_tables: bool,
    frames: Sequence[RawTable] = (),
) -> LightCurves | pl.DataFrame:
    """The curves of these files and frames or, if they are that and it is wanted, their table of features."""
    choices = replace(choices, namesakes=namesakes(paths))
    raws, seen = chain(frames, raw_tables(paths, failures)), []
    for raw in raws:
        seen.append(raw)
        if not takes_tables or holds_photometry(raw, choices):
            return _curves(chain(seen, raws), len(paths) > 1, metadata, choices, failures)
    if not seen:
        raise nothing_read(failures)
    if metadata is not None:
        log.warning("The metadata is not used: the input is a table of features already.")
    return feature_table([single for raw in seen for single in parted(raw)], choices.columns)


def _curves(
    raws: Iterable[RawTable],
    many: bool,
    metadata: TableLike | None,
    choices: ReadOptions,
    failures: ReadFailures,
) -> LightCurves:
    pieces = joined(list(observations_in(raws, choices, failures, many)))
    curves = build(pieces, agreed_schema([FileSummary.of(piece) for piece in pieces], failures, choices))
    log_dropped(curves.dropped)
    return _with_metadata(curves, metadata, choices)


def _with_metadata(curves: LightCurves, metadata: TableLike | None, choices: ReadOptions) -> LightCurves:
    if metadata is not None:
        raw = open_table(metadata)
        curves, unmatched = with_metadata(curves, metadata_of(raw, choices.columns))
        check_matched(unmatched, len(curves), raw.source)
    return curves


def agreed_schema(summaries: Sequence[FileSummary], failures: ReadFailures, choices: ReadOptions) -> Schema:
    """The one form that all the pieces of an input take, whole or streamed; and say how they were read."""
    check_errors(summaries)
    if not any(summary.kept for summary in summaries):
        raise nothing_read(failures, summaries)
    schema = common_schema(summaries)
    log_summaries(summaries, schema, failures.passed_over, choices.whole_account)
    return schema


def nothing_read(failures: ReadFailures, summaries: Sequence[FileSummary] = ()) -> InputError:
    """The error for an input without one usable measurement."""
    if failures.unreadable:
        return InputError(next(iter(failures.unreadable.values())))
    if not summaries:
        source = next(iter(failures.passed_over), "the input")
        return InputError(f"{source}: it holds no photometry: name a table with times and brightnesses")
    rows = {"upper limit": summaries[0].limits, **summaries[0].dropped}
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in rows.items() if count) or "no rows"
    return InputError(
        f"{summaries[0].source}: it holds no measurements ({reasons}): check the file and its columns"
    )
