"""The `variable` features of how the magnitudes are spread, and how each follows the one before."""

import math

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.base import Feature, positions
from curvesift.features.statistics import chi_squared, cumulative_range
from curvesift.numerics.least_squares import residuals, weighted_fit
from curvesift.numerics.moments import moments, neighbour_correlation, weighted_square
from curvesift.numerics.sorting import median_deviation, quantile, sort

_TINY = 1e-9

STATISTIC_FEATURES = (
    Feature("scatter", "mag", "Weighted standard deviation, with lone outliers pulled in"),
    Feature("median_deviation", "mag", "Median absolute deviation"),
    Feature("log_range", "dex", "Logarithm of the range from the 5th to the 95th percentile"),
    Feature("log_chi2", "dex", "Logarithm of a constant's χ² for each degree of freedom"),
    Feature("skew", "", "Skewness, as asinh; positive when the star dips"),
    Feature("log_kurtosis", "dex", "Logarithm of the kurtosis; 0.48 for noise, 0.18 for a sinusoid"),
    Feature("tail_balance", "", "The faint 5% tail's reach less the bright one's, over their sum"),
    Feature("quartile_balance", "", "The faint quartile's reach less the bright one's, over their sum"),
    Feature("core_share", "", "Interquartile range over the range from the 5th to the 95th percentile"),
    Feature("memory", "", "Correlation of each magnitude with the next"),
    Feature("wander", "", "Range of the cumulative sum of standardised magnitudes"),
    Feature("trend_share", "", "Share of the variance in one slow rise or fall; near 1 for an outburst"),
)
_AT = positions(STATISTIC_FEATURES)


@kernel
def statistic_features(
    mag: np.ndarray, error: np.ndarray, weight: np.ndarray, freedom: int, out: np.ndarray
) -> None:
    ordered = sort(mag)
    centre, variance, third, fourth = moments(mag)
    bright, median, faint = quantile(ordered, 0.05), quantile(ordered, 0.5), quantile(ordered, 0.95)
    lower, upper = quantile(ordered, 0.25), quantile(ordered, 0.75)
    extent, core, variance = faint - bright + _TINY, upper - lower, variance + _TINY**2
    out[_AT.scatter] = math.sqrt(weighted_square(mag, weight) / len(mag))
    out[_AT.median_deviation] = median_deviation(ordered)
    out[_AT.log_range] = math.log10(extent)
    out[_AT.log_chi2] = math.log10(chi_squared(mag, error, median) / freedom + _TINY)
    out[_AT.skew] = math.asinh(third / variance**1.5)
    out[_AT.log_kurtosis] = math.log10(max(fourth / variance**2, 1.0))
    out[_AT.tail_balance] = (faint + bright - 2 * median) / extent
    out[_AT.quartile_balance] = (upper + lower - 2 * median) / (core + _TINY)
    out[_AT.core_share] = core / extent
    out[_AT.memory] = neighbour_correlation(mag - centre, weight)
    out[_AT.wander] = cumulative_range(mag, centre, variance)
    out[_AT.trend_share] = _trend_share(mag, weight, freedom)


@kernel
def _trend_share(mag: np.ndarray, weight: np.ndarray, freedom: int) -> float:
    """The adjusted R² of a cubic in the points' order; one in time would bend to a lone late point."""
    powers = np.ones((4, len(mag)))
    for power in range(1, 4):
        for i in range(len(mag)):
            powers[power, i] = powers[power - 1, i] * (i * (2 / len(mag)) - 1)
    coefficients, pivot = weighted_fit(powers, mag, weight)
    if pivot == 0:
        return np.nan
    left = weighted_square(residuals(powers, coefficients, mag), weight) / (freedom - 3)
    return max(1 - left * freedom / weighted_square(mag, weight), 0.0)
