"""The kind for a handful of labels a class: two forests, a linear model, and what a built-in model knows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from curvesift._utils.threads import thread_count
from curvesift.distance._core.calibration import fit_sharpness, softmax
from curvesift.distance._core.ranks import rank_knots
from curvesift.distance.explanation import leading_pair
from curvesift.models.feature_matrix import TrainingRows
from curvesift.models.kinds.base import Evidence, FitOptions, Kind, Teacher
from curvesift.models.kinds.forest import narrowed
from curvesift.models.kinds.network import add_weighted, standard_ranks
from curvesift.models.kinds.votes import VotingTrees

_TREES, _KNOTS, _SHARE_OFFERED = 250, 32, 0.3
# So few labels cannot weigh the parts. These weights of the random forest, the extra trees, the linear model
# and the teacher's classes gave the least log loss on the sets of the `few_labels` benchmark.
_WITH_TEACHER, _ALONE = (0.77, 0.485, 0.013, 0.72), (0.84, 0.63, 0.027, 0.0)
_FEWEST_TO_JUDGE, _USUAL_SHARPNESS = 3, 1.2
_FLOOR, _LEAST_AFFINITY, _TEMPERATURE = 0.02, 0.003, 1.5
# The linear model: how far its covariance is drawn towards a sphere, and how much each input counts in that.
_SHRINKAGE, _IMPORTANCE_POWER, _HIDDEN_SCALE = 0.4, 0.75, 0.7


def _views(X: np.ndarray, knots: np.ndarray, teacher: Teacher | None) -> tuple[np.ndarray, ...]:
    """The features' ranks, and the teacher's last hidden layer and log odds, which may have no columns."""
    if teacher is None:
        return standard_ranks(X, knots), *np.zeros((2, len(X), 0), np.float32)
    *_, hidden, odds = teacher.network.layers(teacher.network.inputs(X[:, teacher.columns]))
    return standard_ranks(X, knots), hidden, odds - odds.mean(axis=1, keepdims=True)


def _product(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    out = np.zeros((len(rows), weights.shape[1]), np.float32)
    add_weighted(np.ascontiguousarray(rows, np.float32), np.ascontiguousarray(weights, np.float32), out)
    return out


@dataclass(frozen=True)
class Committee:
    """It holds its own copy of the teacher, so that no later built-in model changes it.

    Attributes
    ----------
    forest, extra_trees
        Of the labelled objects' features; and of their copies' ranks too, with the teacher's log odds.
    slopes, bias
        Linear discriminants of the ranks and the teacher's hidden layer.
    affinity : ndarray of shape (teacher's classes, classes)
        How each of the teacher's classes is shared among ours.
    """

    knots: np.ndarray
    teacher: Teacher | None
    forest: VotingTrees
    extra_trees: VotingTrees
    slopes: np.ndarray
    bias: np.ndarray
    affinity: np.ndarray
    weights: tuple[float, ...]
    importance: np.ndarray

    def margins(self, X: np.ndarray) -> np.ndarray:
        (ranks, hidden, odds), classes = _views(X, self.knots, self.teacher), len(self.bias)
        parts = [
            np.log(self.forest.shares(narrowed(X), classes) + _FLOOR),
            np.log(self.extra_trees.shares(np.hstack([ranks, odds]), classes) + _FLOOR),
            _product(np.hstack([ranks, hidden]), self.slopes) + self.bias,
        ]
        if self.teacher:
            parts.append(np.log(_product(softmax(odds / _TEMPERATURE), self.affinity) + _FLOOR))
        return np.sum([weight * part for weight, part in zip(self.weights, parts, strict=False)], axis=0)

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return softmax(self.margins(X))


class FewShot(Kind[Committee]):
    saved_as, learns_from_copies, learns_prior = Committee, True, False
    importance_measure = "share in the extra trees' splits"

    def fit(self, rows: TrainingRows, weights: np.ndarray, options: FitOptions) -> Committee:
        from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

        X, codes, objects = rows.measured.values, rows.codes, rows.one_each()
        knots = rank_knots(X, np.ones(len(X)), _KNOTS)
        ranks, hidden, odds = _views(X, knots, options.teacher)
        common: dict[str, Any] = {"class_weight": "balanced", "random_state": 0, "n_jobs": thread_count()}
        forest = RandomForestClassifier(_TREES, oob_score=True, **common).fit(
            narrowed(objects.measured.values), objects.codes
        )
        extra = ExtraTreesClassifier(_TREES, max_features=_SHARE_OFFERED, **common)
        importance = extra.fit(np.hstack([ranks, odds]), codes).feature_importances_[: X.shape[1]] + 1e-12
        scales = (importance / importance.mean()) ** _IMPORTANCE_POWER
        members, affinity = np.eye(len(rows.classes))[codes] / np.bincount(codes), np.zeros((0, 0))
        if options.teacher:
            scales = np.r_[scales, np.full(hidden.shape[1], _HIDDEN_SCALE / (hidden.std() + 1e-9))]
            affinity = softmax(odds / _TEMPERATURE).T @ members + _LEAST_AFFINITY
        slopes, bias = _discriminants(np.hstack([ranks, hidden]) * scales, codes, members)
        trust = _trust(forest.oob_decision_function_, objects.codes)
        return Committee(
            knots,
            options.teacher,
            VotingTrees.of(forest),
            VotingTrees.of(extra),
            slopes * scales[:, None],
            bias,
            affinity / affinity.sum(axis=1, keepdims=True),
            tuple(trust * weight for weight in (_WITH_TEACHER if options.teacher else _ALONE)),
            importance / importance.sum(),
        )

    def importance(self, predictor: Committee, X: np.ndarray) -> np.ndarray:
        return predictor.importance

    def evidence(self, predictor: Committee, row: np.ndarray, probabilities: np.ndarray) -> Evidence:
        """What each margin loses when one feature at a time is given the training median."""
        medians = predictor.knots[:, _KNOTS // 2]
        margins = predictor.margins(np.vstack([row, np.where(np.eye(len(row), dtype=bool), medians, row)]))
        pair = leading_pair(probabilities, -margins[0])
        shares = [margins[0, code] - margins[1:, code] for code in pair]
        return Evidence(pair, shares, shares[0] - shares[1])


def _trust(out_of_bag: np.ndarray, codes: np.ndarray) -> float:
    """Up to 1. Forests vote firmly even on noise, which their votes on unseen objects give away."""
    sizes = np.bincount(codes)[codes]
    if not (told := sizes >= _FEWEST_TO_JUDGE).any():
        return 1.0
    doubts = -np.log(np.nan_to_num(out_of_bag[told]) + _FLOOR)
    return min(fit_sharpness(doubts, codes[told], 1 / sizes[told])[0] / _USUAL_SHARPNESS, 1.0)


def _discriminants(Z: np.ndarray, codes: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    means = members.T @ Z
    covariance = (Z - means[codes]).T @ (Z - means[codes]) / len(Z)
    # With one object a class there is no scatter to measure.
    sphere = max(np.trace(covariance) / len(covariance), 0.1) * np.eye(len(covariance))
    slopes = np.linalg.solve((1 - _SHRINKAGE) * covariance + _SHRINKAGE * sphere, means.T)
    return slopes, -(means.T * slopes).sum(axis=0) / 2
