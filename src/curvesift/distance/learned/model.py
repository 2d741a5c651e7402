"""The learned classifier once it is fitted: prototypes, each a short sum of per-feature terms."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from curvesift._utils.jit import kernel, plain
from curvesift._utils.threads import over_ranges
from curvesift.distance._core.calibration import softmax
from curvesift.distance._core.ranks import to_ranks, wrapped
from curvesift.distance.explanation import ClassAccount, Explanation, leading_pair
from curvesift.distance.learned.sgd import offset, term
from curvesift.distance.metrics import as_rows


@dataclass(frozen=True)
class Terms:
    """The terms of every prototype. Each array has an entry for each term.

    A term is `above` · (rank − centre) for a rank over its centre, `below` · (centre − rank) for one under
    it, and `missing` when there is no value.
    """

    prototypes: np.ndarray
    columns: np.ndarray
    centres: np.ndarray
    above: np.ndarray
    below: np.ndarray
    missing: np.ndarray

    def sums(self, ranks: np.ndarray, circular: np.ndarray, slots: np.ndarray, count: int) -> np.ndarray:
        """For each row of ranks, `count` totals: term t is added to total `slots[t]`."""
        out = np.zeros((len(ranks), count))
        numbers = np.array([self.centres, self.above, self.below, self.missing], dtype=np.float64)
        _add_terms(ranks, plain(slots), plain(self.columns), circular[self.columns], numbers, out)
        return out


@dataclass(frozen=True)
class LearnedModel:
    """A class's distance is that of its nearest prototype, and probabilities go as prior · exp(−distance).

    Attributes
    ----------
    knots : ndarray of shape (features, knots)
        The values at evenly spaced ranks.
    circular : ndarray of shape (features,)
        Which features are angles.
    owners : ndarray of shape (prototypes,)
        Each prototype's class, in rising order.
    terms : Terms
    low, high : ndarray of shape (prototypes, features)
        The 16th and 84th percentiles of the training rows that each prototype stands for.
    priors : ndarray of shape (classes,)
        The classes' weighted shares of the training rows.
    """

    knots: np.ndarray
    circular: np.ndarray
    owners: np.ndarray
    terms: Terms
    low: np.ndarray
    high: np.ndarray
    priors: np.ndarray

    def class_features(self) -> list[np.ndarray]:
        """For each class, the indices of the features that its distance uses."""
        codes = self.owners[self.terms.prototypes]
        return [np.unique(self.terms.columns[codes == code]) for code in range(len(self.priors))]

    def distances(self, X: ArrayLike) -> np.ndarray:
        """Shape (rows, classes). A row with none of the features that the model uses is NaN."""
        rows = as_rows(X, len(self.knots))
        out = np.empty((len(rows), len(self.priors)))
        used = np.unique(self.terms.columns)

        def run(start: int, stop: int) -> None:
            ranks = self._ranks(rows[start:stop])
            out[start:stop] = class_minima(self._prototype_distances(ranks), self.owners)
            out[start:stop][np.isnan(ranks[:, used]).all(axis=1)] = np.nan

        over_ranges(run, len(rows), 1024)
        return out

    def probabilities(self, X: ArrayLike) -> np.ndarray:
        """Shape (rows, classes). A row with none of the features that the model uses is NaN."""
        return softmax(np.log(self.priors) - self.distances(X))

    def explain(self, row: ArrayLike, pair: tuple[int, int] | None = None) -> Explanation:
        """Set one row against the nearest prototypes of a `pair` of classes, by default its likeliest two."""
        values = as_rows(np.reshape(row, (1, -1)), len(self.knots))
        probabilities, distances = self.probabilities(values)[0], self.distances(values)[0]
        ranks, terms = self._ranks(values), self.terms
        nearness = self._prototype_distances(ranks)[0]
        slots = terms.prototypes * len(self.knots) + terms.columns
        shares = terms.sums(ranks, self.circular, slots, self.low.size).reshape(self.low.shape)

        def account(code: int) -> ClassAccount:
            best = np.where(self.owners == code, nearness, np.inf).argmin()
            return ClassAccount(
                code, probabilities[code], distances[code], self.low[best], self.high[best], shares[best]
            )

        first, second = pair or leading_pair(probabilities, distances)
        return Explanation(values[0], account(first), account(second))

    def _ranks(self, rows: np.ndarray) -> np.ndarray:
        return to_ranks(wrapped(rows, self.circular), self.knots)

    def _prototype_distances(self, ranks: np.ndarray) -> np.ndarray:
        return self.terms.sums(ranks, self.circular, self.terms.prototypes, len(self.owners))


def class_minima(distances: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """From distances to prototypes, the least for each class."""
    return np.minimum.reduceat(distances, np.searchsorted(owners, np.arange(owners[-1] + 1)), axis=1)


@kernel
def _add_terms(
    ranks: np.ndarray,
    slots: np.ndarray,
    columns: np.ndarray,
    circular: np.ndarray,
    numbers: np.ndarray,
    out: np.ndarray,
) -> None:
    for row in range(len(ranks)):
        for t in range(len(columns)):
            gap = offset(np.float64(ranks[row, columns[t]]), numbers[0, t], circular[t])
            out[row, slots[t]] += term(gap, numbers[1, t], numbers[2, t], numbers[3, t])
