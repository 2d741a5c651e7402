"""Cross-validating the paper's classifier on many subsets of the features at once.

A class's centre and spread in one feature do not depend on the others, nor on the metric. So each fold is
fitted once, and every subset and metric is only a different walk over the same tiles.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from curvesift.distance._core.confusion import confusions, macro_f1
from curvesift.distance._core.metric_kernel import TILE
from curvesift.distance._core.sample import Sample, Split
from curvesift.distance.centroid.model import CentroidModel
from curvesift.distance.metrics import NO_CLASS, Metric, measure, nearest, tiled

_TILES_AT_ONCE = 8


@dataclass(frozen=True)
class Fold:
    """Held-out rows, and the centres of the classes `known` from the other rows."""

    held: np.ndarray
    tiles: np.ndarray
    codes: np.ndarray
    classes: int
    known: np.ndarray
    centres: np.ndarray
    scales: np.ndarray

    def predict(self, metric: Metric, subsets: np.ndarray) -> np.ndarray:
        """The class of each held-out row under each subset of columns, in the shape (subsets, rows)."""
        parts = [
            nearest(
                measure(
                    metric, self.tiles[start : start + _TILES_AT_ONCE], subsets, self.centres, self.scales
                )
            )
            for start in range(0, len(self.tiles), _TILES_AT_ONCE)
        ]
        found = (parts[0] if len(parts) == 1 else np.hstack(parts))[:, : len(self.codes)]
        return found if len(self.known) == self.classes else np.append(self.known, NO_CLASS)[found]

    def f1(self, metric: Metric, subsets: np.ndarray) -> np.ndarray:
        """The macro-F1 of each subset."""
        return macro_f1(confusions(self.codes, self.predict(metric, subsets), self.classes))

    def with_shuffled_copies(self, random: np.random.Generator) -> "Fold":
        """The fold with twice the columns: its own, and then the same in another order of the rows."""
        rows = self.tiles.transpose(0, 2, 1).reshape(len(self.tiles) * TILE, -1)[: len(self.codes)]
        tiles = tiled(np.hstack([rows, random.permuted(rows, axis=0)]))
        return replace(self, tiles=tiles, centres=np.tile(self.centres, 2), scales=np.tile(self.scales, 2))


def fit_folds(sample: Sample, splits: Iterable[Split], fit: Callable[[Sample], CentroidModel]) -> list[Fold]:
    """Fit a model to the training rows of each (training, held-out) pair of indices."""
    folds = []
    for training, held in splits:
        known, codes = np.unique(sample.codes[training], return_inverse=True)
        model = fit(Sample(sample.X[training], codes, sample.weights[training], len(known)))
        tiles = tiled(np.where(np.isnan(model.spreads[0]), np.nan, sample.X[held]))
        folds.append(
            Fold(held, tiles, sample.codes[held], sample.classes, known, model.centres, model.scales)
        )
    return folds


def permutation_drops(folds: list[Fold], metric: Metric, repeats: int, seed: int) -> np.ndarray:
    """How far macro-F1 falls when one feature is shuffled, in the shape (folds · repeats, features)."""
    random, width = np.random.default_rng(seed), folds[0].centres.shape[1]
    # The first subset is the intact table; each of the others swaps one column for its shuffled copy.
    subsets = np.arange(width) + width * np.eye(width + 1, width, k=-1, dtype=np.int64)
    scores = np.array(
        [fold.with_shuffled_copies(random).f1(metric, subsets) for fold in folds for _ in range(repeats)]
    )
    return scores[:, :1] - scores[:, 1:]


@dataclass(frozen=True)
class Importance:
    """Each feature's `mean` importance, and its standard deviation `std`."""

    mean: np.ndarray
    std: np.ndarray

    @classmethod
    def of(cls, trials: np.ndarray) -> "Importance":
        return cls(trials.mean(axis=0), trials.std(axis=0))
