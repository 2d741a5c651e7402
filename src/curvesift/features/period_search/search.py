"""From one object's series to its physical period."""

import math
from dataclasses import dataclass

import numpy as np

from curvesift.features.period_search.band_amplitudes import BandScales, aligned
from curvesift.features.period_search.candidates import CandidateScorer, is_new
from curvesift.features.period_search.eclipse_fit import EclipseFit
from curvesift.features.period_search.extra_modes import double_mode_evidence, prewhitened
from curvesift.features.period_search.fourier_fit import FourierFit, Noise, without_outliers, without_wave
from curvesift.features.period_search.half_or_double import double_wave_odds
from curvesift.features.period_search.merged_series import Grid, MergedSeries
from curvesift.features.period_search.spectrum import log_false_alarm, strongest_peaks
from curvesift.numerics.moments import weighted_square

# In mean absolute residuals: 4σ for Gaussian noise.
_OUTLIER_LIMIT = 5.0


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
    rivals
        Other frequencies, each with its log odds against the chosen one, likeliest first.
    """

    series: MergedSeries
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
            left = without_wave(
                series.time, left, self.noise.steps, self.frequency, 3, self.noise.faint_ridge
            )
        left = prewhitened(series, left, self.frequency, self.noise)
        limit = _OUTLIER_LIMIT * np.abs(left).mean()
        return np.clip(left, -limit, limit)


def search(series: MergedSeries) -> PeriodFit | None:
    """Find the period; None if the magnitudes are all alike."""
    if not weighted_square(series.mag, series.weight) > 1e-20:
        return None
    grid = series.grid
    peaks = strongest_peaks(series.time, series.mag, series.weight, grid)
    power = peaks[0][0]
    scorer = CandidateScorer.of(series, *peaks[0])
    waves = scorer.waves([frequency for _, frequency in peaks])
    binaries = scorer.binaries(waves[0].fit.frequency, power)
    false_alarm = log_false_alarm(series, power, grid.highest - grid.lowest)

    binary = None
    if binaries and binaries[0].score > waves[0].score:
        orbit = scorer.whole_orbit(binaries[0].fit)
        false_alarm = min(false_alarm, _log_chance_alignment(series, orbit, binaries[0].score))
        series, bands = aligned(series, orbit.residual)
        scorer = scorer.reweighted(series, series.weight)
        binary = scorer.binary(orbit.frequency) if series.band_count > 1 else orbit
        wave = scorer.wave(2 * binary.frequency, 0)
    else:
        _, rough = waves[0]
        series, bands = aligned(series, rough.residual)
        scorer = scorer.reweighted(series, without_outliers(rough.residual, series.weight))
        wave = scorer.wave(rough.frequency, 3)
    odds = double_wave_odds(series, wave, scorer.noise, bands)
    best, cycles = binary or wave, 1
    if odds > 0 and not binary:
        odds -= double_mode_evidence(series, wave, scorer.noise)
        cycles = 2 if odds > 0 and wave.frequency / 2 >= grid.lowest else 1
    frequency = min(max(best.frequency / cycles, grid.lowest), grid.highest)
    scored = [(score, fit.frequency) for score, fit in waves]
    scored += [(score, fit.frequency) for score, fit in binaries]
    return PeriodFit(
        series=series,
        bands=bands,
        frequency=frequency,
        frequency_error=best.frequency_error / cycles,
        wave=wave,
        binary=binary,
        binary_odds=odds,
        power=power,
        log_false_alarm=false_alarm,
        rivals=_rivals(scored, frequency, grid),
        noise=scorer.noise,
    )


def _log_chance_alignment(series: MergedSeries, fit: EclipseFit, score: float) -> float:
    """The log false-alarm probability of eclipses. However deep, a few faint points can line up by chance."""
    seen = [dip for dip in (fit.primary, fit.secondary) if dip.depth > 0.2 * fit.primary.depth]
    alignment = sum(max(dip.points - 1, 0) * -math.log(4 * dip.width) for dip in seen)
    return math.log(series.grid.size) - min(score, alignment)


def _rivals(scored: list[tuple[float, float]], chosen: float, grid: Grid) -> list[tuple[float, float]]:
    scored.sort(reverse=True)
    taken, rivals = [chosen, 2 * chosen, chosen / 2], []
    for score, frequency in scored[1:]:
        if grid.lowest <= frequency <= grid.highest and is_new(frequency, taken, 2 * grid.step):
            taken.append(frequency)
            rivals.append((frequency, score - scored[0][0]))
    return rivals
