"""Writing tables and curves, whole or not at all."""

import io
import os
import re
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa

from curvesift._utils.logs import log
from curvesift._utils.text import Counted
from curvesift.curves import TIME_RESOLUTION, LightCurves
from curvesift.errors import InputError
from curvesift.io.columns.ids import gather
from curvesift.io.columns.names import CONVERTED
from curvesift.io.columns.types import NEEDS_APOSTROPHE
from curvesift.io.files.atomic import atomic_path

TABLE_SUFFIXES = (".csv", ".csv.gz", ".parquet")
_PLAIN_NUMBER = r"^[-+]?\d+(\.\d+)?$"


def table_suffix(path: str | os.PathLike[str]) -> str:
    """The suffix that says how a table is written. Call it before long work, to refuse a wrong one early."""
    for suffix in TABLE_SUFFIXES:
        if os.fspath(path).lower().endswith(suffix):
            return suffix
    raise InputError(f"{path}: a table's name must end in {', '.join(TABLE_SUFFIXES)}: rename it")


def is_folder(output: str) -> bool:
    """Whether the output is a folder of parts. A table's name is checked, before any long work."""
    path = Path(output).expanduser()
    if output.endswith(("/", "\\")) or path.is_dir():
        if path.is_file():
            raise InputError(f"{output}: it is a file: name a folder, or leave out the slash")
        return True
    table_suffix(output)
    return False


def write_table(frame: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write CSV or Parquet, by the suffix."""
    suffix = table_suffix(path)
    with atomic_path(path) as temporary, pa.OSFile(str(temporary), "w") as file:
        write_frames([frame], file, suffix)


def write_frames(frames: Iterable[pl.DataFrame], file: pa.NativeFile, suffix: str) -> None:
    """Write frames of the same columns as one table, holding only one at a time."""
    with ExitStack() as stack:
        if suffix == ".csv.gz":
            file = stack.enter_context(pa.CompressedOutputStream(file, "gzip"))
        for position, frame in enumerate(frames):
            if suffix != ".parquet":
                text = io.BytesIO()
                spreadsheet_safe(frame).write_csv(text, include_header=not position)
                file.write(text.getbuffer())
                continue
            table = pa.Table.from_arrays([column.to_arrow() for column in frame], names=frame.columns)
            if not position:
                import pyarrow.parquet as pq

                writer = stack.enter_context(
                    pq.ParquetWriter(file, table.schema, compression="zstd", **parquet_options(frame))
                )
            writer.write_table(table)


def parquet_options(frame: pl.DataFrame) -> dict[str, list[str]]:
    """Looking for repeats among floats would take half of the time of writing them, and save nothing."""
    coded = [column.name for column in frame if not column.dtype.is_float()]
    return {"use_dictionary": coded, "write_statistics": [name for name in coded if name == "object_id"]}


def spreadsheet_safe(frame: pl.DataFrame) -> pl.DataFrame:
    """With an apostrophe before text that a spreadsheet would run as a formula. Reading removes it."""
    text = pl.col(pl.String)
    risky = text.str.contains(f"^{NEEDS_APOSTROPHE}") & ~text.str.contains(_PLAIN_NUMBER)
    safe = frame.with_columns(pl.when(risky).then("'" + text).otherwise(text).name.keep())
    return safe.rename(lambda name: f"'{name}" if re.match(NEEDS_APOSTROPHE, name) else name)


def curves_table(curves: LightCurves) -> pl.DataFrame:
    """The long table, with a row for each limit, and columns for what the numbers mean and for the metadata.

    The columns of limits and of the times' resolution are there even if empty, so that all parts of a run
    have the same ones.
    """
    photometry, kind = curves.photometry, "mag" if curves.photometry.kind == "magnitude" else "flux"
    rows, depths = _with_limits_as_rows(curves)
    frame, owners = rows.to_frame(), rows.point_objects()
    zero_point = pl.Series("zero_point", [photometry.zero_point], pl.Float64)
    constants = [
        *([zero_point] if photometry.kind == "flux" else []),
        pl.Series("difference", [photometry.difference]),
        pl.Series("time_frame", [photometry.time_frame], pl.String),
    ]
    metadata = {n: v for n, v in curves.metadata.items() if n not in (*CONVERTED, TIME_RESOLUTION)}
    metadata[TIME_RESOLUTION] = pl.Series(curves.metadata_values(TIME_RESOLUTION), nan_to_null=True)
    if empty := int(np.count_nonzero(rows.sizes == 0)):
        log.warning(Counted("Left out ", empty, "object", " with no usable point, and so no row."))
    return pl.DataFrame(
        [
            *(
                pl.Series(c.name, c.to_numpy(), nan_to_null=True) if c.name.startswith(kind) else c
                for c in frame
            ),
            pl.Series(f"{kind}_limit", depths, nan_to_null=True),
            pl.Series("wavelength", np.array(curves.wavelengths)[rows.point_bands()], nan_to_null=True),
            *(value.new_from_index(0, len(frame)) for value in constants),
            *(gather(values, owners).alias(name) for name, values in metadata.items()),
        ]
    )


def _with_limits_as_rows(curves: LightCurves) -> tuple[LightCurves, np.ndarray]:
    """The curves with a point of no brightness for each limit; and each point's limit, or NaN."""
    no_limits = np.full(len(curves.time), np.nan)
    if (limits := curves.limits) is None:
        return curves, no_limits
    runs = np.repeat(np.arange(curves.counts.size), curves.counts.ravel())
    order, blank = (
        np.lexsort([np.r_[curves.time, limits.time], np.r_[runs, limits.runs()]]),
        limits.time * np.nan,
    )
    rows = replace(
        curves,
        offsets=curves.offsets + limits.offsets,
        time=np.r_[curves.time, limits.time][order],
        value=np.r_[curves.value, blank][order],
        error=np.r_[curves.error, blank][order],
        detected=None if curves.detected is None else np.r_[curves.detected, blank > 0][order],
    )
    return rows, np.r_[no_limits, limits.value][order]


def write_curves(curves: LightCurves, path: str | os.PathLike[str]) -> None:
    """Write curves as a long table that `curvesift.read` reads back with the same meaning."""
    write_table(curves_table(curves), path)
