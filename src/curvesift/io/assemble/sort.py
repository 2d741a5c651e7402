"""Putting rows in order of object, band and time, without repeats and absurd times."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from curvesift._utils.ragged import cuts_of, offsets_from, rows_of_runs
from curvesift._utils.threads import parallel_map
from curvesift.curves import LightCurves, UpperLimits
from curvesift.io.surveys.observations import DropReason

# Up to this many times, further than this many days from the object's others, are absurd.
_ISOLATED_TIMES = 3
_ISOLATING_GAP = 20 * 365.25
# So many rows stay in the processor's cache through all the steps.
_ROWS_AT_ONCE = 1 << 15


class Rows(NamedTuple):
    """Columns in any order. `owner` and `band` are positions among the objects and the bands."""

    owner: np.ndarray
    band: np.ndarray
    time: np.ndarray
    value: np.ndarray
    error: np.ndarray
    detected: np.ndarray | None
    segment: np.ndarray | None
    reason: np.ndarray


def ordered(table: Rows, objects: int, bands: int) -> tuple[np.ndarray, list[Any]]:
    """The offsets of each object's bands, and the kept rows' time, value, error, detection flag and segment.

    Repeats and absurd times are marked in the table's `reason`.
    """
    owners, order = table.owner, None
    if (owners[1:] < owners[:-1]).any():
        owners, order = _by_key(owners, np.arange(len(owners)))
    edges = np.searchsorted(owners, np.arange(objects + 1))

    def some_objects(bounds: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        first, stop = bounds
        rows = np.arange(edges[first], edges[stop]) if order is None else order[edges[first] : edges[stop]]
        return _kept_in_order(table, rows, np.arange(first * bands, stop * bands + 1), bands)

    parts, counts = zip(
        *parallel_map(some_objects, list(pairwise(cuts_of(edges, _ROWS_AT_ONCE)))), strict=True
    )

    def gathered(column: np.ndarray | None) -> np.ndarray | None:
        if column is None:
            return None
        out, start = np.empty(sum(map(len, parts)), column.dtype), 0
        for rows in parts:
            column.take(rows, out=out[start : start + len(rows)], mode="clip")
            start += len(rows)
        return out

    columns = [table.time, table.value, table.error, table.detected, table.segment]
    return offsets_from(np.concatenate(counts)), list(parallel_map(gathered, columns))


def ordered_limits(table: Rows, curves: LightCurves) -> UpperLimits | None:
    """The rows that are limits. Of those at one time the deepest stays, and none beside a measurement."""
    rows = np.flatnonzero(table.reason == DropReason.UPPER_LIMIT.value)
    if not len(rows):
        return None
    owner, band, time, value = (column[rows] for column in table[:4])
    # Complex numbers sort by their real part first, so one search finds both the curve and the time.
    measured = np.repeat(np.arange(len(curves.offsets) - 1), curves.counts.ravel()) + 1j * curves.time
    visits = owner * len(curves.bands) + band + 1j * time
    seen = np.append(measured, np.nan)[np.searchsorted(measured, visits)] == visits
    reason = np.where(seen, DropReason.REPEATED, DropReason.KEPT).astype(np.uint8)
    shallowness = value if curves.photometry.kind == "flux" else -value
    own = Rows(owner, band, time, value, shallowness, None, None, reason)
    offsets, (time, value, *_) = ordered(own, len(curves), len(curves.bands))
    table.reason[rows] = np.where(reason == DropReason.KEPT, DropReason.UPPER_LIMIT, reason)
    return UpperLimits(offsets, time, value) or None


def _kept_in_order(
    table: Rows, rows: np.ndarray, curves: np.ndarray, bands: int
) -> tuple[np.ndarray, np.ndarray]:
    """Of a few whole objects, the rows to keep and how many each curve has. `curves` has one to spare."""

    def curve_of(some: np.ndarray) -> np.ndarray:
        return table.owner.take(some) * bands + table.band.take(some)

    def kept(some: np.ndarray) -> np.ndarray:
        reasons = table.reason.take(some)
        return some[reasons == DropReason.KEPT.value] if reasons.any() else some

    rows = kept(rows)
    curve, rows = _by_key(curve_of(rows), rows)
    times, offsets = table.time.take(rows), np.searchsorted(curve, curves)
    absurd = _absurd(rows, offsets[::bands], times)
    untidy = _in_untidy_curves(times, offsets)
    if len(untidy):
        by_time = rows[untidy][np.argsort(times[untidy])]
        rows[untidy] = by_time[_by_key(curve_of(by_time), np.arange(len(untidy)))[1]]
        table.reason[_repeated(table, rows[untidy], curve[untidy])] = DropReason.REPEATED
    if len(untidy) or len(absurd):
        table.reason[kept(absurd)] = DropReason.ABSURD_TIME
        rows = kept(rows)
        offsets = np.searchsorted(curve_of(rows), curves)
    return rows, np.diff(offsets)


def _by_key(keys: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both in order of key, as a stable sort would give rising rows; one integer sorts much faster."""
    if not (keys[1:] < keys[:-1]).any():
        return keys, rows
    packed = keys << 32
    packed |= rows
    packed.sort()
    return packed >> 32, packed & 0xFFFFFFFF


def _in_untidy_curves(times: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The places of all points of the curves whose times do not strictly rise."""
    stalls = np.zeros(len(times) + 1, dtype=bool)
    np.less_equal(times[1:], times[:-1], out=stalls[1:-1])
    stalls[offsets] = False
    untidy = np.flatnonzero(np.diff(np.searchsorted(np.flatnonzero(stalls), offsets)))
    return rows_of_runs(offsets[untidy], offsets[untidy + 1] - offsets[untidy])


def _repeated(table: Rows, rows: np.ndarray, curve: np.ndarray) -> np.ndarray:
    """Of rows at one time in one curve, all but that with the smallest error, then the smallest value."""
    follows = np.r_[False, (np.diff(table.time[rows]) == 0) & (np.diff(curve) == 0)]
    tied = follows | np.r_[follows[1:], False]
    rows, follows = rows[tied], follows[tied]
    last_resort = [~column[rows] for column in (table.segment, table.detected) if column is not None]
    ranks = [*last_resort, table.value[rows], table.error[rows], np.cumsum(~follows)]
    return rows[np.lexsort(ranks)][follows]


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
