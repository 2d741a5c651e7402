"""Placing axes in inches, and their labels, ticks and legends, with users' text kept as text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

_LONGEST_LABEL = 36
_MOST_NAMED = 60


def literal(text: object, longest: int = _LONGEST_LABEL) -> str:
    """Text that matplotlib draws as it stands, never as mathematics. A long one loses its middle."""
    plain = "".join(letter if letter.isprintable() else " " for letter in str(text))
    if len(plain) > longest:
        plain = f"{plain[: longest // 2]}…{plain[1 - longest // 2 :]}"
    return plain.replace("$", r"\$")


def width_of(ax: Axes) -> float:
    """In inches."""
    return ax.bbox.width / ax.figure.dpi


def axes_or_new(ax: Axes | None, width: float = 5, height: float = 3.2) -> Axes:
    """The caller's axes, or those of a new pyplot figure of this size in inches."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def name_rows(ax: Axes, names: Sequence[str]) -> None:
    """Label rows 0, 1, … from the top down. Of very many, only every few are named."""
    step = _naming_step(names)
    ax.set_yticks(range(0, len(names), step), [literal(name) for name in names[::step]])
    ax.set_ylim(max(len(names), 1) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)


def name_columns(ax: Axes, names: Sequence[str], room: int = 0) -> None:
    """Label columns 0, 1, …; at a slant unless each name is within `room` letters."""
    step = _naming_step(names)
    slant: dict[str, Any] = (
        {"rotation": 50, "ha": "right", "rotation_mode": "anchor"}
        if any(len(name) > room for name in names)
        else {}
    )
    ax.set_xticks(range(0, len(names), step), [literal(name) for name in names[::step]], **slant)
    ax.tick_params(axis="x", length=0)


def _naming_step(names: Sequence[str]) -> int:
    return 1 + max(len(names) - 1, 0) // _MOST_NAMED


def rows_height(count: int, each: float = 0.17) -> float:
    """Inches for this many named rows."""
    return each * min(max(count, 3), _MOST_NAMED)


def plain_log_ticks(axis: Axis) -> None:
    """Label a logarithmic axis as 0.1, 1, 10, once its limits are set. Powers of ten are slow to typeset."""
    low, high = axis.get_view_interval()
    decades = np.log10(high) - np.log10(low)
    steps = (1,) if decades > 2.5 else (1, 3) if decades > 1.5 else (1, 2, 5)
    axis.set_major_locator(LogLocator(subs=steps, numticks=7))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_locator(NullLocator())


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def segments(x: Any, y: Any, to_x: Any, to_y: Any) -> tuple[np.ndarray, np.ndarray]:
    """Many separate strokes as one broken line, which draws far faster than a collection."""
    x, y, to_x, to_y, gap = np.broadcast_arrays(x, y, to_x, to_y, np.nan)
    return np.stack([x, to_x, gap], axis=-1).ravel(), np.stack([y, to_y, gap], axis=-1).ravel()


def legend_above(ax: Axes, handles: Sequence[Any], names: Sequence[str], columns: int = 6) -> None:
    """A legend over the top right corner, where it hides no data."""
    ax.legend(
        handles,
        [literal(name) for name in names],
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=columns,
        borderaxespad=0.1,
        borderpad=0.2,
        handlelength=1.2,
    )


def place(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """Axes this many inches from the figure's top left corner."""
    across, down = figure.get_size_inches()
    return figure.add_axes((left / across, 1 - (top + height) / down, width / across, height / down))


def panels(
    count: int, width: float, height: float, columns: int | None = None, gap: Sequence[float] = (0.7, 0.6)
) -> list[Axes]:
    """A new figure of equal panels, by rows. Their labels lie outside it until it is saved."""
    columns = columns or count
    across, down = width + gap[0], height + gap[1]
    figure = Figure((columns * across - gap[0], -(-count // columns) * down - gap[1]))
    return [place(figure, at % columns * across, at // columns * down, width, height) for at in range(count)]


def panel(width: float, height: float) -> Axes:
    return panels(1, width, height)[0]


def side_by_side(count: int, width: float, height: float) -> list[Axes]:
    """Panels whose rows are named only in the first."""
    axes = panels(count, width, height, gap=(0.2, 0))
    for ax in axes[1:]:
        ax.tick_params(labelleft=False)
    return axes


def shared_panels(count: int, width: float, height: float, columns: int) -> list[Axes]:
    """Titled panels on the same scales, with ticks and labels only along the left and bottom edges."""
    columns = min(columns, count)
    axes = panels(count, width, height, columns, (0.15, 0.3))
    for at, ax in enumerate(axes):
        ax.yaxis.label.set_visible(at % columns == 0)
        ax.xaxis.label.set_visible(at + columns >= count)
        ax.tick_params(labelleft=at % columns == 0, labelbottom=at + columns >= count)
    return axes
