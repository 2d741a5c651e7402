"""Tables with one row per object: features, labels and metadata."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
import pyarrow as pa

from curvesift._utils.text import listed
from curvesift.errors import InputError
from curvesift.io.columns.ids import as_ids, check_exact, gather, match
from curvesift.io.columns.names import ROLES, find, named
from curvesift.io.columns.types import plain_text, stacked, texts, typed
from curvesift.io.files.raw_table import MALFORMED, RawTable, naming

# In a table of objects, `target` is PLAsTiCC's class.
ID_NAMES = ROLES["object_id"].replace(" target ", " ")


def split_ids(table: pa.Table, columns: Mapping[str, str]) -> tuple[pl.Series, pa.Table]:
    """The ids, and the other named columns. Empty rows are left out."""
    names = table.column_names
    if MALFORMED in names:
        raise InputError("some of its rows have too few or too many cells: correct them")
    name = (named(names, columns["object_id"]) if "object_id" in columns else None) or find(names, ID_NAMES)
    # pandas writes its index under no name.
    name = "" if name is None and names[:1] == [""] and names.count("") == 1 else name
    if name is None:
        raise InputError(f"it has no id column among {listed(names)}: call one object_id")
    if repeated := sorted({name for name in names if name and names.count(name) > 1}):
        raise InputError(f"two of its columns are called {repeated[0]!r}: rename one")
    ids = texts(table[name])
    check_exact(table[name], ids)
    kept = [other for other in names if other not in ("", name) and not other.startswith("__index_level_")]
    others = table.select(kept)
    if ids.null_count():
        nameless = ids.is_null().to_numpy()
        for column in others.columns:
            filled = np.flatnonzero(nameless & ~texts(column).is_null().to_numpy())
            if len(filled):
                raise InputError(f"row {filled[0] + 1} has values but no id: give it one, or remove it")
        rows = pl.Series(np.flatnonzero(~nameless))
        ids, others = ids.gather(rows), plain_text(others).take(rows.to_arrow())
    return as_ids(ids), others


def once_each(columns: Mapping[str, pl.Series]) -> dict[str, pl.Series]:
    """Without rows that repeat an object's. Rows that disagree about an object are an error."""
    ids = columns["object_id"]
    first = match(ids, ids)
    repeats = np.flatnonzero(first != np.arange(len(ids)))
    if not len(repeats):
        return {name: values.alias(name) for name, values in columns.items()}
    for name, values in columns.items():
        earlier, later = (gather(values, rows).cast(pl.String) for rows in (first[repeats], repeats))
        for row, one, other in zip(repeats, earlier, later, strict=True):
            if one != other:
                raise InputError(
                    f"object {ids[int(row)]} has {name} {one!r} in one row and {other!r} in another: keep one"
                )
    return {name: gather(values, np.unique(first)).alias(name) for name, values in columns.items()}


def feature_table(raws: Sequence[RawTable], chosen: Mapping[str, str]) -> pl.DataFrame:
    """`object_id`, then the other columns, of tables that have the same ones."""
    with naming(raws[0].source):
        parts = []
        for raw in raws:
            ids, table = split_ids(raw.table, chosen)
            parts.append({"object_id": ids, **{name: typed(table[name]) for name in table.column_names}})
            if parts[-1].keys() != parts[0].keys():
                raise InputError(f"{raw.source} has other columns: give tables of the same features")
        if not sum(len(part["object_id"]) for part in parts):
            raise InputError("it has no rows: check that it was saved or downloaded whole")
        return pl.DataFrame(once_each({name: stacked([part[name] for part in parts]) for name in parts[0]}))
