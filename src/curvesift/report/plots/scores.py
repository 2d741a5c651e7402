"""Figures of how well classifiers do."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from curvesift.report.plots._axes import (
    axes_or_new,
    legend_above,
    literal,
    name_rows,
    plain_log_ticks,
    rows_height,
    segments,
)
from curvesift.report.plots.general import heat_map
from curvesift.report.plots.style import GREY, INK, PALE, series_style

SCORE_NAMES = {
    "macro_f1": "Macro-F1",
    "weighted_f1": "Weighted F1",
    "accuracy": "Accuracy",
    "mean_recall": "Mean recall",
    "log_loss": "Log loss",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
}
NO_CLASS = "(none)"
_MOST_ANNOTATED = 32


def confusion_matrix(counts: np.ndarray, classes: Sequence[str], ax: Axes | None = None) -> Axes:
    """Each cell's share of its true class, over its count. Empty cells are blank.

    Parameters
    ----------
    counts : int array of shape (classes, classes) or (classes, classes + 1)
        Rows are true classes. An extra column counts objects that were given no class.
    """
    ax = axes_or_new(ax, confusion_side(len(classes)) + 1.8, confusion_side(len(classes)) + 1)
    counts = np.asarray(counts)
    if not counts[:, len(classes) :].any():
        counts = counts[:, : len(classes)]
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    texts = None
    if len(classes) <= _MOST_ANNOTATED:
        texts = [
            [_cell(*pair) for pair in zip(*row, strict=True)] for row in zip(shares, counts, strict=True)
        ]
    columns = [*classes, NO_CLASS][: counts.shape[1]]
    room = int(14 * confusion_side(len(classes)) / len(columns))
    heat_map(ax, shares, classes, columns, "Share of the true class (%)", "Blues", (0, 100), texts, room)
    ax.set(xlabel="Predicted class", ylabel="True class")
    return ax


def confusion_side(classes: int) -> float:
    """Inches that leave room for two lines of text in each cell."""
    return float(np.interp(classes, (2, 4, 12, _MOST_ANNOTATED), (1.6, 2.0, 3.7, 9.0)))


def fold_scores(table: pl.DataFrame, score: str, ax: Axes | None = None) -> Axes:
    """One column of `diagnostics.fold_scores`: a mark for each fold, joined from model to model."""
    ax = axes_or_new(ax, 3.5, 2)
    models = table["model"].unique(maintain_order=True).to_list()
    values = table[score].to_numpy().reshape(len(models), -1)
    ax.plot(values, range(len(models)), color=PALE, linewidth=0.7)
    for row, folds in enumerate(values):
        colour, marker = series_style(row)
        ax.plot(folds, np.full(len(folds), row), marker, color=colour, alpha=0.75, markeredgewidth=0)
    ax.plot(values.mean(axis=1), range(len(models)), "|", color=INK, markersize=11)
    name_rows(ax, models)
    ax.set_xlabel(SCORE_NAMES[score])
    ax.margins(x=0.12)
    ax.locator_params(axis="x", nbins=3)
    return ax


def class_scores(table: pl.DataFrame, score: str, ax: Axes | None = None, *, legend: bool = True) -> Axes:
    """Precision, recall or F1 from `diagnostics.class_scores`, with its spread between folds."""
    parts = table.partition_by("model", maintain_order=True)
    classes = parts[0]["class"].to_list()
    ax = axes_or_new(ax, height=rows_height(len(classes), 0.25) + 0.8)
    marks = []
    for index, part in enumerate(parts):
        colour, marker = series_style(index)
        rows = np.arange(len(classes)) + 0.7 * ((index + 0.5) / len(parts) - 0.5)
        value, spread = part[score].to_numpy(), part[f"{score}_std"].to_numpy()
        ax.plot(*segments(value - spread, rows, value + spread, rows), color=colour, linewidth=0.8)
        marks += ax.plot(value, rows, marker, color=colour, markersize=3.2)
    between = np.arange(1, len(classes)) - 0.5
    ax.plot(*segments(-1, between, 2, between), color=PALE, linewidth=0.5, zorder=0)
    name_rows(ax, classes)
    lowest = max(np.nanmin((table[score] - table[f"{score}_std"].fill_nan(0)).to_numpy()), 0)
    margin = 0.04 * max(1 - lowest, 0.1)
    ax.set(xlabel=SCORE_NAMES[score], xlim=(lowest - margin, 1 + margin))
    ax.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    if legend:
        legend_above(ax, marks, [part["model"][0] for part in parts])
    return ax


def calibration(table: pl.DataFrame, ax: Axes | None = None) -> Axes:
    """The table of `diagnostics.calibration`. Honest probabilities lie on the diagonal."""
    ax = axes_or_new(ax, 3.8, 3.8)
    ax.plot((0, 1), (0, 1), color=GREY, linewidth=0.7, linestyle="--")
    lines, parts = [], table.partition_by("model", maintain_order=True)
    for index, part in enumerate(parts):
        colour, marker = series_style(index)
        x, y, error = part.select("confidence", "accuracy", "error").to_numpy().T
        ax.plot(*segments(x, y - error, x, y + error), color=colour, linewidth=0.6)
        lines += ax.plot(x, y, color=colour, marker=marker)
    ax.set(xlabel="Probability of the predicted class", ylabel="Share that were right")
    ax.set(xlim=(0, 1.02), ylim=(-0.02, 1.02))
    legend_above(ax, lines, [part["model"][0] for part in parts], columns=4)
    return ax


def purity_and_completeness(table: pl.DataFrame, ax: Axes | None = None, *, legend: bool = True) -> Axes:
    """One class's rows of `diagnostics.thresholds`."""
    ax = axes_or_new(ax, 3.5, 2.5)
    looks = {"purity": (series_style(0)[0], "-"), "completeness": (series_style(1)[0], "--")}
    lines = [
        ax.plot(table["threshold"], table[name], color=colour, ls=dash)[0]
        for name, (colour, dash) in looks.items()
    ]
    ax.set(
        xlabel="Least probability", ylabel="Share", xlim=(0, 1), ylim=(-0.03, 1.03), xticks=(0.2, 0.5, 0.8)
    )
    ax.set_title(literal(table["class"][0], 20))
    if legend:
        ax.legend(lines, list(looks), loc="lower left")
    return ax


def scores_by_points(table: pl.DataFrame, score: str, ax: Axes | None = None) -> Axes:
    """One score of `diagnostics.scores_by_points`. Each bar spans its objects' numbers of points."""
    ax = axes_or_new(ax, 3.5, 2.5)
    lines, parts = [], table.partition_by("model", maintain_order=True)
    for index, part in enumerate(parts):
        colour, marker = series_style(index)
        fewest, most, y = part.select(pl.col("fewest", "most").clip(1), score).to_numpy().T
        ax.plot(*segments(fewest, y, most, y), color=colour, linewidth=0.6)
        lines += ax.plot(np.sqrt(fewest * most), y, color=colour, marker=marker)
    ax.set(xscale="log", xlabel="Points", ylabel=SCORE_NAMES[score])
    plain_log_ticks(ax.xaxis)
    legend_above(ax, lines, [part["model"][0] for part in parts], columns=4)
    return ax


def _cell(share: float, count: int) -> str:
    if not count:
        return ""
    rounded = "<1" if share < 0.5 else ">99" if 99.5 <= share < 100 else f"{share:.0f}"
    return f"{rounded}%\n{count}"
