"""The `alerce` set: the feature table of Chaini et al. (2024), after Sánchez-Sáez et al. (2021)."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtr, expit

from curvesift.compiled import kernel
from curvesift.curves import LightCurves
from curvesift.errors import InputError
from curvesift.features.alerce_period import BAND_PERIOD_FEATURES, JOINT_PERIOD_FEATURES, search_period
from curvesift.features.definition import Feature, FeatureSet, FeatureSettings, per_band
from curvesift.features.harmonics import (
    amplitude,
    folded,
    harmonic_basis,
    normal_equations,
    relative_phase,
    residuals,
)
from curvesift.features.mexican_hat import MEXICAN_HAT_FEATURES, mexican_hat
from curvesift.features.numerics import mean, moments, solve_positive, sort
from curvesift.features.statistics import (
    MOMENT_FEATURES,
    RANK_FEATURES,
    SEQUENCE_FEATURES,
    anderson_darling,
    chi_squared,
    cumulative_range,
    interquartile_range,
    moment_statistics,
    rank_statistics,
    sequence_statistics,
    von_neumann_ratio,
)
from curvesift.features.stochastic import damped_random_walk, irregular_autoregression
from curvesift.features.structure import STRUCTURE_FEATURES, structure_power_law

_ORDER = 7
_TERMS = 2 * _ORDER + 1
_FEWEST_FOR_STATISTICS = 6

_WALK = (
    Feature("GP_DRW_sigma", "mag²", "Long-term variance of a damped random walk"),
    Feature("GP_DRW_tau", "days", "Damping time of a damped random walk"),
)
_RANGE = (Feature("iqr", "mag", "Interquartile range, for any number of points"),)
_FOLD = (
    Feature("Psi_CS", "", "Range of the cumulative sum, folded at twice the period"),
    Feature("Psi_eta", "", "Von Neumann ratio, folded at twice the period"),
)
_HARMONICS = (
    *(Feature(f"Harmonics_mag_{k}", "mag", f"Amplitude of harmonic {k}") for k in range(1, _ORDER + 1)),
    *(
        Feature(f"Harmonics_phase_{k}", "rad", f"Phase of harmonic {k} against the first", circular=True)
        for k in range(2, _ORDER + 1)
    ),
    Feature("Harmonics_mse", "mag²", "Mean squared residual of the Fourier fit"),
    Feature("Harmonics_chi", "", "Reduced χ² of the Fourier fit, with 5 mag added to the errors"),
)
_STATISTICS = (
    Feature("AndersonDarling", "", "Departure from a normal distribution, squashed to between 0 and 1"),
    Feature("Pvar", "", "Probability that the scatter exceeds the errors"),
    Feature("IAR_phi", "", "Correlation after one day, from an irregular autoregression"),
    *MOMENT_FEATURES,
    *RANK_FEATURES,
    *SEQUENCE_FEATURES,
    *STRUCTURE_FEATURES,
)
_COMPUTED_BY_BAND = (*MEXICAN_HAT_FEATURES, *_WALK, *_RANGE, *_STATISTICS, *_FOLD, *_HARMONICS)
_STATISTICS_AT, _FOLD_AT, _HARMONICS_AT = (
    _COMPUTED_BY_BAND.index(block[0]) for block in (_STATISTICS, _FOLD, _HARMONICS)
)
_PUBLISHED_LAST = ("Pvar", "ExcessVar", "SF_ML_amplitude", "SF_ML_gamma", "IAR_phi", "LinearTrend")


def describe(bands: Sequence[str]) -> list[Feature]:
    """The columns in their published order: 53 for each band and 8 for all together."""
    place = {name: index for index, name in enumerate(_PUBLISHED_LAST)}
    statistics = sorted(_STATISTICS, key=lambda feature: (place.get(feature.name, -1), feature.name.lower()))
    return [
        *per_band(MEXICAN_HAT_FEATURES, bands),
        *JOINT_PERIOD_FEATURES[:2],
        *(
            f
            for block in (BAND_PERIOD_FEATURES, _WALK, _FOLD, _HARMONICS, _RANGE)
            for f in per_band(block, bands)
        ),
        *JOINT_PERIOD_FEATURES[2:],
        *per_band(statistics, bands),
    ]


def compute(curves: LightCurves, settings: FeatureSettings) -> np.ndarray:
    if settings.min_period or settings.max_period:
        raise InputError("the alerce features always search 0.045 to 500 days: leave the period range unset")
    return given_periods(curves, *search_periods(curves))


def given_periods(curves: LightCurves, joint: np.ndarray, periods: np.ndarray) -> np.ndarray:
    """All the columns, from the results of `search_periods`."""
    by_band = _band_features(curves, joint[:, 0])
    computed = [
        *JOINT_PERIOD_FEATURES,
        *per_band(BAND_PERIOD_FEATURES, curves.bands),
        *per_band(_COMPUTED_BY_BAND, curves.bands),
    ]
    place = {feature.name: index for index, feature in enumerate(computed)}
    values = np.hstack([joint, periods, by_band])
    return values[:, [place[feature.name] for feature in describe(curves.bands)]]


def search_periods(curves: LightCurves) -> tuple[np.ndarray, np.ndarray]:
    """Each object's joint period features, and those of its bands side by side."""
    bands = len(curves.bands)
    joint = np.full((len(curves), len(JOINT_PERIOD_FEATURES)), np.nan)
    by_band = np.full((len(curves), bands * len(BAND_PERIOD_FEATURES)), np.nan)
    for i in range(len(curves)):
        offsets = curves.offsets[i * bands : (i + 1) * bands + 1]
        search_period(
            offsets, curves.time, curves.value, curves.error, joint[i], by_band[i].reshape(bands, -1)
        )
    return joint, by_band


