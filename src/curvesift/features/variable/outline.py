"""What a curve shows without a period. It is part of the `variable` set, and all that `sky` routes by."""

import math
from itertools import accumulate, chain, pairwise, starmap

import numpy as np

from curvesift.curves import LightCurves
from curvesift.features.base import Feature, FeatureSet, FeatureSettings
from curvesift.features.period_search.merged_series import FEWEST_POINTS, MergedSeries, series_of
from curvesift.features.variable import compile_ahead
from curvesift.features.variable.aperiodic import APERIODIC_FEATURES, aperiodic_features
from curvesift.features.variable.colours import COLOUR_FEATURES, colour_features
from curvesift.features.variable.distribution import STATISTIC_FEATURES, statistic_features
from curvesift.features.variable.microlensing import LENS_FEATURES, lens_features

_BLOCKS = (STATISTIC_FEATURES, APERIODIC_FEATURES, LENS_FEATURES, COLOUR_FEATURES)
OUTLINE_FEATURES = tuple(chain(*_BLOCKS))
_STATISTICS, _APERIODIC, _LENS, _COLOURS = starmap(slice, pairwise(accumulate(map(len, _BLOCKS), initial=0)))
_SAMPLING_FEATURES = (
    Feature("log_baseline", "dex", "Logarithm of the days from the first point to the last"),
    Feature("log_points", "dex", "Logarithm of the number of points"),
)


def fill_outline(
    series: MergedSeries, aligned: MergedSeries, bands: tuple[str, ...], out: np.ndarray
) -> None:
    """Fill `out`. `aligned` is the series as a period search left it, if there was one."""
    statistic_features(aligned.mag, aligned.error, aligned.weight, aligned.freedom, out[_STATISTICS])
    aperiodic_features(series.time, series.unclipped, series.error, out[_APERIODIC])
    lens_features(series.time, series.unclipped, series.weight, out[_LENS])
    out[_COLOURS] = colour_features(bands, aligned.wavelengths, aligned.levels)


def _compute(curves: LightCurves, settings: FeatureSettings) -> np.ndarray:
    compile_ahead.start()
    values = np.full((len(curves), len(OUTLINE_FEATURES) + len(_SAMPLING_FEATURES)), np.nan)
    for index, row in enumerate(values):
        if series := series_of(curves, index, settings):
            fill_outline(series, series, curves.bands, row)
            row[len(OUTLINE_FEATURES) :] = math.log10(series.baseline), math.log10(len(series.time))
    return values


FEATURE_SET = FeatureSet(
    name="outline",
    brightness="magnitude",
    describe=lambda bands: (*OUTLINE_FEATURES, *_SAMPLING_FEATURES),
    compute=_compute,
    fewest_points=FEWEST_POINTS,
    chunk_points=30_000,
)
