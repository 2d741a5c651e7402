"""Tables that are in memory already, in Arrow."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from curvesift.errors import InputError
from curvesift.io.columns.types import arrow_table
from curvesift.io.files.alerts import is_alert
from curvesift.io.files.raw_table import decoding
from curvesift.io.files.records import table_of_records


def arrow_of(frame: Any) -> pa.Table:
    """A polars, pandas, Arrow or astropy table, a dict of columns, a list of rows, or alerts."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, Mapping):
        if is_alert(frame):
            return table_of_records([frame])
        return arrow_table(dict(_plain(name, values) for name, values in frame.items()))
    if is_rows(frame):
        with decoding():
            return table_of_records(map(dict, frame))
    if "astropy.table" in sys.modules and isinstance(frame, sys.modules["astropy.table"].Table):
        from curvesift.io.files.astropy_tables import from_astropy

        return from_astropy(frame)
    if not hasattr(frame, "__arrow_c_stream__") or len(getattr(frame, "shape", (0, 0))) == 1:
        raise InputError(f"a {type(frame).__name__} is no table: give a path, or a polars or pandas frame")
    with decoding():
        # Arrow would leave out a named pandas index of consecutive numbers.
        if (name := getattr(getattr(frame, "index", None), "name", None)) is not None:
            frame = frame.reset_index(drop=name in frame.columns)
        for name in getattr(frame, "columns", ()) if hasattr(frame, "iloc") and len(frame) else ():
            if _is_time(next(iter(frame[name]))):
                frame = frame.assign(**{name: _plain(name, list(frame[name]))[1]})
        return pa.table(frame)


def is_rows(source: object) -> bool:
    """Whether this is a list of rows or of alerts, and not one of tables."""
    if not isinstance(source, list | tuple) or not source or not isinstance(source[0], Mapping):
        return False
    cells = source[0].values()
    return is_alert(source[0]) or any(np.isscalar(cell) for cell in cells)


def _is_time(value: object) -> bool:
    return "astropy.time" in sys.modules and isinstance(value, sys.modules["astropy.time"].Time)


def _plain(name: str, values: Any) -> tuple[str, Any]:
    """A column of astropy's times as MJD, and one of its quantities with the unit in its name."""
    if _is_time(values):
        return name, values.mjd
    if isinstance(values, list) and values and _is_time(values[0]):
        return name, [time.mjd if _is_time(time) else None for time in values]
    if isinstance(values, np.ndarray) and (unit := getattr(values, "unit", None)):
        return f"{name} ({unit})", np.asarray(values)
    return name, values
