"""Training a model on labelled objects."""

import logging
from typing import Any

import numpy as np

from curvesift.analysis.evaluation import Evaluation, evaluate
from curvesift.distance.anomaly import DistanceAnomaly
from curvesift.distance.ranges import typical_range
from curvesift.models.fitting import fit_classifier
from curvesift.models.model import Model
from curvesift.models.trees import BoostedTrees
from curvesift.progress import track

log = logging.getLogger(__name__)


def train(source: Any, labels: Any, *, model: str = "auto", **options: Any) -> Model:
    """Cross-validate one kind of model, then fit it to all the labelled objects.

    The parameters are those of `curvesift.evaluate`.
    """
    return final_model(evaluate(source, labels, model=[model], **options))


def final_model(evaluation: Evaluation) -> Model:
    """Fit the evaluation's chosen kind, or its only one, to all its objects."""
    kind = evaluation.chosen or next(iter(evaluation.results))
    examples, recipe = evaluation.data.training.usable(), evaluation.recipe
    objects = examples.one_each()
    with track(f"Fitting {kind}", 2, "steps") as advance:
        classifier = fit_classifier(examples, kind, recipe)
        advance(1)
        anomaly = DistanceAnomaly().fit(objects.measured.values, objects.codes).fitted_
        advance(1)
    if isinstance(classifier.predictor, BoostedTrees) and len(recipe.boosting) > 1:
        words = "Tuning chose gamma {gamma:g}, depth {max_depth} and {rounds} trees a class."
        log.info(words.format_map(classifier.predictor.parameters))
    sizes = np.bincount(objects.codes).tolist()
    rows, circular = objects.measured.values, np.array([column.circular for column in examples.columns])
    return Model(
        evaluation.data.inputs,
        classifier,
        anomaly,
        prior=recipe.prior,
        class_sizes=dict(zip(examples.classes, sizes, strict=True)),
        scores=evaluation.summary()[kind],
        typical=np.stack([typical_range(rows[objects.codes == c], circular) for c in range(len(sizes))]),
    )
