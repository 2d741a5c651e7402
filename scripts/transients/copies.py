"""Observing an object anew, so that no class can be told by its survey's bands, cadence, depth or format."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from curvesift._utils.ragged import offsets_from
from curvesift.curves import LIMIT_SIGMAS, LightCurves, UpperLimits
from curvesift.features.cosmology import distance_modulus
from curvesift.features.event_window import find_events
from curvesift.features.transient import fitted_shape
from curvesift.photometry import Photometry, flux_of
from scripts.transients.sets import EVENTS, GALACTIC, OPTICAL, with_metadata

Random = np.random.Generator

# The share of copies that keep the survey's own noise and cadence, and that lose their redshift or reddening.
_AS_OBSERVED, _NO_REDSHIFT, _NO_REDDENING = 0.35, 0.4, 0.3
# The share that end early. Where data say little, the answer should be a survey's mix: mostly Ia.
_CUT, _CUT_OF_IA, _AGES = 0.4, 0.68, (1.5, 30.0)
_PEAK_SNR = (9.0, 200.0)
_STYLES = {"detections": 0.35, "limits": 0.25, "forced": 0.4}
_MODEL_DAYS = np.arange(-300.0, 601.0)
_ATTEMPTS = 6
# The share of events that are seen on only a few nights.
_SCRAPS = 0.1


class _Points(NamedTuple):
    band: np.ndarray
    time: np.ndarray
    flux: np.ndarray
    error: np.ndarray

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(column[rows] for column in self))


class _Observed(NamedTuple):
    points: _Points
    is_limit: np.ndarray
    redshift: float
    mwebv: float


def reobserved(
    curves: LightCurves, label: str, counts: np.ndarray, random: Random
) -> tuple[LightCurves, np.ndarray]:
    """So many copies of each of these objects of one class, and the position of each copy's parent.

    The curves are in flux. A copy has two detections or more, so a faint parent may get fewer copies.
    """
    lengths = np.array(curves.wavelengths)
    optical = np.flatnonzero((lengths > OPTICAL[0]) & (lengths < OPTICAL[1]))
    curves = curves.with_bands([curves.bands[band] for band in optical], lengths[optical].tolist())
    made, parents = [], []
    for index in np.flatnonzero((counts > 0) & (curves.sizes > 1)):
        original = _Original(curves.slice(index, index + 1), label)
        for _ in range(counts[index]):
            attempts = (original.copy(random) for _ in range(_ATTEMPTS))
            if copy := next(filter(None, attempts), None):
                made.append(copy)
                parents.append(index)
    return _assembled(curves, made, np.array(parents)), np.array(parents)


def _log_uniform(random: Random, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


class _Original:
    """One real or simulated object, with times counted from its best point."""

    def __init__(self, curve: LightCurves, label: str) -> None:
        events = find_events(curve)
        self.label, self.lengths = label, np.array(curve.wavelengths)
        self.points = _Points(curve.point_bands(), curve.time - events.anchor[0], curve.value, curve.error)
        self.redshift, self.mwebv = (curve.metadata_values(name)[0] for name in ("redshift", "mwebv"))
        self.is_total, self.first, self.last = (
            not curve.photometry.difference,
            events.first[0],
            events.last[0],
        )
        if label in EVENTS:
            self.shape = np.nan_to_num(fitted_shape(curve, events.anchor[0] + _MODEL_DAYS))
            self.peak = events.scale[0]

    def copy(self, random: Random) -> _Observed | None:
        plain = self.label in EVENTS and random.random() < _AS_OBSERVED
        points = self.points if plain and random.random() < 0.5 else self._in_fewer_bands(plain, random)
        style = random.choice(list(_STYLES), p=list(_STYLES.values()))
        if self.label not in EVENTS:
            points = self._stretch_of_variable(points, style, random)
        elif not plain:
            points = self._event_anew(points, style, random)
        seen = np.abs(points.flux) >= (3.0 if plain else random.uniform(3.5, 5.5)) * points.error
        # Forced photometry has false detections at 3σ, far from the event.
        counted = seen & (points.time >= self.first) if self.label in EVENTS else seen
        if self.label == "NONE" and style == "forced":
            return self._with_host(points, seen & False, random) if len(seen) > 1 else None
        if counted.sum() < 2:
            return None
        keep = counted | (style != "detections")
        if random.random() < (_CUT_OF_IA if self.label == "SNIa" else _CUT):
            keep &= points.time <= points.time[counted].min() + _log_uniform(random, *_AGES)
        if (counted & keep).sum() < 2:
            return None
        return self._with_host(points.take(keep), (~seen & (style == "limits"))[keep], random)

    def _in_fewer_bands(self, as_ztf: bool, random: Random) -> _Points:
        present, luck = np.unique(self.points.band), random.random()
        if as_ztf or luck < 0.25:
            wanted = [4800, 6300]
        elif luck < 0.45:
            wanted = [random.choice([5400, 6300, 7900])]
        elif luck < 0.85:
            wanted = [4800, 6300, 7500, 8700][: random.integers(3, 5)]
        else:
            return self.points
        # Of two bands that are about as near, the better observed.
        counts = np.bincount(self.points.band)[present]
        distance = np.abs(np.log(self.lengths[present] / np.array(wanted)[:, None])) - 0.05 * np.log(counts)
        return self.points.take(np.isin(self.points.band, present[distance.argmin(axis=1)]))

    def _event_anew(self, points: _Points, style: str, random: Random) -> _Points:
        start, end = self.first - _log_uniform(random, 5, 300), self.last + _log_uniform(random, 5, 400)
        keep = (points.time > start) & (points.time < end)
        if random.random() < 0.2:
            keep &= points.time > random.uniform(-12, 6)
        if random.random() < 0.3:
            keep &= points.time < random.uniform(30, 200)
        if random.random() < _SCRAPS:
            nights = np.floor(points.time)
            keep &= np.isin(
                nights, random.permutation(nights[points.time >= self.first])[: random.integers(2, 7)]
            )
        points = points.take(keep) if random.random() < 0.15 else _thinned(points.take(keep), random)
        if not len(points.time):
            return points
        noise = self.peak / _log_uniform(random, *_PEAK_SNR)
        points = _noisier(_flawed(points, random), noise, random)
        if style == "detections" and random.random() < 0.08:
            # Photometry that includes the host.
            points = points._replace(flux=points.flux + self.peak * _log_uniform(random, 0.05, 0.6))
        if style == "detections" or points.time.min() < self.first or random.random() < 0.15:
            return points
        # The set has no visits before the event. Add those at which its fitted shape is too faint to see.
        noise, gap = max(noise, float(np.quantile(points.error, 0.2))), _log_uniform(random, 1, 7)
        days = np.r_[np.arange(self.first - gap, start, -gap)[:40], np.arange(self.last + gap, end, gap)[:40]]
        days = days + random.uniform(-0.4, 0.4, len(days)) * gap
        band, error = random.choice(points.band, len(days)), noise * random.lognormal(0, 0.35, len(days))
        flux = self.shape[band, np.clip(np.rint(days - _MODEL_DAYS[0]), 0, len(_MODEL_DAYS) - 1).astype(int)]
        quiet = _Points(band, days, flux + error * random.standard_normal(len(days)), error)
        return _Points(*map(np.concatenate, zip(points, quiet.take(flux < 4 * error), strict=True)))

    def _stretch_of_variable(self, points: _Points, style: str, random: Random) -> _Points:
        """A month to a few years of a star or an AGN, mostly with a reference image subtracted."""
        is_outburst = self.label in ("CV", "FLARE", "MICROLENS")
        if self.is_total and (style != "detections" or random.random() < 0.6):
            # A reference is the median of a few epochs, and so not the mean; of a CV, it is quiescence.
            share, reference = (
                0.2 if is_outburst else 0.5 if self.label == "NONE" else random.uniform(0.05, 0.8),
                np.zeros(len(self.lengths)),
            )
            for band in np.unique(points.band):
                reference[band] = np.quantile(points.flux[points.band == band], share)
            points = points._replace(flux=points.flux - reference[points.band])
        size = np.hypot(points.flux, points.error)
        chances = (size / size.max()) ** (3 if is_outburst else 1)
        centre, days = random.choice(points.time, p=chances / chances.sum()), _log_uniform(random, 20, 1500)
        start = centre - days * random.random()
        points = _thinned(points.take((points.time >= start) & (points.time <= start + days)), random)
        if style == "detections" and random.random() < 0.3:
            # The magnitudes of alerts, read without their signs.
            points = points._replace(flux=np.abs(points.flux))
        return _noisier(points, np.quantile(size, 0.99) / _log_uniform(random, *_PEAK_SNR), random)

    def _with_host(self, points: _Points, is_limit: np.ndarray, random: Random) -> _Observed:
        """A slightly different object: in pace, luminosity, colour and dust, and in what is known of it."""
        redshift, mwebv = self.redshift, self.mwebv if self.mwebv >= 0 else random.exponential(0.05)
        colour = np.log(self.lengths / 6000)[points.band]
        dust = random.exponential(0.07) * (random.random() < 0.25)
        gain = random.lognormal(0, 0.08) * np.exp(
            random.normal(0, 0.15) * colour - dust * (2.4 - 3.0 * colour)
        )
        # A faint AGN is a nearby one, and a star can be given the redshift of a galaxy behind it.
        if self.label not in EVENTS and random.random() < (0.6 if self.label == "AGN" else 0.2):
            redshift = _log_uniform(random, 0.02, 0.4)
            peak_mag = random.uniform(-22, -16) + distance_modulus(np.array(redshift))
            gain = gain * flux_of(peak_mag) / np.abs(points.flux).max()
        elif self.label in (*GALACTIC, "NONE"):
            redshift = np.nan
        if random.random() < 0.08:
            redshift *= random.lognormal(0, 0.25)
        time = points.time * random.lognormal(0, 0.04)
        return _Observed(
            _Points(points.band, time, points.flux * gain, points.error * gain),
            is_limit,
            np.nan if random.random() < _NO_REDSHIFT else redshift,
            np.nan if random.random() < _NO_REDDENING else mwebv,
        )


def _thinned(points: _Points, random: Random) -> _Points:
    """One point a night in each band at most, on nights that are on average at least some days apart."""
    if not len(points.time):
        return points
    night = np.floor(points.time + 0.5).astype(int)
    points = points.take(np.unique(night * 100 + points.band, return_index=True)[1])
    nights, which = np.unique(np.floor(points.time + 0.5), return_inverse=True)
    own_gap = np.median(np.diff(nights)) if len(nights) > 1 else np.inf
    visited = random.random(len(nights)) < own_gap / _log_uniform(random, 0.7, 6)
    # A survey of many bands takes only some of them on a night.
    share = random.uniform(0.45 if len(np.unique(points.band)) > 2 else 0.8, 1.2)
    return points.take(visited[which] & (random.random(len(which)) < share))


def _flawed(points: _Points, random: Random) -> _Points:
    """With the faults of photometry from many hands: offsets between bands, understated errors, outliers."""
    if random.random() < 0.6:
        return points
    offsets = random.normal(0, 0.06, points.band.max() + 1)[points.band]
    scatter = _log_uniform(random, 0.01, 0.12) * random.standard_t(3, len(offsets))
    return points._replace(flux=points.flux * np.exp(offsets + np.clip(scatter, -0.8, 0.8)))


def _noisier(points: _Points, noise: float, random: Random) -> _Points:
    error = np.maximum(points.error, noise * random.lognormal(0, 0.35, len(points.time)))
    added = np.sqrt(error**2 - points.error**2) * random.standard_normal(len(error))
    return points._replace(flux=points.flux + added, error=error)


def _assembled(curves: LightCurves, made: list[_Observed], parents: np.ndarray) -> LightCurves:
    parts, is_limit, redshift, mwebv = zip(*made, strict=True)
    band, time, flux, error = map(np.concatenate, zip(*parts, strict=True))
    runs = np.repeat(np.arange(len(made)), [len(part.time) for part in parts]) * len(curves.bands) + band
    order = np.lexsort((time, runs))
    bounds, points = (order[np.concatenate(is_limit)[order] == wanted] for wanted in (True, False))

    def offsets(rows: np.ndarray) -> np.ndarray:
        return offsets_from(np.bincount(runs[rows], minlength=len(made) * len(curves.bands)))

    copies = replace(
        curves,
        ids=curves.ids.gather(parents),
        offsets=offsets(points),
        time=time[points],
        value=flux[points],
        error=error[points],
        detected=None,
        photometry=Photometry("flux", curves.photometry.zero_point, difference=True),
        limits=UpperLimits(offsets(bounds), time[bounds], LIMIT_SIGMAS * error[bounds]) or None,
    )
    return with_metadata(copies, redshift=np.array(redshift), mwebv=np.array(mwebv))
