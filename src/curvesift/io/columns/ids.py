"""Ids: integers where nothing is lost by it, and finding those of one table in another."""

import re

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from curvesift.errors import InputError
from curvesift.io.columns.types import Column, as_integers, series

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


def match(ids: pl.Series, other_ids: pl.Series) -> np.ndarray:
    """The first position of each of `ids` in `other_ids`, or -1. Ids are compared as text, exactly."""
    if ids.dtype != other_ids.dtype or not ids.dtype.is_integer():
        ids, other_ids = ids.cast(pl.String), other_ids.cast(pl.String)
    found = pc.index_in(ids.to_arrow(), value_set=other_ids.to_arrow(), skip_nulls=True)
    return np.nan_to_num(pl.Series(found).to_numpy(), nan=-1).astype(np.int64)


def distinct(values: pl.Series) -> pl.Series:
    """Each value once, in order, without nulls."""
    unique = pc.drop_null(pc.unique(values.to_arrow()))
    return pl.Series(values.name, unique.take(pc.sort_indices(unique)))


def gather(values: pl.Series, positions: np.ndarray) -> pl.Series:
    """The values at the positions that `match` gave, with null for -1."""
    indices = pl.Series(np.where(positions < 0, np.nan, positions), nan_to_null=True).cast(pl.Int64)
    return pl.Series(values.name, values.to_arrow().take(indices.to_arrow()))
