"""Splitting objects into folds."""

import numpy as np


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
