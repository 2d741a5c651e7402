"""Labelled, weighted training rows, in an order that depends only on their values; and their folds."""

from dataclasses import dataclass

import numpy as np

from curvesift._utils.jit import kernel, plain

Split = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Sample:
    """Rows `X` with class `codes` below `classes`, and positive `weights`."""

    X: np.ndarray
    codes: np.ndarray
    weights: np.ndarray
    classes: int

    def take(self, rows: np.ndarray) -> "Sample":
        return Sample(self.X[rows], self.codes[rows], self.weights[rows], self.classes)

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=self.classes)

    def totals(self) -> np.ndarray:
        """Each class's weight."""
        return np.bincount(self.codes, self.weights, self.classes)

    def shuffled(self, most: int | None = None) -> "Sample":
        """The distinct rows, by class and then in a scrambled order, with the weights of repeats summed.

        Whatever is fitted to the result cannot depend on the order of the rows, nor on whether a row was
        repeated or weighted. A class with over `most` rows is thinned to that many and keeps its weight.
        """
        keys = _hash_rows(plain(self.X).view(np.uint64))
        order = np.lexsort((keys, self.codes))
        keys, codes = keys[order], self.codes[order]
        starts = np.flatnonzero(np.r_[True, (keys[1:] != keys[:-1]) | (codes[1:] != codes[:-1])])
        weights = np.add.reduceat(self.weights[order], starts)
        order, codes = order[starts], codes[starts]
        if most is not None:
            kept = _places(codes) < most
            totals = np.bincount(codes, weights)
            order, codes, weights = order[kept], codes[kept], weights[kept]
            weights = weights * totals[codes] / np.bincount(codes, weights)[codes]
        return Sample(self.X[order], codes, weights, self.classes)

    def folds(self, count: int) -> list[Split]:
        """Stratified (training, held-out) indices of a shuffled sample. A class's only row stays in."""
        return splits(np.where(self.counts()[self.codes] > 1, np.arange(len(self.codes)) % count, -1))


def _places(sorted_codes: np.ndarray) -> np.ndarray:
    return np.arange(len(sorted_codes)) - np.searchsorted(sorted_codes, sorted_codes)


@kernel
def _hash_rows(bits: np.ndarray) -> np.ndarray:
    keys = np.empty(len(bits), dtype=np.uint64)
    odd, half = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)
    for row in range(len(bits)):
        key = np.uint64(0)
        for column in range(bits.shape[1]):
            mixed = (bits[row, column] ^ (bits[row, column] >> half)) * odd + np.uint64(column) * odd
            key += (mixed ^ (mixed >> half)) * odd
        keys[row] = key
    return keys


def stratified_folds(codes: np.ndarray, count: int, parents: np.ndarray | None = None) -> np.ndarray:
    """A fold for each row, with each class dealt evenly and rows of one parent kept together.

    Unlike scikit-learn's splitters it takes classes with fewer members than there are folds.
    """
    _, first, family = np.unique(
        np.arange(len(codes)) if parents is None else parents, return_index=True, return_inverse=True
    )
    shuffled = np.random.default_rng(0).permutation(len(first))
    folds = np.empty(len(first), np.int64)
    folds[shuffled[np.argsort(codes[first][shuffled], kind="stable")]] = np.arange(len(first)) % count
    return folds[family]


def splits(folds: np.ndarray) -> list[Split]:
    """The training and held-out rows of each fold. A row of fold −1 is never held out."""
    return [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in np.unique(folds[folds >= 0])]
