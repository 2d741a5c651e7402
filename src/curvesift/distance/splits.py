"""Dealing rows into folds."""

import numpy as np

Split = tuple[np.ndarray, np.ndarray]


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
