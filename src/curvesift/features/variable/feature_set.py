"""The `variable` set: the physical period, the shape of the cycle, what it leaves, and robust statistics."""

import functools
import math
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise, starmap

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.curves import LightCurves
from curvesift.features.base import Feature, FeatureSet, FeatureSettings, in_order, per_band, positions
from curvesift.features.period_search.merged_series import MergedSeries, series_of
from curvesift.features.period_search.search import PeriodFit, search
from curvesift.features.statistics import chi_squared, cumulative_range
from curvesift.features.variable.aperiodic import APERIODIC_FEATURES, aperiodic_features
from curvesift.features.variable.catalogue import (
    STAR_COLUMNS,
    describe_catalogue,
    period_columns,
    rests_on_rounding,
)
from curvesift.features.variable.colours import COLOUR_FEATURES, colour_features
from curvesift.features.variable.microlensing import LENS_FEATURES, lens_features
from curvesift.features.variable.periodic import (
    CYCLE_FEATURES,
    cycle_features,
)
from curvesift.numerics.least_squares import residuals, weighted_fit
from curvesift.numerics.moments import moments, neighbour_correlation, weighted_square
from curvesift.numerics.sorting import median_deviation, quantile, sort

_TINY = 1e-9
_FEWEST_FOR_A_CLASS, _LIKELY = 10, 0.5
_OBSERVATIONAL = (
    "(level|error|lens|structure|like|step|drift)_.*|.*_(count|duration|company|spread|odds|strength|memory|lead)"
    "|log_(cycles|chi2|rival_period|modulation_period|step)|significance|memory|wander|red_share|residual_excess"
    "|period_probability|asymmetry_significance|uneven_evidence"
)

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
_BLOCKS = (STATISTIC_FEATURES, CYCLE_FEATURES, APERIODIC_FEATURES, LENS_FEATURES, COLOUR_FEATURES)
_BAND_FREE = tuple(chain(*_BLOCKS))
_STATISTICS, _CYCLE, _APERIODIC, _LENS, _COLOURS = starmap(
    slice, pairwise(accumulate(map(len, _BLOCKS), initial=0))
)
_BAND_FEATURES = (
    Feature("level", "mag", "Typical magnitude"),
    Feature("error", "mag", "Median stated error"),
    Feature("amplitude", "mag", "Height of the wave"),
)


@functools.lru_cache
def describe(bands: tuple[str, ...]) -> Sequence[Feature]:
    """The band-free columns; then each band's; then those of each band and the next."""
    pairs = list(pairwise(bands))
    return [
        *_BAND_FREE,
        *per_band(_BAND_FEATURES, bands),
        *(Feature(f"colour_{a}_{b}", "mag", f"Colour {a} − {b}") for a, b in pairs),
        *(Feature(f"amplitude_ratio_{a}_{b}", "", f"Amplitude in {a} over that in {b}") for a, b in pairs),
    ]


def compute(curves: LightCurves, settings: FeatureSettings) -> np.ndarray:
    """The features of each object, which are NaN if it has too few points, and then its catalogue."""
    width, bands = len(describe(curves.bands)), len(curves.bands)
    values = np.full((len(curves), width + len(STAR_COLUMNS) + bands), np.nan)
    counts, resolutions = curves.counts.ravel(), curves.metadata_values("time_resolution")
    with np.errstate(invalid="ignore"):
        totals = np.bincount(np.repeat(np.arange(len(counts)), counts), curves.value, len(counts))
        values[:, -bands:] = (totals / counts).reshape(-1, bands)
    for index, row in enumerate(values):
        if not (series := series_of(curves, index, settings)):
            continue
        if found := _fill(series, curves.bands, row[:width]):
            doubtful = rests_on_rounding(found, row[_AT.memory], resolutions[index])
            row[width:-bands] = in_order(STAR_COLUMNS, period_columns(found) | {"_doubtful": doubtful})
            if found.probability > _LIKELY:
                # Over the whole cycle, however the points fell on it.
                means = found.series.levels + found.bands.scales * found.wave.coefficients[0]
                row[-bands:] = np.where(np.isnan(means), row[-bands:], means)
    return values


def _fill(series: MergedSeries, bands: tuple[str, ...], row: np.ndarray) -> PeriodFit | None:
    errors = [quantile(sort(series.error[series.band == band]), 0.5) for band in range(len(bands))]
    scales, height = np.full(len(bands), np.nan), np.nan
    aperiodic_features(series.time, series.unclipped, series.error, row[_APERIODIC])
    lens_features(series.time, series.unclipped, series.weight, row[_LENS])
    if found := search(series):
        series, scales, values = found.series, found.bands.scales, cycle_features(found)
        row[_CYCLE], height = in_order(CYCLE_FEATURES, values), values["wave_amplitude"]
    _statistics(series.mag, series.error, series.weight, series.freedom, row[_STATISTICS])
    row[_COLOURS] = colour_features(bands, series.wavelengths, series.levels)
    own = {"level": series.levels, "error": np.array(errors), "amplitude": height * scales}
    by_band = np.array(in_order(_BAND_FEATURES, own)).T.ravel()
    row[len(_BAND_FREE) :] = np.concatenate([by_band, -np.diff(series.levels), scales[:-1] / scales[1:]])
    return found


@kernel
def _statistics(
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


FEATURE_SET = FeatureSet(
    "variable",
    "magnitude",
    describe,
    compute,
    fewest_points=_FEWEST_FOR_A_CLASS,
    chunk_points=3000,
    takes_period_range=True,
    revision=2,
    catalogue=describe_catalogue,
    observational=_OBSERVATIONAL,
)
