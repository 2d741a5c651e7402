"""The `variable` features that need the period. Each function returns those declared above it.

The *wave* is one rise and fall of the light: the period of a pulsator, half the orbit of a binary. Shapes
are measured on it, so they hardly change when a star is doubled wrongly.
"""

import math

import numpy as np

from curvesift.features.base import Feature
from curvesift.features.period_search.eclipse_fit import EclipseFit, fit_eclipses
from curvesift.features.period_search.extra_modes import (
    RR_LYRAE_RATIOS,
    modulation,
    partner_mode,
    second_mode,
)
from curvesift.features.period_search.fourier_fit import FourierFit
from curvesift.features.period_search.half_or_double import second_harmonic, uneven_terms
from curvesift.features.period_search.merged_series import Grid
from curvesift.features.period_search.prior import FAMILIES
from curvesift.features.period_search.search import PeriodFit
from curvesift.features.statistics import von_neumann_ratio
from curvesift.features.variable.catalogue import PERIOD
from curvesift.numerics.harmonics import amplitude, folded, relative_phase
from curvesift.numerics.moments import moments, neighbour_correlation, weighted_square
from curvesift.numerics.vector_math import TWO_PI

_STEPS = 200
_PHASES = np.arange(_STEPS) / _STEPS
_TINY = 1e-9
# RRab stars of one population lose a magnitude of amplitude for about this much of log period.
_BAILEY_SLOPE = 0.13
# Overtone pairs of Cepheids and δ Scuti stars.
_OVERTONE_RATIOS = (0.69, 0.81)

PERIOD_FEATURES = (
    PERIOD,
    Feature("log_period", "dex", "Logarithm of the period in days"),
    Feature(
        "log_wave_period", "dex", "Logarithm of the days in one rise and fall: half the orbit of a binary"
    ),
    Feature("log_cycles", "dex", "Logarithm of the number of waves between the first point and the last"),
    Feature("peak_power", "", "Share of the variance that the best sinusoid removes"),
    Feature("significance", "dex", "log(1 − ln false alarm in white noise): 0 for noise, above 1 if secure"),
    Feature("period_lead", "", "How far the period leads its runner-up: asinh of the log odds"),
    Feature("binary_odds", "", "Whether the wave's shape and period say binary: asinh of the log odds"),
    Feature("fold_roughness", "dex", "Logarithm of the steps between neighbours in phase; 0.3 for noise"),
)


def period_features(found: PeriodFit) -> dict[str, float]:
    series = found.series
    _, in_phase = folded(series.time, series.mag, 1 / found.frequency)
    return {
        "period": 1 / found.frequency,
        "log_period": -math.log10(found.frequency),
        "log_wave_period": -math.log10(found.wave.frequency),
        "log_cycles": math.log10(found.wave.frequency * series.baseline),
        "peak_power": found.power,
        "significance": math.log10(1 - found.log_white_false_alarm),
        "period_lead": math.asinh(found.lead),
        "binary_odds": math.asinh(found.binary_odds),
        "fold_roughness": math.log10(von_neumann_ratio(in_phase, moments(in_phase)[1]) + 1e-3),
    }


WAVE_FEATURES = (
    Feature("wave_amplitude", "mag", "Height of the fitted wave, from faintest to brightest"),
    Feature("log_amplitude", "dex", "Logarithm of the fitted wave's height"),
    *(Feature(f"A{k}", "mag", f"Amplitude of the wave's harmonic {k}") for k in (1, 2, 3)),
    *(Feature(f"R{k}1", "", f"Amplitude of harmonic {k} over the first, at most 3") for k in (2, 3, 4)),
    *(
        Feature(f"phi{k}1", "rad", f"φ{k} − {k}φ1 of the cosine series in magnitudes", circular=True)
        for k in (2, 3, 4)
    ),
    *(
        feature
        for k in (2, 3, 4)
        for feature in (
            Feature(f"even{k}1", "", f"The part of R{k}1 that is symmetric in time; sharp minima raise it"),
            Feature(f"odd{k}1", "", f"The part of R{k}1 that is not symmetric; a quick rise raises it"),
        )
    ),
    Feature("rise_time", "cycles", "Time from faintest to brightest"),
    Feature("bright_share", "cycles", "Time spent brighter than halfway"),
    Feature("peak_width", "cycles", "Time spent in the brightest fifth of the range"),
    Feature("trough_width", "cycles", "Time spent in the faintest fifth of the range"),
    Feature("slope_ratio", "dex", "Logarithm of the steepest brightening over the steepest fading"),
)


