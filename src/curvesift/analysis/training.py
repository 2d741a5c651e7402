"""Training a model on labelled objects."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from curvesift.analysis.evaluation import Evaluation, checked_kinds, compare
from curvesift.analysis.labelled import labelled
from curvesift.distance.anomaly import DistanceAnomaly
from curvesift.features.definition import FeatureSettings
from curvesift.models.fitting import Recipe, fit_classifier
from curvesift.models.model import Model
from curvesift.progress import track


def train(
    source: Any,
    labels: Any,
    *,
    features: str | None = None,
    model: str = "auto",
    prior: str = "balanced",
    class_weights: Mapping[Any, float] | None = None,
    metric: str = "canberra",
    min_period: float | None = None,
    max_period: float | None = None,
    use: Sequence[str] = (),
) -> Model:
    """Cross-validate a model, then fit it to all the labelled objects.

    Parameters
    ----------
    source
        `LightCurves`, a table of features, or anything that `curvesift.read` takes.
    labels
        A path or frame with ids and classes, or a dict of id to class.
    features : {"alerce", "aggregates", "variable", "transient"}, optional
        The default suits the photometry.
    model : {"auto", "centroid", "distance", "boosted", "forest"}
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
    """
    checked_kinds([model])
    recipe = Recipe(prior, {str(name): weight for name, weight in (class_weights or {}).items()}, metric)
    data = labelled(source, labels, features, FeatureSettings(min_period, max_period, tuple(use)))
    return final_model(compare(data, [model], recipe), recipe)


def final_model(evaluation: Evaluation, recipe: Recipe) -> Model:
    """Fit the evaluation's chosen kind, or its only one, to all its objects."""
    kind = evaluation.chosen or next(iter(evaluation.results))
    examples = evaluation.data.examples.usable()
    with track(f"Fitting {kind}", 2, "steps") as advance:
        classifier = fit_classifier(examples, kind, recipe)
        advance(1)
        anomaly = DistanceAnomaly().fit(examples.measured.values, examples.codes).fitted_
        advance(1)
    _, originals = np.unique(examples.parents, return_index=True)
    sizes = np.bincount(examples.codes[originals]).tolist()
    return Model(
        evaluation.data.inputs,
        classifier,
        anomaly,
        prior=recipe.prior,
        class_sizes=dict(zip(examples.classes, sizes, strict=True)),
        scores=evaluation.summary()[kind],
    )
