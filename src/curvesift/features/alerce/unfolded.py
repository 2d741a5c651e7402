"""The `alerce` features that need no period. Each function gives a row for each band of each object."""

import numpy as np
from scipy.special import chdtr, expit

from curvesift._utils.jit import kernel
from curvesift.curves import LightCurves
from curvesift.features.alerce.mexican_hat import MEXICAN_HAT_FEATURES, mexican_hat
from curvesift.features.alerce.normality import anderson_darling
from curvesift.features.alerce.structure_function import STRUCTURE_FEATURES, structure_power_law
from curvesift.features.base import Feature, positions
from curvesift.features.statistics import (
    MOMENT_FEATURES,
    RANK_FEATURES,
    SEQUENCE_FEATURES,
    chi_squared,
    interquartile_range,
    moment_statistics,
    rank_statistics,
    sequence_statistics,
)
from curvesift.numerics.moments import mean
from curvesift.numerics.random_walk import damped_random_walk, irregular_autoregression

FEWEST_POINTS = 6

SIMPLE_FEATURES = (
    Feature("iqr", "mag", "Interquartile range, for any number of points"),
    Feature("AndersonDarling", "", "Departure from a normal distribution, squashed to between 0 and 1"),
    Feature("Pvar", "", "Probability that the scatter exceeds the errors"),
    *MOMENT_FEATURES,
    *RANK_FEATURES,
    *SEQUENCE_FEATURES,
)
_AT = positions(SIMPLE_FEATURES)
_MOMENTS, _RANKS, _SEQUENCE = (
    SIMPLE_FEATURES.index(one[0]) for one in (MOMENT_FEATURES, RANK_FEATURES, SEQUENCE_FEATURES)
)


def simple_features(curves: LightCurves) -> np.ndarray:
    """`SIMPLE_FEATURES`."""
    counts, ordered = curves.counts.ravel(), curves.value.copy()
    # NumPy sorts with vector instructions, several times faster than a kernel can.
    edges = curves.offsets.tolist()
    for run in np.flatnonzero(counts > 1).tolist():
        ordered[edges[run] : edges[run + 1]].sort()
    values = np.full((len(counts), len(SIMPLE_FEATURES)), np.nan)
    _fill_simple(curves.offsets, curves.time, curves.value, curves.error, ordered, values)
    values[:, _AT.AndersonDarling] = expit(10 * (values[:, _AT.AndersonDarling] - 0.3))
    values[:, _AT.Pvar] = chdtr(counts - 1, values[:, _AT.Pvar])
    return values


@kernel
def _fill_simple(
    offsets: np.ndarray,
    times: np.ndarray,
    mags: np.ndarray,
    errors: np.ndarray,
    sorted_mags: np.ndarray,
    out: np.ndarray,
) -> None:
    for run in range(len(out)):
        rows = slice(offsets[run], offsets[run + 1])
        mag, error, ordered = mags[rows], errors[rows], sorted_mags[rows]
        out[run, _AT.iqr] = interquartile_range(ordered)
        if len(mag) >= FEWEST_POINTS:
            out[run, _AT.AndersonDarling] = anderson_darling(ordered)
            out[run, _AT.Pvar] = chi_squared(mag, error, mean(mag))
            moment_statistics(mag, error, out[run, _MOMENTS:])
            rank_statistics(ordered, out[run, _RANKS:])
            sequence_statistics(times[rows], mag, out[run, _SEQUENCE:])


WALK_FEATURES = (
    Feature("GP_DRW_sigma", "mag²", "Long-term variance of a damped random walk"),
    Feature("GP_DRW_tau", "days", "Damping time of a damped random walk"),
)
MEMORY_FEATURES = (
    *STRUCTURE_FEATURES,
    Feature("IAR_phi", "", "Correlation after one day, from an irregular autoregression"),
)
TIME_SCALE_FEATURES = (*MEXICAN_HAT_FEATURES, *WALK_FEATURES, *MEMORY_FEATURES)


def time_scale_features(curves: LightCurves) -> np.ndarray:
    """`TIME_SCALE_FEATURES`."""
    counts, split = curves.counts.ravel(), -len(MEMORY_FEATURES)
    values = np.full((len(counts), len(TIME_SCALE_FEATURES)), np.nan)
    for run in np.flatnonzero(counts):
        rows = np.s_[curves.offsets[run] : curves.offsets[run + 1]]
        band = curves.time[rows], curves.value[rows], curves.error[rows]
        values[run, :split] = *mexican_hat(*band), *damped_random_walk(*band)
        if counts[run] >= FEWEST_POINTS:
            values[run, split:] = *structure_power_law(*band), irregular_autoregression(*band)
    return values
