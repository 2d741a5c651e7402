"""Files of bare numbers, as OGLE's are: the name and the folder say the rest."""

import os
import re
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
import pyarrow as pa

from curvesift._utils.text import count_of
from curvesift.bands import UNKNOWN_BAND, WAVELENGTHS
from curvesift.errors import InputError, option
from curvesift.io.columns.times import MJD_ORIGIN
from curvesift.io.columns.types import numbers
from curvesift.io.files.paths import file_stem
from curvesift.io.files.raw_table import FILE, file_codes

_OGLE_ORIGIN = 2_450_000
_BAND_SUFFIX = re.compile(r"(.+)[._]([UBVRIugrizy])")


def with_names(table: pa.Table, files: Sequence[str], chosen: Mapping[str, str]) -> pa.Table:
    """Time, magnitude and error, with the id and band of `star.I.dat` or `I/star.dat`."""
    names = [name for name in table.column_names if name != FILE]
    if "time" not in chosen and len(names) != 3:
        raise InputError(
            f"it has no header, and {count_of(len(names), 'column')} where time, magnitude and error"
            " would be 3: add a header, or number them as in"
            f" {option('column', time='1', mag='2', mag_err='3')}"
        )
    ids, bands = zip(*map(_id_and_band, files), strict=True)
    codes = file_codes(table)
    if not {"time", "mag", "flux"} & set(chosen):
        time, is_ogle = numbers(table[names[0]], "time"), np.array([i.startswith("OGLE") for i in ids])
        time = np.where(is_ogle[codes] & (time < 20_000), time + (_OGLE_ORIGIN - MJD_ORIGIN), time)
        table = table.set_column(0, "hjd" if is_ogle.all() else "time", pl.Series(time).to_arrow())
        table = table.rename_columns({names[1]: "mag", names[2]: "mag_err"})
    if "object_id" not in chosen:
        table = table.append_column("object_id", pl.Series(ids).gather(codes).to_arrow())
    if "band" not in chosen and any(bands):
        table = table.append_column(
            "band", pl.Series([b or UNKNOWN_BAND for b in bands]).gather(codes).to_arrow()
        )
    return table


def _id_and_band(path: str) -> tuple[str, str | None]:
    stem, folder = file_stem(path), path.replace(os.sep, "/").rpartition("/")[0].rpartition("/")[2]
    if found := _BAND_SUFFIX.fullmatch(stem):
        return found[1], found[2]
    return stem, folder if folder in WAVELENGTHS else None
