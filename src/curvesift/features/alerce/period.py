"""The period search of the `alerce` set: the highest joint Lomb–Scargle peak on ALeRCE's grid."""

import math

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.curves import LightCurves
from curvesift.features.base import Feature
from curvesift.numerics.lomb_scargle import power_at, power_grid, standardise
from curvesift.numerics.sorting import highest

LOWEST_FREQUENCY, HIGHEST_FREQUENCY = 1 / 500, 1 / 0.045
_LONGEST_RUN = 3000.0
_FEWEST_POINTS = 11
_PEAKS, _FINE_STEPS, _ENTROPY_ENTRIES = 10, 20, 100
# Spare candidates cover any that the single-precision grid ranked wrongly.
_SPARE = 12
_MULTIPLES = (1 / 4, 1 / 3, 1 / 2, 2.0, 3.0, 4.0)

JOINT_PERIOD_FEATURES = (
    Feature("Multiband_period", "days", "Period of the highest Lomb–Scargle peak of all bands together"),
    Feature("PPE", "", "How far the 100 highest powers are from equal; larger is more clearly periodic"),
    *(
        Feature(f"Power_rate_{name}", "", f"Power at {name} times the period, over the highest power")
        for name in ("1/4", "1/3", "1/2", "2", "3", "4")
    ),
)
BAND_PERIOD_FEATURES = (
    Feature("Period_band", "days", "Period of the highest Lomb–Scargle power"),
    Feature("delta_period", "days", "Distance of one band's period from the period of all bands"),
)


def search_periods(curves: LightCurves) -> tuple[np.ndarray, np.ndarray]:
    """`JOINT_PERIOD_FEATURES` for each object, and `BAND_PERIOD_FEATURES` for each band of each."""
    bands = len(curves.bands)
    joint = np.full((len(curves), len(JOINT_PERIOD_FEATURES)), np.nan)
    by_band = np.full((len(curves) * bands, len(BAND_PERIOD_FEATURES)), np.nan)
    for i in np.flatnonzero(curves.counts.max(axis=1) >= _FEWEST_POINTS).tolist():
        offsets = curves.band_offsets(i)
        _search(
            offsets, curves.time, curves.value, curves.error, joint[i], by_band[i * bands : (i + 1) * bands]
        )
    return joint, by_band


@kernel
def _searched_span(offsets: np.ndarray, time: np.ndarray) -> tuple[float, float]:
    """The times that bound the earliest longest run whose last point alone may be 3,000 days in."""
    bands = len(offsets) - 1
    first, reached = offsets[:-1].copy(), offsets[:-1].copy()
    most, span = 0, (np.inf, np.inf)
    while True:
        earliest = -1
        for band in range(bands):
            if first[band] < offsets[band + 1] and (
                earliest < 0 or time[first[band]] < time[first[earliest]]
            ):
                earliest = band
        if earliest < 0:
            return span
        start, beyond, count = time[first[earliest]], np.inf, 0
        for band in range(bands):
            while reached[band] < offsets[band + 1] and time[reached[band]] - start < _LONGEST_RUN:
                reached[band] += 1
            count += reached[band] - first[band]
            if reached[band] < offsets[band + 1]:
                beyond = min(beyond, time[reached[band]])
        if beyond == np.inf:
            return (start, beyond) if count > most else span
        if count + 1 > most:
            # A last point after an enormous gap would make the grid enormous too, so it is left out.
            most, span = count + 1, (start, min(beyond, start + 10 * _LONGEST_RUN))
        first[earliest] += 1


