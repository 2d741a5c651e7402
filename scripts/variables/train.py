"""Train the built-in `variables` model from the public sets.

    python -m scripts.variables.train

It takes about ten minutes on two cores. Run it again whenever a `variable` feature changes.
"""

import logging
from dataclasses import replace

import numpy as np
import polars as pl

import curvesift as cs
from curvesift.features.variable.feature_set import FEATURE_SET, describe
from curvesift.models.builtin import BUILT_IN
from curvesift.models.inputs import Inputs
from curvesift.models.likelihoods import Likelihoods
from curvesift.models.period_rules import PeriodRules
from scripts.variables.classes import CLASSES, UNKNOWN
from scripts.variables.examples import training_table
from scripts.variables.observing import FEWEST_POINTS

# These follow the baseline rather than the star, or repeat another column.
_LEFT_OUT = {
    "log_cycles",
    "log_modulation_period",
    "period",
    "period_probability",
    "wave_amplitude",
    "phi21",
    "phi31",
    "phi41",
}
COLUMNS = tuple(feature for feature in describe(()) if feature.name not in _LEFT_OUT)
# Small trees keep the file small. The numbers of examples are the prior: rare classes should not win every
# doubtful star.
OPTIONS = {
    "model": "ensemble",
    "prior": "training",
    "group": "star",
    "boosting": {
        "rounds": 170,
        "learning_rate": 0.13,
        "max_depth": 7,
        "max_leaves": 20,
        "grow_policy": "lossguide",
        "min_child_weight": 1.0,
    },
}
_UNFAMILIAR_ABOVE, _UNCERTAIN_BELOW = 0.998, 0.6


def features_and_labels(table):
    table = table.with_row_index("object_id").with_columns(pl.col("object_id").cast(pl.Int64))
    labels = table.select("object_id", "label", "star", fold=pl.col("fold") % 2)
    return table.select("object_id", *(feature.name for feature in COLUMNS)), labels


def for_curves(model, table):
    """A model of the table's columns as one that takes light curves in any bands."""
    kinds = [CLASSES[name] for name in model.classes if name != UNKNOWN]
    rules = PeriodRules(
        np.array([kind.reading for kind in kinds]),
        *np.array([kind.periods for kind in kinds], float).T,
        np.array([kind.needs_period for kind in kinds]),
        np.array([name == "NONE" for name in model.classes if name != UNKNOWN]),
    )
    stars = dict(
        table.filter(pl.col("label") != UNKNOWN)
        .group_by("label")
        .agg(pl.col("star").n_unique())
        .sort("label")
        .rows()
    )
    return replace(
        model,
        inputs=Inputs(COLUMNS, "variable", fewest_points=FEWEST_POINTS, revision=FEATURE_SET.revision),
        period_rules=rules,
        last_is_unknown=True,
        likelihoods=Likelihoods.of_prior(
            np.array([np.mean(table["label"].to_numpy() == name) for name in model.classes[:-1]])
        ),
        name="variables",
        uncertain_below=_UNCERTAIN_BELOW,
        unfamiliar_above=_UNFAMILIAR_ABOVE,
        class_sizes=stars,
    )


def main():
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    model = for_curves(cs.train(*features_and_labels(training_table()), **OPTIONS), training_table())
    model.save(path := BUILT_IN["variables"])
    print(f"Wrote {path.stat().st_size / 1e6:.2f} MB to {path}. On held-out examples: {model.scores}")


if __name__ == "__main__":
    main()
