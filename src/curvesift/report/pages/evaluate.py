"""The page of `curvesift evaluate -o`."""

from collections.abc import Sequence

import polars as pl

from curvesift.analysis import diagnostics
from curvesift.analysis.training.evaluate import Evaluation
from curvesift.models.kinds.table import KINDS
from curvesift.report import plots
from curvesift.report.blocks import Block, Chart, Page, TableBlock, chart
from curvesift.report.pages.gallery import object_table
from curvesift.report.pages.shared import confusion_chart
from curvesift.report.plots._axes import panel, panels, rows_height, shared_panels, side_by_side
from curvesift.report.plots.scores import SCORE_NAMES

_FEATURES, _MISTAKES, _CLASS_PANELS = 20, 20, 24
_CLASS_SCORES = ("precision", "recall", "f1")


def evaluate_page(evaluation: Evaluation) -> Page:
    sections: dict[str, Sequence[Block]] = {
        "Models": [score_table(evaluation), _folds(evaluation)],
        "Confusion": [model_confusion(evaluation, kind) for kind in evaluation.results],
        "Classes": _classes(evaluation),
        "Purity and completeness": [_thresholds(evaluation)],
        "Number of points": _by_points(evaluation),
        "Calibration": [_calibration(evaluation)],
        "Importance": [
            _importance(evaluation, kind) for kind in evaluation.results if evaluation.is_cross_validation
        ],
        "Confident mistakes": _mistakes(evaluation),
    }
    return Page(
        "Cross-validation" if evaluation.is_cross_validation else "Scores",
        evaluation_facts(evaluation),
        sections,
    )


def evaluation_facts(evaluation: Evaluation) -> dict[str, str]:
    inputs = evaluation.data.inputs
    if not evaluation.is_cross_validation:
        return {
            "Objects": f"{len(evaluation.data.ids):,}",
            "Model": evaluation.leader,
            "Prior": evaluation.options.prior,
        }
    return {
        "Objects": f"{len(evaluation.data.ids):,}",
        "Classes": str(len(evaluation.classes)),
        "Features": inputs.summary,
        "Folds": str(evaluation.data.folds.max() + 1),
        "Prior": evaluation.options.prior,
        "Chosen" if evaluation.chosen else "Best macro-F1": evaluation.leader,
    }


def score_table(evaluation: Evaluation) -> TableBlock:
    rows = []
    for kind, result in evaluation.results.items():
        scores = result.scores.summary()
        rows.append(
            {"model": kind, "macro_f1": scores["macro_f1"], "macro_f1_std": result.spread("macro_f1")}
            | scores
        )
    caption = "Every object is scored by a model that never saw it. The spread is between folds."
    if not evaluation.is_cross_validation:
        caption = "The folds here, and the spread, are fifths of the objects."
    return TableBlock("scores", caption, pl.DataFrame(rows))


def model_confusion(evaluation: Evaluation, kind: str) -> Chart:
    scores = evaluation.results[kind].scores
    title = f"{kind}: macro-F1 {scores.summary()['macro_f1']:.3f}"
    caption = f"Answers of the {kind} model: the share of each true class, and the count."
    return confusion_chart(f"confusion_{kind}", caption, title, scores.confusion, evaluation.classes)


def _folds(evaluation: Evaluation) -> Chart:
    table = diagnostics.fold_scores(evaluation)
    scores = [name for name in table.columns if name in SCORE_NAMES]
    axes = side_by_side(len(scores), 1.6, rows_height(len(evaluation.results), 0.3))
    for score, ax in zip(scores, axes, strict=True):
        plots.fold_scores(table, score, ax)
    caption = (
        "Each fold's score, and their mean. Lines join the same fold. Lower is better only for log loss."
    )
    return chart("fold_scores", caption, axes[0], table)


def _classes(evaluation: Evaluation) -> list[Block]:
    table = diagnostics.class_scores(evaluation)
    axes = side_by_side(3, 2.4, rows_height(len(evaluation.classes), 0.12 + 0.05 * len(evaluation.results)))
    for score, ax in zip(_CLASS_SCORES, axes, strict=True):
        plots.class_scores(table, score, ax, legend=ax is axes[-1])
    caption = "Each class's scores, with the standard deviation between folds."
    return [
        chart("class_scores", caption, axes[0], table),
        TableBlock("class_scores", "The same, as numbers.", table),
    ]


def _thresholds(evaluation: Evaluation) -> Chart:
    table = diagnostics.thresholds(evaluation, evaluation.leader)
    parts = table.partition_by("class", maintain_order=True)[:_CLASS_PANELS]
    axes = shared_panels(len(parts), 1.4, 1.0, 6)
    for part, ax in zip(parts, axes, strict=True):
        plots.purity_and_completeness(part, ax, legend=ax is axes[0])
    caption = f"What a cut on the {evaluation.leader} model's probability gives, in this mix of classes."
    return chart("thresholds", caption, axes[0], table)


def _by_points(evaluation: Evaluation) -> list[Block]:
    if (table := diagnostics.scores_by_points(evaluation)).is_empty():
        return []
    axes = panels(2, 2.6, 1.7)
    for score, ax in zip(("macro_f1", "accuracy"), axes, strict=True):
        plots.scores_by_points(table, score, ax)
    return [
        chart("scores_by_points", "The scores of objects with few points, and with many.", axes[0], table)
    ]


def _calibration(evaluation: Evaluation) -> Chart:
    table = diagnostics.calibration(evaluation)
    errors = ", ".join(f"{kind} {error:.3f}" for kind, error in diagnostics.calibration_errors(table).items())
    caption = (
        f"Honest probabilities lie on the diagonal. Objects weigh as the {evaluation.options.prior} prior"
        f" assumes. Expected calibration error: {errors}."
    )
    return chart("calibration", caption, plots.calibration(table, panel(3.4, 3.0)), table)


def _importance(evaluation: Evaluation, kind: str) -> Chart:
    table = diagnostics.importance(evaluation, kind)
    shown = table.head(_FEATURES)
    ax = plots.importance(shown, ax=panel(2.6, rows_height(len(shown))))
    ax.set_title(kind)
    measure = KINDS[kind].importance_measure
    return chart(f"importance_{kind}", f"Each feature's share of the {measure}, with its spread.", ax, table)


def _mistakes(evaluation: Evaluation) -> list[Block]:
    table, views = diagnostics.mistakes(evaluation, evaluation.leader, _MISTAKES)
    if table.is_empty():
        return [f"The {evaluation.leader} model gave no object a wrong class."]
    titles = [f"{label} → {called}" for label, called in table.select("label", "predicted").iter_rows()]
    caption = (
        f"Where the {evaluation.leader} model disagrees most surely with the label. The label may be wrong."
    )
    return object_table("mistakes", caption, table, views, titles)
