"""Tables on disk in order of id, and ranges of ids that hold about equally many of their rows.

Polars sorts each table in memory, and Parquet's statistics find a range's rows in it.
"""

import zlib
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypedDict

import numpy as np
import polars as pl
import pyarrow.parquet as pq

from curvesift.batch.store import Store
from curvesift.io.write import parquet_options

# From the first id up to the second; None leaves that end open.
Range = tuple[Any, Any]

_SAMPLES_PER_CHUNK = 512
# Enough to keep a few workers evenly busy, and to lose little at an interruption.
_FEWEST_CHUNKS = 24
_SKETCH = 1024


class Sorted(TypedDict):
    """What is known of a table without opening it."""

    name: str
    lowest: Any
    highest: Any
    step: int
    samples: list[Any]  # the id of every `step`th row
    sketch: list[int]  # the smallest hashes of its ids
    types: dict[str, str]
    has_redshift: bool


def spanning(lowest: Any, highest: Any) -> Range:
    """The range of these two ids and all between."""
    return lowest, highest + (1 if isinstance(highest, int) else "\0")


def write_sorted(store: Store, name: str, frame: pl.DataFrame, chunk_rows: int) -> Sorted:
    """Write a frame that has rows, and an `object_id` in each."""
    if not frame["object_id"].is_sorted():
        frame = frame.sort("object_id")
    ids, step = frame["object_id"], max(1, min(chunk_rows, 8 * len(frame)) // _SAMPLES_PER_CHUNK)
    with store.writing(name) as file:
        pq.write_table(
            frame.to_arrow(), file, row_group_size=1 << 14, compression="lz4", **parquet_options(frame)
        )
    return {
        "name": name,
        "lowest": ids[0],
        "highest": ids[-1],
        "step": step,
        # Tables of shuffled rows would all be sampled at the same ids, but for an offset of their own.
        "samples": ids.gather_every(step, zlib.crc32(name.encode()) % step).to_list(),
        "sketch": ids.filter(ids.ne_missing(ids.shift())).hash().bottom_k(_SKETCH).to_list(),
        "types": {column.name: str(column.dtype) for column in frame},
        "has_redshift": "redshift" in frame.columns and frame["redshift"].null_count() < len(frame),
    }


def read_range(store: Store, table: Sorted, bounds: Range = (None, None)) -> pl.DataFrame | None:
    """The table's rows in the range, if it has any."""
    low, high = bounds
    if (low is not None and table["highest"] < low) or (high is not None and table["lowest"] >= high):
        return None
    filters = [("object_id", sign, end) for sign, end in ((">=", low), ("<", high)) if end is not None]
    rows = pq.read_table(
        store.path(table["name"]),
        filesystem=store.system,
        filters=filters or None,
        partitioning=None,
        use_threads=False,
    )
    return pl.DataFrame(rows) if len(rows) else None


def ranges_of(tables: Sequence[Sorted], most_rows: int) -> list[Range]:
    """Ranges that cover every id, of up to about `most_rows` rows each; no object is cut."""
    ids = pl.Series([sample for table in tables for sample in table["samples"]])
    steps = np.repeat([table["step"] for table in tables], [len(table["samples"]) for table in tables])
    order = ids.arg_sort()
    rows = np.cumsum(steps[order.to_numpy()])
    chunk_rows = min(most_rows, max(rows[-1] // _FEWEST_CHUNKS, most_rows // 16))
    cuts = np.searchsorted(rows, np.arange(chunk_rows, rows[-1], chunk_rows))
    return list(pairwise([None, *ids.gather(order).gather(cuts).unique(maintain_order=True), None]))


def objects_in(tables: Sequence[Sorted]) -> int:
    """How many different ids the tables hold, to a few per cent, from how close their hashes lie."""
    hashes = sorted({value for table in tables for value in table["sketch"]})
    return len(hashes) if len(hashes) < _SKETCH else round((_SKETCH - 1) * 2**64 / hashes[_SKETCH - 1])


def largest_object(tables: Sequence[Sorted]) -> tuple[Any, int]:
    """The id with the most rows, and about how many it has."""
    rows = Counter[Any]()
    for table in tables:
        # One sample may stand for a single row.
        rows.update({one: (count - 1) * table["step"] for one, count in Counter(table["samples"]).items()})
    return rows.most_common(1)[0]
