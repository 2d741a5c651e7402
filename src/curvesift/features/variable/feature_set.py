"""The `variable` set: the physical period, the shape of the cycle, what it leaves, and robust statistics."""

import functools
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from curvesift.curves import LightCurves
from curvesift.features.base import Feature, FeatureSet, FeatureSettings, in_order, per_band, positions
from curvesift.features.period_search.merged_series import MergedSeries, series_of
from curvesift.features.period_search.search import PeriodFit, search
from curvesift.features.variable import compile_ahead
from curvesift.features.variable.catalogue import (
    STAR_COLUMNS,
    describe_catalogue,
    period_columns,
    rests_on_rounding,
)
from curvesift.features.variable.outline import OUTLINE_FEATURES, fill_outline
from curvesift.features.variable.periodic import (
    CYCLE_FEATURES,
    cycle_features,
)
from curvesift.numerics.sorting import quantile, sort

_FEWEST_FOR_A_CLASS, _LIKELY = 10, 0.5
_OBSERVATIONAL = (
    "(level|error|lens|structure|like|step|drift)_.*|.*_(count|duration|company|spread|odds|strength|memory|lead)"
    "|log_(cycles|chi2|rival_period|modulation_period|step)|significance|memory|wander|red_share|residual_excess"
    "|brightness|period_probability|asymmetry_significance|uneven_evidence"
)

_BAND_FREE = (*OUTLINE_FEATURES, *CYCLE_FEATURES)
_AT, _CYCLE = positions(OUTLINE_FEATURES), slice(len(OUTLINE_FEATURES), len(_BAND_FREE))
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
    compile_ahead.start()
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
    if found := search(series):
        scales, values = found.bands.scales, cycle_features(found)
        row[_CYCLE], height = in_order(CYCLE_FEATURES, values), values["wave_amplitude"]
    fill_outline(series, found.series if found else series, bands, row)
    series = found.series if found else series
    own = {"level": series.levels, "error": np.array(errors), "amplitude": height * scales}
    by_band = np.array(in_order(_BAND_FEATURES, own)).T.ravel()
    row[len(_BAND_FREE) :] = np.concatenate([by_band, -np.diff(series.levels), scales[:-1] / scales[1:]])
    return found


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
