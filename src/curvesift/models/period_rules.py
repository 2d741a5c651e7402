"""What each class of star implies of its period, so that a class and its period agree."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from curvesift.models.feature_matrix import FeatureMatrix

# What a class makes of the wave that the search found.
AS_FOUND, ONE_WAVE, TWO_WAVES, IF_SECURE, NO_PERIOD = range(5)
# A period is secure below this false-alarm probability, and too weak to rest a class on above the second.
_SECURE, _WEAK = 1e-4, 0.1
_LIKELY, _SURELY = 0.5, 0.9
_PERIOD_COLUMNS = ("period", "period_err", "period_probability", "epoch", "amplitude")


@dataclass(frozen=True)
class PeriodRules:
    """For a model of the `variable` set. Each array has an entry for each class.

    Attributes
    ----------
    reading
        One of the five readings above.
    shortest, longest
        The periods that its members can have, in days. Unless it `needs_period`, only a secure one counts.
    needs_period
        Whether the class is known only by its period.
    constant
        Whether it is the class of stars that do not vary.
    """

    reading: np.ndarray
    shortest: np.ndarray
    longest: np.ndarray
    needs_period: np.ndarray
    constant: np.ndarray

    def _periods(self, catalogue: Mapping[str, np.ndarray]) -> np.ndarray:
        """Shape (objects, classes): the period that each object would have in each class."""
        found, *others = (catalogue[name][:, None] for name in ("period", "_single_period", "_double_period"))
        return np.select([self.reading == ONE_WAVE, self.reading == TWO_WAVES], others, found)

    def _outside(self, catalogue: Mapping[str, np.ndarray]) -> np.ndarray:
        periods = self._periods(catalogue)
        return (periods < self.shortest) | (periods > self.longest)

    def constrained(self, probabilities: np.ndarray, measured: FeatureMatrix) -> np.ndarray:
        """With an impossible class's share spread evenly: it is no evidence for any other."""
        secure = measured.catalogue["false_alarm"][:, None] < _SECURE
        possible = ~(
            (self._outside(measured.catalogue) & (secure | self.needs_period)) | (secure & self.constant)
        )
        kept = probabilities * possible
        return kept + possible * np.maximum(1 - kept.sum(axis=1, keepdims=True), 0) / possible.sum(
            axis=1, keepdims=True
        )

    def surely_constant(self, probabilities: np.ndarray) -> np.ndarray:
        """Such a star is no strange variable, however odd its noise."""
        return probabilities[:, self.constant].sum(axis=1) > _SURELY

    def doubtful(self, winners: np.ndarray, measured: FeatureMatrix) -> np.ndarray:
        return self.needs_period[winners] & ~(measured.catalogue["false_alarm"] < _WEAK)

    def catalogue(self, winners: np.ndarray, measured: FeatureMatrix) -> dict[str, np.ndarray]:
        """The catalogue, with each period, its error and its epoch as the object's class has them."""
        columns, reading = dict(measured.catalogue), self.reading[winners]
        own = np.arange(len(winners)), winners
        period, outside = self._periods(columns)[own], self._outside(columns)[own]
        factor = period / columns["period"]
        columns["period_err"] = columns["period_err"] * factor
        epochs = [columns["_epoch_of_maximum"], columns["_epoch_of_minimum"]]
        columns["epoch"] = np.select([reading == ONE_WAVE, reading == TWO_WAVES], epochs, columns["epoch"])
        columns["period"] = period
        # That chance is of the period that the search chose.
        columns["period_probability"] = np.where(
            np.abs(factor - 1) < 0.1, columns["period_probability"], np.nan
        )
        secure = (columns["false_alarm"] < _SECURE) & (measured.catalogue["period_probability"] > _LIKELY)
        none = outside | (reading == NO_PERIOD) | ((reading == IF_SECURE) & ~secure)
        return columns | {name: np.where(none, np.nan, columns[name]) for name in _PERIOD_COLUMNS}
