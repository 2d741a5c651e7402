"""Candidates for a curve with few points, whose true frequency is seldom among its highest peaks."""

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.period_search.family_evidence import family_evidence
from curvesift.features.period_search.merged_series import MergedSeries
from curvesift.features.period_search.red_noise import RedNoise
from curvesift.features.period_search.spectrum import peak_frequencies, spectrum
from curvesift.numerics.lomb_scargle import multiband_power_grid
from curvesift.numerics.sorting import sort_with_order

# With more degrees of freedom than this, each band shows its own level and a fit its own frequency.
MOST_FREEDOM = 50
# Bursts of exposures, which are days apart, add few phases. Their points are taken to share half their noise.
_MOST_VISITS, _MOST_IN_BURSTS, _VISIT_DAYS = 64, 320, 0.1
BURST_NOISE = RedNoise(0.5, _VISIT_DAYS)
# Each span of frequency has its own share of the list: the widest have the most peaks and the fewest stars.
_EDGES, _SHARES = (
    np.array([0.0, 0.05, 0.9, 2.3, 5.0, 10.0, np.inf]),
    np.array([0.02, 0.1, 0.35, 0.23, 0.2, 0.1]),
)
_LENGTH_TIMES_FREEDOM, _LONGEST = 6000, 400
# No list would single out the period of fewer points than this, so theirs is short.
_FEWEST_POINTS, _OF_A_HANDFUL = 12, 6
_SEMIFINALISTS, _FINALISTS = 24, 10
# A sharp shape fits best a little off its sinusoid's peak. In cycles over the baseline.
_NUDGES = np.array([-0.16, -0.08, 0.0, 0.08, 0.16])
_HOPELESS = 14.0


def has_few_visits(series: MergedSeries) -> bool:
    """Whether a star that varies has its points in so few bursts that its highest peaks may all be false."""
    visits = np.count_nonzero(np.diff(series.time) > _VISIT_DAYS) + 1
    varies = series.weight @ series.mag**2 > 1.2 * (series.weight @ series.error**2)
    return bool(varies and visits <= _MOST_VISITS and series.freedom <= _MOST_IN_BURSTS)


def long_list(series: MergedSeries, arguments: tuple) -> tuple[np.ndarray, float]:
    """Rows of frequency and the width of its peak, likeliest first; and the highest power.

    `arguments` are the first ones of `family_evidence`.
    """
    grid, (time, mag, _, band, _, scale) = series.grid, arguments[0]
    if series.band_count > 1 and series.freedom <= MOST_FREEDOM:
        power = multiband_power_grid(time, mag, series.weight, band, scale, grid.lowest, grid.step, grid.size)
    else:
        power = spectrum(time, mag, series.weight, grid, exact_below=_EDGES[3])
    length = min(_LENGTH_TIMES_FREEDOM // min(series.freedom, 2 * MOST_FREEDOM), _LONGEST)
    length = _OF_A_HANDFUL if len(time) < _FEWEST_POINTS else length
    return _shortlist(arguments, power, grid.lowest, grid.step, length), min(float(power.max()), 0.999)


@kernel
def _totals(arguments: tuple, frequencies: np.ndarray, order: int) -> np.ndarray:
    found, totals = (
        family_evidence(*arguments, frequencies, order, np.bool_(True)),
        np.full(len(frequencies), -np.inf),
    )
    for index in range(len(totals)):
        for one in found[index]:
            totals[index] = np.logaddexp(totals[index], one) if one > -np.inf else totals[index]
    return totals


@kernel
def _shortlist(arguments: tuple, power: np.ndarray, lowest: float, step: float, length: int) -> np.ndarray:
    time, listed, count = arguments[0][0], np.empty(length + 3 * len(_SHARES)), 0
    for span in range(len(_SHARES)):
        start = int(min(max((_EDGES[span] - lowest) / step - 1, 0), len(power)))
        stop = int(min(max((_EDGES[span + 1] - lowest) / step + 1, 0), len(power)))
        found = peak_frequencies(
            power[start:stop], int(_SHARES[span] * length) + 1, lowest + start * step, step
        )
        for frequency in found[: len(found) - (start > 0 or stop == 0)]:
            listed[count], count = frequency, count + 1
    doubts, order = sort_with_order(_negated(_totals(arguments, listed[:count], np.int64(3))))
    count, baseline = min(count, _SEMIFINALISTS, length // 2), time[-1] - time[0]
    while doubts[count - 1] > doubts[0] + _HOPELESS:
        count -= 1
    best, masses, nudged = np.empty((count, 2)), np.empty(count), np.empty(len(_NUDGES))
    for rank in range(count):
        for k in range(len(nudged)):
            nudged[k] = max(listed[order[rank]] + _NUDGES[k] / baseline, lowest)
        totals, top, width = _totals(arguments, nudged, np.int64(5)), 0, 0.0
        for k in range(len(nudged)):
            top = k if totals[k] > totals[top] else top
        for total in totals:
            width += np.exp(total - totals[top]) * (_NUDGES[1] - _NUDGES[0]) / baseline
        best[rank, 0], best[rank, 1], masses[rank] = nudged[top], width, totals[top] + np.log(width)
    doubts, order = sort_with_order(_negated(masses))
    finalists, kept = np.empty((min(count, _FINALISTS), 2)), 0
    while kept < len(finalists) and doubts[kept] <= doubts[0] + _HOPELESS:
        finalists[kept, 0], finalists[kept, 1] = best[order[kept], 0], best[order[kept], 1]
        kept += 1
    return finalists[:kept]


@kernel
def _negated(scores: np.ndarray) -> np.ndarray:
    """In place, so that sorting puts the best first and any NaN last."""
    for index in range(len(scores)):
        scores[index] = -scores[index] if scores[index] > -1e300 else 1e300
    return scores
