"""Preparing a labelled table as the paper does (sections 3.3 and 4). Each step records what it removed."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from curvesift._utils.text import count_of
from curvesift.analysis.inspection.summaries import correlations
from curvesift.distance.metrics import pairwise_distances
from curvesift.errors import InputError

REST = "rest"

_FLAG_OR_COUNT = re.compile(
    r"(^|_)(flag|non_zero|count|n_?(obs|det|detections|points))(_|$)|^n_", re.IGNORECASE
)
_MOST_REFERENCES = 1000


@dataclass(frozen=True)
class Removal:
    """What one step took away: a count of `objects` for each class, or the names of `features`."""

    step: str
    objects: dict[str, int]
    features: tuple[str, ...]

    def __str__(self) -> str:
        counts = ", ".join(f"{name} {count:,}" for name, count in self.objects.items())
        found = (
            f"{count_of(sum(self.objects.values()), 'object')} ({counts})"
            if counts
            else count_of(len(self.features), "feature")
        )
        return f"{self.step}: {found if self.objects or self.features else 'none'}"


@dataclass(frozen=True)
class Table:
    """Labelled features, and the steps that led to them.

    Attributes
    ----------
    values : ndarray of shape (objects, features)
    labels : ndarray of str, of shape (objects,)
    names : tuple of str
    rows : ndarray of shape (objects,)
        Each object's place in the table before any step.
    removals : tuple of Removal
    """

    values: np.ndarray
    labels: np.ndarray
    names: tuple[str, ...]
    rows: np.ndarray
    removals: tuple[Removal, ...] = ()

    @classmethod
    def of(cls, values: np.ndarray, labels: Sequence[object] | np.ndarray, names: Sequence[str]) -> Self:
        values = np.asarray(values, dtype=np.float64)
        if values.shape != (len(labels), len(names)):
            raise InputError(
                f"{len(labels)} labels and {len(names)} names do not match the shape {values.shape}"
            )
        return cls(values, np.asarray(labels).astype(str), tuple(names), np.arange(len(values)))

    def keep_objects(self, kept: np.ndarray, step: str) -> Self:
        removal = Removal(step, dict(sorted(Counter(self.labels[~kept].tolist()).items())), ())
        values, labels, rows = self.values[kept], self.labels[kept], self.rows[kept]
        return replace(self, values=values, labels=labels, rows=rows, removals=(*self.removals, removal))

    def keep_features(self, kept: Sequence[bool] | np.ndarray, step: str) -> Self:
        names, kept = np.array(self.names), np.asarray(kept)
        if not kept.any():
            raise InputError(f"no feature is left after dropping {step}: name the features to study")
        removals = (*self.removals, Removal(step, {}, tuple(names[~kept].tolist())))
        return replace(
            self, values=self.values[:, kept], names=tuple(names[kept].tolist()), removals=removals
        )

    def members(self) -> dict[str, np.ndarray]:
        """The positions of each class's objects."""
        return {label: np.flatnonzero(self.labels == label) for label in np.unique(self.labels).tolist()}


def choose_task(table: Table, classes: Sequence[str] = (), against_rest: str | None = None) -> Table:
    """Keep only `classes`, if any are named; then merge all but `against_rest` into one class, "rest"."""
    present = list(table.members())
    for name in (*classes, *([] if against_rest is None else [against_rest])):
        if name not in present:
            raise InputError(f"no object has the class {name!r}: choose from {', '.join(present)}")
    return as_task(table, classes, against_rest)


def as_task(table: Table, classes: Sequence[str], against_rest: str | None) -> Table:
    """As `choose_task`, for a table that may lack some of the classes."""
    if classes:
        table = table.keep_objects(
            np.isin(table.labels, [*classes, against_rest or classes[0]]), "other classes"
        )
    if against_rest is None:
        return table
    rest = REST if against_rest != REST else f"not {REST}"
    return replace(table, labels=np.where(table.labels == against_rest, against_rest, rest))


