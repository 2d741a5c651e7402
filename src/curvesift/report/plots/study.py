"""The figures of the distance study."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from curvesift.analysis.study.metric_maps import CENTRE, STEPS
from curvesift.distance.forward import SelectionPath
from curvesift.report.plots._axes import (
    axes_or_new,
    legend_above,
    literal,
    name_rows,
    plain_log_ticks,
    rows_height,
    segments,
)
from curvesift.report.plots.general import FARTHEST, heat_map, spans_decades
from curvesift.report.plots.style import BLUE, GREY, INK, ORANGE, PALE, RED, SKY, series_style

_MOST_SCATTERED = 2000
_MOST_HISTOGRAMS = 6
_TAIL = 1


def metric_contours(distances: np.ndarray, ax: Axes | None = None) -> Axes:
    """One of `contours.distance_maps`. Each shade covers about a sixth of the plane; darker is nearer."""
    ax = axes_or_new(ax, 3.2, 3.2)
    levels = np.unique([float(f"{level:.2g}") for level in np.quantile(distances, np.arange(1, 6) / 6)])
    bounds = [distances.min() - 1, *levels, distances.max() + 1]
    shades = ["#6baed6", "#8fc2de", "#b0d2e7", "#cddff1", "#e1edf8", "#f7fbff"]
    ax.contourf(STEPS, STEPS, distances, bounds, colors=shades)
    lines = ax.contour(STEPS, STEPS, distances, levels, colors=INK, linewidths=0.4)
    ax.clabel(lines, fmt="%g", fontsize="x-small", inline_spacing=1)
    ax.plot(*CENTRE, "+", color=RED)
    ax.set(xlim=(0, 10), ylim=(0, 10), xticks=(0, 5, 10), yticks=(0, 5, 10))
    return ax


def feature_pair(
    x: np.ndarray, y: np.ndarray, labels: np.ndarray, names: tuple[str, str], ax: Axes | None = None
) -> Axes:
    """Two features by class, framed on the middle 98% of each. `class_key` gives the legend."""
    ax = axes_or_new(ax, 4, 3.6)
    step, size = 1 + len(labels) // _MOST_SCATTERED, np.interp(len(labels), (200, 1200), (3.6, 2.2))
    for index, name in enumerate(np.unique(labels)):
        rows, (colour, marker) = np.flatnonzero(labels == name)[::step], series_style(index)
        ax.plot(x[rows], y[rows], marker, color=colour, markersize=size, markeredgewidth=0, alpha=0.7)
    _frame(ax, "x", x, names[0])
    _frame(ax, "y", y, names[1])
    return ax


def feature_by_class(values: np.ndarray, labels: np.ndarray, name: str, ax: Axes | None = None) -> Axes:
    """One feature's histogram in each class; or, past a few classes, a row of its values for each."""
    ax = axes_or_new(ax)
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) > _MOST_HISTOGRAMS:
        feature_pair(values, codes, labels, (name, "Class, in the key's order"), ax)
        ax.set(ylim=(len(classes), -1), yticks=())
        return ax
    _frame(ax, "x", values, name)
    edges = (np.geomspace if ax.get_xscale() == "log" else np.linspace)(*ax.get_xlim(), 31)
    for index in range(len(classes)):
        counts = np.histogram(values[codes == index], edges)[0]
        ax.plot(
            edges, np.r_[counts, counts[-1]], drawstyle="steps-post", color=series_style(index)[0], lw=0.9
        )
    ax.set(ylabel="Objects", ylim=(0, None))
    ax.yaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    return ax


def class_key(labels: np.ndarray) -> tuple[list[Line2D], list[str]]:
    """Legend entries for `feature_pair` and `feature_by_class`."""
    names = np.unique(labels)
    styles = map(series_style, range(len(names)))
    return [Line2D([], [], color=c, marker=m, linestyle="") for c, m in styles], [literal(n) for n in names]


def class_tree(parents: Mapping[str, str], studied: Sequence[str] = (), ax: Axes | None = None) -> Axes:
    """A hierarchy from left to right, with the `studied` classes in colour."""
    ax = axes_or_new(ax, 7, rows_height(len(parents), 0.25) + 0.3)
    leaves: list[str] = []

    def draw(name: str, depth: int) -> float:
        rows = [draw(child, depth + 1) for child, parent in parents.items() if parent == name]
        if not rows:
            leaves.append(name)
        row = (rows[0] + rows[-1]) / 2 if rows else len(leaves)
        for to in rows:
            ax.plot(depth + np.array([0, 0.5, 0.5, 1]), (row, row, to, to), color=GREY, linewidth=0.7)
        box = {
            "boxstyle": "round",
            "facecolor": SKY if name in studied else "white",
            "edgecolor": GREY,
            "lw": 0.6,
        }
        ax.text(depth, row, literal(name, 22), ha="center", va="center", size="small", bbox=box)
        return row

    for root in dict.fromkeys(parent for parent in parents.values() if parent not in parents):
        draw(root, 0)
    ax.set(ylim=(len(leaves) + 0.5, 0.5))
    ax.set_axis_off()
    return ax


