"""Splitting a class into groups, to start its prototypes."""

import numpy as np


def centred(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean, and the points less it, with 0 for NaN."""
    known = ~np.isnan(points)
    mean = np.where(known, points, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    return mean, np.where(known, points - mean, 0)


def split(points: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """A k-means group for each point, numbered from 0 with none empty. NaN stands at its column's mean.

    scikit-learn's version costs more to start than a whole fit does here, and runs OpenMP threads.
    """
    if count < 2:
        return np.zeros(len(points), dtype=np.int64)
    points = centred(points)[1].astype(np.float32)
    centres = points[random.choice(len(points), count, replace=False)]
    for _ in range(8):
        groups = ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
        members = (groups == np.unique(groups)[:, None]).astype(np.float32)
        centres = members @ points / members.sum(axis=1, keepdims=True)
    return members.argmax(axis=0)
