"""A Gaussian process over time and wavelength, at a cost in proportion to the number of points.

The flux is a sum of a few smooth functions of wavelength, each multiplied by its own Matérn-3/2 process in
time. Such a process is Markov in its value and slope, so a Kalman filter gives the exact likelihood, and
one pass back gives the weights K⁻¹y from which the mean follows.
"""

import math
from typing import NamedTuple

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.event_window import Events
from curvesift.numerics.vector_math import exp

# The terms of a squared-exponential kernel's Taylor series in ln(wavelength), and its length.
TERMS = 4
COLOUR_LENGTH = 0.6
# In units of the event's best point.
AMPLITUDE = 0.4
TIME_SCALES = (2.0, 6.0, 18.0, 54.0, 162.0, 486.0)

_STATE = 2 * TERMS
_ROOT_3 = math.sqrt(3)


class Smoothed(NamedTuple):
    """The time scale of each object in days, its −2 ln(likelihood) per point, and each point's K⁻¹y."""

    time_scale: np.ndarray
    deviance: np.ndarray
    pull: np.ndarray


def colour_basis(colours: np.ndarray) -> np.ndarray:
    """The functions of wavelength at these colours, along a new last axis. Their squares sum to 1."""
    x = colours / COLOUR_LENGTH
    terms = [np.ones_like(x)]
    for power in range(1, TERMS):
        terms.append(terms[-1] * x / math.sqrt(power))
    return np.stack(terms, axis=-1) / np.sqrt(sum(term * term for term in terms))[..., None]


def smooth(events: Events) -> Smoothed:
    """Condition the process on each event, at the time scale of greatest likelihood."""
    objects = len(events.anchor)
    smoothed = Smoothed(np.full(objects, np.nan), np.full(objects, np.nan), np.zeros(len(events.time)))
    _smooth_events(events, colour_basis(events.colour), smoothed)
    return smoothed


def mean_terms(events: Events, smoothed: Smoothed, offsets: np.ndarray, days: np.ndarray) -> np.ndarray:
    """The mean of each term at each object's run of ascending `days`, of shape (days, TERMS).

    Its product with `colour_basis` is the flux.
    """
    terms = np.zeros((len(days), TERMS))
    _add_means(events, colour_basis(events.colour), smoothed, offsets, days, terms)
    return terms


