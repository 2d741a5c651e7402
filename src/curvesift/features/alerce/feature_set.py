"""The `alerce` set: the feature table of Chaini et al. (2024), after Sánchez-Sáez et al. (2021)."""

import functools
from collections.abc import Sequence

import numpy as np

from curvesift.curves import LightCurves
from curvesift.features.alerce.folded import FOLD_FEATURES, HARMONIC_FEATURES, folded_features
from curvesift.features.alerce.mexican_hat import MEXICAN_HAT_FEATURES
from curvesift.features.alerce.period import BAND_PERIOD_FEATURES, JOINT_PERIOD_FEATURES, search_periods
from curvesift.features.alerce.unfolded import (
    FEWEST_POINTS,
    MEMORY_FEATURES,
    SIMPLE_FEATURES,
    TIME_SCALE_FEATURES,
    WALK_FEATURES,
    simple_features,
    time_scale_features,
)
from curvesift.features.base import Feature, FeatureSet, FeatureSettings, per_band

_PUBLISHED_LAST = ("Pvar", "ExcessVar", "SF_ML_amplitude", "SF_ML_gamma", "IAR_phi", "LinearTrend")


@functools.lru_cache
def describe(bands: tuple[str, ...]) -> Sequence[Feature]:
    """The columns in their published order: 53 for each band and 8 for all together."""
    iqr, *statistics = *SIMPLE_FEATURES, *MEMORY_FEATURES
    place = {name: index for index, name in enumerate(_PUBLISHED_LAST)}
    statistics.sort(key=lambda feature: (place.get(feature.name, -1), feature.name.lower()))
    blocks = (BAND_PERIOD_FEATURES, WALK_FEATURES, FOLD_FEATURES, HARMONIC_FEATURES, (iqr,))
    return [
        *per_band(MEXICAN_HAT_FEATURES, bands),
        *JOINT_PERIOD_FEATURES[:2],
        *(feature for block in blocks for feature in per_band(block, bands)),
        *JOINT_PERIOD_FEATURES[2:],
        *per_band(statistics, bands),
    ]


def compute(curves: LightCurves, settings: FeatureSettings) -> np.ndarray:
    return given_periods(curves, *search_periods(curves))


def given_periods(curves: LightCurves, joint: np.ndarray, band_periods: np.ndarray) -> np.ndarray:
    """All the columns, from the results of `search_periods`."""
    by_band = np.hstack(
        [
            band_periods,
            simple_features(curves),
            time_scale_features(curves),
            folded_features(curves, joint[:, 0]),
        ]
    )
    values = np.hstack([joint, by_band.reshape(len(curves), len(curves.bands) * by_band.shape[1])])
    return values[:, _published_order(curves.bands)]


@functools.cache
def _published_order(bands: tuple[str, ...]) -> list[int]:
    by_band = (
        *BAND_PERIOD_FEATURES,
        *SIMPLE_FEATURES,
        *TIME_SCALE_FEATURES,
        *FOLD_FEATURES,
        *HARMONIC_FEATURES,
    )
    computed = [*JOINT_PERIOD_FEATURES, *per_band(by_band, bands)]
    place = {feature.name: index for index, feature in enumerate(computed)}
    return [place[feature.name] for feature in describe(bands)]


FEATURE_SET = FeatureSet(
    "alerce",
    "magnitude",
    describe,
    compute,
    fewest_points=FEWEST_POINTS,
    chunk_points=5000,
    observational="(MHPS_non_zero|MHPS_PN_flag|Autocor_length|MaxSlope|Eta_e|Harmonics_chi|Mean)_.*",
)
