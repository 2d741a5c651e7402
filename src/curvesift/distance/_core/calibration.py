"""From distances to probabilities."""

import numpy as np

_COLDEST, _HOTTEST = 1e-4, 1e4


def softmax(logits: np.ndarray) -> np.ndarray:
    """Probabilities along the last axis. A row of NaN stays so."""
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def fit_sharpness(
    distances: np.ndarray, codes: np.ndarray, weights: np.ndarray, bias: np.ndarray | float = 0.0
) -> tuple[float, float]:
    """The factor `b` for which softmax(bias − b · distances) has the least log loss, and that loss.

    As in Platt's scaling, each label is doubted by one part in the number of rows, so that classes that
    never overlapped in a small sample are not called certain.
    """
    count, classes = distances.shape
    weights = weights / weights.sum()
    targets = np.full(distances.shape, 1 / (count + 2) / classes)
    targets[np.arange(count), codes] += 1 - 1 / (count + 2)
    gaps = distances - distances.min(axis=1, keepdims=True)
    unit = weights @ gaps.mean(axis=1) or 1.0
    observed = weights @ (targets * gaps).sum(axis=1)
    # The loss is convex, and least where the expected distance equals the observed one.
    low, high = _COLDEST / unit, _HOTTEST / unit
    for _ in range(14):
        sharpness = np.sqrt(low * high)
        probabilities = softmax(bias - sharpness * gaps)
        expected = weights @ (probabilities * gaps).sum(axis=1)
        low, high = (sharpness, high) if expected > observed else (low, sharpness)
    loss = -weights @ (targets * np.log(np.maximum(probabilities, 1e-300))).sum(axis=1)
    return float(sharpness), float(loss)
