"""One object's bands merged into the single series that periods are sought in, and the range to search."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from curvesift._utils.jit import kernel
from curvesift._utils.logs import log
from curvesift.curves import LightCurves
from curvesift.errors import InputError, option
from curvesift.features.base import FeatureSettings
from curvesift.features.period_search.prior import REFERENCE_WAVELENGTH
from curvesift.numerics.sorting import quantile, sort, sort_with_order
from curvesift.numerics.vector_math import sincos

FEWEST_POINTS = 8
LONGEST_BASELINE = 50_000.0
MOST_TRIALS = 20_000_000
_STEP_TIMES_BASELINE = 0.4

_SHORTEST_PERIOD, _SHORTEST_IF_DENSE, _LONGEST_PERIOD = 0.03, 0.01, 2000.0
_CHEAP_TRIALS = 50_000
_BIN_IN_CYCLES = 0.15
# In ångströms. Outside these, a pulsator's amplitude hardly changes with wavelength.
_AMPLITUDE_WAVELENGTHS = (4600.0, 12_000.0)


class Grid(NamedTuple):
    """Evenly spaced trial frequencies, in cycles a day."""

    lowest: float
    highest: float
    step: float

    @property
    def size(self) -> int:
        return int((self.highest - self.lowest) / self.step) + 2


@dataclass(frozen=True)
class MergedSeries:
    """Points of all bands in time order, with bursts of exposures averaged.

    Attributes
    ----------
    time
        Days from the `origin`, which is the middle of the observations.
    mag, unclipped
        Magnitudes less their band's level, with the few most extreme pulled in to the next; and without.
    error, weight
        The stated errors; and weights of mean 1 that no over-confident error can dominate.
    band
        The index of each point's band.
    levels, wavelengths
        Of each band: what was subtracted from it, NaN if it is not used; and ångströms, NaN if unknown.
    """

    time: np.ndarray
    mag: np.ndarray
    error: np.ndarray
    weight: np.ndarray
    band: np.ndarray
    levels: np.ndarray
    wavelengths: np.ndarray
    grid: Grid
    origin: float
    unclipped: np.ndarray

    @cached_property
    def baseline(self) -> float:
        return float(self.time[-1] - self.time[0])

    @property
    def resolution(self) -> float:
        """A step in frequency that misses no peak. The grid's own is finer in a narrow range."""
        return _STEP_TIMES_BASELINE / self.baseline

    @cached_property
    def band_count(self) -> int:
        return int(np.count_nonzero(self.levels == self.levels))

    @cached_property
    def _colours(self) -> np.ndarray:
        """ln(wavelength) of each point, from the prior's; 0 where it is unknown."""
        lengths = np.clip(self.wavelengths, *_AMPLITUDE_WAVELENGTHS)
        return np.log(np.where(lengths == lengths, lengths / REFERENCE_WAVELENGTH, 1.0))[self.band]

    @cached_property
    def mean_colour(self) -> float:
        return float(self._colours.sum() / len(self.time))

    @property
    def colour(self) -> np.ndarray:
        return self._colours - self.mean_colour

    @property
    def freedom(self) -> int:
        """The points, less one for each band's level."""
        return len(self.time) - self.band_count


def series_of(curves: LightCurves, index: int, settings: FeatureSettings) -> MergedSeries | None:
    """The series of one object, in magnitudes; None if it has too few points or nothing to search."""
    offsets = curves.band_offsets(index)
    if offsets[-1] - offsets[0] < FEWEST_POINTS:
        return None
    rows = np.s_[offsets[0] : offsets[-1]]
    time, mag, error = (
        np.array(column[rows], np.float64) for column in (curves.time, curves.value, curves.error)
    )
    first, last, count, cadence, regularity = _sampling(time)
    if count < len(time):
        log.warning(
            f"Object {curves.ids[index]} spans over {LONGEST_BASELINE:,.0f} days, so {len(time) - count:,}"
            " points far from its others are left out: check that its times share one origin."
        )
    if count < FEWEST_POINTS or not last > first:
        return None
    grid = _grid(last - first, count, cadence, regularity, settings)
    if (nyquist := 0.5 / curves.metadata_values("time_resolution")[index]) < grid.highest:
        # On rounded times, every higher frequency is an exact alias of a lower one.
        grid = grid._replace(lowest=min(grid.lowest, nyquist / 2), highest=nyquist)
    # Counted from zero, because other modes and harmonics are sought outside a narrow range.
    trials = grid.highest * (last - first) / _STEP_TIMES_BASELINE
    if not trials <= MOST_TRIALS:
        raise InputError(
            f"periods down to {1 / grid.highest:g} days over the {last - first:,.0f} days of object"
            f" {curves.ids[index]} need {trials:.2g} trial frequencies, and the limit is {MOST_TRIALS:,}:"
            f" raise {option('min_period')} above"
            f" {1.1 * (last - first) / (MOST_TRIALS * _STEP_TIMES_BASELINE):.2g}"
        )
    width = _BIN_IN_CYCLES / max(grid.highest, 1 / _SHORTEST_PERIOD)
    points, band, levels = _merge(offsets - offsets[0], time, mag, error, first, last, width)
    series = MergedSeries(
        points[0],
        points[1],
        points[2],
        points[3],
        band,
        levels,
        np.array(curves.wavelengths),
        grid,
        (first + last) / 2,
        points[4],
    )
    return series if series.freedom >= FEWEST_POINTS - 1 and series.baseline > 0 else None


