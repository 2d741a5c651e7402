"""Why one object got its class, in the same form for every distance classifier."""

from dataclasses import dataclass

import numpy as np

from curvesift._utils.text import percent
from curvesift.errors import InputError


@dataclass(frozen=True)
class ClassAccount:
    """One class's side of an explanation. Arrays have an entry for each feature.

    Attributes
    ----------
    index : int
        The class's place in `classes_`.
    probability, distance : float
    low, high : ndarray
        The class's typical range, in the feature's own units. For an angle, `low > high` means that the
        range passes through zero.
    shares : ndarray
        Each feature's part of `distance`. They sum to it, and are 0 for features that the class ignores.
    """

    index: int
    probability: float
    distance: float
    low: np.ndarray
    high: np.ndarray
    shares: np.ndarray


@dataclass(frozen=True)
class Explanation:
    """An object's feature values against the two leading classes.

    `names` and `labels` (the winner's, then the runner-up's) are filled in by an estimator's `explain`.
    """

    values: np.ndarray
    winner: ClassAccount
    runner_up: ClassAccount
    names: tuple[str, ...] = ()
    labels: tuple[object, ...] = ()

    def __repr__(self) -> str:
        winner, runner_up = self.labels or (self.winner.index, self.runner_up.index)
        names = self.names or [f"x{column}" for column in range(len(self.values))]
        reasons = ", ".join(f"{names[at]} {self.evidence[at]:+.2f}" for at in self.deciding(3))
        return f"<Explanation: {winner} ({percent(self.winner.probability)}) over {runner_up}, by {reasons}>"

    @property
    def evidence(self) -> np.ndarray:
        """How much nearer each feature puts the object to the winner than to the runner-up."""
        return self.runner_up.shares - self.winner.shares

    def deciding(self, count: int = 10) -> np.ndarray:
        """Indices of the measured features that did most, either way, to separate the two classes."""
        strength = np.where(np.isfinite(self.values), np.abs(self.evidence), 0.0)
        order = np.argsort(-strength, kind="stable")[:count]
        return order[strength[order] > 0]


def leading_pair(probabilities: np.ndarray, distances: np.ndarray) -> tuple[int, int]:
    """The winner and the runner-up of one object."""
    if np.isnan(probabilities).any():
        raise InputError("the object has none of the features that the model uses, so it has no class")
    first, second = np.lexsort((distances, -probabilities))[:2]
    return int(first), int(second)
