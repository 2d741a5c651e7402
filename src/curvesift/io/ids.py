"""Ids: integers where nothing is lost by it, and otherwise text."""

import re

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from curvesift.errors import InputError
from curvesift.io.cells import Column, as_integers, series

_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d\d")


def as_ids(text: pl.Series) -> pl.Series:
    """Ids as Int64 where every one is a plain integer, else as text."""
    whole = as_integers(text)
    return (text if whole is None else whole).alias("object_id")


def check_exact(column: Column, ids: pl.Series) -> None:
    """Refuse ids whose last digits are lost: different objects would become one."""
    if pa.types.is_floating(column.type):
        values = series(column).to_numpy()
        rounded = bool(np.any(np.abs(values) >= 2.0 ** (np.finfo(values.dtype).nmant + 1)))
    else:
        pattern = f"^{_ROUNDED_ID.pattern}$"
        rounded = pc.any(pc.match_substring_regex(ids.to_arrow(), pattern, ignore_case=True)).as_py()
    if rounded:
        raise InputError("its ids were rounded to floating-point numbers: save them as text or integers")
