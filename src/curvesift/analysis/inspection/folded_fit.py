"""A smooth curve through each band of a folded star."""

import numpy as np

from curvesift.curves import LightCurves
from curvesift.features.period_search.fourier_fit import FourierFit, fit_fourier
from curvesift.features.period_search.red_noise import RedNoise, whitener

_FEWEST_POINTS, _MOST_HARMONICS, _POINTS_A_HARMONIC, _RIDGE = 6, 16, 8, 0.003


def folded_fit(curve: LightCurves, period: float, times: np.ndarray) -> np.ndarray:
    """Shape (bands, times): one object's Fourier series in its own units; NaN for a band with few points."""
    fits = np.full((len(curve.bands), len(times)), np.nan)
    for band in np.flatnonzero(curve.counts[0] >= _FEWEST_POINTS):
        rows = np.s_[curve.offsets[band] : curve.offsets[band + 1]]
        time, weight, level = (
            curve.time[rows] - curve.time[0],
            curve.error[rows] ** -2,
            curve.value[rows].mean(),
        )
        steps, order = (
            whitener(time, weight / weight.mean(), *RedNoise()),
            int(np.clip(len(time) // _POINTS_A_HARMONIC, 2, _MOST_HARMONICS)),
        )
        fit = FourierFit(*fit_fourier(time, curve.value[rows] - level, steps, 1 / period, order, _RIDGE, 0))
        fits[band] = level + fit.curve_and_slope(times - curve.time[0])[0]
    return fits
