"""The Mexican-hat power spectrum of Arévalo et al. (2012), at 100 and 10 days."""

import math

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.base import Feature
from curvesift.numerics.moments import mean
from curvesift.numerics.vector_math import exp

_LOG_FLUX_PER_MAG = 0.4 * math.log(10)
# Longer curves are averaged in bins far narrower than the filter, so the work stays bounded.
_MOST_UNBINNED = 4000
_BINS_PER_WIDTH = 64


def _scale(days: float) -> tuple[float, float, float]:
    """The narrow Gaussian's width, the filter's reach, and the filter's squared integral."""
    width = 0.225 * days / math.sqrt(2)
    reach = 6 * max(width, 5.0)
    lag, step = np.linspace(-reach, reach, 1000, endpoint=False, retstep=True)
    narrow, wide = (np.exp(-0.5 * (lag / sigma) ** 2) for sigma in (width, 2 * width))
    return width, reach, float(np.sum((narrow / narrow.sum() - wide / wide.sum()) ** 2) / step)


_SLOW, _FAST = _scale(100), _scale(10)


@kernel
def _usable(time: np.ndarray, radius: float) -> np.ndarray:
    """Which points have at least three others within the radius."""
    usable, start, stop = np.empty(len(time), np.bool_), 0, 0
    for i in range(len(time)):
        while time[i] - time[start] > radius:
            start += 1
        while stop < len(time) and time[stop] - time[i] <= radius:
            stop += 1
        usable[i] = stop - start >= 4
    return usable


@kernel(reorder=True)
def _power(time: np.ndarray, flux: np.ndarray, scale: tuple[float, float, float]) -> tuple[float, np.ndarray]:
    """The mean squared output of the filter over the usable points, and which those are."""
    width, reach, norm = scale
    usable = _usable(time, 2 * reach / 3)
    bin_width = width / _BINS_PER_WIDTH if len(time) > _MOST_UNBINNED else 0.0
    times, fluxes, sizes, used = (
        np.zeros(len(time)),
        np.zeros(len(time)),
        np.zeros(len(time)),
        np.zeros(len(time)),
    )
    last, opened = -1, -np.inf
    for i in range(len(time)):
        if time[i] - opened >= bin_width:
            last, opened = last + 1, time[i]
        sizes[last] += 1
        times[last] += (time[i] - times[last]) / sizes[last]
        fluxes[last] += flux[i]
        used[last] += usable[i]

    total, count, start, stop = 0.0, 0.0, 0, 0
    for i in range(last + 1):
        while times[i] - times[start] >= reach:
            start += 1
        while stop <= last and times[stop] - times[i] < reach:
            stop += 1
        narrow_sum = narrow_weight = wide_sum = wide_weight = 0.0
        for neighbour in range(start, stop):
            j = np.uint64(neighbour)
            wide = exp((times[j] - times[i]) ** 2 * (-0.125 / width**2))
            narrow = (wide * wide) ** 2
            narrow_sum, narrow_weight = narrow_sum + narrow * fluxes[j], narrow_weight + narrow * sizes[j]
            wide_sum, wide_weight = wide_sum + wide * fluxes[j], wide_weight + wide * sizes[j]
        total += used[i] * (narrow_sum / narrow_weight - wide_sum / wide_weight) ** 2
        count += used[i]
    return total / (count * norm), usable


MEXICAN_HAT_FEATURES = (
    Feature("MHPS_ratio", "", "Power at 100 days over power at 10 days"),
    Feature("MHPS_low", "", "Relative variance at 100 days, less the noise"),
    Feature("MHPS_high", "", "Relative variance at 10 days, less the noise where it exceeds it"),
    Feature("MHPS_non_zero", "points", "Points with enough neighbours for the 10-day filter"),
    Feature("MHPS_PN_flag", "", "1 if the noise exceeds the power at 10 days"),
)


@kernel
def mexican_hat(time: np.ndarray, mag: np.ndarray, error: np.ndarray) -> tuple[float, ...]:
    """`MEXICAN_HAT_FEATURES` of one or more points in time order."""
    flux, varying = np.empty(len(mag)), np.empty(len(mag))
    for i in range(len(mag)):
        flux[i] = exp(_LOG_FLUX_PER_MAG * (mag[0] - mag[i]))
    level = mean(flux)
    for i in range(len(mag)):
        varying[i] = flux[i] / level - 1
    slow, usable_slow = _power(time, varying, _SLOW)
    fast, usable_fast = _power(time, varying, _FAST)
    noise = slow_count = fast_count = 0.0
    for i in range(len(mag)):
        noise += usable_slow[i] * _LOG_FLUX_PER_MAG * flux[i] * error[i] / level
        slow_count += usable_slow[i]
        fast_count += usable_fast[i]
    noise = (noise / slow_count) ** 2
    high = fast - noise if fast > noise else fast
    if high == 0:
        return np.nan, np.nan, np.nan, np.nan, np.nan
    return (slow - noise) / high, slow - noise, high, fast_count, 0.0 if fast > noise else 1.0
