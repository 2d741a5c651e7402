"""Whether the physical cycle is twice the one that fits: a binary's two minima can look alike."""

import math
from typing import NamedTuple

import numpy as np

from curvesift.features.period_search.band_amplitudes import BandScales
from curvesift.features.period_search.eclipse_fit import EclipseFit
from curvesift.features.period_search.fourier_fit import FourierFit, Noise, ridge_fit
from curvesift.features.period_search.merged_series import MergedSeries
from curvesift.features.period_search.red_noise import misfit
from curvesift.numerics.harmonics import amplitude, relative_phase
from curvesift.numerics.moments import weighted_square

# Log odds that a wave of this period is half an orbit. Contact binaries stop at orbits of 0.2 days and
# crowd below 0.45, where few pulsators live; then come RR Lyrae stars, and at last red giants.
_LOG_PERIODS = np.log([0.085, 0.11, 0.2, 0.25, 0.5, 1.0, 50.0, 150.0])
_LOG_ODDS = np.array([-5.0, 2.0, 2.0, -0.5, -1.0, -1.5, -2.0, -8.0])

# Equal stars hide at most half of the light, which is 0.75 mag; tides add a little.
_DEEPEST_TWIN = 0.85
# A shallower dip is far more often a planet's than a pair of stars that just graze each other.
_DEEPEST_PLANET = 0.03


def uneven_terms(series: MergedSeries, fit: FourierFit, noise: Noise) -> tuple[float, float, float]:
    """How alternate cycles differ: the log evidence, and the gaps between their minima and their maxima."""
    faintest = math.atan2(fit.coefficients[2], fit.coefficients[1]) / (2 * math.pi * fit.frequency)
    # The first three odd harmonics of half the frequency.
    odd, evidence, _ = ridge_fit(
        series.time - faintest, fit.residual, noise.steps, fit.frequency / 2, 3, 2, noise.faint_ridge
    )
    return evidence, 2 * abs(odd[1] + odd[3] + odd[5]), 2 * abs(odd[2] - odd[4] + odd[6])


class SecondHarmonic(NamedTuple):
    """The second harmonic over the first, in two parts.

    A binary is symmetric, with minima that sharpen as they deepen. A pulsator rises faster than it fades.

    Attributes
    ----------
    sharp, skewed
        The parts that sharpen the minima, and that quicken the rise.
    beyond_contact
        `sharp` less that of a contact binary with this amplitude.
    variance
        Of each part.
    """

    sharp: float
    skewed: float
    beyond_contact: float
    variance: float


def second_harmonic(series: MergedSeries, fit: FourierFit, noise: Noise) -> SecondHarmonic:
    first = amplitude(fit.coefficients, 1) + 1e-12
    ratio, phase = amplitude(fit.coefficients, 2) / first, relative_phase(fit.coefficients, 2)
    variance = 2 * weighted_square(fit.residual, series.weight) / (len(series.time) * first) ** 2
    sharp, skewed = ratio * math.cos(phase), ratio * math.sin(phase)
    return SecondHarmonic(
        sharp, skewed, sharp - 0.9 * min(first, 0.4), variance / math.sqrt(noise.independence)
    )


def _density(x: float, y: float, x_spread: float, y_spread: float, variance: float) -> float:
    across, along = x_spread**2 + variance, y_spread**2 + variance
    return math.exp(-(x * x / across + y * y / along) / 2) / math.sqrt(across * along)


def double_wave_odds(series: MergedSeries, fit: FourierFit, noise: Noise, bands: BandScales) -> float:
    """The log odds that a wave is half of an orbit, from its period, shape, colour and alternate cycles."""
    first, (sharp, skewed, beyond_contact, variance) = (
        amplitude(fit.coefficients, 1),
        second_harmonic(series, fit, noise),
    )
    contact = _density(beyond_contact, skewed, 0.045, 0.025, variance)
    detached = _density(sharp - 0.45, skewed, 0.15, 0.04, variance)
    binary = (0.8 * contact + 0.2 * detached) * (first < 0.6)
    sinusoid = _density(sharp, skewed, 0.04, 0.04, variance)
    pulsator = _density(sharp + 0.07, skewed - 0.18, 0.15, 0.13, variance)
    other = 0.2 * sinusoid + 0.1 * _density(sharp, skewed, 0.4, 0.4, variance)
    # A binary's amplitude is the same in every band, and a pulsator's is larger in the blue.
    grey = heated = 1.0
    if math.isfinite(bands.slope):
        grey, heated = (
            0.01 + _density(bands.slope - usual, 0, 0.25, 1, bands.slope_error**2) for usual in (0.15, 1)
        )
    shape_odds = binary * grey / (0.7 * pulsator * heated + other * (grey + heated) / 2 + 1e-9)
    differing = math.exp(min(uneven_terms(series, fit, noise)[0], 100.0))
    # The last term lets in stars of any shape whose cycles alternate, such as RV Tauri stars.
    odds = shape_odds * (0.6 + 0.4 * differing) + 0.003 * differing
    return math.log(odds + 1e-30) + float(np.interp(-math.log(fit.frequency), _LOG_PERIODS, _LOG_ODDS))


def twin_odds(single: EclipseFit, double: EclipseFit, noise: Noise) -> float:
    """The log odds that one eclipse a cycle is really two alike, rather than one with a faint partner."""
    width, depth = single.primary.width, single.primary.depth
    # An eclipse cannot fill much of an orbit, so a wide one argues for twins.
    prior = 0.7 + 60 * max(width - 0.035, 0.0)
    prior -= 10 * max(depth - _DEEPEST_TWIN, 0.0) + 5 * max(1 - depth / _DEEPEST_PLANET, 0.0)
    ratio = misfit(single.residual, noise.steps) / misfit(double.residual, noise.steps)
    return prior + len(single.residual) / 2 * math.log(ratio)
