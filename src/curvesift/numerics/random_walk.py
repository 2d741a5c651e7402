"""Damped random walks, fitted by maximum likelihood with a Kalman filter."""

import math

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.numerics.moments import moments
from curvesift.numerics.vector_math import exp

# One pass of the filter costs about the same for one pair of parameters as for a vector of them.
_TRIALS = 32
_PROBE = 1e-3
_RIVAL = 2.0  # A valley this close to the deepest of the scan may turn out deeper.
_FASTEST_IAR_RATE = 30.0


@kernel(reorder=True)
def walk_terms(
    time: np.ndarray,
    value: np.ndarray,
    error: np.ndarray,
    centre: float,
    log_variance: np.ndarray,
    log_rate: np.ndarray,
) -> np.ndarray:
    """Two rows: for each trial's variance and rate, the χ² and the log determinant of the covariance."""
    trials = len(log_rate)
    variance, rate, state = np.empty(trials), np.empty(trials), np.zeros(trials)
    doubt, product, misfit = np.empty(trials), np.ones(trials), np.zeros(trials)
    for k in range(trials):
        doubt[k] = variance[k] = exp(log_variance[k])
        rate[k] = exp(log_rate[k])
    twos = np.zeros(trials, np.int64)
    for i in range(len(value)):
        gap = time[min(i + 1, len(value) - 1)] - time[i]
        observed, noise = value[i] - centre, error[i] * error[i]
        for k in range(trials):
            total = doubt[k] + noise
            inverse, surprise = 1 / total, observed - state[k]
            misfit[k] += surprise * surprise * inverse
            decay = exp(max(-rate[k] * gap, -100.0))
            state[k] = decay * (state[k] + doubt[k] * inverse * surprise)
            doubt[k] = variance[k] + decay * decay * (doubt[k] * noise * inverse - variance[k])
            # Σ log is kept as a mantissa and a power of two, so that it takes one logarithm in all.
            bits = np.float64(product[k] * total).view(np.int64)
            twos[k] += (bits >> 52) - 1023
            product[k] = np.int64((bits & (2**52 - 1)) | (1023 << 52)).view(np.float64)
    terms = np.empty((2, trials))
    for k in range(trials):
        terms[0, k], terms[1, k] = misfit[k], math.log(product[k]) + twos[k] * math.log(2)
    return terms


@kernel
def _misfits(
    points: tuple[np.ndarray, np.ndarray, np.ndarray, float], log_variance: np.ndarray, log_rate: np.ndarray
) -> np.ndarray:
    """Twice the negative log-likelihood, less its constant, for each trial."""
    terms = walk_terms(*points, log_variance, log_rate)
    return terms[0] + terms[1]


@kernel
def _best(misfit: np.ndarray) -> int:
    best = 0
    for k in range(len(misfit)):
        if misfit[k] < misfit[best]:
            best = k
    return best


@kernel
def _newton_step(f: np.ndarray, free_variance: bool) -> tuple[float, float]:
    """A descent step from a 3 × 3 stencil, whose rows vary the variance and whose columns the rate."""
    slope_a, slope_c = (f[7] - f[1]) / 2, (f[5] - f[3]) / 2
    aa, cc, ac = f[7] + f[1] - 2 * f[4], f[5] + f[3] - 2 * f[4], (f[8] - f[6] - f[2] + f[0]) / 4
    if not free_variance:
        slope_a = ac = 0.0
    # Along each axis of the curvature, go downhill whatever its sign, and no further than 2.
    angle = math.atan2(2 * ac, aa - cc) / 2 if free_variance else 0.0
    step_a = step_c = 0.0
    for a, c in ((math.cos(angle), math.sin(angle)), (-math.sin(angle), math.cos(angle))):
        slope, curvature = slope_a * a + slope_c * c, aa * a * a + 2 * ac * a * c + cc * c * c
        if slope != 0:
            length = -slope * _PROBE / max(abs(curvature), abs(slope) * _PROBE / 2)
            step_a, step_c = step_a + length * a, step_c + length * c
    return step_a, step_c


@kernel
def _fit(
    time: np.ndarray,
    value: np.ndarray,
    error: np.ndarray,
    centre: float,
    variance: float,
    fastest: float,
    free_variance: bool,
) -> tuple[float, float]:
    """The variance and rate of most likelihood: a scan of the rates, then Newton's method in each valley."""
    points = time, value, error, centre
    log_variance, log_rate, rates = np.empty(_TRIALS), np.empty(_TRIALS), np.empty(_TRIALS)
    profile, variances = np.full(_TRIALS + 1, np.inf), np.empty(_TRIALS)
    high, low, start = math.log(fastest), -math.log(10 * max(time[-1] - time[0], 1.0)), math.log(variance)
    # Noise can be much of the scatter, so scan at smaller variances too.
    for scan in range(3 if free_variance else 1):
        for k in range(_TRIALS):
            log_variance[k] = start - 0.75 * scan * scan
            rates[k] = high + (low - high) * k / (_TRIALS - 1)
        misfit = _misfits(points, log_variance, rates)
        for k in range(_TRIALS):
            if misfit[k] < profile[k]:
                profile[k], variances[k] = misfit[k], log_variance[k]

    best, deepest = (np.inf, np.nan, np.nan), profile[_best(profile)]
    for valley in range(_TRIALS):
        f, a, c = profile[valley], variances[valley], rates[valley]
        if f > deepest + _RIVAL or f >= profile[valley + 1] or f > profile[valley - 1]:
            continue
        gain, steps = np.inf, 0
        while gain > 1e-6 and steps < 40:
            for k in range(_TRIALS):
                log_variance[k], log_rate[k] = a + (k // 3 % 3 - 1) * _PROBE, c + (k % 3 - 1) * _PROBE
            stencil = _misfits(points, log_variance, log_rate)
            step_a, step_c = _newton_step(stencil, free_variance)
            for k in range(_TRIALS):
                stretch = exp((12 - k) * math.log(2) / 3)
                log_variance[k] = max(a + stretch * step_a, start - 40)
                log_rate[k] = min(max(c + stretch * step_c, -40.0), high)
            misfit = _misfits(points, log_variance, log_rate)
            k = _best(misfit)
            gain, steps = f - misfit[k], steps + 1
            if gain > 0:
                f, a, c = misfit[k], log_variance[k], log_rate[k]
        if f < best[0]:
            best = (f, a, c)
    return math.exp(best[1]), math.exp(best[2])


@kernel
def damped_random_walk(time: np.ndarray, value: np.ndarray, error: np.ndarray) -> tuple[float, float]:
    """The long-term variance and the damping time in days, of one or more points in time order.

    A curve with no memory gets a thirtieth of its closest spacing, below which the likelihood is flat.
    """
    centre, variance, _, _ = moments(value)
    closest = 30.0
    for i in range(len(time) - 1):
        closest = min(closest, time[i + 1] - time[i])
    guess = variance if variance > 0 else error[0] * error[0]
    variance, rate = _fit(time, value, error, centre, guess, 30 / max(closest, 1e-9), np.bool_(True))
    return variance, 1 / rate


@kernel
def irregular_autoregression(time: np.ndarray, value: np.ndarray, error: np.ndarray) -> float:
    """The correlation after one day, as ALeRCE defines it: each point takes the next one's error."""
    centre, variance, _, _ = moments(value)
    if not variance > 0:
        return np.nan
    variance *= len(value) / (len(value) - 1)
    _, rate = _fit(time[:-1], value[:-1], error[1:], centre, variance, _FASTEST_IAR_RATE, np.bool_(False))
    return math.exp(-rate)
