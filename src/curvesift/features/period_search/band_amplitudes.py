"""How strongly each band follows a fitted cycle, and the series with those differences taken out."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.period_search.merged_series import MergedSeries

# How far a band's amplitude is expected to be from the common one, before its points have their say.
_SCALE_SPREAD = 0.4


class BandScales(NamedTuple):
    """Each band's amplitude over the common one, NaN where unused; and its trend with wavelength.

    `slope` is −d ln(amplitude)/d ln(wavelength): near 1 for pulsation, which changes a star's temperature,
    and near 0 for a contact binary, which only turns. It is NaN without two bands of known wavelength.
    """

    scales: np.ndarray
    slope: float
    slope_error: float


@kernel
def _regress(
    band: np.ndarray, mag: np.ndarray, model: np.ndarray, weight: np.ndarray, bands: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each band's offset from the model, its scale, and the precision of that scale."""
    sums, misfit = np.zeros((bands, 5)), 1e-30
    for i in range(len(mag)):
        row, w = sums[band[i]], weight[i]
        row[0] += w
        row[1] += w * model[i]
        row[2] += w * mag[i]
        row[3] += w * model[i] * model[i]
        row[4] += w * model[i] * mag[i]
        misfit += w * (mag[i] - model[i]) ** 2 / len(mag)
    offsets, scales, precisions = np.empty(bands), np.empty(bands), np.empty(bands)
    for index in range(bands):
        total, x, y, xx, xy = sums[index, 0], sums[index, 1], sums[index, 2], sums[index, 3], sums[index, 4]
        prior, spread = misfit / _SCALE_SPREAD**2, xx - x * x / total
        scale = (xy - x * y / total + prior) / (spread + prior)
        scales[index] = 0.2 if scale < 0.2 else scale
        offsets[index], precisions[index] = (y - scales[index] * x) / total, spread / misfit
    return offsets, scales, precisions


def aligned(series: MergedSeries, residual: np.ndarray) -> tuple[MergedSeries, BandScales]:
    """The series with every band shifted and stretched onto the fit that left these residuals."""
    if series.band_count < 2:
        return series, BandScales(series.levels * 0 + 1, np.nan, np.nan)
    model = series.mag - residual
    offsets, scales, precisions = _regress(
        series.band, series.mag, model - model.mean(), series.weight, len(series.levels)
    )
    stretch = scales[series.band]
    weight = series.weight * stretch**2
    rescaled = replace(
        series,
        mag=(series.mag - offsets[series.band]) / stretch,
        error=series.error / stretch,
        weight=weight / weight.mean(),
        levels=series.levels + offsets,
    )
    return rescaled, BandScales(scales, *_trend(series.wavelengths, scales, precisions))


def _trend(wavelengths: np.ndarray, scales: np.ndarray, precisions: np.ndarray) -> tuple[float, float]:
    known = np.isfinite(wavelengths) & (precisions > 1)
    if np.count_nonzero(known) < 2:
        return np.nan, np.nan
    weight, x = (precisions * scales**2)[known], np.log(wavelengths[known])
    x -= weight @ x / weight.sum()
    leverage = float(weight @ x**2)
    if leverage < 1:
        return np.nan, np.nan
    return -float(weight @ (x * np.log(scales[known]))) / leverage, 1 / math.sqrt(leverage)
