"""Fitting a classifier of any kind to measured objects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from curvesift.errors import InputError
from curvesift.features.definition import Feature
from curvesift.models.classifier import Classifier, Predictor
from curvesift.models.forest import Forest
from curvesift.models.hosts import possible_classes
from curvesift.models.measured import USABLE, Measured
from curvesift.threads import thread_count

KINDS = ("centroid", "distance", "boosted", "forest")
PRIORS = ("balanced", "training")


@dataclass(frozen=True)
class Recipe:
    """The choices that shape a fit.

    Attributes
    ----------
    prior
        Whether probabilities assume equally common classes, or the training shares.
    class_weights
        Classes that count for more or less than 1, in training and in the log loss.
    metric
        For the `centroid` kind.
    boosting
        Changes to the default XGBoost parameters. A fit keeps the one that does best on held-out rows.
    """

    prior: str = "balanced"
    class_weights: Mapping[str, float] = field(default_factory=dict)
    metric: str = "canberra"
    boosting: Sequence[Mapping[str, Any]] = ({},)

    def __post_init__(self) -> None:
        if self.prior not in PRIORS:
            raise InputError(f"no prior is called {self.prior!r}: choose from {', '.join(PRIORS)}")
        for name, weight in self.class_weights.items():
            if not 0 < weight < np.inf:
                raise InputError(f"class {name} has the weight {weight}: give a positive number")

    def weights_of(self, classes: Sequence[str]) -> np.ndarray:
        return np.array([self.class_weights.get(name, 1.0) for name in classes])


@dataclass(frozen=True)
class Examples:
    """Labelled rows. `codes` index `classes`; rows that are copies of one object share a parent."""

    measured: Measured
    codes: np.ndarray
    parents: np.ndarray
    classes: tuple[str, ...]
    columns: tuple[Feature, ...]

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self, measured=self.measured.take(rows), codes=self.codes[rows], parents=self.parents[rows]
        )

    def one_each(self) -> Self:
        """The first row of each object."""
        return self.take(np.unique(self.parents, return_index=True)[1])

    def usable(self) -> Self:
        """The rows that can have a class, with only the classes found among them."""
        kept = self.take(self.measured.status == USABLE)
        present, codes = np.unique(kept.codes, return_inverse=True)
        if len(present) < 2:
            raise InputError("fewer than two classes have usable training objects: give more labelled curves")
        return replace(kept, codes=codes, classes=tuple(self.classes[code] for code in present))


def fit_classifier(examples: Examples, kind: str, recipe: Recipe) -> Classifier:
    """Fit on these examples and nothing else."""
    examples = examples.usable()
    objects = examples.one_each()
    # The other kinds calibrate on splits of their own, which would part copies from their parents.
    rows = examples if kind == "boosted" else objects
    sizes = np.bincount(objects.codes)
    shares = recipe.weights_of(examples.classes) * (sizes if recipe.prior == "training" else 1)
    # The nearest centroid knows no prior, so it is calibrated for equal classes and scaled afterwards.
    factors = shares / shares.mean() if kind == "centroid" else np.ones(len(sizes))
    weights = (shares / factors / np.bincount(rows.codes))[rows.codes]
    return Classifier(
        kind,
        examples.classes,
        # Copies add no weight: they are no new evidence.
        _fit_predictor(rows, weights * (sizes.sum() / weights.sum()), kind, recipe),
        possible_classes(objects.measured.redshift, objects.codes, len(sizes)),
        factors,
    )


def _fit_predictor(examples: Examples, weights: np.ndarray, kind: str, recipe: Recipe) -> Predictor:
    X, codes = examples.measured.values, examples.codes
    if kind == "centroid":
        from curvesift.distance.centroid import DistanceMetricClassifier

        return DistanceMetricClassifier(recipe.metric).fit(X, codes, weights).fitted_
    if kind == "distance":
        from curvesift.distance.learned import LearnedDistanceClassifier

        circular = [at for at, column in enumerate(examples.columns) if column.circular]
        return LearnedDistanceClassifier(circular=circular).fit(X, codes, weights).fitted_
    if kind == "boosted":
        from curvesift.models.boosted import fit_boosted

        return fit_boosted(X, codes, weights, examples.parents, recipe.boosting)
    return Forest.fit(X, codes, weights, n_jobs=thread_count(), random_state=0)
