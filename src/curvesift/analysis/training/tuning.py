"""The boosting parameters that a fit chooses among."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np

# The PLAsTiCC report's final choice, with XGBoost's defaults for all that it left alone.
REPORT_PARAMETERS = {
    "rounds": 500,
    "max_depth": 5,
    "gamma": 1.5,
    "learning_rate": 0.3,
    "max_bin": 256,
    "colsample_bytree": 1.0,
    "colsample_bynode": 1.0,
    "subsample": 1.0,
    "min_child_weight": 1.0,
    "max_delta_step": 0.0,
}
# Augmented copies are many and alike, so coarser bins and smaller samples are enough.
_OF_A_SET: dict[str | None, Mapping[str, float]] = {
    "aggregates": REPORT_PARAMETERS,
    "transient": {"max_bin": 32, "stage_share": 0.25, "stage_rounds": 8},
}
SEARCHED = {"gamma": (0.5, 1.0, 1.5, 2.0, 5.0), "max_depth": (3, 4, 5), "rounds": (100, 250, 500)}
DRAWS = 5


def candidates(
    feature_set: str | None, tune: bool, given: Mapping[str, float | str]
) -> tuple[dict[str, Any], ...]:
    """Changes to the default parameters: the feature set's own and, to tune, draws from the report's grid."""
    usual = {**_OF_A_SET.get(feature_set, {}), **given}
    grid = [dict(zip(SEARCHED, values, strict=True)) for values in product(*SEARCHED.values())]
    drawn = np.random.default_rng(0).permutation(len(grid))[: DRAWS if tune else 0]
    return usual, *(usual | grid[at] for at in drawn)
