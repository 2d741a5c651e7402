"""Noise with a memory: a white part, and a part that neighbouring points share.

Exposures of one night share their weather, and a star has changes that no period describes. Taking such
points as independent makes slow aliases look far too good, and wastes what the steps between them show.
"""

import math
from typing import NamedTuple

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.numerics.random_walk import walk_terms
from curvesift.numerics.vector_math import exp

_SHARES = (0.15, 0.35, 0.6, 0.8, 0.93, 0.985)
_MODEST_SHARE = 0.35
_TIMESCALES = (0.03, 0.3, 3.0, 30.0, 300.0)
# The log likelihood by which red noise must beat white, so that chance seldom chooses it.
_MARGIN = 3.0


class RedNoise(NamedTuple):
    """The share of the variance that is a damped random walk, and its damping time in days."""

    share: float = 0.0
    timescale: float = 1.0


@kernel
def whitener(time: np.ndarray, weight: np.ndarray, share: float, timescale: float) -> np.ndarray:
    """A Kalman filter for `whiten`, as rows of decay, gain and scale. The weights have a mean near 1."""
    steps = np.empty((3, len(time)))
    decay = steps[0]
    decay[0] = 0.0
    for i in range(1, len(time)):
        decay[i] = exp(max((time[i - 1] - time[i]) / timescale, -50.0))
    unknown = share
    for i in range(len(time)):
        unknown = share + decay[i] * decay[i] * (unknown - share)
        precision = weight[i] / (unknown * weight[i] + 1 - share)
        steps[1, i], steps[2, i] = unknown * precision, math.sqrt(precision)
        unknown -= unknown * unknown * precision
    return steps


@kernel(reorder=True)
def whiten(rows: np.ndarray, steps: np.ndarray, start: int, states: np.ndarray) -> None:
    """Replace each row by its surprises: what the points before did not predict, in units of the noise.

    The rows hold the points from `start` on. `states` carry each row over from the block before, and
    have three places to spare.
    """
    decays, gains, scales, last = steps[0][start:], steps[1][start:], steps[2][start:], len(rows) - 1
    # Each point waits for the one before it, so four rows go together. The last is repeated to fill four.
    for first in range(0, len(rows), 4):
        a, b, c, d = (
            rows[first],
            rows[min(first + 1, last)],
            rows[min(first + 2, last)],
            rows[min(first + 3, last)],
        )
        at_a, at_b, at_c, at_d = states[first], states[first + 1], states[first + 2], states[first + 3]
        for i in range(len(a)):
            step = decays[i], gains[i], scales[i]
            (a[i], at_a), (b[i], at_b), (c[i], at_c), (d[i], at_d) = (
                _filtered(a[i], at_a, step),
                _filtered(b[i], at_b, step),
                _filtered(c[i], at_c, step),
                _filtered(d[i], at_d, step),
            )
        states[first], states[first + 1], states[first + 2], states[first + 3] = at_a, at_b, at_c, at_d


@kernel(reorder=True, inline=True)
def _filtered(value: float, state: float, step: tuple[float, float, float]) -> tuple[float, float]:
    """A point's surprise, and the state after it."""
    decay, gain, scale = step
    return scale * (value - decay * state), (decay - decay * gain) * state + gain * value


@kernel(reorder=True)
def misfit(residual: np.ndarray, steps: np.ndarray) -> float:
    """The χ² of residuals, in units of the noise's variance."""
    total, state = 1e-30, 0.0
    for i in range(len(residual)):
        surprise, state = _filtered(residual[i], state, (steps[0, i], steps[1, i], steps[2, i]))
        total += surprise * surprise
    return total


# White noise comes twice, to fill a whole number of vectors.
_TRIALS = [
    RedNoise(),
    RedNoise(),
    *(RedNoise(share, timescale) for share in _SHARES for timescale in _TIMESCALES),
]
# Only the ratio of the walk's variance to the white part's matters, as the scale is fitted.
_LOG_VARIANCES = np.log([share / (1 - share) + 1e-30 for share, _ in _TRIALS])
_LOG_RATES = -np.log([timescale for _, timescale in _TRIALS])


def red_noise_of(time: np.ndarray, residual: np.ndarray, weight: np.ndarray) -> RedNoise:
    """The noise of these residuals: the nearest peak of the likelihood to a modest share, on a grid."""
    chi2, log_determinant = walk_terms(time, residual, weight**-0.5, 0.0, _LOG_VARIANCES, _LOG_RATES)
    misfits = log_determinant + len(time) * np.log(chi2 + 1e-30)
    white, red = misfits[0], misfits[2:].reshape(len(_SHARES), len(_TIMESCALES))
    timescale = red[_SHARES.index(_MODEST_SHARE)].argmin()
    share = red[:, timescale].argmin()
    if white <= red[share, timescale] + 2 * _MARGIN:
        return RedNoise()
    return RedNoise(_SHARES[share], _TIMESCALES[red[share].argmin()])


def aperiodic_gain(time: np.ndarray, value: np.ndarray, weight: np.ndarray, steps: np.ndarray) -> float:
    """The log odds that the values are the noise that suits them best, and not that of this `whitener`."""
    red, centred = red_noise_of(time, value, weight), value - weight @ value / len(value)
    own, given = (
        np.log(one[2]).sum() - len(time) / 2 * math.log(misfit(centred, one))
        for one in (whitener(time, weight, *red), steps)
    )
    return max(float(own - given) - (_MARGIN if red.share else 0.0), 0.0)
