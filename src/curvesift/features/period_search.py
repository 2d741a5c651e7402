"""From one object's series to its physical period."""

import math
from dataclasses import dataclass
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np

from curvesift.features.band_scales import BandScales, aligned
from curvesift.features.doubling import double_wave_odds, twin_odds, uneven_terms
from curvesift.features.eclipse_search import dip_scores, eclipse_candidates
from curvesift.features.eclipses import EclipseFit, fit_eclipses
from curvesift.features.fourier_fit import (
    FourierFit,
    Noise,
    fit_fourier,
    neighbour_correlation,
    weighted_square,
    without_outliers,
)
from curvesift.features.modes import double_mode_evidence, prewhitened
from curvesift.features.red_noise import RedNoise, misfit, red_noise_of, whitener
from curvesift.features.series import Grid, Series, window_strength
from curvesift.features.spectrum import log_false_alarm, strongest_peaks

_JUDGED, _FINALISTS = 8, 4
_FEWEST_TO_WEIGH_ALIASES = 15
# A candidate this far behind in log odds is not worth a closer look.
_HOPELESS = 40.0
# A sinusoid that removes this much of the variance leaves no room for narrow eclipses at another period.
_BROAD_POWER = 0.6
# In mean absolute residuals: 4σ for Gaussian noise.
_OUTLIER_LIMIT = 5.0
# What the eclipse model pays for its parameters, times the logarithm of the number of points.
_ECLIPSE_COST = 3.0
_YEAR = 365.25
_SAMPLING_FREQUENCIES = (1 / _YEAR, 1.0, 1 + 1 / _YEAR, 2 + 2 / _YEAR)
# Log odds against a frequency at which all points share a phase: slow drifts and nightly errors land there.
_WINDOW_PENALTY = 10.0
# Log odds for periods of 0.12 to 0.9 days, where contact binaries and RR Lyrae stars outnumber the rest.
_CROWDING = 2.0


Fit = TypeVar("Fit", FourierFit, EclipseFit)


class Candidate(NamedTuple, Generic[Fit]):
    """A fit and its log posterior odds against a constant."""

    score: float
    fit: Fit


@dataclass(frozen=True)
class Solution:
    """The outcome of a search.

    Attributes
    ----------
    series, bands
        The points, with each band stretched to the common amplitude; and by how much.
    frequency, frequency_error
        Of the physical cycle.
    wave
        The Fourier series of one rise and fall, which is half the orbit of a binary.
    binary
        The eclipse model, if it fits better.
    binary_odds
        The log odds that the wave is half of an orbit, from the wave alone.
    power
        The highest Lomb–Scargle power.
    rivals
        Other frequencies, each with its log odds against the chosen one, likeliest first.
    """

    series: Series
    bands: BandScales
    frequency: float
    frequency_error: float
    wave: FourierFit
    binary: EclipseFit | None
    binary_odds: float
    power: float
    log_false_alarm: float
    rivals: list[tuple[float, float]]
    noise: Noise

    @property
    def is_orbit(self) -> bool:
        return self.frequency < 0.75 * self.wave.frequency

    def residual(self) -> np.ndarray:
        """The magnitudes less the whole physical cycle, with outliers pulled in."""
        series, left = self.series, (self.binary or self.wave).residual
        if self.is_orbit:
            left = fit_fourier(
                series.time, left, self.noise.steps, self.frequency, 3, self.noise.faint_ridge
            ).residual
        left = prewhitened(series, left, self.frequency, self.noise)
        limit = _OUTLIER_LIMIT * np.abs(left).mean()
        return np.clip(left, -limit, limit)


