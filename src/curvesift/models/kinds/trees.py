"""Boosted trees once they are fitted. They predict without XGBoost, which takes a second to import."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from curvesift._utils.jit import kernel
from curvesift._utils.threads import openmp_threads, over_ranges
from curvesift.distance._core.calibration import softmax

_BLOCK = 128
_LARGEST = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class BoostedTrees:
    """Trees as flat arrays of splits, beside XGBoost's own form of them.

    Attributes
    ----------
    starts : ndarray of shape (trees + 1,)
        Where each tree's splits start, then the end. Tree `t` adds to the margin of class `t % classes`.
    feature, threshold, missing_right : ndarray of shape (splits,)
        A value at or above the threshold goes right. A tree's root is its first split.
    children, leaves : ndarray of shape (splits, 2)
        On the left and right: the next split's place in its tree, and 0; or 0, and the leaf's value.
    base : ndarray of shape (classes,)
        The margins before any tree.
    sharpness : float
        Probabilities are softmax(prior + sharpness × (margins − prior)).
    importance : ndarray of shape (features,)
        Each feature's share of the total gain.
    booster : bytes
        The model in XGBoost's UBJSON format.
    parameters
        XGBoost's settings, and the `rounds` that early stopping left.
    prior : ndarray of shape (classes,)
        The logarithm of each class's share of the training weight, less their mean.
    """

    starts: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    missing_right: np.ndarray
    children: np.ndarray
    leaves: np.ndarray
    base: np.ndarray
    sharpness: float
    importance: np.ndarray
    booster: bytes
    parameters: Mapping[str, float]
    prior: np.ndarray

    def margins(self, X: np.ndarray) -> np.ndarray:
        """The sum of the trees, of shape (rows, classes)."""
        rows, out = single_precision(X), np.tile(self.base, (len(X), 1))
        splits = self.starts, self.feature, self.threshold, self.missing_right, self.children, self.leaves
        over_ranges(lambda start, stop: _add_trees(rows[start:stop], splits, out[start:stop]), len(rows), 256)
        return out

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        """Shape (rows, classes)."""
        return softmax(self.prior + self.sharpness * (self.margins(X) - self.prior))

    def contributions(self, row: np.ndarray) -> np.ndarray:
        """XGBoost's own share of each feature in each class's margin, of shape (classes, features + 1).

        The last column is the margin expected of any object.
        """
        import xgboost

        matrix = xgboost.DMatrix(single_precision(row[None]), nthread=1)
        return _loaded(self.booster).predict(matrix, pred_contribs=True)[0].astype(np.float64)


@functools.lru_cache(1)
@openmp_threads()
def _loaded(booster: bytes) -> Any:
    """Loading takes longer than explaining a row, and one model usually explains many."""
    import xgboost

    return xgboost.Booster({"nthread": 1}, model_file=bytearray(booster))


def single_precision(X: np.ndarray) -> np.ndarray:
    """The features as trees see them. Values too large for float32 stay finite."""
    return np.ascontiguousarray(np.clip(X, -_LARGEST, _LARGEST), dtype=np.float32)


@kernel
def _add_trees(rows: np.ndarray, splits: tuple[np.ndarray, ...], out: np.ndarray) -> None:
    """Each split, from the last to the root, picks one side's value for a whole block of rows at once.

    That is more steps than each row's own path has, but they take no branch and fill whole vectors.
    """
    starts, feature, threshold, missing_right, children, leaves = splits
    largest = 0
    for tree in range(len(starts) - 1):
        largest = max(largest, starts[tree + 1] - starts[tree])
    columns, values = (
        np.empty((rows.shape[1], _BLOCK), np.float32),
        np.zeros((largest + 1, _BLOCK), np.float32),
    )
    totals, spare = np.empty((out.shape[1], _BLOCK)), np.uint32(largest)
    for first in range(0, len(rows), _BLOCK):
        count = min(_BLOCK, len(rows) - first)
        for i in range(count):
            for column in range(len(columns)):
                columns[column, i] = rows[first + i, column]
        totals.fill(0)
        for tree in range(len(starts) - 1):
            for place in range(starts[tree + 1] - starts[tree] - 1, -1, -1):
                split, own = np.uint64(starts[tree] + place), np.uint64(place)
                column, limit, missing = feature[split], threshold[split], missing_right[split]
                left, right = children[split, 0], children[split, 1]
                # A leaf's side reads a spare row: reading the row being written would stop the vectors.
                left_row, right_row = left if left else spare, right if right else spare
                left_leaf, right_leaf = leaves[split, 0], leaves[split, 1]
                for i in range(count):
                    x, lower, upper = columns[column, i], values[left_row, i], values[right_row, i]
                    lower, upper = lower if left else left_leaf, upper if right else right_leaf
                    values[own, i] = upper if (x >= limit) | (np.isnan(x) & missing) else lower
            code = tree % len(totals)
            for i in range(count):
                totals[code, i] += values[0, i]
        for i in range(count):
            for code in range(len(totals)):
                out[first + i, code] += totals[code, i]
