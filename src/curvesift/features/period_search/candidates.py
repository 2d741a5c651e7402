"""Fitting candidate frequencies with waves and eclipses, and scoring the fits on one scale."""

import math
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np

from curvesift.features.period_search.eclipse_fit import EclipseFit, fit_eclipses
from curvesift.features.period_search.eclipse_search import dip_scores, eclipse_candidates
from curvesift.features.period_search.extra_modes import double_mode_evidence
from curvesift.features.period_search.fourier_fit import FourierFit, Noise, fit_fourier, without_outliers
from curvesift.features.period_search.half_or_double import twin_odds, uneven_terms
from curvesift.features.period_search.merged_series import MergedSeries, window_strength
from curvesift.features.period_search.red_noise import RedNoise, misfit, red_noise_of, whitener
from curvesift.numerics.moments import neighbour_correlation, weighted_square

_PEAKS, _FINALISTS = 8, 4
_FEWEST_TO_WEIGH_ALIASES = 15
# A candidate this far behind in log odds is not worth a closer look.
_HOPELESS = 40.0
# A sinusoid that removes this much of the variance leaves no room for narrow eclipses at another period.
_BROAD_POWER = 0.6
# What the eclipse model pays for its parameters, times the logarithm of the number of points.
_ECLIPSE_COST = 3.0
# Log odds against any one candidate having unequal minima.
_UNEVEN_COST = 3.0
_YEAR = 365.25
_SAMPLING_FREQUENCIES = (1 / _YEAR, 1.0, 1 + 1 / _YEAR, 2 + 2 / _YEAR)
# Log odds against a frequency at which all points share a phase: slow drifts and nightly errors land there.
_WINDOW_PENALTY = 10.0
# Log odds for periods of 0.12 to 0.9 days, where contact binaries and RR Lyrae stars outnumber the rest.
_CROWDING, _CROWDED_PERIOD = 2.0, 0.33


Fit = TypeVar("Fit", FourierFit, EclipseFit)


class Candidate(NamedTuple, Generic[Fit]):
    """A fit and its log posterior odds against a constant."""

    score: float
    fit: Fit


def is_new(frequency: float, others: list[float], tolerance: float) -> bool:
    return all(abs(frequency - other) > tolerance for other in others)


def _ranked(candidates: list[Candidate[Fit]]) -> list[Candidate[Fit]]:
    return sorted(candidates, key=lambda candidate: -candidate.score)


@dataclass(frozen=True)
class CandidateScorer:
    """Scores fits of one series on a common scale."""

    series: MergedSeries
    noise: Noise

    @classmethod
    def of(cls, series: MergedSeries, power: float, frequency: float) -> Self:
        """A scorer that takes the noise from what the highest peak leaves."""
        ridge = max(1 - power, 0.01) / max(power, 0.05)
        white = cls(series, Noise(RedNoise(), whitener(series.time, series.weight, *RedNoise()), ridge, 1.0))
        left = white.wave(frequency, 1).residual
        weight = without_outliers(left, series.weight)
        share = weighted_square(left, weight) / weighted_square(series.mag, weight)
        # With few points the fit takes up some of the noise, so a small share is not believed.
        ridge = min(ridge, max(share, 0.003 + 2 / series.freedom) / max(power, 0.05))
        red = red_noise_of(series.time, left, weight)
        alike = max(neighbour_correlation(left, weight) - series.freedom**-0.5, 0.0)
        independence = max((1 - alike) / (1 + alike), min(10 / series.freedom, 1.0))
        return cls(series, Noise(red, whitener(series.time, series.weight, *red), ridge, independence))

    def reweighted(self, series: MergedSeries, weight: np.ndarray) -> Self:
        """The same scorer for a corrected series, with these weights."""
        steps = whitener(series.time, weight, *self.noise.red)
        return replace(self, series=series, noise=self.noise._replace(steps=steps))

    def wave(self, frequency: float, corrections: int) -> FourierFit:
        series, noise = self.series, self.noise
        order = min(max(len(series.time) // 6, 2), 6)
        return FourierFit(
            *fit_fourier(series.time, series.mag, noise.steps, frequency, order, noise.ridge, corrections)
        )

    def _prior(self, frequency: float) -> float:
        """Even odds for each decade of period; more where stars crowd, less at the sampling's frequencies."""
        crowding = _CROWDING * math.exp(-(math.log(frequency * _CROWDED_PERIOD) ** 4))
        window = _WINDOW_PENALTY * window_strength(self.series.time, frequency) ** 2
        return crowding - window - math.log(max(frequency, 0.01))

    def _scored_wave(self, frequency: float, corrections: int) -> Candidate[FourierFit]:
        fit = self.wave(frequency, corrections)
        return Candidate(fit.evidence + self._prior(fit.frequency), fit)

    def waves(self, peaks: list[float]) -> list[Candidate[FourierFit]]:
        """Fourier fits at the first of these frequencies and at the aliases of their winner, best first."""
        series, grid, tried = self.series, self.series.grid, peaks[:_PEAKS]
        if series.freedom < _FEWEST_TO_WEIGH_ALIASES:
            return _ranked([self._scored_wave(frequency, 1) for frequency in tried[:_FINALISTS]])
        scored = _ranked([self._scored_wave(frequency, 1) for frequency in tried])
        leader = scored[0].fit.frequency
        for sampling in _SAMPLING_FREQUENCIES:
            if sampling > 2 * series.resolution and window_strength(series.time, sampling) > 0.3:
                for alias in (abs(leader - sampling), leader + sampling):
                    if grid.lowest <= alias <= grid.highest and is_new(alias, tried, series.resolution):
                        tried.append(alias)
                        scored.append(self._scored_wave(alias, 1))
        scored = _ranked(scored)
        contenders = [fit for score, fit in scored[:_FINALISTS] if score > scored[0].score - _HOPELESS]
        for rank, rough in enumerate(contenders):
            score, fit = self._scored_wave(rough.frequency, 4)
            # Unequal minima or a second mode show only at the true frequency, not at its aliases.
            score += max(uneven_terms(series, fit, self.noise)[0] - _UNEVEN_COST, 0.0)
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
                if self._is_orbit(trial) and is_new(trial, tried, series.resolution / 8):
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
