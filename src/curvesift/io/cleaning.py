"""The one place where photometry is cleaned and sorted."""

import numpy as np

from curvesift.arrays import rows_of_runs
from curvesift.io.points import Reason, reject

# No star is as faint as 50 or as bright as -9, so 99.999, 100, -99 and their like are markers.
_MAGNITUDES = (-8.999, 50.0)
_MAGNITUDE_ERROR_MARKERS = (9.99, 9.999, 9.9999)
_LARGEST_MAGNITUDE_ERROR = 90.0
# No unit of flux gives numbers beyond these, and the weights of such points would overflow.
_LARGEST, _SMALLEST_ERROR = 1e60, 1e-60
# Up to this many times, further than this many days from the object's others, are absurd.
_ISOLATED_TIMES = 3
_ISOLATING_GAP = 20 * 365.25


def reject_bad_values(
    reason: np.ndarray, time: np.ndarray, value: np.ndarray, error: np.ndarray, is_flux: bool
) -> None:
    """Mark the rows that are bad in themselves."""
    reject(reason, ~(np.isfinite(time) & np.isfinite(value) & np.isfinite(error)), Reason.NOT_FINITE)
    if not is_flux:
        marked = (value <= _MAGNITUDES[0]) | (value >= _MAGNITUDES[1]) | (error >= _LARGEST_MAGNITUDE_ERROR)
        large = np.flatnonzero(error > 9)
        marked[large] |= np.isin(error[large].round(5), _MAGNITUDE_ERROR_MARKERS)
        reject(reason, marked, Reason.SENTINEL)
    else:
        reject(reason, (np.abs(value) > _LARGEST) | (error > _LARGEST), Reason.SENTINEL)
    reject(reason, error < _SMALLEST_ERROR, Reason.BAD_ERROR)


def clean_order(
    curve: np.ndarray,
    time: np.ndarray,
    value: np.ndarray,
    error: np.ndarray,
    detected: np.ndarray | None,
    reason: np.ndarray,
    shape: tuple[int, int],
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows to keep, by curve and time; their times; and where each curve starts among them.

    `curve` is the object times the number of bands, plus the band. Repeats and absurd times are
    marked in `reason`.
    """
    rows = np.flatnonzero(reason == Reason.KEPT)
    offsets = _group(curve.take(rows), rows, shape[0] * shape[1])
    times = time.take(rows)
    if len(places := _in_untidy_curves(times, offsets)):
        by_time = rows[places][np.argsort(times[places])]
        order = np.arange(len(places))
        _group(curve.take(by_time), order, len(offsets) - 1)
        rows[places] = tidied = by_time[order]
        times[places] = time.take(tidied)
        reason[_repeated(tidied, curve, time, value, error, detected)] = Reason.REPEATED
    absurd = _absurd(rows, offsets[:: shape[1]], times)
    reason[absurd[reason[absurd] == Reason.KEPT]] = Reason.ABSURD_TIME
    if len(places) or len(absurd):
        kept = reason.take(rows) == Reason.KEPT
        return rows[kept], times[kept], offsets - np.searchsorted(np.flatnonzero(~kept), offsets)
    return rows, times, offsets


def _group(curves: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """Put ascending rows in the order of their curves, in place, and return the offsets. `curves` is spoiled.

    Sorting one integer made of both takes vector instructions, which a stable `argsort` does not.
    """
    if (curves[1:] < curves[:-1]).any():
        curves <<= 32
        curves |= rows
        curves.sort()
        np.bitwise_and(curves, 2**32 - 1, out=rows)
        curves >>= 32
    return np.searchsorted(curves, np.arange(count + 1))


def _in_untidy_curves(times: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The places of all points of the curves whose times do not strictly rise."""
    stalls = np.zeros(len(times) + 1, dtype=bool)
    np.less_equal(times[1:], times[:-1], out=stalls[1:-1])
    stalls[offsets] = False
    untidy = np.unique(np.searchsorted(offsets, np.flatnonzero(stalls), side="right")) - 1
    return rows_of_runs(offsets[untidy], offsets[untidy + 1] - offsets[untidy])


def _repeated(
    rows: np.ndarray,
    curve: np.ndarray,
    time: np.ndarray,
    value: np.ndarray,
    error: np.ndarray,
    detected: np.ndarray | None,
) -> np.ndarray:
    """Of rows at one time in one curve, all but that with the smallest error, then the smallest value."""
    follows = np.r_[False, (np.diff(time[rows]) == 0) & (np.diff(curve[rows]) == 0)]
    tied = follows | np.r_[follows[1:], False]
    rows, follows = rows[tied], follows[tied]
    last_resort = [] if detected is None else [~detected[rows]]
    return rows[np.lexsort([*last_resort, value[rows], error[rows], np.cumsum(~follows)])][follows]


def _absurd(rows: np.ndarray, object_offsets: np.ndarray, times: np.ndarray) -> np.ndarray:
    absurd = [rows[:0]]
    if not len(rows) or times.max() <= times.min() + _ISOLATING_GAP:
        return absurd[0]
    edges = np.unique(object_offsets)
    wide = np.maximum.reduceat(times, edges[:-1]) > np.minimum.reduceat(times, edges[:-1]) + _ISOLATING_GAP
    for start, stop in zip(edges[:-1][wide], edges[1:][wide], strict=True):
        epochs, epoch_of = np.unique(times[start:stop], return_inverse=True)
        cluster = np.r_[0, np.cumsum(epochs[1:] > epochs[:-1] + _ISOLATING_GAP)]
        sizes = np.bincount(cluster)
        isolated = (sizes <= _ISOLATED_TIMES) & (sizes < sizes.max())
        absurd.append(rows[start:stop][isolated[cluster[epoch_of]]])
    return np.concatenate(absurd)
