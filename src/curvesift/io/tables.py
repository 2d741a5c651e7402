"""Opening a file or frame as one table."""

import os
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from curvesift.errors import InputError
from curvesift.io import delimited
from curvesift.io.sheets import Sheet, decoding, naming, sheet_of


def open_sheet(source: Any) -> Sheet:
    if not isinstance(source, str | os.PathLike):
        if isinstance(source, pl.LazyFrame):
            source = source.collect()
        return sheet_of(pa.table(source), "the table")
    path = os.fspath(source)
    with naming(path), decoding():
        if Path(path).is_dir():
            raise InputError("it is a folder: name a file")
        data = pa.input_stream(path).read()
        if data.startswith(b"PAR1"):
            return sheet_of(pq.ParquetFile(pa.BufferReader(data)).read(), path)
        layout = delimited.layout_of(data[: delimited.HEAD_BYTES])
        return sheet_of(delimited.parse(data[layout.start :], layout), path, layout.headed)
