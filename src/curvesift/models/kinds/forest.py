"""scikit-learn's random forest, for comparison."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from curvesift._utils.threads import thread_count
from curvesift.models.feature_matrix import TrainingRows
from curvesift.models.kinds.base import FitOptions, Kind


@dataclass(frozen=True)
class Forest:
    """A fitted forest. It cannot be saved without a pickle."""

    estimator: Any

    @classmethod
    def fit(cls, X: np.ndarray, codes: np.ndarray, weights: np.ndarray | None = None, **options: Any) -> Self:
        from sklearn.ensemble import RandomForestClassifier

        return cls(RandomForestClassifier(**options).fit(narrowed(X), codes, weights))

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.estimator.predict_proba(narrowed(X))


class RandomForest(Kind[Forest]):
    def fit(self, rows: TrainingRows, weights: np.ndarray, options: FitOptions) -> Forest:
        return Forest.fit(rows.measured.values, rows.codes, weights, n_jobs=thread_count(), random_state=0)

    def importance(self, predictor: Forest, X: np.ndarray) -> np.ndarray:
        return predictor.estimator.feature_importances_


def narrowed(X: np.ndarray) -> np.ndarray:
    """scikit-learn sums the values in single precision to look for NaN, which must not overflow."""
    return np.clip(X, -1e30, 1e30)
