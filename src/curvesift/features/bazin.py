"""Bazin's function fitted to each band alone, by plain least squares."""

from typing import NamedTuple

import numpy as np

from curvesift.compiled import kernel
from curvesift.curves import LightCurves
from curvesift.features.events import LARGEST_RATIO
from curvesift.features.numerics import weighted_mean
from curvesift.features.shape_model import (
    BASELINE,
    HIGHEST,
    LOG_AMPLITUDE,
    LOG_FALL,
    LOG_RISE,
    LOWEST,
    ONE_BAND,
    T0,
    WITH_DROP,
    WORK,
    fit,
    model_flux,
    padded_points,
    uncertainties,
)

FEWEST_POINTS = ONE_BAND + 1

# Days from t0 to the best point, rise time and fall time: a supernova, a slow event, a flare, a trend.
_STARTS = np.array([[6.0, 3.0, 25.0], [25.0, 15.0, 120.0], [0.5, 0.3, 2.0], [-30.0, 60.0, 400.0]])
_SCOUTING_STEPS, _STEPS = np.array([6, 40])


class BazinFits(NamedTuple):
    """Arrays of shape (objects, bands), NaN for a band that was skipped or has under six points.

    The errors of ln(rise) and ln(fall) tell an unconstrained fit: they are above 1, or infinite.
    """

    amplitude: np.ndarray
    t0: np.ndarray
    rise: np.ndarray
    fall: np.ndarray
    baseline: np.ndarray
    reduced_chi2: np.ndarray
    log_rise_error: np.ndarray
    log_fall_error: np.ndarray


def fit_bazin(curves: LightCurves, least_significance: float = 0.0) -> BazinFits:
    """Fit amplitude · exp(−(t − t0)/fall) / (1 + exp(−(t − t0)/rise)) + baseline to every band.

    Parameters
    ----------
    curves
        In flux.
    least_significance
        A band is skipped if none of its points lies this many σ from zero.
    """
    fits = np.full((len(curves.offsets) - 1, len(BazinFits._fields)), np.nan)
    _fit_bands(curves.offsets, curves.time, curves.value, curves.error, float(least_significance), fits)
    return BazinFits(*(column.reshape(curves.counts.shape) for column in fits.T))


@kernel
def _fit_bands(
    offsets: np.ndarray, time: np.ndarray, flux: np.ndarray, error: np.ndarray, least: float, out: np.ndarray
) -> None:
    work = np.zeros(WORK)
    for band in range(len(out)):
        start, stop = offsets[band], offsets[band + 1]
        significance = 0.0
        for row in range(start, stop):
            significance = max(significance, abs(flux[row]) / error[row])
        if stop - start >= FEWEST_POINTS and significance >= least:
            _fit_band(time[start:stop], flux[start:stop], error[start:stop], work, out[band])


@kernel
def _fit_band(
    time: np.ndarray, flux: np.ndarray, error: np.ndarray, work: np.ndarray, out: np.ndarray
) -> None:
    count = len(time)
    unit = 0.0
    for i in range(count):
        unit = max(unit, abs(flux[i]), error[i] / LARGEST_RATIO)
    points = padded_points(count)
    for i in range(count):
        points[2, i], points[1, i] = flux[i] / unit, max(error[i] / unit, 1 / LARGEST_RATIO)
    level, best = weighted_mean(points[2, :count], points[1, :count]), 0
    for i in range(count):
        if (points[2, i] - level) / points[1, i] > (points[2, best] - level) / points[1, best]:
            best = i
    for i in range(count):
        points[0, i], points[1, i], points[3, i] = time[i] - time[best], 0.0, 1 / points[1, i]

    reach = 10 * max(time[-1] - time[0], 100.0)
    limits = np.zeros((4, WITH_DROP))
    limits[LOWEST, LOG_AMPLITUDE], limits[HIGHEST, LOG_AMPLITUDE] = -15.0, 7.0
    limits[LOWEST, T0], limits[HIGHEST, T0] = -reach, reach
    limits[LOWEST, BASELINE], limits[HIGHEST, BASELINE] = -200.0, 200.0
    limits[LOWEST, LOG_RISE] = limits[LOWEST, LOG_FALL] = np.log(0.01)
    limits[HIGHEST, LOG_RISE] = limits[HIGHEST, LOG_FALL] = np.log(reach)

    p, lowest = np.zeros(WITH_DROP), np.inf
    for start in range(len(_STARTS)):
        trial = np.zeros(WITH_DROP)
        trial[T0] = -_STARTS[start, 0]
        trial[LOG_RISE], trial[LOG_FALL] = np.log(_STARTS[start, 1]), np.log(_STARTS[start, 2])
        _match_levels(trial, points, work)
        cost = fit(trial, ONE_BAND, limits, points, work, _SCOUTING_STEPS)
        if cost < lowest:
            p, lowest = trial, cost
    lowest = fit(p, ONE_BAND, limits, points, work, _STEPS)

    errors = np.zeros(LOG_FALL + 1)
    uncertainties(p, ONE_BAND, limits, points, work, errors)
    out[0], out[1], out[4] = unit * np.exp(p[LOG_AMPLITUDE]), time[best] + p[T0], unit * p[BASELINE]
    out[2], out[3], out[5] = np.exp(p[LOG_RISE]), np.exp(p[LOG_FALL]), lowest / (count - ONE_BAND)
    out[6], out[7] = errors[LOG_RISE], errors[LOG_FALL]


@kernel(reorder=True)
def _match_levels(p: np.ndarray, points: np.ndarray, work: np.ndarray) -> None:
    """Set the amplitude and baseline, in which the model is linear, to their best values."""
    shape = np.zeros(points.shape[1])
    model_flux(p, ONE_BAND, points, work, shape)
    ss = sw = ww = sy = wy = 0.0
    for i in range(len(shape)):
        weight = points[3, i]
        ss += shape[i] * shape[i]
        sw += shape[i] * weight
        ww += weight * weight
        sy += shape[i] * points[2, i] * weight
        wy += weight * points[2, i] * weight
    amplitude = (sy * ww - sw * wy) / (ss * ww - sw * sw)
    amplitude = min(amplitude, 100.0) if amplitude > 0.01 else 0.01
    p[LOG_AMPLITUDE], p[BASELINE] = np.log(amplitude), (wy - amplitude * sw) / ww
