"""Scoring a finished model on labelled objects."""

from collections.abc import Mapping

import numpy as np

from curvesift._utils.logs import log
from curvesift._utils.text import count_of, listed
from curvesift.analysis.training.dataset import Dataset, in_class_order, with_labels
from curvesift.analysis.training.evaluate import CrossValidation, Evaluation
from curvesift.analysis.training.scores import Scores
from curvesift.distance._core.sample import stratified_folds
from curvesift.errors import InputError, option
from curvesift.io.labels import Labels, paired_by_row, read_labels
from curvesift.io.options import PathLike, Readable
from curvesift.io.read import read_input
from curvesift.models.feature_matrix import FeatureMatrix, TrainingRows
from curvesift.models.kinds.base import FitOptions
from curvesift.models.load import as_model
from curvesift.models.model import Model

_PARTS, _MOST_LACKING = 5, 100


class Scoring(Evaluation):
    """An evaluation of one finished model. Its folds are only parts of the objects, to show the spread."""

    is_cross_validation = False

    @property
    def scores(self) -> dict[str, float]:
        return self.summary()[self.leader]


def score(
    model: Model | PathLike,
    source: Readable,
    labels: Labels,
    *,
    mapping: Mapping[str, str] | Mapping[int, str] | None = None,
    class_weights: Mapping[str, float] | Mapping[int, float] | None = None,
) -> Scoring:
    """Score a saved or built-in model on labelled objects, which it should not have been trained on.

    Parameters
    ----------
    model
        A model, its file or its name.
    source, labels
        As in `curvesift.train`.
    mapping
        The model's class for each label that has another name, such as `{"Mira": "LPV"}`. A label that is
        no class of the model keeps its objects, which all count as wrong but stay out of the log loss.
    class_weights
        Classes that count for more or less than 1 in the log loss.

    Returns
    -------
    Scoring
        With `scores`, and all that `curvesift.evaluate` gives.
    """
    model, renames = as_model(model), {str(old): str(new) for old, new in (mapping or {}).items()}
    source, labels = paired_by_row(source, labels)
    objects, table = with_labels(read_input(source), read_labels(labels))
    if strange := sorted(set(renames.values()) - set(model.classes)):
        raise InputError(
            f"the model has no class {listed(strange)}, only {', '.join(model.classes)}: check"
            f" {option('map')}"
        )
    if unused := sorted(renames.keys() - set(table["label"])):
        log.warning(f"No object has the label {listed(unused)}, which {option('map')} names.")
    names = [renames.get(name, name) for name in table["label"].to_list()]
    lacking = in_class_order(set(names) - set(model.classes))
    advice = f"{option('map', **{lacking[0]: 'CLASS'})} maps one" if lacking else ""
    if len(lacking) == len(set(names)) or len(lacking) > _MOST_LACKING:
        raise InputError(
            f"the labels {listed(lacking)} are not among the classes {', '.join(model.classes)}: {advice}"
        )
    classes = (*model.classes, *lacking)
    code = {name: at for at, name in enumerate(classes)}
    codes = np.array([code[name] for name in names])
    if lacking:
        wrong = count_of(int(np.sum(codes >= len(model.classes))), "object")
        log.warning(
            f"Scored as wrong, since the model has no such class, and left out of the log loss:"
            f" {wrong} of {listed(lacking)}. {advice}."
        )
    options = FitOptions(model.prior, {str(name): weight for name, weight in (class_weights or {}).items()})
    options.check_classes(classes)

    answers = model.answer(objects)
    probabilities = np.c_[
        answers.probabilities, np.outer(answers.probabilities[:, 0], np.zeros(len(lacking)))
    ]
    weights, folds = (
        options.weights_of(classes) * (np.arange(len(classes)) < len(model.classes)),
        stratified_folds(codes, _PARTS),
    )
    parts = tuple(Scores.of(codes[folds == k], probabilities[folds == k], weights) for k in np.unique(folds))
    result = CrossValidation(probabilities, Scores.of(codes, probabilities, weights), parts, np.empty((0, 0)))
    each, nothing = np.arange(len(codes)), np.empty((len(codes), 0))
    examples = TrainingRows(
        FeatureMatrix(nothing, each * np.nan, answers.status), codes, each, classes, (), each
    )
    return Scoring(
        Dataset(objects, model.inputs, examples, folds, examples), options, {model.name or model.kind: result}
    )
