"""Observing any star as any survey would: the times, bands, colours, noise and systematic errors."""

import functools
from typing import NamedTuple

import numpy as np

from benchmarks.public_sets import labelled_set
from curvesift.bands import WAVELENGTHS
from curvesift.features.variable.colours import AB_OFFSETS, DUST_STEEPENING
from scripts.fit_period_prior import fold_of
from scripts.variables.simulated import log_uniform, walk

FEWEST_POINTS, MOST_POINTS = 12, 900
# Sets that lend their times, and how often.
_CADENCES = {
    "crts_field": 4,
    "ztf_yso": 1.5,
    "ztf_eclipsing": 1.5,
    "sdss_quasars": 2,
    "mallorn": 2,
    "hipparcos_ogle": 2,
    "ogle_dwarf_novae": 2,
    "eros": 1,
    "ogle2_be": 0.5,
    "ogle_cepheids": 0.5,
}
_BAND_SETS = {
    "V": 3,
    "unknown": 3,
    "I": 1.5,
    "r": 1,
    "g r": 4,
    "g r i": 1,
    "u g r i z": 2,
    "u g r i z y": 3,
    "V I": 1,
    "B V": 0.4,
    "c o": 0.6,
    "BP G RP": 0.6,
    "g V": 0.4,
    "X1 X2": 0.5,
}
_V, _G = np.log(5500), np.log(4800)


class Curve(NamedTuple):
    time: np.ndarray
    band: np.ndarray
    mag: np.ndarray
    error: np.ndarray

    def take(self, rows):
        return Curve(*(column[rows] for column in self))


class Colours(NamedTuple):
    """A class's unreddened `colour_slope` and `ultraviolet_excess`; its usual dust and `amplitude_slope`."""

    slope: tuple[float, float]
    ultraviolet: tuple[float, float]
    dust: float
    amplitude_slope: float


def drawn(random, shares):
    return random.choice(list(shares), p=np.array(list(shares.values())) / sum(shares.values()))


def curve_of(curves, index):
    """One object of a set, in time order."""
    one = curves.slice(index, index + 1)
    return Curve(one.time, np.array(one.bands)[one.point_bands()], one.value, one.error).take(
        np.argsort(one.time, kind="stable")
    )


def point_count(random):
    return round(log_uniform(random, FEWEST_POINTS, 70 if random.random() < 0.3 else MOST_POINTS))


def thinned(curve, random, count):
    """So many points at random; for some curves, from only a part of the baseline."""
    if random.random() < 0.25:
        length = min(max(round(len(curve.time) * random.uniform(0.15, 0.7)), count), len(curve.time))
        start = random.integers(len(curve.time) - length + 1)
        curve = curve.take(np.s_[start : start + length])
    return curve.take(np.sort(random.permutation(len(curve.time))[:count]))


@functools.cache
def _lenders(name, fold):
    """Systematic errors come only from stars of the same fold, so that none is on both sides of a split."""
    curves = labelled_set(name)[0]
    return curves, np.flatnonzero(
        (curves.sizes >= 40) & ((fold_of(curves.ids) == fold) | (name != "crts_field"))
    )


def survey(random, fold):
    """A constant star as a survey would see it, in units of its noise; that noise's range; and any lender."""
    kind, lender = random.random(), ""
    if kind < 0.11:  # from space
        step = random.choice([1 / 48, 1 / 48, 1 / 144])
        time = np.arange(0, log_uniform(random, 13, 75) if step > 0.01 else 14, step)
        time = time[(time % 13.7 > 1) & (random.random(len(time)) < 0.98)]
        scatter = _scatter(time, random, 0.0) + random.exponential(0.35) * walk(
            time, random, log_uniform(random, 0.3, 10)
        )
        return Curve(time, np.full(len(time), "TESS"), scatter, np.ones(len(time))), (5e-5, 0.01), lender
    count, band = point_count(random), None
    if kind > 0.93:  # a microlensing survey
        count = round(log_uniform(random, MOST_POINTS, 3 * MOST_POINTS))
    if kind < 0.16:  # whole nights at one telescope
        nights = random.choice(round(log_uniform(random, 15, 700)), random.integers(4, 25))
        time = np.sort(
            random.choice(nights, max(count, 100))
            + random.uniform(0, random.uniform(0.15, 0.35), max(count, 100))
        )
    elif kind < 0.2:  # the month or two of an alert's history
        time = np.sort(
            random.integers(log_uniform(random, 25, 70), size=(count := min(count, 60)))
            + random.normal(0, 0.07, count)
        )
    elif kind < 0.37:
        time = np.sort(_seasons(random, count))
    else:
        curves, choices = _lenders(
            name := "ogle_dwarf_novae" if kind > 0.93 else drawn(random, _CADENCES), fold
        )
        lent = thinned(curve_of(curves, random.choice(choices)), random, count)
        time, band = lent.time, lent.band if name in ("sdss_quasars", "mallorn") else None
        if name == "crts_field" and random.random() < 0.7:
            lender, spread = name, np.subtract(*np.quantile(lent.mag, [0.84, 0.16])) / 2 + 1e-3
            scatter, error = (lent.mag - np.median(lent.mag)) / spread, lent.error / spread
    if not lender:
        error = random.lognormal(0, random.uniform(0, 0.5), len(time))
        scatter = error * _scatter(time, random, random.uniform(0, 0.7) * (random.random() < 0.3))
        scatter += (
            (random.random() < 0.3)
            * random.exponential(0.3)
            * walk(time, random, log_uniform(random, 20, 2000))
        )
        # A new camera or reference image; and errors that are far too small or too large.
        scatter += (random.random() < 0.1) * random.normal(0, 1.2) * (time > random.choice(time))
        error *= random.lognormal(-0.05, 0.25) * (log_uniform(random, 0.3, 3) if random.random() < 0.2 else 1)
    return (
        Curve(time, bands(random, len(time)) if band is None else band, scatter, error),
        (0.003, 0.25),
        lender,
    )


