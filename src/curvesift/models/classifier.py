"""A fitted classifier of any kind: features in, probabilities out."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from curvesift.models.feature_matrix import USABLE, FeatureMatrix, TrainingRows
from curvesift.models.kinds.base import FitOptions, Predictor
from curvesift.models.kinds.table import KINDS

# Fewer members than this say too little about where a class is never found.
_FEWEST_WITNESSES = 10


def _hosts(redshift: np.ndarray) -> np.ndarray:
    """0 for galactic, 1 for extragalactic, 2 for unknown."""
    return np.where(np.isnan(redshift), 2, redshift != 0)


def possible_classes(redshift: np.ndarray, codes: np.ndarray, classes: int) -> np.ndarray:
    """Shape (3, classes): the classes that a galactic, an extragalactic and an unknown host allow."""
    seen = np.zeros((3, classes))
    np.add.at(seen, (_hosts(redshift), codes), 1)
    possible = (seen > 0) | (seen[:2].sum(axis=0) < _FEWEST_WITNESSES)
    # An unknown host, or a kind that training never met, rules nothing out.
    possible[[not seen[0].any(), not seen[1].any(), True]] = True
    return possible


def ruled_out(probabilities: np.ndarray, redshift: np.ndarray, possible: np.ndarray) -> np.ndarray:
    """The probabilities with none left on the classes that each object's host rules out."""
    kept = np.maximum(probabilities, 1e-300) * possible[_hosts(redshift)]
    return kept / kept.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Classifier:
    """A predictor with its classes.

    Attributes
    ----------
    kind : a name in `KINDS`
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

    def probabilities(self, measured: FeatureMatrix) -> np.ndarray:
        """Shape (objects, classes), with NaN for an object that can have no class."""
        found = np.full((len(measured.values), len(self.classes)), np.nan)
        usable = measured.status == USABLE
        if usable.any():
            found[usable] = self.predictor.probabilities(measured.values[usable]) * self.factors
        return ruled_out(found, measured.redshift, self.possible)

    @classmethod
    def fit(cls, examples: TrainingRows, kind: str, options: FitOptions) -> Self:
        """Fit on these examples and nothing else."""
        examples, method = examples.usable(), KINDS[kind]
        objects = examples.one_each()
        rows, sizes = examples if method.learns_from_copies else objects, np.bincount(objects.codes)
        shares = options.shares_of(examples.classes, sizes)
        factors = np.ones(len(sizes)) if method.learns_prior else shares / shares.mean()
        weights = (shares / factors / np.bincount(rows.codes))[rows.codes]
        # Copies add no weight: they are no new evidence.
        predictor = method.fit(rows, weights * (sizes.sum() / weights.sum()), options)
        possible = possible_classes(objects.measured.redshift, objects.codes, len(sizes))
        return cls(kind, examples.classes, predictor, possible, factors)
