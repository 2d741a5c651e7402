"""Where a cross-validated classifier goes wrong: by fold, by class, by confidence and by object."""

import numpy as np
import polars as pl

from curvesift.analysis.inspection.single_object import View, view_of
from curvesift.analysis.training.evaluate import Evaluation
from curvesift.analysis.training.scores import Scores
from curvesift.curves import LightCurves

_CONFIDENCE_BINS, _POINT_BINS = 10, 6
_THRESHOLDS = np.r_[np.arange(1, 20) / 20, 0.98, 0.99]


def fold_scores(evaluation: Evaluation) -> pl.DataFrame:
    """`model`, `fold` and the five scores."""
    return pl.DataFrame(
        {"model": kind, "fold": fold, **scores.summary()}
        for kind, result in evaluation.results.items()
        for fold, scores in enumerate(result.fold_scores)
    )


def class_scores(evaluation: Evaluation) -> pl.DataFrame:
    """`model`, `class`, `objects`, `precision`, `recall` and `f1`, each with its `_std`, and `roc_area`.

    The spread is between folds. Only the folds that hold a member of a class count towards its spread.
    """
    parts = []
    for kind, result in evaluation.results.items():
        columns = {"model": kind, "class": evaluation.classes, "objects": result.scores.support}
        absent = np.array([fold.support == 0 for fold in result.fold_scores])
        for name in ("precision", "recall", "f1"):
            by_fold = np.ma.array([getattr(fold, name) for fold in result.fold_scores], mask=absent)
            columns[name] = getattr(result.scores, name)
            columns[f"{name}_std"] = by_fold.std(axis=0, ddof=1).filled(np.nan)
        columns["roc_area"] = roc_areas(evaluation, kind)
        parts.append(pl.DataFrame(columns))
    return pl.concat(parts)


def roc_areas(evaluation: Evaluation, kind: str) -> np.ndarray:
    """For each class, the chance that a member has more of its probability than another object has."""
    codes, areas = evaluation.data.examples.codes, np.full(len(evaluation.classes), np.nan)
    for code, column in enumerate(np.nan_to_num(evaluation.results[kind].probabilities).T):
        members, others = column[codes == code], np.sort(column[codes != code])
        if len(members) and len(others) and column.any():
            areas[code] = np.mean(
                [np.searchsorted(others, members, side) for side in ("left", "right")]
            ) / len(others)
    return areas


def thresholds(evaluation: Evaluation, kind: str) -> pl.DataFrame:
    """For each `class` and `threshold` on its probability: `selected`, `purity` and `completeness`.

    The purity is that among these labelled objects. In a survey of another mix, `curvesift.select` gives it.
    """
    codes, parts = evaluation.data.examples.codes, []
    for code in np.unique(codes).tolist():
        above = evaluation.results[kind].probabilities[:, code, None] >= _THRESHOLDS
        selected, right = above.sum(axis=0), above[codes == code].sum(axis=0)
        columns = {"class": evaluation.classes[code], "threshold": _THRESHOLDS, "selected": selected}
        purity = np.where(selected > 0, right / np.maximum(selected, 1), np.nan)
        parts.append(
            pl.DataFrame(columns | {"purity": purity, "completeness": right / np.sum(codes == code)})
        )
    return pl.concat(parts)


def scores_by_points(evaluation: Evaluation) -> pl.DataFrame:
    """For each `model` and range of points, from `fewest` to `most`: its `objects` and five scores.

    It is empty for a table of features.
    """
    source, codes = evaluation.data.source, evaluation.data.examples.codes
    if not isinstance(source, LightCurves):
        return pl.DataFrame()
    sizes = source.sizes
    bins = np.searchsorted(np.quantile(sizes, np.arange(1, _POINT_BINS) / _POINT_BINS), sizes)
    return pl.DataFrame(
        {"model": kind, "fewest": sizes[own].min(), "most": sizes[own].max(), "objects": own.sum()}
        | Scores.of(codes[own], result.probabilities[own], result.scores.weights).summary()
        for kind, result in evaluation.results.items()
        for own in (bins == at for at in np.unique(bins))
    )