def _seasons(random, count):
    nights = np.arange(round(log_uniform(random, 60, 3600)))
    season = (nights / 365.25 + random.random()) % 1 - 0.5
    chosen = random.choice(np.argsort(np.abs(season))[: len(nights) * 2 // 3], count)
    # Some surveys are in space, or spread around the Earth.
    return chosen + (
        random.random(count) if random.random() < 0.35 else random.normal(-0.35 * season[chosen], 0.06)
    )


def _scatter(time, random, nightly):
    wild = random.random(len(time)) < random.choice([0, 0.003, 0.01, 0.03])
    _, night = np.unique((time - time[0] + 0.4) // 1, return_inverse=True)
    own = random.normal(size=len(time)) * np.where(wild, log_uniform(random, 3, 16), 1)
    return own + nightly * random.normal(size=night.max() + 1)[night]


def bands(random, count):
    names = drawn(random, _BAND_SETS).split()
    return random.choice(names, count, p=random.dirichlet(np.full(len(names), 6)))


def _log_wavelengths(band):
    return np.log([WAVELENGTHS.get(name, 5500.0) for name in band])


def amplitudes(band, colours, random):
    """Each point's amplitude over that in V."""
    slope = colours.amplitude_slope + random.normal(0, 0.08 + 0.15 * abs(colours.amplitude_slope))
    # A blend of another colour, or bands that are not what they are called, change that.
    if (luck := random.random()) < 0.12:
        slope *= 0.0 if luck < 0.05 else random.uniform(-0.2, 1.5)
    return np.exp(-slope * (np.clip(_log_wavelengths(band), np.log(4600), None) - _V))


def _dust(band):
    x = _log_wavelengths(band) - _G
    return -x * np.where(x < 0, DUST_STEEPENING, 1)


def levels(band, colours, random):
    """Each point's mean magnitude. A few stars get any colours, as from a blend or a poor calibration."""
    wild = random.random() < 0.07
    slope = random.uniform(-3, 9) if wild else random.uniform(*colours.slope) + random.normal(0, 0.15)
    excess = (
        random.uniform(-1.5, 1.5) if wild else random.uniform(*colours.ultraviolet) + random.normal(0, 0.1)
    )
    slope += random.exponential(colours.dust) * (random.random() < 0.6) + random.exponential(3) * (
        random.random() < 0.06
    )
    offsets = np.array([AB_OFFSETS.get(name, 0.0) for name in band])
    return 16 + slope * _dust(band) - excess * (band == "u") - offsets


def at_any_distance(curve, bright_share, random):
    """The curve at a brightness that its class could have in any survey, or with an arbitrary zero."""
    luck = random.random()
    if luck < 0.1:
        level = 0.0 if luck < 0.08 else random.uniform(3, 14)
    else:
        # The ranges overlap, so that no sharp edge is learned.
        level = random.uniform(3, 13) if random.random() < bright_share else 11.5 + random.gamma(3, 1.7)
    return curve._replace(mag=curve.mag - np.median(curve.mag) + level)


def reddened(curve, random):
    """A real star's own bands, behind more dust."""
    return curve._replace(
        mag=curve.mag + random.exponential(0.7) * (random.random() < 0.4) * _dust(curve.band)
    )