def pair_distances(before: np.ndarray, after: np.ndarray, ax: Axes | None = None) -> Axes:
    """One class of `Study.pair_distances`: the distances within it, before and after outlier removal."""
    ax = axes_or_new(ax)
    logs = [np.log10(np.maximum(found, found[found > 0].min(initial=1))) for found in (before, after)]
    edges = np.histogram_bin_edges(np.concatenate(logs), 40)
    first, second = (100 * np.histogram(found, edges)[0] / max(len(found), 1) for found in logs)
    marks = [
        ax.stairs(first, edges, fill=True, color=PALE),
        ax.stairs(second, edges, color=BLUE, linewidth=1),
    ]
    ax.set(xlabel="log₁₀ cityblock distance", ylabel="Pairs (%)")
    ax.locator_params(nbins=4)
    ax.set_ylim(top=1.25 * ax.get_ylim()[1])
    ax.legend(marks, ["before", "after"], loc="upper right", ncols=2, handlelength=1.2, borderaxespad=0.2)
    return ax


def selection_curve(path: SelectionPath, ax: Axes | None = None) -> Axes:
    """The score ± its spread as features are added. The dot is the fewest within one sigma of the best."""
    ax = axes_or_new(ax)
    counts, best = np.arange(1, len(path.mean) + 1), int(np.argmax(path.mean))
    ax.fill_between(counts, path.mean - path.std, path.mean + path.std, color=SKY, alpha=0.4, linewidth=0)
    ax.plot(counts, path.mean, color=BLUE)
    ax.axhline(path.mean[best] - path.std[best], color=GREY, linewidth=0.6, linestyle="--")
    ax.plot(path.count, path.mean[path.count - 1], "o", color=RED)
    ax.set(xlabel="Features", ylabel="Macro-F1")
    ax.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    ax.locator_params(axis="y", nbins=4, steps=[1, 2, 5, 10])
    return ax


def metric_scores(table: pl.DataFrame, ax: Axes | None = None) -> Axes:
    """For each row's `model`: `f1` ± `f1_std`, and beside it the `optimistic_f1`."""
    ax = axes_or_new(ax, height=rows_height(len(table)) + 0.8)
    rows, (score, spread, optimistic) = (
        np.arange(len(table)),
        table["f1", "f1_std", "optimistic_f1"].to_numpy().T,
    )
    ax.plot(*segments(score - spread, rows, score + spread, rows), color=BLUE, linewidth=0.8)
    marks = [
        *ax.plot(score, rows, "o", color=BLUE),
        *ax.plot(optimistic, rows, "s", color=ORANGE, mfc="none"),
    ]
    _dot_rows(ax, table["model"].to_list())
    legend_above(ax, marks, ["unseen folds", "optimistic"])
    return ax


def confidence_scores(table: pl.DataFrame, ax: Axes | None = None) -> Axes:
    """For each row's `metric`, the score when the confidence of each other column picks the class."""
    ax = axes_or_new(ax, height=rows_height(len(table)) + 0.8)
    marks, columns = [], table.drop("metric")
    for index, column in enumerate(columns):
        colour, marker = series_style(index)
        marks += ax.plot(column, range(len(table)), marker, color=colour, mfc="none" if index else colour)
    _dot_rows(ax, table["metric"].to_list())
    legend_above(ax, marks, [name.replace("_", " ") for name in columns.columns])
    return ax


def importance_map(
    values: np.ndarray, features: Sequence[str], metrics: Sequence[str], ax: Axes | None = None
) -> Axes:
    """The fall in score when a feature (row) is shuffled, for each metric (column). NaN is grey."""
    reach = float(np.nan_to_num(np.abs(values)).max()) or 1.0
    return heat_map(
        axes_or_new(ax, 6.5, 4.5), values, features, metrics, "Fall in macro-F1", "RdBu", (-reach, reach)
    )


def robustness_map(
    accuracy: np.ndarray, names: Sequence[str], chosen: Sequence[str] = (), ax: Axes | None = None
) -> Axes:
    """The accuracy in each quantile (column) of features, or of one feature by metric. `chosen` are bold."""
    ax = axes_or_new(ax, 4.5, rows_height(len(names)) + 0.8)
    texts = [[f"{100 * value:.0f}" for value in row] for row in accuracy]
    quantiles = [f"Q{at + 1}" for at in range(accuracy.shape[1])]
    lowest = min(10 * np.floor(10 * np.nanmin(accuracy)), 90)
    heat_map(ax, 100 * accuracy, names, quantiles, "Accuracy (%)", "Blues", (lowest, 100), texts, room=3)
    for label in ax.get_yticklabels():
        if label.get_text() in map(literal, chosen):
            label.set_fontweight("bold")
    ax.set_xlabel("Quantile, from low to high")
    return ax


def _dot_rows(ax: Axes, names: Sequence[str]) -> None:
    name_rows(ax, names)
    ax.grid(axis="y", color=PALE, linewidth=0.5)
    ax.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
    ax.set_xlabel("Macro-F1")


def _frame(ax: Axes, which: str, values: np.ndarray, name: str) -> None:
    bounds = np.clip(np.percentile(values, (_TAIL, 100 - _TAIL)), -FARTHEST, FARTHEST)
    logarithmic = spans_decades(bounds)
    low, high = np.log(bounds) if logarithmic else bounds
    margin = 0.08 * (high - low) or 0.5 * abs(low) or 1
    limits = np.array([low - margin, high + margin])
    if logarithmic:
        ax.set(**{f"{which}scale": "log", f"{which}lim": np.exp(limits)})
        plain_log_ticks(getattr(ax, f"{which}axis"))
    else:
        ax.set(**{f"{which}lim": limits})
        getattr(ax, f"{which}axis").set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    ax.set(**{f"{which}label": literal(name, 36)})
