"""Running the study's procedure on every fold, and gathering its numbers."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from curvesift.analysis.correlation import correlations
from curvesift.analysis.labelled import Labelled
from curvesift.analysis.preparation import Table, class_pair_distances
from curvesift.analysis.study_fit import Fitted, Procedure
from curvesift.analysis.study_result import ForestStudy, MetricStudy, Score, Study
from curvesift.distance.confusion import confusions
from curvesift.distance.diagnostics import CONFIDENCES, Importance, class_doubts, robustness
from curvesift.distance.folds import permutation_drops
from curvesift.distance.splits import splits
from curvesift.progress import track
from curvesift.threads import parallel_map

log = logging.getLogger(__name__)

_SHUFFLES = 3
_BEST = "best"
# Class codes by model: a metric, a forest, the best metric, or a metric with a confidence.
Predictions = dict[str | tuple[str, str], np.ndarray]


def run_study(
    data: Labelled, table: Table, procedure: Procedure, hidden: Table | None, shares: np.ndarray | None
) -> Study:
    cleaned = procedure.cleaned(table)
    prepared = procedure.pruned(cleaned)
    for removal in prepared.removals:
        if removal.objects or removal.features:
            log.info(f"Removed, {removal}.")
    folds = data.folds[table.rows]
    outer = splits(folds)
    with track("Study", len(outer) + 1, "fits") as advance:
        jobs: list[Callable[[], Any]] = [partial(procedure.fit, prepared, data.folds[prepared.rows])]
        jobs += [partial(_out_of_fold, table, folds == fold, procedure) for fold in np.unique(folds)]
        results: list[Any] = []
        for result in parallel_map(lambda job: job(), jobs):
            results.append(result)
            advance(1)
    final, by_fold = results[0], results[1:]

    count, codes = len(procedure.classes), np.searchsorted(procedure.classes, table.labels)
    scored = np.concatenate([held for _, held in outer])
    hidden_codes = {} if hidden is None else final.predict(hidden)

    def score(model: str | tuple[str, str]) -> Score:
        pairs = zip(outer, by_fold, strict=True)
        return Score(np.array([confusions(codes[held], found[model], count) for (_, held), found in pairs]))

    def holdout(model: str) -> Score | None:
        if hidden is None:
            return None
        return Score(
            confusions(np.searchsorted(procedure.classes, hidden.labels), hidden_codes[model], count)[None]
        )

    def metric_study(metric: str) -> MetricStudy:
        path = final.paths[metric]
        correct = np.concatenate([found[metric] for found in by_fold]) == codes[scored]
        return MetricStudy(
            path,
            tuple(prepared.names[column] for column in path.order[: path.count]),
            score(metric),
            holdout(metric),
            Importance.of(permutation_drops(final.folds, metric, _SHUFFLES, procedure.seed)),
            {name: score((metric, name)).f1 for name in CONFIDENCES},
            robustness(final.columns(table)[scored], correct),
        )

    forests = {
        name: ForestStudy(
            score(name),
            holdout(name),
            Importance.of(np.array([tree.feature_importances_ for tree in forest.estimator])),
        )
        for name, forest in final.forests.items()
    }
    return Study(
        procedure.classes,
        prepared,
        {column.name: column for column in data.inputs.columns},
        {name: (_pair_quantiles(table, name), _pair_quantiles(cleaned, name)) for name in procedure.classes},
        cleaned.names,
        correlations(cleaned.values),
        correlations(prepared.values),
        dict(zip(procedure.metrics, parallel_map(metric_study, procedure.metrics), strict=True)),
        score(_BEST),
        forests,
        shares,
    )


def _out_of_fold(table: Table, held: np.ndarray, procedure: Procedure) -> Predictions:
    """Run the whole procedure without the held objects, then classify them."""
    fitted: Fitted = procedure.fit(procedure.pruned(procedure.cleaned(table.keep_objects(~held, "held"))))
    unseen = table.keep_objects(held, "training")
    found: Predictions = dict(fitted.predict(unseen).items())
    found[_BEST] = found[max(fitted.paths, key=lambda metric: fitted.paths[metric].score)]
    for metric in fitted.paths:
        for name, doubts in class_doubts(fitted.model(metric), fitted.sample, fitted.columns(unseen)).items():
            found[metric, name] = fitted.codes(np.where(np.isnan(doubts[:, 0]), -1, doubts.argmin(axis=1)))
    return found


def _pair_quantiles(table: Table, label: str) -> np.ndarray:
    distances = np.sort(class_pair_distances(table.values[table.labels == label]))
    return distances[np.linspace(0, len(distances) - 1, min(len(distances), 2001)).astype(int)]
