"""Features as ranks, so that units, skew and wild values do not matter; and their usual ranges."""

import numpy as np

from curvesift._utils.jit import kernel, plain

TURN = 2 * np.pi


def rank_knots(X: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """Each column's weighted quantiles at `count` even steps from least to greatest; NaN if it is empty."""
    knots = np.full((X.shape[1], count), np.nan)
    for column in range(X.shape[1]):
        known = np.isfinite(X[:, column])
        if known.any():
            values = X[known, column]
            order = values.argsort()
            reached = np.cumsum(weights[known][order])
            places = np.searchsorted(reached, np.linspace(0, reached[-1], count))
            knots[column] = values[order[np.minimum(places, len(order) - 1)]]
    return knots


def to_ranks(X: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Values as single-precision ranks in [0, 1], linear between the knots. Missing ones are NaN."""
    ranks = np.empty(X.shape, dtype=np.float32)
    _fill_ranks(plain(X), plain(knots), ranks)
    return ranks


def wrapped(X: np.ndarray, circular: np.ndarray) -> np.ndarray:
    """X with the columns flagged as angles brought into [0, 2π)."""
    if not circular.any():
        return X
    X = X.copy()
    with np.errstate(invalid="ignore"):
        X[:, circular] %= TURN
    return X


@kernel
def _fill_ranks(X: np.ndarray, knots: np.ndarray, ranks: np.ndarray) -> None:
    last = knots.shape[1] - 1
    for row in range(len(X)):
        for column in range(X.shape[1]):
            x = X[row, column]
            below = reached = 0
            for knot in range(last + 1):
                below += knots[column, knot] < x
                reached += knots[column, knot] <= x
            if not np.isfinite(x) or np.isnan(knots[column, 0]):
                place = np.nan
            elif reached > below:
                place = (below + reached - 1) / 2
            elif below == 0 or below > last:
                place = min(below, last)
            else:
                low, high = knots[column, below - 1], knots[column, below]
                place = below - 1 + (x - low) / (high - low)
            ranks[row, column] = place / last


def _mean_angle(angles: np.ndarray) -> np.ndarray:
    return np.arctan2(np.nansum(np.sin(angles), axis=0), np.nansum(np.cos(angles), axis=0))


def typical_range(X: np.ndarray, circular: np.ndarray) -> np.ndarray:
    """The 16th and 84th percentiles of each column, of shape (2, features). Angles may pass through zero."""
    values = np.where(np.isfinite(X), X, np.nan)
    cut = _mean_angle(values[:, circular]) + np.pi
    values[:, circular] = (values[:, circular] - cut) % TURN
    bounds = _quantiles(values, (0.16, 0.84))
    bounds[:, circular] = (bounds[:, circular] + cut) % TURN
    return bounds


def _quantiles(points: np.ndarray, levels: tuple[float, ...]) -> np.ndarray:
    """Quantiles of each column's values that are not NaN, of shape (levels, columns).

    `numpy.nanquantile` would loop over the columns in Python.
    """
    known = np.count_nonzero(~np.isnan(points), axis=0)
    places = np.rint(np.outer(levels, np.maximum(known - 1, 0))).astype(np.int64)
    return np.take_along_axis(np.sort(points, axis=0), places, axis=0)


def middle_ranks(ranks: np.ndarray, circular: np.ndarray) -> np.ndarray:
    """Each column's median rank; for an angle, its mean."""
    centre = _quantiles(ranks, (0.5,))[0]
    centre[circular] = _mean_angle(TURN * ranks[:, circular]) / TURN % 1
    return centre
