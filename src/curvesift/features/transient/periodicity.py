"""A quick look for a period and for a random walk, enough to tell stars and AGN from transients."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from curvesift.curves import LightCurves
from curvesift.features.base import Feature, FeatureSettings
from curvesift.numerics.lomb_scargle import power_grid, standardise
from curvesift.numerics.random_walk import damped_random_walk
from curvesift.numerics.sorting import highest

FEATURES = [
    Feature("period", "d", "Period of the strongest sinusoid, if the signal lasts for months"),
    Feature("period_power", "", "Share of the variance that the strongest sinusoid explains, over bands"),
    Feature("period_lead", "", "Power of the strongest sinusoid over that of the fifth-strongest"),
    Feature("walk_time", "d", "Damping time of a random walk through the most variable band"),
    Feature("walk_amplitude", "", "Standard deviation of the fitted random walk, over the best point's flux"),
]
MIN_PERIOD, MAX_PERIOD = 0.25, 1000.0

_SEARCHED_BANDS, _FEWEST_POINTS, _PEAKS = 2, 8, 5
_OVERSAMPLING, _MOST_FREQUENCIES = 3.0, 2**18


class _Band(NamedTuple):
    time: np.ndarray
    flux: np.ndarray
    error: np.ndarray
    weight: np.ndarray
    signal: np.ndarray
    chi2: float

    @classmethod
    def of(cls, curves: LightCurves, start: int, stop: int, scale: float) -> Self:
        flux, error = curves.value[start:stop] / scale, curves.error[start:stop] / scale
        weight, signal = np.empty(stop - start), np.empty(stop - start)
        chi2 = standardise(flux, error, weight, signal)
        return cls(curves.time[start:stop] - curves.time[start], flux, error, weight, signal, chi2)


def recurrence(
    curves: LightCurves, lasting: np.ndarray, scale: np.ndarray, settings: FeatureSettings
) -> np.ndarray:
    """The features of the objects where `lasting` is true, and NaN for the rest."""
    shortest = settings.min_period or min(MIN_PERIOD, (settings.max_period or np.inf) / 2)
    longest = settings.max_period or max(MAX_PERIOD, 2 * shortest)
    out = np.full((len(curves), len(FEATURES)), np.nan)
    for index in np.flatnonzero(lasting).tolist():
        edges = curves.band_offsets(index).tolist()
        bands = [_Band.of(curves, a, b, scale[index]) for a, b in pairwise(edges) if b - a >= _FEWEST_POINTS]
        varying = sorted((band for band in bands if band.chi2 > 0), key=lambda band: -band.chi2)
        if varying:
            variance, damping = damped_random_walk(varying[0].time, varying[0].flux, varying[0].error)
            period = _period(varying[:_SEARCHED_BANDS], 1 / longest, 1 / shortest)
            out[index] = *period, damping, np.sqrt(variance)
    return out


def _period(bands: Sequence[_Band], lowest: float, fastest: float) -> tuple[float, float, float]:
    span = max(band.time[-1] for band in bands)
    count = int(min((fastest - lowest) * span * _OVERSAMPLING, _MOST_FREQUENCIES)) + 3
    step = (fastest - lowest) / (count - 1)
    total = reduce(
        np.add, (power_grid(b.time, b.weight, b.signal, lowest, step, count, np.inf) for b in bands)
    )
    peaks = highest(total, _PEAKS, True)
    if not len(peaks):
        return np.nan, np.nan, np.nan
    return 1 / (lowest + step * peaks[0]), total[peaks[0]] / len(bands), total[peaks[0]] / total[peaks[-1]]
