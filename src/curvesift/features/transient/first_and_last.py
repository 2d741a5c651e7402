"""How an event began and what it was doing when last seen. Two detections are enough to measure these."""

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.base import Feature, positions
from curvesift.features.event_window import DETECTION_SIGMAS, EventLimits, Events
from curvesift.numerics.least_squares import solve_positive
from curvesift.photometry import MAG_PER_LOG_FLUX

_OBSERVED = [
    Feature("event_age", "d", "Time from the event's first detection to its last"),
    Feature("event_rise", "d", "Time from the event's first detection to its best point"),
    Feature("watched_after", "d", "Time from the best point to the last point or limit"),
    Feature("quiet_gap", "d", "Time to the first detection from the last visit that would have shown it"),
    Feature("quiet_rate", "mag/d", "Least rate of brightening that the visits before the event allow"),
    Feature("first_depth", "mag", "How much fainter than the best point the event was when first detected"),
    Feature("first_rate", "mag/d", "Rate of brightening in the event's first week"),
    Feature("first_colour", "", "Spectral slope in the event's first week; larger is redder"),
    Feature("last_depth", "mag", "How much fainter than the best point the event was when last detected"),
    Feature("last_rate", "mag/d", "Rate of brightening in the last two weeks of detections"),
    Feature("last_colour", "", "Spectral slope in the last two weeks of detections; larger is redder"),
]
FEATURES = [
    *_OBSERVED,
    Feature("event_age_rest", "d", "Rest-frame time from the event's first detection to its last"),
    Feature("first_absolute_mag", "mag", "Absolute magnitude of the event when first detected"),
    Feature("last_absolute_mag", "mag", "Absolute magnitude of the event when last detected"),
]
_AT = positions(_OBSERVED)
_FIRST_DAYS, _LAST_DAYS = 7.0, 14.0
_LEAST_SIGMAS = 2.0
# Priors about zero on the rate of ln(flux) per day and on the spectral slope. Either is NaN unless the
# points narrow its variance to this share of the prior's.
_RATE_WIDTH, _SLOPE_WIDTH, _MOST_VARIANCE = 0.4, 2.5, 0.5


def measure(
    events: Events, limits: EventLimits, stretch: np.ndarray, best_absolute: np.ndarray
) -> dict[str, np.ndarray]:
    """The values of `FEATURES`, given each object's 1 + z and its best point's absolute magnitude."""
    values = np.full((len(_OBSERVED), len(stretch)), np.nan)
    _measure(events, limits, values)
    columns = {feature.name: column for feature, column in zip(_OBSERVED, values, strict=True)}
    return columns | {
        "event_age_rest": columns["event_age"] / stretch,
        "first_absolute_mag": best_absolute + columns["first_depth"],
        "last_absolute_mag": best_absolute + columns["last_depth"],
    }


@kernel
def _measure(events: Events, limits: EventLimits, out: np.ndarray) -> None:
    for index in range(len(events.anchor)):
        start, stop = events.offsets[index], events.offsets[index + 1]
        if start == stop:
            continue
        first, last, row = events.first[index], events.last[index], out[:, index]
        row[_AT.event_age], row[_AT.event_rise] = last - first, -first
        row[_AT.first_depth], row[_AT.first_rate], row[_AT.first_colour] = _line(
            events, start, stop, first, min(first + _FIRST_DAYS, last)
        )
        row[_AT.last_depth], row[_AT.last_rate], row[_AT.last_colour] = _line(
            events, start, stop, last, max(last - _LAST_DAYS, first)
        )
        # A forced point that is no detection counts as the limit that an alert would have given.
        end, gap, rate, bounds = events.time[stop - 1], np.inf, -np.inf, limits.offsets[index : index + 2]
        for k in range(stop - start + bounds[1] - bounds[0]):
            i, j = start + k, bounds[0] + k - (stop - start)
            day = events.time[i] if i < stop else limits.time[j]
            limit = DETECTION_SIGMAS / events.weight[i] if i < stop else limits.flux[j]
            end = max(end, day)
            if day < first:
                below = -MAG_PER_LOG_FLUX * np.log(limit) - row[_AT.first_depth]
                rate = max(rate, below / max(first - day, 0.5))
                gap = min(gap, first - day) if below > 0 else gap
        row[_AT.watched_after] = end
        row[_AT.quiet_gap] = gap if gap < np.inf else np.nan
        row[_AT.quiet_rate] = rate if rate > 0 else np.nan


@kernel
def _line(events: Events, start: int, stop: int, origin: float, other: float) -> tuple[float, float, float]:
    """Fit ln(flux) as a plane in time and colour between two days: its depth at `origin`, and its slopes."""
    normal, terms, solution = np.zeros((3, 3)), np.ones(3), np.zeros(3)
    normal[1, 1], normal[2, 2] = _RATE_WIDTH**-2, _SLOPE_WIDTH**-2
    for i in range(start, stop):
        snr = events.flux[i] * events.weight[i]
        if min(origin, other) <= events.time[i] <= max(origin, other) and snr >= _LEAST_SIGMAS:
            terms[1], terms[2] = events.time[i] - origin, events.colour[i]
            for a in range(3):
                solution[a] += snr * snr * terms[a] * np.log(events.flux[i])
                for b in range(a + 1):
                    normal[a, b] += snr * snr * terms[a] * terms[b]
    if not solve_positive(normal, solution) > 0:
        return np.nan, np.nan, np.nan
    # `normal` now holds the Cholesky factor, whose last rows give the variances.
    slope_variance = normal[2, 2] ** -2
    rate_variance = (1 + normal[2, 1] ** 2 * slope_variance) / normal[1, 1] ** 2
    return (
        -MAG_PER_LOG_FLUX * solution[0],
        MAG_PER_LOG_FLUX * solution[1] if rate_variance < _MOST_VARIANCE * _RATE_WIDTH**2 else np.nan,
        solution[2] if slope_variance < _MOST_VARIANCE * _SLOPE_WIDTH**2 else np.nan,
    )
