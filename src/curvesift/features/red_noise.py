"""Noise with a memory: a white part, and a part that neighbouring points share.

Exposures of one night share their weather, and a star has changes that no period describes. Taking such
points as independent makes slow aliases look far too good, and wastes what the steps between them show.
"""

import math
from typing import NamedTuple

import numpy as np

from curvesift.compiled import kernel
from curvesift.features.numerics import exp

_SHARES = (0.15, 0.35, 0.6, 0.8, 0.93, 0.985)
_TIMESCALES = (0.03, 0.3, 3.0, 30.0, 300.0)
# The log likelihood by which red noise must beat white, so that chance seldom chooses it.
_MARGIN = 3.0


class RedNoise(NamedTuple):
    """The share of the variance that is a damped random walk, and its damping time in days."""

    share: float = 0.0
    timescale: float = 1.0


@kernel
def whitener(time: np.ndarray, weight: np.ndarray, share: float, timescale: float) -> np.ndarray:
    """A Kalman filter for `whitened`, as rows of decay, gain and scale. The weights have a mean near 1."""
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
def whitened(rows: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Each row as its surprises: what the points before did not predict, in units of the noise."""
    surprises, state = np.empty(rows.shape), np.zeros(len(rows))
    for i in range(rows.shape[1]):
        decay, gain, scale = steps[0, i], steps[1, i], steps[2, i]
        for row in range(len(rows)):
            predicted = decay * state[row]
            surprise = rows[row, i] - predicted
            surprises[row, i], state[row] = scale * surprise, predicted + gain * surprise
    return surprises


@kernel(reorder=True)
def misfit(residual: np.ndarray, steps: np.ndarray) -> float:
    """The χ² of residuals, in units of the noise's variance."""
    surprises, total = whitened(residual.reshape(1, len(residual)), steps)[0], 1e-30
    for i in range(len(surprises)):
        total += surprises[i] * surprises[i]
    return total


@kernel
def _log_likelihood(
    time: np.ndarray, residual: np.ndarray, weight: np.ndarray, share: float, timescale: float
) -> float:
    steps, total = whitener(time, weight, share, timescale), 0.0
    for i in range(len(time)):
        total += math.log(steps[2, i])
    return total - len(time) / 2 * math.log(misfit(residual, steps))


def red_noise_of(time: np.ndarray, residual: np.ndarray, weight: np.ndarray) -> RedNoise:
    """The likeliest noise for these residuals, from a coarse grid."""

    def likelihood(noise: RedNoise) -> float:
        return _log_likelihood(time, residual, weight, *noise) + (0.0 if noise.share else _MARGIN)

    best = max((RedNoise(0.35, timescale) for timescale in _TIMESCALES), key=likelihood)
    best = max((RedNoise(share, best.timescale) for share in (0.0, *_SHARES)), key=likelihood)
    return (
        max((RedNoise(best.share, timescale) for timescale in _TIMESCALES), key=likelihood)
        if best.share
        else best
    )
