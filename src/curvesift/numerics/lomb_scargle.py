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
# The frequencies that `multiband_power_grid` does at once, and where each of its sums starts.
_STRETCH = 256
_CC, _CS, _TAKEN, _BAND_C, _BAND_S = (row * _STRETCH for row in range(2, 7))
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
    time: np.ndarray,
    weight: np.ndarray,
    signal: np.ndarray,
    lowest: float,
    step: float,
    count: int,
    exact_below: float,
) -> np.ndarray:
    """The power at `lowest + step * k` for k below `count`, as float32, to about 10⁻⁴.

    Above the frequency `exact_below` it may take the phases as evenly covered, for a third of the work.
    """
    cells = cell_count(len(time), count)
    per_pass = cells // 2 * LANES
    first, shares = footprints(time, step * LANES * cells)
    first_doubled, shares_doubled = footprints(
        time[: len(time) * (lowest < exact_below)], 2 * step * LANES * cells
    )
    places, factors = outputs(cells)
    size = cells * ROW
    memory = aligned(3 * size + 2 * ROW, np.float32)
    of_signal, of_window, of_doubled = memory[:size], memory[size : 2 * size], memory[2 * size : 3 * size]
    phasors, doubled = memory[3 * size : 3 * size + ROW], memory[3 * size + ROW :]
    power = np.empty(count + LANES, np.float32)

    for start in range(0, count, per_pass):
        centre = lowest + step * (start + per_pass // 2)
        exact = lowest + step * start < exact_below
        for at in range(3 * size if exact else size):
            memory[at] = 0
        for i in range(len(time)):
            _fill_phasors(time[i] * centre, time[i] * step, phasors, doubled)
            spread(of_signal, phasors, first, shares, i, signal[i])
            if exact:
                spread(of_window, phasors, first, shares, i, weight[i])
                spread(of_doubled, doubled, first_doubled, shares_doubled, i, weight[i])
        for grid in range(3 if exact else 1):
            transform(memory[grid * size : (grid + 1) * size])
        for k in range(min(cells // 2, (count - start + LANES - 1) // LANES)):
            at = start + k * LANES
            if not exact:
                _fill_even_powers(of_signal, places[k] * ROW, factors[k], power, at)
            elif _fill_powers(of_signal, of_window, of_doubled, places[k] * ROW, factors[k], power, at):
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
def _fill_even_powers(of_signal: np.ndarray, row: int, factor: float, power: np.ndarray, at: int) -> None:
    for lane in range(LANES):
        real, imaginary = of_signal[np.uint64(row + lane)], of_signal[np.uint64(row + LANES + lane)]
        power[np.uint64(at + lane)] = (factor + factor) * factor * (real * real + imaginary * imaginary)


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
    """The same as `power_grid`, for a curve with more points than there are frequencies."""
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


@kernel(reorder=True)
def multiband_power_grid(
    time: np.ndarray,
    value: np.ndarray,
    weight: np.ndarray,
    band: np.ndarray,
    scale: np.ndarray,
    lowest: float,
    step: float,
    count: int,
) -> np.ndarray:
    """For few points: the power of one sinusoid, times each point's `scale`, with each level free."""
    bands = band.max() + 1
    totals, levels, variance = np.zeros(bands), np.zeros(bands), 1e-30
    turns = np.empty((len(time), 2, _STRETCH), np.float32)
    for i in range(len(time)):
        totals[band[i]] += weight[i]
        levels[band[i]] += weight[i] * value[i]
        for lane in range(_STRETCH):
            turns[i, 1, lane], turns[i, 0, lane] = sincos(time[i] * step * lane)
    centred, phasors, norm = np.empty(len(time)), np.empty((2, len(time))), 0.0
    for i in range(len(time)):
        centred[i] = value[i] - levels[band[i]] / totals[band[i]]
        variance, norm = variance + weight[i] * centred[i] ** 2, norm + weight[i] * scale[i] ** 2
    power, sums = np.empty(count + _STRETCH, np.float32), aligned(7 * _STRETCH, np.float32)
    for start in range(0, count, _STRETCH):
        for i in range(len(time)):
            phasors[1, i], phasors[0, i] = sincos(time[i] * (lowest + step * start))
        for lane in range(7 * _STRETCH):
            sums[lane] = 0
        for one in range(bands):
            for i in range(len(time)):
                if band[i] != one:
                    continue
                pc, ps = np.float32(phasors[0, i] * scale[i]), np.float32(phasors[1, i] * scale[i])
                w, y = np.float32(weight[i]), np.float32(weight[i] * centred[i] / math.sqrt(variance))
                for lane in range(_STRETCH):
                    c = pc * turns[i, 0, lane] - ps * turns[i, 1, lane]
                    s = ps * turns[i, 0, lane] + pc * turns[i, 1, lane]
                    sums[lane] += y * c
                    sums[_STRETCH + lane] += y * s
                    sums[_CC + lane] += w * c * c
                    sums[_CS + lane] += w * c * s
                    sums[_BAND_C + lane] += w * c
                    sums[_BAND_S + lane] += w * s
            inverse = np.float32(1 / totals[one] if totals[one] else 0.0)
            for lane in range(_STRETCH):
                c, s = sums[_BAND_C + lane], sums[_BAND_S + lane]
                sums[_CC + lane] -= inverse * c * c
                sums[_CS + lane] -= inverse * c * s
                sums[_TAKEN + lane] += inverse * (c * c + s * s)
                sums[_BAND_C + lane] = sums[_BAND_S + lane] = 0
        # The ridge keeps points that share a phase from asking for a huge amplitude.
        whole, ridge = np.float32(norm), np.float32(0.005 * norm)
        for lane in range(_STRETCH):
            yc, ys, cs, cc = sums[lane], sums[_STRETCH + lane], sums[_CS + lane], sums[_CC + lane] + ridge
            ss = whole - sums[_TAKEN + lane] - sums[_CC + lane] + ridge
            power[np.uint64(start + lane)] = (ss * yc * yc + cc * ys * ys - (cs + cs) * yc * ys) / (
                cc * ss - cs * cs
            )
    return power[:count]
