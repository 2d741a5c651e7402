"""The shape model fitted to all of an event's bands at once."""

from typing import NamedTuple

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.event_window import EventLimits, Events
from curvesift.features.transient.bazin_model import (
    JOINT,
    LOG_AMPLITUDE,
    LOG_FALL,
    LOG_RISE,
    MEAN,
    T0,
    WITH_DROP,
    WORK,
    fit,
    linearise,
    model_flux,
    padded_points,
    penalty,
    uncertainties,
)

FEWEST_POINTS = 2

# Broad enough for flares and superluminous supernovae alike: they only settle what the data leave open.
# Times are the observer's, so that a wrong redshift cannot spoil a fit.
_MEAN_WIDTH_LOWEST_HIGHEST = [
    (0.6, 1.2, -8.0, 8.0),  # ln amplitude, in units of the best point
    (-6.0, 30.0, -400.0, 400.0),  # t0, from the best point
    (np.log(3.5), 0.9, -2.5, 5.5),  # ln rise
    (np.log(30.0), 1.2, -1.5, 7.5),  # ln fall
    (0.0, 0.01, -1.0, 1.0),  # baseline
    (0.0, 2.0, -15.0, 15.0),  # slope
    (-2.0, 3.0, -30.0, 10.0),  # curvature
    (0.6, 1.0, -6.0, 6.0),  # cooling
    (2.0, 6.0, -80.0, 80.0),  # delay
    (np.log(45.0), 0.8, 0.5, 6.0),  # ln drop time
    (0.5, 1.0, -2.0, 8.0),  # drop depth
    (0.0, 1.5, -8.0, 8.0),  # drop colour
]
PRIORS = np.array(
    [(mean, width**-2, low, high) for mean, width, low, high in _MEAN_WIDTH_LOWEST_HIGHEST]
).T.copy()

# t0, rise and fall; then drop time, drop depth and the factor by which a drop lengthens the fall time.
_STARTS = np.array([[-6.0, 3.0, 25.0], [-25.0, 8.0, 90.0], [-0.5, 0.5, 2.5]])
_DROP_STARTS = np.array([[28.0, 0.8, 1.8], [110.0, 1.0, 1.5]])
_SCOUTING_STEPS, _STEPS = np.array([4, 20])
# A limit is a ceiling at this share of its flux, and this soft: a source just under it is often detected.
_LIMIT_LEVEL, _LIMIT_SOFTNESS = 0.6, 0.3
# A fit could hide a far brighter peak before the first point, or in a gap. So on these days from the best
# point there is a ceiling, at this multiple of the brightest detection and this soft.
_UNSEEN_DAYS = (-50.0, -30.0, -19.0, -11.0, -5.0, 2.0, 6.0, 14.0)
_UNSEEN_LEVEL, _UNSEEN_SOFTNESS = 1.3, 0.07
_UNSEEN_POINTS = 2 * len(_UNSEEN_DAYS)


class JointFits(NamedTuple):
    """A row per object, NaN where it has too few points. Fluxes and times are in the events' units.

    Attributes
    ----------
    plain, dropped
        The parameters of `shape_model`, without and with the drop.
    errors
        1σ errors of the plain fit's first four parameters.
    chi2
        Of no flux at all, of the plain fit and of the fit with a drop.
    band_excess
        The share by which each band lies above the fit with a drop, shrunk towards 0 where it is noisy.
    information
        The lower triangle of the inverse covariance of the fit with a drop, and a spare last row.
    """

    plain: np.ndarray
    dropped: np.ndarray
    errors: np.ndarray
    chi2: np.ndarray
    band_excess: np.ndarray
    information: np.ndarray


def fit_events(events: Events, limits: EventLimits, bands: int) -> JointFits:
    """Fit every event."""
    shapes = ([WITH_DROP], [WITH_DROP], [LOG_FALL + 1], [3], [bands], [WITH_DROP + 1, WITH_DROP])
    fits = JointFits(*(np.full((len(events.anchor), *shape), np.nan) for shape in shapes))
    _fit_events(events, limits, PRIORS, fits)
    return fits


