"""Figures that know nothing of astronomy: bars, histograms, boxes and matrices."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from curvesift.analysis.inspection.summaries import Correlations, Histogram
from curvesift.report.plots._axes import (
    axes_or_new,
    legend_above,
    literal,
    name_columns,
    name_rows,
    plain_log_ticks,
    rows_height,
    segments,
    width_of,
)
from curvesift.report.plots.style import BLUE, INK, SKY

# Beyond this, and its inverse, matplotlib overflows when it places ticks.
FARTHEST = 1e100
_MOST_LABELLED_BARS = 60
_MOST_VECTOR_CELLS = 1000
_MOST_NAMED_TWICE, _MOST_NUMBERED = 36, 120


def bars(
    values: Mapping[str, float],
    label: str,
    ax: Axes | None = None,
    *,
    written: Callable[[float], str] = "{:,}".format,
    colours: str | Sequence[str] = BLUE,
) -> Axes:
    """A horizontal bar for each name, with its value `written` at its end."""
    ax = axes_or_new(ax, height=rows_height(len(values)) + 0.8)
    ax.barh(range(len(values)), list(values.values()), 0.7, color=colours)
    if len(values) <= _MOST_LABELLED_BARS:
        for row, value in enumerate(values.values()):
            ax.text(value, row, f"\N{NO-BREAK SPACE}{written(value)}", va="center_baseline", size="small")
    name_rows(ax, list(values))
    ax.set(xlabel=label, xlim=(0, 1.18 * max(values.values(), default=0) or 1))
    counted = all(isinstance(value, int) for value in values.values())
    ax.xaxis.set_major_locator(MaxNLocator(4, integer=counted, steps=[1, 2, 5, 10]))
    if counted:
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def importance(table: pl.DataFrame, label: str = "Share of the importance", ax: Axes | None = None) -> Axes:
    """A bar for each row's `feature`, of length `importance` ± `std`."""
    ax = axes_or_new(ax, height=rows_height(len(table)) + 0.8)
    rows, mean, spread = np.arange(len(table)), table["importance"].to_numpy(), table["std"].to_numpy()
    ax.barh(rows, mean, 0.7, color=SKY)
    ax.plot(*segments(mean - spread, rows, mean + spread, rows), color=INK, linewidth=0.8)
    name_rows(ax, table["feature"].to_list())
    ax.set_xlabel(label)
    ax.locator_params(axis="x", nbins=5)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def histogram(counted: Histogram, label: str, ax: Axes | None = None) -> Axes:
    """Counts, with the median marked where it is known."""
    ax = axes_or_new(ax)
    ax.stairs(counted.counts, counted.edges, fill=True, facecolor=SKY, edgecolor=BLUE, linewidth=0.7)
    ax.set(xlabel=label, ylabel="Objects")
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    if counted.logarithmic:
        ax.set_xscale("log")
        plain_log_ticks(ax.xaxis)
    else:
        ax.locator_params(axis="x", nbins=4, steps=[1, 2, 2.5, 5, 10])
    if np.isfinite(counted.median):
        line = ax.axvline(counted.median, color=INK, linewidth=0.8, linestyle="--")
        legend_above(ax, [line], [f"median {float(f'{counted.median:.4g}'):,.10g}"])
    return ax


def class_boxes(percentiles: pl.DataFrame, label: str, ax: Axes | None = None) -> Axes:
    """For each row's `class`, a box from `p25` to `p75` around `p50`, with whiskers to `p5` and `p95`."""
    ax = axes_or_new(ax, height=rows_height(len(percentiles)) + 0.8)
    levels = percentiles.select("p5", "p25", "p50", "p75", "p95").to_numpy().T
    low, first, median, third, high = np.clip(levels, -FARTHEST, FARTHEST)
    rows = np.arange(len(percentiles))
    ax.plot(*segments(low, rows, high, rows), color=INK, linewidth=0.7)
    ax.plot(*segments(first, rows, third, rows), color=SKY, linewidth=7, solid_capstyle="butt")
    ax.plot(median, rows, "|", color=INK, markersize=7)
    name_rows(ax, percentiles["class"].to_list())
    ax.set_xlabel(literal(label, 40))
    if spans_decades(np.r_[low, high]):
        ax.set_xscale("log")
        plain_log_ticks(ax.xaxis)
    return ax


