"""The paper's procedure on one training table: clean it, select for every metric, and fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from curvesift.analysis.preparation import Table, balance, drop_correlated, drop_outliers
from curvesift.distance.centroid import DistanceMetricClassifier
from curvesift.distance.centroid_model import CentroidModel
from curvesift.distance.folds import Fold, fit_folds
from curvesift.distance.forward import SelectionPath, select_for_metric
from curvesift.distance.rows import Sample
from curvesift.distance.splits import splits, stratified_folds
from curvesift.models.forest import Forest

TREES = 100
FOREST_DEPTHS = {"depth 3": 3, "unrestricted": None}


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
