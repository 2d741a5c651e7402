"""What is left once the main cycle is removed: second modes, and slow modulation of the first."""

import math
from typing import NamedTuple

import numpy as np

from curvesift.features.period_search.fourier_fit import FourierFit, Noise, without_wave
from curvesift.features.period_search.merged_series import Grid, MergedSeries
from curvesift.features.period_search.red_noise import whitener
from curvesift.features.period_search.spectrum import spectrum, strongest_peaks
from curvesift.numerics.moments import weighted_square

# The first overtone's period over the fundamental's, in double-mode RR Lyrae stars.
RR_LYRAE_RATIOS = (0.740, 0.749)
_FEWEST_FOR_MORE_TERMS, _PEAKS = 30, 8
_MODULATION_PERIODS = (5.0, 1000.0)


class Mode(NamedTuple):
    """A sinusoid in the residuals. `strength` is its log likelihood ratio, over the independent points."""

    frequency: float
    power: float
    amplitude: float
    strength: float


def prewhitened(series: MergedSeries, residual: np.ndarray, frequency: float, noise: Noise) -> np.ndarray:
    """The residuals less what repeats at this frequency in each band alone: their shapes differ a little."""
    left = residual.copy()
    used = np.flatnonzero(np.bincount(series.band) >= _FEWEST_FOR_MORE_TERMS)
    for band in used if series.band_count > 1 else ():
        own = series.band == band
        time = series.time[own]
        steps = whitener(time, series.weight[own], *noise.red)
        left[own] = without_wave(time, residual[own], steps, frequency, 4, noise.faint_ridge)
    return left


def _mode(series: MergedSeries, residual: np.ndarray, noise: Noise, power: float, frequency: float) -> Mode:
    variance = weighted_square(residual, series.weight) / len(residual)
    strength = -noise.independence * series.freedom / 2 * math.log(max(1 - power, 1e-9))
    return Mode(frequency, power, math.sqrt(2 * power * variance), strength)


def second_mode(
    series: MergedSeries, residual: np.ndarray, noise: Noise, main: float, grid: Grid
) -> Mode | None:
    """The strongest sinusoid on the grid that is not a harmonic of the `main` frequency."""
    for power, frequency in strongest_peaks(series.time, residual, series.weight, grid, _PEAKS, 0.0).tolist():
        if abs(frequency - main * max(round(frequency / main), 1)) > 1 / series.baseline:
            return _mode(series, residual, noise, power, frequency)
    return None


def partner_mode(
    series: MergedSeries, residual: np.ndarray, noise: Noise, main: float, ratios: tuple[float, float]
) -> Mode:
    """The strongest sinusoid whose period is in these ratios to the main one, either way up."""
    step, (low, high) = series.resolution / 2, ratios
    grids = Grid(main * low, main * high, step), Grid(main / high, main / low, step)
    return _mode(
        series,
        residual,
        noise,
        *max(strongest_peaks(series.time, residual, series.weight, g, 3, 0.0)[0].tolist() for g in grids),
    )


def double_mode_evidence(series: MergedSeries, fit: FourierFit, noise: Noise) -> float:
    """The log odds, if positive, that the wave is one mode of a double-mode RR Lyrae star."""
    if len(series.time) < _FEWEST_FOR_MORE_TERMS or not 0.25 < 1 / fit.frequency < 0.62:
        return 0.0
    trials = 1 + 4 * (RR_LYRAE_RATIOS[1] - RR_LYRAE_RATIOS[0]) * fit.frequency * series.baseline
    strength = partner_mode(series, fit.residual, noise, fit.frequency, RR_LYRAE_RATIOS).strength
    return max(strength - math.log(trials) - 3, 0.0)


def modulation(
    series: MergedSeries, residual: np.ndarray, noise: Noise, wave: FourierFit
) -> tuple[float, float]:
    """The strength and period of the clearest cycle in the wave's height and phase: the Blazhko effect.

    Residuals times the wave follow its height, and times its slope its phase, so all side peaks add up.
    """
    lowest = 1 / min(_MODULATION_PERIODS[1], series.baseline)
    grid = Grid(
        lowest, max(min(1 / _MODULATION_PERIODS[0], wave.frequency / 4), 2 * lowest), series.resolution / 2
    )
    carriers = wave.curve_and_slope(series.time)
    carriers[0] -= wave.coefficients[0]
    power = sum(spectrum(series.time, residual * carrier, series.weight, grid) for carrier in carriers)
    best = int(np.argmax(power))
    strength = noise.independence * series.freedom / 2 * float(np.max(power))
    return strength, 1 / (grid.lowest + best * grid.step)
