"""The kinds that measure distances to each class: the paper's centroids, and learned prototypes."""

import numpy as np

from curvesift.distance.centroid.model import CentroidModel
from curvesift.distance.explanation import leading_pair
from curvesift.distance.learned.model import LearnedModel
from curvesift.models.feature_matrix import TrainingRows
from curvesift.models.kinds.base import Evidence, FitOptions, Kind

_IMPORTANCE_ROWS = 200


class _Distances(Kind[CentroidModel | LearnedModel]):
    importance_measure = "evidence between leading classes"

    def importance(self, predictor: CentroidModel | LearnedModel, X: np.ndarray) -> np.ndarray:
        rows, total = X[:: 1 + len(X) // _IMPORTANCE_ROWS], np.zeros(X.shape[1])
        for row in rows[~np.isnan(predictor.probabilities(rows)[:, 0])]:
            evidence = np.nan_to_num(np.abs(predictor.explain(row).evidence), posinf=0)
            total += evidence / (evidence.sum() or 1)
        return total / (total.sum() or 1)

    def evidence(
        self, predictor: CentroidModel | LearnedModel, row: np.ndarray, probabilities: np.ndarray
    ) -> Evidence:
        pair = leading_pair(probabilities, predictor.distances(row[None])[0])
        found = predictor.explain(row, pair)
        return Evidence(pair, [found.winner.shares, found.runner_up.shares], found.evidence)


class Centroid(_Distances):
    saved_as, settings, learns_prior, evidence_unit = CentroidModel, ("metric",), False, "distance"

    def fit(self, rows: TrainingRows, weights: np.ndarray, options: FitOptions) -> CentroidModel:
        from curvesift.distance.centroid.estimator import DistanceMetricClassifier

        return DistanceMetricClassifier(options.metric).fit(rows.measured.values, rows.codes, weights).fitted_


class Learned(_Distances):
    saved_as = LearnedModel

    def fit(self, rows: TrainingRows, weights: np.ndarray, options: FitOptions) -> LearnedModel:
        from curvesift.distance.learned.estimator import LearnedDistanceClassifier

        estimator = LearnedDistanceClassifier(
            circular=[at for at, c in enumerate(rows.columns) if c.circular]
        )
        return estimator.fit(rows.measured.values, rows.codes, weights).fitted_
