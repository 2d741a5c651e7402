"""Statistics of one band's magnitudes. Each kernel fills `out` with the features declared above it.

They need four points or more, in time order. A ratio to the scatter of a constant curve is NaN.
"""

import math

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.base import Feature, positions
from curvesift.numerics.moments import mean, moments, weighted_mean
from curvesift.numerics.sorting import median_deviation, quantile

MOMENT_FEATURES = (
    Feature("Mean", "mag", "Mean magnitude"),
    Feature("Std", "mag", "Standard deviation"),
    Feature("Meanvariance", "", "Standard deviation over the mean magnitude"),
    Feature("Skew", "", "Skewness; positive when the star dips"),
    Feature("SmallKurtosis", "", "Excess kurtosis, for small samples"),
    Feature("Beyond1Std", "", "Share of points over one standard deviation from the weighted mean"),
    Feature("StetsonK", "", "Mean over root-mean-square of the residuals in units of their errors"),
    Feature("ExcessVar", "", "Variance beyond the errors, over the squared mean magnitude"),
)
_MOMENT = positions(MOMENT_FEATURES)


@kernel(reorder=True)
def moment_statistics(mag: np.ndarray, error: np.ndarray, out: np.ndarray) -> None:
    n = len(mag)
    centre, variance, third, fourth = moments(mag)
    weighted = weighted_mean(mag, error)
    limit = (variance + (centre - weighted) ** 2) * n / (n - 1)
    beyond = absolute = squared = noise = 0.0
    for i in range(n):
        offset = mag[i] - weighted
        scaled = offset / error[i]
        beyond += offset * offset > limit
        absolute += abs(scaled)
        squared += scaled * scaled
        noise += error[i] * error[i]
    kurtosis = n * (n + 1.0) / (n - 1) * n * fourth / variance**2 - 3.0 * (n - 1) ** 2
    out[_MOMENT.Mean] = centre
    out[_MOMENT.Std] = math.sqrt(variance)
    out[_MOMENT.Meanvariance] = math.sqrt(variance) / centre
    out[_MOMENT.Skew] = third / variance**1.5
    out[_MOMENT.SmallKurtosis] = kurtosis / ((n - 2) * (n - 3))
    out[_MOMENT.Beyond1Std] = beyond / n
    out[_MOMENT.StetsonK] = absolute / math.sqrt(squared * n)
    out[_MOMENT.ExcessVar] = (variance - noise / n) / centre**2


RANK_FEATURES = (
    Feature("Amplitude", "mag", "Half the gap between the medians of the faintest and brightest 5%"),
    Feature("Gskew", "mag", "Sum of the offsets of the faintest and brightest 3% from the median"),
    Feature("MedianAbsDev", "mag", "Median absolute deviation"),
    Feature("MedianBRP", "", "Share of points within a tenth of the range from the median"),
    Feature("PercentAmplitude", "", "Largest deviation from the median, over the median"),
    Feature("Q31", "mag", "Interquartile range"),
)
_RANK = positions(RANK_FEATURES)


@kernel
def rank_statistics(ordered: np.ndarray, out: np.ndarray) -> None:
    n, median = len(ordered), quantile(ordered, 0.5)
    tail = math.ceil(0.05 * n)
    low, high, near = quantile(ordered, 0.03), quantile(ordered, 0.97), (ordered[-1] - ordered[0]) / 10
    below = above = within = 0
    for i in range(n):
        below += ordered[i] <= low
        above += ordered[i] >= high
        within += abs(ordered[i] - median) < near
    out[_RANK.Amplitude] = (quantile(ordered[n - tail :], 0.5) - quantile(ordered[:tail], 0.5)) / 2
    out[_RANK.Gskew] = quantile(ordered[:below], 0.5) + quantile(ordered[n - above :], 0.5) - 2 * median
    out[_RANK.MedianAbsDev] = median_deviation(ordered)
    out[_RANK.MedianBRP] = within / n
    out[_RANK.PercentAmplitude] = max(median - ordered[0], ordered[-1] - median) / median
    out[_RANK.Q31] = interquartile_range(ordered)


@kernel
def interquartile_range(ordered: np.ndarray) -> float:
    return quantile(ordered, 0.75) - quantile(ordered, 0.25)


