"""A distance classifier whose distances are learned."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from curvesift.distance.base import DistanceClassifier, check_count
from curvesift.distance.learned.fit import learn


class LearnedDistanceClassifier(DistanceClassifier):
    """Give each row the class of its nearest prototype, under sparse, learned distances between ranks.

    A prototype has a centre in each of a few features, and a non-negative weight above and below it. Its
    distance is the sum of those terms, and probabilities go as the class's share times exp(−distance).
    A missing value (NaN or infinity) counts for no class, and a row with nothing left is predicted as None.

    Parameters
    ----------
    max_features : int, default=40
        The most features that one class may use, over all its prototypes.
    max_prototypes : int, default=4
        The most prototypes in a class. It gets one for each 80 rows.
    circular : sequence of int or str, optional
        Indices or names of the columns that are angles in radians.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
    class_features_ : dict
        The names of the features that each class uses.
    feature_importances_ : ndarray of shape (features,)
        Each feature's share of all the weights.
    fitted_ : LearnedModel
        The whole model, free of scikit-learn.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> LearnedDistanceClassifier().fit(X, y).predict(X[[0, 60, 120]]).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        max_features: int = 40,
        max_prototypes: int = 4,
        circular: Sequence[int | str] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.max_features = max_features
        self.max_prototypes = max_prototypes
        self.circular = circular
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the prototypes.

        Parameters
        ----------
        X : array-like of shape (rows, features)
        y : array-like of shape (rows,)
        sample_weight : array-like of shape (rows,), optional
            Weighs the rows within a class. Probabilities take the classes' weighted shares as their prior.
        """
        check_count("max_features", self.max_features)
        check_count("max_prototypes", self.max_prototypes)
        sample = self._training_sample(X, y, sample_weight)
        circular = np.zeros(self.n_features_in_, dtype=bool)
        circular[[self._column(column) for column in (() if self.circular is None else self.circular)]] = True
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        self.fitted_ = learn(sample, circular, self.max_features, self.max_prototypes, seed)
        names, terms = self._names(), self.fitted_.terms
        self.class_features_ = {
            label: [names[column] for column in columns]
            for label, columns in zip(self.classes_.tolist(), self.fitted_.class_features(), strict=True)
        }
        weights = np.bincount(terms.columns, terms.above + terms.below, self.n_features_in_)
        self.feature_importances_ = weights / weights.sum()
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likeliest class of each row."""
        return self._labels(self.predict_proba(X).argmax(axis=1))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Probabilities of shape (rows, classes), calibrated on held-out training rows."""
        rows = self._rows(X)
        return self._filled(self.fitted_.probabilities(rows))

    def distances(self, X: ArrayLike) -> np.ndarray:
        """The distance from each row to each class's nearest prototype, of shape (rows, classes)."""
        rows = self._rows(X)
        return self.fitted_.distances(rows)
