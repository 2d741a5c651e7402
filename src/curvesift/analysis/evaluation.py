"""Cross-validation: every object is scored by a classifier that never saw it."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from curvesift.analysis.labelled import Labelled, labelled
from curvesift.analysis.scores import Scores
from curvesift.analysis.training_rows import with_copies
from curvesift.analysis.tuning import candidates
from curvesift.display import Displayed
from curvesift.errors import InputError
from curvesift.features.definition import FeatureSettings
from curvesift.io.reading import read
from curvesift.models.fitting import KINDS, Recipe, fit_classifier
from curvesift.progress import track

log = logging.getLogger(__name__)

AUTO_KINDS = ("distance", "boosted")


@dataclass(frozen=True)
class CrossValidation:
    """One kind of classifier on the folds.

    Attributes
    ----------
    probabilities : ndarray of shape (objects, classes)
        Out of fold; NaN for an object with no class.
    scores, fold_scores
        Of all the objects together, and of each fold.
    importance : ndarray of shape (folds, features)
    """

    probabilities: np.ndarray
    scores: Scores
    fold_scores: tuple[Scores, ...]
    importance: np.ndarray

    def spread(self, score: str) -> float:
        """The standard deviation of one of the summary's scores between folds."""
        return float(np.std([fold.summary()[score] for fold in self.fold_scores], ddof=1))


@dataclass(frozen=True, repr=False)
class Evaluation(Displayed):
    """Kinds of classifier on the same folds. `chosen` is the kind that `auto` would keep, if asked for."""

    data: Labelled
    recipe: Recipe
    results: Mapping[str, CrossValidation]
    chosen: str | None = None

    @property
    def classes(self) -> tuple[str, ...]:
        return self.data.examples.classes

    @property
    def leader(self) -> str:
        """The chosen kind, or else that of the best macro-F1."""
        return self.chosen or max(self.results, key=lambda kind: self.summary()[kind]["macro_f1"])

    def summary(self) -> dict[str, dict[str, float]]:
        """The scores of each kind, with those of the chosen one under "auto" too."""
        scores = {kind: result.scores.summary() for kind, result in self.results.items()}
        return scores | ({"auto": scores[self.chosen]} if self.chosen else {})

    def __repr__(self) -> str:
        scores = ", ".join(f"{kind} {summary['macro_f1']:.3f}" for kind, summary in self.summary().items())
        return f"<Evaluation: {len(self.data.ids):,} objects, macro-F1 {scores}>"


def evaluate(
    source: Any,
    labels: Any,
    *,
    features: str | None = None,
    model: str | Sequence[str] = "auto",
    prior: str = "balanced",
    class_weights: Mapping[Any, float] | None = None,
    metric: str = "canberra",
    min_period: float | None = None,
    max_period: float | None = None,
    use: Sequence[str] = (),
    like: Any = None,
    copies: int | None = None,
    tune: bool = False,
) -> Evaluation:
    """Cross-validate one or more kinds of model, on the labels' `fold` column or on five stratified folds.

    Parameters
    ----------
    source
        `LightCurves`, a table of features, or anything that `curvesift.read` takes.
    labels
        A path or frame with ids and classes, or a dict of id to class.
    features : {"alerce", "aggregates", "variable", "transient"}, optional
        The default suits the photometry.
    model : {"auto", "centroid", "distance", "boosted", "forest"}, or several of them
        `auto` keeps `distance` if it is within one standard deviation of `boosted`.
    prior : {"balanced", "training"}
        Whether probabilities assume equally common classes, or the training shares.
    class_weights
        Classes that count for more or less than 1, in training and in the log loss.
    metric
        For `centroid`.
    min_period, max_period
        The range of the period search, in days.
    use
        Metadata columns to add as features.
    like
        Unlabelled `LightCurves`, or anything that `curvesift.read` takes. Training objects are copied to
        resemble them. The scores are still those of the labelled objects themselves.
    copies
        The mean number of augmented copies of each training object; 0 for none. By default there are some
        with `like`, and for boosted trees on the `transient` set.
    tune
        Search boosting's gamma, depth and number of trees, within each fold's training objects.
    """
    kinds = [model] if isinstance(model, str) else model
    for kind in kinds:
        if kind not in (*KINDS, "auto"):
            raise InputError(f"no kind of model is called {kind!r}: choose from {', '.join(KINDS)}, auto")
    trees = not {"auto", "boosted"}.isdisjoint(kinds)
    if tune and not trees:
        raise InputError("--tune searches the settings of boosted trees: use it with --model boosted or auto")
    recipe = Recipe(prior, {str(name): weight for name, weight in (class_weights or {}).items()}, metric)
    data = labelled(source, labels, features, FeatureSettings(min_period, max_period, use))
    like = None if like is None else read(like)
    recipe = replace(recipe, boosting=candidates(data.inputs.feature_set, tune))
    return compare(with_copies(data, like, copies, trees), kinds, recipe)


def compare(data: Labelled, kinds: Sequence[str], recipe: Recipe) -> Evaluation:
    """Cross-validate each kind, and for `auto` both of its candidates."""
    if unknown := sorted(set(recipe.class_weights) - set(data.examples.classes)):
        raise InputError(f"no labelled object has the class {unknown[0]!r}: check --class-weight")
    fitted = dict.fromkeys(one for kind in kinds for one in (AUTO_KINDS if kind == "auto" else [kind]))
    results = {kind: cross_validate(data, kind, recipe) for kind in fitted}
    return Evaluation(data, recipe, results, _choose(results) if "auto" in kinds else None)


def cross_validate(data: Labelled, kind: str, recipe: Recipe) -> CrossValidation:
    examples, count = data.examples, data.folds.max() + 1
    weights = recipe.weights_of(examples.classes)
    probabilities = np.zeros((len(data.folds), len(examples.classes)))
    fold_scores, importance = [], []
    with track(f"Cross-validating {kind}", count, "folds") as advance:
        for fold in range(count):
            held = np.flatnonzero(data.folds == fold)
            classifier = fit_classifier(
                data.training.take(data.folds[data.training.parents] != fold), kind, recipe
            )
            measured = examples.measured.take(held)
            found = classifier.probabilities(measured)
            probabilities[held[:, None], [examples.classes.index(name) for name in classifier.classes]] = (
                found
            )
            probabilities[held[np.isnan(found[:, 0])]] = np.nan
            fold_scores.append(Scores.of(examples.codes[held], probabilities[held], weights))
            importance.append(classifier.importance(measured))
            advance(1)
    scores = Scores.of(examples.codes, probabilities, weights)
    return CrossValidation(probabilities, scores, tuple(fold_scores), np.array(importance))


def _choose(results: Mapping[str, CrossValidation]) -> str:
    distance, boosted = (results[kind].scores.summary()["macro_f1"] for kind in AUTO_KINDS)
    spread = results["boosted"].spread("macro_f1")
    chosen = "distance" if distance >= boosted - spread else "boosted"
    log.info(
        f"Chose {chosen}: macro-F1 is {distance:.3f} for distance and {boosted:.3f} ± {spread:.3f} for"
        " boosted. Distance is easier to read, so it is kept when it is within one standard deviation."
    )
    return chosen
