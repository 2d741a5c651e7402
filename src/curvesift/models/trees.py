"""Boosted trees once they are fitted. They predict without XGBoost, which takes a second to import."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from curvesift.compiled import kernel
from curvesift.distance.calibration import softmax
from curvesift.threads import openmp_threads, over_ranges

_BLOCK = 64
_LARGEST = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class BoostedTrees:
    """Trees as flat arrays of nodes, beside XGBoost's own form of them.

    Attributes
    ----------
    roots, depths : ndarray of shape (trees,)
        Tree `t` adds to the margin of class `t % classes`.
    feature, threshold, left, missing_right, leaf : ndarray of shape (nodes,)
        A value at or above the threshold goes to node `left + 1`. A leaf leads back to itself.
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

    roots: np.ndarray
    depths: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    missing_right: np.ndarray
    leaf: np.ndarray
    base: np.ndarray
    sharpness: float
    importance: np.ndarray
    booster: bytes
    parameters: Mapping[str, float] = field(default_factory=dict)
    prior: np.ndarray | float = 0.0

    def margins(self, X: np.ndarray) -> np.ndarray:
        """The sum of the trees, of shape (rows, classes)."""
        rows, out = single_precision(X), np.tile(self.base, (len(X), 1))
        nodes = (
            self.roots,
            self.depths,
            self.feature,
            self.threshold,
            self.left,
            self.missing_right,
            self.leaf,
        )
        over_ranges(lambda start, stop: _add_trees(rows[start:stop], *nodes, out[start:stop]), len(rows), 256)
        return out

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        """Shape (rows, classes)."""
        return softmax(self.prior + self.sharpness * (self.margins(X) - self.prior))

    def contributions(self, row: np.ndarray) -> np.ndarray:
        """XGBoost's own share of each feature in each class's margin, of shape (classes, features + 1).

        The last column is the margin expected of any object.
        """
        import xgboost

        with openmp_threads():
            booster = xgboost.Booster(model_file=bytearray(self.booster))
            matrix = xgboost.DMatrix(single_precision(row[None]))
            return booster.predict(matrix, pred_contribs=True)[0].astype(np.float64)


def single_precision(X: np.ndarray) -> np.ndarray:
    """The features as trees see them. Values too large for float32 stay finite."""
    return np.ascontiguousarray(np.clip(X, -_LARGEST, _LARGEST), dtype=np.float32)


@kernel
def _add_trees(
    rows: np.ndarray,
    roots: np.ndarray,
    depths: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    left: np.ndarray,
    missing_right: np.ndarray,
    leaf: np.ndarray,
    out: np.ndarray,
) -> None:
    # Many rows step down one tree together, so that no step waits for the one before it.
    nodes = np.empty(_BLOCK, np.uint32)
    for start in range(0, len(rows), _BLOCK):
        block, totals = rows[start : start + _BLOCK], out[start : start + _BLOCK]
        for tree in range(len(roots)):
            nodes[:] = roots[tree]
            for _ in range(depths[tree]):
                for i in range(len(block)):
                    node = nodes[i]
                    value = block[i, feature[node]]
                    nodes[i] = left[node] + (
                        (value >= threshold[node]) | (np.isnan(value) & missing_right[node])
                    )
            column = np.uint64(tree % out.shape[1])
            for i in range(len(block)):
                totals[i, column] += leaf[nodes[i]]
