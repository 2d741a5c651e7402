"""The `transient` set: shape, colour and luminosity of an event, and signs that it is no event at all."""

import functools
import re
from collections.abc import Sequence

import numpy as np

from curvesift.curves import LightCurves
from curvesift.features.base import Feature, FeatureSet, FeatureSettings, in_order, per_band
from curvesift.features.cosmology import HOST_COLUMNS, distance_modulus, host_distance_modulus
from curvesift.features.event_window import (
    DETECTION_SIGMAS,
    Events,
    band_colours,
    limits_around,
    pivot_wavelengths,
)
from curvesift.features.transient import catalogue, first_and_last, luminosity, periodicity, signal_to_noise
from curvesift.features.transient.bazin_all_bands import FEWEST_POINTS, JointFits, fit_events, shape_surface
from curvesift.features.transient.bazin_model import (
    COOLING,
    CURVATURE,
    DELAY,
    DROP_COLOUR,
    DROP_DEPTH,
    LOG_AMPLITUDE,
    LOG_DROP_TIME,
    LOG_FALL,
    LOG_RISE,
    SLOPE,
    T0,
)
from curvesift.features.transient.bazin_per_band import fit_bazin
from curvesift.features.transient.gaussian_process import mean_surface, smooth
from curvesift.features.transient.host_light import events_above_hosts
from curvesift.features.transient.widths_and_colours import (
    BLUE,
    CHANNELS,
    DAYS,
    LEADING,
    describe_profile,
    measure_profiles,
)
from curvesift.photometry import magnitude_of

Columns = dict[str, np.ndarray]

_HOST_FEATURES = [
    Feature("redshift", "", "Redshift of the host; 0 for galactic objects"),
    Feature("redshift_err", "", "Error of the redshift"),
    Feature("distmod_err", "mag", "Error of the distance modulus that follows from the redshift's"),
    Feature("mwebv", "mag", "Reddening by our galaxy's dust, E(B−V)"),
    Feature("best_mag", "mag", "Magnitude of the best point: the brightest of the significant ones"),
    Feature("best_absolute_mag", "mag", "Absolute magnitude of the best point"),
    Feature("lone_wavelength", "Å", "Rest wavelength of an event that is seen at only one"),
    Feature("detected_span_rest", "d", "Rest-frame time from the first detection to the last"),
    Feature("signal_width_rest", "d", "Rest-frame standard deviation of the signal's times"),
]
_JOINT_FEATURES = [
    Feature("joint_rise", "d", "Rest-frame rise time of a Bazin function through all bands"),
    Feature("joint_fall", "d", "Rest-frame fall time of a Bazin function through all bands"),
    Feature("joint_rise_observed", "d", "Observed rise time of the all-band Bazin fit"),
    Feature("joint_fall_observed", "d", "Observed fall time of the all-band Bazin fit"),
    Feature("joint_fall_to_rise", "", "Fall time over rise time in the all-band Bazin fit"),
    Feature("joint_start", "d", "Time from the best point to t0 of the all-band Bazin fit"),
    Feature("joint_slope", "", "Spectral slope at t0 of the all-band Bazin fit; larger is redder"),
    Feature("joint_curvature", "", "Curvature of the spectrum of the all-band Bazin fit"),
    Feature("joint_cooling", "", "How much slower red light fades in the all-band Bazin fit, in logarithms"),
    Feature("joint_delay", "d", "How much later red light rises: d t0 / d ln(wavelength)"),
    Feature("joint_amplitude_err", "", "Error of the Bazin ln(amplitude); near 1.2 when unconstrained"),
    Feature("joint_start_err", "d", "Error of the Bazin t0; near 30 when unconstrained"),
    Feature("joint_rise_err", "", "Error of the Bazin ln(rise time); near 0.9 when unconstrained"),
    Feature("joint_fall_err", "", "Error of the Bazin ln(fall time); near 1.2 when unconstrained"),
    Feature("joint_chi2", "", "χ² per point of the all-band Bazin fit"),
    Feature("fit_drop_time", "d", "Rest-frame time from t0 to the drop that ends a plateau or fast decline"),
    Feature("fit_drop_depth", "", "Depth in ln(flux) of the drop that ends a plateau or fast decline"),
    Feature(
        "fit_drop_colour", "", "How much deeper the shape fit's drop is in red: d depth / d ln(wavelength)"
    ),
    Feature("fit_fall", "d", "Rest-frame fall time outside the drop"),
    Feature("fit_slope", "", "Spectral slope at t0 of the shape fit, which has the drop"),
    Feature("fit_curvature", "", "Curvature of the spectrum of the shape fit"),
    Feature("fit_cooling", "", "How much slower red light fades in the shape fit, in logarithms"),
    Feature("fit_chi2", "", "χ² per point of the shape fit"),
    Feature("fit_unexplained", "", "Share of the χ² of no flux that the shape fit leaves"),
    Feature("fit_drop_gain", "", "χ² that the drop removes, in units of the χ² per point"),
]
_SMOOTH_FEATURES = [
    Feature("gp_time_scale", "d", "Time scale of the Gaussian process"),
    Feature("gp_deviance", "", "−2 ln(likelihood) per point of the Gaussian process"),
]
_BAND_FEATURES = [
    *signal_to_noise.BAND_FEATURES,
    Feature("fit_excess", "", "Share by which the flux lies above the shape fit"),
    Feature("bazin_rise", "d", "Rest-frame rise time of a Bazin fit; NaN when unconstrained"),
    Feature("bazin_fall", "d", "Rest-frame fall time of a Bazin fit; NaN when unconstrained"),
    Feature("bazin_chi2", "", "Reduced χ² of a Bazin fit; NaN without a 5σ point"),
]
# Bands that are this close in ln(wavelength), as r and R are, give no colour.
_ONE_COLOUR = 0.05
# Precision, cadence, depth and distance; when the data begin and end; and each band's own noisy measures.
_OBSERVATIONAL = "|".join(
    [
        r".*_err|.*_(chi2|gain|deviance|unexplained)|(detected|gap|points|snr|signal|quiet|event|first|last)_.*",
        r"redshift|mwebv|best_mag|lone_wavelength|watched_after|joint_start|.*_(peak_mag|peak_offset|detected_rise)",
        r"(period|walk|scatter|skew|fit_excess|bazin).*|gp_time_scale",
    ]
)
_MODELS = {"gp": "Gaussian process", "fit": "shape fit"}
# A period is sought only in a signal that is this many days wide and goes on far from the best point.
_LASTING_DAYS, _LASTING_POWER = 80.0, 2.0
# A measure of some day after the peak is NaN unless the data go this share of the way to that day.
_LEAST_COVERED = 0.4
_LATE_COMBINATIONS = {"shoulder": 30, "reddening_late": 35, "reddening_rate": 15}


