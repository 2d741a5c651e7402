"""The one place where photometry is cleaned and sorted."""

import numpy as np

from curvesift.compiled import kernel
from curvesift.curves import offsets_from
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
) -> tuple[np.ndarray, np.ndarray]:
    """The rows to keep, by curve and time, and where each curve starts among them.

    `curve` is the object times the number of bands, plus the band. Repeats and absurd times are
    marked in `reason`.
    """
    rows, offsets, ordered, repeats = _by_curve(curve, time, reason, np.arange(len(time)), shape)
    if not ordered:
        rows, offsets, _, repeats = _by_curve(curve, time, reason, np.argsort(time), shape)
    if repeats:
        reason[_repeated(rows, curve, time, value, error, detected)] = Reason.REPEATED
        rows, offsets, *_ = _by_curve(curve, time, reason, rows, shape)
    if len(absurd := _absurd(rows, offsets[:: shape[1]], time)):
        reason[absurd] = Reason.ABSURD_TIME
        rows, offsets, *_ = _by_curve(curve, time, reason, rows, shape)
    return rows, offsets


def _by_curve(
    curve: np.ndarray, time: np.ndarray, reason: np.ndarray, rows: np.ndarray, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray, bool, bool]:
    """Group the kept ones of `rows`; say whether each curve is then in time order, and has repeats."""
    counts = np.zeros(shape[0] * shape[1], dtype=np.int64)
    # One type signature, whether or not a reader's arrays can be written to.
    time = time.view()
    time.flags.writeable = False
    _count(curve, reason, counts)
    offsets = offsets_from(counts)
    grouped = np.empty(offsets[-1], dtype=np.int64)
    ordered, repeats = _place(curve, time, reason, rows, offsets, offsets.copy(), grouped)
    return grouped, offsets, ordered, repeats


@kernel
def _count(curve: np.ndarray, reason: np.ndarray, counts: np.ndarray) -> None:
    for row in range(len(curve)):
        if reason[row] == 0:
            counts[curve[row]] += 1


@kernel
def _place(
    curve: np.ndarray,
    time: np.ndarray,
    reason: np.ndarray,
    rows: np.ndarray,
    offsets: np.ndarray,
    cursors: np.ndarray,
    grouped: np.ndarray,
) -> tuple[bool, bool]:
    ordered, repeats = True, False
    for row in rows:
        if reason[row] == 0:
            place = cursors[curve[row]]
            cursors[curve[row]] += 1
            grouped[place] = row
            if place > offsets[curve[row]]:
                ordered &= time[row] >= time[grouped[place - 1]]
                repeats |= time[row] == time[grouped[place - 1]]
    return ordered, repeats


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


def _absurd(rows: np.ndarray, object_offsets: np.ndarray, time: np.ndarray) -> np.ndarray:
    absurd = [rows[:0]]
    if not len(rows) or np.fmax.reduce(time) <= np.fmin.reduce(time) + _ISOLATING_GAP:
        return absurd[0]
    edges, times = np.unique(object_offsets), time[rows]
    wide = np.maximum.reduceat(times, edges[:-1]) > np.minimum.reduceat(times, edges[:-1]) + _ISOLATING_GAP
    for start, stop in zip(edges[:-1][wide], edges[1:][wide], strict=True):
        epochs, epoch_of = np.unique(times[start:stop], return_inverse=True)
        cluster = np.r_[0, np.cumsum(epochs[1:] > epochs[:-1] + _ISOLATING_GAP)]
        sizes = np.bincount(cluster)
        isolated = (sizes <= _ISOLATED_TIMES) & (sizes < sizes.max())
        absurd.append(rows[start:stop][isolated[cluster[epoch_of]]])
    return np.concatenate(absurd)
