"""A fitted classifier of any kind: features in, probabilities out."""

from dataclasses import dataclass

import numpy as np

from curvesift.distance.centroid_model import CentroidModel
from curvesift.distance.learned_model import LearnedModel
from curvesift.models.forest import Forest
from curvesift.models.hosts import ruled_out
from curvesift.models.measured import USABLE, Measured
from curvesift.models.trees import BoostedTrees

_IMPORTANCE_ROWS = 200


Predictor = CentroidModel | LearnedModel | BoostedTrees | Forest


@dataclass(frozen=True)
class Classifier:
    """A predictor with its classes.

    Attributes
    ----------
    kind : {"centroid", "distance", "boosted", "forest"}
    classes : tuple of str
    possible : bool array of shape (3, classes)
        The classes that a galactic, an extragalactic and an unknown host allow.
    factors : ndarray of shape (classes,)
        Multiply the predictor's probabilities, where its fit did not already take in the prior.
    """

    kind: str
    classes: tuple[str, ...]
    predictor: Predictor
    possible: np.ndarray
    factors: np.ndarray

    def probabilities(self, measured: Measured) -> np.ndarray:
        """Shape (objects, classes), with NaN for an object that can have no class."""
        found = np.full((len(measured.values), len(self.classes)), np.nan)
        usable = measured.status == USABLE
        if usable.any():
            found[usable] = self.predictor.probabilities(measured.values[usable]) * self.factors
        return ruled_out(found, measured.redshift, self.possible)

    def importance(self, measured: Measured) -> np.ndarray:
        """Each feature's share in the decisions: the trees' gain, or its mean evidence for these objects."""
        if isinstance(self.predictor, BoostedTrees | Forest):
            return self.predictor.importance
        rows = measured.values[:: 1 + len(measured.values) // _IMPORTANCE_ROWS]
        total = np.zeros(rows.shape[1])
        for row in rows[~np.isnan(self.predictor.probabilities(rows)[:, 0])]:
            evidence = np.nan_to_num(np.abs(self.predictor.explain(row).evidence), posinf=0)
            total += evidence / (evidence.sum() or 1)
        return total / (total.sum() or 1)
