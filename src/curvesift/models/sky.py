"""One model for any object: it sends each to `variables`, to `transients` or, in doubt, to both."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from curvesift.curves import REFERENCE_PREFIX, LightCurves
from curvesift.errors import InputError
from curvesift.features.extract import feature_set
from curvesift.models import file
from curvesift.models.answers import UNCERTAIN, Answers
from curvesift.models.feature_matrix import USABLE
from curvesift.models.inputs import Source, rows_of
from curvesift.models.likelihoods import Likelihoods
from curvesift.models.model import Model

PARTS, EVENT = ("variables", "transients"), "event"
_MEMBERS = {
    "periodic": "RRab RRc RRd CEP T2CEP DSCT BCEP GDOR EA EW TRANSIT ROT LPV STAR",
    "stochastic": "AGN YSO CV BE ACYG FLARE",
    "transient": "SNIa SNII SNIIn SNIbc SLSN TDE MICROLENS",
    "constant": "NONE",
}
FAMILY_OF = {name: family for family, names in _MEMBERS.items() for name in names.split()}
# A part with less than this share of an answer is not asked.
_NEGLIGIBLE = 0.02
# What a host's redshift does to the odds of an event; and the largest that a star's own motion could give.
_HOST_ODDS, _OF_A_STAR = 10.0, 0.002
# A few points show a change if their χ² is over this plus 3 for each, with this share added to their errors.
_CHANGE_CHI2, _STEADY_SCATTER = 16.0, 0.02


class _Share(NamedTuple):
    """One part's answers for some objects, and how much they count."""

    part: Model
    rows: np.ndarray
    weights: np.ndarray
    answers: Answers