def wave_features(wave: FourierFit) -> dict[str, float]:
    coefficients = np.concatenate([wave.coefficients, np.zeros(4)])
    curve, slope = wave.curve_and_slope(_PHASES / wave.frequency)
    brightest, faintest = int(curve.argmin()), int(curve.argmax())
    height = curve[faintest] - curve[brightest] + _TINY
    depth = (curve - curve[brightest]) / height
    sizes = {k: amplitude(coefficients, k) for k in (1, 2, 3, 4)}
    ratios = {k: min(sizes[k] / (sizes[1] + _TINY), 3.0) for k in (2, 3, 4)}
    # The literature's series is cos(kθ + φ), so its phases have the opposite sign.
    lags = {k: relative_phase(coefficients, k) for k in ratios}
    return {
        "wave_amplitude": height,
        "log_amplitude": math.log10(height),
        **{f"A{k}": sizes[k] for k in (1, 2, 3)},
        **{f"R{k}1": ratios[k] for k in ratios},
        **{f"phi{k}1": (TWO_PI - lags[k]) % TWO_PI for k in lags},
        **{f"even{k}1": ratios[k] * math.cos(lags[k]) for k in lags},
        **{f"odd{k}1": ratios[k] * math.sin(lags[k]) for k in lags},
        "rise_time": (brightest - faintest) % _STEPS / _STEPS,
        "bright_share": np.count_nonzero(depth < 0.5) / _STEPS,
        "peak_width": np.count_nonzero(depth < 0.2) / _STEPS,
        "trough_width": np.count_nonzero(depth > 0.8) / _STEPS,
        "slope_ratio": math.log10((_TINY - slope.min()) / (_TINY + slope.max())),
    }


DIAGRAM_FEATURES = (
    Feature(
        "bailey_position", "dex", "Logarithm of the period, moved along the RRab stars' line to no amplitude"
    ),
    Feature("log_rate", "dex", "Logarithm of the wave's height over its period"),
    Feature("sharpness_excess", "", "Sharpness of the minima, less a contact binary's at this amplitude"),
    Feature(
        "asymmetry_significance",
        "",
        "Significance of a quicker rise than fall: asinh of odd21 over its error",
    ),
)


def diagram_features(found: PeriodFit, height: float) -> dict[str, float]:
    wave = found.wave
    shape = second_harmonic(found.series, wave, found.noise)
    return {
        "bailey_position": _BAILEY_SLOPE * height - math.log10(wave.frequency),
        "log_rate": math.log10(height * wave.frequency),
        "sharpness_excess": min(max(shape.beyond_contact, -3.0), 3.0),
        "asymmetry_significance": math.asinh(shape.skewed / math.sqrt(shape.variance + 1e-4)),
    }


ORBIT_FEATURES = (
    Feature("uneven_evidence", "", "Whether alternate waves differ: asinh of the log odds"),
    Feature("minima_difference", "", "Difference between alternate minima, over the wave's height"),
    Feature("maxima_difference", "", "Difference between alternate maxima, over the wave's height"),
    Feature("primary_depth", "mag", "Depth of the deeper eclipse, taking two waves as an orbit"),
    Feature("secondary_depth", "mag", "Depth of the shallower eclipse"),
    Feature("depth_ratio", "", "The shallower eclipse's depth over the deeper one's"),
    Feature("primary_width", "orbits", "Full width of the deeper eclipse at half its depth"),
    Feature("secondary_width", "orbits", "Full width of the shallower eclipse at half its depth"),
    Feature("eclipse_offset", "orbits", "How far the two eclipses are from half an orbit apart"),
    Feature("tide_share", "", "The variation outside eclipses, as a share of that and the deeper eclipse"),
    Feature("eclipse_advantage", "dex", "Logarithm of the wave's misfit over the eclipse model's"),
)


