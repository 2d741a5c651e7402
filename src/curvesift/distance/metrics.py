"""Distances from many rows to a few centres, under any metric.

Rows are regrouped into tiles, a feature's values side by side, so that the processor steps many rows at
once. Each row still adds its features in column order, so its distance does not depend on its neighbours.
"""

import difflib
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from curvesift._utils.jit import aligned, kernel, plain
from curvesift.distance._core.metric_kernel import TILE, compiled_walk
from curvesift.distance.formulas import FORMULAS, METRICS
from curvesift.errors import InputError

Metric = str | Callable[[np.ndarray, np.ndarray], float]

NO_CLASS = -1


def checked_metric(metric: Metric) -> Metric:
    """A callable as it is, or a known name in lower case."""
    if callable(metric):
        return metric
    name = str(metric).lower()
    if name not in FORMULAS:
        close = difflib.get_close_matches(name, METRICS) or METRICS
        raise InputError(f"there is no metric {metric!r}: try {', '.join(close)}")
    return name


def metric_name(metric: Metric) -> str:
    return metric if isinstance(metric, str) else getattr(metric, "__name__", repr(metric))


def as_rows(X: ArrayLike, width: int | None = None) -> np.ndarray:
    """X as a table of doubles, with `width` columns if that is given."""
    rows = np.asarray(X, dtype=np.float64)
    if rows.ndim != 2 or width not in (None, rows.shape[1]):
        raise InputError(f"expected a table of shape (rows, {width or 'features'}), not {rows.shape}")
    return rows


def pairwise_distances(X: ArrayLike, Y: ArrayLike, metric: Metric = "euclidean") -> np.ndarray:
    """The distance from each row of X to each row of Y.

    Parameters
    ----------
    X : array-like of shape (n, features)
        A value that is not finite is left out of its row's distances.
    Y : array-like of shape (m, features)
        Finite values.
    metric : str or callable
        One of `METRICS`, or a function of two vectors.

    Returns
    -------
    ndarray of shape (n, m)
    """
    rows = as_rows(X)
    centres = as_rows(Y, rows.shape[1])
    if not np.isfinite(centres).all():
        raise InputError("Y has missing or infinite values: only X may")
    every = np.arange(rows.shape[1])[None]
    return untiled(measure(metric, tiled(rows), every, centres, np.ones_like(centres))[0], len(rows))


def tiled(rows: np.ndarray) -> np.ndarray:
    """Rows in the shape (tiles, features, TILE), with NaN for padding and for infinities."""
    return _tiled(plain(rows))


def untiled(tiles: np.ndarray, count: int) -> np.ndarray:
    """The first `count` rows of tiles, as a table."""
    return tiles.transpose(0, 2, 1).reshape(-1, tiles.shape[1])[:count]


def measure(
    metric: Metric, tiles: np.ndarray, subsets: np.ndarray, centres: np.ndarray, scales: np.ndarray
) -> np.ndarray:
    """Distances of shape (subsets, tiles, centres, TILE), over each row of column indices in `subsets`.

    Both a row and a centre are first multiplied by that centre's `scales`. The distance is NaN for a row
    with no value in the subset, and infinite where the formula overflows.
    """
    metric = checked_metric(metric)
    out = np.empty((len(subsets), len(tiles), len(centres), TILE))
    if callable(metric):
        _call(metric, tiles, subsets, centres, scales, out)
    else:
        # Columns that begin every subset are walked once.
        shared = int(np.argmax((subsets != subsets[0]).any(axis=0))) if len(subsets) > 1 else 0
        compiled_walk(FORMULAS[metric])(tiles, plain(subsets), shared, plain(centres), plain(scales), out)
    return out


def nearest(distances: np.ndarray) -> np.ndarray:
    """From the result of `measure`, each row's nearest centre or `NO_CLASS`, in the shape (subsets, rows)."""
    subsets, tiles, centres, _ = distances.shape
    codes = np.empty((subsets * tiles, TILE), dtype=np.int64)
    _find_nearest(distances.reshape(-1, centres, TILE), codes)
    return codes.reshape(subsets, tiles * TILE)


@kernel
def _tiled(rows: np.ndarray) -> np.ndarray:
    count = -(-len(rows) // TILE)
    tiles = aligned(count * rows.shape[1] * TILE, np.float64).reshape(count, rows.shape[1], TILE)
    for tile in range(len(tiles)):
        part = rows[tile * TILE : (tile + 1) * TILE]
        for column in range(rows.shape[1]):
            values = tiles[tile, column]
            for i in range(len(part)):
                values[i] = part[i, column]
            for i in range(TILE):
                values[i] = values[i] if (i < len(part)) & (abs(values[i]) < np.inf) else np.nan
    return tiles


@kernel
def _find_nearest(distances: np.ndarray, codes: np.ndarray) -> None:
    least = np.empty(TILE)
    for tile in range(len(distances)):
        for i in range(TILE):
            least[i] = distances[tile, 0, i]
            codes[tile, i] = NO_CLASS if np.isnan(least[i]) else 0
        for centre in range(1, distances.shape[1]):
            for i in range(TILE):
                distance = distances[tile, centre, i]
                codes[tile, i] = centre if distance < least[i] else codes[tile, i]
                least[i] = min(least[i], distance)


def _call(
    metric: Callable[[np.ndarray, np.ndarray], float],
    tiles: np.ndarray,
    subsets: np.ndarray,
    centres: np.ndarray,
    scales: np.ndarray,
    out: np.ndarray,
) -> None:
    """What the compiled kernels do, for a metric written in Python."""
    out.fill(np.nan)
    for subset, tile, i in np.ndindex(len(subsets), len(tiles), TILE):
        row = tiles[tile, :, i]
        columns = subsets[subset][~np.isnan(row[subsets[subset]])]
        if len(columns):
            pairs = zip(row[columns] * scales[:, columns], (centres * scales)[:, columns], strict=True)
            distances = np.array([metric(u, v) for u, v in pairs], dtype=np.float64)
            out[subset, tile, :, i] = np.where(np.isnan(distances), np.inf, distances)
