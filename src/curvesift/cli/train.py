"""The commands that take labels: train, evaluate and score."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from curvesift._utils.logs import log
from curvesift.cli.console import print_table
from curvesift.cli.options import (
    Extracting,
    Inputs,
    Json,
    LabelColumn,
    LabelFile,
    ModelName,
    Reading,
    Repeated,
    ReportFolder,
    class_numbers,
    page_writer,
    pairs,
    split_commas,
)
from curvesift.errors import InputError

if TYPE_CHECKING:
    from curvesift.analysis.training.evaluate import Evaluation

_FEATURES_PRINTED, _CUTS = 10, (0.5, 0.8, 0.9, 0.95, 0.99)


@Parameter(name="*", group="Learning")
@dataclass(frozen=True)
class Learning:
    """How a model is fitted.

    Parameters
    ----------
    prior
        balanced or training: whether probabilities assume equally common classes, or the training shares.
    class_weight
        Weigh a class in training and in the log loss, as in 15=2. Repeatable.
    metric
        The centroid model's metric. The default is canberra.
    like
        Unlabelled curves (files, folders or globs) that training objects are copied to resemble. Repeatable.
    like_metadata
        Their metadata, if there is any.
    copies
        Augmented copies of each training object, on average; 0 for none. The default suits the data.
    tune
        Search boosting's gamma, depth and number of trees, within each fold's training objects.
    group
        A column of the labels, metadata or table. Objects that share a value stay in one fold.
    """

    labels: LabelFile
    label_column: LabelColumn = None
    prior: str = "balanced"
    class_weight: Repeated = ()
    metric: str | None = None
    like: Repeated = ()
    like_metadata: str | None = None
    copies: int | None = None
    tune: Annotated[bool, Parameter(show_default=False)] = False
    group: str | None = None

    def keywords(self, reading: Reading) -> dict[str, Any]:
        """As `curvesift.evaluate` takes them."""
        from curvesift.io.labels import read_labels
        from curvesift.io.read import read

        weights = class_numbers(self.class_weight, "--class-weight", "15=2")
        if self.like_metadata and not self.like:
            raise InputError("--like-metadata describes the --like curves: give those too")
        as_like = replace(reading, metadata=self.like_metadata).keywords()
        return {
            "labels": read_labels(self.labels, self.label_column, self.group),
            "prior": self.prior,
            "class_weights": weights,
            "metric": self.metric,
            "like": read(list(self.like), **as_like) if self.like else None,
            "copies": self.copies,
            "tune": self.tune,
            "group": self.group,
        }


def train(
    inputs: Inputs,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    learning: Learning,
    model: str = "auto",
    reading: Reading = Reading(),
    extracting: Extracting = Extracting(),
) -> None:
    """Train a model on labelled objects, and print its cross-validated scores.

    Parameters
    ----------
    output
        The model file to write.
    model
        centroid, distance, boosted, ensemble, few-shot, or auto, which chooses by cross-validation.
    """
    from curvesift.analysis.training.train import final_model
    from curvesift.io.files.atomic import check_writable
    from curvesift.models.file import check_replaceable
    from curvesift.models.kinds.table import check_saved

    check_saved(model)
    check_replaceable(output)
    check_writable(output)
    evaluation = _evaluated(inputs, (model,), learning, reading, extracting)
    (trained := final_model(evaluation)).save(output)
    print_evaluation(evaluation)
    log.info(f"Wrote a {trained.kind} model of {len(trained.classes)} classes to {output}.")


def evaluate(
    inputs: Inputs,
    /,
    *,
    learning: Learning,
    model: Repeated = ("auto",),
    as_json: Json = False,
    output: ReportFolder = None,
    reading: Reading = Reading(),
    extracting: Extracting = Extracting(),
) -> None:
    """Score kinds of model on the same folds.

    Parameters
    ----------
    model
        centroid, distance, boosted, ensemble, few-shot, forest or auto (the default). Repeatable.
    """
    write_page = page_writer(output, "evaluate")
    evaluation = _evaluated(inputs, tuple(split_commas(model)), learning, reading, extracting)
    if as_json:
        print(json.dumps(evaluation.summary(), indent=2))
    else:
        print_evaluation(evaluation)
    write_page(evaluation)


def score(
    model: ModelName,
    inputs: Inputs,
    /,
    *,
    labels: LabelFile,
    label_column: LabelColumn = None,
    mapping: Annotated[Repeated, Parameter(name="--map")] = (),
    class_weight: Repeated = (),
    as_json: Json = False,
    output: ReportFolder = None,
    reading: Reading = Reading(),
) -> None:
    """Score a saved or built-in model on labelled objects.

    Parameters
    ----------
    mapping
        The model's class for a label of another name, as in Mira=LPV. Repeatable.
    class_weight
        Weigh a class in the log loss, as in 15=2. Repeatable.
    """
    from curvesift.analysis.training.score import score as score_model
    from curvesift.io.labels import read_labels
    from curvesift.io.read import read_input
    from curvesift.models.load import load

    write_page = page_writer(output, "score")
    scoring = score_model(
        load(model),
        read_input(inputs, **reading.keywords()),
        read_labels(labels, label_column),
        mapping=pairs(mapping, "--map", "Mira=LPV"),
        class_weights=class_numbers(class_weight, "--class-weight", "15=2"),
    )
    if as_json:
        print(json.dumps(scoring.scores, indent=2))
    else:
        print_evaluation(scoring)
    write_page(scoring)


def _evaluated(
    inputs: list[str], kinds: tuple[str, ...], learning: Learning, reading: Reading, extracting: Extracting
) -> "Evaluation":
    from curvesift.analysis.training import evaluate as evaluation
    from curvesift.io.read import read_input

    options = learning.keywords(reading) | extracting.keywords()
    return evaluation.evaluate(read_input(inputs, **reading.keywords()), model=kinds, **options)


def print_evaluation(evaluation: "Evaluation") -> None:
    """The scores of every kind, then the classes, confusion and features of the chosen or best one."""
    from curvesift.analysis import diagnostics

    summary = {kind: result.scores.summary() for kind, result in evaluation.results.items()}
    kind, what = evaluation.leader, "Out-of-fold scores" if evaluation.is_cross_validation else "Scores"
    print(f"{what} of {len(evaluation.data.ids):,} objects\n")
    print_table(("model", *summary[kind]), [(name, *scores.values()) for name, scores in summary.items()])

    scores, classes = evaluation.results[kind].scores, evaluation.classes
    print(f"\nEach class with {kind}; on the right, how many were called each class\n")
    columns = (
        classes,
        scores.support,
        scores.precision,
        scores.recall,
        scores.f1,
        diagnostics.roc_areas(evaluation, kind),
    )
    called = [
        at for at, column in enumerate(scores.confusion.T) if evaluation.is_cross_validation or column.any()
    ]
    rows = [
        (*row, *counts[called])
        for *row, counts in zip(*columns, scores.confusion, strict=True)
        if counts.any()
    ]
    print_table(
        (
            "class",
            "objects",
            "precision",
            "recall",
            "f1",
            "roc_area",
            *((*classes, "(none)")[at] for at in called),
        ),
        rows,
    )

    print("\nPurity / completeness of each class, with at least this probability\n")
    cuts = diagnostics.thresholds(evaluation, kind)
    cells = [
        f"{row['purity']:.2f} / {row['completeness']:.2f}" if row["selected"] else "-"
        for row in cuts.iter_rows(named=True)
        if row["threshold"] in _CUTS
    ]
    names = cuts["class"].unique(maintain_order=True)
    print_table(
        ("class", *map(str, _CUTS)),
        [(name, *cells[at * len(_CUTS) : (at + 1) * len(_CUTS)]) for at, name in enumerate(names)],
    )
    if len(by_points := diagnostics.scores_by_points(evaluation)):
        print("\nBy the number of points\n")
        print_table(by_points.columns[1:], by_points.filter(model=kind).drop("model").rows())
    if not evaluation.is_cross_validation:
        return

    importance = evaluation.results[kind].importance.mean(axis=0)
    features = evaluation.data.inputs.columns
    print("\nThe features that matter most\n")
    best = importance.argsort()[::-1][:_FEATURES_PRINTED]
    print_table(
        ("feature", "share", "meaning"),
        [(features[i].name, importance[i], features[i].meaning) for i in best],
    )
