"""The points around each object's most significant one, in the units that the joint fits work in."""

from typing import NamedTuple

import numpy as np

from curvesift._utils.jit import kernel
from curvesift._utils.ragged import offsets_from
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
# A detection belongs to the event if it is this significant and this many days from another that does.
_LINKS = ((DETECTION_SIGMAS, 200.0), (3.0, 10.0))


class Events(NamedTuple):
    """Points in order of time, with times counted from `anchor` and fluxes in units of `scale`.

    `colour` is ln(wavelength / pivot), and `weight` one over the error. `offsets` and the fields from
    `anchor` on are per object, and NaN for one with no points. `first` and `last` are the days of the
    event's first and last detection.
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
    first: np.ndarray
    last: np.ndarray


class EventLimits(NamedTuple):
    """The upper limits before each event's first detection and after its last, in the units of `Events`."""

    offsets: np.ndarray
    time: np.ndarray
    colour: np.ndarray
    flux: np.ndarray


def pivot_wavelengths(curves: LightCurves) -> np.ndarray:
    """The geometric mean of the known wavelengths at which each object has points; NaN if there is none."""
    logs = np.log(curves.wavelengths)
    seen = (curves.counts > 0) & ~np.isnan(logs)
    # A running sum, which the empty bands of other objects cannot make round differently.
    total = np.where(seen, logs, 0.0).cumsum(axis=1)[:, -1]
    return np.exp(total / np.where(seen.any(axis=1), seen.sum(axis=1), np.nan))


def band_colours(curves: LightCurves) -> np.ndarray:
    """ln(wavelength / pivot), of shape (objects, bands); NaN if unknown.

    Where none of an object's is known, all count as one band.
    """
    pivot = pivot_wavelengths(curves)[:, None]
    return np.where(np.isnan(pivot), 0.0, np.log(np.array(curves.wavelengths) / pivot))


def find_events(curves: LightCurves, before: float = DAYS_BEFORE, after: float = DAYS_AFTER) -> Events:
    """Gather each object's points from `before` days ahead of its best one to `after` days behind it.

    The best point is the brightest of the significant ones. Bands of unknown wavelength are left out.
    """
    band = curves.point_bands()
    colour = np.repeat(band_colours(curves).ravel(), curves.counts.ravel())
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
    first, last = _detected_spans(offsets, days, flux / error)
    return Events(offsets, band[rows], days, colour, flux, weight, anchor, scale, colour_range, first, last)


def limits_around(curves: LightCurves, events: Events) -> EventLimits:
    """The limits that bound the events. One among the detections adds little, and is often a bad image."""
    if (limits := curves.limits) is None:
        return EventLimits(np.zeros(len(curves) + 1, np.int64), np.zeros(0), np.zeros(0), np.zeros(0))
    runs = limits.runs()
    owner, colour = runs // len(curves.bands), band_colours(curves).ravel()[runs]
    days, flux = limits.time - events.anchor[owner], limits.value / events.scale[owner]
    keep = (days < events.first[owner]) | (days > events.last[owner])
    keep &= (days >= -DAYS_BEFORE) & (days <= DAYS_AFTER) & ~np.isnan(colour) & (flux > 0)
    offsets = offsets_from(np.bincount(owner[keep], minlength=len(curves)))
    return EventLimits(offsets, days[keep], colour[keep], np.clip(flux[keep], _LEAST_ERROR, LARGEST_RATIO))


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


@kernel
def _detected_spans(offsets: np.ndarray, days: np.ndarray, snr: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Walk out from each best point, so that the noise of years of forced photometry starts no event."""
    first, last = np.full(len(offsets) - 1, np.nan), np.full(len(offsets) - 1, np.nan)
    for index in range(len(first)):
        start, stop = offsets[index], offsets[index + 1]
        earliest = latest = 0.0 if stop > start else np.nan
        for step in range(stop - start):
            back, on = stop - 1 - step, start + step
            for sigmas, reach in _LINKS:
                if snr[back] >= sigmas and 0 < earliest - days[back] <= reach:
                    earliest = days[back]
                if snr[on] >= sigmas and 0 < days[on] - latest <= reach:
                    latest = days[on]
        first[index], last[index] = earliest, latest
    return first, last
