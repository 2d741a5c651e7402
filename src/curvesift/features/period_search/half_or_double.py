"""Whether the physical cycle is twice the one that fits: a binary's two minima can look alike."""

import math
from typing import NamedTuple

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.period_search.eclipse_fit import EclipseFit
from curvesift.features.period_search.fourier_fit import FourierFit, Noise, ridge_fit
from curvesift.features.period_search.merged_series import MergedSeries
from curvesift.features.period_search.prior import FIRST_ORBIT
from curvesift.features.period_search.red_noise import misfit
from curvesift.numerics.harmonics import amplitude, relative_phase
from curvesift.numerics.moments import weighted_square

# Another mode, or a drift, also makes alternate waves differ. So log odds past this count only a little.
_SURELY_UNEVEN = 6.0
# Equal stars hide at most half of the light, which is 0.75 mag; tides add a little.
_DEEPEST_TWIN = 0.85
# A shallower dip is nearly always a planet's. Down to the second depth, that of a giant planet of a dwarf
# star, it is one if its bottom is flat.
_DEEPEST_PLANET, _DEEPEST_GIANT_PLANET = 0.03, 0.25
# The fourth Gauss–Hermite term of a grazing eclipse and of a transit, and how much each varies.
_POINTED, _FLAT, _FLATNESS_SPREAD = 0.0, 0.16, 0.05
# How much the depths of two like eclipses differ, as a share.
_TWIN_DIFFERENCE = 0.1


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


@kernel
def single_and_double(families: np.ndarray, shares: np.ndarray, uneven: float) -> tuple[float, float]:
    """The log posteriors that a wave is a whole cycle, and half of one.

    From each family's log posterior and its share of uneven stars, and the evidence of `uneven_terms`.
    """
    modest, excess = min(uneven, _SURELY_UNEVEN), 3 * math.log1p(max(uneven - _SURELY_UNEVEN, 0.0) / 3)
    single = double = -1e300
    for family in range(len(families)):
        alike = families[family] + math.log1p(-shares[family])
        unlike = families[family] + math.log(shares[family]) + modest
        if family >= FIRST_ORBIT:
            double = np.logaddexp(double, np.logaddexp(alike, unlike + excess))
        elif family == 0:
            single, double = np.logaddexp(single, alike), np.logaddexp(double, unlike + excess)
        else:
            single = np.logaddexp(single, np.logaddexp(alike, unlike))
    return single, double


def twin_odds(series: MergedSeries, single: EclipseFit, double: EclipseFit, noise: Noise) -> float:
    """The log odds that one eclipse a cycle is really two alike, rather than one with a faint partner."""
    (depth, phase, width, points), misfit_of_one = single.primary, misfit(single.residual, noise.steps)
    # An eclipse cannot fill much of an orbit, so a wide one argues for twins.
    odds = 1.0 + 60 * max(width - 0.035, 0.0) - 10 * max(depth - _DEEPEST_TWIN, 0.0)
    odds += len(series.time) / 2 * math.log(misfit_of_one / misfit(double.residual, noise.steps))
    # Twins whose depths are measured to be exactly alike are a coincidence.
    variance = (
        weighted_square(single.residual, series.weight) / len(series.time) / (depth**2 * points + 1e-30)
    )
    odds -= math.log1p(_TWIN_DIFFERENCE**2 / (6 * variance + 1e-30)) / 2
    if depth < _DEEPEST_GIANT_PLANET:
        x = ((series.time * single.frequency - phase + 0.5) % 1 - 0.5) / width
        term = -np.exp(-x * x / 2) * (4 * x**4 - 12 * x * x + 3) / math.sqrt(24)
        flatness = series.weight @ (term * single.residual) / (depth * (series.weight @ term**2) + 1e-30)
        doubt = 1.5 * variance + _FLATNESS_SPREAD**2
        odds -= float(
            np.logaddexp(0, ((flatness - _POINTED) ** 2 - (flatness - _FLAT) ** 2) / (2 * doubt))
        ) - math.log(2)
    # The shallower the eclipses, the more exactly twins must just graze each other.
    return odds - 3 * max(1 - depth / (_DEEPEST_TWIN / 2), 0.0) - 3 * (depth < _DEEPEST_PLANET)
