"""Fitting candidate frequencies with waves and eclipses, and scoring the fits on one scale."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.period_search.band_amplitudes import aligned
from curvesift.features.period_search.eclipse_fit import EclipseFit, fit_eclipses
from curvesift.features.period_search.eclipse_search import dip_scores, eclipse_candidates
from curvesift.features.period_search.extra_modes import double_mode_evidence
from curvesift.features.period_search.family_evidence import USUAL_SLOPE, family_evidence, joint_wave
from curvesift.features.period_search.fourier_fit import FourierFit, Noise, fit_fourier, without_outliers
from curvesift.features.period_search.half_or_double import single_and_double, twin_odds, uneven_terms
from curvesift.features.period_search.long_list import MOST_FREEDOM
from curvesift.features.period_search.merged_series import MergedSeries, window_strength
from curvesift.features.period_search.prior import FAMILIES, HARMONICS, ShapePrior, log_frequency_density
from curvesift.features.period_search.red_noise import RedNoise, misfit, red_noise_of, whitener
from curvesift.numerics.moments import neighbour_correlation, weighted_square
from curvesift.numerics.sorting import sort_with_order

_PEAKS, _FINALISTS = 8, 5
# A candidate this far behind in log odds is not worth a closer look.
_HOPELESS = 40.0
# A sinusoid that removes this much of the variance leaves no room for narrow eclipses at another period.
_BROAD_POWER = 0.6
# What the eclipse model pays for its parameters, times the logarithm of the number of points.
_ECLIPSE_COST = 3.0
# Log odds against any one candidate having unequal minima.
_UNEVEN_COST = 3.0
_DOUBLE_MODE = FAMILIES.index("RRc")
# Two ordinary stars cannot orbit in under about 0.17 days. The frequency is that of the wave.
_TIDAL, _FASTEST_CONTACT, _TOO_SHORT_COST = [FAMILIES.index("EW"), FAMILIES.index("ELL")], 12.0, 6.0
_YEAR = 365.25
_SAMPLING_FREQUENCIES = (1 / _YEAR, 1.0, 1 + 1 / _YEAR, 2 + 2 / _YEAR)
# Log odds against a frequency at which all points share a phase: slow drifts and nightly errors land there.
_WINDOW_PENALTY = 10.0


class Wave(NamedTuple):
    """A candidate for one rise and fall. Scores are log posteriors against noise alone.

    Attributes
    ----------
    single, double
        That it is the whole cycle, and that it is half.
    families
        That it is of each family, by its shape alone.
    plain
        Of its Fourier series with no prior on the shape, on the scale of a `Binary`'s score.
    """

    frequency: float
    single: float
    double: float
    families: np.ndarray
    plain: float

    @property
    def score(self) -> float:
        return float(np.logaddexp(self.single, self.double))


class Binary(NamedTuple):
    score: float
    fit: EclipseFit


def is_new(frequency: float, others: list[float], tolerance: float) -> bool:
    return all(abs(frequency - other) > tolerance for other in others)


@kernel
def _log_prior(time: np.ndarray, components: np.ndarray, frequency: float) -> float:
    return log_frequency_density(components, frequency) + _window_penalty(time, frequency)


@kernel
def _window_penalty(time: np.ndarray, frequency: float) -> float:
    return -_WINDOW_PENALTY * window_strength(time, frequency) ** 2


@kernel
def _contenders(
    time: np.ndarray,
    mag: np.ndarray,
    steps: np.ndarray,
    ridge: float,
    components: np.ndarray,
    peaks: np.ndarray,
    span: tuple[float, float, float],
) -> np.ndarray:
    """Those of the peaks, and of their winner's aliases, whose Fourier series fit best."""
    (lowest, highest, resolution), count = span, len(peaks)
    tried, doubts = (
        np.empty(count + 2 * len(_SAMPLING_FREQUENCIES)),
        np.empty(count + 2 * len(_SAMPLING_FREQUENCIES)),
    )
    index = leader = 0
    while index < count:
        start = peaks[index] if index < len(peaks) else tried[index]
        fit = fit_fourier(time, mag, steps, start, order_for(len(time)), ridge, np.int64(1))
        tried[index], doubts[index] = fit[0], -fit[4] - _log_prior(time, components, fit[0])
        leader, index = index if doubts[index] < doubts[leader] else leader, index + 1
        for sampling in _SAMPLING_FREQUENCIES:
            if index == len(peaks) and sampling > 2 * resolution and window_strength(time, sampling) > 0.3:
                for alias in (abs(tried[leader] - sampling), tried[leader] + sampling):
                    fresh = lowest <= alias <= highest
                    for other in tried[:count]:
                        fresh &= abs(alias - other) > resolution
                    tried[count], count = alias, count + fresh
    ordered, order = sort_with_order(doubts[:count])
    best, kept = np.empty(_FINALISTS), 0
    for rank in range(count):
        frequency, alike = tried[order[rank]], 0
        for other in best[:kept]:
            alike += abs(frequency - other) < 4 / _YEAR
        # A winner's yearly aliases must not crowd out its daily ones.
        if rank == 0 or (kept < _FINALISTS and alike < 2 and ordered[rank] < ordered[0] + _HOPELESS):
            best[kept], kept = frequency, kept + 1
    return best[:kept]


