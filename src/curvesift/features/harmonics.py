"""Fourier series at a known frequency, and curves folded on it."""

import math

import numpy as np

from curvesift.compiled import kernel
from curvesift.features.numerics import TWO_PI, sincos, sort_with_order


@kernel(reorder=True)
def harmonic_basis(time: np.ndarray, frequency: float, order: int) -> np.ndarray:
    """Rows 1, cos θ, sin θ, cos 2θ, sin 2θ, … of shape (2 * order + 1, points). Subtract an epoch first."""
    basis = np.empty((2 * order + 1, len(time)))
    for i in range(len(time)):
        basis[0, i] = 1.0
        basis[2, i], basis[1, i] = sincos(time[i] * frequency)
    for k in range(2, order + 1):
        cosines, sines = basis[2 * k - 1], basis[2 * k]
        for i in range(len(time)):
            cosines[i] = basis[2 * k - 3, i] * basis[1, i] - basis[2 * k - 2, i] * basis[2, i]
        for i in range(len(time)):
            sines[i] = basis[2 * k - 2, i] * basis[1, i] + basis[2 * k - 3, i] * basis[2, i]
    return basis


@kernel(reorder=True)
def normal_equations(
    basis: np.ndarray, value: np.ndarray, weight: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The lower triangle and right-hand side of weighted least squares, ready for `solve_positive`."""
    terms = len(basis)
    matrix, vector = np.zeros((terms, terms)), np.empty(terms)
    for row in range(terms):
        for column in range(row + 2):
            other, total = basis[column] if column <= row else value, 0.0
            for i in range(len(value)):
                total += weight[i] * basis[row, i] * other[i]
            if column <= row:
                matrix[row, column] = total
            else:
                vector[row] = total
    return matrix, vector


@kernel(reorder=True)
def residuals(basis: np.ndarray, coefficients: np.ndarray, value: np.ndarray) -> np.ndarray:
    """The values less the fitted series."""
    left = value.copy()
    for term in range(len(basis)):
        coefficient = coefficients[term]
        for i in range(len(value)):
            left[i] -= coefficient * basis[term, i]
    return left


@kernel
def amplitude(coefficients: np.ndarray, harmonic: int) -> float:
    """Aₖ of the term Aₖ cos(kθ − φₖ)."""
    return math.hypot(coefficients[2 * harmonic - 1], coefficients[2 * harmonic])


@kernel
def relative_phase(coefficients: np.ndarray, harmonic: int) -> float:
    """φₖ − kφ₁ in [0, 2π), which does not depend on the epoch."""
    first = math.atan2(coefficients[2], coefficients[1])
    return (
        math.atan2(coefficients[2 * harmonic], coefficients[2 * harmonic - 1]) - harmonic * first
    ) % TWO_PI


@kernel
def folded(time: np.ndarray, value: np.ndarray, period: float) -> tuple[np.ndarray, np.ndarray]:
    """The phases from 0 to 1, sorted, and the values in that order."""
    phase = np.empty(len(time))
    for i in range(len(time)):
        phase[i] = time[i] / period - np.floor(time[i] / period)
    phase, order = sort_with_order(phase)
    ordered = np.empty(len(time))
    for i in range(len(time)):
        ordered[i] = value[order[i]]
    return phase, ordered
