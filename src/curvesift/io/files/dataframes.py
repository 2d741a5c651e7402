"""Tables that are in memory already, in Arrow."""

import sys
from collections.abc import Mapping
from typing import Any

import polars as pl
import pyarrow as pa

from curvesift.errors import InputError
from curvesift.io.columns.types import arrow_table
from curvesift.io.files.raw_table import decoding


def arrow_of(frame: Any) -> pa.Table:
    """A polars, pandas, Arrow or astropy table, or a dict of columns."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, Mapping):
        return arrow_table(frame)
    if "astropy.table" in sys.modules and isinstance(frame, sys.modules["astropy.table"].Table):
        from curvesift.io.files.astropy_tables import from_astropy

        return from_astropy(frame)
    if not hasattr(frame, "__arrow_c_stream__") or len(getattr(frame, "shape", (0, 0))) == 1:
        raise InputError(f"a {type(frame).__name__} is no table: give a path, or a polars or pandas frame")
    with decoding():
        # Arrow would leave out a named pandas index of consecutive numbers.
        if (name := getattr(getattr(frame, "index", None), "name", None)) is not None:
            frame = frame.reset_index(drop=name in frame.columns)
        return pa.table(frame)
