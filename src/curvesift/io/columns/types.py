"""Columns of any type as numbers, text or codes.

Only Arrow and those polars calls that stay off its thread pool are used: the pool hangs after a fork.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from curvesift.errors import InputError, option
from curvesift.io.columns.names import key

Column: TypeAlias = pa.ChunkedArray | pa.Array
Values = TypeVar("Values", np.ndarray, pa.ChunkedArray)

MISSING = frozenset(
    ["", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "--", "---", "–", "—", "?", "\\n"]
)
_NO_NUMBER = MISSING | {"untrusted", "masked", "indef", "missing", "unknown", "..."}
_TRUE = frozenset(["1", "1.0", "true", "t", "yes", "y"])
_FALSE = frozenset(["0", "0.0", "-1", "-1.0", "false", "f", "no", "n"])
TRUTH_WORDS = _TRUE | _FALSE
_SAMPLE_ROWS = 1000
# A cell that starts so would be a formula or a comment; an apostrophe in front keeps it text.
NEEDS_APOSTROPHE = r"'*[=+\-@#\t\r]"


def arrow_table(columns: Mapping[str, Any]) -> pa.Table:
    """A table of arrays, lists or series. Through polars, because Arrow's own way imports pandas."""
    arrays = [v if isinstance(v, Column) else pl.Series(v, strict=False).to_arrow() for v in columns.values()]
    return pa.Table.from_arrays(arrays, names=list(columns))


def table_of_rows(rows: Sequence[Mapping[str, Any]]) -> pa.Table:
    """A table of dicts, with nulls where one lacks a key."""
    layouts = dict.fromkeys(map(tuple, rows))
    names = dict.fromkeys(name for keys in layouts for name in keys)
    cells = (row.values() if len(layouts) == 1 else map(row.get, names) for row in rows)
    return arrow_table(dict(zip(names, map(list, zip(*cells, strict=True)), strict=True)))


def sample_of(values: Values) -> Values:
    """Enough rows, evenly spread, to tell what a column holds."""
    step = len(values) // _SAMPLE_ROWS
    if step < 2 or isinstance(values, np.ndarray):
        return values[:: max(step, 1)]
    return pa.chunked_array([pl.Series(values).gather(np.arange(0, len(values), step)).to_arrow()])


def plain_text(table: pa.Table) -> pa.Table:
    """With polars' string views as ordinary strings, which all of Arrow's functions take."""
    fields = [f.with_type(pa.large_string()) if f.type == pa.string_view() else f for f in table.schema]
    return table.cast(pa.schema(fields))


def with_constants(table: pa.Table, constants: Mapping[str, Any]) -> pa.Table:
    """With a column for each value that is not None, unless the table has its own."""
    for name, value in constants.items():
        if value is not None and key(name) not in map(key, table.column_names):
            table = table.append_column(name, pl.Series([value]).new_from_index(0, len(table)).to_arrow())
    return table


def stacked(parts: Sequence[pl.Series]) -> pl.Series:
    """One below the other, in a type that holds them all."""
    kind = common_type({part.dtype for part in parts})
    return pl.concat([part.cast(kind) for part in parts], rechunk=False)


def common_type(kinds: set[pl.DataType]) -> pl.DataType:
    kinds = kinds - {pl.Null()} or kinds
    if len(kinds) > 1 and all(kind.is_integer() for kind in kinds):
        return pl.Int64()
    return next(iter(kinds)) if len(kinds) == 1 else pl.String() if pl.String in kinds else pl.Float64()


def series(column: Column) -> pl.Series:
    """An Arrow column in polars, with categories and bytes as text."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        plain = pa.large_string() if is_text(kind.value_type) else kind.value_type
        return series(column.cast(pa.dictionary(kind.index_type, plain)).cast(plain))
    values = pl.Series(column)
    return values.cast(pl.String) if values.dtype in (pl.Binary, pl.Null) else values


def is_text(kind: pa.DataType) -> bool:
    """Plain, or coded as Parquet and pandas' categories store it."""
    if pa.types.is_dictionary(kind):
        return kind.value_type in (pa.string(), pa.large_string())
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def matching(column: Column, pattern: str) -> np.ndarray:
    """Which cells, as text, start with this pattern in any case. For columns of few different values."""
    codes, names = encoded(column)
    return np.array([bool(re.match(pattern, name or "", re.IGNORECASE)) for name in names], dtype=bool)[codes]


def texts(column: Column) -> pl.Series:
    """As text without padding; null where blank. Whole numbers lose their point; accents take one form."""
    values = series(column)
    if values.dtype.is_float():
        floats = values.to_numpy()
        known = floats[~np.isnan(floats)]
        whole = np.all((known == np.round(known)) & (np.abs(known) < 2**63))
        values = pl.Series(floats, nan_to_null=True).cast(pl.Int64 if whole else values.dtype)
    if values.dtype != pl.String:
        return values.cast(pl.String)
    text = values.to_arrow()
    if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        text = pc.replace_substring(pc.utf8_normalize(text, "NFC"), "\N{NO-BREAK SPACE}", " ")
    trimmed = pc.utf8_trim_whitespace(text)
    if (
        pc.any(pc.ends_with(trimmed, ".0")).as_py()
        and pc.all(pc.match_substring_regex(trimmed, r"^(\d+\.0)?$")).as_py()
    ):
        trimmed = pc.replace_substring(trimmed, ".0", "")
    blank = pc.invert(pc.binary_length(trimmed).cast(pa.bool_()))
    return pl.Series(pc.if_else(blank, pa.nulls(len(trimmed), trimmed.type), trimmed))


