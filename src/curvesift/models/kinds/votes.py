"""A forest of scikit-learn's as flat arrays, which can be saved without a pickle."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from curvesift._utils.jit import kernel
from curvesift._utils.ragged import offsets_from
from curvesift._utils.threads import over_ranges
from curvesift.models.kinds.trees import single_precision


@dataclass(frozen=True)
class VotingTrees:
    """Each array but `starts` has an entry for each node. A node's left child follows it.

    Attributes
    ----------
    starts
        Where each tree's nodes start, then the end.
    feature
        What a split looks at; at a leaf, −1 less the class that it votes for.
    threshold, missing_left, right
        A value up to the threshold goes left; any other goes so many nodes on.
    """

    starts: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    missing_left: np.ndarray
    right: np.ndarray

    @classmethod
    def of(cls, forest: Any) -> Self:
        trees = [one.tree_ for one in forest.estimators_]
        nodes = [
            (
                np.where(tree.feature < 0, -1 - tree.value[:, 0].argmax(axis=1), tree.feature).astype(
                    np.int32
                ),
                tree.threshold,
                tree.missing_go_to_left.astype(bool),
                np.maximum(tree.children_right - np.arange(tree.node_count), 0).astype(np.int32),
            )
            for tree in trees
        ]
        return cls(
            offsets_from(np.array([tree.node_count for tree in trees])),
            *map(np.concatenate, zip(*nodes, strict=True)),
        )

    def shares(self, X: np.ndarray, classes: int) -> np.ndarray:
        """Each class's share of the votes, of shape (rows, classes)."""
        rows, votes = single_precision(X), np.zeros((len(X), classes))
        nodes = self.starts, self.feature, self.threshold, self.missing_left, self.right
        over_ranges(lambda start, stop: _vote(rows[start:stop], nodes, votes[start:stop]), len(rows), 256)
        return votes / (len(self.starts) - 1)


@kernel
def _vote(rows: np.ndarray, nodes: tuple[np.ndarray, ...], votes: np.ndarray) -> None:
    starts, feature, threshold, missing_left, right = nodes
    for root in starts[:-1]:
        for row in range(len(rows)):
            node = root
            while feature[node] >= 0:
                value = rows[row, feature[node]]
                node += (
                    1 if value <= threshold[node] or (np.isnan(value) and missing_left[node]) else right[node]
                )
            votes[row, -1 - feature[node]] += 1