@kernel
def shape_surface(parameters: np.ndarray, colours: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Each object's fitted flux at its row of colours, of shape (objects, colours, days)."""
    surface = np.zeros((len(parameters), colours.shape[1], len(days)))
    points, work = padded_points(len(days)), np.zeros(WORK)
    for index in range(len(parameters)):
        for channel in range(colours.shape[1]):
            for i in range(len(days)):
                points[0, i], points[1, i], points[3, i] = days[i], colours[index, channel], 1.0
            model_flux(parameters[index], WITH_DROP, points, work, surface[index, channel])
    return surface


@kernel
def _fit_events(events: Events, limits: EventLimits, priors: np.ndarray, fits: JointFits) -> None:
    work = np.zeros(WORK)
    for index in range(len(events.anchor)):
        start, count = events.offsets[index], events.offsets[index + 1] - events.offsets[index]
        if count < FEWEST_POINTS:
            continue
        bounds = limits.offsets[index], limits.offsets[index + 1]
        points, null = padded_points(count + _UNSEEN_POINTS + bounds[1] - bounds[0]), 0.0
        for i in range(count):
            points[0, i], points[1, i] = events.time[start + i], events.colour[start + i]
            points[2, i], points[3, i] = events.flux[start + i], events.weight[start + i]
            null += (points[2, i] * points[3, i]) ** 2
        _add_unseen(points, count, events.last[index])
        for row in range(*bounds):
            i, limit = count + _UNSEEN_POINTS + row - bounds[0], limits.flux[row]
            points[0, i], points[1, i] = limits.time[row], limits.colour[row]
            points[2, i], points[3, i] = _LIMIT_LEVEL * limit, -1 / (_LIMIT_SOFTNESS * limit)
        plain, plain_chi2 = _best_fit(priors[MEAN], JOINT, _STARTS, priors, points, work)
        dropped, dropped_chi2 = _best_fit(plain, WITH_DROP, _DROP_STARTS, priors, points, work)
        uncertainties(plain, JOINT, priors, points, work, fits.errors[index])
        linearise(dropped, WITH_DROP, priors, points, work, fits.information[index], np.inf)
        for k in range(WITH_DROP):
            fits.plain[index, k], fits.dropped[index, k] = plain[k], dropped[k]
        fits.chi2[index, 0], fits.chi2[index, 1], fits.chi2[index, 2] = null, plain_chi2, dropped_chi2
        _band_excess(dropped, points, events.band[start : start + count], work, fits.band_excess[index])


@kernel
def _add_unseen(points: np.ndarray, count: int, last: float) -> None:
    """After `count` points, put ceilings in the outermost bands. None lies past the `last` detection."""
    bluest, reddest, brightest = np.inf, -np.inf, 1.0
    for i in range(count):
        bluest, reddest = min(bluest, points[1, i]), max(reddest, points[1, i])
        brightest = max(brightest, points[2, i] - 1 / points[3, i])
    for k in range(_UNSEEN_POINTS):
        points[0, count + k] = min(_UNSEEN_DAYS[k // 2], last)
        points[1, count + k] = reddest if k % 2 else bluest
        points[2, count + k], points[3, count + k] = (
            _UNSEEN_LEVEL * brightest,
            -1 / (_UNSEEN_SOFTNESS * brightest),
        )


@kernel
def _best_fit(
    base: np.ndarray, free: int, starts: np.ndarray, priors: np.ndarray, points: np.ndarray, work: np.ndarray
) -> tuple[np.ndarray, float]:
    """Take a few steps from each start, and follow the best to its end. Returns it and its χ²."""
    best, lowest = base.copy(), np.inf
    for start in range(len(starts)):
        p, first, second, third = base.copy(), starts[start, 0], starts[start, 1], starts[start, 2]
        if free == JOINT:
            p[LOG_AMPLITUDE], p[T0], p[LOG_RISE], p[LOG_FALL] = 0.3, first, np.log(second), np.log(third)
        else:
            p[JOINT], p[JOINT + 1], p[LOG_FALL] = np.log(first), second, p[LOG_FALL] + np.log(third)
        cost = fit(p, free, priors, points, work, _SCOUTING_STEPS)
        if cost < lowest:
            best, lowest = p, cost
    return best, fit(best, free, priors, points, work, _STEPS) - penalty(best, free, priors)


@kernel
def _band_excess(
    p: np.ndarray, points: np.ndarray, band: np.ndarray, work: np.ndarray, out: np.ndarray
) -> None:
    model, overlap, power = np.zeros(len(band)), np.zeros(len(out)), np.zeros(len(out))
    model_flux(p, WITH_DROP, points, work, model)
    for i in range(len(band)):
        overlap[band[i]] += model[i] * (points[2, i] * points[3, i] - model[i])
        power[band[i]] += model[i] * model[i]
    for k in range(len(out)):
        out[k] = overlap[k] / (power[k] + 0.2**-2)