def correlations(found: Correlations, label: str = "Correlation", ax: Axes | None = None) -> Axes:
    """A correlation matrix: blue for positive, red for negative, and grey where it is undefined."""
    ax = axes_or_new(ax, 5.5, 5)
    names = found.names
    texts = (
        [[f"{r:.2f}".replace("-", "−") for r in row] for row in found.values] if len(names) <= 14 else None
    )
    if len(names) <= _MOST_NAMED_TWICE:
        return heat_map(ax, found.values, names, names, label, "RdBu", (-1, 1), texts)
    heat_map(ax, found.values, (), (), label, "RdBu", (-1, 1))
    rows = range(0, len(names), 1 + (len(names) - 1) // _MOST_NUMBERED)
    size = min(7, 62 * ax.bbox.height / ax.figure.dpi / len(rows))
    ax.set_yticks(rows, [f"{literal(names[row])} · {row + 1}" for row in rows], size=size)
    tens = range(10, len(names) + 1, 10 * (1 + len(names) // 200))
    ax.set_xticks([number - 1 for number in tens], map(str, tens))
    ax.tick_params(axis="x", length=3, direction="out")
    ax.set_xlabel("The same, by number")
    return ax


def heat_map(
    ax: Axes,
    values: np.ndarray,
    rows: Sequence[str],
    columns: Sequence[str],
    label: str,
    colours: str,
    limits: tuple[float, float],
    texts: Sequence[Sequence[str]] | None = None,
    room: int = 0,
) -> Axes:
    """Coloured cells with a colour bar, and `texts` in those that have a value."""
    palette, scale = colormaps[colours].with_extremes(bad="#C4C4C4"), Normalize(*limits)
    cells: ScalarMappable
    if values.size <= _MOST_VECTOR_CELLS:
        cells = ax.pcolormesh(
            *(np.arange(n + 1) - 0.5 for n in values.shape[::-1]), values, cmap=palette, norm=scale
        )
    else:
        cells = ax.imshow(values, cmap=palette, norm=scale, aspect="auto", interpolation="none")
    dark = palette(scale(values))[..., :3] @ (0.3, 0.59, 0.11) < 0.5
    size = "small" if max(values.shape) <= 12 else "x-small"
    for (row, column), value in np.ndenumerate(values):
        if texts is not None and texts[row][column] and not np.isnan(value):
            colour = "white" if dark[row, column] else INK
            ax.text(
                column,
                row,
                texts[row][column],
                ha="center",
                va="center",
                size=size,
                color=colour,
                in_layout=False,
            )
    name_rows(ax, rows)
    name_columns(ax, columns, room)
    ax.set_ylim(len(values) - 0.5, -0.5)
    beside = ax.inset_axes((1 + 0.1 / width_of(ax), 0, 0.11 / width_of(ax), 1))
    bar = ax.figure.colorbar(
        cells,
        cax=beside,
        label=label,
        ticks=MaxNLocator(5, steps=[1, 2, 5, 10]),
        boundaries=np.linspace(*limits, 41),
    )
    bar.ax.minorticks_off()
    for steps in bar.ax.collections:
        steps.set_edgecolor("face")
    return ax


def spans_decades(values: np.ndarray) -> bool:
    """Whether the known values are positive, and better seen on a logarithmic scale."""
    known = values[np.isfinite(values)]
    return bool(len(known) and known.min() > 1 / FARTHEST and known.max() > 30 * known.min())
