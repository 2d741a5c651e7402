"""What a kind of model must do. A new kind is one subclass, and an entry in `table.py`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from curvesift.errors import InputError, option
from curvesift.models.feature_matrix import TrainingRows
from curvesift.models.kinds.network import Network

PRIORS = ("balanced", "training")


@dataclass(frozen=True)
class Teacher:
    """A built-in model's network, and where its features are among those of the model that learns from it."""

    network: Network
    columns: np.ndarray


@dataclass(frozen=True)
class FitOptions:
    """The choices that shape a fit; see `curvesift.train`.

    `boosting` holds changes to the default XGBoost parameters, of which a fit keeps the best.
    """

    prior: str = "balanced"
    class_weights: Mapping[str, float] = field(default_factory=dict)
    metric: str = "canberra"
    boosting: Sequence[Mapping[str, float | str]] = ({},)
    teacher: Teacher | None = None

    def __post_init__(self) -> None:
        if self.prior not in PRIORS:
            raise InputError(f"no prior is called {self.prior!r}: choose from {', '.join(PRIORS)}")
        for name, weight in self.class_weights.items():
            if not 0 < weight < np.inf:
                raise InputError(f"class {name} has the weight {weight}: give a positive number")

    def check_classes(self, classes: Sequence[str]) -> None:
        if unknown := sorted(set(self.class_weights) - set(classes)):
            raise InputError(
                f"no labelled object has the class {unknown[0]!r}: check {option('class_weight')}"
            )

    def weights_of(self, classes: Sequence[str]) -> np.ndarray:
        return np.array([self.class_weights.get(name, 1.0) for name in classes])

    def shares_of(self, classes: Sequence[str], sizes: np.ndarray) -> np.ndarray:
        """How much each class counts under the prior, in any unit, given its training objects."""
        return self.weights_of(classes) * (sizes if self.prior == "training" else 1)


class Predictor(Protocol):
    """What a fit gives: a dataclass of arrays, which the model file stores by its name and fields."""

    def probabilities(self, X: np.ndarray) -> np.ndarray: ...


class Evidence(NamedTuple):
    """The two leading classes, each feature's share in each, and how far it favours the first."""

    pair: tuple[int, int]
    shares: Sequence[np.ndarray]
    for_winner: np.ndarray


Fitted = TypeVar("Fitted", bound=Predictor)


class Kind(ABC, Generic[Fitted]):
    """Fits and reads one type of predictor. It imports its fitting library only to fit."""

    saved_as: ClassVar[type | None] = None  # None for a kind that is only for comparison
    settings: ClassVar[tuple[str, ...]] = ()  # the options of `train` that only some kinds use
    learns_from_copies: ClassVar = False  # splits of a kind's own must not part copies from their parents
    learns_prior: ClassVar = True  # otherwise it is fitted to equal classes, and scaled afterwards
    branches_on_missing: ClassVar = False
    fits_folds_together: ClassVar = False  # on a few cores, a fold to each gains more than its own threads
    evidence_unit: ClassVar = "log odds"
    importance_measure: ClassVar = "gain of the trees' splits"

    @abstractmethod
    def fit(self, rows: TrainingRows, weights: np.ndarray, options: FitOptions) -> Fitted: ...

    @abstractmethod
    def importance(self, predictor: Fitted, X: np.ndarray) -> np.ndarray:
        """Each feature's share in the decisions on these rows."""

    def evidence(self, predictor: Fitted, row: np.ndarray, probabilities: np.ndarray) -> Evidence:
        """Why one row has these final probabilities, in which the host and the prior have had their say."""
        raise InputError("this kind of model is only for comparison and is not explained: train another")
