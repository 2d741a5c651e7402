"""A small neural network on the features' ranks. Its smooth boundaries err in other places than trees do."""

from dataclasses import dataclass

import numpy as np

from curvesift._utils.jit import kernel
from curvesift._utils.threads import over_ranges
from curvesift.distance._core.calibration import softmax
from curvesift.distance._core.ranks import to_ranks

# Ranks are stretched towards their ends, where rare classes lie; this bounds by how much.
_MARGIN = 0.02
_PATH_STEPS = 32


def standard_ranks(X: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Each feature with a spread of about 1 about its median, which is where a missing one goes."""
    ranks = to_ranks(X, knots)
    return np.nan_to_num(np.log((ranks + _MARGIN) / (1 + _MARGIN - ranks)) / 1.5)


@dataclass(frozen=True)
class Network:
    """Layers of rectified units.

    Attributes
    ----------
    knots : ndarray of shape (features, knots)
        Each feature's quantiles in training.
    gaps : ndarray
        The features that were sometimes missing. Each has a second input that says so.
    weights, biases
        Of each layer, in single precision. The last gives log probabilities, but for a constant.
    """

    knots: np.ndarray
    gaps: np.ndarray
    weights: tuple[np.ndarray, ...]
    biases: tuple[np.ndarray, ...]

    def inputs(self, X: np.ndarray) -> np.ndarray:
        return np.hstack([standard_ranks(X, self.knots), ~np.isfinite(X[:, self.gaps])], dtype=np.float32)

    def layers(self, inputs: np.ndarray) -> list[np.ndarray]:
        """The output of each layer."""
        found = [np.ascontiguousarray(inputs), *(np.tile(bias, (len(inputs), 1)) for bias in self.biases)]

        def fill(start: int, stop: int) -> None:
            for at, weights in enumerate(self.weights):
                add_weighted(found[at][start:stop], weights, part := found[at + 1][start:stop])
                if at < len(self.weights) - 1:
                    np.maximum(part, 0, out=part)

        over_ranges(fill, len(inputs), 256)
        return found[1:]

    def margins(self, X: np.ndarray) -> np.ndarray:
        return self.layers(self.inputs(X))[-1].astype(np.float64)

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        return softmax(self.margins(X))

    def contributions(self, row: np.ndarray) -> np.ndarray:
        """Each feature's share in each margin, of shape (classes, features): its integrated gradient.

        The path starts from the median object.
        """
        inputs = self.inputs(row[None])
        hidden = self.layers(
            inputs * ((np.arange(_PATH_STEPS, dtype=np.float32)[:, None] + 0.5) / _PATH_STEPS)
        )
        slopes = self.weights[-1].T[None]
        for weights, output in zip(self.weights[-2::-1], hidden[-2::-1], strict=True):
            slopes = (slopes * (output > 0)[:, None]) @ weights.T
        shares, of_gaps = np.hsplit(slopes.mean(axis=0, dtype=np.float64) * inputs, [len(row)])
        shares[:, self.gaps] += of_gaps
        return shares


@kernel
def add_weighted(rows: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """Unlike BLAS, it rounds a row's sums in the same way in any batch."""
    for row in range(len(rows)):
        sums = out[row]
        for unit in range(rows.shape[1]):
            value, own = rows[row, unit], weights[unit]
            if value != 0:
                for to in range(len(sums)):
                    sums[to] += value * own[to]