def orbit_features(found: PeriodFit, height: float) -> dict[str, float]:
    series, wave = found.series, found.wave
    binary: EclipseFit = found.binary or fit_eclipses(
        series.time, series.mag, series.weight, wave.frequency / 2
    )
    evidence, minima, maxima = uneven_terms(series, wave, found.noise)
    primary, secondary, full_width = binary.primary, binary.secondary, math.sqrt(8 * math.log(2))
    return {
        "uneven_evidence": math.asinh(evidence),
        "minima_difference": min(minima / height, 5.0),
        "maxima_difference": min(maxima / height, 5.0),
        "primary_depth": primary.depth,
        "secondary_depth": secondary.depth,
        "depth_ratio": secondary.depth / (primary.depth + _TINY),
        "primary_width": full_width * primary.width,
        "secondary_width": full_width * secondary.width,
        "eclipse_offset": abs((secondary.phase - primary.phase) % 1 - 0.5),
        "tide_share": 2 * binary.tide / (2 * abs(binary.tide) + primary.depth + _TINY),
        "eclipse_advantage": math.log10(
            weighted_square(wave.residual, series.weight) / weighted_square(binary.residual, series.weight)
        ),
    }


RESIDUAL_FEATURES = (
    Feature("residual_scatter", "mag", "Scatter about the fitted cycle"),
    Feature("residual_share", "dex", "Logarithm of the scatter about the cycle over that about a constant"),
    Feature("residual_excess", "dex", "Logarithm of the scatter about the cycle over the stated errors"),
    Feature("residual_memory", "", "Correlation of each residual with the next"),
    Feature("residual_skew", "", "Skewness of the residuals, as asinh; positive when they are dips"),
    Feature("red_share", "", "Share of the residual variance that neighbouring points have in common"),
    *(
        Feature(
            f"{name}_scatter", "dex", f"Logarithm of the scatter in the {quarter} quarter, over the wave's"
        )
        for name, quarter in (("peak", "brightest"), ("trough", "faintest"), ("rise", "most steeply rising"))
    ),
    Feature("scatter_at_peak", "", "How much the residuals grow towards the brightest phase"),
    Feature("scatter_on_slope", "", "How much the residuals grow where the wave is steep"),
    Feature(
        "modulation_strength", "dex", "Logarithm of the evidence for a cycle in the wave's height or phase"
    ),
    Feature(
        "log_modulation_period", "dex", "Logarithm of the days in one cycle of the wave's height or phase"
    ),
    Feature("drift_strength", "dex", "Logarithm of the evidence for a slow change in the mean"),
)


def residual_features(found: PeriodFit, residual: np.ndarray) -> dict[str, float]:
    series, wave, weight = found.series, found.wave, found.series.weight
    _, variance, third, _ = moments(residual)
    misfit = weighted_square(residual, weight)
    curve, slope = wave.curve_and_slope(series.time)
    sizes, quarter = np.abs(residual) / series.error**0.5, len(residual) // 4
    order = np.argsort(curve)
    quarters = {"peak": order[:quarter], "trough": order[-quarter:], "rise": np.argsort(slope)[:quarter]}
    swing = moments(curve)[1] + _TINY**2
    strength, period = modulation(series, residual, found.noise, wave)
    slowest = 1 / series.baseline
    drift = second_mode(
        series, residual, found.noise, wave.frequency, Grid(slowest, 20 * slowest, slowest / 4)
    )
    return {
        "residual_scatter": math.sqrt(misfit / len(residual)),
        "residual_share": math.log10(misfit / weighted_square(series.mag, weight)) / 2,
        "residual_excess": math.log10(misfit / float(weight @ series.error**2)) / 2,
        "residual_memory": neighbour_correlation(residual, weight),
        "residual_skew": math.asinh(third / (variance**1.5 + 1e-40)),
        "red_share": found.noise.red.share,
        **{
            f"{name}_scatter": math.log10(moments(residual[rows])[1] / swing + 1e-8) / 2
            for name, rows in quarters.items()
        },
        "scatter_at_peak": -_correlation(sizes, curve),
        "scatter_on_slope": _correlation(sizes, np.abs(slope)),
        "modulation_strength": math.log10(1 + strength),
        "log_modulation_period": math.log10(period),
        "drift_strength": math.log10(1 + drift.strength) if drift else np.nan,
    }


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    one, other = one - one.mean(), other - other.mean()
    return float(one @ other) / math.sqrt(float(one @ one) * float(other @ other) + 1e-60)


