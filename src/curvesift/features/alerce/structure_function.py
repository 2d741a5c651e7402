"""The structure function: how the difference between two magnitudes grows with their lag."""

import math

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.base import Feature
from curvesift.numerics.moments import mean

_YEAR = 365.0
_EDGES = 5 * 10 ** (np.arange(20) / 10)
# ALeRCE leaves out a lag of exactly 5 days and keeps one of exactly a year.
_SEARCHED_EDGES = np.clip(_EDGES, np.nextafter(5.0, np.inf), np.nextafter(_YEAR, np.inf))
_FITTED_BINS = 16
_FAILED = -0.5


@kernel
def excess_by_lag(time: np.ndarray, mag: np.ndarray, error: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The mean of (mⱼ − mᵢ)² − eᵢ² − eⱼ² over the pairs in each bin of positive lag; NaN for none.

    Running sums give each point's total over all later points below an edge, with no loop over pairs.
    """
    n, centre = len(mag), mean(mag)
    sums, squares = np.zeros(n + 1), np.zeros(n + 1)
    for i in range(n):
        sums[i + 1] = sums[i] + (mag[i] - centre)
        squares[i + 1] = squares[i] + (mag[i] - centre) ** 2 - error[i] ** 2
    reached, excess = np.zeros(n, np.int64), np.empty(len(edges))
    for k in range(len(edges)):
        j, pairs, total = 0, 0, 0.0
        for i in range(n):
            while j < n and time[np.uint64(j)] - time[i] < edges[k]:
                j += 1
            start, stop = np.uint64(reached[i]), np.uint64(j)
            count = j - reached[i]
            total += squares[stop] - squares[start] + count * (squares[i + 1] - squares[i])
            total -= 2 * (mag[i] - centre) * (sums[stop] - sums[start])
            pairs += count
            reached[i] = j
        excess[k] = total / pairs if pairs else np.nan
    return excess[1:]


STRUCTURE_FEATURES = (
    Feature("SF_ML_amplitude", "mag", "Structure function at one year; −0.5 if it has no fit"),
    Feature("SF_ML_gamma", "", "Logarithmic slope of the structure function; −0.5 if it has no fit"),
)


@kernel
def structure_power_law(time: np.ndarray, mag: np.ndarray, error: np.ndarray) -> tuple[float, float]:
    """The amplitude and slope of a power law through the structure function, as ALeRCE defines them."""
    excess = excess_by_lag(time, mag, error, _SEARCHED_EDGES.copy())
    survivors = used = 0
    sum_x = sum_y = sum_xx = sum_xy = 0.0
    for k in range(len(excess)):
        survivors += excess[k] >= 0
        if excess[k] >= 0 and k < _FITTED_BINS:
            x, y = math.log10((_EDGES[k] + _EDGES[k + 1]) / (2 * _YEAR)), math.log10(excess[k]) / 2
            sum_x, sum_y, sum_xx, sum_xy = sum_x + x, sum_y + y, sum_xx + x * x, sum_xy + x * y
            used += 1
    if survivors < 2 or used == 0:
        return _FAILED, _FAILED
    if used == 1:
        gamma = sum_y / (2 * sum_x)
    else:
        gamma = (used * sum_xy - sum_x * sum_y) / (used * sum_xx - sum_x * sum_x)
    amplitude = 10 ** ((sum_y - gamma * sum_x) / used)
    if amplitude < 0.005:
        return 0.0, 0.0
    return min(amplitude, 15.0), min(max(gamma, -0.5), 3.0)
