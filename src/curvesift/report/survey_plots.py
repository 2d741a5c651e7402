"""Figures of a whole survey."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullLocator

from curvesift.curves import LightCurves
from curvesift.report.curve_plots import brightness_label
from curvesift.report.general_plots import bars
from curvesift.report.style import axes_or_new, band_styles, legend_above


def band_counts(table: pl.DataFrame, ax: Axes | None = None) -> Axes:
    """The `points` in each `band`, in the bands' colours."""
    colours = [colour for colour, _ in band_styles(table["band"].to_list())]
    return bars(dict(table.select("band", "points").iter_rows()), "Points", ax, colours=colours)


def brightness_ecdf(table: pl.DataFrame, curves: LightCurves, ax: Axes | None = None) -> Axes:
    """For each `band` of the curves, the `share` of points at or below each `value`."""
    ax = axes_or_new(ax)
    styles, lines = dict(zip(curves.bands, band_styles(curves.bands), strict=True)), {}
    for (band,), part in table.group_by("band", maintain_order=True):
        colour, marker = styles[str(band)]
        (lines[str(band)],) = ax.step(
            part["value"], part["share"], where="post", color=colour, marker=marker, markevery=30, ms=3
        )
    if curves.photometry.kind == "flux":
        # Linear through the noise around zero, and logarithmic in the long tails.
        middle = np.abs(table.filter(pl.col("share").is_between(0.2, 0.8))["value"].to_numpy())
        typical = np.median(middle) if len(middle) else 0
        ax.set_xscale("symlog", linthresh=10 ** np.ceil(np.log10(typical or 1)))
        ax.locator_params(axis="x", numticks=7)
        ax.xaxis.set(major_formatter=FuncFormatter(_short), minor_locator=NullLocator())
    ax.set(
        xlabel=brightness_label(curves.photometry), ylabel="Share of points at or below", ylim=(-0.02, 1.02)
    )
    legend_above(ax, list(lines.values()), list(lines))
    return ax


def _short(power_of_ten: float, _: int) -> str:
    text = f"{power_of_ten:g}"
    if power_of_ten and not 0.01 <= abs(power_of_ten) <= 1000:
        exponent = str(round(np.log10(abs(power_of_ten)))).translate(
            str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
        )
        text = f"{np.sign(power_of_ten) * 10:g}{exponent}"
    return text.replace("-", "−")
