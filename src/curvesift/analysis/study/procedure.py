"""The paper's procedure on one training table, and on every fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from curvesift._utils.logs import log
from curvesift._utils.progress import track
from curvesift._utils.threads import parallel_map
from curvesift.analysis.inspection.summaries import correlations
from curvesift.analysis.preparation import (
    Table,
    balance,
    class_pair_distances,
    drop_correlated,
    drop_outliers,
)
from curvesift.analysis.study.result import ForestStudy, MetricStudy, Score, Study
from curvesift.analysis.training.dataset import Dataset
from curvesift.distance._core.confusion import confusions
from curvesift.distance._core.sample import Sample, splits, stratified_folds
from curvesift.distance.centroid.estimator import DistanceMetricClassifier
from curvesift.distance.centroid.model import CentroidModel
from curvesift.distance.centroid.subset_cv import Fold, Importance, fit_folds, permutation_drops
from curvesift.distance.diagnostics import CONFIDENCES, class_doubts, robustness
from curvesift.distance.forward import SelectionPath, select_for_metric
from curvesift.models.kinds.forest import Forest

TREES = 100
FOREST_DEPTHS = {"depth 3": 3, "unrestricted": None}
_SHUFFLES = 3
_BEST = "best"
# Class codes by model: a metric, a forest, the best metric, or a metric with a confidence.
Predictions = dict[str | tuple[str, str], np.ndarray]


@dataclass(frozen=True)
class Procedure:
    """The choices that shape the study. A `correlation` of None prunes nothing."""

    classes: tuple[str, ...]
    metrics: Sequence[str]
    outliers: bool
    balanced: bool
    correlation: float | None
    max_features: int
    seed: int

    def cleaned(self, table: Table) -> Table:
        if not self.outliers:
            return table
        table = drop_outliers(table)
        return balance(table, self.seed) if self.balanced else table

    def pruned(self, table: Table) -> Table:
        return table if self.correlation is None else drop_correlated(table, self.correlation)

    def fit(self, table: Table, folds: np.ndarray | None = None) -> "Fitted":
        """Select and fit on a prepared table, on the given fold of each object or on five new ones."""
        # A class may be absent from a training fold, so the models number only those present.
        present, codes = np.unique(table.labels, return_inverse=True)
        sample = Sample(table.values, codes, np.ones(len(codes)), len(present))
        fit = DistanceMetricClassifier().fit_sample
        inner = fit_folds(sample, splits(stratified_folds(codes, 5) if folds is None else folds), fit)
        paths = {metric: select_for_metric(inner, metric, self.max_features) for metric in self.metrics}
        forests = {
            name: Forest.fit(sample.X, codes, n_estimators=TREES, max_depth=depth, random_state=self.seed)
            for name, depth in FOREST_DEPTHS.items()
        }
        return Fitted(
            table.names, np.searchsorted(self.classes, present), sample, inner, fit(sample), paths, forests
        )


@dataclass(frozen=True)
class Fitted:
    """Every metric's selection and both forests. `known` holds the study's code for each of their classes."""

    names: tuple[str, ...]
    known: np.ndarray
    sample: Sample
    folds: list[Fold]
    centroids: CentroidModel
    paths: dict[str, SelectionPath]
    forests: dict[str, Forest]

    def model(self, metric: str) -> CentroidModel:
        """The classifier of one metric, on its chosen features only."""
        chosen = np.isin(np.arange(len(self.names)), self.paths[metric].selected)
        return replace(
            self.centroids, metric=metric, spreads=np.where(chosen, self.centroids.spreads, np.nan)
        )

    def columns(self, table: Table) -> np.ndarray:
        return table.values[:, [table.names.index(name) for name in self.names]]

    def predict(self, table: Table) -> dict[str, np.ndarray]:
        """The class codes that each metric and each forest gives."""
        X = self.columns(table)
        found = {metric: self.model(metric).nearest(X) for metric in self.paths}
        found |= {name: forest.probabilities(X).argmax(axis=1) for name, forest in self.forests.items()}
        return {name: self.codes(codes) for name, codes in found.items()}

    def codes(self, own: np.ndarray) -> np.ndarray:
        return np.where(own < 0, own, self.known[own])


def run_study(
    data: Dataset, table: Table, procedure: Procedure, hidden: Table | None, shares: np.ndarray | None
) -> Study:
    cleaned = procedure.cleaned(table)
    prepared = procedure.pruned(cleaned)
    for removal in prepared.removals:
        if removal.objects or removal.features:
            log.info(f"Removed, {removal}.")
    folds = data.folds[table.rows]
    outer = splits(folds)
    with track("Study", len(outer) + 1, "fits") as advance:
        jobs: list[Callable[[], Any]] = [partial(procedure.fit, prepared, data.folds[prepared.rows])]
        jobs += [partial(_out_of_fold, table, folds == fold, procedure) for fold in np.unique(folds)]
        results: list[Any] = []
        for result in parallel_map(lambda job: job(), jobs):
            results.append(result)
            advance(1)
    final, by_fold = results[0], results[1:]

    count, codes = len(procedure.classes), np.searchsorted(procedure.classes, table.labels)
    scored = np.concatenate([held for _, held in outer])
    hidden_codes = {} if hidden is None else final.predict(hidden)

    def score(model: str | tuple[str, str]) -> Score:
        pairs = zip(outer, by_fold, strict=True)
        return Score(np.array([confusions(codes[held], found[model], count) for (_, held), found in pairs]))

    def holdout(model: str) -> Score | None:
        if hidden is None:
            return None
        return Score(
            confusions(np.searchsorted(procedure.classes, hidden.labels), hidden_codes[model], count)[None]
        )

    def metric_study(metric: str) -> MetricStudy:
        path = final.paths[metric]
        correct = np.concatenate([found[metric] for found in by_fold]) == codes[scored]
        return MetricStudy(
            path,
            tuple(prepared.names[column] for column in path.order[: path.count]),
            score(metric),
            holdout(metric),
            Importance.of(permutation_drops(final.folds, metric, _SHUFFLES, procedure.seed)),
            {name: score((metric, name)).f1 for name in CONFIDENCES},
            robustness(final.columns(table)[scored], correct),
        )

    forests = {
        name: ForestStudy(
            score(name),
            holdout(name),
            Importance.of(np.array([tree.feature_importances_ for tree in forest.estimator])),
        )
        for name, forest in final.forests.items()
    }
    return Study(
        procedure.classes,
        prepared,
        {column.name: column for column in data.inputs.columns},
        {name: (_pair_quantiles(table, name), _pair_quantiles(cleaned, name)) for name in procedure.classes},
        cleaned.names,
        correlations(cleaned.values),
        correlations(prepared.values),
        dict(zip(procedure.metrics, parallel_map(metric_study, procedure.metrics), strict=True)),
        score(_BEST),
        forests,
        shares,
    )


def _out_of_fold(table: Table, held: np.ndarray, procedure: Procedure) -> Predictions:
    """Run the whole procedure without the held objects, then classify them."""
    fitted: Fitted = procedure.fit(procedure.pruned(procedure.cleaned(table.keep_objects(~held, "held"))))
    unseen = table.keep_objects(held, "training")
    found: Predictions = dict(fitted.predict(unseen).items())
    found[_BEST] = found[max(fitted.paths, key=lambda metric: fitted.paths[metric].score)]
    for metric in fitted.paths:
        for name, doubts in class_doubts(fitted.model(metric), fitted.sample, fitted.columns(unseen)).items():
            found[metric, name] = fitted.codes(np.where(np.isnan(doubts[:, 0]), -1, doubts.argmin(axis=1)))
    return found


def _pair_quantiles(table: Table, label: str) -> np.ndarray:
    distances = np.sort(class_pair_distances(table.values[table.labels == label]))
    return distances[np.linspace(0, len(distances) - 1, min(len(distances), 2001)).astype(int)]