MODE_FEATURES = (
    Feature("second_ratio", "dex", "Logarithm of the second period over the wave's, after prewhitening"),
    Feature(
        "second_amplitude", "", "The second period's amplitude over the wave's first harmonic, at most 3"
    ),
    Feature("second_strength", "dex", "Logarithm of the evidence for the second period"),
    Feature(
        "overtone_ratio", "", "Shorter over longer period, for the best partner in a ratio of 0.69 to 0.81"
    ),
    Feature("overtone_amplitude", "", "Relative amplitude of a second mode in a ratio of 0.69 to 0.81"),
    Feature("overtone_strength", "dex", "Logarithm of the evidence for a mode in a ratio of 0.69 to 0.81"),
    Feature("rrd_amplitude", "", "Relative amplitude of a second mode at the ratio of RRd stars"),
    Feature("rrd_strength", "dex", "Logarithm of the evidence for a second mode at the ratio of RRd stars"),
)


def mode_features(found: PeriodFit, residual: np.ndarray) -> dict[str, float]:
    series, main, first = found.series, found.wave.frequency, amplitude(found.wave.coefficients, 1) + _TINY
    nearby = Grid(main / 3, main * 2.5, series.resolution)
    second = second_mode(series, residual, found.noise, main, nearby)
    overtone = partner_mode(series, residual, found.noise, main, _OVERTONE_RATIOS)
    rr_lyrae = partner_mode(series, residual, found.noise, main, RR_LYRAE_RATIOS)
    return {
        "second_ratio": math.log10(main / second.frequency) if second else np.nan,
        "second_amplitude": min(second.amplitude / first, 3.0) if second else np.nan,
        "second_strength": math.log10(1 + second.strength) if second else np.nan,
        "overtone_ratio": min(overtone.frequency / main, main / overtone.frequency),
        "overtone_amplitude": min(overtone.amplitude / first, 3.0),
        "overtone_strength": math.log10(1 + overtone.strength),
        "rrd_amplitude": min(rr_lyrae.amplitude / first, 3.0),
        "rrd_strength": math.log10(1 + rr_lyrae.strength),
    }


DOUBT_FEATURES = (
    Feature("period_probability", "", "Chance that the period is right to within 1%"),
    Feature(
        "periodic_odds",
        "",
        "Any period against the likeliest noise, red or white: asinh of a third of the log odds",
    ),
    Feature("alias_odds", "", "The wave against all its rivals together: asinh of the log odds"),
    Feature("log_rival_period", "dex", "Logarithm of the best rival's period in days"),
    *(
        Feature(f"like_{name}", "", f"Log odds of the period search's family {name}, over all its candidates")
        for name in FAMILIES
    ),
)
_SUREST = 1e-5


def doubt_features(found: PeriodFit) -> dict[str, float]:
    odds = np.log((found.families + _SUREST) / (1 + _SUREST - found.families)).tolist()
    return {
        "period_probability": found.probability,
        "periodic_odds": found.signs.periodic_odds,
        "alias_odds": found.signs.alias_odds,
        "log_rival_period": -math.log10(found.readings[0][0]) if found.readings else np.nan,
        **{f"like_{name}": one for name, one in zip(FAMILIES, odds, strict=True)},
    }


CYCLE_FEATURES = (
    *(
        PERIOD_FEATURES
        + WAVE_FEATURES
        + DIAGRAM_FEATURES
        + ORBIT_FEATURES
        + RESIDUAL_FEATURES
        + MODE_FEATURES
    ),
    Feature(
        "amplitude_slope", "", "How fast the amplitude falls with wavelength: near 1 if the star pulsates"
    ),
    *DOUBT_FEATURES,
)


def cycle_features(found: PeriodFit) -> dict[str, float]:
    values, residual = period_features(found) | wave_features(found.wave), found.residual()
    values |= diagram_features(found, values["wave_amplitude"]) | orbit_features(
        found, values["wave_amplitude"]
    )
    values |= residual_features(found, residual) | mode_features(found, residual)
    return values | doubt_features(found) | {"amplitude_slope": found.bands.slope}