def _may_be_new(curves: LightCurves) -> np.ndarray:
    """Whether anything sets these few points apart from those of a steady star, which most objects are."""
    fluxes, runs = curves.as_fluxes(), np.repeat(np.arange(curves.counts.size), curves.counts.ravel())
    weight = np.hypot(fluxes.error, _STEADY_SCATTER * fluxes.value) ** -2
    levels = np.bincount(runs, weight * fluxes.value)[runs] / np.bincount(runs, weight)[runs]
    chi2 = np.bincount(runs // len(curves.bands), weight * (fluxes.value - levels) ** 2, len(curves))
    new = (chi2 > _CHANGE_CHI2 + 3 * curves.sizes) | (curves.metadata_values("redshift") > _OF_A_STAR)
    if curves.limits:
        new[curves.limits.runs() // len(curves.bands)] = True
    if curves.photometry.difference:
        references = [curves.metadata_values(REFERENCE_PREFIX + band) for band in curves.bands]
        new |= ~np.isinf(references).all(axis=0)
    return new


@dataclass(frozen=True, repr=False)
class Sky(Model):
    """Its own classifier only tells events from stars, by their outlines. `parts` give the classes."""

    parts: tuple[Model, ...] = ()

    @property
    def classes(self) -> tuple[str, ...]:
        known = {name for part in self.parts for name in part.classes}
        return tuple(name for name in FAMILY_OF if name in known)

    @property
    def feature_sets(self) -> tuple[str, ...]:
        return tuple(name for part in self.parts for name in part.feature_sets)

    @property
    def summary(self) -> str:
        return " and ".join(part.summary for part in self.parts)

    @property
    def identity(self) -> str:
        return f"{self.name} {file.digest(self)}: {self.summary} features"

    @property
    def class_likelihoods(self) -> Likelihoods:
        shares, events = np.zeros(len(self.classes)), self.class_sizes[EVENT] / sum(self.class_sizes.values())
        for part, weight in zip(self.parts, (1 - events, events), strict=True):
            shares[self._columns(part)] += weight * np.exp(-part.class_likelihoods.bias)
        return Likelihoods.of_prior(shares / shares.sum())

    def searching(self, min_period: float | None, max_period: float | None) -> Self:
        parts = tuple(part.searching(min_period, max_period) for part in self.parts)
        return replace(self, parts=parts, inputs=replace(self.inputs, settings=parts[0].inputs.settings))

    def answer(self, source: Source) -> Answers:
        shares = list(self._shares(source))
        probabilities, leaders = self._mixed(shares, len(source))
        anomaly, status = np.full(len(source), np.nan), np.empty(len(source), object)
        catalogue = self._empty_catalogue(source)
        for at, share in enumerate(shares):
            own = leaders[share.rows] == at
            rows = share.rows[own]
            anomaly[rows], status[rows] = share.answers.anomaly[own], share.answers.status[own]
            for name in catalogue.keys() & share.answers.catalogue.keys():
                catalogue[name][rows] = share.answers.catalogue[name][own]
        status[(status == USABLE) & (probabilities.max(axis=1) < self.uncertain_below)] = UNCERTAIN
        return Answers(self.classes, probabilities, anomaly, status, catalogue, FAMILY_OF)

    def deciding(self, one: Source) -> Model:
        shares = list(self._shares(one, warn=False))
        return shares[self._mixed(shares, 1)[1][0]].part

    def _columns(self, part: Model) -> np.ndarray:
        classes = self.classes
        return np.array([classes.index(name) for name in part.classes])

    def _shares(self, source: Source, warn: bool = True) -> Iterator[_Share]:
        events = self._event_weights(source)
        for part, weights in zip(self.parts, (1 - events, events), strict=True):
            if len(rows := np.flatnonzero(weights)):
                own = source if len(rows) == len(source) else rows_of(source, rows)
                # Advice on redshifts is no use to one who has only stars.
                says = warn and (part is self.parts[0] or bool(weights.max() > 0.5))
                yield _Share(part, rows, weights[rows], part.answers(part.inputs.measure(own, warn=says)))

    def _event_weights(self, source: Source) -> np.ndarray:
        """The share of each object's answer that comes from `transients`."""
        stars, events = (part.inputs for part in self.parts)
        if isinstance(source, pl.DataFrame):
            for weight, inputs in enumerate((stars, events)):
                if set(inputs.names) <= set(source.columns):
                    return np.full(len(source), float(weight))
            raise InputError(
                "the input has no times with brightnesses, and is no table of the variable or the transient"
                " features: give light curves"
            )
        if source.as_total().photometry.difference:
            return np.ones(len(source))
        measured = self.inputs.measure(source, warn=False)
        chance = self.classifier.probabilities(measured)[:, self.classifier.classes.index(EVENT)]
        redshift = source.metadata_values("redshift")
        odds = np.select([redshift > _OF_A_STAR, redshift == 0], [_HOST_ODDS, 1 / _HOST_ODDS], 1.0)
        chance = chance * odds / (chance * odds + 1 - chance)
        weights = np.clip((chance - _NEGLIGIBLE) / (1 - 2 * _NEGLIGIBLE), 0, 1)
        # An object goes to the only part that has enough of its points.
        low, high = events.wavelength_range
        optical = [not (length < low or length > high) for length in source.wavelengths]
        enough = source.counts[:, optical].sum(axis=1) >= feature_set("transient").fewest_points
        if (short := np.isnan(weights)).any():
            weights[short] = _may_be_new(source)[short]
        return weights * enough

    def _mixed(self, shares: list[_Share], count: int) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities; and for each object, which of the shares gave most to its likeliest class."""
        given = np.zeros((len(shares), count, len(self.classes)))
        asked = np.zeros((len(shares), count))
        for at, share in enumerate(shares):
            weighted = share.weights[:, None] * np.nan_to_num(share.answers.probabilities)
            given[at][np.ix_(share.rows, self._columns(share.part))], asked[at, share.rows] = weighted, 1
        total = given.sum(axis=0)
        to_winner = given[:, np.arange(count), total.argmax(axis=1)]
        with np.errstate(invalid="ignore"):
            return total / total.sum(axis=1, keepdims=True), (to_winner + asked).argmax(axis=0)

    def _empty_catalogue(self, source: Source) -> dict[str, np.ndarray]:
        """Every part's columns, whichever parts these objects need."""
        if not isinstance(source, LightCurves):
            return {}
        names = [one.name for name in self.feature_sets for one in feature_set(name).catalogue(source.bands)]
        return {"points": source.sizes} | {
            name: np.full(len(source), np.nan) for name in ("ra", "dec", *names)
        }
