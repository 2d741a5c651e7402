"""Placing axes in inches. matplotlib's layout engines would draw every figure twice more."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure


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