SEQUENCE_FEATURES = (
    Feature("Autocor_length", "points", "First lag at which the autocorrelation is below 1/e"),
    Feature("Con", "", "Share of runs of three points that are all over 2σ from the mean"),
    Feature("Eta_e", "", "Von Neumann ratio, weighted towards the closest pairs"),
    Feature("MaxSlope", "mag/day", "Steepest change between neighbours"),
    Feature("PairSlopeTrend", "", "Excess of fading over brightening steps in the last 30 points"),
    Feature("Rcs", "", "Range of the cumulative sum of standardised magnitudes"),
    Feature("LinearTrend", "mag/day", "Slope of a straight line"),
)
_SEQUENCE = positions(SEQUENCE_FEATURES)


@kernel(reorder=True)
def sequence_statistics(time: np.ndarray, mag: np.ndarray, out: np.ndarray) -> None:
    n, middle = len(mag), mean(time)
    centre, variance, _, _ = moments(mag)
    slopes = closeness = 0.0
    steepest = np.int64(0)
    for i in range(n - 1):
        inverse = 1 / (time[i + 1] - time[i])
        slope = abs(mag[i + 1] - mag[i]) * inverse
        slopes += slope * slope
        closeness += inverse * inverse
        # Non-negative floats sort as their bits do, and a maximum of integers vectorises.
        steepest = max(steepest, np.float64(slope).view(np.int64))
    runs, limit = 0, 2 * math.sqrt(variance)
    for i in range(n - 2):
        runs += min(abs(mag[i] - centre), abs(mag[i + 1] - centre), abs(mag[i + 2] - centre)) > limit
    trend = 0
    for i in range(max(n - 30, 0), n - 1):
        trend += 1 if mag[i + 1] > mag[i] else -1
    covariance = spread = 0.0
    for i in range(n):
        covariance += (time[i] - middle) * (mag[i] - centre)
        spread += (time[i] - middle) ** 2
    out[_SEQUENCE.Autocor_length] = _correlation_length(mag, centre, variance)
    out[_SEQUENCE.Con] = runs / (n - 2)
    out[_SEQUENCE.Eta_e] = slopes / (variance * closeness)
    out[_SEQUENCE.MaxSlope] = np.int64(steepest).view(np.float64)
    out[_SEQUENCE.PairSlopeTrend] = trend / 30
    out[_SEQUENCE.Rcs] = cumulative_range(mag, centre, variance)
    out[_SEQUENCE.LinearTrend] = covariance / spread


@kernel(reorder=True)
def _correlation_length(mag: np.ndarray, centre: float, variance: float) -> float:
    n, threshold, lag = len(mag), len(mag) * variance / math.e, 1
    while lag < n and variance > 0:
        product, later = 0.0, mag[lag:]
        for i in range(n - lag):
            product += (mag[i] - centre) * (later[i] - centre)
        if product < threshold:
            return float(lag)
        # Long curves could need every lag, so skip those that cannot reach the threshold: one lag
        # changes the sum by at most ‖x‖·‖Δx‖.
        lag += 1 if lag < 16 else max(1, int((product - threshold) / _largest_change(mag, centre, variance)))
    return float(n)


@kernel(reorder=True)
def _largest_change(mag: np.ndarray, centre: float, variance: float) -> float:
    steps = (mag[0] - centre) ** 2 + (mag[-1] - centre) ** 2
    for i in range(len(mag) - 1):
        steps += (mag[i + 1] - mag[i]) ** 2
    return math.sqrt(steps * len(mag) * variance)


@kernel
def cumulative_range(mag: np.ndarray, centre: float, variance: float) -> float:
    """The range of the cumulative sum of standardised values, over their number."""
    total, lowest, highest = 0.0, np.inf, -np.inf
    for i in range(len(mag)):
        total += mag[i] - centre
        lowest, highest = min(lowest, total), max(highest, total)
    return (highest - lowest) / (len(mag) * math.sqrt(variance)) if variance > 0 else np.nan


@kernel(reorder=True)
def von_neumann_ratio(mag: np.ndarray, variance: float) -> float:
    """The mean squared step between neighbours, over the variance: 2 for noise, near 0 if smooth."""
    steps = 0.0
    for i in range(len(mag) - 1):
        steps += (mag[i + 1] - mag[i]) ** 2
    return steps / ((len(mag) - 1) * variance)


@kernel(reorder=True)
def chi_squared(mag: np.ndarray, error: np.ndarray, centre: float) -> float:
    """The χ² of a constant."""
    total = 0.0
    for i in range(len(mag)):
        total += ((mag[i] - centre) / error[i]) ** 2
    return total
