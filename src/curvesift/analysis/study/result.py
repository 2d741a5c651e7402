"""Every number of the paper's study. Scores are macro-F1, between 0 and 1."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from curvesift._utils.html_repr import Displayed
from curvesift._utils.text import count_of
from curvesift.analysis.preparation import Table
from curvesift.distance._core.confusion import macro_f1
from curvesift.distance.centroid.subset_cv import Importance
from curvesift.distance.forward import SelectionPath, common_features
from curvesift.features.base import Feature

_PERCENTILES = {"max": 100, "75%": 75, "median": 50, "25%": 25, "min": 0}


@dataclass(frozen=True)
class Score:
    """Predictions for objects that a model never saw.

    Attributes
    ----------
    confusions : int array of shape (folds, classes, classes + 1)
        Rows are true classes and columns predicted ones. The last column counts objects given no class.
    """

    confusions: np.ndarray

    @property
    def confusion(self) -> np.ndarray:
        return self.confusions.sum(axis=0)

    @property
    def f1(self) -> float:
        return float(macro_f1(self.confusion))

    @property
    def std(self) -> float:
        """Between folds."""
        return float(macro_f1(self.confusions).std())

    def f1_with_shares(self, shares: np.ndarray | float = 1.0) -> float:
        """The score if the classes had these shares; equal ones by default. It reweights the counts."""
        sizes = np.maximum(self.confusion.sum(axis=1), 1)
        return float(macro_f1(self.confusion * (shares / sizes)[:, None]))


@dataclass(frozen=True)
class MetricStudy:
    """One metric. Arrays over features follow `Study.prepared.names`.

    Attributes
    ----------
    path : SelectionPath
        On the prepared table: `order`, `mean`, `std`, and the one-sigma `count` (figure 7).
    features : tuple of str
        The chosen features, in the order they were added.
    score : Score
        From folds that took no part in preparing, selecting or fitting (figure 12).
    holdout : Score or None
        Of the chosen features on the held-out set (figure 13).
    importance : Importance
        The fall in score when a feature is shuffled, with all features in use (figures 8 and 10).
    confidence_f1 : dict
        The score when each of the three confidences picks the class (figure 17).
    robustness : ndarray of shape (features, 4)
        The accuracy in each quartile of each feature, NaN if it is empty (figures 18 and 19).
    """

    path: SelectionPath
    features: tuple[str, ...]
    score: Score
    holdout: Score | None
    importance: Importance
    confidence_f1: dict[str, float]
    robustness: np.ndarray

    @property
    def optimistic_f1(self) -> float:
        """The paper's measure: on the folds that chose the features, with outliers removed from them."""
        return self.path.score


@dataclass(frozen=True)
class ForestStudy:
    """A random forest on the same folds. `importance` is Gini's, with its spread over trees (figure 11)."""

    score: Score
    holdout: Score | None
    importance: Importance


