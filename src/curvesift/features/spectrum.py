"""The Lomb–Scargle spectrum of a series: its peaks, and how likely noise is to make them."""

import math

import numpy as np

from curvesift.compiled import kernel
from curvesift.features.fourier_fit import weighted_square
from curvesift.features.periodogram import highest, power_at, power_grid, standardise
from curvesift.features.series import Grid, Series

# The grid is coarse, so more peaks than are needed have their true height measured.
_PEAKS = 24


def _standardised(value: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    shares, signal = np.empty((2, len(value)))
    standardise(value, weight**-0.5, shares, signal)
    return shares, signal


def spectrum(time: np.ndarray, value: np.ndarray, weight: np.ndarray, grid: Grid) -> np.ndarray:
    """The share of the variance that a sinusoid removes, at each frequency of the grid."""
    return power_grid(time, *_standardised(value, weight), grid.lowest, grid.step, grid.size)


@kernel
def _summits(
    time: np.ndarray,
    shares: np.ndarray,
    signal: np.ndarray,
    power: np.ndarray,
    peaks: np.ndarray,
    lowest: float,
    step: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Exact powers and frequencies, at the top of a parabola through each peak and at the grid's start."""
    powers, frequencies = np.empty(len(peaks) + 1), np.empty(len(peaks) + 1)
    for rank in range(len(peaks)):
        k = peaks[rank]
        shift = (power[k + 1] - power[k - 1]) / (2 * (2 * power[k] - power[k - 1] - power[k + 1]) + 1e-12)
        frequencies[rank] = lowest + step * (k + shift)
    frequencies[-1] = lowest
    for rank in range(len(frequencies)):
        powers[rank] = power_at(time, shares, signal, frequencies[rank])
    return powers, frequencies


def strongest_peaks(
    time: np.ndarray, value: np.ndarray, weight: np.ndarray, grid: Grid
) -> list[tuple[float, float]]:
    """The power and frequency of the highest peaks, highest first. There is always one."""
    shares, signal = _standardised(value, weight)
    power = power_grid(time, shares, signal, grid.lowest, grid.step, grid.size)
    powers, frequencies = _summits(
        time, shares, signal, power, highest(power, _PEAKS, True), grid.lowest, grid.step
    )
    return sorted(zip(powers.tolist(), frequencies.tolist(), strict=True), reverse=True)


def log_false_alarm(series: Series, power: float, width: float) -> float:
    """The log chance that white noise gives such a peak in a range this wide, after Baluev (2008)."""
    freedom, rest = series.freedom, max(1 - power, 1e-15)
    variance = weighted_square(series.time, series.weight) / len(series.time)
    crossings = width * math.sqrt(2 * math.pi * variance * freedom * power / rest)
    expected = (freedom - 2) / 2 * math.log(rest) + math.log1p(crossings)
    return expected if expected < -20 else math.log(-math.expm1(-math.exp(expected)))
