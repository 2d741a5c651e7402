"""The periodogram of a curve with more points than there are frequencies, as a space telescope gives.

`power_grid` spreads each point into 64 lanes to keep its transform short. Here the points are the cost,
so each is spread once, onto a grid long enough for every frequency, and NumPy transforms that.
"""

import numpy as np

from curvesift.compiled import kernel
from curvesift.features.elementary import sincos
from curvesift.features.least_squares import BLOCK
from curvesift.features.periodogram import TRUSTED_DETERMINANT, power_at, sinusoid_fit
from curvesift.features.transform import corrections, footprints


def dense_power_grid(
    time: np.ndarray, weight: np.ndarray, signal: np.ndarray, lowest: float, step: float, count: int
) -> np.ndarray:
    """The same as `power_grid`."""
    grids = np.zeros((3, 1 << (2 * count).bit_length()), np.complex128)
    _spread(time, weight, signal, lowest + step * (count // 2), step, grids.view(np.float64))
    return _powers(time, weight, signal, lowest, step, count, np.fft.ifft(grids, norm="forward", out=grids))


@kernel(reorder=True)
def _spread(
    time: np.ndarray, weight: np.ndarray, signal: np.ndarray, centre: float, step: float, grids: np.ndarray
) -> None:
    """Add the signal and the window at the `centre` frequency, and the window at twice that."""
    cells = grids.shape[1] // 2
    for start in range(0, len(time), BLOCK):
        times = time[start : start + BLOCK]
        phasors = np.empty((2, len(times)))
        for i in range(len(times)):
            phasors[0, i], phasors[1, i] = sincos(times[i] * centre)
        first, shares = footprints(times, step * cells)
        first_doubled, shares_doubled = footprints(times, 2 * step * cells)
        for i in range(len(times)):
            s, c, w = phasors[0, i], phasors[1, i], weight[start + i]
            for tap in range(len(shares)):
                _add(grids[0], first[i] + tap, shares[tap, i] * signal[start + i], c, s)
                _add(grids[1], first[i] + tap, shares[tap, i] * w, c, s)
                _add(grids[2], first_doubled[i] + tap, shares_doubled[tap, i] * w, c * c - s * s, 2 * s * c)


@kernel(reorder=True, inline=True)
def _add(grid: np.ndarray, cell: int, amount: float, real: float, imaginary: float) -> None:
    at = np.uint64(2 * cell & (len(grid) - 1))
    grid[at] += amount * real
    grid[at + np.uint64(1)] += amount * imaginary


@kernel(reorder=True)
def _powers(
    time: np.ndarray,
    weight: np.ndarray,
    signal: np.ndarray,
    lowest: float,
    step: float,
    count: int,
    sums: np.ndarray,
) -> np.ndarray:
    power = corrections(count, sums.shape[1])
    for k in range(count):
        factor, cell = power[k], k - count // 2
        y, w, d = sums[0, cell] * factor, sums[1, cell] * factor, sums[2, cell] * factor
        numerator, determinant = sinusoid_fit(y.real, y.imag, w.real, w.imag, d.real, d.imag)
        if determinant > TRUSTED_DETERMINANT:
            power[k] = numerator / determinant
        else:
            power[k] = power_at(time, weight, signal, lowest + step * k)
    return power