@dataclass(frozen=True, repr=False)
class Study(Displayed):
    """The paper's study of one labelled table.

    Attributes
    ----------
    classes : tuple of str
        In the order of every confusion matrix.
    prepared : Table
        `values`, `labels` and `names` after preparation (figure 4), and the `removals` of each step.
    described : dict
        Each feature's unit and meaning, by name.
    pair_distances : dict
        For each class, its pairwise cityblock distances (before, after) outlier removal, as up to 2,001
        evenly spaced quantiles from least to greatest, to be drawn as a sample (figure 3).
    names_before, correlations_before, correlations_after
        Pearson's r between the features `names_before`, which pruning began with, and between
        `prepared.names` (figure 5).
    metrics : dict of MetricStudy
    best : Score
        Of the whole procedure, with the metric too chosen inside each training fold.
    forests : dict of ForestStudy
        "depth 3", the paper's, and "unrestricted".
    shares : ndarray of shape (classes,) or None
        The class shares that were asked for, for `Score.f1_with_shares`.
    hierarchy : dict or None
        The parent of each class or group of classes (figure 6).
    """

    classes: tuple[str, ...]
    prepared: Table
    described: Mapping[str, Feature]
    pair_distances: Mapping[str, tuple[np.ndarray, np.ndarray]]
    names_before: tuple[str, ...]
    correlations_before: np.ndarray
    correlations_after: np.ndarray
    metrics: Mapping[str, MetricStudy]
    best: Score
    forests: Mapping[str, ForestStudy]
    shares: np.ndarray | None
    hierarchy: Mapping[str, str] | None = None

    @property
    def ranking(self) -> list[str]:
        """The metrics, best first by the paper's measure."""
        return sorted(self.metrics, key=lambda name: -self.metrics[name].optimistic_f1)

    @property
    def common_features(self) -> dict[str, int]:
        """How many metrics chose each feature that three or more (or all) of them chose (figure 9)."""
        return common_features((one.features for one in self.metrics.values()), min(3, len(self.metrics)))

    def spread_over_metrics(self) -> dict[str, dict[str, float]]:
        """The paper's table 3: percentiles over the metrics of both scores and of the feature count."""
        columns: dict[str, list[float]] = {
            "f1": [one.score.f1 for one in self.metrics.values()],
            "optimistic_f1": [one.optimistic_f1 for one in self.metrics.values()],
            "features": [len(one.features) for one in self.metrics.values()],
        }
        return {
            name: {level: float(np.percentile(values, at)) for level, at in _PERCENTILES.items()}
            for name, values in columns.items()
        }

    def scores(self, score: Score, holdout: Score | None) -> dict[str, float]:
        """The figures of one model, by name."""
        found = {"f1": score.f1, "f1_std": score.std}
        if self.shares is not None:
            found["f1_with_shares"] = score.f1_with_shares(self.shares)
        if holdout is not None:
            found |= {"holdout_f1": holdout.f1, "holdout_f1_balanced": holdout.f1_with_shares()}
        if holdout is not None and self.shares is not None:
            found["holdout_f1_with_shares"] = holdout.f1_with_shares(self.shares)
        return found

    def summary(self) -> dict[str, Any]:
        """The results as plain values, as `curvesift study --json` prints them."""
        metrics = {name: self._metric_summary(self.metrics[name]) for name in self.ranking}
        leader = self.metrics[self.ranking[0]]
        return {
            "classes": list(self.classes),
            "objects": int(self.best.confusion.sum()),
            "features": list(self.prepared.names),
            "preparation": [asdict(removal) for removal in self.prepared.removals],
            "best": {
                "metric": self.ranking[0],
                "features": list(leader.features),
                **self.scores(self.best, leader.holdout),
                "optimistic_f1": leader.optimistic_f1,
            },
            "metrics": metrics,
            "forests": {name: self.scores(one.score, one.holdout) for name, one in self.forests.items()},
            "over_metrics": self.spread_over_metrics(),
            "common_features": self.common_features,
        }

    def _metric_summary(self, one: MetricStudy) -> dict[str, Any]:
        places = {name: self.prepared.names.index(name) for name in (*one.features, *self.common_features)}
        return {
            **self.scores(one.score, one.holdout),
            "optimistic_f1": one.optimistic_f1,
            "features": list(one.features),
            "confusion": one.score.confusion.tolist(),
            "confidence_f1": one.confidence_f1,
            "importance": {
                name: {"mean": float(one.importance.mean[at]), "std": float(one.importance.std[at])}
                for name, at in places.items()
            },
            "robustness": {
                name: [None if np.isnan(value) else value for value in one.robustness[at].tolist()]
                for name, at in places.items()
            },
        }

    def __repr__(self) -> str:
        best = self.ranking[0]
        return (
            f"<Study: {count_of(len(self.metrics), 'metric')}, best {best}, macro-F1 {self.best.f1:.3f}"
            f" (optimistic {self.metrics[best].optimistic_f1:.3f})>"
        )