@functools.cache
def _model_features(prefix: str) -> Sequence[Feature]:
    features = [*luminosity.FEATURES, *describe_profile()]
    return [Feature(f"{prefix}_{f.name}", f.unit, f"{f.meaning} ({_MODELS[prefix]})") for f in features]


@functools.cache
def _days_after_peak(prefix: str) -> dict[str, int]:
    """The model's columns that describe a day after the peak, and that day."""
    named = (re.fullmatch(r".*_after(\d+).*", feature.name) for feature in _model_features(prefix))
    days = {match[0]: int(match[1]) for match in named if match}
    return days | {f"{prefix}_{name}": day for name, day in _LATE_COMBINATIONS.items()}


@functools.lru_cache
def _describe(bands: tuple[str, ...]) -> Sequence[Feature]:
    return [
        *_HOST_FEATURES,
        *signal_to_noise.DETECTION_FEATURES,
        *signal_to_noise.SIGNAL_FEATURES,
        *first_and_last.FEATURES,
        *periodicity.FEATURES,
        *_JOINT_FEATURES,
        *_model_features("fit"),
        *_SMOOTH_FEATURES,
        *_model_features("gp"),
        *per_band(_BAND_FEATURES, bands),
    ]


def _named(features: Sequence[Feature], values: np.ndarray) -> Columns:
    return {feature.name: column for feature, column in zip(features, values.T, strict=True)}


@np.errstate(all="ignore")
def _compute(curves: LightCurves, settings: FeatureSettings) -> np.ndarray:
    redshift, error, mwebv = map(curves.metadata_values, ("redshift", "redshift_err", "mwebv"))
    stretch = 1 + np.where(redshift > 0, redshift, 0.0)
    modulus = host_distance_modulus(curves)
    curves, events, _ = events_above_hosts(curves)
    limits = limits_around(curves, events)
    best_mag = magnitude_of(events.scale)

    found, signal, by_band = signal_to_noise.significance(curves, events)
    columns = _named(signal_to_noise.DETECTION_FEATURES, found) | _named(
        signal_to_noise.SIGNAL_FEATURES, signal
    )
    lasting = (columns["signal_width"] > _LASTING_DAYS) & (columns["snr_far"] > _LASTING_POWER)
    columns |= _named(periodicity.FEATURES, periodicity.recurrence(curves, lasting, events.scale, settings))
    columns |= {
        "redshift": redshift,
        "redshift_err": error,
        "distmod_err": distance_modulus(redshift + error) - distance_modulus(redshift),
        "mwebv": mwebv,
        "best_mag": best_mag,
        "best_absolute_mag": best_mag - modulus,
        "lone_wavelength": np.where(
            events.colour_range < _ONE_COLOUR, pivot_wavelengths(curves) / stretch, np.nan
        ),
        "detected_span_rest": columns["detected_span"] / stretch,
        "signal_width_rest": columns["signal_width"] / stretch,
    }

    columns |= first_and_last.measure(events, limits, stretch, columns["best_absolute_mag"])

    fits, smoothed = fit_events(events, limits, len(curves.bands)), smooth(events)
    columns |= _joint_columns(fits, events, stretch)
    columns |= {"gp_time_scale": smoothed.time_scale, "gp_deviance": smoothed.deviance}
    colours = _channel_colours(curves, stretch)
    surfaces = {
        "fit": shape_surface(fits.dropped, colours, DAYS),
        "gp": mean_surface(events, smoothed, colours, DAYS),
    }
    for prefix, surface in surfaces.items():
        profile = measure_profiles(surface, colours, stretch)
        derived = in_order(luminosity.FEATURES, luminosity.peak_columns(profile, columns, stretch))
        columns |= _named(_model_features(prefix), np.column_stack([*derived, profile[:, LEADING:]]))
        reach = (columns["watched_after"] - profile[:, 0]) / stretch / _LEAST_COVERED
        for name, day in _days_after_peak(prefix).items():
            columns[name] = np.where(day <= reach, columns[name], np.nan)

    bands = np.dstack([by_band, fits.band_excess, *_bazin_columns(curves, stretch)])
    band_free = np.array(in_order(_describe(()), columns)).T
    reported = catalogue.measure(curves, events, fits, colours[:, BLUE])
    return np.hstack([band_free, bands.reshape(len(curves), bands.shape[1] * bands.shape[2]), reported])


