"""Colours, and a brightness, that mean the same in any survey's bands."""

import functools
import math

import numpy as np

from curvesift.features.base import Feature

COLOUR_FEATURES = (
    Feature("colour_slope", "mag", "Fall in AB magnitude with ln(wavelength) from g to z; larger is redder"),
    Feature("ultraviolet_excess", "mag", "How far u lies above the line of reddening from the other bands"),
    Feature(
        "brightness", "mag", "Mean magnitude, held between 8 and 14: few quasars or young stars are bright"
    ),
)
# AB magnitude less the band's own, for the bands whose system is certain.
AB_OFFSETS = dict.fromkeys(("u", "g", "r", "i", "z", "y", "c", "o"), 0.0)
AB_OFFSETS |= {"U": 0.79, "B": -0.09, "V": 0.02, "R": 0.21, "I": 0.45, "BP": 0.02, "G": 0.11, "RP": 0.36}
_BLUEST, _PIVOT = 4200.0, 4800.0
_LEAST_SEPARATION = 0.12
# Past 14, a magnitude tells of the survey and not of the star. One near zero is only relative.
_BRIGHTNESSES, _RELATIVE_BELOW = (8.0, 14.0), 2.0
# Dust makes a star fainter by about this many times more for each step in ln(wavelength) towards u.
DUST_STEEPENING = 1.15


@functools.lru_cache
def _offsets(bands: tuple[str, ...]) -> list[float]:
    return [AB_OFFSETS.get(band, math.nan) for band in bands]


def colour_features(
    bands: tuple[str, ...], wavelengths: np.ndarray, levels: np.ndarray
) -> tuple[float, float, float]:
    used = [level for level in levels.tolist() if level == level]
    mean, (brightest, faintest) = sum(used) / len(used), _BRIGHTNESSES
    brightness = min(max(mean, brightest), faintest) if mean > _RELATIVE_BELOW else math.nan
    return *_colours(bands, wavelengths, levels), brightness


def _colours(bands: tuple[str, ...], wavelengths: np.ndarray, levels: np.ndarray) -> tuple[float, float]:
    known = [
        (math.log(length / _PIVOT), level + offset, length > _BLUEST)
        for length, level, offset in zip(wavelengths.tolist(), levels.tolist(), _offsets(bands), strict=True)
        if math.isfinite(length + level + offset)
    ]
    optical = [(x, mag) for x, mag, red in known if red]
    if len(optical) < 2 or optical[-1][0] - optical[0][0] < _LEAST_SEPARATION:
        return math.nan, math.nan
    (blue, first), (red, last) = optical[0], optical[-1]
    slope, (ultraviolet, mag, is_optical) = (first - last) / (red - blue), known[0]
    return slope, math.nan if is_optical else first + DUST_STEEPENING * slope * (blue - ultraviolet) - mag
