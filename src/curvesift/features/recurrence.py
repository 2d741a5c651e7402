"""A quick look for a period and for a random walk, enough to tell stars and AGN from transients."""

import numpy as np

from curvesift.compiled import kernel
from curvesift.curves import LightCurves
from curvesift.features.definition import Feature, FeatureSettings
from curvesift.features.numerics import sort_with_order
from curvesift.features.periodogram import highest, power_grid, standardise
from curvesift.features.stochastic import damped_random_walk

FEATURES = [
    Feature("period", "d", "Period of the strongest sinusoid, if the signal lasts for months"),
    Feature("period_power", "", "Share of the variance that this sinusoid explains, averaged over bands"),
    Feature("period_lead", "", "Its power over that of the fifth-strongest peak"),
    Feature("walk_time", "d", "Damping time of a random walk through the most variable band"),
    Feature("walk_amplitude", "", "That walk's standard deviation, over the best point's flux"),
]
MIN_PERIOD, MAX_PERIOD = 0.25, 1000.0

_SEARCHED_BANDS, _FEWEST_POINTS, _PEAKS = 3, 8, 5
_OVERSAMPLING, _MOST_FREQUENCIES = 3.0, 2**18


def recurrence(
    curves: LightCurves, lasting: np.ndarray, scale: np.ndarray, settings: FeatureSettings
) -> np.ndarray:
    """The features of the objects where `lasting` is true, and NaN for the rest."""
    shortest = settings.min_period or min(MIN_PERIOD, (settings.max_period or np.inf) / 2)
    longest = settings.max_period or max(MAX_PERIOD, 2 * shortest)
    out = np.full((len(curves), len(FEATURES)), np.nan)
    columns = (curves.time, curves.value, curves.error)
    _search(curves.offsets, len(curves.bands), columns, lasting, scale, 1 / longest, 1 / shortest, out)
    return out


@kernel
def _search(
    offsets: np.ndarray,
    bands: int,
    columns: tuple[np.ndarray, ...],
    lasting: np.ndarray,
    scale: np.ndarray,
    lowest: float,
    highest_frequency: float,
    out: np.ndarray,
) -> None:
    for index in range(len(out)):
        if not lasting[index]:
            continue
        first, edges = offsets[index * bands], np.zeros(bands + 1, np.int64)
        for band in range(bands + 1):
            edges[band] = offsets[index * bands + band] - first
        work = np.zeros((5, edges[-1]))
        time, flux, error, weight, signal = work[0], work[1], work[2], work[3], work[4]
        span = 1.0
        for i in range(edges[-1]):
            time[i] = columns[0][first + i] - columns[0][first]
            flux[i], error[i] = columns[1][first + i] / scale[index], columns[2][first + i] / scale[index]
        weakness = np.zeros(bands)
        for band in range(bands):
            a, b = edges[band], edges[band + 1]
            if b - a >= _FEWEST_POINTS:
                weakness[band] = min(0.0, -standardise(flux[a:b], error[a:b], weight[a:b], signal[a:b]))
                span = max(span, time[b - 1] - time[a])
        weakness, order = sort_with_order(weakness)
        used = 0
        while used < min(bands, _SEARCHED_BANDS) and weakness[used] < 0:
            used += 1
        if used:
            _period(work, edges, order[:used], span, lowest, highest_frequency, out[index])
            a, b = edges[order[0]], edges[order[0] + 1]
            variance, out[index, 3] = damped_random_walk(time[a:b], flux[a:b], error[a:b])
            out[index, 4] = np.sqrt(variance)


@kernel
def _period(
    work: np.ndarray,
    edges: np.ndarray,
    bands: np.ndarray,
    span: float,
    low: float,
    high: float,
    out: np.ndarray,
) -> None:
    time, weight, signal = work[0], work[3], work[4]
    count = int(min((high - low) * span * _OVERSAMPLING, _MOST_FREQUENCIES)) + 3
    step, total = (high - low) / (count - 1), np.zeros(count, np.float32)
    for band in bands:
        a, b = edges[band], edges[band + 1]
        power = power_grid(time[a:b], weight[a:b], signal[a:b], low, step, count)
        for k in range(count):
            total[k] += power[k]
    peaks = highest(total, _PEAKS, True)
    if len(peaks):
        out[0], out[1] = 1 / (low + step * peaks[0]), total[peaks[0]] / len(bands)
        out[2] = total[peaks[0]] / total[peaks[-1]]
