"""Bazin's function fitted to each band alone, by plain least squares."""

from typing import NamedTuple

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.curves import LightCurves
from curvesift.features.event_window import LARGEST_RATIO
from curvesift.features.transient.bazin_model import (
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
from curvesift.numerics.moments import weighted_mean

FEWEST_POINTS = ONE_BAND + 1

# Days from t0 to the peak, rise time and fall time: a supernova, a slow event, a flare, a step, a trend.
_SHAPES = np.array(
    [[6.0, 3.0, 25.0], [25.0, 15.0, 80.0], [0.5, 0.3, 2.0], [3.0, 1.0, 600.0], [0.0, 120.0, 240.0]]
)
# Each shape starts at the best point, or at one of this many others if it fits better there.
_PLACES = 10
_SCOUTING_STEPS, _STEPS = np.array([8, 50])


class BazinFits(NamedTuple):
    """Arrays of shape (objects, bands), NaN for a band that was skipped or has under six points.

    The errors of ln(rise) and ln(fall) tell an unconstrained fit: they are above 1.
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
    for shape in range(len(_SHAPES)):
        trial = _start(_SHAPES[shape], points, count, work)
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
def _start(shape: np.ndarray, points: np.ndarray, count: int, work: np.ndarray) -> np.ndarray:
    """The best placing of one shape, with the amplitude and baseline, which are linear, solved for."""
    p, best, model = np.zeros(WITH_DROP), np.zeros(WITH_DROP), np.zeros(points.shape[1])
    best[LOG_RISE] = p[LOG_RISE] = np.log(shape[1])
    best[LOG_FALL] = p[LOG_FALL] = np.log(shape[2])
    most = -np.inf
    for place in range(_PLACES + 1):
        p[T0] = (points[0, place * (count - 1) // (_PLACES - 1)] if place < _PLACES else 0.0) - shape[0]
        model_flux(p, ONE_BAND, points, work, model)
        ss = sw = ww = sy = wy = 0.0
        for i in range(len(model)):
            weight = points[3, i]
            ss += model[i] * model[i]
            sw += model[i] * weight
            ww += weight * weight
            sy += model[i] * points[2, i] * weight
            wy += weight * points[2, i] * weight
        overlap, power = sy - sw * wy / ww, ss - sw * sw / ww
        amplitude = min(overlap / power, 20.0) if overlap / power > 0.01 else 0.01
        gain = amplitude * (2 * overlap - amplitude * power)
        if gain > most:
            most, best[T0] = gain, p[T0]
            best[LOG_AMPLITUDE], best[BASELINE] = np.log(amplitude), (wy - amplitude * sw) / ww
    return best
