"""Fitting boosted trees with XGBoost."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import xgboost

from curvesift.distance.calibration import fit_sharpness
from curvesift.models.folds import stratified_folds
from curvesift.models.trees import BoostedTrees, single_precision
from curvesift.threads import thread_count

PARAMETERS = {
    "rounds": 400,
    "learning_rate": 0.15,
    "max_depth": 5,
    "max_bin": 64,
    "colsample_bytree": 0.4,
    "subsample": 0.8,
    "min_child_weight": 0.5,
}
_PATIENCE = 15
_ROUNDS_UNCHECKED = 50


def fit_boosted(
    X: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    parents: np.ndarray,
    changes: Mapping[str, Any],
) -> BoostedTrees:
    """Fit trees whose number and calibration come from a held-out fifth of these rows.

    Rows with the same parent are held out together. `changes` replaces some of `PARAMETERS`.
    """
    parameters = {
        **PARAMETERS,
        **changes,
        "objective": "multi:softprob",
        "num_class": int(codes.max()) + 1,
        "nthread": thread_count(),
    }
    rounds, sharpness = parameters.pop("rounds"), 1.0
    rows = single_precision(X)

    def matrix(chosen: Any, reference: Any = None) -> xgboost.DMatrix:
        options = {"max_bin": parameters["max_bin"], "nthread": thread_count(), "ref": reference}
        return xgboost.QuantileDMatrix(rows[chosen], codes[chosen], weight=weights[chosen], **options)

    held = stratified_folds(codes, 5, parents) == 0
    held &= np.isin(codes, codes[~held])
    if held.any():
        inner = matrix(~held)
        check = matrix(held, inner)
        trial = xgboost.train(
            parameters,
            inner,
            rounds,
            evals=[(check, "held")],
            early_stopping_rounds=_PATIENCE,
            verbose_eval=False,
        )
        rounds = trial.best_iteration + 1
        margins = trial[:rounds].inplace_predict(rows[held], predict_type="margin")
        sharpness = fit_sharpness(-margins.astype(np.float64), codes[held], weights[held])[0]
    else:
        rounds = min(rounds, _ROUNDS_UNCHECKED)
    return flattened(xgboost.train(parameters, matrix(np.s_[:]), rounds), sharpness)


def flattened(booster: xgboost.Booster, sharpness: float) -> BoostedTrees:
    """XGBoost's trees as flat arrays, each numbered breadth first."""
    learner = json.loads(booster.save_raw("json"))["learner"]
    roots, depths = [], []
    nodes: list[tuple[int, float, int, bool, float]] = []
    importance = np.zeros(booster.num_features())
    for tree in learner["gradient_booster"]["model"]["trees"]:
        root, waiting = len(nodes), [(0, 0)]
        for node, depth in waiting:
            feature, condition = tree["split_indices"][node], tree["split_conditions"][node]
            if tree["left_children"][node] < 0:
                nodes.append((0, np.nan, len(nodes), False, condition))
                continue
            nodes.append((feature, condition, root + len(waiting), not tree["default_left"][node], 0.0))
            waiting += [(tree["left_children"][node], depth + 1), (tree["right_children"][node], depth + 1)]
            importance[feature] += tree["loss_changes"][node]
        roots.append(root)
        depths.append(waiting[-1][1])
    feature, threshold, left, missing_right, leaf = zip(*nodes, strict=True)
    return BoostedTrees(
        np.array(roots, np.uint32),
        np.array(depths, np.uint32),
        np.array(feature, np.uint32),
        np.array(threshold, np.float32),
        np.array(left, np.uint32),
        np.array(missing_right),
        np.array(leaf, np.float32),
        np.array(json.loads(learner["learner_model_param"]["base_score"]), np.float64),
        sharpness,
        importance / (importance.sum() or 1),
        bytes(booster.save_raw("ubj")),
    )
