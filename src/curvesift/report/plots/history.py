"""The figure of a transient's probabilities, night by night."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from curvesift.report.plots._axes import axes_or_new, legend_above
from curvesift.report.plots.style import series_style

_MOST_CLASSES = 4
_AGES = np.array([0, 1, 3, 7, 15, 30, 60, 120, 250, 500, 1000, 2000, 4000])


def probability_history(history: pl.DataFrame, ax: Axes | None = None) -> Axes:
    """The likeliest classes in an explanation's `history`, on a scale that gives the first days most room."""
    ax = axes_or_new(ax)
    chances = [column for column in history if column.name.startswith("p_")]
    # The two that lead at the end come first, and so have their colours of the other figures.
    chances.sort(key=lambda column: -column[-1])
    shown = [*chances[:2], *sorted(chances[2:], key=lambda column: -column.to_numpy().max())][:_MOST_CLASSES]
    lines = []
    for at, column in enumerate(shown):
        colour, marker = series_style(at)
        lines += ax.plot(history["age"], column, color=colour, marker=marker, ms=2.2, drawstyle="steps-post")
    ax.set_xscale("asinh", linear_width=4)
    end = 1.1 * history["age"][-1] + 0.5
    ages = _AGES[end >= _AGES]
    ax.set_xticks(ages, [str(age) for age in ages])
    ax.set_xticks([], minor=True)
    ax.set(xlim=(0, end), ylim=(-0.03, 1.03), xlabel="Days since the first detection", ylabel="Probability")
    legend_above(ax, lines, [column.name.removeprefix("p_") for column in shown])
    return ax