def search(series: Series) -> Solution | None:
    """Find the period; None if the magnitudes are all alike."""
    if not weighted_square(series.mag, series.weight) > 1e-20:
        return None
    grid = series.grid
    peaks = strongest_peaks(series.time, series.mag, series.weight, grid)
    power = peaks[0][0]
    judge = _Judge.of(series, *peaks[0])
    waves = judge.waves([frequency for _, frequency in peaks[:_JUDGED]])
    binaries = judge.binaries(waves[0].fit.frequency, power)
    false_alarm = log_false_alarm(series, power, grid.highest - grid.lowest)

    binary = None
    if binaries and binaries[0].score > waves[0].score:
        orbit = judge.whole_orbit(binaries[0].fit)
        false_alarm = min(false_alarm, _log_chance_alignment(series, orbit, binaries[0].score))
        series, bands = aligned(series, orbit.residual)
        judge = judge.reweighted(series, series.weight)
        binary = judge.binary(orbit.frequency) if series.band_count > 1 else orbit
        wave = judge.wave(2 * binary.frequency, 0)
    else:
        _, rough = waves[0]
        series, bands = aligned(series, rough.residual)
        judge = judge.reweighted(series, without_outliers(rough.residual, series.weight))
        wave = judge.wave(rough.frequency, 3)
    odds = double_wave_odds(series, wave, judge.noise, bands)
    if odds > 0 and not binary:
        odds -= double_mode_evidence(series, wave, judge.noise)
    best, cycles = binary or wave, 2 if odds > 0 and not binary and wave.frequency / 2 >= grid.lowest else 1
    frequency = min(max(best.frequency / cycles, grid.lowest), grid.highest)
    error = best.frequency_error / cycles
    scored = [(score, fit.frequency) for score, fit in waves] + [
        (score, fit.frequency) for score, fit in binaries
    ]
    rivals = _rivals(scored, frequency, grid)
    return Solution(
        series, bands, frequency, error, wave, binary, odds, power, false_alarm, rivals, judge.noise
    )


def _log_chance_alignment(series: Series, fit: EclipseFit, score: float) -> float:
    """The log false-alarm probability of eclipses. However deep, a few faint points can line up by chance."""
    seen = [dip for dip in (fit.primary, fit.secondary) if dip.depth > 0.2 * fit.primary.depth]
    alignment = sum(max(dip.points - 1, 0) * -math.log(4 * dip.width) for dip in seen)
    return math.log(series.grid.size) - min(score, alignment)


def _rivals(scored: list[tuple[float, float]], chosen: float, grid: Grid) -> list[tuple[float, float]]:
    scored.sort(reverse=True)
    taken, rivals = [chosen, 2 * chosen, chosen / 2], []
    for score, frequency in scored[1:]:
        if grid.lowest <= frequency <= grid.highest and _is_new(frequency, taken, 2 * grid.step):
            taken.append(frequency)
            rivals.append((frequency, score - scored[0][0]))
    return rivals


def _is_new(frequency: float, others: list[float], tolerance: float) -> bool:
    return all(abs(frequency - other) > tolerance for other in others)


def _ranked(candidates: list[Candidate[Fit]]) -> list[Candidate[Fit]]:
    return sorted(candidates, key=lambda candidate: -candidate.score)


