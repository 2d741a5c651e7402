"""The kernel that walks a metric's formula over tiles of rows."""

import functools
from collections.abc import Callable

import numpy as np

from curvesift._utils.jit import aligned, kernel
from curvesift.distance.formulas import Formula, Totals

TILE = 128
# A tile's workspace holds five totals a row, and then its count of features.
_COUNTS = 5 * TILE
_WORK = 6 * TILE


@functools.cache
def compiled_walk(formula: Formula) -> Callable[..., None]:
    """The kernel of one formula, compiled when it is first used.

    It fills `out` (subsets, tiles, centres, TILE). The first `shared` columns are the same in every subset,
    and are walked once.
    """
    step, finish = formula
    width = len(step((0.0,) * 5, 1.0, 1.0))

    def walk(
        tiles: np.ndarray,
        subsets: np.ndarray,
        shared: int,
        centres: np.ndarray,
        scales: np.ndarray,
        out: np.ndarray,
    ) -> None:
        work, saved = aligned(_WORK, np.float64), np.empty((len(centres), _WORK))
        for tile in range(len(tiles)):
            for subset in range(len(subsets)):
                for centre in range(len(centres)):
                    place = shared if subset else 0
                    # Every centre has the same counts, so only the first keeps them.
                    for i in range(width * TILE if centre else _WORK):
                        work[i] = saved[centre, i] if place else 0.0
                    while place < subsets.shape[1]:
                        end = shared if place < shared else subsets.shape[1]
                        span = 4 if place + 4 <= end else 1
                        if centre == 0:
                            _count(tiles, tile, subsets, subset, place, span, work)
                        if span == 4:
                            # Four features at a time keep the totals in registers.
                            four = (
                                _feature(subsets[subset, place], centres, scales, centre),
                                _feature(subsets[subset, place + 1], centres, scales, centre),
                                _feature(subsets[subset, place + 2], centres, scales, centre),
                                _feature(subsets[subset, place + 3], centres, scales, centre),
                            )
                            for i in range(TILE):
                                totals = _totals(work, i)
                                for k in range(4):
                                    column, scale, v = four[k]
                                    x = tiles[tile, column, i]
                                    totals = _either(x, totals, step(totals, x * scale, v))
                                for k in range(width):
                                    work[k * TILE + i] = totals[k]
                        else:
                            column, scale, v = _feature(subsets[subset, place], centres, scales, centre)
                            for i in range(TILE):
                                x, totals = tiles[tile, column, i], _totals(work, i)
                                totals = _either(x, totals, step(totals, x * scale, v))
                                for k in range(width):
                                    work[k * TILE + i] = totals[k]
                        place += span
                        for i in range(_WORK if place == shared else 0):
                            saved[centre, i] = work[i]
                    for i in range(TILE):
                        count = work[_COUNTS + i]
                        distance = finish(_totals(work, i), count)
                        distance = np.inf if np.isnan(distance) else distance
                        out[subset, tile, centre, i] = distance if count else np.nan

    # The name gives each formula a cache file of its own.
    walk.__qualname__ = f"walk{step.__name__}{finish.__name__}"
    return kernel(walk)


@kernel(inline=True)
def _feature(column: int, centres: np.ndarray, scales: np.ndarray, centre: int) -> tuple[int, float, float]:
    return column, scales[centre, column], centres[centre, column] * scales[centre, column]


@kernel(inline=True)
def _totals(work: np.ndarray, i: int) -> Totals:
    """Fixed offsets show the compiler that the totals do not overlap."""
    return work[i], work[TILE + i], work[2 * TILE + i], work[3 * TILE + i], work[4 * TILE + i]


@kernel(inline=True)
def _either(x: float, old: Totals, new: Totals) -> Totals:
    """The new totals, padded to five, unless x is missing."""
    return old if np.isnan(x) else (new + old)[:5]


@kernel
def _count(
    tiles: np.ndarray, tile: int, subsets: np.ndarray, subset: int, place: int, span: int, work: np.ndarray
) -> None:
    for k in range(span):
        column = subsets[subset, place + k]
        for i in range(TILE):
            work[_COUNTS + i] += 0.0 if np.isnan(tiles[tile, column, i]) else 1.0
