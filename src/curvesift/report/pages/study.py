"""The page of `curvesift study -o`."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np
import polars as pl

from curvesift._utils.text import spoken
from curvesift.analysis.inspection.summaries import Correlations
from curvesift.analysis.study.metric_maps import STEPS, distance_maps
from curvesift.analysis.study.result import Score, Study
from curvesift.distance.centroid.subset_cv import Importance
from curvesift.report import plots
from curvesift.report.blocks import Block, Chart, Page, TableBlock, chart, dense_chart, figure_of
from curvesift.report.pages.shared import confusion_chart, correlation_chart
from curvesift.report.plots._axes import literal, panel, panels, rows_height, shared_panels

_LEADERS, _SELECTIONS, _CONTOURS, _PAIRED, _PAIR_CLASSES, _FEATURES = 2, 6, 18, 3, 4, 15


def study_page(study: Study) -> Page:
    leaders = study.ranking[:_LEADERS]
    sections: dict[str, Sequence[Block]] = {
        "Scores": _scores(study),
        "Preparation": [_removals(study), _pair_distances(study), *_correlations(study)],
        "Classes": [_feature_pairs(study), *_tree(study)],
        "Selection": [_selection(study), *_common(study)],
        "Importance": [_importance_map(study), *_importances(study, leaders)],
        "Confusion": _confusions(study, leaders),
        "Confidence": [_confidence(study)],
        "Robustness": _robustness(study, leaders),
        "The metrics": _contours(study),
    }
    return Page("A study of distance metrics", study_facts(study), sections)


def study_facts(study: Study) -> dict[str, str]:
    return {
        "Objects": f"{study.best.confusion.sum():,}",
        "Classes": str(len(study.classes)),
        "Candidate features": str(len(study.prepared.names)),
        "Best metric": study.ranking[0],
        "Macro-F1, unseen folds": f"{study.best.f1:.3f} ± {study.best.std:.3f}",
        "Macro-F1, optimistic": f"{study.metrics[study.ranking[0]].optimistic_f1:.3f}",
    }


def study_scores(study: Study) -> Chart:
    rows = [
        {"model": name, **study.scores(one.score, one.holdout), "optimistic_f1": one.optimistic_f1}
        | {"features": len(one.features), "chosen": ", ".join(one.features)}
        for name in study.ranking
        for one in [study.metrics[name]]
    ]
    rows += [
        {"model": f"forest, {name}", **study.scores(f.score, f.holdout)} for name, f in study.forests.items()
    ]
    table = pl.DataFrame(rows)
    caption = (
        "Each metric with its chosen features, scored on folds that took no part in choosing them."
        " The optimistic score, which is the paper's measure, is from the folds that chose."
    )
    return chart("scores", caption, plots.metric_scores(table, panel(3.6, rows_height(len(table)))), table)


def _scores(study: Study) -> list[Block]:
    scores = study_scores(study)
    spread = pl.DataFrame(
        {"over_metrics": name, **levels} for name, levels in study.spread_over_metrics().items()
    )
    return [
        scores,
        TableBlock(
            "scores", "The same, with the features in the order in which they were added.", scores.numbers
        ),
        TableBlock("over_metrics", "How much the choice of metric matters.", spread),
    ]


def _removals(study: Study) -> TableBlock:
    rows = [
        (one.step, sum(one.objects.values()), len(one.features), ", ".join(one.features))
        for one in study.prepared.removals
    ]
    table = pl.DataFrame(rows, ["step", "objects", "features", "which"], orient="row")
    return TableBlock("preparation", "What each step removed.", table)


def _pair_distances(study: Study) -> Chart:
    shown = study.classes[:_PAIR_CLASSES]
    axes = panels(len(shown), 2.0, 1.3, gap=(0.55, 0))
    for name, ax in zip(shown, axes, strict=True):
        plots.pair_distances(*study.pair_distances[name], ax)
        ax.set_title(literal(spoken(name), 30))
    numbers = pl.concat(
        pl.DataFrame(
            {"class": name, "stage": stage, "quantile": np.linspace(0, 1, len(found)), "distance": found}
        )
        for name, both in study.pair_distances.items()
        for stage, found in zip(("before", "after"), both, strict=True)
    )
    rest = " The numbers cover every class." if len(shown) < len(study.classes) else ""
    return chart(
        "pair_distances",
        f"Distances within a class, before and after outlier removal.{rest}",
        axes[0],
        numbers,
    )


def _correlations(study: Study) -> list[Block]:
    stages = {
        "before": Correlations(study.names_before, study.correlations_before),
        "after": Correlations(study.prepared.names, study.correlations_after),
    }
    if study.names_before == study.prepared.names:
        return [
            correlation_chart(
                "correlations", "The candidates; none was pruned.", stages["after"], "Pearson's r"
            )
        ]
    return [
        correlation_chart(
            f"correlations_{stage}", f"The {len(found.names)} features {stage} pruning.", found, "Pearson's r"
        )
        for stage, found in stages.items()
    ]


def _feature_pairs(study: Study) -> Chart:
    table, names = study.prepared, list(dict.fromkeys([*_discussed(study), *study.prepared.names]))[:_PAIRED]
    values = table.values[:, [table.names.index(name) for name in names]].T
    labels = [study.described[name].label for name in names]
    axes = np.array(panels(len(names) ** 2, 2.1, 1.8, len(names), (0.75, 0.5))).reshape(len(names), -1)
    for x, y in combinations_with_replacement(range(len(names)), 2):
        if x == y:
            plots.feature_by_class(values[x], table.labels, labels[x], axes[y, x])
        else:
            plots.feature_pair(values[x], values[y], table.labels, (labels[x], labels[y]), axes[y, x])
            axes[x, y].remove()
    key = plots.class_key(table.labels)
    axes[0, 0].legend(
        *key, loc="upper left", bbox_to_anchor=(1.2, 1), ncols=1 + (len(study.classes) - 1) // 11
    )
    numbers = pl.DataFrame({"class": table.labels, **dict(zip(names, values, strict=True))})
    caption = "The leading features, by class. Axes hold the middle 98% of objects."
    return dense_chart("feature_pairs", caption, axes[0, 0], numbers)


def _tree(study: Study) -> list[Block]:
    if not (parents := study.hierarchy):
        return []
    leaves = len(set(parents) - set(parents.values()))
    ax = plots.class_tree(parents, study.classes, panel(1, 0.25 * leaves))
    figure_of(ax).set_figwidth(1.6 * np.ptp(ax.get_xlim()))
    numbers = pl.DataFrame({"class": list(parents), "parent": list(parents.values())})
    return [chart("class_tree", "The hierarchy, with the studied classes in colour.", ax, numbers)]


def _selection(study: Study) -> Chart:
    shown = study.ranking[:_SELECTIONS]
    axes = shared_panels(len(shown), 2.0, 1.4, 3)
    for name, ax in zip(shown, axes, strict=True):
        plots.selection_curve(path := study.metrics[name].path, ax)
        ax.set_title(f"{name}: {path.count} chosen")
    # The first feature or two score far lower, and would flatten the part that matters.
    paths = [study.metrics[name].path for name in shown]
    top, floor = (
        max((p.mean + p.std).max() for p in paths),
        min((p.mean - p.std)[p.count // 2 :].min() for p in paths),
    )
    for ax in axes:
        ax.set_ylim(floor - 0.5 * (top - floor) - 0.005, top + 0.1 * (top - floor) + 0.005)
    numbers = pl.concat(
        pl.DataFrame({"metric": name, "added": pl.Series(study.prepared.names).gather(one.path.order)})
        .with_row_index("features", 1)
        .with_columns(f1=one.path.mean, f1_std=one.path.std, chosen=pl.col("features") <= one.path.count)
        for name, one in study.metrics.items()
    )
    caption = (
        "Forward selection for the best metrics, with the spread between folds. The dot marks the fewest"
        " features within one sigma (dashed) of the best score. The numbers cover every metric."
    )
    return chart("selection", caption, axes[0], numbers)


def _common(study: Study) -> list[Block]:
    if not (common := study.common_features):
        return []
    ax = plots.bars(common, "Metrics that chose it", panel(2.4, rows_height(len(common))))
    numbers = pl.DataFrame({"feature": list(common), "metrics": list(common.values())})
    return [chart("common_features", "The features that several metrics chose.", ax, numbers)]


def _discussed(study: Study) -> list[str]:
    """The features that maps show: the leaders', then the common ones."""
    chosen = [name for metric in study.ranking[:_LEADERS] for name in study.metrics[metric].features]
    return list(dict.fromkeys([*chosen, *study.common_features]))


