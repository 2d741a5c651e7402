"""Copies of training objects as a fainter survey, or the same one on another night, would see them."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from curvesift._utils.progress import track
from curvesift._utils.ragged import offsets_from
from curvesift.analysis.observing_conditions import Conditions, SurveyConditions, conditions_of
from curvesift.curves import LightCurves
from curvesift.features.cosmology import HOST_COLUMNS, distance_modulus, host_distance_modulus
from curvesift.features.event_window import band_colours, find_events
from curvesift.features.transient.gaussian_process import colour_basis, mean_terms, smooth

# Brightening magnifies the noise that is already there, and a larger stretch would need bluer bands.
_MOST_BRIGHTENING, _MOST_STRETCH = 0.3, 1.5
_MILD_DIMMING = 0.8
_MILD_DROPPED_SHARE = 0.3
_GAP_CHANCE, _GAP_DAYS, _GAP_EDGE_DAYS = 0.3, 150.0, 25.0
# A photometric redshift is usually much closer than its stated error, and now and then further.
_OUTLIER_CHANCE, _CORE_SHARE = 0.15, 0.3
_COVERED_DAYS = 10.0
_ATTEMPTS = 4
# An early copy ends between these days after the first detection, with two points of this significance.
_EARLY_DAYS, _EARLY_SIGMAS = (1.5, 40.0), 3.0

_REDSHIFTS = np.geomspace(1e-4, 12, 400)
# The magnitude of a source with a flat spectrum at each of those redshifts, less a constant.
_FADING = distance_modulus(_REDSHIFTS) - 2.5 * np.log10(1 + _REDSHIFTS)


class Augmented(NamedTuple):
    """The copies, in flux and with their parents' ids, and the position of each one's parent."""

    curves: LightCurves
    parents: np.ndarray


class _Copy(NamedTuple):
    band: np.ndarray
    time: np.ndarray
    flux: np.ndarray
    error: np.ndarray
    detected: np.ndarray
    host: tuple[float, ...]
    end: float = np.inf


def augment(
    curves: LightCurves,
    copies: int | Sequence[int] | np.ndarray,
    *,
    like: LightCurves | None = None,
    early: float = 0.0,
    seed: int = 0,
) -> Augmented:
    """Make copies of each object that are more distant, noisier and less well sampled.

    Parameters
    ----------
    curves
        The parents. One with a positive redshift moves to another; any other is only dimmed.
    copies
        How many to make of each, or of each in turn. A copy too faint to be detected is tried again
        and in the end left out, so a faint parent may get fewer.
    like
        Unlabelled curves. Each copy takes the noise, number of points and signal-to-noise of one of them,
        and their metadata sets a floor on its redshift error. Without it, copies differ only mildly.
    early
        The share of the copies that are cut off at a random age, as alerts are. With `like`, an object's
        first copy is whole.
    seed
        An object's copies depend on this, its id and `like`, and not on the other objects.
    """
    curves = curves.as_fluxes()
    survey = None if like is None else SurveyConditions.of(like, curves)
    hosts = np.column_stack([curves.metadata_values(name) for name in HOST_COLUMNS])
    hosts[:, HOST_COLUMNS.index("distmod")] = host_distance_modulus(curves)
    made, parents = [], []
    with track("Augmenting", len(curves)) as advance:
        for index, count in enumerate(np.broadcast_to(copies, len(curves))):
            curve = curves.slice(index, index + 1)
            if count and len(curve.time):
                parent = _Parent(curve, hosts[index])
                random = np.random.default_rng([seed, zlib.crc32(str(curve.ids[0]).encode())])
                cut = (random.random(count) < early) & (np.arange(count) >= (like is not None))
                new = [copy for is_cut in cut if (copy := parent.detected_copy(survey, is_cut, random))]
                made += new
                parents += [index] * len(new)
            advance(1)
    positions = np.array(parents, dtype=np.int64)
    return Augmented(_assembled(curves, made, positions), positions)


class _Parent:
    """One object, with the smooth model that carries it to another redshift."""

    def __init__(self, curve: LightCurves, host: np.ndarray) -> None:
        self.curve, self.host = curve, host
        self.band = curve.point_bands()
        self.snr = np.abs(curve.value) / curve.error
        self.own = conditions_of(curve, 0)
        self.events = find_events(curve, np.inf, np.inf)
        self.anchor = np.nan_to_num(self.events.anchor[0])
        self.can_move = host[0] > 0 and len(self.events.time) == len(curve.time)
        if self.can_move:
            self.smoothed, self.colour = smooth(self.events), band_colours(curve)[0, self.band]
            self.order = np.argsort(curve.time, kind="stable")
            self.residual = curve.value - self._model(1.0)

    def _model(self, stretch: float) -> np.ndarray:
        """The smooth flux at the object's own times and bands, with time and wavelength stretched."""
        days = (self.curve.time[self.order] - self.anchor) / stretch
        terms = mean_terms(self.events, self.smoothed, np.array([0, len(days)]), days)
        flux = np.empty(len(days))
        flux[self.order] = (terms * colour_basis(self.colour[self.order] - np.log(stretch))).sum(axis=1)
        return flux * self.events.scale[0]

    def _covered(self, stretch: float) -> np.ndarray:
        """The points that the stretch leaves near one of the parent's, where the model is no guess."""
        days, wanted = self.events.time, (self.curve.time - self.anchor) / stretch
        return np.searchsorted(days, wanted - _COVERED_DAYS) < np.searchsorted(days, wanted + _COVERED_DAYS)

    def detected_copy(
        self, survey: SurveyConditions | None, cut: bool, random: np.random.Generator
    ) -> _Copy | None:
        for _ in range(_ATTEMPTS):
            seen = self.own if survey is None else survey.draw(random)
            copy = self._copy(seen, random)
            if copy.detected.sum() >= seen.fewest_detections and len(copy.time) >= min(3, len(self.band)):
                return self._cut_off(copy, random) if cut else copy
        return None

    def _cut_off(self, copy: _Copy, random: np.random.Generator) -> _Copy:
        significant = np.abs(copy.flux) >= _EARLY_SIGMAS * copy.error
        times = np.sort(copy.time[significant & (copy.time >= self.anchor + self.events.first[0])])
        if len(times) < 2:
            return copy
        return copy._replace(end=max(times[0] + np.exp(random.uniform(*np.log(_EARLY_DAYS))), times[1]))

    def _copy(self, seen: Conditions, random: np.random.Generator) -> _Copy:
        curve = self.curve
        brightest = _MOST_BRIGHTENING
        if seen is self.own:
            error = curve.error
            keep = random.random(len(error)) > random.uniform(0, _MILD_DROPPED_SHARE)
            dimming = random.uniform(-_MOST_BRIGHTENING, _MILD_DIMMING)
        else:
            error = seen.draw_errors(self.band, random)
            keep = random.random(len(error)) * curve.counts[0, self.band] < seen.counts[self.band]
            signal = np.abs(curve.value) / np.hypot(error, curve.error / 2)
            dimming = 2.5 * np.log10(max(np.max(signal, where=keep, initial=0), 1e-3) / seen.best_snr)
            # A shallower survey's noise hides the parent's, so the copy can come that much nearer.
            brightest = max(brightest, 2.5 * np.log10(np.median(error / curve.error)))
        keep &= ~self._in_gap(random)

        dimming, stretch, host = self._moved(max(dimming, -brightest), seen, random)
        factor = 10 ** (-0.4 * dimming)
        flux, inherited = factor * curve.value, factor * curve.error
        error = np.maximum(error, inherited)
        if self.can_move:
            model = self._model(stretch)
            flux = factor * (model + self.residual)
            keep &= self._covered(stretch) | (factor * np.abs(model) < error)
        snr = np.abs(flux) / error
        flux = flux + error * np.sqrt(1 - (inherited / error) ** 2) * random.standard_normal(len(flux))
        if curve.detected is None:
            detected = np.abs(flux) >= seen.detection_snr * error
        else:
            detected = self._flags(curve.detected, snr, seen, random)
        keep &= flux >= seen.lowest_snr * error
        return _Copy(self.band[keep], curve.time[keep], flux[keep], error[keep], detected[keep], host)

    def _in_gap(self, random: np.random.Generator) -> np.ndarray:
        """The points lost to a season that starts late or ends early."""
        edge = random.normal(_GAP_EDGE_DAYS / 2, _GAP_EDGE_DAYS)
        days = random.choice((-1, 1)) * (self.curve.time - self.anchor) - edge
        return (days > 0) & (days < _GAP_DAYS * random.random()) & (random.random() < _GAP_CHANCE)

    def _moved(
        self, dimming: float, seen: Conditions, random: np.random.Generator
    ) -> tuple[float, float, tuple[float, ...]]:
        """The dimming that is possible, the stretch that comes with it, and the host as then measured."""
        redshift, error, modulus, mwebv = self.host
        mwebv *= random.lognormal(0, 0.2)
        if not redshift > 0:
            return dimming, 1.0, (redshift, error, modulus + dimming, mwebv)
        fading = np.interp(redshift, _REDSHIFTS, _FADING)
        moved = min(np.interp(fading + dimming, _FADING, _REDSHIFTS), _MOST_STRETCH * (1 + redshift) - 1)
        stated = np.fmax(error, seen.redshift_err)
        added = np.nan_to_num(stated)
        added *= 1.0 if random.random() < _OUTLIER_CHANCE else _CORE_SHARE
        measured = max(abs(moved + added * random.standard_normal()), moved / 4)
        before, after = distance_modulus(np.array([redshift, measured]))
        dimming = np.interp(moved, _REDSHIFTS, _FADING) - fading
        return dimming, (1 + moved) / (1 + redshift), (measured, stated, modulus + after - before, mwebv)

    def _flags(
        self, flags: np.ndarray, snr: np.ndarray, seen: Conditions, random: np.random.Generator
    ) -> np.ndarray:
        """Detections at these signal-to-noise ratios, changing as few of the parent's flags as may be."""
        before = self.own.detection_chance(self.snr)
        draw = random.random(len(snr))
        luck = np.where(flags, draw * before, before + draw * (1 - before))
        return (luck < seen.detection_chance(snr)) | (flags & (snr >= self.snr))


def _assembled(curves: LightCurves, made: Sequence[_Copy], parents: np.ndarray) -> LightCurves:
    if not made:
        return curves.take([])
    band, time, flux, error, detected, hosts, ends = zip(*made, strict=True)
    alike = curves.take(parents)
    metadata = dict(alike.metadata)
    metadata |= {
        name: pl.Series(values)
        for name, values in zip(HOST_COLUMNS, np.array(hosts).T, strict=True)
        if name in metadata
    }
    copies = replace(
        alike,
        offsets=offsets_from(np.concatenate([np.bincount(b, minlength=len(curves.bands)) for b in band])),
        time=np.concatenate(time),
        value=np.concatenate(flux),
        error=np.concatenate(error),
        detected=None if curves.detected is None else np.concatenate(detected),
        metadata=metadata,
        dropped={},
    )
    return copies.until(np.array(ends))
