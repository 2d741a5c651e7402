"""The shape of an eclipsing binary: two Gaussian dips on the double wave of tidally stretched stars."""

import math
from typing import NamedTuple

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.numerics.least_squares import BLOCK, add_products, solve_positive
from curvesift.numerics.levenberg_marquardt import minimiser
from curvesift.numerics.moments import mean, weighted_square
from curvesift.numerics.vector_math import exp, sincos

_BINS = 256
_BOX_BINS = (1, 2, 3, 5, 8, 12, 18, 27, 40, 60)
_NARROWEST, _WIDEST = math.log(0.0005), math.log(0.12)
_ITERATIONS = 12

# The parameters: a level, the tide, a drift of phase over the baseline, then each dip's three.
_LEVEL, _TIDE, _DRIFT, _DIPS = 0, 1, 2, (3, 6)
_DEPTH, _PHASE, _LOG_WIDTH = 0, 1, 2
_PARAMETERS = _LEFT = 9


class Eclipse(NamedTuple):
    """One dip. `phase` and `width`, the Gaussian's σ, are in cycles; `points` is how many it holds."""

    depth: float
    phase: float
    width: float
    points: float


class EclipseFit(NamedTuple):
    """A fitted binary. `tide` is half a wave's height."""

    frequency: float
    frequency_error: float
    primary: Eclipse
    secondary: Eclipse
    tide: float
    residual: np.ndarray


@kernel
def _running_sums(
    time: np.ndarray, value: np.ndarray, weight: np.ndarray, frequency: float
) -> tuple[np.ndarray, np.ndarray]:
    """Cumulative weights and centred weighted values over the bins of phase, running on past one cycle."""
    size = _BINS + _BOX_BINS[-1] + 1
    weights, values, total, level = np.zeros(size), np.zeros(size), 0.0, 0.0
    for i in range(len(time)):
        cell = np.uint64((np.int64(np.floor(time[i] * frequency * _BINS)) & (_BINS - 1)) + 1)
        weights[cell] += weight[i]
        values[cell] += weight[i] * value[i]
        total, level = total + weight[i], level + weight[i] * value[i]
    for slot in range(_BINS + 1, size):
        weights[slot], values[slot] = weights[slot - _BINS], values[slot - _BINS]
    for slot in range(1, size):
        values[slot] += values[slot - 1] - weights[slot] * level / total
        weights[slot] += weights[slot - 1]
    return weights, values


@kernel(reorder=True, inline=True)
def _box_strength(weights: np.ndarray, values: np.ndarray, start: int, length: int) -> float:
    """The χ² that a faint box removes. The added weight keeps a lone point from counting for much."""
    a, b = np.uint64(start), np.uint64(start + length)
    inside, excess = weights[b] - weights[a], values[b] - values[a]
    excess = excess if excess > 0 else 0.0
    return excess * excess / (inside * (1 - inside / weights[_BINS]) + 1)


@kernel(reorder=True)
def _best_box(weights: np.ndarray, values: np.ndarray) -> tuple[float, int, int]:
    """The strength, first bin and length of the strongest box."""
    best = np.int64(0)
    for index in range(len(_BOX_BINS)):
        length = _BOX_BINS[index]
        for start in range(_BINS):
            # Non-negative floats sort as their bits do, and the lowest bits can carry the box's place.
            bits = np.float64(_box_strength(weights, values, start, length)).view(np.int64)
            best = max(best, (bits & ~0xFFFF) | (length << 8) | start)
    return np.int64(best).view(np.float64), int(best & 0xFF), int((best >> 8) & 0xFF)


@kernel
def box_strengths(
    time: np.ndarray, value: np.ndarray, weight: np.ndarray, frequencies: np.ndarray
) -> np.ndarray:
    """The χ² that the best box-shaped dip removes, at each frequency."""
    strengths = np.empty(len(frequencies))
    for k in range(len(frequencies)):
        weights, values = _running_sums(time, value, weight, frequencies[k])
        strengths[k] = _best_box(weights, values)[0]
    return strengths


