"""Regularised Fourier series that choose their own order and frequency.

Each coefficient has a Gaussian prior that narrows with its harmonic, so a gap in phase cannot make a
series blow up, and fits of any order or frequency can be compared by their Bayesian evidence.
"""

import math
from typing import NamedTuple

import numpy as np

from curvesift.compiled import kernel
from curvesift.features.harmonics import harmonic_basis, normal_equations, residuals
from curvesift.features.numerics import TWO_PI, solve_positive
from curvesift.features.red_noise import RedNoise, misfit, whitened

_OUTLIER_SIGMAS = 3.5


class Noise(NamedTuple):
    """What fits assume of a series' noise.

    Attributes
    ----------
    red, steps
        The part that neighbouring points share, and its `whitener`.
    ridge
        The variance over that expected of the first harmonic's coefficients.
    independence
        The share of the points that count as independent in a plain periodogram.
    """

    red: RedNoise
    steps: np.ndarray
    ridge: float
    independence: float

    @property
    def faint_ridge(self) -> float:
        """The ridge for terms that are a fraction of the main wave, such as unequal minima."""
        return 30 * self.ridge


class FourierFit(NamedTuple):
    """The coefficients are of 1, cos θ, sin θ, cos 2θ, …; `evidence` is the log odds against a constant."""

    frequency: float
    frequency_error: float
    coefficients: np.ndarray
    residual: np.ndarray
    evidence: float


@kernel(reorder=True)
def weighted_square(values: np.ndarray, weight: np.ndarray) -> float:
    """The weighted sum of squares about the weighted mean."""
    weights = total = squares = 0.0
    for i in range(len(values)):
        weights += weight[i]
        total += weight[i] * values[i]
        squares += weight[i] * values[i] * values[i]
    return max(squares - total * total / weights, 1e-30)


@kernel
def ridge_fit(
    basis: np.ndarray, value: np.ndarray, steps: np.ndarray, ridge: float
) -> tuple[np.ndarray, float, int]:
    """Coefficients of a constant and pairs of rows; the highest log evidence, and how many rows reach it."""
    surprises = whitened(value.reshape(1, len(value)), steps)[0]
    matrix, vector = normal_equations(whitened(basis, steps), surprises, np.ones(len(value)))
    terms, start = len(vector), max(misfit(value, steps) - vector[0] ** 2 / matrix[0, 0], 1e-30)
    for row in range(1, terms):
        matrix[row, row] += ridge * ((row + 1) // 2) ** 3
    if solve_positive(matrix, vector) == 0:
        return np.zeros(terms), 0.0, terms
    # The Cholesky factor holds every shorter series too: row by row, what each term removes from χ².
    left, cost, evidence, supported = start, 0.0, -np.inf, terms
    for row in range(1, terms):
        removed = 0.0
        for later in range(row, terms):
            removed += matrix[later, row] * vector[later]
        left = max(left - removed * removed, 1e-12 * start)
        cost += math.log(matrix[row, row] ** 2 / (ridge * ((row + 1) // 2) ** 3)) / 2
        if row % 2 == 0:
            so_far = (len(value) - 1) / 2 * math.log(start / left) - cost
            if so_far > evidence:
                evidence, supported = so_far, row + 1
    return vector, evidence, supported


@kernel
def slope_of(basis: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """The series' change for each radian of phase, at the points of its basis."""
    turned = np.zeros(len(coefficients))
    for k in range(1, len(coefficients) // 2 + 1):
        turned[2 * k - 1], turned[2 * k] = -k * coefficients[2 * k], k * coefficients[2 * k - 1]
    return residuals(basis, turned, np.zeros(basis.shape[1]))


@kernel(reorder=True)
def _frequency_step(
    time: np.ndarray, steps: np.ndarray, slope: np.ndarray, left: np.ndarray
) -> tuple[float, float]:
    """The Gauss–Newton correction to the frequency, with the phase free, and its standard error."""
    rows = np.empty((3, len(time)))
    for i in range(len(time)):
        rows[0, i], rows[1, i], rows[2, i] = slope[i], slope[i] * time[i] * TWO_PI, left[i]
    rows = whitened(rows, steps)
    sums, with_left = normal_equations(rows, rows[2], np.ones(len(time)))
    inertia = sums[1, 1] - sums[1, 0] ** 2 / sums[0, 0]
    if not inertia > 0:
        return 0.0, np.inf
    step = (with_left[1] - with_left[0] * sums[1, 0] / sums[0, 0]) / inertia
    # The fit, and the lowered weights of outliers, hide about a tenth of the scatter.
    return step, math.sqrt(with_left[2] / max(0.9 * len(time) - 6, 1) / inertia)


def fit_fourier(
    time: np.ndarray,
    value: np.ndarray,
    steps: np.ndarray,
    frequency: float,
    order: int,
    ridge: float,
    corrections: int = 0,
) -> FourierFit:
    """Fit `order` harmonics to points in time order, correcting the frequency up to `corrections` times.

    `steps` is the `whitener` of their noise, and `ridge` is as in `Noise`.
    """
    reach = 0.2 / (time[-1] - time[0])
    while True:
        basis = harmonic_basis(time, frequency, order)
        coefficients, evidence, supported = ridge_fit(basis, value, steps, ridge)
        left = residuals(basis, coefficients, value)
        # Harmonics that only follow the noise would make the frequency seem surer than it is.
        slope = slope_of(basis[:supported], coefficients[:supported])
        step, error = _frequency_step(time, steps, slope, left)
        if corrections == 0 or not abs(step) > 0.2 * error:
            return FourierFit(frequency, error, coefficients, left, evidence)
        frequency += min(max(step, -reach, -frequency / 4), reach)
        corrections -= 1


@kernel(reorder=True)
def without_outliers(residual: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The weights, falling smoothly to nothing for points far beyond the usual residual."""
    absolute, lowered = 0.0, np.empty(len(weight))
    for i in range(len(weight)):
        absolute += abs(residual[i]) * math.sqrt(weight[i])
    limit = (_OUTLIER_SIGMAS * math.sqrt(math.pi / 2) * absolute / len(weight)) ** 2 + 1e-30
    for i in range(len(weight)):
        lowered[i] = weight[i] / (1 + (weight[i] * residual[i] * residual[i] / limit) ** 2)
    return lowered


@kernel(reorder=True)
def neighbour_correlation(values: np.ndarray, weight: np.ndarray) -> float:
    """The correlation of each value with the next."""
    products, squares = 0.0, 1e-30 + weight[0] * values[0] ** 2
    for i in range(1, len(values)):
        products += math.sqrt(weight[i] * weight[i - 1]) * values[i] * values[i - 1]
        squares += weight[i] * values[i] * values[i]
    return products / squares
