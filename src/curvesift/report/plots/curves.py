"""Figures of one object."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from curvesift.analysis.inspection.single_object import Ephemeris, Shape
from curvesift.curves import LightCurves
from curvesift.errors import InputError
from curvesift.photometry import Photometry
from curvesift.report.plots._axes import axes_or_new, legend_above, plain_log_ticks, segments, width_of
from curvesift.report.plots.style import GREY, INK, RED, band_styles

MOST_POINTS = 10_000
# The Modified Julian Dates of 1886 and 2132. Other times have an origin that we do not know.
_MJD_RANGE = (10_000, 100_000)
_LIMIT_LOOK: dict[str, Any] = {"marker": "v", "ms": 3, "mfc": "none", "mew": 0.5, "alpha": 0.5}


def light_curve(
    curve: LightCurves, ax: Axes | None = None, *, legend: bool = True, most_points: int = MOST_POINTS
) -> Axes:
    """Brightness against time, with error bars. Points that the survey did not detect are open.

    Upper limits are triangles that point towards the faint side.

    Parameters
    ----------
    curve
        One object, as from `LightCurves.object`.
    most_points
        A longer curve is thinned evenly, and the figure says so.
    """
    ax = axes_or_new(ax)
    _draw(ax, curve, lambda time: time[None], legend, most_points)
    ax.locator_params(axis="x", nbins=max(int(1.6 * width_of(ax)), 3), steps=[1, 2, 3, 4, 5, 10])
    dated = len(curve.time) and _MJD_RANGE[0] < np.median(curve.time) < _MJD_RANGE[1]
    ax.set_xlabel("MJD (days)" if dated else "Time (days)")
    return ax


def folded_curve(
    curve: LightCurves,
    period: float,
    ax: Axes | None = None,
    *,
    epoch: float = 0.0,
    legend: bool = True,
    most_points: int = MOST_POINTS,
) -> Axes:
    """Two cycles of one object, folded at `period` days with phase 0 at the time `epoch`."""
    if not 0 < period < np.inf:
        raise InputError(f"a curve cannot be folded at {period} days: give a positive period")
    ax = axes_or_new(ax)
    ephemeris = Ephemeris(period, epoch)
    _draw(ax, curve, lambda time: ephemeris.phases(time) + np.array([[0], [1]]), legend, most_points)
    ax.set(xlim=(0, 2), xticks=(0, 0.5, 1, 1.5, 2), xlabel=f"Phase (P = {period:.6g} d)")
    return ax


def fitted_curve(curve: LightCurves, shape: Shape, ax: Axes | None = None, *, legend: bool = True) -> Axes:
    """The points around an event's peak, under the shape that was fitted to them."""
    near = curve.keep_points((curve.time >= shape.times[0]) & (curve.time <= shape.times[-1]))
    if limits := near.limits:
        inside = (limits.time >= shape.times[0]) & (limits.time <= shape.times[-1])
        near = replace(near, limits=limits.with_values(np.where(inside, limits.value, np.nan)))
    ax = light_curve(near, ax, legend=legend)
    bottom, top = ax.get_ylim()
    for values, (colour, _) in zip(shape.values, band_styles(curve.bands), strict=True):
        ax.plot(shape.times, values, color=colour, linewidth=1)
    # Make room for the fitted peak, unless it is far above every point.
    height = np.nanmax((shape.values - bottom) / (top - bottom))
    ax.set(xlim=shape.times[[0, -1]], ylim=(bottom, bottom + np.clip(height + 0.04, 1, 1.6) * (top - bottom)))
    return ax


def periodogram(spectrum: pl.DataFrame, period: float | None = None, ax: Axes | None = None) -> Axes:
    """A table's `power` against its `period` in days, with the chosen `period` marked."""
    ax = axes_or_new(ax)
    ax.plot(spectrum["period"], spectrum["power"], color=INK, linewidth=0.5)
    ax.set(xscale="log", xlabel="Period (days)", ylabel="Lomb–Scargle power")
    ax.margins(x=0, y=0.12)
    ax.set_ylim(bottom=0)
    if period:
        mark = ax.axvline(period, color=RED, linewidth=3, alpha=0.35, zorder=1)
        legend_above(ax, [mark], [f"P = {period:.6g} d"])
    plain_log_ticks(ax.xaxis)
    return ax


