"""Fitting the learned classifier: start prototypes, descend, prune, and choose how hard to penalise."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from curvesift._utils.threads import parallel_map
from curvesift.distance._core.calibration import fit_sharpness
from curvesift.distance._core.kmeans import split
from curvesift.distance._core.ranks import middle_ranks, rank_knots, to_ranks, typical_range, wrapped
from curvesift.distance._core.sample import Sample
from curvesift.distance.learned.model import LearnedModel, Terms, class_minima
from curvesift.distance.learned.sgd import ABOVE, BATCH, BELOW, CENTRE, descend, neutral_terms

# From mild to strict: the penalty on weights (times √rows), and the share of values hidden at random.
_STRENGTHS = [(0.003, 0.15), (0.012, 0.3), (0.035, 0.35)]
_RATE = 0.06
# A fit takes this many steps times √rows.
_STEPS = 10
_FIRST_ROOT = 0.8
_KNOTS = 65
_ROWS_A_PROTOTYPE = 80
_MOST_ROWS_A_CLASS = 50_000
_FOLDS = 4
_ENOUGH_HELD_OUT = 3000
# A term that never adds this much to a distance is dropped.
_NEGLIGIBLE = 0.1


def learn(
    sample: Sample, circular: np.ndarray, max_features: int, max_prototypes: int, seed: int
) -> LearnedModel:
    """Fit a model. Rows held out by folds choose the strength of the penalty and calibrate the distances."""
    priors = sample.totals() / sample.weights.sum()
    sample = replace(sample, X=wrapped(sample.X, circular)).shuffled(_MOST_ROWS_A_CLASS)
    # Classes are drawn in proportion to √size, so that rare ones are seen but not learned by heart.
    # The loss allows for these shares, which leaves the distances free of any prior.
    shares = np.sqrt(sample.counts()) / np.sqrt(sample.counts()).sum()
    weights = sample.weights * (shares / sample.totals())[sample.codes]
    thinned = slice(None, None, 1 + len(weights) // 20_000)
    knots = rank_knots(sample.X[thinned], weights[thinned], _KNOTS)
    ranked = Sample(to_ranks(sample.X, knots), sample.codes, weights, sample.classes)

    def start(part: Sample) -> _Learner:
        return _Learner(part, circular, max_features, max_prototypes, np.random.default_rng(seed))

    def held_out(fold: tuple[np.ndarray, np.ndarray]) -> list[np.ndarray]:
        learner, ranks = start(ranked.take(fold[0])), ranked.X[fold[1]]
        return [class_minima(learner.distances(ranks), learner.owners) for _ in learner.path()]

    folds = ranked.folds(_FOLDS)[: -(-_ENOUGH_HELD_OUT * _FOLDS // len(weights))]
    strength, sharpness = 0, 1.0
    if folds:
        held = np.concatenate([rows for _, rows in folds])
        fits = [
            fit_sharpness(np.vstack(distances), ranked.codes[held], weights[held], np.log(shares))
            for distances in zip(*parallel_map(held_out, folds), strict=True)
        ]
        strength = int(np.argmin([loss for _, loss in fits]))
        sharpness = fits[strength][0]
    learner = start(ranked)
    list(islice(learner.path(), strength + 1))
    members = learner.keep_prototypes_in_use()
    low, high = np.stack([typical_range(sample.X[rows], circular) for rows in members], axis=1)
    return LearnedModel(knots, circular, learner.owners, learner.terms(sharpness), low, high, priors)


class _Learner:
    """The prototypes of one sample of ranks, while they are being fitted."""

    def __init__(
        self,
        sample: Sample,
        circular: np.ndarray,
        max_features: int,
        max_prototypes: int,
        random: np.random.Generator,
    ) -> None:
        self.sample, self.circular, self.max_features, self.random = sample, circular, max_features, random
        # Gaps are filled from the row's own class, and each batch then borrows the gaps of random rows.
        # The model learns to do without values, but cannot learn whose values tend to be missing.
        self.filled = _filled(sample, random)
        self.blanks = sample.X * np.float32(0)
        owners, centres = [], []
        for code in range(sample.classes):
            points = self.filled[sample.codes == code][:2000]
            groups = split(points, min(len(points) // _ROWS_A_PROTOTYPE, max_prototypes), random)
            for group in range(groups.max() + 1):
                owners.append(code)
                centres.append(middle_ranks(points[groups == group], circular))
        self.owners = np.array(owners)
        varying = np.fmax.reduce(sample.X, axis=0) > np.fmin.reduce(sample.X, axis=0)
        used = np.flatnonzero(varying) if varying.any() else np.arange(len(varying))
        self.prototypes, self.columns = (
            np.repeat(np.arange(len(owners)), len(used)),
            np.tile(used, len(owners)),
        )
        self.parameters = np.full((3, len(self.columns)), _FIRST_ROOT, dtype=np.float32)
        self.parameters[CENTRE] = np.nan_to_num(np.array(centres)[:, used].ravel(), nan=0.5)

    def path(self) -> Iterator[None]:
        """Pause at the fit for each strength in turn. Each starts from the one before, and is sparser."""
        for length, slack in ((0.25, 4), (0.15, 2)):
            self._descend(length, _STRENGTHS[0], _RATE)
            self._prune(slack)
        for strength in _STRENGTHS:
            self._descend(0.15, strength, _RATE)
            self._prune(1)
            self._descend(0.45, strength, _RATE / 50)
            self._prune(1)
            yield

    def terms(self, sharpness: float = 1.0) -> Terms:
        neutral = np.empty_like(self.parameters)
        neutral_terms(self.parameters, self.circular[self.columns], neutral)
        above, below = sharpness * self.parameters[[ABOVE, BELOW]] ** 2
        return Terms(
            self.prototypes, self.columns, self.parameters[CENTRE], above, below, sharpness * neutral[CENTRE]
        )

    def distances(self, ranks: np.ndarray) -> np.ndarray:
        """To each prototype."""
        return self.terms().sums(ranks, self.circular, self.prototypes, len(self.owners))

    def keep_prototypes_in_use(self) -> list[np.ndarray]:
        """Drop the prototypes that are nearest to no row of their class, and give the rows of the rest."""
        own = self.owners == self.sample.codes[:, None]
        chosen = np.where(own, self.distances(self.sample.X), np.inf).argmin(axis=1)
        kept = np.unique(chosen)
        self._keep_terms(np.isin(self.prototypes, kept))
        return [np.flatnonzero(chosen == prototype) for prototype in kept]

    def _descend(self, length: float, strength: tuple[float, float], last_rate: float) -> None:
        sample, (penalty, hide) = self.sample, strength
        steps = int(length * _STEPS * np.sqrt(max(len(sample.X), 400)))
        # Evenly spaced draws visit each row as often as its weight says, to within one.
        reached = np.cumsum(sample.weights)
        rows = np.searchsorted(reached, (np.arange(steps * BATCH) + 0.5) * (reached[-1] / (steps * BATCH)))
        batches = np.stack([self.random.permutation(rows).reshape(steps, BATCH) for _ in range(2)], axis=1)
        used, columns = np.unique(self.columns, return_inverse=True)
        hidden = np.where(self.random.random(4096 + len(used)) < hide, np.nan, 0).astype(np.float32)
        descend(
            self.filled.take(used, axis=1),
            self.blanks.take(used, axis=1),
            sample.codes,
            batches,
            hidden,
            self.owners,
            np.log(sample.totals()),
            self.prototypes,
            columns,
            self.circular[self.columns],
            self.parameters,
            np.linspace(_RATE, last_rate, steps),
            penalty / np.sqrt(len(sample.X)),
        )

    def _prune(self, slack: int) -> None:
        """Keep up to `slack` · `max_features` features a class, less negligible terms."""
        above, below, centres = self.parameters
        sizes = above**2 * (1 - centres) + below**2 * centres
        slots = (self.owners[self.prototypes], self.columns)
        totals = np.zeros((self.sample.classes, len(self.circular)))
        np.add.at(totals, slots, sizes)
        places = (-totals).argsort(axis=1, kind="stable").argsort(axis=1)
        sizes = np.where(places[slots] < slack * self.max_features, sizes, np.nan)
        largest = np.full(len(self.owners), np.nan)
        np.fmax.at(largest, self.prototypes, sizes)
        self._keep_terms(sizes >= np.minimum(_NEGLIGIBLE / slack, largest[self.prototypes]))

    def _keep_terms(self, kept: np.ndarray) -> None:
        """A prototype left with no term would be at no distance from any row, so it goes too."""
        left, self.prototypes = np.unique(self.prototypes[kept], return_inverse=True)
        self.owners, self.columns = self.owners[left], self.columns[kept]
        self.parameters = np.ascontiguousarray(self.parameters[:, kept])


def _filled(sample: Sample, random: np.random.Generator) -> np.ndarray:
    """The ranks with each gap filled by a random value of the same class, or any rank if it has too few."""
    filled = sample.X.copy()
    for code in range(sample.classes):
        rows = np.flatnonzero(sample.codes == code)
        ranks = filled[rows]
        places, columns = np.nonzero(np.isnan(ranks))
        if len(places):
            known = np.count_nonzero(~np.isnan(ranks), axis=0)[columns]
            draws = random.random(len(places))
            donors = np.sort(ranks, axis=0)[(draws * known).astype(np.int64), columns]
            filled[rows[places], columns] = np.where(known >= min(3, len(rows) / 2), donors, draws)
    return filled
