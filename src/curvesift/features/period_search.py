"""From one object's series to its physical period."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from curvesift.compiled import kernel
from curvesift.features.doubling import is_double_wave, is_twin_eclipse, uneven_evidence
from curvesift.features.eclipse_search import dip_scores, eclipse_candidates
from curvesift.features.eclipses import EclipseFit, fit_eclipses
from curvesift.features.fourier_fit import (
    FourierFit,
    fit_fourier,
    neighbour_correlation,
    weighted_square,
    without_outliers,
)
from curvesift.features.periodogram import highest, power_at, power_grid, standardise
from curvesift.features.series import Grid, Series, window_strength

_PEAKS, _JUDGED, _FINALISTS = 24, 8, 3
_YEAR = 365.25
_SAMPLING_FREQUENCIES = (1 / _YEAR, 1.0, 1 + 1 / _YEAR, 2 + 2 / _YEAR)
# Log odds against a frequency at which all points share a phase: slow drifts and nightly errors land there.
_WINDOW_PENALTY = 10.0


class Candidate(NamedTuple):
    """A fit and its log posterior odds against a constant."""

    score: float
    fit: FourierFit | EclipseFit


@dataclass(frozen=True)
class Solution:
    """The outcome of a search.

    Attributes
    ----------
    frequency, frequency_error
        Of the physical cycle.
    shape
        "wave" or "eclipse": which model won.
    doubled
        Whether the cycle is twice that of the winning fit.
    wave
        The best Fourier series, whichever model won.
    power
        The highest Lomb–Scargle power.
    rivals
        Other frequencies, each with its log odds against the chosen one, likeliest first.
    independence
        The share of the points that count as independent, given how alike neighbouring residuals are.
    """

    frequency: float
    frequency_error: float
    shape: str
    doubled: bool
    wave: FourierFit
    power: float
    log_false_alarm: float
    rivals: list[tuple[float, float]]
    independence: float
    ridge: float


@kernel
def _sharpen(
    time: np.ndarray, weight: np.ndarray, signal: np.ndarray, power: np.ndarray, lowest: float, step: float
) -> tuple[np.ndarray, np.ndarray]:
    """The frequencies and exact powers of the summits of the highest peaks."""
    peaks = highest(power, np.int64(_PEAKS), np.bool_(True))
    frequencies, powers = np.empty(len(peaks) + 1), np.empty(len(peaks) + 1)
    for rank in range(len(peaks)):
        k = peaks[rank]
        shift = (power[k + 1] - power[k - 1]) / (2 * (2 * power[k] - power[k - 1] - power[k + 1]) + 1e-12)
        frequencies[rank] = lowest + step * (k + shift)
    frequencies[-1] = lowest
    for rank in range(len(frequencies)):
        powers[rank] = power_at(time, weight, signal, frequencies[rank])
    return frequencies, powers


def spectrum(series: Series, value: np.ndarray, weight: np.ndarray, grid: Grid) -> tuple[np.ndarray, ...]:
    """The Lomb–Scargle power on a grid, and the normalised weights and signal that gave it."""
    shares, signal = np.empty((2, len(value)))
    standardise(value, weight**-0.5, shares, signal)
    return power_grid(series.time, shares, signal, grid.lowest, grid.step, grid.size), shares, signal


def strongest_peaks(
    series: Series, value: np.ndarray, weight: np.ndarray, grid: Grid
) -> list[tuple[float, float]]:
    """The power and frequency of the highest peaks, highest first."""
    power, shares, signal = spectrum(series, value, weight, grid)
    frequencies, powers = _sharpen(series.time, shares, signal, power, grid.lowest, grid.step)
    return sorted(zip(powers.tolist(), frequencies.tolist(), strict=True), reverse=True)


def log_false_alarm(series: Series, power: float, width: float) -> float:
    """The log chance that white noise gives such a peak in a range this wide, after Baluev (2008)."""
    freedom, rest = series.freedom, max(1 - power, 1e-15)
    single = (freedom - 2) / 2 * math.log(rest)
    bandwidth = width * math.sqrt(
        4 * math.pi * weighted_square(series.time, series.weight) / len(series.time)
    )
    crossings = single + math.log1p(bandwidth * math.sqrt(freedom / 2 * power / rest))
    return crossings if crossings < -20 else math.log(-math.expm1(-math.exp(crossings)))


def search(series: Series) -> Solution | None:
    """Find the period; None if the magnitudes are all alike."""
    if not weighted_square(series.mag, series.weight) > 1e-20:
        return None
    grid = series.grid
    peaks = strongest_peaks(series, series.mag, series.weight, grid)
    power = peaks[0][0]
    judge = _Judge(series, peaks[0][1], power)
    waves = judge.waves(peaks)
    wave = waves[0].fit
    assert isinstance(wave, FourierFit)
    candidates = sorted(waves + judge.eclipses(wave), key=lambda candidate: -candidate.score)
    best = candidates[0]

    false_alarm = log_false_alarm(series, power, grid.highest - grid.lowest)
    if isinstance(best.fit, EclipseFit):
        doubled = is_twin_eclipse(series, best.fit)
        false_alarm = min(false_alarm, math.log(grid.size) - best.score)
    else:
        doubled = is_double_wave(series, wave, judge.ridge, judge.independence)
    doubled = doubled and best.fit.frequency / 2 >= grid.lowest
    cycles = 2 if doubled else 1
    return Solution(
        min(max(best.fit.frequency / cycles, grid.lowest), grid.highest),
        best.fit.frequency_error / cycles / math.sqrt(judge.independence),
        "eclipse" if isinstance(best.fit, EclipseFit) else "wave",
        doubled,
        wave,
        power,
        false_alarm,
        _rivals(candidates, cycles, grid),
        judge.independence,
        judge.ridge,
    )


def _rivals(candidates: list[Candidate], cycles: int, grid: Grid) -> list[tuple[float, float]]:
    best = candidates[0]
    taken, rivals = [best.fit.frequency, best.fit.frequency / cycles], []
    for score, fit in candidates[1:]:
        inside = grid.lowest <= fit.frequency <= grid.highest
        if inside and all(abs(fit.frequency - other) > 2 * grid.step for other in taken):
            taken.append(fit.frequency)
            rivals.append((fit.frequency, score - best.score))
    return rivals


class _Judge:
    """Scores fits of one series on a common scale."""

    def __init__(self, series: Series, frequency: float, power: float) -> None:
        self.series = series
        self.order = min(max(series.freedom // 6, 2), 6)
        self.ridge = max(1 - power, 0.01) / max(power, 0.05)
        first = self._wave(frequency, series.weight, 1)
        alike = max(neighbour_correlation(first.residual, series.weight) - series.freedom**-0.5, 0.0)
        self.independence = max((1 - alike) / (1 + alike), min(10 / series.freedom, 1.0))

    def _wave(self, frequency: float, weight: np.ndarray, steps: int) -> FourierFit:
        series = self.series
        return fit_fourier(series.time, series.mag, weight, frequency, self.order, self.ridge, steps)

    def _prior(self, frequency: float) -> float:
        """Equal odds for each decade of period, less for the sampling's own frequencies."""
        window = window_strength(self.series.time, frequency)
        return -math.log(max(frequency, 0.01)) - _WINDOW_PENALTY * window**2

    def _scored(self, fit: FourierFit) -> Candidate:
        return Candidate(self.independence * fit.gain - fit.cost + self._prior(fit.frequency), fit)

    def waves(self, peaks: list[tuple[float, float]]) -> list[Candidate]:
        """Fourier fits at the best peaks and at the aliases of the winner, best first."""
        series, grid = self.series, self.series.grid
        tried = [frequency for _, frequency in peaks[:_JUDGED]]
        scored = [self._scored(self._wave(frequency, series.weight, 1)) for frequency in tried]
        leader = max(scored, key=lambda candidate: candidate.score).fit.frequency
        related = [leader / 2]
        for sampling in _SAMPLING_FREQUENCIES:
            if sampling > 2 * grid.step and window_strength(series.time, sampling) > 0.3:
                related += [abs(leader - sampling), leader + sampling]
        for frequency in related[1:]:
            if grid.lowest <= frequency <= grid.highest and all(
                abs(frequency - f) > grid.step for f in tried
            ):
                tried.append(frequency)
                scored.append(self._scored(self._wave(frequency, series.weight, 1)))
        scored.sort(key=lambda candidate: -candidate.score)

        finalists = []
        for _, rough in scored[:_FINALISTS]:
            fit = self._wave(rough.frequency, series.weight, 4)
            uneven = uneven_evidence(series, fit, self.ridge, self.independence)
            finalists.append(Candidate(self._scored(fit).score + max(uneven - 3, 0.0), fit))
        finalists.sort(key=lambda candidate: -candidate.score)
        score, best = finalists[0]
        polished = self._wave(best.frequency, without_outliers(best.residual, series.weight), 3)
        return [Candidate(score, polished), *finalists[1:], *scored[_FINALISTS:]]

    def eclipses(self, wave: FourierFit) -> list[Candidate]:
        """Binary fits, for a star with more faint outliers than chance or its bright ones explain."""
        series = self.series
        scores, faint, bright = dip_scores(series.mag, series.weight)
        if faint < 4 + 0.002 * len(scores) or faint < 2 * bright:
            return []
        found: list[Candidate] = []
        for frequency in [*eclipse_candidates(series, scores)[:2], wave.frequency]:
            for trial in (frequency, frequency / 2):
                fresh = all(abs(trial - other.fit.frequency) > series.grid.step / 8 for other in found)
                if fresh and trial >= max(series.grid.lowest, 2 / series.baseline):
                    fit = fit_eclipses(series.time, series.mag, series.weight, trial)
                    cost = 3.5 * math.log(series.freedom)
                    found.append(Candidate(self.independence * fit.gain - cost + self._prior(trial), fit))
        return found