def _band_features(curves: LightCurves, periods: np.ndarray) -> np.ndarray:
    """The rest of the features, band after band, given each object's period."""
    counts = curves.counts.ravel()
    values = np.full((len(counts), len(_COMPUTED_BY_BAND)), np.nan)
    _fill_unfolded(curves.offsets, curves.time, curves.value, curves.error, values)
    values[:, _STATISTICS_AT] = expit(10 * (values[:, _STATISTICS_AT] - 0.3))
    values[:, _STATISTICS_AT + 1] = chdtr(counts - 1, values[:, _STATISTICS_AT + 1])

    for run, period in enumerate(np.repeat(periods, len(curves.bands))):
        if counts[run] and np.isfinite(period):
            rows = np.s_[curves.offsets[run] : curves.offsets[run + 1]]
            _fill_folded(curves.time[rows], curves.value[rows], curves.error[rows], period, values[run])
    return values.reshape(len(curves), len(curves.bands) * len(_COMPUTED_BY_BAND))


@kernel
def _fill_unfolded(
    offsets: np.ndarray, times: np.ndarray, mags: np.ndarray, errors: np.ndarray, out: np.ndarray
) -> None:
    for run in range(len(out)):
        start, stop = offsets[run], offsets[run + 1]
        if start == stop:
            continue
        time, mag, error = times[start:stop], mags[start:stop], errors[start:stop]
        ordered = sort(mag)
        always = (
            *mexican_hat(time, mag, error),
            *damped_random_walk(time, mag, error),
            interquartile_range(ordered),
        )
        for k in range(len(always)):
            out[run, k] = always[k]
        if len(mag) < _FEWEST_FOR_STATISTICS:
            continue
        statistics = (
            anderson_darling(ordered),
            chi_squared(mag, error, mean(mag)),
            irregular_autoregression(time, mag, error),
            *moment_statistics(mag, error),
            *rank_statistics(ordered),
            *sequence_statistics(time, mag),
            *structure_power_law(time, mag, error),
        )
        for k in range(len(statistics)):
            out[run, _STATISTICS_AT + k] = statistics[k]


def _fill_folded(
    time: np.ndarray, mag: np.ndarray, error: np.ndarray, period: float, out: np.ndarray
) -> None:
    out[_FOLD_AT:_HARMONICS_AT] = _fold_statistics(time, mag, period)
    padded = error + 0.01
    basis = harmonic_basis(time - time[0], 1 / period, _ORDER)
    matrix, coefficients = normal_equations(basis, mag - mag[0], padded**-2)
    if len(mag) > _TERMS and solve_positive(matrix, coefficients) > 1e-3:
        coefficients[0] += mag[0]
    else:
        coefficients = np.linalg.lstsq((basis / padded).T, mag / padded, rcond=1e-15)[0]
    _fill_harmonics(coefficients, residuals(basis, coefficients, mag), error, out[_HARMONICS_AT:])


@kernel
def _fold_statistics(time: np.ndarray, mag: np.ndarray, period: float) -> tuple[float, float]:
    centre, variance, _, _ = moments(mag)
    if len(mag) < 3 or not variance > 0:
        return np.nan, np.nan
    _, ordered = folded(time, mag, 2 * period)
    return cumulative_range(ordered, centre, variance), von_neumann_ratio(ordered, variance)


@kernel
def _fill_harmonics(coefficients: np.ndarray, left: np.ndarray, error: np.ndarray, out: np.ndarray) -> None:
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


FEATURE_SET = FeatureSet(
    "alerce", "magnitude", describe, compute, fewest_points=_FEWEST_FOR_STATISTICS, chunk_points=5000
)
