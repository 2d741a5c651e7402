"""How far values are from a normal distribution."""

import math

import numpy as np
from scipy.special import log_ndtr

from curvesift._utils.jit import kernel
from curvesift.numerics.moments import moments

_STEPS, _FARTHEST = 64, 38


def _cubics() -> np.ndarray:
    """For each step of |z|, Hermite cubics for ln Φ(−|z|) and ln Φ(|z|): good to 10⁻¹¹, and far quicker."""
    score = np.arange(_STEPS * _FARTHEST + 2) / _STEPS
    columns = []
    for sign in (-1, 1):
        value = log_ndtr(sign * score)
        slope = sign * np.exp(-(score**2) / 2 - value) / (math.sqrt(2 * math.pi) * _STEPS)
        rise, ends = np.diff(value), slope[:-1] + slope[1:]
        columns += [value[:-1], slope[:-1], 3 * rise - ends - slope[:-1], ends - 2 * rise]
    return np.column_stack(columns)


_CUBICS = _cubics()


@kernel(reorder=True)
def anderson_darling(ordered: np.ndarray) -> float:
    """The A² statistic of sorted values against a normal distribution with their mean and deviation."""
    n = len(ordered)
    centre, variance, _, _ = moments(ordered)
    if not 0 < variance < np.inf:
        return np.nan
    scale, total = _STEPS / math.sqrt(variance * n / (n - 1)), 0.0
    for i in range(n):
        position = min(abs(ordered[i] - centre) * scale, _STEPS * _FARTHEST)
        step = np.uint32(position)
        x = position - step
        tail = _CUBICS[step, 0] + x * (_CUBICS[step, 1] + x * (_CUBICS[step, 2] + x * _CUBICS[step, 3]))
        body = _CUBICS[step, 4] + x * (_CUBICS[step, 5] + x * (_CUBICS[step, 6] + x * _CUBICS[step, 7]))
        outer = 2 * i + 1 if ordered[i] < centre else 2 * (n - i) - 1
        total += outer * tail + (2 * n - outer) * body
    return -n - total / n
