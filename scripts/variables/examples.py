"""The training table: labelled and simulated stars, observed anew in many ways."""

import functools
import zlib
from typing import NamedTuple

import numpy as np
import polars as pl

import curvesift as cs
from benchmarks.public_sets import catalogue_periods, labelled_set
from curvesift.features.base import FeatureSettings
from curvesift.features.period_search.merged_series import series_of
from curvesift.features.period_search.search import search
from curvesift.features.variable.feature_set import describe
from curvesift.photometry import MAG_PER_LOG_FLUX
from scripts.fit_period_prior import FOLDS, fold_of
from scripts.variables import observing, simulated
from scripts.variables.classes import (
    BRIGHT,
    CATALOGUE_PERIODS,
    CLASSES,
    REAL,
    SIMULATED,
    UNKNOWN,
    USUALLY_BRIGHT,
)
from scripts.variables.observing import FEWEST_POINTS, Curve
from scripts.variables.simulated import log_uniform

_MOST_REAL_POINTS, _MOST_TEMPLATES = 2500, 250
# A star of these classes is an example only if this many points show what it is known by.
_POINTS_SEEN = {"event": 5, "MICROLENS": 3, "TRANSIT": 10, "FLARE": 8}


class Example(NamedTuple):
    """`star` is shared by the copies of one star. `lender` is a set whose systematic errors it has."""

    curve: Curve
    star: str
    fold: int
    lender: str = ""


def members(name, labels, our_class):
    """A set's curves, and the positions of those with these labels."""
    curves, found = labelled_set(name)
    chosen = np.isin(found, labels) & (curves.sizes >= FEWEST_POINTS)
    if limits := CATALOGUE_PERIODS.get((name, our_class)):
        chosen &= (catalogue_periods(name) > limits[0]) & (catalogue_periods(name) < limits[1])
    return curves, np.flatnonzero(chosen)


def _copy(curve, kind, random):
    """A star's own points: whole or thinned, in its own bands or in others, and perhaps noisier."""
    if random.random() < 0.25:
        start = random.integers(max(len(curve.time) - _MOST_REAL_POINTS, 0) + 1)
        return observing.reddened(curve.take(np.s_[start : start + _MOST_REAL_POINTS]), random)
    if len(set(curve.band)) > 1 and random.random() < 0.6:
        return observing.reddened(observing.thinned(curve, random, observing.point_count(random)), random)
    own = curve.take(curve.band == random.choice(curve.band))
    own = observing.thinned(
        own if len(own.time) >= FEWEST_POINTS else curve, random, observing.point_count(random)
    )
    if len(set(own.band)) > 1:
        return own
    band, change = observing.bands(random, len(own.time)), own.mag - np.median(own.mag)
    scale = observing.amplitudes(band, kind.colours, random) / observing.amplitudes(
        own.band, kind.colours, random
    )
    scale *= log_uniform(random, *kind.amplitudes)
    added = (random.random() < 0.3) * change.std() * log_uniform(random, 0.08, 0.5)
    mag = observing.levels(band, kind.colours, random) + scale * (
        change + added * random.normal(size=len(band))
    )
    # Stretching time moves the daily aliases, so only some copies are stretched.
    time = (own.time - own.time[0]) * (log_uniform(random, *kind.stretches) if random.random() < 0.4 else 1)
    return Curve(time, band, mag, scale * np.hypot(own.error, added) * random.lognormal(0, 0.25))


def _cycle(curves, index, our_class):
    """The star's period, and V magnitude against phase; None unless its fit is clear and suits its class."""
    found = (series := series_of(curves, index, FeatureSettings())) and search(series)
    if (
        not found
        or found.signs.log_explained < 0.7
        or found.signs.alias_odds < 2
        or found.log_false_alarm > -10
    ):
        return None
    kind, series = CLASSES[our_class], found.series
    period = (
        1 / found.frequency
        if found.binary
        else (2 if our_class in ("EA", "EW") or found.is_orbit else 1) / found.wave.frequency
    )
    wave = 1 / found.wave.frequency
    if (
        not kind.periods[0] < (2 * wave if our_class == "EW" else wave) < kind.periods[1]
        or series.baseline < 4 * period
    ):
        return None
    fitted = series.mag - (
        (found.binary or found.wave).residual if not found.is_orbit or found.binary else found.residual()
    )
    return (
        period,
        series.time / period % 1,
        (fitted - fitted.mean()) * np.exp(kind.colours.amplitude_slope * series.mean_colour),
    )


def _repeated(cycle, our_class, time, random):
    """A real cycle at new times, with the changes from cycle to cycle that its class has."""
    (period, phases, mags), kind = cycle, CLASSES[our_class]
    period *= log_uniform(random, *kind.stretches) * (
        log_uniform(random, 2, 60) if our_class == "EW" and random.random() < 0.08 else 1
    )
    phase, scale = time / period + random.random(), log_uniform(random, *kind.amplitudes)
    if our_class == "RRab" and random.random() < 0.3:  # the Blazhko effect
        slow = 2 * np.pi * (time / log_uniform(random, 15, 300) + random.random())
        phase, scale = (
            phase + random.uniform(0, 0.05) * np.sin(slow),
            scale * (1 + random.uniform(0.05, 0.3) * np.cos(slow)),
        )
    if our_class in ("LPV", "T2CEP", "ROT"):
        phase += random.uniform(0, 0.08) * simulated.semiregular(time, random, 15 * period, 0.3)
        scale *= 1 + random.uniform(0, 0.2) * simulated.semiregular(time, random, 5 * period, 0.3)
    mag, size = scale * np.interp(phase % 1, phases, mags, period=1), np.sqrt(2) * mags.std()
    if our_class == "RRd":
        mag += simulated.sinusoids(
            time, random, period / random.uniform(0.742, 0.747), size * random.uniform(0.25, 0.9)
        )
    if our_class == "DSCT" and random.random() < 0.4:
        mag += simulated.sinusoids(
            time, random, period * random.uniform(0.76, 0.81), size * random.uniform(0.1, 0.7)
        )
    return mag + size * random.exponential(0.12 if our_class == "LPV" else 0.025) * simulated.walk(
        time, random, 3 * period
    )


