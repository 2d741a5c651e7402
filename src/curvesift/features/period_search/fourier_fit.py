"""Regularised Fourier series that choose their own order and frequency.

Each coefficient has a Gaussian prior that narrows with its harmonic, so a gap in phase cannot make a
series blow up, and fits of any order or frequency can be compared by their Bayesian evidence.
"""

import math
from typing import NamedTuple

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.period_search.red_noise import RedNoise, whiten
from curvesift.numerics.harmonics import fill_harmonics, wave_at
from curvesift.numerics.least_squares import BLOCK, add_products, solve_positive
from curvesift.numerics.vector_math import TWO_PI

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

    def curve_and_slope(self, time: np.ndarray) -> np.ndarray:
        """Two rows: the series at these times, and its change for each radian of phase."""
        return wave_at(time, self.frequency, self.coefficients, len(self.coefficients))


@kernel
def ridge_fit(
    time: np.ndarray,
    value: np.ndarray,
    steps: np.ndarray,
    frequency: float,
    order: int,
    stride: int,
    ridge: float,
) -> tuple[np.ndarray, float, int]:
    """Fit `order` harmonics, `stride` apart: the coefficients, the best log evidence, and its term count."""
    terms = 2 * order + 1
    matrix, states = np.zeros((terms + 1, terms + 1)), np.zeros(terms + 4)
    for first in range(0, len(time), BLOCK):
        part = value[first : first + BLOCK]
        rows = np.empty((terms + 1, len(part)))
        fill_harmonics(time[first : first + BLOCK], frequency, stride, rows[:terms])
        for i in range(len(part)):
            rows[terms, i] = part[i]
        whiten(rows, steps, first, states)
        add_products(rows, matrix)
    vector = matrix[terms, :terms].copy()
    start = max(matrix[terms, terms] - vector[0] ** 2 / matrix[0, 0], 1e-30)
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


@kernel(reorder=True)
def _frequency_step(
    time: np.ndarray,
    value: np.ndarray,
    steps: np.ndarray,
    frequency: float,
    coefficients: np.ndarray,
    sloped: int,
) -> tuple[np.ndarray, float, float]:
    """The residuals; the Gauss–Newton correction to the frequency, with the phase free; and its error."""
    left, sums, states = np.empty(len(time)), np.zeros((3, 3)), np.zeros(6)
    for first in range(0, len(time), BLOCK):
        times, values, lefts = time[first : first + BLOCK], value[first:], left[first:]
        wave, rows = wave_at(times, frequency, coefficients, sloped), np.empty((3, len(times)))
        for i in range(len(times)):
            lefts[i] = values[i] - wave[0, i]
        for i in range(len(times)):
            rows[0, i], rows[1, i], rows[2, i] = wave[1, i], wave[1, i] * times[i] * TWO_PI, lefts[i]
        whiten(rows, steps, first, states)
        add_products(rows, sums)
    inertia = sums[1, 1] - sums[1, 0] ** 2 / sums[0, 0]
    if not inertia > 0:
        return left, 0.0, np.inf
    step = (sums[2, 1] - sums[2, 0] * sums[1, 0] / sums[0, 0]) / inertia
    # The fit, and the lowered weights of outliers, hide about a tenth of the scatter.
    return left, step, math.sqrt(sums[2, 2] / max(0.9 * len(time) - 6, 1) / inertia)


@kernel
def fit_fourier(
    time: np.ndarray,
    value: np.ndarray,
    steps: np.ndarray,
    frequency: float,
    order: int,
    ridge: float,
    corrections: int,
) -> tuple[float, float, np.ndarray, np.ndarray, float]:
    """The fields of a `FourierFit` to points in time order, after up to `corrections` of the frequency.

    `steps` is the `whitener` of their noise, and `ridge` is as in `Noise`.
    """
    reach = 0.2 / (time[-1] - time[0])
    while True:
        coefficients, evidence, supported = ridge_fit(
            time, value, steps, frequency, order, np.int64(1), ridge
        )
        # Harmonics that only follow the noise would make the frequency seem surer than it is.
        left, step, error = _frequency_step(time, value, steps, frequency, coefficients, supported)
        if corrections == 0 or not abs(step) > 0.2 * error:
            return frequency, error, coefficients, left, evidence
        frequency += min(max(step, -reach, -frequency / 4), reach)
        corrections -= 1


def without_wave(
    time: np.ndarray, value: np.ndarray, steps: np.ndarray, frequency: float, order: int, ridge: float
) -> np.ndarray:
    """The values less what repeats at this frequency."""
    return FourierFit(*fit_fourier(time, value, steps, frequency, order, ridge, 0)).residual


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