def calibration(evaluation: Evaluation) -> pl.DataFrame:
    """For each `model` and tenth of the winning probability: its mean `confidence` and the `accuracy`.

    Objects are weighted as the prior assumes, since that is what the probabilities claim to be right for.
    `share` is a bin's part of that weight, and `error` the standard error of its accuracy.
    """
    codes = evaluation.data.examples.codes
    by_class = evaluation.options.weights_of(evaluation.classes)
    weights = (
        by_class / np.maximum(np.bincount(codes, minlength=len(by_class)), 1)
        if evaluation.options.prior == "balanced"
        else by_class
    )[codes]
    rows = []
    for kind, result in evaluation.results.items():
        confidence, right = result.probabilities.max(axis=1), result.probabilities.argmax(axis=1) == codes
        bins = np.minimum(np.floor(confidence * _CONFIDENCE_BINS), _CONFIDENCE_BINS - 1)
        answered = ~np.isnan(bins)
        for inside in (bins == at for at in np.unique(bins[answered])):
            weight = weights[inside]
            accuracy, effective = (
                np.average(right[inside], weights=weight),
                weight.sum() ** 2 / (weight @ weight),
            )
            # Laplace's rule, so that a bin of one right answer is not called certain.
            smoothed = (accuracy * effective + 1) / (effective + 2)
            rows.append(
                {
                    "model": kind,
                    "confidence": np.average(confidence[inside], weights=weight),
                    "accuracy": accuracy,
                    "error": np.sqrt(smoothed * (1 - smoothed) / effective),
                    "objects": len(weight),
                    "share": weight.sum() / weights[answered].sum(),
                }
            )
    return pl.DataFrame(rows)


def calibration_errors(bins: pl.DataFrame) -> dict[str, float]:
    """Each model's expected calibration error, from the table of `calibration`."""
    gap = (pl.col("accuracy") - pl.col("confidence")).abs() * pl.col("share")
    return dict(bins.group_by("model", maintain_order=True).agg(gap.sum()).iter_rows())


def importance(evaluation: Evaluation, kind: str) -> pl.DataFrame:
    """`feature`, its mean `importance` and `std` over folds, and its `meaning`; most important first."""
    by_fold, columns = evaluation.results[kind].importance, evaluation.data.inputs.columns
    table = {
        "feature": [column.name for column in columns],
        "importance": by_fold.mean(axis=0),
        "std": by_fold.std(axis=0, ddof=1),
        "meaning": [column.meaning for column in columns],
    }
    return pl.DataFrame(table).sort("importance", descending=True, maintain_order=True)


def mistakes(evaluation: Evaluation, kind: str, count: int) -> tuple[pl.DataFrame, list[View]]:
    """The wrong answers that were given most confidently, and their curves if there are any."""
    data, codes, classes = evaluation.data, evaluation.data.examples.codes, pl.Series(evaluation.classes)
    probabilities = evaluation.results[kind].probabilities
    confidence, called = probabilities.max(axis=1), probabilities.argmax(axis=1)
    wrong = np.flatnonzero((called != codes) & ~np.isnan(confidence))
    worst = wrong[np.argsort(-confidence[wrong], kind="stable")[:count]]
    table = {
        "object_id": data.ids.gather(worst),
        "label": classes.gather(codes[worst]),
        "predicted": classes.gather(called[worst]),
        "probability": confidence[worst],
        "probability_of_label": probabilities[worst, codes[worst]],
    }
    if not isinstance(data.source, LightCurves):
        return pl.DataFrame(table), []
    return pl.DataFrame(table), [view_of(data.source.take([at]), data.inputs.settings) for at in worst]
