"""One family of transient shapes, and its least-squares fit under Gaussian priors.

With x = ln(wavelength / pivot) and u = t − t0 − delay·x, the flux is

    exp(a + slope·x + curvature·x²) · exp(−u / fall(x)) / (1 + exp(−u / rise)) · drop(u, x) + baseline

The first five parameters are Bazin's function. The next four join the bands. The last three add a smooth
drop, as in Villar's function: the end of a plateau, or the fast decline that precedes a radioactive tail.

A point with a negative weight is a ceiling: it costs nothing while the model stays below it.
"""

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.numerics.least_squares import solve_positive
from curvesift.numerics.levenberg_marquardt import minimiser
from curvesift.numerics.vector_math import exp

LOG_AMPLITUDE, T0, LOG_RISE, LOG_FALL, BASELINE = range(5)
SLOPE, CURVATURE, COOLING, DELAY = range(5, 9)
LOG_DROP_TIME, DROP_DEPTH, DROP_COLOUR = range(9, 12)
# NumPy integers, because numba compiles a callee afresh for each literal one.
ONE_BAND, JOINT, WITH_DROP = np.array([5, 9, 12])

# The rows of a table of priors.
MEAN, PRECISION, LOWEST, HIGHEST = range(4)

# Points go through in blocks whose rows lie a constant distance apart, which lets the loops vectorise.
_BLOCK = 128
_LANES = 8
_RESIDUAL = WITH_DROP * _BLOCK
_DROP_SHARPNESS = 7.0
# The length of the scratch array, `work`, that the kernels here take.
WORK = _RESIDUAL + _BLOCK


