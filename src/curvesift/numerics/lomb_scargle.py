"""The floating-mean Lomb–Scargle periodogram: the share of a band's χ² that one sinusoid removes.

`power_grid` is quick and approximate, for finding candidates; `power_at` is exact. Both take times with
an epoch subtracted, and the weights and signal of `standardise`. For several bands, average the powers
with each band's χ² as its weight.
"""

import math
from typing import Any

import numpy as np

from curvesift._utils.jit import aligned, kernel
from curvesift.numerics.least_squares import BLOCK
from curvesift.numerics.moments import weighted_mean
from curvesift.numerics.nufft import (
    LANES,
    ROW,
    cell_count,
    corrections,
    footprints,
    outputs,
    spread,
    transform,
)
from curvesift.numerics.vector_math import sincos

# Evenly covered phases give a determinant of 1/4. Near an alias of the sampling it falls towards 0 and
# magnifies the transform's error, so below this the power is computed exactly.
TRUSTED_DETERMINANT = np.float32(0.01)
_HALF: Any = np.float32(0.5)  # Keeps a sum in the precision of its other terms.


@kernel(reorder=True)
def standardise(value: np.ndarray, error: np.ndarray, weight: np.ndarray, signal: np.ndarray) -> float:
    """Fill weights that sum to 1 and the weighted, centred, unit-variance signal. Returns the χ²."""
    centre, total, chi2 = weighted_mean(value, error), 0.0, 0.0
    for i in range(len(value)):
        weight[i] = 1 / (error[i] * error[i])
    for i in range(len(value)):
        total += weight[i]
        chi2 += weight[i] * (value[i] - centre) ** 2
    scale = math.sqrt(total / chi2) if chi2 > 0 else 0.0
    for i in range(len(value)):
        weight[i] /= total
        signal[i] = weight[i] * (value[i] - centre) * scale
    return chi2


@kernel(reorder=True, inline=True)
def sinusoid_fit(yc: float, ys: float, c: float, s: float, c2: float, s2: float) -> tuple[float, float]:
    """The power's numerator and its determinant, from the signal's sums and the window's at f and 2f."""
    cc, ss, cs = _HALF + _HALF * c2 - c * c, _HALF - _HALF * c2 - s * s, _HALF * s2 - c * s
    return ss * yc * yc + cc * ys * ys - (cs + cs) * yc * ys, cc * ss - cs * cs


@kernel(reorder=True)
def power_at(time: np.ndarray, weight: np.ndarray, signal: np.ndarray, frequency: float) -> float:
    """The power at one frequency, from 0 to 1, in double precision."""
    yc = ys = c = s = c2 = s2 = 0.0
    for i in range(len(time)):
        sine, cosine = sincos(time[i] * frequency)
        yc += signal[i] * cosine
        ys += signal[i] * sine
        c += weight[i] * cosine
        s += weight[i] * sine
        c2 += weight[i] * (cosine * cosine - sine * sine)
        s2 += weight[i] * 2 * sine * cosine
    numerator, determinant = sinusoid_fit(yc, ys, c, s, c2, s2)
    if determinant > 1e-12:
        return min(max(numerator / determinant, 0.0), 1.0)
    # The points fall on two phases, which leaves one direction to fit, or on one, which leaves none.
    variance = 1 - c * c - s * s
    return min((yc * yc + ys * ys) / variance, 1.0) if variance > 1e-9 else 0.0


@kernel(reorder=True)
def power_grid(
    time: np.ndarray, weight: np.ndarray, signal: np.ndarray, lowest: float, step: float, count: int
) -> np.ndarray:
    """The power at `lowest + step * k` for k below `count`, as float32, to about 10⁻⁴."""
    cells = cell_count(len(time), count)
    per_pass = cells // 2 * LANES
    first, shares = footprints(time, step * LANES * cells)
    first_doubled, shares_doubled = footprints(time, 2 * step * LANES * cells)
    places, factors = outputs(cells)
    size = cells * ROW
    memory = aligned(3 * size + 2 * ROW, np.float32)
    of_signal, of_window, of_doubled = memory[:size], memory[size : 2 * size], memory[2 * size : 3 * size]
    phasors, doubled = memory[3 * size : 3 * size + ROW], memory[3 * size + ROW :]
    power = np.empty(count + LANES, np.float32)

    for start in range(0, count, per_pass):
        centre = lowest + step * (start + per_pass // 2)
        for at in range(3 * size):
            memory[at] = 0
        for i in range(len(time)):
            _fill_phasors(time[i] * centre, time[i] * step, phasors, doubled)
            spread(of_signal, phasors, first, shares, i, signal[i])
            spread(of_window, phasors, first, shares, i, weight[i])
            spread(of_doubled, doubled, first_doubled, shares_doubled, i, weight[i])
        for grid in (of_signal, of_window, of_doubled):
            transform(grid)
        for k in range(min(cells // 2, (count - start + LANES - 1) // LANES)):
            at = start + k * LANES
            if _fill_powers(of_signal, of_window, of_doubled, places[k] * ROW, factors[k], power, at):
                for index in range(at, at + LANES):
                    if power[index] < 0:
                        power[index] = power_at(time, weight, signal, lowest + step * index)
    return power[:count]


@kernel(reorder=True, inline=True)
def _fill_phasors(turns: float, turns_per_lane: float, phasors: np.ndarray, doubled: np.ndarray) -> None:
    for lane in range(LANES):
        sine, cosine = sincos(turns + turns_per_lane * lane)
        s, c = np.float32(sine), np.float32(cosine)
        phasors[lane], phasors[LANES + lane] = c, s
        doubled[lane], doubled[LANES + lane] = c * c - s * s, s * c + s * c


@kernel(reorder=True, inline=True)
def _fill_powers(
    of_signal: np.ndarray,
    of_window: np.ndarray,
    of_doubled: np.ndarray,
    row: int,
    factor: float,
    power: np.ndarray,
    at: int,
) -> bool:
    """Turn one cell into powers, with −1 for those that cannot be trusted. Returns whether any is."""
    doubtful = False
    for lane in range(LANES):
        real, imaginary = np.uint64(row + lane), np.uint64(row + LANES + lane)
        numerator, determinant = sinusoid_fit(
            of_signal[real] * factor,
            of_signal[imaginary] * factor,
            of_window[real] * factor,
            of_window[imaginary] * factor,
            of_doubled[real] * factor,
            of_doubled[imaginary] * factor,
        )
        trusted = determinant > TRUSTED_DETERMINANT
        power[np.uint64(at + lane)] = numerator / determinant if trusted else np.float32(-1)
        doubtful |= not trusted
    return doubtful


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
