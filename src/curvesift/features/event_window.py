"""The points around each object's most significant one, in the units that the joint fits work in."""

from typing import NamedTuple

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.curves import LightCurves
from curvesift.numerics.sorting import sort_with_order

DAYS_BEFORE, DAYS_AFTER = 200.0, 450.0
DETECTION_SIGMAS = 5.0
# No smooth model describes a real transient better than this, however small its errors.
ERROR_FLOOR = 0.03
# Keeps squares and sums of squares far from overflow.
LARGEST_RATIO = 1e6

_LEAST_ERROR = 1e-3
_TRUSTED_SIGMAS = 10.0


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
    """Gather each object's points from `before` days ahead of its best one to `after` days behind it.

    The best point is the brightest of the significant ones. Bands of unknown wavelength are left out.
    """
    band = curves.point_bands()
    colour = band_colours(curves)[band]
    # Among very significant points, the brightest marks the peak better than the most precise.
    trust = np.square(np.square(np.minimum(np.abs(curves.value) / curves.error / _TRUSTED_SIGMAS, 1)))
    merit = np.where(np.isnan(colour), np.nan, curves.value * trust)
    offsets, rows, best = _windows(
        np.ascontiguousarray(curves.object_offsets), curves.time, merit, before, after
    )

    anchor, scale, colour_range = np.full((3, len(curves)), np.nan)
    found = best >= 0
    best, colour, sizes = best[found], colour[rows], np.diff(offsets)
    anchor[found], scale[found] = (
        curves.time[best],
        np.maximum(np.abs(curves.value[best]), curves.error[best]),
    )
    starts = offsets[:-1][found]
    colour_range[found] = np.maximum.reduceat(colour, starts) - np.minimum.reduceat(colour, starts)
    unit = np.repeat(scale, sizes)
    flux = np.clip(curves.value[rows] / unit, -LARGEST_RATIO, LARGEST_RATIO)
    error = np.clip(curves.error[rows] / unit, _LEAST_ERROR, LARGEST_RATIO)
    weight = 1 / np.sqrt(np.square(error) + np.square(ERROR_FLOOR * flux))
    days = curves.time[rows] - np.repeat(anchor, sizes)
    return Events(offsets, band[rows], days, colour, flux, weight, anchor, scale, colour_range)


def detections(curves: LightCurves) -> np.ndarray:
    """The survey's detection flag or, without one, whether a flux lies 5σ or more from zero."""
    if curves.detected is not None:
        return curves.detected
    return np.abs(curves.value) >= DETECTION_SIGMAS * curves.error


@kernel
def _windows(
    offsets: np.ndarray, time: np.ndarray, merit: np.ndarray, before: float, after: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The offsets and rows of each object's window, and its row of greatest merit, or −1."""
    starts, rows = np.zeros(len(offsets), np.int64), np.zeros(len(time), np.int64)
    bests, kept = np.zeros(len(offsets) - 1, np.int64), 0
    for index in range(len(bests)):
        best, most = -1, -np.inf
        for row in range(offsets[index], offsets[index + 1]):
            if merit[row] > most:
                best, most = row, merit[row]
        _, order = sort_with_order(time[offsets[index] : offsets[index + 1]])
        for position in range(len(order)):
            row = offsets[index] + order[position]
            if not np.isnan(merit[row]) and -before <= time[row] - time[best] <= after:
                rows[kept] = row
                kept += 1
        starts[index + 1], bests[index] = kept, best
    return starts, rows[:kept], bests
