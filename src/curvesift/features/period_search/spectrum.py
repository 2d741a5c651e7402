"""The Lomb–Scargle spectrum of a series: its peaks, and how likely noise is to make them."""

import math

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.period_search.merged_series import Grid, MergedSeries
from curvesift.numerics.lomb_scargle import dense_power_grid, power_at, power_grid, standardise
from curvesift.numerics.moments import weighted_square
from curvesift.numerics.sorting import highest

# The grid is coarse, so more peaks than are needed have their true height measured.
_PEAKS = 24


# Below this many points, calling NumPy's transform costs more than it saves.
_FEWEST_DENSE = 600


@kernel
def _standardised(value: np.ndarray, weight: np.ndarray) -> np.ndarray:
    rows = np.empty((2, len(value)))
    standardise(value, 1 / np.sqrt(weight), rows[0], rows[1])
    return rows


def _power(time: np.ndarray, standard: np.ndarray, grid: Grid) -> np.ndarray:
    compute = dense_power_grid if len(time) > _FEWEST_DENSE + grid.size else power_grid
    return compute(time, standard[0], standard[1], grid.lowest, grid.step, grid.size)


def spectrum(time: np.ndarray, value: np.ndarray, weight: np.ndarray, grid: Grid) -> np.ndarray:
    """The share of the variance that a sinusoid removes, at each frequency of the grid."""
    return _power(time, _standardised(value, weight), grid)


@kernel
def _summits(
    time: np.ndarray, standard: np.ndarray, power: np.ndarray, lowest: float, step: float
) -> np.ndarray:
    """Exact powers and frequencies, at the top of a parabola through each peak and at the grid's start."""
    peaks = highest(power, np.int64(_PEAKS), np.bool_(True))
    summits = np.full((len(peaks) + 1, 2), lowest)
    for rank in range(len(peaks)):
        k = peaks[rank]
        shift = (power[k + 1] - power[k - 1]) / (2 * (2 * power[k] - power[k - 1] - power[k + 1]) + 1e-12)
        summits[rank, 1] += step * (k + shift)
    for rank in range(len(summits)):
        summits[rank, 0] = power_at(time, standard[0], standard[1], summits[rank, 1])
    return summits


def strongest_peaks(time: np.ndarray, value: np.ndarray, weight: np.ndarray, grid: Grid) -> list[list[float]]:
    """The power and frequency of the highest peaks, highest first. There is always one."""
    standard = _standardised(value, weight)
    summits = _summits(time, standard, _power(time, standard, grid), grid.lowest, grid.step)
    return sorted(summits.tolist(), reverse=True)


def log_false_alarm(series: MergedSeries, power: float, width: float) -> float:
    """The log chance that white noise gives such a peak in a range this wide, after Baluev (2008)."""
    freedom, rest = series.freedom, max(1 - power, 1e-15)
    variance = weighted_square(series.time, series.weight) / len(series.time)
    crossings = width * math.sqrt(2 * math.pi * variance * freedom * power / rest)
    expected = (freedom - 2) / 2 * math.log(rest) + math.log1p(crossings)
    return expected if expected < -20 else math.log(-math.expm1(-math.exp(expected)))