def numbers(column: Column, name: str) -> np.ndarray:
    """As floats, with NaN where missing. Text that is no number is an error, not a guess."""
    values, strange = parsed_numbers(column)
    if strange is not None:
        raise not_a_number(name, strange)
    return values


def not_a_number(name: str, cell: str) -> InputError:
    return InputError(
        f"column {name!r} holds {cell[:40]!r}, which is not a plain number:"
        f" correct it, or name the right column with {option('column')}"
    )


def strange_cells(column: Column, values: np.ndarray) -> np.ndarray:
    """Of the `parsed_numbers`, those that stand for a cell that is no number and not missing either."""
    rows, strange = np.flatnonzero(np.isnan(values)), np.zeros(len(values), dtype=bool)
    cells = series(column).gather(rows).cast(pl.String)
    strange[rows] = [(cell or "").strip().lower() not in _NO_NUMBER for cell in cells]
    return strange


def parsed_numbers(column: Column) -> tuple[np.ndarray, str | None]:
    """The floats, and the first cell that is neither a number nor a way of saying "missing"."""
    values = series(column)
    if values.dtype.is_nested() or values.dtype.is_temporal():
        return np.full(len(values), np.nan), str(values.dtype)
    floats = values.cast(pl.Float64, strict=False)
    if floats.null_count() == values.null_count():
        return floats.to_numpy(), None
    cleaned = pl.Series(
        pc.utf8_trim_whitespace(pc.replace_substring(values.to_arrow(), "\N{MINUS SIGN}", "-"))
    )
    floats = cleaned.cast(pl.Float64, strict=False)
    failed = cleaned.gather(np.flatnonzero(floats.is_null().to_numpy())).to_arrow()
    strange = (cell for cell in pc.unique(failed).to_pylist() if cell and cell.lower() not in _NO_NUMBER)
    return floats.to_numpy(), next(strange, None)


def truths(column: Column, name: str) -> np.ndarray:
    """As booleans, however they are spelled; missing is false."""
    values = series(column)
    if values.dtype.is_numeric() or values.dtype == pl.Boolean:
        return (values if values.dtype.is_numeric() else values.cast(pl.Float32)).to_numpy() > 0
    codes, names = encoded(column)
    words = [(word or "").lower() for word in names]
    if strange := set(words) - _TRUE - _FALSE - MISSING:
        raise InputError(f"column {name!r} holds {min(strange)[:40]!r}: write true or false, or 1 or 0")
    return np.array([word in _TRUE for word in words], dtype=bool)[codes]


def typed(column: Column) -> pl.Series:
    """Text as numbers or booleans where every cell is one; other types as they are."""
    values = series(column)
    if values.dtype != pl.String:
        return values
    floats, strange = parsed_numbers(column)
    if strange is None:
        if not np.all(np.isnan(floats) | (floats == np.round(floats))):
            return pl.Series(floats)
        whole = as_integers(pl.Series(pc.utf8_trim_whitespace(values.to_arrow())))
        return pl.Series(floats) if whole is None else whole
    text = texts(column)
    is_boolean = {word.lower() for word in pc.unique(text.to_arrow())[:5].to_pylist() if word} <= {
        "true",
        "false",
    }
    return pl.Series(truths(column, strange)) if is_boolean else text


def encoded(column: Column) -> tuple[np.ndarray, pl.Series]:
    """Each cell's position among the distinct cells, and those as `texts`, which may make some equal."""
    if pa.types.is_dictionary(column.type) and len(column) and not column.null_count:
        whole = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
        return _used_only(pl.Series(whole.indices).to_numpy(), texts(whole.dictionary))
    values = series(column)
    if values.dtype == pl.UInt8 and not values.null_count():
        return _used_only(values.to_numpy(), pl.Series(np.arange(256)).cast(pl.String))
    # Ids come in runs, and hashing one cell of each is much quicker than hashing all.
    starts = None
    if len(values) > 1000 and not values.null_count() and (values[1:1000] != values[:999]).sum() < 200:
        starts = np.flatnonzero(np.r_[True, (values[1:] != values[:-1]).to_numpy()])
    heads = values if starts is None else values.gather(starts)
    coded = pc.dictionary_encode(heads.to_arrow(compat_level=pl.CompatLevel.newest()), null_encoding="encode")
    codes = pl.Series(coded.indices).to_numpy()
    if starts is not None:
        codes = np.repeat(codes, np.diff(starts, append=len(values)))
    return codes, texts(coded.dictionary)


def _used_only(codes: np.ndarray, names: pl.Series) -> tuple[np.ndarray, pl.Series]:
    used = np.zeros(len(names), dtype=bool)
    used[codes] = True
    kept = np.flatnonzero(used)
    return codes if used[: len(kept)].all() else (np.cumsum(used) - 1)[codes], names.gather(kept)


def as_integers(text: pl.Series) -> pl.Series | None:
    """As Int64 if that loses nothing, not even a leading zero."""
    whole = text.cast(pl.Int64, strict=False)
    exact = whole.null_count() == text.null_count() and (whole.cast(pl.String) == text).all()
    return whole if exact else None
