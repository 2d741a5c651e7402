"""The kind that averages boosted trees and a network, as the built-in models do."""

from dataclasses import dataclass

import numpy as np

from curvesift.distance.explanation import leading_pair
from curvesift.models.feature_matrix import TrainingRows
from curvesift.models.kinds.base import Evidence, FitOptions, Kind
from curvesift.models.kinds.boosted import Boosted
from curvesift.models.kinds.network import Network
from curvesift.models.kinds.trees import BoostedTrees


@dataclass(frozen=True)
class TreesAndNetwork:
    trees: BoostedTrees
    network: Network

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        """The mean of the two: where they disagree, as on an object unlike any in training, it is unsure."""
        return (self.trees.probabilities(X) + self.network.probabilities(X)) / 2


class Ensemble(Kind[TreesAndNetwork]):
    saved_as, settings = TreesAndNetwork, Boosted.settings
    learns_from_copies = branches_on_missing = True

    def fit(self, rows: TrainingRows, weights: np.ndarray, options: FitOptions) -> TreesAndNetwork:
        from curvesift.models.kinds.network_fit import fit_network

        network = fit_network(rows.measured.values, rows.codes, weights, rows.groups[rows.parents])
        return TreesAndNetwork(Boosted().fit(rows, weights, options), network)

    def importance(self, predictor: TreesAndNetwork, X: np.ndarray) -> np.ndarray:
        return predictor.trees.importance

    def evidence(self, predictor: TreesAndNetwork, row: np.ndarray, probabilities: np.ndarray) -> Evidence:
        trees = predictor.trees.sharpness * predictor.trees.contributions(row)[:, :-1]
        both = (trees + predictor.network.contributions(row)) / 2
        pair = leading_pair(probabilities, -both.sum(axis=1)[: len(probabilities)])
        return Evidence(pair, [both[code] for code in pair], both[pair[0]] - both[pair[1]])
