"""A constant and a sum of sinusoids, fitted together by least squares.

The parameters are the constant, then each sinusoid's frequency and its cosine's and sine's coefficients.
"""

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.numerics.levenberg_marquardt import minimiser
from curvesift.numerics.vector_math import TWO_PI, sincos

_ROWS_AT_ONCE, _STEPS = 2048, 30


@kernel(reorder=True)
def _rows(p: np.ndarray, time: np.ndarray, value: np.ndarray, root: np.ndarray, out: np.ndarray) -> None:
    """The model's slope along each parameter, then the residuals, all times the roots of the weights."""
    left = out[len(p)]
    for i in range(len(time)):
        out[0, i], left[i] = root[i], (value[i] - p[0]) * root[i]
    for at in range(1, len(p), 3):
        frequency, a, b, by_frequency, cosines, sines = (
            p[at],
            p[at + 1],
            p[at + 2],
            out[at],
            out[at + 1],
            out[at + 2],
        )
        for i in range(len(time)):
            sine, cosine = sincos(time[i] * frequency)
            cosines[i], sines[i] = cosine * root[i], sine * root[i]
        for i in range(len(time)):
            by_frequency[i] = TWO_PI * time[i] * (b * cosines[i] - a * sines[i])
        for i in range(len(time)):
            left[i] -= a * cosines[i] + b * sines[i]


def _linearise(p: np.ndarray, points: tuple, ceiling: float) -> tuple[float, tuple[np.ndarray, np.ndarray]]:
    sums, left = np.zeros((len(p) + 1, len(p) + 1)), []
    for start in range(0, len(points[0]), _ROWS_AT_ONCE):
        time, value, root = (column[start : start + _ROWS_AT_ONCE] for column in points)
        _rows(p, time, value, root, rows := np.empty((len(sums), len(time))))
        sums += rows @ rows.T
        left.append(rows[-1] / root)
    return sums[-1, -1], (sums, np.concatenate(left))


def _damped(sums: np.ndarray, damping: float) -> np.ndarray:
    matrix = sums[:-1, :-1].copy()
    np.fill_diagonal(matrix, matrix.diagonal() * (1 + damping + 1e-10) + 1e-30)
    return matrix


def _propose(p: np.ndarray, points: tuple, state: tuple, damping: float, trial: np.ndarray) -> bool:
    step, reach = np.linalg.solve(_damped(state[0], damping), state[0][-1, :-1]), 0.3 / np.ptp(points[0])
    step[1::3] = np.clip(step[1::3], -reach, reach)
    trial[:] = p + step
    return True


def _is_done(cost: float, new_cost: float, damping: float, points: tuple) -> bool:
    return abs(cost - new_cost) < 0.1 * cost / len(points[0]) or damping > 1e3


_minimise = minimiser(_linearise, _propose, _is_done, 1e-4, (10.0, 0.0), compiled=False)


def fit_sinusoids(
    p: np.ndarray, time: np.ndarray, value: np.ndarray, weight: np.ndarray, steps: int = _STEPS
) -> tuple[np.ndarray, np.ndarray]:
    """Improve `p` in place. Returns the residuals, and the products that `covariance` takes."""
    sums, left = _minimise(p, (time, value, np.sqrt(weight)), steps)[1]
    return left, sums


def covariance(sums: np.ndarray) -> np.ndarray:
    """Of the parameters, if the weights are the inverse variances."""
    return np.linalg.inv(_damped(sums, 0.0))
