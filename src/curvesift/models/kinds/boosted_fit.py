"""Fitting boosted trees with XGBoost."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import xgboost

from curvesift._utils.ragged import offsets_from
from curvesift._utils.threads import openmp_threads
from curvesift.distance._core.calibration import fit_sharpness
from curvesift.distance._core.sample import stratified_folds
from curvesift.models.kinds.trees import BoostedTrees, single_precision

PARAMETERS = {
    "rounds": 300,
    "max_depth": 6,
    "gamma": 0.0,
    "learning_rate": 0.15,
    "max_bin": 64,
    "colsample_bytree": 0.4,
    "colsample_bynode": 0.3,
    "subsample": 0.7,
    "min_child_weight": 0.2,
    "max_delta_step": 1.0,
}
# A trial only has to find when to stop and how sure to be, so it takes longer steps than the final fit.
_TRIAL_RATE = 0.3
# The rounds of patience are kept: the loss turns upwards through overconfidence, which calibration undoes,
# while the classes are still being told apart better.
_PATIENCE, _LEAST_GAIN = 20, 3e-4
_ROUNDS_UNCHECKED = 50
# The least number of features offered at a split, so that a narrow table is not sampled down to one.
_FEWEST_OFFERED = 8


class _Trial(NamedTuple):
    loss: float
    sharpness: float
    parameters: dict[str, Any]


@openmp_threads()
def fit_boosted(
    X: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    parents: np.ndarray,
    candidates: Sequence[Mapping[str, Any]],
) -> BoostedTrees:
    """Fit trees whose settings, number and calibration come from a held-out fifth of these rows.

    Rows with the same parent are held out together. Each candidate replaces some of `PARAMETERS`; they
    share the first one's `max_bin`.
    """
    rows, settings = (
        single_precision(X),
        [_for_width(PARAMETERS | dict(one), X.shape[1]) for one in candidates],
    )
    classes = int(codes.max()) + 1
    # Calibration tempers only the evidence, so that trees that know nothing still give the prior.
    shares = np.log(np.bincount(codes, weights))
    prior = shares - shares.mean()

    def matrix(chosen: Any, reference: Any = None) -> xgboost.DMatrix:
        options = {"max_bin": settings[0]["max_bin"], "ref": reference}
        return xgboost.QuantileDMatrix(rows[chosen], codes[chosen], weight=weights[chosen], **options)

    def tried(parameters: dict[str, Any]) -> _Trial:
        speed = max(_TRIAL_RATE / parameters["learning_rate"], 1)
        hurried = {
            "learning_rate": parameters["learning_rate"] * speed,
            "rounds": int(parameters["rounds"] / speed),
        }
        stop = xgboost.callback.EarlyStopping(rounds=_PATIENCE, min_delta=_LEAST_GAIN)
        booster = _boost(parameters | hurried, classes, inner, evals=[(check, "held")], callbacks=[stop])
        margins = booster.inplace_predict(rows[held], predict_type="margin").astype(np.float64)
        sharpness, loss = fit_sharpness(prior - margins, codes[held], weights[held], prior)
        return _Trial(loss, sharpness, parameters | {"rounds": round(booster.num_boosted_rounds() * speed)})

    held = stratified_folds(codes, 5, parents) == 0
    held &= np.isin(codes, codes[~held])
    if held.any():
        inner = matrix(~held)
        check = matrix(held, inner)
        best = min(map(tried, settings), key=lambda trial: trial.loss)
    else:
        best = _Trial(np.nan, 1.0, settings[0] | {"rounds": _ROUNDS_UNCHECKED})
    return flattened(
        _boost(best.parameters, classes, matrix(np.s_[:])), best.sharpness, prior, best.parameters
    )


def _for_width(parameters: dict[str, Any], features: int) -> dict[str, Any]:
    by_tree = max(parameters["colsample_bytree"], min(2 * _FEWEST_OFFERED / features, 1.0))
    by_node = max(parameters["colsample_bynode"], min(_FEWEST_OFFERED / (by_tree * features), 1.0))
    return parameters | {"colsample_bytree": by_tree, "colsample_bynode": by_node}


def _boost(
    parameters: dict[str, Any], classes: int, matrix: xgboost.DMatrix, **options: Any
) -> xgboost.Booster:
    settings = parameters | {"objective": "multi:softprob", "num_class": classes}
    rounds = settings.pop("rounds")
    return xgboost.train(settings, matrix, rounds, verbose_eval=False, **options)


def flattened(
    booster: xgboost.Booster, sharpness: float, prior: np.ndarray, parameters: Mapping[str, float]
) -> BoostedTrees:
    """XGBoost's trees as flat arrays."""
    learner = json.loads(booster.save_raw("json"))["learner"]
    trees = [list(_splits(tree)) for tree in learner["gradient_booster"]["model"]["trees"]]
    feature, threshold, missing_right, children, leaves, gain = zip(*chain(*trees), strict=True)
    importance = np.bincount(feature, gain, booster.num_features())
    return BoostedTrees(
        offsets_from(np.array([len(tree) for tree in trees])),
        np.array(feature, np.uint32),
        np.array(threshold, np.float32),
        np.array(missing_right),
        np.array(children, np.uint32),
        np.array(leaves, np.float32),
        np.array(json.loads(learner["learner_model_param"]["base_score"]), np.float64),
        sharpness,
        importance / (importance.sum() or 1),
        bytes(booster.save_raw("ubj")),
        parameters,
        prior,
    )


def _splits(tree: dict[str, list[Any]]) -> Iterator[tuple[Any, ...]]:
    """A tree's splits, breadth first. A lone leaf becomes a split with that leaf on both sides."""
    lefts, rights, conditions = tree["left_children"], tree["right_children"], tree["split_conditions"]
    waiting = [0]
    for node in waiting:
        children, leaves = [], []
        for side in (lefts[node], rights[node]) if lefts[node] >= 0 else (node, node):
            is_leaf = lefts[side] < 0
            children.append(0 if is_leaf else len(waiting))
            leaves.append(conditions[side] if is_leaf else 0.0)
            waiting += [] if is_leaf else [side]
        gain = tree["loss_changes"][node] if lefts[node] >= 0 else 0.0
        yield (
            tree["split_indices"][node],
            conditions[node],
            not tree["default_left"][node],
            children,
            leaves,
            gain,
        )
