"""From one object's series to its physical period."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from curvesift.features.period_search.band_amplitudes import BandScales, aligned
from curvesift.features.period_search.candidates import CandidateScorer, Wave, evidence_arguments, is_new
from curvesift.features.period_search.eclipse_fit import EclipseFit
from curvesift.features.period_search.extra_modes import prewhitened
from curvesift.features.period_search.fourier_fit import (
    FourierFit,
    Noise,
    fit_fourier,
    without_outliers,
    without_wave,
)
from curvesift.features.period_search.long_list import BURST_NOISE, MOST_FREEDOM, has_few_visits, long_list
from curvesift.features.period_search.merged_series import Grid, MergedSeries, window_strength
from curvesift.features.period_search.prior import FAMILIES, ShapePrior, shipped_prior
from curvesift.features.period_search.probability import TOLERANCE, Signs, period_probability
from curvesift.features.period_search.red_noise import aperiodic_gain, whitener
from curvesift.features.period_search.spectrum import log_false_alarm, strongest_peaks
from curvesift.numerics.moments import weighted_square

# In mean absolute residuals: 4σ for Gaussian noise.
_OUTLIER_LIMIT = 5.0
# Log odds past this leave no doubt that the model can see.
_SURE = 30.0
_TWO_WAVES = np.linspace(-1, 1, 500, endpoint=False)
# Log odds against noise that no chance peak reaches.
_DECISIVE = 25.0
# A quiet star has less than this times its errors' variance, and no false alarm under 10%.
_QUIET_EXCESS, _QUIET_ALARM, _OF_A_QUIET_STAR = 2.5, math.log(0.1), 2
# Power times points, and cycles in the baseline, beside which a peak of this share of the power is no rival.
_SURE_PEAK, _FEWEST_SURE_CYCLES, _MINOR_PEAK = 200.0, 10.0, 0.25
_STRONG_WINDOW, _OUTDONE, _UNLIKELY = 0.5, -3.0, 0.1
_DETACHED = FAMILIES.index("EA")


@dataclass(frozen=True)
class PeriodFit:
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
    log_white_false_alarm, log_periodic_odds
        The chance of that in white noise; the odds of any period against the likeliest noise, red or white.
    readings
        Physical frequencies with their log odds against the chosen one, likeliest first, without the chosen.
    lead
        The log odds against the best of those that is not its half or double.
    families
        The share of the posterior in each of the prior's families, over all the candidates.
    """

    series: MergedSeries
    bands: BandScales
    frequency: float
    frequency_error: float
    wave: FourierFit
    binary: EclipseFit | None
    binary_odds: float
    power: float
    log_white_false_alarm: float
    log_periodic_odds: float
    log_false_alarm: float
    readings: list[tuple[float, float]]
    lead: float
    families: np.ndarray
    signs: Signs
    noise: Noise

    @cached_property
    def probability(self) -> float:
        return period_probability(self.signs)

    @property
    def false_alarm(self) -> float:
        """An outburst is not the noise that the odds assume, and shows at the frequencies of the sampling."""
        # It loses so badly to a rival only if that is too slow for the range.
        of_sampling = self.signs.window > _STRONG_WINDOW or self.signs.alias_odds < _OUTDONE
        least = 1 - self.probability if of_sampling and self.probability < _UNLIKELY else 0.0
        return max(math.exp(self.log_false_alarm), least)

    @property
    def is_orbit(self) -> bool:
        return self.frequency < 0.75 * self.wave.frequency

    def cycle(self) -> tuple[float, float, float]:
        """Times of maximum light and of the deeper minimum, in mid-baseline; and the full height."""
        series, wave = self.series, self.wave
        time = _TWO_WAVES / wave.frequency
        curve = wave.curve_and_slope(time)[0]
        brightest, height = series.origin + float(time[curve.argmin()]), float(np.ptp(curve))
        if self.binary:
            (depth, phase, _, _), tide = self.binary.primary, max(self.binary.tide, 0.0)
            return brightest, series.origin + (phase - round(phase)) / self.frequency, depth + 2 * tide
        odd = fit_fourier(
            series.time, wave.residual, self.noise.steps, wave.frequency / 2, 3, self.noise.faint_ridge, 0
        )
        curve = curve + FourierFit(*odd).curve_and_slope(time)[0]
        return (
            brightest,
            series.origin + float(time[curve.argmax()]),
            float(np.ptp(curve)) if self.is_orbit else height,
        )

    def residual(self) -> np.ndarray:
        """The magnitudes less the whole physical cycle, with outliers pulled in."""
        series, left = self.series, (self.binary or self.wave).residual
        if self.is_orbit:
            left = without_wave(
                series.time, left, self.noise.steps, self.frequency, 3, self.noise.faint_ridge
            )
        left = prewhitened(series, left, self.frequency, self.noise)
        limit = _OUTLIER_LIMIT * np.abs(left).mean()
        return np.clip(left, -limit, limit)


