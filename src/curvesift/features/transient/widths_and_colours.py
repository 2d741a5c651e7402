"""Widths, decline rates and colours read off a smooth model of an event, in its rest frame."""

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.base import Feature

# Days from the event's best point: half a day apart near it, and wider further out.
DAYS = 8 * np.sinh(np.linspace(-3.9, 4.7, 112))
# Rest wavelengths in ångströms. Each moves to the nearest that the survey covers.
CHANNELS = {"uv": 3400.0, "blue": 4500.0, "red": 6000.0, "infrared": 7600.0}
BLUE, RED = 1, 2
_LEVELS = (0.8, 0.5, 0.2)
_DECLINE_DAYS = (-12.0, 15.0, 30.0, 60.0)
_COLOUR_DAYS = (-7.0, 0.0, 15.0, 35.0)
# Closer in ln(wavelength) than this, two channels measure no colour.
_LEAST_SEPARATION = 0.04


def _day_name(day: float) -> str:
    return f"{'before' if day < 0 else 'after'}{abs(day):.0f}" if day else "peak"


def _day_words(day: float) -> str:
    return f"{abs(day):.0f} days {'before' if day < 0 else 'after'} peak" if day else "at peak"


def describe_profile() -> list[Feature]:
    """The columns of `measure_profiles`, after the first `LEADING` ones."""
    names = list(CHANNELS)
    features = []
    for channel in (names[BLUE], names[RED]):
        for level in _LEVELS:
            share = f"{level:.0%} of the {channel} peak"
            features += [
                (f"rise{level * 100:.0f}_{channel}", "d", f"Rest-frame time to rise from {share}"),
                (f"fall{level * 100:.0f}_{channel}", "d", f"Rest-frame time to fall to {share}"),
            ]
        features += [
            (f"level_{_day_name(day)}_{channel}", "", f"Share of the {channel} peak flux {_day_words(day)}")
            for day in _DECLINE_DAYS
        ]
        features += [
            (f"width_{channel}", "d", f"Rest-frame time above half the {channel} peak"),
            (f"asymmetry_{channel}", "", f"Share of that {channel} width that comes before the peak"),
        ]
    for day in _COLOUR_DAYS:
        for pair in range(len(names) - 1):
            span = f"{names[pair]} to {names[pair + 1]}"
            name = f"colour_{names[pair]}_{names[pair + 1]}_{_day_name(day)}"
            features.append((name, "", f"Spectral slope from {span} {_day_words(day)}; larger is redder"))
    features += [
        ("reddening_rate", "", "Growth of the blue-to-red slope in the 15 days after peak"),
        ("red_lag", "d", "Rest-frame time by which the red peak follows the blue"),
    ]
    return [Feature(*declared) for declared in features]


# The time of the blue peak, then the blue and the red peak flux.
LEADING = 3
_COLUMNS = LEADING + len(describe_profile())


@kernel
def measure_profiles(surface: np.ndarray, colours: np.ndarray, stretch: np.ndarray) -> np.ndarray:
    """Measure fluxes of shape (objects, CHANNELS, DAYS), given each channel's colour and each 1 + z."""
    out = np.full((len(surface), _COLUMNS), np.nan)
    for index in range(len(surface)):
        _measure(surface[index], colours[index], stretch[index], out[index])
    return out


@kernel
def _measure(curves: np.ndarray, colours: np.ndarray, stretch: float, out: np.ndarray) -> None:
    column, epoch = LEADING, np.nan
    for channel in (BLUE, RED):
        curve = curves[channel]
        top, day = peak_of(curve)
        if not curve[top] > 0:
            return
        if channel == BLUE:
            out[0] = epoch = day
        out[channel], out[-1] = curve[top], (day - epoch) / stretch
        first = column
        for level in _LEVELS:
            out[column] = (day - crossing(curve, top, level, -1)) / stretch
            out[column + 1] = (crossing(curve, top, level, 1) - day) / stretch
            column += 2
        for later in _DECLINE_DAYS:
            out[column] = _at(curve, day + later * stretch) / curve[top]
            column += 1
        out[column] = out[first + 2] + out[first + 3]
        out[column + 1] = out[first + 2] / out[column]
        column += 2
    first, pairs = column, len(curves) - 1
    for later in _COLOUR_DAYS:
        for pair in range(pairs):
            blue, red = (
                _at(curves[pair], epoch + later * stretch),
                _at(curves[pair + 1], epoch + later * stretch),
            )
            separation = colours[pair + 1] - colours[pair]
            # Near d ln(flux) / d ln(wavelength), but still defined where noise makes a flux negative.
            if separation > _LEAST_SEPARATION:
                out[column] = 2 * (red - blue) / (abs(red) + abs(blue)) / separation
            column += 1
    out[column] = out[first + 2 * pairs + BLUE] - out[first + pairs + BLUE]


@kernel
def peak_of(curve: np.ndarray) -> tuple[int, float]:
    """Where the curve is highest: the place in the grid, and the day from a parabola through it."""
    top = 0
    for i in range(len(curve)):
        top = i if curve[i] > curve[top] else top
    if top == 0 or top == len(curve) - 1:
        return top, DAYS[top]
    left, right = curve[top] - curve[top - 1], curve[top] - curve[top + 1]
    return top, DAYS[top] + (DAYS[top + 1] - DAYS[top - 1]) / 4 * (left - right) / (left + right)


@kernel
def crossing(curve: np.ndarray, top: int, level: float, step: int) -> float:
    """The day on which the curve first falls to this share of its peak; the grid's end if it never does."""
    i, target = top, level * curve[top]
    while 0 <= i + step < len(curve):
        if curve[i + step] < target:
            return DAYS[i] + (DAYS[i + step] - DAYS[i]) * (curve[i] - target) / (curve[i] - curve[i + step])
        i += step
    return DAYS[i]


@kernel
def _at(curve: np.ndarray, day: float) -> float:
    low, high = 0, len(DAYS) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if DAYS[middle] < day else (low, middle)
    share = min(max((day - DAYS[low]) / (DAYS[high] - DAYS[low]), 0.0), 1.0)
    return curve[low] + share * (curve[high] - curve[low])
