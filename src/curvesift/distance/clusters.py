"""Splitting a class into groups, to start its prototypes."""

import numpy as np


def split(points: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """A k-means group for each point, numbered from 0 with none empty. NaN stands at its column's mean.

    scikit-learn's version costs more to start than a whole fit does here, and runs OpenMP threads.
    """
    if count < 2:
        return np.zeros(len(points), dtype=np.int64)
    known = ~np.isnan(points)
    mean = np.where(known, points, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    points = np.where(known, points - mean, 0).astype(np.float32)
    centres = points[random.choice(len(points), count, replace=False)]
    for _ in range(8):
        groups = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
        members = (groups == np.unique(groups)[:, None]).astype(np.float32)
        centres = members @ points / members.sum(axis=1, keepdims=True)
    return members.argmax(axis=0)


def group_quantiles(points: np.ndarray, levels: tuple[float, ...]) -> np.ndarray:
    """Quantiles of each column's values that are not NaN, of shape (levels, columns)."""
    known = np.count_nonzero(~np.isnan(points), axis=0)
    places = np.rint(np.outer(levels, np.maximum(known - 1, 0))).astype(np.int64)
    return np.take_along_axis(np.sort(points, axis=0), places, axis=0)
