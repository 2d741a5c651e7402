"""Finding rows that belong to none of the training classes."""

from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OutlierMixin
from sklearn.utils.validation import validate_data

from curvesift.distance.anomaly.model import AnomalyModel, fit_anomaly
from curvesift.distance.base import TableEstimator
from curvesift.errors import InputError


class DistanceAnomaly(OutlierMixin, TableEstimator):
    """Score how unlike every training class a row is, as the share of training rows that are less anomalous.

    A new row from a training class scores about evenly from 0 to 1, and one far from them all scores 1.
    Missing values (NaN or infinity) are left out. A score never depends on the other rows scored with it.

    Parameters
    ----------
    contamination : float, default=0.05
        The share of the training rows that `predict` calls outliers.

    Attributes
    ----------
    offset_ : float
        `decision_function` is `score_samples` minus this.
    fitted_ : AnomalyModel
        The whole model, free of scikit-learn.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> DistanceAnomaly().fit(X, y).share([[5.0, 3.4, 60.0, 0.2]]).tolist()
    [1.0]
    """

    fitted_: AnomalyModel
    offset_: float

    def __init__(self, contamination: float = 0.05) -> None:
        self.contamination = contamination

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Describe each class of `y`. Without labels, the rows are one class."""
        if not (isinstance(self.contamination, Real) and 0 < self.contamination <= 0.5):
            raise InputError(f"contamination is {self.contamination!r}: give a share above 0 and up to 0.5")
        if y is None:
            y = np.zeros(len(validate_data(self, X, ensure_all_finite=False)), dtype=int)
        sample = self._training_sample(X, y, fewest_classes=1)
        if not np.isfinite(sample.X).any():
            raise InputError("every training value is missing: give rows with features")
        self.fitted_ = fit_anomaly(sample)
        self.offset_ = float(np.nanquantile(-self.fitted_.clouds.outlier_score(sample.X), self.contamination))
        return self

    def fit_predict(self, X: ArrayLike, y: ArrayLike | None = None) -> np.ndarray:
        """Fit, then say which of the same rows are outliers (−1) and which are not (1)."""
        return self.fit(X, y).predict(X)

    def share(self, X: ArrayLike) -> np.ndarray:
        """The share of training rows that are less anomalous than each row. NaN for a row with no values."""
        rows = self._rows(X)
        return self.fitted_.share(rows)

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """Minus the outlier score, as in scikit-learn. It still ranks rows whose share is 1."""
        rows = self._rows(X)
        return -self.fitted_.clouds.outlier_score(rows)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Negative for outliers."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> np.ndarray:
        """−1 for an outlier, otherwise 1."""
        return np.where(self.decision_function(X) < 0, -1, 1)
