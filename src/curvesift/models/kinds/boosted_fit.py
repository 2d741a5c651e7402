"""Fitting boosted trees with XGBoost."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import xgboost

from curvesift._utils.ragged import offsets_from
from curvesift._utils.threads import openmp_threads
from curvesift.distance._core.calibration import fit_sharpness, softmax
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
    # Ours. XGBoost's own `subsample` saves no time, and most rows of a large table are soon fitted. So such
    # a table is boosted in stages of so many rounds, each on a sample of this share of its rows.
    "stage_rounds": 5,
    "stage_share": 0.42,
}
# A trial only has to find when to stop and how sure to be, so it takes longer steps than the final fit.
_TRIAL_RATE = 0.3
# The rounds of patience are kept: the loss turns upwards through overconfidence, which calibration undoes,
# while the classes are still being told apart better.
_PATIENCE, _LEAST_GAIN = 20, 3e-4
_ROUNDS_UNCHECKED = 50
# The least number of features offered at a split, so that a narrow table is not sampled down to one.
_FEWEST_OFFERED = 8
_FEWEST_SAMPLED = 4000


class _Rows(NamedTuple):
    """`margins` are those of the stages so far; None before the first."""

    values: np.ndarray
    codes: np.ndarray
    weights: np.ndarray
    margins: Any = None

    def take(self, chosen: np.ndarray) -> "_Rows":
        margins = None if self.margins is None else self.margins[chosen]
        return _Rows(self.values[chosen], self.codes[chosen], self.weights[chosen], margins)

    def matrix(self, bins: xgboost.DMatrix | None, max_bin: int) -> xgboost.DMatrix:
        return xgboost.QuantileDMatrix(
            self.values, self.codes, weight=self.weights, base_margin=self.margins, max_bin=max_bin, ref=bins
        )

    def after(self, stage: xgboost.Booster) -> "_Rows":
        margins = stage.inplace_predict(self.values, predict_type="margin", base_margin=self.margins)
        return self._replace(margins=margins)

    def fitted(self) -> np.ndarray:
        """Each row's probability of its own class."""
        if self.margins is None:
            return np.zeros(len(self.codes))
        return softmax(self.margins)[np.arange(len(self.codes)), self.codes]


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
    rows = _Rows(single_precision(X), codes, weights)
    settings = [_for_width(PARAMETERS | dict(one), X.shape[1]) for one in candidates]
    classes = int(codes.max()) + 1
    # Calibration tempers only the evidence, so that trees that know nothing still give the prior.
    shares = np.log(np.bincount(codes, weights))
    prior = shares - shares.mean()

    def tried(parameters: dict[str, Any]) -> _Trial:
        speed = max(_TRIAL_RATE / parameters["learning_rate"], 1)
        hurried = {
            "learning_rate": parameters["learning_rate"] * speed,
            "rounds": int(parameters["rounds"] / speed),
        }
        stages, margins = _boost(parameters | hurried, classes, rows.take(~held), bins, rows.take(held))
        sharpness, loss = fit_sharpness(prior - margins, codes[held], weights[held], prior)
        rounds = sum(stage.num_boosted_rounds() for stage in stages)
        return _Trial(loss, sharpness, parameters | {"rounds": round(rounds * speed)})

    held = stratified_folds(codes, 5, parents) == 0
    held &= np.isin(codes, codes[~held])
    bins = rows.take(np.arange(0, len(X), 1 + len(X) // (2 * _FEWEST_SAMPLED))).matrix(
        None, settings[0]["max_bin"]
    )
    if held.any():
        best = min(map(tried, settings), key=lambda trial: trial.loss)
    else:
        best = _Trial(np.nan, 1.0, settings[0] | {"rounds": _ROUNDS_UNCHECKED})
    stages, _ = _boost(best.parameters, classes, rows, bins)
    return flattened(_joined(stages), best.sharpness, prior, best.parameters)


def _for_width(parameters: dict[str, Any], features: int) -> dict[str, Any]:
    by_tree = max(parameters["colsample_bytree"], min(2 * _FEWEST_OFFERED / features, 1.0))
    by_node = max(parameters["colsample_bynode"], min(_FEWEST_OFFERED / (by_tree * features), 1.0))
    return parameters | {"colsample_bytree": by_tree, "colsample_bynode": by_node}


def _boost(
    parameters: dict[str, Any], classes: int, rows: _Rows, bins: xgboost.DMatrix, held: _Rows | None = None
) -> tuple[list[xgboost.Booster], Any]:
    """The stages of a fit, and their margins on the `held` rows, which stop it once it no longer gains."""
    settings: dict[str, Any] = parameters | {"objective": "multi:softprob", "num_class": classes}
    rounds, stage_rounds = settings.pop("rounds"), settings.pop("stage_rounds")
    size = max(settings.pop("stage_share") * len(rows.codes), _FEWEST_SAMPLED)
    if size >= settings["subsample"] * len(rows.codes) or settings["subsample"] == 1:
        matrix, options = rows.matrix(bins, settings["max_bin"]), {}
        if held is not None:
            stop = xgboost.callback.EarlyStopping(rounds=_PATIENCE, min_delta=_LEAST_GAIN)
            options = {"evals": [(held.matrix(matrix, settings["max_bin"]), "held")], "callbacks": [stop]}
        booster = xgboost.train(settings, matrix, rounds, verbose_eval=False, **options)
        return [booster], held and held.after(booster).margins

    stages, losses, random = [], [], np.random.default_rng(0)
    for start in range(0, rounds, stage_rounds):
        matrix = _hard_sample(rows, size, random).matrix(bins, settings["max_bin"])
        stage = settings | {"subsample": 1.0, "seed": start}
        stages.append(xgboost.train(stage, matrix, min(stage_rounds, rounds - start)))
        rows = rows.after(stages[-1])
        if held is not None:
            held = held.after(stages[-1])
            losses.append(-held.weights @ np.log(held.fitted() + 1e-15) / held.weights.sum())
            waited = _PATIENCE // stage_rounds
            if len(losses) > waited and min(losses[-waited:]) > min(losses[:-waited]) - _LEAST_GAIN:
                break
    return stages, held and held.margins


def _joined(stages: Sequence[xgboost.Booster]) -> xgboost.Booster:
    """One booster with the trees of all the stages."""
    if len(stages) == 1:
        return stages[0]
    saved = [json.loads(stage.save_raw("json")) for stage in stages]
    parts = [one["learner"]["gradient_booster"]["model"] for one in saved]
    trees = [tree | {"id": at} for at, tree in enumerate(chain(*(part["trees"] for part in parts)))]
    classes = parts[0]["iteration_indptr"][1]
    parts[0]["gbtree_model_param"]["num_trees"] = str(len(trees))
    parts[0] |= {
        "trees": trees,
        "tree_info": [at % classes for at in range(len(trees))],
        "iteration_indptr": list(range(0, len(trees) + 1, classes)),
    }
    return xgboost.Booster(model_file=bytearray(json.dumps(saved[0]).encode()))


def _hard_sample(rows: _Rows, size: float, random: np.random.Generator) -> _Rows:
    """About `size` rows, favouring those that are still fitted badly, and weighted to stand for all."""
    chance = rows.weights * np.sqrt(1 - rows.fitted() + 1e-4)
    # Each pass hands on what the rows that are already certain to be drawn cannot use.
    for _ in range(5):
        chance = np.minimum(chance * size / chance.sum(), 1.0)
    return rows._replace(weights=rows.weights / chance).take(random.random(len(chance)) < chance)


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