def mean_surface(events: Events, smoothed: Smoothed, colours: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Each object's mean flux at its row of colours, of shape (objects, colours, days)."""
    objects = len(colours)
    terms = mean_terms(events, smoothed, np.arange(objects + 1) * len(days), np.tile(days, objects))
    return np.einsum(
        "ock,odk->ocd", colour_basis(colours), terms.reshape(objects, len(days), TERMS), order="C"
    )


@kernel
def _smooth_events(events: Events, basis: np.ndarray, smoothed: Smoothed) -> None:
    for index in range(len(events.anchor)):
        start, stop = events.offsets[index], events.offsets[index + 1]
        if start == stop:
            continue
        data = (
            events.time[start:stop],
            basis[start:stop],
            events.flux[start:stop],
            events.weight[start:stop],
        )
        gains, pull = np.zeros((stop - start, _STATE)), smoothed.pull[start:stop]
        costs, best = np.zeros(len(TIME_SCALES)), 0
        for k in range(len(TIME_SCALES)):
            costs[k] = _filter(data, TIME_SCALES[k], gains, pull)
            best = k if costs[k] < costs[best] else best
        scale = TIME_SCALES[best]
        if 0 < best < len(TIME_SCALES) - 1:
            left, right = costs[best - 1] - costs[best], costs[best + 1] - costs[best]
            scale *= (TIME_SCALES[1] / TIME_SCALES[0]) ** (0.5 * (left - right) / (left + right))
        smoothed.time_scale[index] = scale
        smoothed.deviance[index] = _filter(data, scale, gains, pull) / (stop - start)
        _pass_back(data[0], data[1], scale, gains, pull)


@kernel(inline=True)
def _transition(days: float, scale: float) -> tuple[float, float, float, float]:
    """The matrix that carries a value and its slope, per `scale`/√3, over this many days."""
    phase = _ROOT_3 * days / scale
    decay = exp(-phase)
    return decay * (1 + phase), decay * phase, -decay * phase, decay * (1 - phase)


@kernel(reorder=True)
def _filter(data: tuple[np.ndarray, ...], scale: float, gains: np.ndarray, pull: np.ndarray) -> float:
    """Return −2 ln(likelihood), leaving each point's gain and its innovation over its variance."""
    time, basis, flux, weight = data
    # Values come first, then slopes. `known` is the prior covariance minus the current one, flattened.
    state, known, link = np.zeros(_STATE), np.zeros(_STATE * _STATE), np.zeros(_STATE)
    cost = 0.0
    for i in range(len(time)):
        a, b, c, d = _transition(time[i] - time[max(i - 1, 0)], scale)
        for k in range(TERMS):
            value, slope = state[k], state[TERMS + k]
            state[k], state[TERMS + k] = a * value + b * slope, c * value + d * slope
        for k in range(TERMS * _STATE):
            value, slope = known[k], known[TERMS * _STATE + k]
            known[k], known[TERMS * _STATE + k] = a * value + b * slope, c * value + d * slope
        for row in range(_STATE):
            total = 0.0
            for k in range(TERMS):
                value, slope = known[row * _STATE + k], known[row * _STATE + TERMS + k]
                value, slope = a * value + b * slope, c * value + d * slope
                known[row * _STATE + k], known[row * _STATE + TERMS + k] = value, slope
                total -= value * basis[i, k]
            link[row] = total
        noise = 1 / (weight[i] * weight[i])
        variance, surprise = noise, flux[i]
        for k in range(TERMS):
            link[k] += AMPLITUDE**2 * basis[i, k]
            variance += link[k] * basis[i, k]
            surprise -= state[k] * basis[i, k]
        precision = 1 / variance
        pull[i] = surprise * precision
        cost += surprise * surprise * precision + math.log(variance / noise)
        for row in range(_STATE):
            gain = link[row] * precision
            gains[i, row] = gain
            state[row] += gain * surprise
            for column in range(_STATE):
                known[row * _STATE + column] += gain * link[column]
    return cost


@kernel
def _pass_back(
    time: np.ndarray, basis: np.ndarray, scale: float, gains: np.ndarray, pull: np.ndarray
) -> None:
    """Turn the filter's scaled innovations into K⁻¹y."""
    later = np.zeros(_STATE)
    for i in range(len(time) - 1, -1, -1):
        for k in range(_STATE):
            pull[i] -= gains[i, k] * later[k]
        a, b, c, d = _transition(time[i] - time[max(i - 1, 0)], scale)
        for k in range(TERMS):
            value, slope = later[k] + pull[i] * basis[i, k], later[TERMS + k]
            later[k], later[TERMS + k] = a * value + c * slope, b * value + d * slope


@kernel
def _add_means(
    events: Events,
    basis: np.ndarray,
    smoothed: Smoothed,
    offsets: np.ndarray,
    days: np.ndarray,
    out: np.ndarray,
) -> None:
    """Sum the kernel over the points before each day, then over those after it, by recursion."""
    for index in range(len(events.anchor)):
        first, points = events.offsets[index], events.offsets[index + 1] - events.offsets[index]
        for step in (1, -1):
            sums, used, now = np.zeros(_STATE), 0, 0.0
            for n in range(offsets[index + 1] - offsets[index]):
                query = offsets[index] + n if step > 0 else offsets[index + 1] - 1 - n
                while True:
                    point = first + used if step > 0 else first + points - 1 - used
                    due = used < points and (events.time[point] <= days[query]) == (step > 0)
                    then = events.time[point] if due else days[query]
                    a, b, c, d = _transition(abs(then - now), smoothed.time_scale[index])
                    now = then
                    for k in range(TERMS):
                        value, slope = sums[k], sums[TERMS + k]
                        sums[k], sums[TERMS + k] = a * value + b * slope, c * value + d * slope
                    if not due:
                        break
                    for k in range(TERMS):
                        sums[k] += smoothed.pull[point] * basis[point, k]
                    used += 1
                for k in range(TERMS):
                    out[query, k] += AMPLITUDE**2 * sums[k]
