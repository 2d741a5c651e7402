"""Each class's centre and spread in each feature (the paper's algorithm 1)."""

import numpy as np

from curvesift._utils.jit import kernel, plain
from curvesift._utils.threads import over_ranges
from curvesift.distance._core.sample import Sample

CENTRAL_STATS = ("median", "mean")
DISPERSION_STATS = ("std", "iqr")

# A spread this small beside its centre is rounding error.
_ROUNDING = 1e-13
_COLUMNS_AT_ONCE = 64


def class_statistics(sample: Sample, central: str, dispersion: str) -> tuple[np.ndarray, np.ndarray]:
    """Centres and spreads of the finite values, each of shape (classes, features). Unknown ones are NaN."""
    X = plain(sample.X)
    centres, spreads = np.full((2, sample.classes, X.shape[1]), np.nan)
    members = [np.flatnonzero(sample.codes == code) for code in range(sample.classes)]
    # Whole weights count repeats of a row. Others only compare rows, and do not make a class larger.
    counted = (sample.weights % 1 == 0).all()
    weights = [sample.weights[rows] for rows in members]
    weights = [w if counted else w / w.mean() if w.size and np.ptp(w) else np.ones_like(w) for w in weights]

    def describe(start: int, stop: int) -> None:
        for first in range(start, stop, _COLUMNS_AT_ONCE):
            columns = slice(first, min(first + _COLUMNS_AT_ONCE, stop))
            for code, rows in enumerate(members):
                if len(rows):
                    values = np.empty((columns.stop - first, len(rows)))
                    _gather(X, rows, first, values)
                    found = _describe(values, weights[code], central, dispersion)
                    centres[code, columns], spreads[code, columns] = found

    over_ranges(describe, X.shape[1], max(_COLUMNS_AT_ONCE, 200_000 // max(len(X), 1)))
    return centres, spreads


def usable_spreads(centres: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """Spreads that can be divided by. A feature that cannot compare the classes has NaN throughout.

    A class with no spread of its own borrows the median of the others' or, failing that, the spread of
    the centres. A feature is dropped if it is the same everywhere or if some class has no value of it.
    """
    own = np.isfinite(spreads) & (spreads > np.maximum(_ROUNDING * np.abs(centres), 1e-300))
    known = np.isfinite(centres).all(axis=0)
    usable = np.where(own & known, spreads, np.nan)
    for column in np.flatnonzero(known & ~own.all(axis=0)):
        others, between = spreads[own[:, column], column], np.ptp(centres[:, column]) / 2
        if others.size:
            usable[~own[:, column], column] = np.median(others)
        elif between > max(_ROUNDING * np.abs(centres[:, column]).max(), 1e-300):
            usable[:, column] = between
    return usable


def _describe(values: np.ndarray, weights: np.ndarray, central: str, dispersion: str) -> list[np.ndarray]:
    """The centre and spread of each row of `values`, which may be reordered."""
    found = dict(zip(("mean", "std", "total"), _moments(values, weights), strict=True))
    unweighted = (weights == 1).all()
    if dispersion == "iqr" or (
        central == "median" and not (unweighted and (found["total"] == len(weights)).all())
    ):
        low, found["median"], high = _quartiles(values, None if unweighted else weights)
        found["iqr"] = high - low
    elif central == "median":
        middle = len(weights) // 2
        values.partition(middle, axis=1)
        below = values[:, middle] if len(weights) % 2 else values[:, :middle].max(axis=1)
        found["median"] = below / 2 + values[:, middle] / 2
    return [found[central], found[dispersion]]


def _quartiles(values: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """NumPy's interpolated quartiles of each row, as if each value were repeated by its weight."""
    if weights is None:
        values.sort(axis=1)
        reached = np.cumsum(~np.isnan(values), axis=1)
    else:
        order = values.argsort(axis=1)
        values = np.take_along_axis(values, order, axis=1)
        reached = np.cumsum(np.where(np.isnan(values), 0.0, weights[order]), axis=1)
    last = np.maximum(np.count_nonzero(~np.isnan(values), axis=1) - 1, 0)
    places = np.maximum(reached[:, -1] - 1, 0) * np.array([[0.25], [0.5], [0.75]])
    below, above = (
        values[np.arange(len(values)), np.minimum((reached <= whole[..., None]).sum(axis=2), last)]
        for whole in (np.floor(places), np.ceil(places))
    )
    return below * (1 - places % 1) + above * (places % 1)


@kernel
def _gather(X: np.ndarray, rows: np.ndarray, first: int, values: np.ndarray) -> None:
    """Copy columns of some rows into the rows of `values`, through a square that stays in the cache."""
    square = np.empty((32, len(values) + 8))  # Padding keeps its rows out of the same cache sets.
    for start in range(0, len(rows), len(square)):
        count = min(len(square), len(rows) - start)
        for i in range(count):
            row = X[rows[start + i], first:]
            for column in range(len(values)):
                square[i, column] = row[column] if abs(row[column]) < np.inf else np.nan
        for column in range(len(values)):
            target = values[column, start:]
            for i in range(count):
                target[i] = square[i, column]


@kernel(reorder=True)
def _moments(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean, sample standard deviation and total weight of each row's values that are not NaN."""
    out = np.empty((3, len(values)))
    for column in range(len(values)):
        x = values[column]
        total = mean = size = squares = 0.0
        for i in range(len(x)):
            total += 0.0 if np.isnan(x[i]) else weights[i]
            mean += 0.0 if np.isnan(x[i]) else weights[i] * x[i]
            size += 0.0 if np.isnan(x[i]) else abs(x[i])
        mean /= total
        # Values near 1e300 occur, and their squares must not overflow.
        size = max(size, 1e-300)
        for i in range(len(x)):
            squares += 0.0 if np.isnan(x[i]) else weights[i] * ((x[i] - mean) / size) ** 2
        out[0, column] = mean
        out[1, column] = size * np.sqrt(squares / (total - 1)) if total > 1 else np.nan
        out[2, column] = total
    return out
