"""Copies of labelled stars as other surveys might have seen them, for the built-in model."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from curvesift.features.period_search.search import PeriodFit

Random = np.random.Generator
FEWEST_POINTS, MOST_POINTS = 22, 900


class Curve(NamedTuple):
    time: np.ndarray
    mag: np.ndarray
    error: np.ndarray


@dataclass(frozen=True)
class Variety:
    """How the stars of a class differ beyond the labelled ones. Each range is drawn evenly in its logarithm.

    Attributes
    ----------
    amplitudes
        Factors on the amplitude: other bands, blending, and stars too faint in their changes for the source.
    stretches
        Factors on the period, for a copy that is observed anew; None if the residuals are the star's own.
    speeds
        Factors on the whole time axis, for the other copies.
    binary
        Whether the cycle to keep is two waves.
    """

    amplitudes: tuple[float, float]
    stretches: tuple[float, float] | None = None
    speeds: tuple[float, float] = (1, 1)
    binary: bool = False


def log_uniform(random: Random, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def is_secure(found: PeriodFit) -> bool:
    """Whether the fitted cycle can be trusted as the star's shape."""
    return found.log_false_alarm < -20 and (not found.rivals or found.rivals[0][1] < -5)


def copy_of(found: PeriodFit, variety: Variety, random: Random) -> Curve:
    """One band of the star, with another amplitude, period, cadence, noise and number of points."""
    series = found.series
    own = series.band == random.choice(series.band)
    time, mag, error, residual = series.time[own], series.mag[own], series.error[own], found.residual()[own]
    # Some sources overstate their errors, which the model must not learn.
    error = error * min(1.0, np.diff(residual).std() / np.sqrt(2) / np.median(error))
    if variety.stretches and is_secure(found) and random.random() < 0.6:
        quieter = min(log_uniform(random, 0.1, 2.0), 1.0)
        mag, error = mag - (1 - quieter) * residual, quieter * error
        period = (2 if variety.binary else 1) / found.wave.frequency
        if found.binary and not variety.binary:
            period = 1 / found.frequency
        time = _observed_anew(time / period % 1, period * log_uniform(random, *variety.stretches), random)
    else:
        time = time * log_uniform(random, *variety.speeds)
    factor = log_uniform(random, *variety.amplitudes)
    return degraded(Curve(time, factor * mag, factor * error), random)


def _observed_anew(phase: np.ndarray, period: float, random: Random) -> np.ndarray:
    """Times at these phases of another period, scattered over another baseline."""
    cycles = max(log_uniform(random, 200, 2500) / period, 8)
    return (random.integers(cycles, size=len(phase)) + phase) * period


def degraded(curve: Curve, random: Random) -> Curve:
    """The curve thinned, with noise added, and with errors that are not quite right."""
    count = round(log_uniform(random, FEWEST_POINTS, MOST_POINTS))
    kept = random.permutation(len(curve.time))[:count]
    time, mag, error = (column[kept] for column in curve)
    if random.random() < 0.4:
        added = mag.std() * log_uniform(random, 0.08, 0.5)
        mag, error = mag + added * noise(len(mag), random), np.hypot(error, added)
    return Curve(time, mag, error * random.lognormal(0, 0.25))


def noise(count: int, random: Random) -> np.ndarray:
    """Unit Gaussian noise; in most curves, a few points are far worse."""
    wild = random.random(count) < random.choice([0, 0.01, 0.03])
    return random.normal(size=count) * np.where(wild, random.uniform(3, 10), 1)