def choose_features(table: Table, names: Sequence[str]) -> Table:
    """Keep these features, in this order."""
    if absent := [name for name in names if name not in table.names]:
        raise InputError(
            f"there is no feature called {absent[0]!r}: name columns that `curvesift features` writes"
        )
    table, order = (
        table.keep_features(np.isin(table.names, names), "not candidates"),
        tuple(dict.fromkeys(names)),
    )
    return replace(table, values=table.values[:, [table.names.index(name) for name in order]], names=order)


def drop_band(table: Table, band: str) -> Table:
    """Drop the features of one band: those whose names end in `_band`."""
    kept = [not name.endswith(f"_{band}") for name in table.names]
    if all(kept):
        raise InputError(f"no feature's name ends in _{band}: check the band to drop")
    return table.keep_features(kept, f"band {band}")


def drop_flags_and_counts(table: Table) -> Table:
    """Drop the features that are named as a flag or a count, or that take at most two values."""
    kept = [
        not _FLAG_OR_COUNT.search(name) and len(np.unique(column[np.isfinite(column)])) > 2
        for name, column in zip(table.names, table.values.T, strict=True)
    ]
    return table.keep_features(kept, "flags and counts")


def drop_sparse_features(table: Table) -> Table:
    """Drop the features that are missing from over a tenth of the objects, or over half of a class."""
    missing = ~np.isfinite(table.values)
    worst = np.max([missing[rows].mean(axis=0) for rows in table.members().values()], axis=0)
    return table.keep_features((missing.mean(axis=0) <= 0.1) & (worst <= 0.5), "often missing")


def drop_failed(table: Table) -> Table:
    """Drop the objects that lack any feature."""
    return table.keep_objects(np.isfinite(table.values).all(axis=1), "failed features")


def drop_small_classes(table: Table, least: int) -> Table:
    """Drop the classes with fewer than `least` objects."""
    large = [label for label, rows in table.members().items() if len(rows) >= least]
    return table.keep_objects(np.isin(table.labels, large), f"classes of under {least}")


def balance(table: Table, seed: int = 0) -> Table:
    """Drop random objects until every class is as small as the smallest."""
    members, random = table.members().values(), np.random.default_rng(seed)
    kept = np.zeros(len(table.rows), dtype=bool)
    for rows in members:
        kept[random.choice(rows, min(map(len, members)), replace=False)] = True
    return table.keep_objects(kept, "balancing")


def drop_outliers(table: Table, tail: float = 0.1) -> Table:
    """Drop objects whose median distance to their class lies in either `tail` of its pairwise distances."""
    kept = np.ones(len(table.rows), dtype=bool)
    for rows in table.members().values():
        if len(rows) > 2:
            pairs = class_pair_distances(table.values[rows])
            low, high = np.quantile(pairs, [tail, 1 - tail])
            references = _references(table.values[rows])
            for block in np.array_split(rows, 1 + len(rows) // 2048):
                typical = np.median(_cityblock(table.values[block], references), axis=1)
                kept[block] = (low <= typical) & (typical <= high)
    return table.keep_objects(kept, "outliers")


def class_pair_distances(values: np.ndarray) -> np.ndarray:
    """The unscaled cityblock distance of each pair of rows. A large class is thinned to 1,000 rows."""
    references = _references(values)
    return _cityblock(references, references)[np.triu_indices(len(references), 1)]


def drop_correlated(table: Table, limit: float = 0.9) -> Table:
    """Drop each feature whose |r| with an earlier one that is kept is over `limit`."""
    close = np.abs(correlations(table.values)) > limit
    kept = np.zeros(len(table.names), dtype=bool)
    for column in range(len(kept)):
        kept[column] = not close[column, kept].any()
    return table.keep_features(kept, f"|r| > {limit:g}")


def _references(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise InputError("outliers are found among complete objects: drop those with failed features first")
    return values[:: -(-len(values) // _MOST_REFERENCES)]


def _cityblock(rows: np.ndarray, references: np.ndarray) -> np.ndarray:
    return np.minimum(pairwise_distances(rows, references, "cityblock"), 1e307)