def _has_baseline(time, change):
    """Without a long steady spell, a lens cannot be told from any other slow change."""
    during = time[change - np.median(change) <= 0.25 * (change.min() - np.median(change))]
    return len(during) < len(time) / 2 and np.ptp(time) > 6 * np.ptp(during) + 5


def _observed(signal, our_class, fold, random):
    """The curve, and any set that lent its errors. The survey is drawn alike for every class."""
    colours = CLASSES.get(our_class, CLASSES[UNKNOWN]).colours
    while True:
        (time, band, scatter, error), (quietest, noisiest), lender = observing.survey(random, fold)
        change = signal(time, random) * observing.amplitudes(band, colours, random)
        # Nobody would have labelled a star whose changes are far below the noise.
        reach = np.ptp(change) / 4 if our_class != "NONE" else np.inf
        # Most stars of a survey are near its limit.
        sigma = log_uniform(random, min(quietest, reach / 2 + 1e-5), min(noisiest, reach + 2e-5), 2)
        sigma = sigma.max() if random.random() < 0.5 else sigma[0]
        if our_class in _POINTS_SEEN:
            seen = np.count_nonzero(np.abs(change - np.median(change)) > 3 * sigma)
            bare = our_class == "MICROLENS" and not _has_baseline(time, change)
            if seen < _POINTS_SEEN[our_class] or sigma < quietest / 3 or bare:
                continue
        sigma = max(sigma, quietest / 3)
        if sigma > 0.02:  # photon noise falls as the star brightens
            sigma = np.hypot(sigma * 10 ** (0.3 * np.clip(change - np.median(change), -5, 1.5)), 0.004)
        noise = sigma * scatter
        if random.random() < 0.4 and not lender:  # noise in flux gives magnitudes a faint tail
            noise = -MAG_PER_LOG_FLUX * np.log(np.maximum(1 - noise / MAG_PER_LOG_FLUX, 0.15))
            error = error * 10 ** (0.4 * noise)
        mag = observing.levels(band, colours, random) + change + noise
        if our_class == "NONE" and random.random() < 0.01:  # as typed by hand
            mag = mag - noise
        return Curve(time, band, mag, sigma * error), lender


def _real_examples(name, labels, our_class, copies, cycles, random):
    curves, indices = members(name, labels, our_class)
    curves, indices, folds = curves.as_magnitudes(), random.permutation(indices).tolist(), fold_of(curves.ids)
    for index in np.resize(indices, copies).tolist():
        yield Example(
            _copy(observing.curve_of(curves, index), CLASSES[our_class], random),
            f"{name} {index}",
            folds[index],
        )
    clear = [
        (index, cycle)
        for index in indices[: min(cycles, _MOST_TEMPLATES)]
        if (cycle := _cycle(curves, index, our_class))
    ]
    for copy in range(cycles):
        index, cycle = clear[copy % len(clear)]
        curve, lender = _observed(
            functools.partial(_repeated, cycle, our_class), our_class, folds[index], random
        )
        yield Example(curve, f"{name} {index}", folds[index], lender)


def simulated_examples(our_class, count, signal, random):
    for number in range(count):
        curve, lender = _observed(signal, our_class, number % FOLDS, random)
        yield Example(curve, f"simulated {our_class} {number}", number % FOLDS, lender)


def sources():
    """For each source of examples: its set, its class, and the function of a generator that makes them."""
    yield from ((source[0], source[2], functools.partial(_real_examples, *source)) for source in REAL)
    yield from (
        ("simulated", source[0], functools.partial(simulated_examples, *source)) for source in SIMULATED
    )


def curves_of(examples):
    ids = np.repeat(np.arange(len(examples)), [len(example.curve.time) for example in examples])
    _, band, mag, error = map(np.concatenate, zip(*(example.curve for example in examples), strict=True))
    time = np.concatenate([example.curve.time - example.curve.time[0] // 1 for example in examples]) + 60_000
    return cs.read({"object_id": ids, "time": time, "band": band, "mag": mag, "mag_err": error})


def examples_of(number, name, our_class, make):
    random = np.random.default_rng([number, zlib.crc32(f"{name} {our_class}".encode())])
    bright = BRIGHT.get(our_class, USUALLY_BRIGHT)
    # A nova's median is that of its outburst, which may well be bright.
    bright = 0.5 if name == "aavso_novae" else bright
    return [one._replace(curve=observing.at_any_distance(one.curve, bright, random)) for one in make(random)]


def table_of(number, name, our_class, make):
    """One source's band-free features, with each example's class, star, fold, set, lender and sampling."""
    examples = examples_of(number, name, our_class, make)
    curves = curves_of(examples)
    return (
        cs.extract(curves, "variable")
        .select(feature.name for feature in describe(()))
        .with_columns(
            label=pl.lit(our_class),
            source=pl.lit(name),
            **{
                field: pl.Series([getattr(one, field) for one in examples])
                for field in ("star", "fold", "lender")
            },
            points=curves.sizes,
            baseline=np.array([np.ptp(one.curve.time) for one in examples]),
            cadence=np.array([np.median(np.diff(one.curve.time)) for one in examples]),
            bands=np.count_nonzero(curves.counts, axis=1),
        )
    )


@functools.cache
def training_table():
    return pl.concat(table_of(number, *source) for number, source in enumerate(sources()))