@kernel
def _first_guess(time: np.ndarray, value: np.ndarray, weight: np.ndarray, frequency: float) -> np.ndarray:
    """The strongest box, and another as long: half a cycle on, unless one elsewhere is clearly stronger."""
    weights, values = _running_sums(time, value, weight, frequency)
    strength, first, length = _best_box(weights, values)
    share = (weights[first + length] - weights[first]) / weights[_BINS]
    below = (values[first + length] - values[first]) / (weights[_BINS] * (1 - share) + 1e-9)
    for slot in range(len(values)):
        values[slot] += below * weights[slot]
    second = (first + _BINS // 2) % _BINS
    noise = max(weighted_square(value, weight) - strength, 0.0) / len(time)
    to_beat = 1.5 * _box_strength(weights, values, second, length) + 12 * noise
    for shift in range(2 * length + 2, _BINS - 2 * length - 1):
        other = _box_strength(weights, values, (first + shift) % _BINS, length)
        if other > to_beat:
            to_beat, second = other, (first + shift) % _BINS
    guess = np.zeros(_PARAMETERS)
    for dip, start in ((_DIPS[0], first), (_DIPS[1], second)):
        excess, inside = values[start + length] - values[start], weights[start + length] - weights[start]
        guess[dip + _DEPTH] = max(1.2 * excess / (inside + 0.5), 0.0)
        guess[dip + _PHASE] = (start + length / 2) / _BINS
        guess[dip + _LOG_WIDTH] = math.log(0.38 * length / _BINS)
    for i in range(len(time)):
        guess[_LEVEL] += weight[i] * value[i] / weights[_BINS]
    guess[_LEVEL] -= below
    return guess


@kernel(reorder=True)
def _slopes(
    time: np.ndarray, value: np.ndarray, frequency: float, baseline: float, parameters: np.ndarray
) -> np.ndarray:
    """Rows of the model's slope along each parameter, then one of the residuals."""
    count = len(time)
    slopes = np.zeros((_PARAMETERS + 1, count))
    left = slopes[_LEFT]
    frequency += parameters[_DRIFT] / baseline
    level, tide, centre = parameters[_LEVEL], parameters[_TIDE], parameters[_DIPS[0] + _PHASE]
    waves, drifts = slopes[_TIDE], slopes[_DRIFT]
    for i in range(count):
        waves[i] = sincos(2 * (time[i] * frequency - centre))[1]
    for i in range(count):
        slopes[_LEVEL, i], left[i] = 1.0, value[i] - level - tide * waves[i]
    for dip in _DIPS:
        depth, centre = parameters[dip + _DEPTH], parameters[dip + _PHASE]
        sharpness = math.exp(-parameters[dip + _LOG_WIDTH])
        shapes, shifts, widenings = slopes[dip + _DEPTH], slopes[dip + _PHASE], slopes[dip + _LOG_WIDTH]
        for i in range(count):
            turns = time[i] * frequency - centre
            widenings[i] = (turns - np.rint(turns)) * sharpness
        for i in range(count):
            shapes[i] = exp(-min(widenings[i] * widenings[i] / 2, 50.0))
        for i in range(count):
            shifts[i] = depth * shapes[i] * widenings[i] * sharpness
        for i in range(count):
            widenings[i] *= shifts[i] / sharpness
        for i in range(count):
            left[i] -= depth * shapes[i]
        for i in range(count):
            drifts[i] -= shifts[i] * time[i] / baseline
    return slopes


@kernel(reorder=True)
def _linearise(parameters: np.ndarray, data: tuple, ceiling: float) -> tuple[float, tuple]:
    """The misfit; the weighted products of the rows of `_slopes`, the residuals, and each dip's points."""
    time, value, weight, frequency = data
    sums, left, points = np.zeros((_PARAMETERS + 1, _PARAMETERS + 1)), np.empty(len(time)), np.zeros(2)
    for first in range(0, len(time), BLOCK):
        block = slice(first, first + BLOCK)
        rows = _slopes(time[block], value[block], frequency, time[-1] - time[0], parameters)
        roots, lefts = np.sqrt(weight[block]), left[block]
        for dip in range(2):
            points[dip] += mean(rows[_DIPS[dip] + _DEPTH]) * len(roots)
        for i in range(len(roots)):
            lefts[i] = rows[_LEFT, i]
        for row in range(len(rows)):
            for i in range(len(roots)):
                rows[row, i] *= roots[i]
        add_products(rows, sums)
    return _spread(sums, _LEFT), (sums, left, points)


@kernel
def _spread(sums: np.ndarray, row: int) -> float:
    """One row's weighted sum of squares about its weighted mean."""
    return max(sums[row, row] - sums[row, _LEVEL] ** 2 / sums[_LEVEL, _LEVEL], 1e-30)


@kernel
def _propose(parameters: np.ndarray, data: tuple, state: tuple, damping: float, trial: np.ndarray) -> bool:
    sums, one, other = state[0], _DIPS[0] + _LOG_WIDTH, _DIPS[1] + _LOG_WIDTH
    matrix, step, noise = sums.copy(), sums[_LEFT, :_PARAMETERS].copy(), _spread(sums, _LEFT) / len(data[0])
    # The two widths are tied loosely, and a dip with few points is held near where it stands.
    tie, gap = noise / 0.3**2, parameters[one] - parameters[other]
    matrix[one, one] += tie + noise
    matrix[other, other] += tie + noise
    matrix[other, one] -= tie
    step[one] -= tie * gap
    step[other] += tie * gap
    for row in (_DRIFT, _DIPS[0] + _PHASE, _DIPS[1] + _PHASE):
        matrix[row, row] += 4 * noise * math.exp(-2 * parameters[one])
    # Heights are in the weights' units, whatever the eclipses' depth; the rest were held above.
    for row in (_LEVEL, _TIDE, _DIPS[0] + _DEPTH, _DIPS[1] + _DEPTH):
        matrix[row, row] += 0.05
    for row in range(_PARAMETERS):
        matrix[row, row] *= 1 + damping
    solved = solve_positive(matrix, step) > 0
    for row in range(_PARAMETERS):
        trial[row] = parameters[row] + step[row]
    for dip in _DIPS:
        trial[dip + _DEPTH] = max(trial[dip + _DEPTH], 0.0)
        trial[dip + _LOG_WIDTH] = min(max(trial[dip + _LOG_WIDTH], _NARROWEST), _WIDEST)
    return solved


@kernel
def _is_done(misfit: float, new_misfit: float, damping: float, data: tuple) -> bool:
    return new_misfit == np.inf or abs(misfit - new_misfit) < 0.3 * misfit / len(data[0])


_minimise = minimiser(_linearise, _propose, _is_done, 0.01, (10.0, 0.1))


def fit_eclipses(time: np.ndarray, value: np.ndarray, weight: np.ndarray, frequency: float) -> EclipseFit:
    """Fit the binary, and its frequency, to points in time order."""
    fitted = _first_guess(time, value, weight, frequency)
    misfit, (sums, left, inside) = _minimise(fitted, (time, value, weight, float(frequency)), _ITERATIONS)
    drift_error = math.sqrt(misfit / len(time) / _spread(sums, _DRIFT))
    parameters, baseline = fitted.tolist(), time[-1] - time[0]
    dips = [
        Eclipse(parameters[dip], parameters[dip + _PHASE], math.exp(parameters[dip + _LOG_WIDTH]), points)
        for dip, points in zip(_DIPS, inside.tolist(), strict=True)
    ]
    return EclipseFit(
        frequency + parameters[_DRIFT] / baseline,
        drift_error / baseline,
        max(dips),
        min(dips),
        parameters[_TIDE],
        left,
    )
