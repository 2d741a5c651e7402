"""The middle and the usual range of each feature, some of which may be angles."""

import numpy as np

from curvesift.distance.ranks import TURN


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
