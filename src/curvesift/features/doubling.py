"""Whether the orbit of a binary is twice the period that fits."""

import math

import numpy as np

from curvesift.features.eclipses import EclipseFit
from curvesift.features.fourier_fit import FourierFit, ridge_fit, weighted_square
from curvesift.features.harmonics import amplitude, harmonic_basis, relative_phase
from curvesift.features.series import Series

_ODD_ROWS = np.array([0, 1, 2, 5, 6, 9, 10])


def uneven_evidence(series: Series, fit: FourierFit, ridge: float, independence: float) -> float:
    """The log evidence that alternate cycles differ: odd harmonics of half the frequency in the residuals."""
    basis = harmonic_basis(series.time, fit.frequency / 2, 5)[_ODD_ROWS]
    _, _, gain, cost = ridge_fit(basis, fit.residual, series.weight, 10 * ridge)
    return independence * gain - cost


def is_double_wave(series: Series, fit: FourierFit, ridge: float, independence: float) -> bool:
    first, period = amplitude(fit.coefficients, 1), 1 / fit.frequency
    ratio, phase = amplitude(fit.coefficients, 2) / first, relative_phase(fit.coefficients, 2)
    noise = 2 * weighted_square(fit.residual, series.weight) / len(series.time) ** 2 / first**2
    x, y = ratio * math.cos(phase), ratio * math.sin(phase)
    binary = _normal(x - 0.2, noise + 0.12**2) + _normal(y, noise + 0.03**2)
    single = _normal(x, noise + 0.15**2) + _normal(y, noise + 0.2**2)
    prior = np.interp(period, [0.09, 0.11, 0.2, 0.25, 1, 50], [-5, 2, 2, -1, -1, -6])
    return bool(binary - single + prior + max(uneven_evidence(series, fit, ridge, independence), -1) > 0)


def _normal(offset: float, variance: float) -> float:
    return -(offset**2 / variance + math.log(variance)) / 2


def is_twin_eclipse(series: Series, fit: EclipseFit) -> bool:
    noise = math.sqrt(weighted_square(fit.residual, series.weight) / len(series.time))
    seen = fit.secondary.depth * math.sqrt(0.7 * fit.secondary.points) > 4 * noise
    return not seen and fit.primary.depth < 0.8
