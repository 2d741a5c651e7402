"""Sorting and order statistics for kernels. numba's own sort is slow to compile and to run."""

import numpy as np

from curvesift._utils.jit import kernel

_FEW, _FULLEST_BIN = 64, 24
# Keys are held within this while they are dealt, so that no difference overflows.
_FARTHEST = 1e307
_STRETCH = 64


@kernel
def sort_with_order(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A sorted copy of values that hold no NaN, and where each came from. Equal ones keep their order.

    Measurements are spread out, so dealing them into equal bins, and a crowded bin's again, leaves little
    for insertion to do.
    """
    count = len(values)
    keys, order = np.empty(count), np.empty(count, np.int64)
    if count <= _FEW:
        _place_by_rank(values, keys, order)
        return keys, order
    for i in range(count):
        keys[i], order[i] = values[i], i
    crowded, waiting = np.empty((count // _FULLEST_BIN + 1, 2), np.int64), 1
    crowded[0, 0], crowded[0, 1] = 0, count
    while waiting:
        waiting -= 1
        start, stop = crowded[waiting, 0], crowded[waiting, 1]
        first = start
        for end in _deal(keys[start:stop], order[start:stop]):
            if start + end - first > _FULLEST_BIN:
                crowded[waiting, 0], crowded[waiting, 1] = first, start + end
                waiting += 1
            first = start + end
    for i in range(1, count):
        key, row, slot = keys[i], order[i], np.uint64(i)
        while slot > 0 and keys[slot - np.uint64(1)] > key:
            keys[slot], order[slot] = keys[slot - np.uint64(1)], order[slot - np.uint64(1)]
            slot -= np.uint64(1)
        keys[slot], order[slot] = key, row
    return keys, order


@kernel
def _place_by_rank(values: np.ndarray, keys: np.ndarray, order: np.ndarray) -> None:
    """Counting smaller values takes no branches, so it is the quickest way to sort a few."""
    # A NaN would leave a slot unfilled, and the index in it must still be a safe one.
    keys.fill(np.nan)
    order.fill(0)
    for i in range(len(values)):
        rank, key = 0, values[i]
        for j in range(len(values)):
            rank += (values[j] < key) | ((values[j] == key) & (j < i))
        keys[rank], order[rank] = key, i


@kernel(inline=True)
def _held(key: float) -> float:
    return max(key, -_FARTHEST) if key < _FARTHEST else _FARTHEST


@kernel
def _deal(keys: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Rearrange both into as many bins as keys, and return where each ends; nothing if they are in order."""
    count, low, high, shuffled = len(keys), _held(keys[0]), _held(keys[0]), False
    for i in range(1, count):
        key = _held(keys[i])
        shuffled |= key < high
        low, high = min(low, key), max(high, key)
    if not shuffled:
        return np.empty(0, np.int64)
    ends, bins = np.zeros(count + 1, np.int64), np.empty(count, np.uint64)
    for i in range(count):
        bins[i] = (_held(keys[i]) - low) / (high - low) * (count - 1)
    for i in range(count):
        ends[bins[i] + np.uint64(1)] += 1
    for i in range(count):
        ends[i + 1] += ends[i]
    old_keys, old_order = keys.copy(), order.copy()
    for i in range(count):
        slot = np.uint64(ends[bins[i]])
        ends[bins[i]] += 1
        keys[slot], order[slot] = old_keys[i], old_order[i]
    return ends[:count]


@kernel
def sort(values: np.ndarray) -> np.ndarray:
    """A sorted copy of values that hold no NaN."""
    return sort_with_order(values)[0]


@kernel
def quantile(ordered: np.ndarray, share: float) -> float:
    """The quantile of sorted values, interpolated as NumPy does; NaN if there are none."""
    if len(ordered) == 0:
        return np.nan
    rank = (len(ordered) - 1) * share
    below = int(rank)
    above = min(below + 1, len(ordered) - 1)
    return ordered[below] + (ordered[above] - ordered[below]) * (rank - below)


@kernel
def median_deviation(ordered: np.ndarray) -> float:
    """The median absolute deviation of sorted values from their median; NaN if there are none."""
    count, median = len(ordered), quantile(ordered, 0.5)
    left, right = count // 2 - 1, count // 2
    previous = current = np.nan
    for _ in range(min(count // 2 + 1, count)):
        previous = current
        if left < 0 or (right < count and ordered[right] - median <= median - ordered[left]):
            current, right = ordered[right] - median, right + 1
        else:
            current, left = median - ordered[left], left - 1
    return current if count % 2 else (previous + current) / 2


@kernel
def highest(power: np.ndarray, count: int, peaks_only: bool) -> np.ndarray:
    """The indices of up to `count` largest powers, largest first. A peak is above both its neighbours."""
    best = np.empty(count, np.int64)
    found, floor = 0, np.float32(-np.inf)
    for start in range(0, len(power), _STRETCH):
        stop, above = min(start + _STRETCH, len(power)), False
        for i in range(start, stop):
            above |= power[np.uint64(i)] > floor
        if not above:
            continue
        for i in range(start, stop):
            if not power[i] > floor:
                continue
            if peaks_only and not (0 < i < len(power) - 1 and power[i - 1] < power[i] > power[i + 1]):
                continue
            found = min(found + 1, count)
            slot = found - 1
            while slot > 0 and power[best[slot - 1]] < power[i]:
                best[slot] = best[slot - 1]
                slot -= 1
            best[slot] = i
            if found == count:
                floor = power[best[count - 1]]
    return best[:found]