def brightness_label(photometry: Photometry, short: bool = False) -> str:
    """An axis label with the unit. A flux's unit is given by its zero point."""
    if photometry.kind == "magnitude":
        return "Magnitude"
    name = "Difference flux" if photometry.difference and not short else "Flux"
    if photometry.zero_point is None:
        return f"{name} (as given)"
    return f"{name} (ZP {photometry.zero_point:g})"


def band_key(curves: Sequence[LightCurves]) -> tuple[list[Line2D], list[str]]:
    """Legend entries for the bands that these curves have points in."""
    styles = {
        band: style
        for curve in curves
        for band, style, count in zip(curve.bands, band_styles(curve.bands), curve.counts[0], strict=True)
        if count
    }
    handles = [Line2D([], [], color=colour, marker=marker, ls="") for colour, marker in styles.values()]
    labels = list(styles)
    if any(curve.detected is not None and not curve.detected.all() for curve in curves):
        handles.append(Line2D([], [], color=GREY, marker="o", ls="", mfc="none"))
        labels.append("undetected")
    if any(curve.limits for curve in curves):
        handles.append(Line2D([], [], color=GREY, ls="", **_LIMIT_LOOK))
        labels.append("upper limit")
    return handles, labels


def _draw(
    ax: Axes,
    curve: LightCurves,
    places_of: Callable[[np.ndarray], np.ndarray],
    legend: bool,
    most_points: int,
) -> None:
    """Draw each point once for each row of the places that its time is given."""
    if len(curve) != 1:
        raise InputError(f"these are the curves of {len(curve):,} objects: choose one with .object(id)")
    places, limits = places_of(curve.time), curve.limits
    step = 1 + max(len(curve.time) - 1, 0) // most_points
    flags = np.ones(len(curve.time), bool) if curve.detected is None else curve.detected
    # Markers shrink as they crowd. Detections count only each other, so that a few stand out.
    crowds = len(places) * np.array([len(flags), flags.sum()]) / step
    sizes = np.clip(20 * np.sqrt(width_of(ax) / (crowds + 1)), 1.3, 3.5)
    for band, (colour, marker) in enumerate(band_styles(curve.bands)):
        rows = np.arange(curve.offsets[band], curve.offsets[band + 1], step)
        for detected, face, alpha in ((0, "none", 0.5), (1, colour, 1)):
            if len(chosen := rows[flags[rows] == detected]):
                x, y, error = places[:, chosen], curve.value[chosen], curve.error[chosen]
                bars = segments(x, y - error, x, y + error)
                ax.plot(*bars, color=colour, linewidth=0.45, alpha=0.6 * alpha, zorder=1.5 + detected)
                look = {"marker": marker, "ms": sizes[detected], "mfc": face, "mew": 0.4, "alpha": alpha}
                ax.plot(x.ravel(), np.tile(y, len(x)), color=colour, ls="", zorder=2 + detected, **look)
        if limits and len(rows := np.arange(limits.offsets[band], limits.offsets[band + 1], step)):
            x = places_of(limits.time[rows])
            ax.plot(
                x.ravel(), np.tile(limits.value[rows], len(x)), color=colour, ls="", zorder=1, **_LIMIT_LOOK
            )
    if len(curve.time):
        _frame_brightness(ax, curve)
    ax.set_ylabel(brightness_label(curve.photometry))
    ax.tick_params(top=True, right=True)
    if step > 1:
        ax.text(
            0.98, 0.03, f"1 point in {step}", transform=ax.transAxes, ha="right", size="x-small", color=GREY
        )
    if legend and len(curve.time):
        legend_above(ax, *band_key([curve]), columns=7)


def _frame_brightness(ax: Axes, curve: LightCurves) -> None:
    """Bright is up. A very uncertain point may be outside, but its error bar always reaches in."""
    error = float(np.median(curve.error))
    slack = np.maximum(curve.error - 2 * error, 0)
    low, high = (curve.value + slack).min(), (curve.value - slack).max()
    # The deeper limits show where the object rose from; a shallow one says nothing, and may be outside.
    if curve.limits:
        depth = np.median(curve.limits.value)
        low, high = min(low, depth), max(high, depth)
    margin = 0.07 * (high - low) + error
    limits = (low - margin, high + margin)
    ax.set_ylim(limits[::-1] if curve.photometry.kind == "magnitude" else limits)
