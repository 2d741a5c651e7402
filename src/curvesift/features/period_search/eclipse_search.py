"""Candidate frequencies of narrow eclipses.

A train of dips spreads its power over many harmonics. Summing those, as pulsar searches do, finds it from
one periodogram; boxes are then fitted at a few hundred frequencies instead of at millions.
"""

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.period_search.eclipse_fit import box_strengths
from curvesift.features.period_search.merged_series import Grid, MergedSeries
from curvesift.features.period_search.spectrum import spectrum
from curvesift.numerics.sorting import highest, quantile, sort

# Eclipses of an hour or more keep their power below this many cycles a day.
_HIGHEST_HARMONIC = 16.0
_HARMONIC_COUNTS = (2, 4, 8, 16, 32)
_PEAKS_PER_SUM, _FEWEST_TO_JUDGE = 6, 4
_NUDGES = np.array([-0.6, 0.0, 0.6])
_FINE_NUDGES = np.linspace(-2, 2, 17)
_FINALISTS = 4
_SIGMAS = (3.0, 6.0, 12.0)
_FEWEST_DIPS = 4


@kernel
def dip_scores(mag: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, bool]:
    """How surely each point is in a dip, from 0 to 1; and whether the faint outliers outnumber the bright."""
    ordered = sort(mag)
    centre = quantile(ordered, np.float64(0.5))
    # The bright side shows the scatter that eclipses have not touched.
    scatter = (centre - quantile(ordered, np.float64(0.1))) / 1.28 + 1e-9
    full = max(4.0, (quantile(ordered, np.float64(0.99)) - centre) / scatter / 3)
    scores, faint, bright = np.empty(len(mag)), np.zeros(len(_SIGMAS)), np.zeros(len(_SIGMAS))
    for i in range(len(mag)):
        offset = (mag[i] - centre) / scatter * min(1.0, 1.5 * np.sqrt(weight[i]))
        scores[i] = min(max(offset - 1, 0.0) / full, 1.0)
        for level in range(len(_SIGMAS)):
            faint[level] += offset > _SIGMAS[level]
            bright[level] += offset < -_SIGMAS[level]
    dipping = False
    for level in range(len(_SIGMAS)):
        by_chance = 0.003 * len(mag) if level == 0 else 0.0
        dipping |= faint[level] >= _FEWEST_DIPS + by_chance + 1.5 * bright[level]
    return scores, dipping


@kernel
def _add_harmonics(power: np.ndarray, total: np.ndarray, doublings: int) -> None:
    """Double the harmonics in each sum, to 2 ** `doublings`. Sums are indexed by their highest harmonic."""
    half, mean = (1 << doublings) // 2, 0.0
    if half < _FEWEST_TO_JUDGE:
        for harmonic in range(1, 2 * half, 2):
            for top in range(len(total)):
                total[top] += power[np.uint64((top * harmonic + half) >> doublings)]
        return
    for index in range(0, len(power), 7):
        mean += power[index]
    mean *= 7 / len(power)
    # Half of a sum's harmonics are a fair sample of it, so only sums that stand out already are finished.
    tops, count, least = np.empty(len(total), np.int64), 0, mean * (half + np.sqrt(half))
    for top in range(len(total)):
        tops[count], count = top, count + (total[top] > least)
    for top in tops[:count]:
        added = np.float32(0)
        for harmonic in range(1, 2 * half, 2):
            added += power[np.uint64((top * harmonic + half) >> doublings)]
        total[top] += added


def eclipse_candidates(series: MergedSeries, scores: np.ndarray) -> list[float]:
    """The frequencies at which the dips line up best, strongest first."""
    time, grid = series.time, series.grid
    top = min(_HIGHEST_HARMONIC * (1 if grid.highest < 50 else 4), grid.highest * _HARMONIC_COUNTS[-1])
    step = series.resolution
    power = spectrum(time, scores, series.weight, Grid(0.0, top, step), exact_below=0.0)
    total = power[:-1].copy()
    trials, reaches = [], []
    for count in _HARMONIC_COUNTS:
        _add_harmonics(power, total, count.bit_length() - 1)
        start, stop = int(max(grid.lowest, 5 * step) * count / step), int(grid.highest * count / step)
        peaks = start + highest(total[start:stop], _PEAKS_PER_SUM, True)
        trials.append(peaks * (step / count))
        reaches.append(np.full(len(peaks), step / count))
    frequencies, reach = np.concatenate(trials), np.concatenate(reaches)
    if not len(frequencies):
        return []
    frequencies, strengths = _best_nearby(series, scores, frequencies, reach, _NUDGES)
    chosen: list[int] = []
    for index in np.argsort(-strengths).tolist():
        if len(chosen) < _FINALISTS and all(abs(frequencies[index] - frequencies[k]) > step for k in chosen):
            chosen.append(index)
    frequencies, strengths = _best_nearby(
        series, scores, frequencies[chosen], reach[chosen] / 3, _FINE_NUDGES
    )
    return frequencies[np.argsort(-strengths)].tolist()


def _best_nearby(
    series: MergedSeries, scores: np.ndarray, frequencies: np.ndarray, reach: np.ndarray, nudges: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    trials = frequencies[:, None] + reach[:, None] * nudges
    strengths = box_strengths(series.time, scores, series.weight, trials.ravel()).reshape(trials.shape)
    return trials[np.arange(len(trials)), strengths.argmax(axis=1)], strengths.max(axis=1)
