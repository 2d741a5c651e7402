"""Figures of why an object got its class."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from curvesift._utils.text import percent, spoken
from curvesift.analysis.inspection.explain import Reason
from curvesift.distance._core.ranks import TURN
from curvesift.report.plots._axes import axes_or_new, legend_above, literal, segments
from curvesift.report.plots.general import bars, spans_decades
from curvesift.report.plots.style import BLUE, GREY, INK, ORANGE, PALE

ROW_HEIGHT = 0.4
_MOST_CLASSES = 7
_LINE_LETTERS = 56
# The ranges fill the middle of a row, and leave its ends for their numbers.
_MARGIN = 0.17


def probabilities(ranked: Mapping[str, float], ax: Axes | None = None) -> Axes:
    """The first few of an explanation's `probabilities`, without the classes that are ruled out."""
    shown = {name: chance for name, chance in list(ranked.items())[:_MOST_CLASSES] if chance > 0}
    colours = [BLUE, ORANGE, *[GREY] * _MOST_CLASSES][: len(shown)]
    ax = bars(shown, "Probability", ax, written=percent, colours=colours)
    ax.set(xlim=(0, 1.25), ylim=(max(len(shown), 4) - 0.5, -0.5), xticks=(0, 0.25, 0.5, 0.75, 1))
    ax.spines["bottom"].set_bounds(0, 1)
    return ax


def feature_ranges(reasons: Sequence[Reason], ax: Axes | None = None) -> Axes:
    """Each reason's value against the typical ranges of both classes. Every row has its own scale."""
    ax = axes_or_new(ax, 7, ROW_HEIGHT * len(reasons) + 0.6)
    for row, reason in enumerate(reasons):
        _ranges(ax, row, reason)
        heading = f"{literal(reason.feature.name)} = {literal(reason.quantity).replace('-', '−')}"
        ax.text(-0.02, row - 0.17, heading, ha="right", va="center", weight="bold", size="small")
        if reason.feature.meaning != reason.feature.name:
            lines = textwrap.wrap(reason.feature.meaning, _LINE_LETTERS, max_lines=2, placeholder=" …")
            meaning = "\n".join(literal(line, _LINE_LETTERS) for line in lines)
            ax.text(
                -0.02, row - 0.02, meaning, ha="right", va="top", size="x-small", color=GREY, linespacing=1
            )
    _rule_rows(ax, len(reasons))
    ax.set(xlim=(0, 1), xticks=(), xlabel="Typical range of each class")
    keys = [Line2D([], [], color=colour, linewidth=4) for colour in (BLUE, ORANGE)]
    keys.append(Line2D([], [], color=INK, marker="D", markersize=4, linestyle=""))
    if reasons:
        legend_above(
            ax, keys, [spoken(reasons[0].winner.name), spoken(reasons[0].runner_up.name), "this object"]
        )
    return ax


def evidence(reasons: Sequence[Reason], unit: str = "log odds", ax: Axes | None = None) -> Axes:
    """How far each reason favours the winner (right) or the runner-up (left), in rows as `feature_ranges`."""
    named = ax is None
    ax = axes_or_new(ax, 4, ROW_HEIGHT * len(reasons) + 0.6)
    values = [reason.evidence for reason in reasons]
    ax.barh(range(len(values)), values, 0.45, color=[BLUE if value > 0 else ORANGE for value in values])
    ax.axvline(0, color=INK, linewidth=0.6)
    _rule_rows(ax, len(reasons))
    if named:
        ax.set_yticks(range(len(reasons)), [literal(reason.feature.name) for reason in reasons])
    ax.set_xlabel(f"Evidence ({unit})")
    ax.locator_params(axis="x", nbins=4)
    return ax


def _rule_rows(ax: Axes, count: int) -> None:
    between = np.arange(count) - 0.5
    across = segments(0, between, 1, between)
    ax.plot(
        *across, color=PALE, linewidth=0.5, transform=ax.get_yaxis_transform(), scalex=False, clip_on=False
    )
    ax.set(ylim=(max(count, 1) - 0.5, -0.5), yticks=())
    ax.spines[["top", "left", "right"]].set_visible(False)


def _ranges(ax: Axes, row: int, reason: Reason) -> None:
    sides = (reason.winner, reason.runner_up)
    numbers = np.array([*(bound for side in sides for bound in (side.low, side.high)), reason.value])
    places = _MARGIN + (1 - 2 * _MARGIN) * _across(numbers, reason.feature.circular)
    for side, (left, right), y, colour in zip(
        sides, places[:4].reshape(2, 2), (row - 0.22, row + 0.22), (BLUE, ORANGE), strict=True
    ):
        if np.isnan(left):
            continue
        ax.plot((left, right), (y, y), color=colour, linewidth=4, solid_capstyle="projecting")
        for x, bound, align in ((left - 0.02, side.low, "right"), (right + 0.02, side.high, "left")):
            ax.text(x, y, f"{bound:.3g}".replace("-", "−"), ha=align, va="center", size="x-small", color=GREY)
    # Between the two ranges, where it cannot run through their numbers.
    ax.plot(places[-1], row, "D", color=INK, markersize=4)


def _across(numbers: np.ndarray, circular: bool) -> np.ndarray:
    """Two ranges and a value, from 0 to 1."""
    if circular:
        # Unroll the circle so that each range is whole, and as near to the value as it can be.
        lows, widths = numbers[[0, 2]], (numbers[[1, 3]] - numbers[[0, 2]]) % TURN
        middles = (lows + widths / 2 - np.nan_to_num(numbers[4]) + np.pi) % TURN - np.pi
        numbers = np.r_[np.column_stack([middles - widths / 2, middles + widths / 2]).ravel(), 0 * numbers[4]]
    elif spans_decades(numbers):
        numbers = np.log(numbers)
    known = numbers[np.isfinite(numbers)]
    if not len(known) or known.min() == known.max():
        return np.where(np.isfinite(numbers), 0.5, np.nan)
    return (numbers - known.min()) / (known.max() - known.min())
