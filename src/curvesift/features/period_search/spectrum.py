"""The Lomb–Scargle spectrum of a series: its peaks, and how likely noise is to make them."""

import math

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.period_search.merged_series import Grid, MergedSeries
from curvesift.numerics.lomb_scargle import dense_power_grid, power_at, power_grid, standardise
from curvesift.numerics.moments import weighted_square
from curvesift.numerics.sorting import highest, sort_with_order

# The grid is coarse, so more peaks than are needed have their true height measured.
_PEAKS = 24
# In cycles a day. Nightly sampling leaves gaps in phase only below this.
_UNEVEN_BELOW = 1.1
# Below this many points, calling NumPy's transform costs more than it saves.
_FEWEST_DENSE = 600


@kernel
def _standardised(value: np.ndarray, weight: np.ndarray) -> np.ndarray:
    rows = np.empty((2, len(value)))
    standardise(value, 1 / np.sqrt(weight), rows[0], rows[1])
    return rows


def _power(time: np.ndarray, standard: np.ndarray, grid: Grid, exact_below: float) -> np.ndarray:
    if len(time) > _FEWEST_DENSE + grid.size:
        return dense_power_grid(time, standard[0], standard[1], grid.lowest, grid.step, grid.size)
    return power_grid(time, standard[0], standard[1], grid.lowest, grid.step, grid.size, exact_below)


def spectrum(
    time: np.ndarray, value: np.ndarray, weight: np.ndarray, grid: Grid, exact_below: float = np.inf
) -> np.ndarray:
    """The share of the variance that a sinusoid removes, at each frequency of the grid."""
    return _power(time, _standardised(value, weight), grid, exact_below)


@kernel
def peak_frequencies(power: np.ndarray, count: int, lowest: float, step: float) -> np.ndarray:
    """The top of a parabola through each of the highest peaks; and the grid's start, so that there is one."""
    peaks = highest(power, count, np.bool_(True))
    frequencies = np.full(len(peaks) + 1, lowest)
    for rank in range(len(peaks)):
        k = peaks[rank]
        shift = (power[k + 1] - power[k - 1]) / (2 * (2 * power[k] - power[k - 1] - power[k + 1]) + 1e-12)
        frequencies[rank] += step * (k + shift)
    return frequencies


@kernel
def _summits(
    time: np.ndarray, standard: np.ndarray, power: np.ndarray, count: int, lowest: float, step: float
) -> np.ndarray:
    frequencies = peak_frequencies(power, count, lowest, step)
    exact = np.empty(len(frequencies))
    for k in range(len(frequencies)):
        exact[k] = -power_at(time, standard[0], standard[1], frequencies[k])
    order, summits = sort_with_order(exact)[1], np.empty((len(frequencies), 2))
    for rank in range(len(order)):
        summits[rank, 0], summits[rank, 1] = -exact[order[rank]], frequencies[order[rank]]
    return summits


def strongest_peaks(
    time: np.ndarray,
    value: np.ndarray,
    weight: np.ndarray,
    grid: Grid,
    count: int = _PEAKS,
    exact_below: float = _UNEVEN_BELOW,
) -> np.ndarray:
    """Rows of exact power and frequency, of the highest peaks, highest first. There is always one."""
    standard = _standardised(value, weight)
    return _summits(time, standard, _power(time, standard, grid, exact_below), count, grid.lowest, grid.step)


def log_false_alarm(series: MergedSeries, power: float, width: float) -> float:
    """The log chance that white noise gives such a peak in a range this wide, after Baluev (2008)."""
    freedom, rest = series.freedom, max(1 - power, 1e-15)
    variance = weighted_square(series.time, series.weight) / len(series.time)
    crossings = width * math.sqrt(2 * math.pi * variance * freedom * power / rest)
    expected = (freedom - 2) / 2 * math.log(rest) + math.log1p(crossings)
    return expected if expected < -20 else math.log(-math.expm1(-math.exp(expected)))
