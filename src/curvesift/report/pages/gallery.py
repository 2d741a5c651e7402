"""Many objects' curves in one figure, and the same curves as the rows of a table."""

from collections.abc import Sequence
from functools import partial
from math import ceil

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from curvesift.analysis.inspection.single_object import View
from curvesift.photometry import Photometry
from curvesift.report.blocks import Block, Chart, Picture, TableBlock, chart, figure_png
from curvesift.report.plots._axes import literal, place, power_of_ten
from curvesift.report.plots.curves import band_key, brightness_label, folded_curve, light_curve
from curvesift.report.plots.style import GREY

_COLUMNS = 4
# In inches: a cell, the axes within it, and a row of the legend at the top.
_WIDTH, _HEIGHT, _LEFT, _TOP, _AXES, _KEY_ROW = 2.6, 1.8, 0.66, 0.22, (1.82, 1.16), 0.16
_POINTS_A_CELL = 1000


def gallery(
    name: str, caption: str, views: Sequence[View], titles: Sequence[str], columns: int = _COLUMNS
) -> Chart:
    """A cell for each view, under its title and id."""
    return _gallery(name, caption, views, titles, columns)[0]


def object_table(
    name: str, caption: str, rows: pl.DataFrame, views: Sequence[View], titles: Sequence[str]
) -> list[Block]:
    """A table with each object's curve in its row. The curves are also saved together as one figure."""
    if not views:
        return [TableBlock(name, caption, rows)]
    whole, picture = _gallery(
        f"{name}_curves", "The curves of this table in one figure.", views, titles, _COLUMNS
    )
    strip = picture.height - ceil(len(views) / _COLUMNS) * _HEIGHT
    corners = [(at % _COLUMNS * _WIDTH, strip + at // _COLUMNS * _HEIGHT) for at in range(len(views))]
    cells = [picture.cut(left, top + _TOP - 0.06, _WIDTH, _HEIGHT - _TOP + 0.06) for left, top in corners]
    key = picture.cut(0, 0, picture.width, strip)
    return [TableBlock(name, caption, rows, cells, key), whole.without_picture()]


def _gallery(
    name: str, caption: str, views: Sequence[View], titles: Sequence[str], columns: int
) -> tuple[Chart, Picture]:
    handles, names = band_key([view.curve for view in views])
    names, width = [literal(name) for name in names], max(min(columns, len(views)), 2) * _WIDTH
    across = int(
        np.clip(width / (0.4 + 0.07 * np.mean([len(name) for name in names] or 0)), 1, len(names) or 1)
    )
    strip = (1 + ceil(len(names) / across)) * _KEY_ROW
    figure = Figure((width, strip + ceil(len(views) / columns) * _HEIGHT))
    figure.legend(handles, names, loc="upper left", ncols=across, borderaxespad=0.2)
    for at, (view, title) in enumerate(zip(views, titles, strict=True)):
        left, top = at % columns * _WIDTH + _LEFT, strip + at // columns * _HEIGHT + _TOP
        _cell(place(figure, left, top, *_AXES), view, title)
    picture = figure_png(figure, figure.bbox_inches)
    points = pl.concat([view.points() for view in views], how="diagonal_relaxed")
    return chart(name, caption, figure, points, picture), picture


def _cell(ax: Axes, view: View, title: str) -> None:
    curve = view.curve
    ax.locator_params(nbins=4, steps=[1, 2, 5, 10])
    if view.fold:
        folded_curve(
            curve, view.fold.period, ax, epoch=view.fold.epoch, legend=False, most_points=_POINTS_A_CELL
        )
        ax.set_xticks((0, 1, 2))
    else:
        light_curve(curve, ax, legend=False, most_points=_POINTS_A_CELL)
    _label_brightness(ax, curve.photometry)
    ax.xaxis.set_label_coords(0.5, -0.18)
    ax.yaxis.set_label_coords(-0.27, 0.5)
    identity, above = literal(curve.ids[0], 20), partial(ax.text, y=1.09, transform=ax.transAxes)
    above(1, s=identity, ha="right", size="x-small", color=GREY)
    # A long title starts over the axis label, and takes the room that the id leaves.
    room = 27 - len(identity) * 3 // 4
    above(0 if len(title) <= room else -0.33, s=literal(title, room + 10), weight="bold", size="small")


def _label_brightness(ax: Axes, photometry: Photometry) -> None:
    """A power of ten goes in the label, since the title takes the corner where matplotlib would put it."""
    exponent = int(np.floor(np.log10(np.abs(ax.get_ylim()).max())))
    if -3 < exponent < 5:
        ax.set_ylabel(brightness_label(photometry, short=True))
        return
    ax.set_ylabel(f"{photometry.kind.capitalize()} / {power_of_ten(exponent)}")
    ax.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{y / 10.0**exponent:g}".replace("-", "−")))
