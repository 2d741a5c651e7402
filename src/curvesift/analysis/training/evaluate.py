"""Cross-validation: every object is scored by a classifier that never saw it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from curvesift._utils.html_repr import Displayed
from curvesift._utils.logs import log
from curvesift._utils.progress import track
from curvesift._utils.threads import parallel_map, thread_count
from curvesift.analysis.training.augmented_rows import with_copies
from curvesift.analysis.training.dataset import Dataset, labelled
from curvesift.analysis.training.scores import Scores
from curvesift.analysis.training.teachers import teacher_for
from curvesift.analysis.training.tuning import candidates
from curvesift.errors import InputError, option
from curvesift.features.base import FeatureSettings
from curvesift.io.labels import Labels
from curvesift.io.options import Readable
from curvesift.io.read import read
from curvesift.models.classifier import Classifier
from curvesift.models.kinds.base import FitOptions
from curvesift.models.kinds.table import KINDS

AUTO_KINDS, FEW_SHOT = ("distance", "boosted"), "few-shot"
# With no more objects than these, for each class and in all, `auto` also tries `few-shot`.
_FEW_A_CLASS, _FEW_IN_ALL = 100, 1500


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
        values = [fold.summary()[score] for fold in self.fold_scores]
        return float(np.std(values, ddof=1)) if len(values) > 1 else np.nan


@dataclass(frozen=True, repr=False)
class Evaluation(Displayed):
    """Kinds of classifier on the same folds. `chosen` is the kind that `auto` would keep, if asked for."""

    data: Dataset
    options: FitOptions
    results: Mapping[str, CrossValidation]
    chosen: str | None = None
    is_cross_validation: ClassVar[bool] = True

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
        return f"<{type(self).__name__}: {len(self.data.ids):,} objects, macro-F1 {scores}>"


def evaluate(
    source: Readable,
    labels: Labels,
    *,
    features: str | None = None,
    model: str | Sequence[str] = "auto",
    prior: str = "balanced",
    class_weights: Mapping[str, float] | Mapping[int, float] | None = None,
    metric: str | None = None,
    min_period: float | None = None,
    max_period: float | None = None,
    use: Sequence[str] = (),
    like: Readable | None = None,
    copies: int | None = None,
    tune: bool = False,
    boosting: Mapping[str, float | str] | None = None,
    group: str | None = None,
) -> Evaluation:
    """Cross-validate one or more kinds of model, on the labels' `fold` column or on five stratified folds.

    The parameters are those of `curvesift.train`, but `model` may be several kinds, and "forest".
    """
    kinds = [model] if isinstance(model, str) else model
    methods = [KINDS[kind] for kind in _fitted_kinds(kinds)]
    for name, given in {"metric": metric, "tune": tune, "boosting": boosting}.items():
        if given and not any(name in method.settings for method in methods):
            users = " or ".join(kind for kind, method in KINDS.items() if name in method.settings)
            raise InputError(f"{option(name)} has no effect here: use it with {option('model', users)}")
    weights = {str(name): weight for name, weight in (class_weights or {}).items()}
    options = FitOptions(prior, weights, metric or FitOptions.metric)
    data = labelled(source, labels, features, FeatureSettings(min_period, max_period, use), group)
    options = replace(options, boosting=candidates(data.inputs.feature_set, tune, boosting or {}))
    if few := FEW_SHOT in _fitted_kinds(kinds, data):
        options = replace(options, teacher=teacher_for(data.inputs.names))
    copied = any(method.learns_from_copies for method in methods)
    data = with_copies(data, None if like is None else read(like), copies, copied, few)
    return compare(data, kinds, options)


def _fitted_kinds(kinds: Sequence[str], data: Dataset | None = None) -> list[str]:
    if unknown := [kind for kind in kinds if kind not in (*KINDS, "auto")]:
        raise InputError(f"no kind of model is called {unknown[0]!r}: choose from {', '.join(KINDS)}, auto")
    auto = [*AUTO_KINDS, *([FEW_SHOT] if data and _has_few_labels(data) else [])]
    return list(dict.fromkeys(one for kind in kinds for one in (auto if kind == "auto" else [kind])))


def _has_few_labels(data: Dataset) -> bool:
    return len(data.folds) <= min(_FEW_A_CLASS * len(data.examples.classes), _FEW_IN_ALL)


def compare(data: Dataset, kinds: Sequence[str], options: FitOptions) -> Evaluation:
    """Cross-validate each kind, and for `auto` all of its candidates."""
    options.check_classes(data.examples.classes)
    results = {kind: cross_validate(data, kind, options) for kind in _fitted_kinds(kinds, data)}
    return Evaluation(data, options, results, _choose(results, data) if "auto" in kinds else None)


def cross_validate(data: Dataset, kind: str, options: FitOptions) -> CrossValidation:
    examples, count = data.examples, data.folds.max() + 1
    weights = options.weights_of(examples.classes)
    probabilities = np.zeros((len(data.folds), len(examples.classes)))
    fold_scores, importance = [], []

    def fitted(fold: int) -> Classifier:
        return Classifier.fit(data.training.take(data.folds[data.training.parents] != fold), kind, options)

    each = parallel_map if KINDS[kind].fits_folds_together and thread_count() <= count else map
    with track(f"Cross-validating {kind}", count, "folds") as advance:
        for fold, classifier in enumerate(each(fitted, range(count))):
            held = np.flatnonzero(data.folds == fold)
            measured = examples.measured.take(held)
            found = classifier.probabilities(measured)
            probabilities[held[:, None], [examples.classes.index(name) for name in classifier.classes]] = (
                found
            )
            probabilities[held[np.isnan(found[:, 0])]] = np.nan
            fold_scores.append(Scores.of(examples.codes[held], probabilities[held], weights))
            importance.append(KINDS[kind].importance(classifier.predictor, measured.values))
            advance(1)
    scores = Scores.of(examples.codes, probabilities, weights)
    return CrossValidation(probabilities, scores, tuple(fold_scores), np.array(importance))


def _choose(results: Mapping[str, CrossValidation], data: Dataset) -> str:
    """The preferred kind, unless another beats it by more than that one's scatter between folds."""
    candidates = _fitted_kinds(["auto"], data)
    scores = {kind: results[kind].scores.summary()["macro_f1"] for kind in candidates}
    if FEW_SHOT in candidates:
        preferred, reason = FEW_SHOT, "Few-shot is usually the best with so few labels"
    else:
        preferred, reason = "distance", "Distance is easier to read"
    if data.inputs.feature_set == "transient" and len(data.training.codes) > len(data.folds):
        candidates.remove("distance")
        if preferred == "distance":
            preferred, reason = "boosted", "Only boosted learns from the copies of early curves"
    best = max(candidates, key=lambda kind: scores[kind])
    spread = results[best].spread("macro_f1")
    chosen = best if scores[best] - spread > scores[preferred] else preferred
    each = ", ".join(f"{score:.3f} for {kind}" for kind, score in scores.items())
    rule = f", so it is kept within one standard deviation ({spread:.3f}) of the best" * (len(candidates) > 1)
    log.info(f"Chose {chosen}: macro-F1 is {each}. {reason}{rule}.")
    return chosen
