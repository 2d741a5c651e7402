"""What `classify` reports of a transient: its peak, rise and decline, from the shape fit."""

from collections.abc import Sequence

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.curves import LightCurves
from curvesift.features.base import Feature
from curvesift.features.event_window import Events, band_colours
from curvesift.features.transient.bazin_all_bands import JointFits, shape_surface
from curvesift.features.transient.bazin_model import WITH_DROP, WORK, log_derivatives, padded_points
from curvesift.features.transient.widths_and_colours import DAYS, crossing, peak_of
from curvesift.numerics.least_squares import solve_positive
from curvesift.photometry import MAG_PER_LOG_FLUX, magnitude_of

_PEAK_TIME = Feature(
    "peak_time", "days", "Time of the peak at 4,500 Å in the rest frame, or the nearest band"
)
_OF_A_BAND = (
    Feature("peak_mag", "mag", "Magnitude at the peak, not corrected for dust"),
    Feature("rise_time", "days", "Observed time to rise from half of the peak flux"),
    Feature("decline", "mag", "Fading in the 15 observed days after the peak"),
)
_DECLINE_DAYS = 15.0
_DAY, _HEIGHT, _RISE, _DECLINE = range(4)
# A fit that leaves more than this share of the signal describes no single event.
_MOST_UNEXPLAINED = 0.4
# Larger errors than these say nothing: in magnitudes, and as a share of the rise time.
_WORST_MAG, _WORST_SHARE = 0.5, 0.5
# A band must have a point where its fit is above this share of its peak.
_NEAR_PEAK = 0.5
# A peak needs points before and after it, by this share of the rise time.
_BRACKET = 0.3
# The fit's broad priors and error floor overstate its errors. This makes them cover 68% of simulated truths.
_ERROR_SCALE = 0.88
# The rise and the decline need a point this share of the way from the peak to where they end.
_LEAST_COVERED = 0.7


def describe(bands: tuple[str, ...]) -> Sequence[Feature]:
    values = [_PEAK_TIME, *(feature.in_band(band) for band in bands for feature in _OF_A_BAND)]
    errors = [Feature(f"{value.name}_err", value.unit, f"Standard error of {value.name}") for value in values]
    return [column for pair in zip(values, errors, strict=True) for column in pair]


def measure(curves: LightCurves, events: Events, fits: JointFits, blue: np.ndarray) -> np.ndarray:
    """The columns of `describe`, given the colour at which to time each peak."""
    colours = np.column_stack([np.where(curves.counts > 0, band_colours(curves), np.nan), blue])
    found = np.full((*colours.shape, 4, 2), np.nan)
    _measure(events, fits, colours, shape_surface(fits.dropped, colours, DAYS), found)
    found[:, -1, _DAY, 0] += events.anchor
    found[:, :, _HEIGHT, 0] += magnitude_of(events.scale)[:, None]
    by_band = found[:, :-1, _HEIGHT:].reshape(len(curves), 2 * len(_OF_A_BAND) * len(curves.bands))
    return np.hstack([found[:, -1, _DAY], by_band])


@kernel
def _measure(
    events: Events, fits: JointFits, colours: np.ndarray, surface: np.ndarray, out: np.ndarray
) -> None:
    work, blue = np.zeros(WORK), colours.shape[1] - 1
    for index in range(len(out)):
        start, stop = events.offsets[index], events.offsets[index + 1]
        # Noise alone leaves one unit of χ² a point. More than that widens the errors.
        misfit = fits.chi2[index, 2] - (stop - start)
        if not misfit < _MOST_UNEXPLAINED * (fits.chi2[index, 0] - (stop - start)):
            continue
        widening = _ERROR_SCALE * np.sqrt(max(fits.chi2[index, 2] / (stop - start), 1.0))
        for channel in range(blue + 1):
            if np.isnan(colours[index, channel]):
                continue
            found, curve = out[index, channel], surface[index, channel]
            _landmarks(
                fits.dropped[index], fits.information[index], colours[index, channel], curve, work, found
            )
            day, rise = found[_DAY, 0], found[_RISE, 0]
            fallen = crossing(curve, peak_of(curve)[0], _NEAR_PEAK, 1)
            # The bands share their timing, so any of them can show that the peak was passed.
            near = risen = declined = False
            for i in range(start, stop):
                if channel == blue or events.band[i] == channel:
                    since = events.time[i] - day
                    near |= -rise <= since <= fallen - day
                    risen |= -3 * rise <= since <= -_LEAST_COVERED * rise
                    declined |= _LEAST_COVERED <= since / _DECLINE_DAYS <= 3
            peaked = (
                near and events.time[start] + _BRACKET * rise < day < events.last[index] - _BRACKET * rise
            )
            if channel < blue:
                found[_HEIGHT, 0] -= MAG_PER_LOG_FLUX * np.log1p(fits.band_excess[index, channel])
            for k in range(4):
                worst = _WORST_MAG if k in (_HEIGHT, _DECLINE) else rise * (_WORST_SHARE if k == _RISE else 1)
                seen = peaked and (risen or k != _RISE) and (declined or k != _DECLINE)
                found[k, 1] *= widening
                if not (seen and found[k, 1] < worst and np.isfinite(found[k, 0])):
                    found[k, 0] = found[k, 1] = np.nan


@kernel
def _landmarks(
    p: np.ndarray,
    information: np.ndarray,
    colour: float,
    curve: np.ndarray,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    """The peak's day and height, the rise and the decline at one colour, with the errors that follow."""
    top, day = peak_of(curve)
    half = crossing(curve, top, 0.5, -1)
    # Three points each around the peak, the half-way point of the rise and the end of the decline.
    step, points, at = 0.05 * (day - half), padded_points(9), np.zeros((9, WITH_DROP + 1))
    for i in range(9):
        points[0, i] = (day, half, day + _DECLINE_DAYS)[i // 3] + (i % 3 - 1) * step
        points[1, i], points[3, i] = colour, 1.0
    log_derivatives(p, points, work, at)
    level = at[:, WITH_DROP]
    out[_DAY, 0], out[_HEIGHT, 0] = day, -MAG_PER_LOG_FLUX * level[1]
    out[_RISE, 0], out[_DECLINE, 0] = day - half, MAG_PER_LOG_FLUX * (level[1] - level[7])

    gradients, bend = np.zeros((4, WITH_DROP)), level[0] - 2 * level[1] + level[2]
    rising, falling = (level[5] - level[3]) / (2 * step), (level[8] - level[6]) / (2 * step)
    for k in range(WITH_DROP):
        later = -(at[2, k] - at[0, k]) * step / (2 * bend)
        gradients[_DAY, k], gradients[_HEIGHT, k] = later, MAG_PER_LOG_FLUX * at[1, k]
        gradients[_RISE, k] = later - (at[1, k] - at[4, k]) / rising
        gradients[_DECLINE, k] = MAG_PER_LOG_FLUX * (at[1, k] - at[7, k] - falling * later)
    for row in range(4):
        solved, variance = gradients[row].copy(), 0.0
        if solve_positive(information.copy(), solved) > 0:
            for k in range(WITH_DROP):
                variance += gradients[row, k] * solved[k]
            out[row, 1] = np.sqrt(variance)
