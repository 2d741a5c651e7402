"""Reading the classes of known objects."""

import unicodedata
from collections.abc import Mapping
from typing import Any, Protocol, TypeGuard

import numpy as np
import polars as pl

from curvesift._utils.logs import log
from curvesift._utils.text import count_of, listed
from curvesift.errors import InputError, option
from curvesift.io.columns.ids import gather
from curvesift.io.columns.names import LABELS, find, key, named
from curvesift.io.columns.types import MISSING, arrow_table, encoded, texts, typed
from curvesift.io.files.open import open_table
from curvesift.io.files.raw_table import naming
from curvesift.io.options import TableLike
from curvesift.io.surveys.object_tables import ID_NAMES, once_each, split_ids

# "none" may be what a class is called, and so may "-" beside "+".
_NO_LABEL = MISSING - {"none"}


class LabelSeries(Protocol):
    """A pandas series, indexed by id."""

    @property
    def index(self) -> object: ...


Labels = TableLike | Mapping[int, object] | LabelSeries


def read_labels(source: Labels, column: str | None = None, keep: str | None = None) -> pl.DataFrame:
    """Read a table of ids and classes.

    Parameters
    ----------
    source
        A path, a frame, or a dict or pandas series of id to label.
    column
        The column of classes. The default is `true_target`, or else `label`, `class` or `target`.
    keep
        Another column to keep if it is there, such as one of groups.

    Returns
    -------
    polars.DataFrame
        `object_id`, `label` as text, and `fold` if the table has it. Rows with no label are left out.
    """
    if _is_pandas_series(source):
        index = source.index
        # Numbers that a frame gave its rows would match some object's id by accident.
        numbered = source.name is not None or getattr(index, "start", None) == 0
        if index.name is None and index.dtype.kind in "iu" and numbered:
            raise InputError(
                "the labels' index may be row numbers and not ids: give a table of ids and labels or,"
                " if it holds the ids, labels.rename_axis('object_id')"
            )
        source = source.rename("label").rename_axis("object_id").reset_index()
    if isinstance(source, Mapping):
        source = arrow_table({"object_id": list(map(str, source)), "label": list(source.values())})
    raw = open_table(source)
    with naming(raw.source):
        ids, table = split_ids(raw.table, {})
        name = _label_column(table.column_names, column)
        codes, classes = encoded(table[name])
        blank = _NO_LABEL - {"-"} if "+" in classes.to_list() else _NO_LABEL
        rows = np.flatnonzero(np.array([(c or "").lower() not in blank for c in classes], bool)[codes])
        if not len(rows):
            raise InputError(f"column {name!r} holds no labels: name the column of classes")
        if len(rows) < len(ids):
            log.warning(f"{raw.source}: left out {count_of(len(ids) - len(rows), 'row')} with no label.")
        _check_spellings(classes.drop_nulls().to_list())
        columns = {"object_id": ids, "label": texts(table[name])}
        if fold := find(table.column_names, "fold"):
            columns["fold"] = typed(table[fold])
        if keep and keep in table.column_names and keep not in columns:
            columns[keep] = typed(table[keep])
        return pl.DataFrame(once_each({name: gather(values, rows) for name, values in columns.items()}))


def paired_by_row(source: Any, labels: Any) -> tuple[Any, Any]:
    """A pandas frame and a series with its very index, as both keyed by id. Anything else as it is."""
    if not (
        _is_pandas_series(labels)
        and hasattr(source, "columns")
        and labels.index.equals(getattr(source, "index", None))
    ):
        return source, labels
    if name := find([name for name in source.columns if isinstance(name, str)], ID_NAMES):
        return source, labels.set_axis(source[name]).rename_axis("object_id")
    return source.rename_axis("object_id"), labels.rename_axis("object_id")


def _is_pandas_series(value: object) -> TypeGuard[Any]:
    return getattr(value, "ndim", None) == 1 and hasattr(value, "items")


def _check_spellings(classes: list[str]) -> None:
    seen: dict[str, str] = {}
    for name in classes:
        first = seen.setdefault(
            " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(".").split()), name
        )
        if first != name and len(name) > 1:
            raise InputError(
                f"the labels {first!r} and {name!r} may be one class: spell them alike, or apart"
            )


def _label_column(names: list[str], chosen: str | None) -> str:
    if chosen is not None:
        found = [name for name in [named(names, chosen)] if name]
    else:
        found = [name for name in names if key(name) in LABELS]
        if any(key(name) == "truetarget" for name in found):
            found = [name for name in found if key(name) != "target"]
    if len(found) > 1:
        raise InputError(
            f"the columns {listed(found)} could each be the class: choose with {option('label_column')}"
        )
    if not found:
        wanted = "label, class or target" if chosen is None else repr(chosen)
        raise InputError(
            f"it has no column {wanted} among {listed(['object_id', *names])}: name one with"
            f" {option('label_column')}"
        )
    return found[0]
