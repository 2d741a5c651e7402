"""Means, moments and correlations for kernels."""

import math

import numpy as np

from curvesift._utils.jit import kernel


@kernel(reorder=True)
def mean(values: np.ndarray) -> float:
    """The mean, exact for constant values; NaN if there are none."""
    if len(values) == 0:
        return np.nan
    total = 0.0
    for i in range(len(values)):
        total += values[i] - values[0]
    return values[0] + total / len(values)


@kernel(reorder=True)
def moments(values: np.ndarray) -> tuple[float, float, float, float]:
    """The mean, then the second, third and fourth central moments with divisor n."""
    centre, count = mean(values), len(values)
    second = third = fourth = 0.0
    for i in range(count):
        offset = values[i] - centre
        second += offset * offset
        third += offset * offset * offset
        fourth += offset * offset * offset * offset
    return centre, second / count, third / count, fourth / count


@kernel(reorder=True)
def weighted_mean(values: np.ndarray, errors: np.ndarray) -> float:
    """The mean with weights 1/error², exact for constant values; NaN if there are none."""
    if len(values) == 0:
        return np.nan
    total = weights = 0.0
    for i in range(len(values)):
        weight = 1 / (errors[i] * errors[i])
        total += weight * (values[i] - values[0])
        weights += weight
    return values[0] + total / weights


@kernel(reorder=True)
def weighted_square(values: np.ndarray, weight: np.ndarray) -> float:
    """The weighted sum of squares about the weighted mean."""
    weights = total = squares = 0.0
    for i in range(len(values)):
        weights += weight[i]
        total += weight[i] * values[i]
        squares += weight[i] * values[i] * values[i]
    return max(squares - total * total / weights, 1e-30)


@kernel(reorder=True)
def neighbour_correlation(values: np.ndarray, weight: np.ndarray) -> float:
    """The correlation of each value with the next."""
    products, squares = 0.0, 1e-30 + weight[0] * values[0] ** 2
    for i in range(1, len(values)):
        products += math.sqrt(weight[i] * weight[i - 1]) * values[i] * values[i - 1]
        squares += weight[i] * values[i] * values[i]
    return products / squares
