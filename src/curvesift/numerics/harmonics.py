"""Fourier series at a known frequency, and curves folded on it."""

import math

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.numerics.least_squares import BLOCK
from curvesift.numerics.sorting import sort_with_order
from curvesift.numerics.vector_math import TWO_PI, sincos


@kernel(reorder=True)
def fill_harmonics(time: np.ndarray, frequency: float, stride: int, basis: np.ndarray) -> None:
    """Fill the rows with 1, cos θ, sin θ, then each `stride`th harmonic (1 or 2). Subtract an epoch first."""
    count = len(time)
    for i in range(count):
        basis[0, i] = 1.0
    for i in range(count):
        basis[2, i], basis[1, i] = sincos(time[i] * frequency)
    turn_cosines, turn_sines = basis[1].copy(), basis[2].copy()
    for i in range(count if stride == 2 else 0):
        turn_cosines[i] = basis[1, i] * basis[1, i] - basis[2, i] * basis[2, i]
        turn_sines[i] = 2 * basis[1, i] * basis[2, i]
    for row in range(3, len(basis) - 1, 2):
        cosines, sines, last_cosines, last_sines = basis[row], basis[row + 1], basis[row - 2], basis[row - 1]
        for i in range(count):
            cosines[i] = last_cosines[i] * turn_cosines[i] - last_sines[i] * turn_sines[i]
        for i in range(count):
            sines[i] = last_sines[i] * turn_cosines[i] + last_cosines[i] * turn_sines[i]


@kernel(reorder=True)
def wave_at(time: np.ndarray, frequency: float, coefficients: np.ndarray, sloped: int) -> np.ndarray:
    """Two rows: the series, and the change of its first `sloped` terms for each radian of phase."""
    out = np.zeros((2, len(time)))
    for start in range(0, len(time), BLOCK):
        part = time[start : start + BLOCK]
        basis, curve, slope = np.empty((len(coefficients), len(part))), out[0][start:], out[1][start:]
        fill_harmonics(part, frequency, np.int64(1), basis)
        for row in range(len(basis)):
            height, harmonic = coefficients[row], (row + 1) // 2
            for i in range(len(part)):
                curve[i] += height * basis[row, i]
            if 0 < row < sloped:
                rate = harmonic * (coefficients[row + 1] if row % 2 else -coefficients[row - 1])
                for i in range(len(part)):
                    slope[i] += rate * basis[row, i]
    return out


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
