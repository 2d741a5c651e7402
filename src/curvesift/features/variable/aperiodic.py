"""The `variable` features of changes that do not repeat: wandering, outbursts, flares and dips."""

import math

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.alerce.structure_function import excess_by_lag
from curvesift.features.base import Feature, positions
from curvesift.numerics.moments import mean, moments
from curvesift.numerics.random_walk import damped_random_walk
from curvesift.numerics.sorting import quantile, sort

_LAGS = {
    "hours": (1e-9, 0.3),
    "days": (0.3, 4.0),
    "weeks": (4.0, 30.0),
    "months": (30.0, 200.0),
    "years": (200.0, 1e5),
}
_EDGES = np.array([1e-9, *(longest for _, longest in _LAGS.values())])
_SIDES = {"outburst": "bright", "dip": "faint"}
_EXCURSION = (
    ("depth", "mag", "How far the second most {} point is from the median"),
    ("reach", "dex", "Logarithm of that {} excursion over the scatter on the other side"),
    ("share", "", "Share of the points beyond half of that {} excursion"),
    ("count", "dex", "Logarithm of the number of separate {} excursions"),
    ("duration", "dex", "Logarithm of the days that the longest {} excursion was seen to last"),
    ("company", "", "How much of the {} extreme its nearest neighbour in time shares"),
    ("spread", "", "Share of the points that lie between the first {} excursion and the last"),
)
EXCURSION_FEATURES = tuple(
    Feature(f"{side}_{name}", unit, meaning.format(word))
    for side, word in _SIDES.items()
    for name, unit, meaning in _EXCURSION
)
APERIODIC_FEATURES = (
    *EXCURSION_FEATURES,
    *(
        Feature(
            f"structure_{name}",
            "dex",
            f"Logarithm of the mean squared change over {name}, over twice the variance",
        )
        for name in _LAGS
    ),
    Feature("log_step", "dex", "Logarithm of the median change between neighbours, in magnitudes"),
    Feature("step_share", "dex", "Logarithm of the median change between neighbours over the scatter"),
    Feature(
        "step_skew", "", "Skewness of the changes between close neighbours; negative if rises are quicker"
    ),
    Feature("log_walk_time", "dex", "Logarithm of a damped random walk's damping time in days"),
    Feature("log_walk_scatter", "dex", "Logarithm of that walk's standard deviation in magnitudes"),
    Feature("log_walk_rate", "dex", "Logarithm of that walk's typical change in a day"),
)
_AT, _SIDE = positions(APERIODIC_FEATURES), positions([Feature(*one) for one in _EXCURSION])
_CLOSE_DAYS, _MOST_WALKED, _TINY = 20.0, 250, 1e-9


@kernel
def aperiodic_features(time: np.ndarray, mag: np.ndarray, error: np.ndarray, out: np.ndarray) -> None:
    """Fill `out`, from points in time order whose extremes are as they were measured."""
    count, ordered, variance = len(mag), sort(mag), moments(mag)[1] + _TINY**2
    median = quantile(ordered, np.float64(0.5))
    above, below = np.empty(count), np.empty(count)
    for i in range(count):
        above[i], below[i] = median - mag[i], mag[i] - median
    bright, faint = median - quantile(ordered, np.float64(0.16)), quantile(ordered, np.float64(0.84)) - median
    _excursions(time, above, median - ordered[1], faint, out[_AT.outburst_depth :])
    _excursions(time, below, ordered[-2] - median, bright, out[_AT.dip_depth :])

    squares = excess_by_lag(time, mag, np.zeros(count), _EDGES.copy())
    for lag in range(len(squares)):
        out[_AT.structure_hours + lag] = math.log10(abs(squares[lag]) / (2 * variance) + 1e-5)
    sizes, close, found = np.empty(count - 1), np.empty(count), 0
    for i in range(count - 1):
        sizes[i], close[found] = abs(mag[i + 1] - mag[i]), mag[i + 1] - mag[i]
        found += time[i + 1] - time[i] < _CLOSE_DAYS
    step = quantile(sort(sizes), np.float64(0.5)) + 1e-6
    out[_AT.log_step], out[_AT.step_share] = math.log10(step), math.log10(step / math.sqrt(variance))
    _, second, third, _ = moments(close[:found])
    out[_AT.step_skew] = math.asinh(third / (second**1.5 + 1e-40)) if found > 4 else np.nan

    # A few hundred points tell a walk's two numbers well enough.
    mean_error, stride = mean(error), 1 + (count - 1) // _MOST_WALKED
    kept = np.empty((3, (count - 1) // stride + 1))
    for i in range(kept.shape[1]):
        # Errors that are overstated would leave the walk nothing to fit.
        kept[0, i], kept[1, i], kept[2, i] = (
            time[i * stride],
            mag[i * stride],
            min(error[i * stride], step * error[i * stride] / mean_error),
        )
    walk, damping = damped_random_walk(kept[0], kept[1], kept[2])
    walk, damping = max(walk, 1e-4 * variance), min(max(damping, 0.01), 1e4)
    out[_AT.log_walk_time], out[_AT.log_walk_scatter] = math.log10(damping), math.log10(walk) / 2
    out[_AT.log_walk_rate] = math.log10(2 * walk * -math.expm1(-1 / damping)) / 2


@kernel
def _excursions(
    time: np.ndarray, height: np.ndarray, depth: float, other_side: float, out: np.ndarray
) -> None:
    top = beyond = count = first = last = 0
    inside, start, longest = False, 0.0, 0.0
    for i in range(len(time)):
        top = i if height[i] > height[top] else top
        if height[i] > depth / 2:
            first, start = i if beyond == 0 else first, start if inside else time[i]
            count, beyond, last, inside = count + (not inside), beyond + 1, i, True
            longest = max(longest, time[i] - start)
        elif height[i] < depth / 4:
            inside = False
    earlier = top == len(time) - 1 or (top > 0 and time[top] - time[top - 1] < time[top + 1] - time[top])
    out[_SIDE.depth] = depth
    out[_SIDE.reach] = math.log10((depth + _TINY) / (other_side + 1e-3 * depth + _TINY))
    out[_SIDE.share], out[_SIDE.count] = beyond / len(time), math.log10(max(count, 1))
    out[_SIDE.duration] = math.log10(longest + 0.01)
    out[_SIDE.company] = max(height[top - 1 if earlier else top + 1] / (height[top] + _TINY), -1.0)
    out[_SIDE.spread] = (last - first) / len(time)
