"""From a model's probabilities to each class's likelihood, so that they can be put under another prior."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from curvesift.distance._core.calibration import softmax

_FLOOR = 1e-6
# How firmly the correction is held near none; and the most objects and classes that it is fitted to.
_STIFFNESS, _MOST_OF_A_CLASS, _MOST_CLASSES = 6.0, 3000, 60


@dataclass(frozen=True)
class Likelihoods:
    """Log likelihoods are `log(probabilities) @ weights + bias`."""

    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def of_prior(cls, shares: np.ndarray) -> Self:
        """Taking the probabilities at their word, under these shares."""
        return cls(np.eye(len(shares)), -np.log(shares))

    @classmethod
    def fit(cls, probabilities: np.ndarray, codes: np.ndarray, shares: np.ndarray) -> "Likelihoods":
        """Corrected by out-of-fold probabilities: no classifier follows its prior exactly."""
        from scipy.optimize import minimize

        start, count = cls.of_prior(shares), len(shares)
        usable = ~np.isnan(probabilities[:, 0]) & (probabilities[np.arange(len(codes)), codes] > 0)
        rows = np.concatenate(
            [np.flatnonzero(usable & (codes == code))[:_MOST_OF_A_CLASS] for code in range(count)]
        )
        sizes = np.bincount(codes[rows], minlength=count)
        if count > _MOST_CLASSES or not sizes.all():
            return start
        logs, truth = _logs(probabilities[rows]), np.eye(count)[codes[rows]]

        def made(x: np.ndarray) -> Likelihoods:
            return cls(
                start.weights * (1 + x[0]) + x[1 + count :].reshape(count, count),
                start.bias + x[1 : 1 + count],
            )

        def loss(x: np.ndarray) -> tuple[float, np.ndarray]:
            fitted, held = made(x), np.r_[_STIFFNESS, np.ones(count), np.full(count * count, 10 * _STIFFNESS)]
            found = softmax(logs @ fitted.weights + fitted.bias + np.log(sizes))
            slopes = logs.T @ (found - truth)
            gradient = np.r_[np.trace(slopes), (found - truth).sum(axis=0), slopes.ravel()] + held * x
            return -np.log(found[truth > 0] + 1e-300).sum() + held @ x**2 / 2, gradient

        return made(
            minimize(
                loss, np.zeros(1 + count + count**2), jac=True, method="L-BFGS-B", options={"maxiter": 200}
            ).x
        )

    def of(self, probabilities: np.ndarray) -> np.ndarray:
        """Shape (objects, classes), with rows that sum to 1. A class that was ruled out stays so."""
        found = softmax(_logs(probabilities) @ self.weights + self.bias) * (probabilities > 0)
        return found / found.sum(axis=1, keepdims=True)


def _logs(probabilities: np.ndarray) -> np.ndarray:
    logs = np.log(probabilities + _FLOOR)
    return logs - logs.mean(axis=1, keepdims=True)
