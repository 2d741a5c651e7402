"""Luminosities from a profile, and the combinations of its measures that trees cannot form themselves."""

import numpy as np

from curvesift.features.base import Feature
from curvesift.features.transient.widths_and_colours import LEADING, describe_profile

FEATURES = [
    Feature("peak_offset", "d", "Time from the best point to the blue peak"),
    Feature("detected_rise", "d", "Rest-frame time from the first detection to the blue peak"),
    Feature("peak_mag", "mag", "Magnitude of the red peak"),
    Feature("absolute_blue", "mag", "Absolute magnitude of the blue peak"),
    Feature("absolute_red", "mag", "Absolute magnitude of the red peak"),
    Feature("absolute_dereddened", "mag", "Absolute blue magnitude without our galaxy's dust"),
    Feature("absolute_by_colour", "mag", "Absolute blue magnitude less three times the colour"),
    Feature(
        "absolute_by_width", "mag", "Absolute blue magnitude corrected for colour and width, as for SN Ia"
    ),
    Feature("absolute_per_width", "mag", "Absolute red magnitude of the peak flux divided by its width"),
    Feature("absolute_energy", "mag", "Absolute red magnitude of the peak flux times its width"),
    Feature("absolute_after30", "mag", "Absolute red magnitude 30 days after peak"),
    Feature("absolute_after60", "mag", "Absolute red magnitude 60 days after peak"),
    Feature("colour_dereddened", "", "Spectral slope from blue to red at peak, without our galaxy's dust"),
    Feature("reddening_early", "", "Growth of that slope in the 7 days before peak"),
    Feature("reddening_late", "", "Growth of that slope in the 35 days after peak"),
    Feature("shoulder", "", "How much less the red flux fades from day 15 to 30 than before, in dex"),
    Feature("width_ratio", "", "Red width over blue width"),
    Feature("width_observed", "d", "Observed time above half the red peak"),
]

# What a unit of E(B−V) does to the blue and red magnitudes, and to the slope between them.
_BLUE_EXTINCTION, _RED_EXTINCTION, _DUST_SLOPE = 3.6, 2.6, 3.2
_PROFILE_NAMES = [feature.name for feature in describe_profile()]
_USUAL_WIDTH = 20.0
# A model's flux below this share of its peak is mostly noise, and may be negative.
_FAINTEST_LEVEL = 0.02


def peak_columns(
    profile: np.ndarray, known: dict[str, np.ndarray], stretch: np.ndarray
) -> dict[str, np.ndarray]:
    """The values of `FEATURES`, from `measure_profiles`, the set's columns so far, and 1 + z."""
    day, blue_flux, red_flux = profile[:, :LEADING].T
    shape = dict(zip(_PROFILE_NAMES, profile[:, LEADING:].T, strict=True))
    # Redshift narrows a band in the rest frame, which is all of the K-correction that is left.
    best = known["best_absolute_mag"] + 2.5 * np.log10(stretch)
    blue, red = best - 2.5 * np.log10(blue_flux), best - 2.5 * np.log10(red_flux)
    clear_red = red - _RED_EXTINCTION * np.nan_to_num(known["mwebv"])
    blue_width, red_width = (2.5 * np.log10(shape[f"width_{c}"] / _USUAL_WIDTH) for c in ("blue", "red"))
    faded = {
        days: -np.log10(np.maximum(shape[f"level_after{days}_red"], _FAINTEST_LEVEL)) for days in (15, 30, 60)
    }
    colour = shape["colour_blue_red_peak"]
    return {
        "peak_offset": day,
        "detected_rise": (known["detected_before"] + day) / stretch,
        "peak_mag": known["best_mag"] - 2.5 * np.log10(red_flux),
        "absolute_blue": blue,
        "absolute_red": red,
        "absolute_dereddened": blue - _BLUE_EXTINCTION * known["mwebv"],
        "absolute_by_colour": blue - 3 * (blue - red),
        "absolute_by_width": blue - 2 * (blue - red) + blue_width,
        "absolute_per_width": clear_red + red_width,
        "absolute_energy": clear_red - red_width,
        "absolute_after30": clear_red + 2.5 * faded[30],
        "absolute_after60": clear_red + 2.5 * faded[60],
        "colour_dereddened": colour - _DUST_SLOPE * known["mwebv"],
        "reddening_early": colour - shape["colour_blue_red_before7"],
        "reddening_late": shape["colour_blue_red_after35"] - colour,
        "shoulder": 2 * faded[15] - faded[30],
        "width_ratio": shape["width_red"] / shape["width_blue"],
        "width_observed": shape["width_red"] * stretch,
    }