@kernel
def padded_points(count: int) -> np.ndarray:
    """Zeroed rows of time, colour, flux and weight, rounded up to whole vectors with weightless points."""
    return np.zeros((4, -(-count // _LANES) * _LANES))


@kernel(inline=True)
def _bounded_exp(x: float) -> float:
    return exp(min(max(x, -60.0), 60.0))


@kernel(reorder=True)
def _fill_block(p: np.ndarray, free: int, points: np.ndarray, start: int, work: np.ndarray) -> int:
    """Write the weighted derivatives and residuals of one block of points, and count them."""
    stop = min(start + _BLOCK, points.shape[1])
    time, colour = points[0, start:stop], points[1, start:stop]
    flux, weight = points[2, start:stop], points[3, start:stop]
    count = min(len(time), _BLOCK)
    level, t0, baseline = p[LOG_AMPLITUDE], p[T0], p[BASELINE]
    rise_rate, log_fall = exp(-p[LOG_RISE]), p[LOG_FALL]
    slope, curvature, cooling, delay = p[SLOPE], p[CURVATURE], p[COOLING], p[DELAY]
    drop_rate, depth, depth_slope = exp(-p[LOG_DROP_TIME]), p[DROP_DEPTH], p[DROP_COLOUR]
    for i in range(count):
        x = colour[i]
        u = time[i] - t0 - delay * x
        fall_rate = exp(-log_fall - cooling * x)
        # Both exponentials are written to shrink before the rise, so that neither overflows there.
        tail = _bounded_exp(-abs(u) * rise_rate)
        share = 1 / (1 + tail)
        unrisen = tail * share if u > 0 else share
        exponent = level + (slope + curvature * x) * x - u * fall_rate + min(u, 0.0) * rise_rate
        value = _bounded_exp(exponent) * share * weight[i]
        work[i] = value
        work[T0 * _BLOCK + i] = fall_rate - unrisen * rise_rate
        work[LOG_RISE * _BLOCK + i] = -unrisen * u * rise_rate
        work[LOG_FALL * _BLOCK + i] = u * fall_rate
    if free == WITH_DROP:
        for i in range(count):
            x = colour[i]
            phase = (time[i] - t0 - delay * x) * drop_rate
            fallen = 1 / (1 + _bounded_exp(_DROP_SHARPNESS * (1 - phase)))
            lost = depth + depth_slope * x
            steepness = lost * fallen * (1 - fallen) * _DROP_SHARPNESS
            value = work[i] * _bounded_exp(-lost * fallen)
            work[i] = value
            work[T0 * _BLOCK + i] += steepness * drop_rate
            work[LOG_DROP_TIME * _BLOCK + i] = value * steepness * phase
            work[DROP_DEPTH * _BLOCK + i] = -value * fallen
            work[DROP_COLOUR * _BLOCK + i] = -value * fallen * x
    for i in range(count):
        residual = (flux[i] - baseline) * weight[i] - work[i]
        binds = 0.0 if (weight[i] < 0) & (residual < 0) else 1.0
        x, value = colour[i], work[i] * binds
        work[i] = value
        for row in range(LOG_DROP_TIME, DROP_COLOUR + 1):
            work[row * _BLOCK + i] *= binds
        by_t0, by_fall = value * work[T0 * _BLOCK + i], value * work[LOG_FALL * _BLOCK + i]
        work[T0 * _BLOCK + i], work[DELAY * _BLOCK + i] = by_t0, by_t0 * x
        work[LOG_FALL * _BLOCK + i], work[COOLING * _BLOCK + i] = by_fall, by_fall * x
        work[LOG_RISE * _BLOCK + i] *= value
        work[BASELINE * _BLOCK + i] = weight[i] * binds
        work[SLOPE * _BLOCK + i], work[CURVATURE * _BLOCK + i] = value * x, value * x * x
        work[_RESIDUAL + i] = residual * binds
    return count


@kernel(reorder=True, inline=True)
def _dot(work: np.ndarray, first: int, second: int, count: int) -> float:
    total = 0.0
    for i in range(count):
        total += work[np.uint64(first + i)] * work[np.uint64(second + i)]
    return total


@kernel
def model_flux(p: np.ndarray, free: int, points: np.ndarray, work: np.ndarray, out: np.ndarray) -> None:
    """The model without its baseline, times the weight, at as many points as `out` holds."""
    for start in range(0, len(out), _BLOCK):
        _fill_block(p, free, points, start, work)
        for i in range(min(_BLOCK, len(out) - start)):
            out[start + i] = work[i]


@kernel
def log_derivatives(p: np.ndarray, points: np.ndarray, work: np.ndarray, out: np.ndarray) -> None:
    """Fill a row of `out` for each of a few points: d ln(flux) / d parameter, then ln(flux) itself."""
    _fill_block(p, WITH_DROP, points, np.int64(0), work)
    for i in range(len(out)):
        for k in range(WITH_DROP):
            out[i, k] = 0.0 if k == BASELINE else work[k * _BLOCK + i] / work[i]
        out[i, WITH_DROP] = np.log(work[i])


@kernel(reorder=True)
def linearise(
    p: np.ndarray,
    free: int,
    priors: np.ndarray,
    points: np.ndarray,
    work: np.ndarray,
    system: np.ndarray,
    ceiling: float,
) -> float:
    """Return χ² plus the priors' penalty. Below `ceiling`, `system` gets JᵀJ and, in row `free`, Jᵀr."""
    cost = penalty(p, free, priors)
    for row in range(free + 1):
        for column in range(free):
            system[row, column] = 0.0
    for row in range(free):
        system[row, row] = priors[PRECISION, row]
        system[free, row] = priors[PRECISION, row] * (priors[MEAN, row] - p[row])
    for start in range(0, points.shape[1], _BLOCK):
        count = _fill_block(p, free, points, start, work)
        cost += _dot(work, _RESIDUAL, _RESIDUAL, count)
        if not cost < ceiling:
            return np.inf
        for row in range(free):
            system[free, row] += _dot(work, row * _BLOCK, _RESIDUAL, count)
            for column in range(row + 1):
                system[row, column] += _dot(work, row * _BLOCK, column * _BLOCK, count)
    return cost


@kernel
def penalty(p: np.ndarray, free: int, priors: np.ndarray) -> float:
    """The priors' part of the cost."""
    total = 0.0
    for k in range(free):
        total += priors[PRECISION, k] * (p[k] - priors[MEAN, k]) ** 2
    return total


@kernel
def _linearised(p: np.ndarray, data: tuple, ceiling: float) -> tuple[float, np.ndarray]:
    free, priors, points, work, _, _ = data
    system = np.empty((free + 1, free))
    return linearise(p, free, priors, points, work, system, ceiling), system


@kernel
def _propose(p: np.ndarray, data: tuple, system: np.ndarray, damping: float, trial: np.ndarray) -> bool:
    free, priors, _, _, damped, step = data
    for row in range(free):
        for column in range(row):
            damped[row, column] = system[row, column]
        step[row] = system[free, row]
        pinned = p[row] >= priors[HIGHEST, row] if step[row] > 0 else p[row] <= priors[LOWEST, row]
        damped[row, row] = system[row, row] * (1e12 if pinned else 1 + damping) + 1e-3 * damping
    solved = solve_positive(damped, step) > 0
    # One long step can make the rise so sharp that no point lies on it, and there a fit sticks.
    shrink = 1 / max(1.0, abs(step[LOG_RISE]), abs(step[LOG_FALL]))
    for k in range(free):
        trial[k] = min(max(p[k] + shrink * step[k], priors[LOWEST, k]), priors[HIGHEST, k])
    return solved


@kernel
def _is_done(cost: float, new_cost: float, damping: float, data: tuple) -> bool:
    return (cost - new_cost < 2e-4 * cost + 0.003 and damping < 0.1) if new_cost < cost else damping > 1e4


_minimise = minimiser(_linearised, _propose, _is_done, 0.03, (8.0, 0.0))


@kernel
def fit(
    p: np.ndarray, free: int, priors: np.ndarray, points: np.ndarray, work: np.ndarray, steps: int
) -> float:
    """Improve the first `free` parameters in place, within their bounds, and return the cost."""
    return _minimise(p, (free, priors, points, work, np.zeros((free, free)), np.zeros(free)), steps)[0]


@kernel
def uncertainties(
    p: np.ndarray, free: int, priors: np.ndarray, points: np.ndarray, work: np.ndarray, out: np.ndarray
) -> None:
    """The 1σ errors of the first `len(out)` parameters at a fit; huge for those that are free."""
    system, matrix, unit = np.zeros((free + 1, free)), np.zeros((free, free)), np.zeros(free)
    linearise(p, free, priors, points, work, system, np.inf)
    for k in range(len(out)):
        for row in range(free):
            unit[row] = row == k
            for column in range(row + 1):
                matrix[row, column] = system[row, column]
            # A parameter that the points leave free must not make the others' errors infinite too.
            matrix[row, row] += 1e-9 * matrix[row, row] + 1e-8
        solved = solve_positive(matrix, unit) > 0
        out[k] = np.sqrt(unit[k]) if solved else np.inf
