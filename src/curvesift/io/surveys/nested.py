"""Tables with a row per object and lists in their cells, as long tables."""

from collections.abc import Collection

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from curvesift.errors import InputError
from curvesift.io.columns.names import KNOWN, ROLES, key
from curvesift.io.columns.types import Column, is_list, is_text, plain_text
from curvesift.io.files.alerts import unnested_alerts
from curvesift.io.files.raw_table import FILE, PLACEHOLDER

_TIMES = frozenset([*ROLES["time"].split(), "gtransittime"])
_IDS = frozenset(ROLES["object_id"].split())


def flattened(table: pa.Table, chosen: Collection[str]) -> pa.Table:
    """A row for each point of the nested group that has times; a table without lists as it is.

    `chosen` are the user's columns, where "group.name" also picks the group.
    """
    if not any("." in name for name in chosen) and (alerts := unnested_alerts(table)) is not None:
        return alerts
    wanted = {key(name.rpartition(".")[2]) for name in chosen} | set(map(key, chosen))
    groups = _groups(table)
    timed = [group for group, lists in groups.items() if (_TIMES | wanted) & set(map(key, lists))]
    if not timed:
        return table
    picked = {name.partition(".")[0] for name in chosen}
    # Forced photometry has every visit, where a table of detections has only some.
    group = max(timed, key=lambda name: (name in picked, "forced" in name.lower()))
    lists = groups[group]
    counts = _lengths(next(column for name, column in lists.items() if key(name) in _TIMES | wanted))
    rows = np.maximum(counts, 1)
    placeholder = np.repeat(counts == 0, rows)
    positions = pl.Series(np.where(placeholder, np.nan, np.cumsum(~placeholder) - 1), nan_to_null=True)

    flat = [field.name for field in table.schema if not field.type.num_fields and field.name not in lists]
    outer = [name for name in flat if key(name) in KNOWN | wanted or name in (FILE, "survey")]
    # A point's own id and position give way to the object's.
    outer_keys = set(map(key, outer))
    hidden = outer_keys & {"ra", "dec"} | (_IDS - wanted if outer_keys & _IDS else set())
    columns = {}
    for name, column in lists.items():
        fits = np.array_equal(_lengths(column), counts)
        if not fits and key(name) in KNOWN - hidden:
            raise InputError(f"its lists of {name!r} and of times differ in length: fetch or save it again")
        if fits and key(name) not in hidden:
            values = pc.list_flatten(column)
            columns[name] = values.take(positions.cast(pl.Int64).to_arrow()) if placeholder.any() else values
    parents = pl.Series(np.repeat(np.arange(len(table)), rows)).to_arrow()
    repeated = plain_text(table.select([name for name in outer if key(name) not in set(map(key, columns))]))
    columns |= {name: repeated[name].take(parents) for name in repeated.column_names}
    # The group's name may be all that tells which of a survey's tables it is.
    if group and key(group) not in KNOWN | wanted:
        columns.setdefault(group, pa.nulls(len(placeholder)))
    columns[PLACEHOLDER] = pl.Series(placeholder).to_arrow()
    return pa.Table.from_arrays(list(columns.values()), names=list(columns))


def _groups(table: pa.Table) -> dict[str, dict[str, Column]]:
    """The list columns of each nested column, and under "" those of the table itself."""
    groups: dict[str, dict[str, Column]] = {"": {}}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if isinstance(column.type, pa.BaseExtensionType):
            column = column.combine_chunks().storage
        if pa.types.is_struct(column.type):
            fields = {field.name: pc.struct_field(column, field.name) for field in column.type}
            groups[name] = {inner: _plain(lists) for inner, lists in fields.items() if is_list(lists.type)}
        elif is_list(column.type) and pa.types.is_struct(column.type.value_type):
            offsets = pl.Series(np.r_[0, np.cumsum(_lengths(column))]).to_arrow()
            points = pa.chunked_array(pc.list_flatten(column), column.type.value_type).combine_chunks()
            groups[name] = {
                field.name: _plain(pa.LargeListArray.from_arrays(offsets, values))
                for field, values in zip(points.type, points.flatten(), strict=True)
            }
        elif is_list(column.type):
            groups[""][name] = _plain(column)
        elif is_text(column.type) and len(column) and _starts_list(column[0].as_py()):
            inner = pc.utf8_trim(column.cast(pa.large_string()), "[]()")
            groups[""][name] = pc.split_pattern(pc.replace_substring(inner, '"', ""), ",")
    return groups


def _starts_list(cell: str | None) -> bool:
    return bool(cell and cell[0] + cell[-1] in ("[]", "()"))


def _plain(lists: Column) -> Column:
    return (
        lists.cast(pa.large_list(pa.large_string())) if lists.type.value_type == pa.string_view() else lists
    )


def _lengths(lists: Column) -> np.ndarray:
    return np.nan_to_num(pl.Series(pc.list_value_length(lists)).to_numpy()).astype(np.int64)