def _importance_map(study: Study) -> Chart:
    features, metrics = list(study.common_features) or _discussed(study), study.ranking
    rows = [study.prepared.names.index(name) for name in features]
    values = np.array([study.metrics[metric].importance.mean[rows] for metric in metrics]).T
    chosen = np.array([[name in study.metrics[metric].features for metric in metrics] for name in features])
    ax = panel(rows_height(len(metrics), 0.22), rows_height(len(features)))
    plots.importance_map(np.where(chosen, values, np.nan), features, metrics, ax)
    numbers = pl.concat(
        _importance_table(study, one.importance).select(pl.lit(name).alias("metric"), pl.all())
        for name, one in study.metrics.items()
    )
    caption = (
        "The fall in score when a feature is shuffled, with all features in use. Grey ones were not chosen."
    )
    return chart("importance_by_metric", caption, ax, numbers)


def _importance_table(study: Study, found: Importance) -> pl.DataFrame:
    table = pl.DataFrame({"feature": study.prepared.names, "importance": found.mean, "std": found.std})
    return table.sort("importance", descending=True, maintain_order=True)


def _importances(study: Study, leaders: Sequence[str]) -> list[Block]:
    shuffled = ("Fall in macro-F1", "Permutation importance, with its spread.")
    gini = ("Gini importance", "Importance in the forest, with its spread between trees.")
    models = [(name, study.metrics[name].importance, *shuffled) for name in leaders]
    models += [(f"forest, {name}", one.importance, *gini) for name, one in study.forests.items()]
    charts: list[Block] = []
    for name, found, label, caption in models:
        table = _importance_table(study, found)
        ax = plots.importance(top := table.head(_FEATURES), label, panel(2.4, rows_height(len(top))))
        ax.set_title(name)
        charts.append(chart(_stem("importance", name), caption, ax, table))
    return charts


