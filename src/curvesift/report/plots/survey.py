"""Figures of a whole survey."""

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullLocator

from curvesift.curves import LightCurves
from curvesift.report.plots._axes import axes_or_new, legend_above, literal, plain_log_ticks, power_of_ten
from curvesift.report.plots.curves import brightness_label
from curvesift.report.plots.general import bars, spans_decades
from curvesift.report.plots.style import band_styles, series_style

_MOST_CLASSES = 45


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
            part["value"], part["share"], where="post", color=colour, marker=marker, markevery=60, ms=3
        )
    values = table["value"].to_numpy()
    typical = np.median(np.abs(values[table["share"].is_between(0.2, 0.8)]).tolist() or [0])
    if curves.photometry.kind == "flux" and spans_decades(values):
        ax.set_xscale("log")
        plain_log_ticks(ax.xaxis)
    elif curves.photometry.kind == "flux" and values.min() <= 0 and np.abs(values).max() > 100 * typical > 0:
        # Linear through the noise around zero, and logarithmic in the long tails.
        ax.set_xscale("symlog", linthresh=10 ** np.ceil(np.log10(typical)))
        ax.locator_params(axis="x", numticks=7)
        ax.xaxis.set(major_formatter=FuncFormatter(_short), minor_locator=NullLocator())
    else:
        ax.locator_params(axis="x", nbins=6)
    ax.set(
        xlabel=brightness_label(curves.photometry), ylabel="Share of points at or below", ylim=(-0.02, 1.02)
    )
    legend_above(ax, list(lines.values()), list(lines))
    return ax


def period_amplitude(table: pl.DataFrame, ax: Axes | None = None) -> Axes:
    """The `amplitude` against the `period` of a table that `classify` wrote, by `class`."""
    ax = axes_or_new(ax, 6, 3.5)
    _by_class(ax, table, "period", "amplitude")
    ax.set(xscale="log", yscale="log", xlabel="Period (days)", ylabel="Amplitude, peak to peak (mag)")
    plain_log_ticks(ax.xaxis)
    plain_log_ticks(ax.yaxis)
    return ax


def sky_map(table: pl.DataFrame, ax: Axes | None = None) -> Axes:
    """The `ra` and `dec` of a table that `classify` wrote, by `class`. East is to the left."""
    ax, ra = axes_or_new(ax, 6, 3.5), pl.col("ra") % 360
    # A field that straddles right ascension 0 is kept in one piece.
    spans = table.select(
        own=ra.max() - ra.min(), turned=((ra + 180) % 360).max() - ((ra + 180) % 360).min()
    ).row(0)
    _by_class(
        ax,
        table.with_columns(ra=(ra + 180) % 360 - 180 if (spans[1] or 0) + 30 < (spans[0] or 0) else ra),
        "ra",
        "dec",
    )
    ax.invert_xaxis()
    ax.xaxis.set_major_formatter(FuncFormatter(lambda degrees, _: f"{degrees % 360:g}"))
    ax.set(xlabel="Right ascension (degrees)", ylabel="Declination (degrees)")
    return ax


def _by_class(ax: Axes, table: pl.DataFrame, x: str, y: str) -> None:
    """A class has the same mark in every figure of one table."""
    marks, size = {}, float(np.clip(60 / np.sqrt(len(table) + 1), 1.5, 4))
    for index, name in enumerate(table["class"].drop_nulls().unique().sort()[:_MOST_CLASSES]):
        if len(own := table.filter(pl.col("class") == name).drop_nulls([x, y])):
            colour, marker = series_style(index)
            (marks[literal(name)],) = ax.plot(
                own[x], own[y], marker, color=colour, ms=size, mew=0, alpha=0.75
            )
    ax.legend(
        marks.values(),
        marks,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        ncols=1 + len(marks) // 16,
        markerscale=5 / size,
    )


def _short(power: float, _: int) -> str:
    if power and not 0.01 <= abs(power) <= 1000:
        return ("−" if power < 0 else "") + power_of_ten(round(np.log10(abs(power))))
    return f"{power:g}".replace("-", "−")
