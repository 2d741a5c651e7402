"""Scores of predicted probabilities."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from curvesift.distance._core.confusion import class_f1, confusions
from curvesift.distance.metrics import NO_CLASS

_SMALLEST_PROBABILITY = 1e-15  # As in the PLAsTiCC challenge.


@dataclass(frozen=True)
class Scores:
    """A confusion matrix, and all that follows from it. Classes with no true member are not averaged.

    Attributes
    ----------
    confusion : int array of shape (classes, classes + 1)
        Rows are true classes and columns predicted ones. The last column counts objects given no class.
    losses, weights : ndarray of shape (classes,)
        The mean log loss of each class's members, and each class's weight in `log_loss`.
    """

    confusion: np.ndarray
    losses: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, codes: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> Self:
        """A row of NaN counts as a wrong answer with even probabilities."""
        classes = probabilities.shape[1]
        predicted = np.where(np.isnan(probabilities[:, 0]), NO_CLASS, probabilities.argmax(axis=1))
        confusion = confusions(codes, predicted, classes)
        right = np.nan_to_num(probabilities[np.arange(len(codes)), codes], nan=1 / classes)
        total = np.bincount(codes, -np.log(np.maximum(right, _SMALLEST_PROBABILITY)), classes)
        return cls(confusion, total / np.maximum(confusion.sum(axis=1), 1), weights)

    @property
    def support(self) -> np.ndarray:
        return self.confusion.sum(axis=1)

    @property
    def precision(self) -> np.ndarray:
        return self.confusion.diagonal() / np.maximum(self.confusion.sum(axis=0)[:-1], 1)

    @property
    def recall(self) -> np.ndarray:
        return self.confusion.diagonal() / np.maximum(self.support, 1)

    @property
    def f1(self) -> np.ndarray:
        return np.nan_to_num(class_f1(self.confusion))

    def summary(self) -> dict[str, float]:
        """`macro_f1`, `weighted_f1`, `accuracy`, `mean_recall` and `log_loss`."""
        present = self.support > 0
        averages = {
            "macro_f1": (self.f1, present),
            "weighted_f1": (self.f1, self.support),
            "accuracy": (self.recall, self.support),
            "mean_recall": (self.recall, present),
            "log_loss": (self.losses, self.weights * present),
        }
        return {
            name: float(np.average(values, weights=by)) if by.any() else np.nan
            for name, (values, by) in averages.items()
        }