def _confusions(study: Study, leaders: Sequence[str]) -> list[Block]:
    scores: dict[str, Score | None] = {name: study.metrics[name].score for name in leaders}
    scores |= {f"forest, {name}": one.score for name, one in study.forests.items()}
    scores |= {f"{name}, held out": study.metrics[name].holdout for name in leaders}
    caption = "Objects that the model never saw: the share of each true class, and the count."
    return [
        confusion_chart(
            _stem("confusion", name),
            caption,
            f"{name}: macro-F1 {score.f1:.3f}",
            score.confusion,
            study.classes,
        )
        for name, score in scores.items()
        if score
    ]


def _confidence(study: Study) -> Chart:
    table = pl.DataFrame({"metric": name, **study.metrics[name].confidence_f1} for name in study.ranking)
    ax = plots.confidence_scores(table, panel(4.2, rows_height(len(table))))
    return chart("confidences", "The score when each of the three confidences picks the class.", ax, table)


def _robustness(study: Study, leaders: Sequence[str]) -> list[Block]:
    def drawn(
        name: str, caption: str, rows: dict[str, np.ndarray], of: str, chosen: Sequence[str] = ()
    ) -> Chart:
        accuracy = np.array(list(rows.values()))
        ax = plots.robustness_map(accuracy, list(rows), chosen, panel(1.5, rows_height(len(rows))))
        ax.set_title(literal(name))
        numbers = pl.DataFrame({of: list(rows), **{f"Q{at + 1}": part for at, part in enumerate(accuracy.T)}})
        return chart(_stem("robustness", name if chosen else "by metric"), caption, ax, numbers)

    features, place = _discussed(study), study.prepared.names.index
    caption = "Accuracy in each quartile of each feature. Those that the metric chose are bold."
    charts: list[Block] = [
        drawn(name, caption, {f: one.robustness[place(f)] for f in features}, "feature", one.features)
        for name in leaders
        for one in [study.metrics[name]]
    ]
    first = next(iter(study.common_features), features[0])
    by_metric = {name: study.metrics[name].robustness[place(first)] for name in study.ranking}
    return [
        *charts,
        drawn(first, "Each metric's accuracy in each quartile of one feature.", by_metric, "metric"),
    ]


def _contours(study: Study) -> list[Block]:
    if not (maps := distance_maps(study.ranking[:_CONTOURS])):
        return []
    axes = shared_panels(len(maps), 1.4, 1.4, 6)
    for (name, distances), ax in zip(maps.items(), axes, strict=True):
        plots.metric_contours(distances, ax).set_title(name)
    x, y = np.meshgrid(STEPS, STEPS)
    numbers = pl.DataFrame({"x": x.ravel(), "y": y.ravel(), **{name: d.ravel() for name, d in maps.items()}})
    return [chart("metric_contours", "Lines of equal distance from the point (5, 5).", axes[0], numbers)]


def _stem(figure: str, model: str) -> str:
    return "_".join([figure, *model.replace(",", "").split()])
