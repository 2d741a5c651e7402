"""The points around each object's most significant one, in the units that the joint fits work in."""

from typing import NamedTuple

import numpy as np

from curvesift.compiled import kernel
from curvesift.curves import LightCurves

DAYS_BEFORE, DAYS_AFTER = 200.0, 450.0
DETECTION_SIGMAS = 5.0
# No smooth model describes a real transient better than this, however small its errors.
ERROR_FLOOR = 0.03
# Keeps squares and sums of squares far from overflow.
LARGEST_RATIO = 1e6


class Events(NamedTuple):
    """Points in order of time, with times counted from `anchor` and fluxes in units of `scale`.

    `colour` is ln(wavelength / pivot), and `weight` one over the error. `offsets`, `anchor`, `scale`
    and `colour_range` are per object; `anchor` and `scale` are NaN for an object with no points.
    """

    offsets: np.ndarray
    band: np.ndarray
    time: np.ndarray
    colour: np.ndarray
    flux: np.ndarray
    weight: np.ndarray
    anchor: np.ndarray
    scale: np.ndarray
    colour_range: np.ndarray


def pivot_wavelength(curves: LightCurves) -> float:
    """The geometric mean of the known wavelengths; NaN if there is none."""
    known = [length for length in curves.wavelengths if not np.isnan(length)]
    return float(np.exp(np.mean(np.log(known)))) if known else np.nan


def band_colours(curves: LightCurves) -> np.ndarray:
    """ln(wavelength / pivot) of each band, NaN if unknown. Where none is known, all count as one band."""
    pivot = pivot_wavelength(curves)
    return np.zeros(len(curves.bands)) if np.isnan(pivot) else np.log(np.array(curves.wavelengths) / pivot)


def find_events(curves: LightCurves, before: float = DAYS_BEFORE, after: float = DAYS_AFTER) -> Events:
    """Gather each object's points from `before` days ahead of its best one to `after` days behind it."""
    columns = (curves.offsets, curves.time, curves.value, curves.error)
    return Events(*_gather(*columns, band_colours(curves), before, after))


def detections(curves: LightCurves) -> np.ndarray:
    """The survey's detection flag or, without one, whether a flux lies 5σ or more from zero."""
    if curves.detected is not None:
        return curves.detected
    return np.abs(curves.value) >= DETECTION_SIGMAS * curves.error


@kernel
def in_time_order(edges: np.ndarray, time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Merge the bands of the object with these offsets: its rows by time, and the band of each."""
    count, width = edges[-1] - edges[0], len(edges) - 1
    rows, bands = np.empty(count, np.int64), np.empty(count, np.int64)
    heads, next_time = edges[:-1].copy(), np.empty(width)
    for band in range(width):
        next_time[band] = time[heads[band]] if heads[band] < edges[band + 1] else np.inf
    for position in range(count):
        first, earliest = np.uint64(0), np.inf
        for band in range(width):
            sooner = next_time[band] < earliest
            first = np.uint64(band) if sooner else first
            earliest = next_time[band] if sooner else earliest
        row = heads[first]
        rows[position], bands[position], heads[first] = row, first, row + 1
        next_time[first] = time[np.uint64(row + 1)] if row + 1 < edges[1:][first] else np.inf
    return rows, bands


@kernel
def _gather(
    offsets: np.ndarray,
    time: np.ndarray,
    flux: np.ndarray,
    error: np.ndarray,
    colours: np.ndarray,
    before: float,
    after: float,
) -> tuple[np.ndarray, ...]:
    width, total = len(colours), len(time)
    objects = (len(offsets) - 1) // width
    starts = np.zeros(objects + 1, np.int64)
    band = np.zeros(total, np.int64)
    days, colour, scaled, weight = np.zeros(total), np.zeros(total), np.zeros(total), np.zeros(total)
    anchor, scale, colour_range = np.zeros(objects), np.zeros(objects), np.zeros(objects)
    kept = 0
    for index in range(objects):
        rows, bands = in_time_order(offsets[index * width : (index + 1) * width + 1], time)
        best = -np.inf
        anchor[index] = scale[index] = np.nan
        for position in range(len(rows)):
            row = rows[position]
            # Among very significant points, the brightest marks the peak better than the most precise.
            merit = flux[row] * min(1.0, abs(flux[row] / error[row]) / 10) ** 4
            if merit > best and not np.isnan(colours[bands[position]]):
                best, anchor[index], scale[index] = merit, time[row], max(abs(flux[row]), error[row])
        for position in range(len(rows)):
            row = rows[position]
            if -before <= time[row] - anchor[index] <= after and not np.isnan(colours[bands[position]]):
                band[kept], colour[kept] = bands[position], colours[bands[position]]
                days[kept] = time[row] - anchor[index]
                scaled[kept] = min(max(flux[row] / scale[index], -LARGEST_RATIO), LARGEST_RATIO)
                spread = np.hypot(error[row], ERROR_FLOOR * flux[row]) / scale[index]
                weight[kept] = 1 / min(max(spread, 1e-3), LARGEST_RATIO)
                colour_range[index] = max(colour_range[index], abs(colour[kept] - colour[starts[index]]))
                kept += 1
        starts[index + 1] = kept
    return (
        starts,
        band[:kept],
        days[:kept],
        colour[:kept],
        scaled[:kept],
        weight[:kept],
        anchor,
        scale,
        colour_range,
    )