@kernel
def order_for(points: int) -> int:
    return min(max(points // 6, 2), HARMONICS)


def evidence_arguments(series: MergedSeries, steps: np.ndarray, prior: ShapePrior) -> tuple:
    """The arguments of `family_evidence` that stand before the frequencies."""
    colour, band = series.colour, (np.cumsum(series.levels == series.levels) - 1)[series.band]
    points = series.time, series.mag, steps, band, colour, np.exp(-USUAL_SLOPE * colour)
    variance = float(series.weight @ series.error**2) / len(band)
    return points, variance, series.mean_colour, prior.components, prior.family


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
        fit, common = white.wave(frequency, 1), series
        if series.band_count > 1 and series.freedom > MOST_FREEDOM:
            # The bands' different amplitudes are no noise, and would hide what their points share.
            common = aligned(series, fit.residual)[0]
            fit = white.reweighted(common, common.weight).wave(fit.frequency, 0)
        left, weight = fit.residual, without_outliers(fit.residual, common.weight)
        share = weighted_square(left, weight) / weighted_square(common.mag, weight)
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
        order = order_for(len(series.time))
        return FourierFit(
            *fit_fourier(series.time, series.mag, noise.steps, frequency, order, noise.ridge, corrections)
        )

    def contenders(self, peaks: np.ndarray, prior: ShapePrior) -> np.ndarray:
        """The best of these peaks and their aliases."""
        series, noise = self.series, self.noise
        span, first = (*series.grid[:2], series.resolution), peaks[:_PEAKS].copy()
        return _contenders(series.time, series.mag, noise.steps, noise.ridge, prior.components, first, span)

    def refined(self, rough: np.ndarray) -> np.ndarray:
        """Rows of frequency and the width of its peak."""
        series, fits = self.series, [self.wave(frequency, 4) for frequency in rough.tolist()]
        return np.array(
            [(fit.frequency, min(2.5 * fit.frequency_error, series.resolution) + 1e-30) for fit in fits]
        )

    def waves(self, contenders: np.ndarray, prior: ShapePrior) -> list[Wave]:
        """The contenders weighed by the prior of shapes, best first."""
        series, frequencies, waves = self.series, contenders[:, 0].copy(), list[Wave]()
        arguments = evidence_arguments(series, self.noise.steps, prior)
        found = family_evidence(*arguments, frequencies, HARMONICS, False)
        for (frequency, width), families in zip(contenders.tolist(), found, strict=True):
            families += math.log(width) + _window_penalty(series.time, frequency)
            families[_TIDAL] -= _TOO_SHORT_COST * (frequency > _FASTEST_CONTACT)
            own = self.levelled(frequency, prior)
            fit = own.wave(frequency, 0)
            # Unequal minima or a second mode show only at the true frequency, not at its aliases.
            uneven = uneven_terms(own.series, fit, own.noise)[0]
            second_mode = double_mode_evidence(own.series, fit, own.noise)
            families[_DOUBLE_MODE] += second_mode
            plain = fit.evidence + _log_prior(series.time, prior.components, frequency)
            plain += max(uneven - _UNEVEN_COST, 0.0) + second_mode
            single, double = single_and_double(families, prior.uneven, uneven)
            waves.append(Wave(frequency, single, double, families, plain))
        return sorted(waves, key=lambda wave: -wave.score)

    def levelled(self, frequency: float, prior: ShapePrior) -> Self:
        """With the levels fitted at this frequency, where bands have too few points to show their own."""
        series = self.series
        if series.band_count < 2 or series.freedom > MOST_FREEDOM:
            return self
        points = evidence_arguments(series, self.noise.steps, prior)[0]
        left = series.mag - points[-1] * joint_wave(points, frequency, HARMONICS)
        with np.errstate(invalid="ignore"):
            sums = (
                np.bincount(series.band, one, len(series.levels))
                for one in (series.weight * left, series.weight)
            )
            shifts = np.divide(*sums)
        return replace(
            self, series=replace(series, mag=series.mag - shifts[series.band], levels=series.levels + shifts)
        )

    def binary(self, frequency: float) -> EclipseFit:
        return fit_eclipses(self.series.time, self.series.mag, self.series.weight, frequency)

    def _is_orbit(self, frequency: float) -> bool:
        grid = self.series.grid
        return max(grid.lowest, 2 / self.series.baseline) <= frequency <= grid.highest

    def binaries(self, wave_frequency: float, power: float, prior: ShapePrior) -> list[Binary]:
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
        return sorted(
            (self._scored_binary(frequency, prior) for frequency in tried), key=lambda one: -one.score
        )

    def _scored_binary(self, frequency: float, prior: ShapePrior) -> Binary:
        series, steps, fit = self.series, self.noise.steps, self.binary(frequency)
        centred = series.mag - series.weight @ series.mag / len(series.mag)
        gain = series.freedom / 2 * math.log(misfit(centred, steps) / misfit(fit.residual, steps))
        return Binary(
            gain
            - _ECLIPSE_COST * math.log(series.freedom)
            + _log_prior(series.time, prior.components, frequency),
            fit,
        )

    def whole_orbit(self, fit: EclipseFit) -> tuple[EclipseFit, float, float]:
        """Two like eclipses an orbit, or one in half the time; the other's frequency; the log odds."""
        alike = fit.secondary.depth > 0.5 * fit.primary.depth
        other = fit.frequency * (2 if alike else 0.5)
        if not self._is_orbit(other):
            return fit, other, _HOPELESS
        single, double = (self.binary(other), fit) if alike else (fit, self.binary(other))
        odds = twin_odds(self.series, single, double, self.noise)
        return (double, single.frequency, odds) if odds > 0 else (single, double.frequency, -odds)
