"""scikit-learn's random forest, for comparison."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np


@dataclass(frozen=True)
class Forest:
    """A fitted forest. It cannot be saved without a pickle."""

    estimator: Any

    @classmethod
    def fit(cls, X: np.ndarray, codes: np.ndarray, weights: np.ndarray | None = None, **options: Any) -> Self:
        from sklearn.ensemble import RandomForestClassifier

        return cls(RandomForestClassifier(**options).fit(_narrowed(X), codes, weights))

    @property
    def importance(self) -> np.ndarray:
        return self.estimator.feature_importances_

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return self.estimator.predict_proba(_narrowed(X))


def _narrowed(X: np.ndarray) -> np.ndarray:
    """scikit-learn sums the values in single precision to look for NaN, which must not overflow."""
    return np.clip(X, -1e30, 1e30)