def search(series: MergedSeries, prior: ShapePrior | None = None) -> PeriodFit | None:
    """Find the period; None if the magnitudes are all alike."""
    if not weighted_square(series.mag, series.weight) > 1e-20:
        return None
    grid, prior = series.grid, prior or shipped_prior()
    scorer, waves, power = _waves(series, prior)
    white_alarm = log_false_alarm(series, power, grid.highest - grid.lowest)
    red_gain = aperiodic_gain(series.time, series.mag, series.weight, scorer.noise.steps)
    readings = [
        (w.frequency / cycles, score) for w in waves for cycles, score in ((1, w.single), (2, w.double))
    ]
    families = np.logaddexp.reduce([wave.families for wave in waves])
    # Yearly aliases are often within the tolerance of each other, and then count together.
    best = _likeliest(np.array(readings), 0.999 * grid.lowest)
    leader = waves[best // 2]
    scorer = scorer.levelled(leader.frequency, prior)
    series, binaries = scorer.series, scorer.binaries(leader.frequency, power, prior)
    plain = max(wave.plain for wave in waves)

    binary = None
    if binaries and binaries[0].score > plain:
        orbit, other, odds = scorer.whole_orbit(binaries[0].fit)
        score = binaries[0].score + math.log(series.resolution)
        alignment = _log_alignment(orbit) - math.log(grid.size)
        # A few deep points give a wave false odds, but not a sinusoid a false alarm.
        of_wave = min(waves[0].score - red_gain, -white_alarm)
        white_alarm = min(white_alarm, -min(score, alignment))
        series, bands = aligned(series, orbit.residual)
        scorer = scorer.reweighted(series, series.weight)
        binary = scorer.binary(orbit.frequency) if series.band_count > 1 else orbit
        wave = scorer.wave(2 * binary.frequency, 0)
        # The eclipses lead the waves by as much as they lead the plain Fourier series.
        top = max(waves[0].score + binaries[0].score - plain, score)
        readings += [(orbit.frequency, top), (other, top - odds)]
        readings += [
            (one.fit.frequency, top + one.score - binaries[0].score)
            for one in binaries[1:]
            if not _is_multiple(one.fit.frequency, orbit.frequency)
        ]
        families[_DETACHED] = np.logaddexp(families[_DETACHED], top)
        periodic = max(min(score - red_gain, alignment), of_wave)
        frequency, error = binary.frequency, binary.frequency_error
    else:
        rough = scorer.wave(leader.frequency, 0)
        series, bands = aligned(series, rough.residual)
        scorer = scorer.reweighted(series, without_outliers(rough.residual, series.weight))
        wave = scorer.wave(rough.frequency, 3 if series.freedom > MOST_FREEDOM else 0)
        cycles = 1 + best % 2
        readings += [(one.fit.frequency, waves[0].score + one.score - plain) for one in binaries]
        periodic = _total([one.score for one in waves]) - red_gain
        frequency, error = wave.frequency / cycles, wave.frequency_error / cycles
    frequency = min(max(frequency, grid.lowest), grid.highest)

    own = _mass_near(readings, frequency)
    others = [one for one in readings if abs(one[0] / frequency - 1) > TOLERANCE]
    multiples = _total([score for other, score in others if _is_multiple(other, frequency)])
    aliases = _total([score for other, score in others if not _is_multiple(other, frequency)])
    left = weighted_square((binary or wave).residual, series.weight)
    signs = Signs(
        alias_odds=math.asinh(min(float(np.logaddexp(own, multiples)) - aliases, _SURE)),
        multiple_odds=math.asinh(min(own - multiples, _SURE)),
        periodic_odds=math.asinh(periodic / 3),
        log_freedom=math.log(series.freedom),
        log_cycles=math.log(frequency * series.baseline),
        log_relative_error=math.log(min(max(error / frequency, 1e-4), 1.0)),
        log_explained=math.log(max(weighted_square(series.mag, series.weight) / left - 1, 1e-3)),
        red_share=scorer.noise.red.share,
        window=window_strength(series.time, wave.frequency),
        eclipses=float(binary is not None),
    )
    rivals = _rivals(readings, frequency, grid)
    return PeriodFit(
        series=series,
        bands=bands,
        frequency=frequency,
        frequency_error=error,
        wave=wave,
        binary=binary,
        binary_odds=leader.double - leader.single,
        power=power,
        log_white_false_alarm=white_alarm,
        log_periodic_odds=periodic,
        # Noise gives odds over x no more than once in x, whatever the sampling.
        log_false_alarm=min(-periodic, white_alarm if red_gain == scorer.noise.red.share == 0 else 0.0, 0.0),
        readings=rivals,
        lead=next((-odds for other, odds in rivals if not _is_multiple(other, frequency)), _SURE),
        families=np.exp(families - np.logaddexp.reduce(families)),
        signs=signs,
        noise=scorer.noise,
    )


def _waves(series: MergedSeries, prior: ShapePrior) -> tuple[CandidateScorer, list[Wave], float]:
    """A scorer that knows the noise, the likeliest waves, and the highest power."""
    waves, known = list[Wave](), np.empty(0)
    if series.freedom > MOST_FREEDOM:
        peaks = strongest_peaks(series.time, series.mag, series.weight, series.grid)
        power, scorer = float(peaks[0, 0]), CandidateScorer.of(series, *peaks[0].tolist())
        quiet = _is_quiet(series, power)
        known = scorer.contenders(_worth_fitting(series, peaks), prior)[: _OF_A_QUIET_STAR if quiet else None]
        waves = scorer.waves(scorer.refined(known), prior)
        if quiet or waves[0].score > _DECISIVE or not has_few_visits(series):
            return scorer, waves, power
    steps = whitener(series.time, series.weight, *BURST_NOISE)
    contenders, highest = long_list(series, evidence_arguments(series, steps, prior))
    power = power if waves else highest
    scorer = CandidateScorer.of(series, power, float(contenders[0, 0]))
    if waves:
        listed = contenders[:, 0].tolist()
        listed += [one for one in known.tolist() if is_new(one, listed, series.resolution)]
        contenders = scorer.refined(np.array(listed))
    return scorer, scorer.waves(contenders, prior), power


def _is_quiet(series: MergedSeries, power: float) -> bool:
    """Whether neither the scatter nor the highest peak is more than noise gives, as for most of a survey."""
    excess = weighted_square(series.mag, series.weight) / (series.weight @ series.error**2)
    width = series.grid.highest - series.grid.lowest
    return excess < _QUIET_EXCESS and log_false_alarm(series, power, width) > _QUIET_ALARM


def _worth_fitting(series: MergedSeries, peaks: np.ndarray) -> np.ndarray:
    """The frequencies of the peaks, without the minor ones if the highest is surely no drift."""
    power, frequency = peaks[0].tolist()
    sure = power * series.freedom > _SURE_PEAK and frequency * series.baseline > _FEWEST_SURE_CYCLES
    return peaks[peaks[:, 0] > _MINOR_PEAK * power, 1] if sure else peaks[:, 1]


def _total(scores: list[float]) -> float:
    top = max(scores, default=-1e300)
    return top + math.log(sum(math.exp(score - top) for score in scores) or 1.0)


def _likeliest(readings: np.ndarray, lowest: float) -> int:
    """The row of frequency and score, within the range if any is, that has the most within the tolerance."""
    frequency, score = readings.T
    near = np.abs(frequency / frequency[:, None] - 1) <= TOLERANCE
    mass = np.logaddexp.reduce(np.where(near, score, -np.inf), axis=1)
    return int(np.lexsort((score, mass, frequency >= lowest))[-1])


def _mass_near(readings: list[tuple[float, float]], frequency: float) -> float:
    nearest = min(abs(other / frequency - 1) for other, _ in readings)
    return _total(
        [score for other, score in readings if abs(other / frequency - 1) <= max(TOLERANCE, nearest)]
    )


def _is_multiple(frequency: float, other: float) -> bool:
    return abs(max(frequency / other, other / frequency) - 2) < 2 * TOLERANCE


def _log_alignment(fit: EclipseFit) -> float:
    """The log odds against the faint points lining up by chance, which a few can however deep they are."""
    seen = [dip for dip in (fit.primary, fit.secondary) if dip.depth > 0.2 * fit.primary.depth]
    return sum(max(dip.points - 1, 0) * -math.log(4 * dip.width) for dip in seen)


def _rivals(readings: list[tuple[float, float]], chosen: float, grid: Grid) -> list[tuple[float, float]]:
    own = min(readings, key=lambda one: (abs(one[0] - chosen) > grid.step, -one[1]))
    taken, rivals = [chosen, own[0]], []
    for frequency, score in sorted(readings, key=lambda one: -one[1]):
        if grid.lowest <= frequency <= grid.highest and is_new(frequency, taken, grid.step):
            taken.append(frequency)
            rivals.append((frequency, score - own[1]))
    return rivals