def _channel_colours(curves: LightCurves, stretch: np.ndarray) -> np.ndarray:
    """Where each rest-frame channel is observed, held within the bands that the object has."""
    colours = band_colours(curves)
    seen = (curves.counts > 0) & ~np.isnan(colours)
    bluest = np.where(seen, colours, np.inf).min(axis=1, keepdims=True)
    reddest = np.where(seen, colours, -np.inf).max(axis=1, keepdims=True)
    wanted = np.log(np.outer(stretch, list(CHANNELS.values())) / pivot_wavelengths(curves)[:, None])
    return np.clip(np.nan_to_num(wanted), bluest, reddest)


def _joint_columns(fits: JointFits, events: Events, stretch: np.ndarray) -> Columns:
    plain, dropped, errors, (null_chi2, plain_chi2, dropped_chi2) = (part.T for part in fits[:4])
    rise, fall, points = np.exp(plain[LOG_RISE]), np.exp(plain[LOG_FALL]), np.diff(events.offsets)
    # With one wavelength, the terms that join the bands are only their priors.
    coloured = np.where(events.colour_range > 0, 1.0, np.nan)
    return {
        "joint_rise": rise / stretch,
        "joint_fall": fall / stretch,
        "joint_rise_observed": rise,
        "joint_fall_observed": fall,
        "joint_fall_to_rise": fall / rise,
        "joint_start": plain[T0],
        "joint_slope": plain[SLOPE] * coloured,
        "joint_curvature": plain[CURVATURE] * coloured,
        "joint_cooling": plain[COOLING] * coloured,
        "joint_delay": plain[DELAY] * coloured,
        "joint_amplitude_err": errors[LOG_AMPLITUDE],
        "joint_start_err": errors[T0],
        "joint_rise_err": errors[LOG_RISE],
        "joint_fall_err": errors[LOG_FALL],
        "joint_chi2": plain_chi2 / points,
        "fit_drop_time": np.exp(dropped[LOG_DROP_TIME]) / stretch,
        "fit_drop_depth": dropped[DROP_DEPTH],
        "fit_drop_colour": dropped[DROP_COLOUR] * coloured,
        "fit_fall": np.exp(dropped[LOG_FALL]) / stretch,
        "fit_slope": dropped[SLOPE] * coloured,
        "fit_curvature": dropped[CURVATURE] * coloured,
        "fit_cooling": dropped[COOLING] * coloured,
        "fit_chi2": dropped_chi2 / points,
        "fit_unexplained": dropped_chi2 / null_chi2,
        "fit_drop_gain": (plain_chi2 - dropped_chi2) * points / dropped_chi2,
    }


def _bazin_columns(curves: LightCurves, stretch: np.ndarray) -> list[np.ndarray]:
    fits = fit_bazin(curves, DETECTION_SIGMAS)
    rise = np.where(fits.log_rise_error < 1, fits.rise, np.nan)
    fall = np.where(fits.log_fall_error < 1, fits.fall, np.nan)
    return [rise / stretch[:, None], fall / stretch[:, None], fits.reduced_chi2]


FEATURE_SET = FeatureSet(
    name="transient",
    brightness="flux",
    describe=_describe,
    compute=_compute,
    fewest_points=FEWEST_POINTS,
    chunk_points=30_000,
    metadata=HOST_COLUMNS,
    needs_wavelengths=True,
    revision=2,
    takes_period_range=True,
    catalogue=catalogue.describe,
    observational=_OBSERVATIONAL,
)
