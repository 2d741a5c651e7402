"""Training a model on labelled objects."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from curvesift._utils.logs import log
from curvesift._utils.progress import track
from curvesift.analysis.training.dataset import Dataset
from curvesift.analysis.training.evaluate import Evaluation, evaluate
from curvesift.distance._core.ranks import typical_range
from curvesift.distance._core.sample import Sample
from curvesift.distance.anomaly.model import fit_anomaly
from curvesift.features.extract import is_observational
from curvesift.io.labels import Labels
from curvesift.io.options import Readable
from curvesift.models.classifier import Classifier
from curvesift.models.inputs import Inputs
from curvesift.models.kinds.base import FitOptions
from curvesift.models.kinds.table import KINDS
from curvesift.models.likelihoods import Likelihoods
from curvesift.models.model import Model

_UNFAMILIAR_ABOVE, _UNCERTAIN_BELOW = 0.98, 0.5


def train(
    source: Readable,
    labels: Labels,
    *,
    features: str | None = None,
    model: str = "auto",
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
) -> Model:
    """Cross-validate one kind of model, then fit it to all the labelled objects.

    Parameters
    ----------
    source
        `LightCurves`, a table of features, or anything that `curvesift.read` takes.
    labels
        A path or frame with ids and classes, or a dict of id to class.
    features : {"alerce", "aggregates", "variable", "transient"}, optional
        The default suits the photometry.
    model : {"auto", "centroid", "distance", "boosted", "ensemble", "few-shot"}
        `auto` keeps `distance`, or with few labels `few-shot`, unless another is clearly better.
    prior : {"balanced", "training"}
        Whether probabilities assume equally common classes, or the training shares.
    class_weights
        Classes that count for more or less than 1, in training and in the log loss.
    metric
        For `centroid`; the default is Canberra.
    min_period, max_period
        The range of the period search, in days.
    use
        Metadata columns to add as features.
    like
        Unlabelled `LightCurves`, or anything that `curvesift.read` takes. Training objects are copied to
        resemble them. The scores are still those of the labelled objects themselves.
    copies
        The mean number of augmented copies of each training object; 0 for none. By default there are some
        with `like`, for trees on the `transient` set, and with few labels on the `variable` set.
    tune
        Search boosting's gamma, depth and number of trees, within each fold's training objects.
    boosting
        XGBoost parameters that replace ours, and `rounds` for the most trees a class.
    group
        A column of the labels, metadata or table. Objects that share a value stay in one fold, as do those
        with the same features or position.
    """
    return final_model(evaluate(**locals()))


def final_model(evaluation: Evaluation) -> Model:
    """Fit the evaluation's chosen kind, or its only one, to all its objects."""
    kind = evaluation.chosen or next(iter(evaluation.results))
    model = fitted_model(evaluation.data, kind, evaluation.options, evaluation.summary()[kind])
    if model.classes != evaluation.classes:
        return model
    codes = evaluation.data.examples.codes
    shares = evaluation.options.shares_of(model.classes, np.bincount(codes))
    return replace(
        model,
        likelihoods=Likelihoods.fit(evaluation.results[kind].probabilities, codes, shares / shares.sum()),
    )


def fitted_model(data: Dataset, kind: str, options: FitOptions, scores: Mapping[str, float]) -> Model:
    examples = data.training.usable()
    objects = examples.one_each()
    with track(f"Fitting {kind}", 2, "steps") as advance:
        classifier = Classifier.fit(examples, kind, options)
        advance(1)
        watched = _watched(objects.measured.values, data.inputs)
        # A curve that is only young or sparse must be familiar, so the copies count too.
        seen = examples if KINDS[kind].learns_from_copies else objects
        values = np.ascontiguousarray(seen.measured.values[:, watched])
        sample = Sample(values, seen.codes, np.ones(len(values)), len(seen.classes))
        anomaly = fit_anomaly(sample, seen.parents if len(values) > len(objects.codes) else None)
        advance(1)
    if len(options.boosting) > 1 and (chosen := getattr(classifier.predictor, "parameters", None)):
        log.info(
            "Tuning chose gamma {gamma:g}, depth {max_depth} and {rounds} trees a class.".format_map(chosen)
        )
    sizes = np.bincount(objects.codes).tolist()
    rows, circular = objects.measured.values, np.array([column.circular for column in examples.columns])
    return Model(
        data.inputs,
        classifier,
        anomaly,
        prior=options.prior,
        class_sizes=dict(zip(examples.classes, sizes, strict=True)),
        scores=scores,
        anomaly_columns=watched,
        unfamiliar_above=_UNFAMILIAR_ABOVE,
        uncertain_below=_UNCERTAIN_BELOW,
        typical=np.stack([typical_range(rows[objects.codes == c], circular) for c in range(len(sizes))]),
    )


def _watched(values: np.ndarray, inputs: Inputs) -> tuple[int, ...]:
    """The features that can make an object unfamiliar: those of its nature, which vary in training."""
    varies = np.fmax.reduce(values) > np.fmin.reduce(values)
    natural = (
        at
        for at, name in enumerate(inputs.names)
        if varies[at] and not is_observational(name, inputs.feature_set)
    )
    return tuple(natural) or tuple(range(len(varies)))
