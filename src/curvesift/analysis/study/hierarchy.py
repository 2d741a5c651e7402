"""A tree of classes, as in the paper's figure 6."""

from collections.abc import Mapping

from curvesift.errors import InputError
from curvesift.io.columns.types import texts
from curvesift.io.files.open import open_table
from curvesift.io.files.raw_table import naming
from curvesift.io.options import TableLike

_MOST_NODES, _MOST_LEVELS = 1000, 12


def read_hierarchy(source: TableLike) -> dict[str, str]:
    """Each class's or group's parent, from a dict of the same, or a table of `class` and `parent`."""
    if isinstance(source, Mapping):
        return _checked([(str(child), str(parent)) for child, parent in source.items() if parent is not None])
    raw = open_table(source)
    with naming(raw.source):
        columns = [
            raw.table[name]
            for want in ("class", "parent")
            for name in raw.table.column_names
            if name.lower() == want
        ]
        if len(columns) != 2:
            raise InputError("a hierarchy has the columns class and parent: name them so")
        return _checked(
            [(child, parent) for child, parent in zip(*map(texts, columns), strict=True) if child and parent]
        )


def _checked(links: list[tuple[str, str]]) -> dict[str, str]:
    parents = dict(links)
    if not 0 < len(parents) <= _MOST_NODES:
        raise InputError(f"the hierarchy gives {len(parents):,} parents: give 1 to {_MOST_NODES:,}")
    for child, parent in links:
        if parents[child] != parent:
            raise InputError(f"{child!r} has the parents {parent!r} and {parents[child]!r}: keep one")
        ancestor = child
        for _ in range(_MOST_LEVELS):
            ancestor = parents.get(ancestor, ancestor)
        if ancestor in parents:
            raise InputError(
                f"the parents of {child!r} loop, or are over {_MOST_LEVELS} deep: make them a tree"
            )
    return parents