@kernel
def _searched_points(
    offsets: np.ndarray, time: np.ndarray, mag: np.ndarray, error: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Each band's rows in the search; times, weights and signal by row; each band's χ² share; the span."""
    bands, origin = len(offsets) - 1, offsets[0]
    start, end = _searched_span(offsets, time)
    rows, shares = np.zeros((bands, 2), np.int64), np.zeros(bands)
    points = np.empty((3, offsets[-1] - origin))
    earliest, latest, total = np.inf, -np.inf, 0.0
    for band in range(bands):
        a, b = offsets[band], offsets[band + 1]
        while a < b and time[a] < start:
            a += 1
        while a < b and time[b - 1] > end:
            b -= 1
        if b - a >= _FEWEST_POINTS:
            rows[band, 0], rows[band, 1] = a - origin, b - origin
            for i in range(a, b):
                points[0, i - origin] = time[i] - start
            weight, signal = points[1][a - origin : b - origin], points[2][a - origin : b - origin]
            shares[band] = standardise(mag[a:b], error[a:b], weight, signal)
            earliest, latest, total = min(earliest, time[a]), max(latest, time[b - 1]), total + shares[band]
    for band in range(bands):
        shares[band] /= total
    return rows, points, shares, latest - earliest if 0 < total < np.inf else np.nan


@kernel
def _exact(
    rows: np.ndarray, points: np.ndarray, shares: np.ndarray, frequency: float, entry: np.ndarray
) -> None:
    """Fill an entry: each band's power, the joint power, and the frequency."""
    entry[-2], entry[-1] = 0.0, frequency
    for band in range(len(shares)):
        a, b = rows[band, 0], rows[band, 1]
        entry[band] = power_at(points[0][a:b], points[1][a:b], points[2][a:b], frequency)
        entry[-2] += shares[band] * entry[band]


@kernel
def _candidates(
    rows: np.ndarray, points: np.ndarray, shares: np.ndarray, step: float, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """The grid indices that may be among the highest, jointly or in a band, and the joint peaks."""
    joint, chosen = np.zeros(size, np.float32), np.zeros(size, np.bool_)
    for band in range(len(shares)):
        a, b = rows[band, 0], rows[band, 1]
        if shares[band] > 0:
            power = power_grid(
                points[0][a:b], points[1][a:b], points[2][a:b], LOWEST_FREQUENCY, step, size, np.inf
            )
            share = np.float32(shares[band])
            for k in range(size):
                joint[k] += share * power[k]
            for k in highest(power, np.int64(_SPARE), np.bool_(False)):
                chosen[k] = True
    for k in highest(joint, np.int64(_ENTROPY_ENTRIES + _SPARE), np.bool_(False)):
        chosen[k] = True
    peaks = highest(joint, np.int64(_PEAKS + _SPARE), np.bool_(True))
    for k in peaks:
        chosen[k - 1] = chosen[k] = chosen[k + 1] = True
    indices, found = np.empty(_SPARE * (len(shares) + 4) + _ENTROPY_ENTRIES + 3 * _PEAKS, np.int64), 0
    for k in range(size):
        if chosen[k]:
            indices[found], found = k, found + 1
    return indices[:found], peaks


@kernel
def _slot(indices: np.ndarray, index: int) -> int:
    for slot in range(len(indices)):
        if indices[slot] == index:
            return slot
    return -1


@kernel
def _odds(power: float) -> float:
    """The F ratio Θ, less its constant factor."""
    return power / max(1 - power, 1e-15)


@kernel
def _search(
    offsets: np.ndarray,
    time: np.ndarray,
    mag: np.ndarray,
    error: np.ndarray,
    joint: np.ndarray,
    by_band: np.ndarray,
) -> None:
    """Fill one object's `JOINT_PERIOD_FEATURES` and each band's `BAND_PERIOD_FEATURES`, where defined."""
    rows, points, shares, span = _searched_points(offsets, time, mag, error)
    if not span > 0:
        return
    bands, width = len(shares), HIGHEST_FREQUENCY - LOWEST_FREQUENCY
    size = max(1000, math.ceil(width * span / 0.4))
    step = width / (size - 1)
    indices, peaks = _candidates(rows, points, shares, step, size)
    if len(peaks) == 0:
        return
    entries, trial = np.empty((len(indices), bands + 2)), np.empty(bands + 2)
    for slot in range(len(indices)):
        _exact(rows, points, shares, LOWEST_FREQUENCY + step * indices[slot], entries[slot])

    peak_powers = np.empty(len(peaks))
    for rank in range(len(peaks)):
        peaks[rank] = _slot(indices, peaks[rank])
        peak_powers[rank] = entries[peaks[rank], -2]
    winner = -1
    for rank in highest(peak_powers, np.int64(_PEAKS), np.bool_(False)):
        slot = peaks[rank]
        left = entries[slot, -1] - step
        for fine in range(_FINE_STEPS):
            _exact(rows, points, shares, left + 2 * step * fine / (_FINE_STEPS - 1), trial)
            if trial[-2] > entries[slot, -2]:
                for column in range(bands + 2):
                    entries[slot, column] = trial[column]
        if winner < 0 or entries[slot, -2] > entries[winner, -2]:
            winner = slot
    joint[0] = 1 / entries[winner, -1]

    powers, freedom = np.empty(len(indices)), 0.0
    for band in range(bands):
        freedom += max(rows[band, 1] - rows[band, 0] - 3, 0) / 2
        if shares[band] > 0:
            for slot in range(len(indices)):
                powers[slot] = entries[slot, band]
            by_band[band, 0] = 1 / entries[highest(powers, np.int64(1), np.bool_(False))[0], -1]
            by_band[band, 1] = abs(joint[0] - by_band[band, 0])

    for slot in range(len(indices)):
        powers[slot] = entries[slot, -2]
    top = highest(powers, np.int64(_ENTROPY_ENTRIES), np.bool_(False))
    total = weighted_logs = 0.0
    for slot in top:
        ratio = freedom * _odds(powers[slot]) + 0.01
        total, weighted_logs = total + ratio, weighted_logs + ratio * math.log(ratio)
    joint[1] = 1 + (weighted_logs / total - math.log(total)) / math.log(_ENTROPY_ENTRIES)

    for k in range(len(_MULTIPLES)):
        position = (entries[top[0], -1] / _MULTIPLES[k] - LOWEST_FREQUENCY) / step
        index = min(max(math.ceil(position - 0.5), 0), size - 1)
        _exact(rows, points, shares, LOWEST_FREQUENCY + step * index, trial)
        slot = _slot(indices, index)
        joint[2 + k] = _odds(trial[-2] if slot < 0 else powers[slot]) / _odds(powers[top[0]])
