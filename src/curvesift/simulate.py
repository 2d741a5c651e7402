"""Seeded, simulated surveys for the demo and the tests. They look right; they are not physical models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from curvesift.bands import wavelength
from curvesift.curves import LightCurves
from curvesift.io.read import read
from curvesift.photometry import DEFAULT_ZERO_POINT, flux_of, magnitude_of

Random = np.random.Generator
Shape = Callable[[np.ndarray, Random], np.ndarray]

_FIRST_NIGHT = 59000
_YEAR = 365.25


@dataclass(frozen=True)
class Survey:
    """Curves, and a table of their truth: `object_id`, `label`, and a star's `period` or a transient's
    `peak_time` and `peak_mag_<band>`, as `classify` defines them."""

    curves: LightCurves
    labels: pl.DataFrame


def _sawtooth(fastest: float, slowest: float) -> Shape:
    """A pulsation that brightens during this share of its cycle."""

    def shape(cycles: np.ndarray, random: Random) -> np.ndarray:
        rise = random.uniform(fastest, slowest)
        return np.cos(np.pi * np.interp(cycles % 1, [0, rise, 1], [0, 1, 2]) ** 0.9) / 2

    return shape


def _detached(cycles: np.ndarray, random: Random) -> np.ndarray:
    width, second = random.uniform(0.02, 0.045), random.uniform(0.15, 0.8)
    primary, secondary = (np.exp(-0.5 * (((cycles + shift) % 1 - 0.5) / width) ** 2) for shift in (0.5, 0))
    return primary + second * secondary


def _contact(cycles: np.ndarray, random: Random) -> np.ndarray:
    angle = 2 * np.pi * cycles
    return 0.47 * np.cos(2 * angle) + 0.11 * np.cos(4 * angle) + random.uniform(0, 0.07) * np.cos(angle)


def _wandering(cycles: np.ndarray, random: Random) -> np.ndarray:
    slow = np.sin(2 * np.pi * (cycles / random.uniform(5, 9) + random.random()))
    return 0.5 * (1 + 0.15 * slow) * np.cos(2 * np.pi * cycles + 0.2 * slow) + 0.1 * slow


# Shape, period (days), amplitude in r (mag), g − r, and the amplitude's power of wavelength.
_STARS: dict[str, tuple[Shape, tuple[float, float], tuple[float, float], float, float]] = {
    "RRab": (_sawtooth(0.11, 0.25), (0.45, 0.75), (0.4, 1.0), 0.25, -1.2),
    "RRc": (_sawtooth(0.36, 0.47), (0.25, 0.42), (0.25, 0.5), 0.1, -1.0),
    "CEP": (_sawtooth(0.2, 0.35), (2.5, 25), (0.4, 0.9), 0.8, -1.4),
    "DSCT": (_sawtooth(0.28, 0.45), (0.05, 0.16), (0.08, 0.45), 0.25, -1.0),
    "EA": (_detached, (0.8, 6), (0.35, 1.2), 0.5, -0.1),
    "EW": (_contact, (0.24, 0.7), (0.15, 0.75), 0.6, -0.2),
    "LPV": (_wandering, (100, 400), (1.0, 4.0), 1.9, -0.6),
    "NONE": (lambda cycles, _: 0 * cycles, (1, 1), (1, 1), 0.6, 0.0),
}
VARIABLE_CLASSES = tuple(name for name in _STARS if name != "NONE")


def variable_stars(
    count: int,
    *,
    seed: int = 0,
    classes: Sequence[str] = VARIABLE_CLASSES,
    bands: Sequence[str] = ("g", "r"),
    points: int = 200,
    years: float = 3,
) -> Survey:
    """Periodic stars, in magnitudes, from a ground-based survey. The class "NONE" gives constant stars.

    Classes take turns; `points` is the typical number for a star in all its bands together.
    """
    random = np.random.default_rng(seed)
    labels, periods, parts = [classes[i % len(classes)] for i in range(count)], [], []
    for label in labels:
        shape, period_range, amplitude_range, colour, blueness = _STARS[label]
        period = np.exp(random.uniform(*np.log(period_range)))
        time, band, length = _visits(random, points, years, bands)
        swing = random.uniform(*amplitude_range) * (length / 6400) ** blueness
        mag = random.uniform(14, 19) + random.normal(colour, 0.15) * np.log(6400 / length) / 0.29
        mag += swing * shape(time / period + random.random(), random)
        error = np.hypot(0.012, 0.1 * 10 ** (0.35 * (np.minimum(mag, 22) - 20))) * random.lognormal(
            0, 0.2, len(mag)
        )
        # One point in a hundred is much worse than its error says.
        mag += error * random.normal(size=len(mag)) * np.where(random.random(len(mag)) < 0.01, 5, 1)
        parts.append((time, band, mag, error))
        periods.append(None if label == "NONE" else period)
    truth = pl.DataFrame(
        {"object_id": _ids(seed, count), "label": labels, "period": pl.Series(periods, dtype=pl.Float64)}
    )
    return Survey(read(_table(truth, parts, "mag")), truth)


# Absolute magnitude, rise and fall times (days), first temperature (K), and cooling time (days).
_TRANSIENTS = {
    "SNIa": (-19.3, 3.0, 18.0, 13000, 45),
    "SNII": (-17.3, 1.5, 70.0, 12000, 70),
    "SNIbc": (-17.6, 3.5, 22.0, 8000, 70),
    "SLSN": (-21.3, 9.0, 60.0, 16000, 120),
    "TDE": (-19.3, 7.0, 65.0, 30000, 2000),
}
_AGES_NEAR_PEAK = np.arange(-10, 30, 0.05)


def _glow(label: str, age: np.ndarray, rest_wavelength: np.ndarray) -> np.ndarray:
    """A cooling black body under a Bazin function, with a peak near 1."""
    _, rise, fall, temperature, cooling = _TRANSIENTS[label]
    kelvin = 4000 + (temperature - 4000) * np.exp(-np.maximum(age + 10, 0) / cooling)
    planck = np.expm1(1.439e8 / (5000 * kelvin)) / np.expm1(1.439e8 / (rest_wavelength * kelvin))
    return (5000 / rest_wavelength) ** 3 * planck * 1.5 * np.exp(-age / fall - np.logaddexp(0, -age / rise))


def transients(
    count: int, *, seed: int = 0, bands: Sequence[str] = ("g", "r", "i", "z"), points: int = 120
) -> Survey:
    """Explosions and flares in difference flux, with detection flags, redshifts and reddening."""
    random = np.random.default_rng(seed)
    labels, parts = [list(_TRANSIENTS)[i % len(_TRANSIENTS)] for i in range(count)], []
    redshift, peaks = np.empty(count), np.empty((count, 1 + len(bands)))
    for i, label in enumerate(labels):
        peak_mag = random.uniform(19.5, 22.5)
        megaparsecs = 10 ** ((peak_mag - random.normal(_TRANSIENTS[label][0], 0.5) - 25) / 5)
        redshift[i] = (np.sqrt(1 + 3 * megaparsecs / 4280) - 1) / 1.5
        time, band, length = _visits(random, points, 2, bands)
        start, pace = random.choice(time), (1 + redshift[i]) * random.lognormal(0, 0.2)
        flux = flux_of(peak_mag) * _glow(label, (time - start) / pace, length / (1 + redshift[i]))
        rest = _wavelengths(bands) / (1 + redshift[i])
        curves = _glow(label, _AGES_NEAR_PEAK, np.r_[np.clip(4500, rest.min(), rest.max()), rest][:, None])
        peaks[i, 0] = start + pace * _AGES_NEAR_PEAK[curves[0].argmax()]
        peaks[i, 1:] = magnitude_of(flux_of(peak_mag) * curves[1:].max(axis=1))
        error = np.hypot(8 * random.lognormal(0, 0.3, len(time)), 0.02 * flux)
        parts.append((time, band, flux + error * random.normal(size=len(time)), error))
    truth = pl.DataFrame({"object_id": _ids(seed, count), "label": labels})
    truth = truth.hstack(pl.DataFrame(peaks, ["peak_time", *(f"peak_mag_{b}" for b in bands)], orient="row"))
    table = _table(truth, parts, "flux")
    table["detected"] = np.abs(table["flux"]) > 5 * table["flux_err"]
    hosts = {"object_id": truth["object_id"], "redshift": redshift, "mwebv": np.zeros(count)}
    return Survey(read(table, metadata=hosts, zero_point=DEFAULT_ZERO_POINT), truth)


def _visits(
    random: Random, points: int, years: float, bands: Sequence[str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Times on nights when the field is up, and each visit's band and wavelength."""
    count = max(1, round(points * random.uniform(0.7, 1.3)))
    nights = np.arange(int(years * _YEAR))
    season = ((nights / _YEAR + random.random()) % 1) - 0.5
    # A survey of a few months uses its better nights, in season or not.
    chosen = random.choice(np.flatnonzero(np.abs(season) < max(0.33, np.median(np.abs(season)))), count)
    time = _FIRST_NIGHT + nights[chosen] + 0.3 - 0.4 * season[chosen] + random.normal(0, 0.05, count)
    band = random.integers(len(bands), size=count)
    return time, np.array(bands)[band], _wavelengths(bands)[band]


def _wavelengths(bands: Sequence[str]) -> np.ndarray:
    return np.nan_to_num([wavelength(name) for name in bands], nan=6400)


def _ids(seed: int, count: int) -> np.ndarray:
    return seed * 10_000_000 + np.arange(1, count + 1)


def _table(truth: pl.DataFrame, parts: Sequence[tuple[np.ndarray, ...]], kind: str) -> dict[str, np.ndarray]:
    ids = np.repeat(truth["object_id"].to_numpy(), [len(part[0]) for part in parts])
    columns = [ids, *map(np.concatenate, zip(*parts, strict=True))]
    return dict(zip(("object_id", "time", "band", kind, f"{kind}_err"), columns, strict=True))