def _grid(baseline: float, count: int, cadence: float, regularity: float, settings: FeatureSettings) -> Grid:
    step = _STEP_TIMES_BASELINE / baseline
    # A handful of points cannot single out one of very many frequencies, so they are offered fewer.
    highest = min(1 / _SHORTEST_PERIOD, count**2 / 20)
    highest = max(highest, min(0.25 / cadence, 1 / _SHORTEST_IF_DENSE, _CHEAP_TRIALS * step))
    if regularity > 0.99:
        highest = min(highest, 0.5 / cadence)
    lowest = min(1 / min(baseline, _LONGEST_PERIOD), highest / 2)
    if settings.min_period is not None:
        highest = 1 / settings.min_period
        lowest = min(lowest, highest / 2)
    if settings.max_period is not None:
        lowest = 1 / settings.max_period
        highest = highest if settings.min_period is not None else max(highest, 2 * lowest)
    # Periods of over a hundred baselines all look alike.
    lowest = max(lowest, min(0.01 / baseline, highest / 2))
    return Grid(lowest, highest, min(step, (highest - lowest) / 32))


@kernel(reorder=True)
def window_strength(time: np.ndarray, frequency: float) -> float:
    """How well the times line up at this frequency: 1 if all share a phase, near 0 if they are spread."""
    sines = cosines = 0.0
    for i in range(len(time)):
        sine, cosine = sincos(time[i] * frequency)
        sines, cosines = sines + sine, cosines + cosine
    return math.hypot(sines, cosines) / len(time)


@kernel
def _sampling(time: np.ndarray) -> tuple[float, float, int, float, float]:
    """The ends and count of the fullest run within the longest baseline; its cadence and regularity."""
    ordered = sort(time)
    start = count = left = 0
    for right in range(len(ordered)):
        while ordered[right] - ordered[left] > LONGEST_BASELINE:
            left += 1
        if right - left + 1 > count:
            start, count = left, right - left + 1
    gaps, found = np.empty(count), 0
    for i in range(start + 1, start + count):
        if ordered[i] > ordered[i - 1]:
            gaps[found], found = ordered[i] - ordered[i - 1], found + 1
    cadence = quantile(sort(gaps[:found]), np.float64(0.5))
    run = ordered[start : start + count]
    return run[0], run[-1], count, cadence, window_strength(run, 1 / cadence)


@kernel
def _average_bursts(
    time: np.ndarray, mag: np.ndarray, error: np.ndarray, width: float, points: np.ndarray, filled: int
) -> int:
    """Append one band to `points`, with each run shorter than `width` as its weighted mean."""
    i = 0
    while i < len(time):
        start, total, delay, level = i, 0.0, 0.0, 0.0
        while i < len(time) and (i == start or time[i] - time[start] < width):
            weight = 1 / (error[i] * error[i])
            total += weight
            delay += weight * (time[i] - time[start])
            level += weight * (mag[i] - mag[start])
            i += 1
        points[0, filled], points[1, filled] = time[start] + delay / total, mag[start] + level / total
        points[2, filled] = 1 / math.sqrt(total)
        filled += 1
    return filled


@kernel
def _merge(
    offsets: np.ndarray,
    time: np.ndarray,
    mag: np.ndarray,
    error: np.ndarray,
    first: float,
    last: float,
    width: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows of time, magnitude, error, weight and unclipped magnitude; the bands; their levels."""
    points, band = np.empty((3, len(time))), np.empty(len(time), np.int64)
    levels, filled = np.full(len(offsets) - 1, np.nan), 0
    for index in range(len(levels)):
        a, b = offsets[index], offsets[index + 1]
        while a < b and time[a] < first:
            a += 1
        while a < b and time[b - 1] > last:
            b -= 1
        end = _average_bursts(time[a:b], mag[a:b], error[a:b], width, points, np.int64(filled))
        if end - filled < 2:
            continue
        ordered = sort(points[1][filled:end])
        trimmed, total = ordered[len(ordered) // 5 : len(ordered) - len(ordered) // 5], 0.0
        for value in trimmed:
            total += value - trimmed[0]
        levels[index] = trimmed[0] + total / len(trimmed)
        for i in range(filled, end):
            points[1, i], band[i] = points[1, i] - levels[index], index
        filled = end
    merged, merged_band = np.empty((5, filled)), np.empty(filled, np.int64)
    times, order = sort_with_order(points[0][:filled])
    for i in range(filled):
        merged[0, i] = times[i] - (first + last) / 2
        merged[1, i], merged[2, i], merged_band[i] = points[1, order[i]], points[2, order[i]], band[order[i]]
        merged[4, i] = merged[1, i]
    if filled:
        _clip_outliers(merged[1], merged[2], merged[3])
    return merged, merged_band, levels


@kernel
def _clip_outliers(mag: np.ndarray, error: np.ndarray, weight: np.ndarray) -> None:
    """Pull in lone extremes, sparing faint ones that have company, as eclipses do; and fill the weights."""
    count, ordered = len(mag), sort(mag)
    bright, faint = ordered[1 + count // 50 if count > 2 else 0], ordered[max(count - 3 - count // 500, 0)]
    margin = (faint - bright) * (0.15 + 6 / count)
    spread = ordered[count - 1 - count // 6] - ordered[count // 6]
    floor, total = 0.5 * quantile(sort(error), np.float64(0.5)) ** 2 + (0.05 * spread) ** 2, 0.0
    for i in range(count):
        mag[i] = min(max(mag[i], bright - margin), faint + margin)
        weight[i] = 1 / (error[i] * error[i] + floor)
        total += weight[i]
    for i in range(count):
        weight[i] *= count / total
