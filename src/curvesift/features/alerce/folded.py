"""The `alerce` features that depend on the period: the Fourier series and the folded statistics."""

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.curves import LightCurves
from curvesift.features.base import Feature
from curvesift.features.statistics import cumulative_range, von_neumann_ratio
from curvesift.numerics.harmonics import amplitude, fill_harmonics, folded, relative_phase
from curvesift.numerics.least_squares import residuals, weighted_fit
from curvesift.numerics.moments import moments

_ORDER = 7
_TERMS = 2 * _ORDER + 1
# The normal equations square the condition number, so a poorly covered fold is left to the SVD.
_SMALLEST_PIVOT = 1e-3

FOLD_FEATURES = (
    Feature("Psi_CS", "", "Range of the cumulative sum, folded at twice the period"),
    Feature("Psi_eta", "", "Von Neumann ratio, folded at twice the period"),
)
HARMONIC_FEATURES = (
    *(Feature(f"Harmonics_mag_{k}", "mag", f"Amplitude of harmonic {k}") for k in range(1, _ORDER + 1)),
    *(
        Feature(f"Harmonics_phase_{k}", "rad", f"Phase of harmonic {k} against the first", circular=True)
        for k in range(2, _ORDER + 1)
    ),
    Feature("Harmonics_mse", "mag²", "Mean squared residual of the Fourier fit"),
    Feature("Harmonics_chi", "", "Reduced χ² of the Fourier fit, with 5 mag added to the errors"),
)


def folded_features(curves: LightCurves, periods: np.ndarray) -> np.ndarray:
    """`FOLD_FEATURES`, then `HARMONIC_FEATURES`, with a row for each band of each object."""
    values = np.full((curves.counts.size, len(FOLD_FEATURES) + len(HARMONIC_FEATURES)), np.nan)
    for run in np.flatnonzero((curves.counts > 0) & np.isfinite(periods)[:, None]):
        rows, period = np.s_[curves.offsets[run] : curves.offsets[run + 1]], periods[run // len(curves.bands)]
        time, mag, error = curves.time[rows], curves.value[rows], curves.error[rows]
        values[run, : len(FOLD_FEATURES)] = _fold_statistics(time, mag, period)
        basis = np.empty((_TERMS, len(time)))
        fill_harmonics(time - time[0], 1 / period, 1, basis)
        coefficients = _fit_series(basis, mag, error + 0.01)
        _describe_series(
            coefficients, residuals(basis, coefficients, mag), error, values[run, len(FOLD_FEATURES) :]
        )
    return values


def _fit_series(basis: np.ndarray, mag: np.ndarray, error: np.ndarray) -> np.ndarray:
    if len(mag) > _TERMS:
        coefficients, pivot = weighted_fit(basis, mag - mag[0], error**-2)
        if pivot > _SMALLEST_PIVOT:
            coefficients[0] += mag[0]
            return coefficients
    return np.linalg.lstsq((basis / error).T, mag / error, rcond=1e-15)[0]


@kernel
def _fold_statistics(time: np.ndarray, mag: np.ndarray, period: float) -> tuple[float, float]:
    centre, variance, _, _ = moments(mag)
    if len(mag) < 3 or not variance > 0:
        return np.nan, np.nan
    _, ordered = folded(time, mag, 2 * period)
    return cumulative_range(ordered, centre, variance), von_neumann_ratio(ordered, variance)


@kernel
def _describe_series(coefficients: np.ndarray, left: np.ndarray, error: np.ndarray, out: np.ndarray) -> None:
    for k in range(1, _ORDER + 1):
        out[k - 1] = amplitude(coefficients, k)
    for k in range(2, _ORDER + 1):
        out[_ORDER + k - 2] = relative_phase(coefficients, k)
    squares = chi2 = 0.0
    for i in range(len(left)):
        squares += left[i] ** 2
        chi2 += (left[i] / (error[i] + 5.01)) ** 2
    out[-2] = squares / len(left)
    out[-1] = chi2 / (len(left) - _TERMS) if len(left) > _TERMS else np.nan
