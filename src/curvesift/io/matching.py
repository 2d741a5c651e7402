"""Finding the ids of one table in another."""

import numpy as np
import polars as pl
import pyarrow.compute as pc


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