@dataclass(frozen=True)
class _Judge:
    """Scores fits of one series on a common scale."""

    series: Series
    noise: Noise

    @classmethod
    def of(cls, series: Series, power: float, frequency: float) -> Self:
        """A judge that takes the noise from what the highest peak leaves."""
        ridge = max(1 - power, 0.01) / max(power, 0.05)
        white = cls(series, Noise(RedNoise(), whitener(series.time, series.weight, *RedNoise()), ridge, 1.0))
        left = white.wave(frequency, 1).residual
        weight = without_outliers(left, series.weight)
        share = weighted_square(left, weight) / weighted_square(series.mag, weight)
        ridge = min(ridge, max(share, 0.003 + 2 / series.freedom) / max(power, 0.05))
        red = red_noise_of(series.time, left, weight)
        alike = max(neighbour_correlation(left, weight) - series.freedom**-0.5, 0.0)
        independence = max((1 - alike) / (1 + alike), min(10 / series.freedom, 1.0))
        return cls(series, Noise(red, whitener(series.time, series.weight, *red), ridge, independence))

    def reweighted(self, series: Series, weight: np.ndarray) -> "_Judge":
        return _Judge(series, self.noise._replace(steps=whitener(series.time, weight, *self.noise.red)))

    def wave(self, frequency: float, corrections: int) -> FourierFit:
        series, noise = self.series, self.noise
        order = min(max(len(series.time) // 6, 2), 6)
        return fit_fourier(series.time, series.mag, noise.steps, frequency, order, noise.ridge, corrections)

    def _prior(self, frequency: float) -> float:
        """Even odds for each decade of period; more where stars crowd, less at the sampling's frequencies."""
        crowding = _CROWDING * math.exp(-(math.log(frequency * 0.33) ** 4))
        window = _WINDOW_PENALTY * window_strength(self.series.time, frequency) ** 2
        return crowding - window - math.log(max(frequency, 0.01))

    def _scored_wave(self, frequency: float, corrections: int) -> Candidate[FourierFit]:
        fit = self.wave(frequency, corrections)
        return Candidate(fit.evidence + self._prior(fit.frequency), fit)

    def waves(self, tried: list[float]) -> list[Candidate[FourierFit]]:
        """Fourier fits at these frequencies and at the aliases of their winner, best first."""
        series, grid = self.series, self.series.grid
        if series.freedom < _FEWEST_TO_WEIGH_ALIASES:
            return _ranked([self._scored_wave(frequency, 1) for frequency in tried[:_FINALISTS]])
        scored = _ranked([self._scored_wave(frequency, 1) for frequency in tried])
        leader = scored[0].fit.frequency
        for sampling in _SAMPLING_FREQUENCIES:
            if sampling > 2 * grid.step and window_strength(series.time, sampling) > 0.3:
                for alias in (abs(leader - sampling), leader + sampling):
                    if grid.lowest <= alias <= grid.highest and _is_new(alias, tried, grid.step):
                        tried = [*tried, alias]
                        scored.append(self._scored_wave(alias, 1))
        scored = _ranked(scored)
        contenders = [fit for score, fit in scored[:_FINALISTS] if score > scored[0].score - _HOPELESS]
        for rank, rough in enumerate(contenders):
            score, fit = self._scored_wave(rough.frequency, 4)
            # Unequal minima or a second mode show only at the true frequency, not at its aliases.
            score += max(uneven_terms(series, fit, self.noise)[0] - 3, 0.0)
            if len(contenders) > 1:
                score += double_mode_evidence(series, fit, self.noise)
            scored[rank] = Candidate(score, fit)
        return _ranked(scored)

    def binary(self, frequency: float) -> EclipseFit:
        return fit_eclipses(self.series.time, self.series.mag, self.series.weight, frequency)

    def _is_orbit(self, frequency: float) -> bool:
        grid = self.series.grid
        return max(grid.lowest, 2 / self.series.baseline) <= frequency <= grid.highest

    def binaries(self, wave_frequency: float, power: float) -> list[Candidate[EclipseFit]]:
        """Binary fits, best first, for a star with more faint outliers than chance or bright ones explain."""
        series = self.series
        scores, dipping = dip_scores(series.mag, series.weight)
        if not dipping:
            return []
        tried: list[float] = []
        narrow = eclipse_candidates(series, scores)[:2] if power < _BROAD_POWER else []
        for frequency in [wave_frequency, *narrow]:
            for trial in (frequency, frequency / 2):
                if self._is_orbit(trial) and _is_new(trial, tried, series.grid.step / 8):
                    tried.append(trial)
        return _ranked([self._scored_binary(frequency) for frequency in tried])

    def _scored_binary(self, frequency: float) -> Candidate[EclipseFit]:
        series, steps, fit = self.series, self.noise.steps, self.binary(frequency)
        centred = series.mag - series.weight @ series.mag / len(series.mag)
        gain = series.freedom / 2 * math.log(misfit(centred, steps) / misfit(fit.residual, steps))
        return Candidate(gain - _ECLIPSE_COST * math.log(series.freedom) + self._prior(frequency), fit)

    def whole_orbit(self, fit: EclipseFit) -> EclipseFit:
        """Choose between two like eclipses in an orbit and one eclipse in an orbit half as long."""
        alike = fit.secondary.depth > 0.5 * fit.primary.depth
        other = fit.frequency * (2 if alike else 0.5)
        if not self._is_orbit(other):
            return fit
        single, double = (self.binary(other), fit) if alike else (fit, self.binary(other))
        return double if twin_odds(single, double, self.noise) > 0 else single
