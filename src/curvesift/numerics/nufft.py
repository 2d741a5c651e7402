"""Fourier sums of unevenly spaced points, in single precision, for finding candidate frequencies.

Points are spread onto a short grid that is then transformed, as in any non-uniform FFT. Each grid cell
holds `LANES` copies, shifted by one frequency step each, so that every loop is a run of vector
instructions on data in cache. That, and being callable from a kernel, is why a library FFT is not used.
"""

import math

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.numerics.vector_math import exp, sincos

LANES = 64
ROW = 2 * LANES  # A cell holds the lanes' real parts, then their imaginary parts.

# The "exponential of semicircle" window of Barnett, Magland and af Klinteberg (2019). With half of the
# transform kept, this width gives sums good to about 10⁻⁴ of the total weight.
_WIDTH = 5
_STEEPNESS = 2.3 * _WIDTH


@kernel
def cell_count(points: int, frequencies: int) -> int:
    """The grid length, a power of 4, that balances spreading against transforming."""
    cells = 16
    while cells < 1024 and cells < points and cells * LANES < frequencies:
        cells *= 4
    return cells


@kernel(reorder=True, inline=True)
def _window(offset: float) -> float:
    return exp(_STEEPNESS * (math.sqrt(max(0.0, 1 - (2 * offset / _WIDTH) ** 2)) - 1))


@kernel(reorder=True)
def footprints(time: np.ndarray, cells_a_day: float) -> tuple[np.ndarray, np.ndarray]:
    """The first cell that each point touches, and its share of that cell and the next ones."""
    first = np.empty(len(time), np.int64)
    shares = np.empty((_WIDTH, len(time)), np.float32)
    for tap in range(_WIDTH):
        for i in range(len(time)):
            position = time[i] * cells_a_day
            start = np.ceil(position - _WIDTH / 2)
            first[i] = int(start)
            shares[tap, i] = _window(start + tap - position)
    return first, shares


@kernel(reorder=True)
def corrections(count: int, cells: int) -> np.ndarray:
    """The factors that undo the window, for the `count` outputs around zero frequency."""
    response = np.zeros(count)
    for node in range(4 * _WIDTH):
        offset = (node + 0.5) / 8
        share = _window(offset) / 4
        for k in range(count):
            response[k] += share * sincos((k - count // 2) * (offset / cells))[1]
    return (1 / response).astype(np.float32)


@kernel(reorder=True)
def outputs(cells: int) -> tuple[np.ndarray, np.ndarray]:
    """For each kept output, lowest frequency first: its cell, and the factor that undoes the window."""
    places = np.empty(cells // 2, np.int64)
    for k in range(cells // 2):
        harmonic = k - cells // 4
        digits, place, length = harmonic & (cells - 1), 0, cells
        while length > 1:
            place, digits, length = 4 * place + (digits & 3), digits >> 2, length >> 2
        places[k] = place
    return places, corrections(cells // 2, cells)


@kernel(reorder=True)
def spread(
    grid: np.ndarray, phasors: np.ndarray, first: np.ndarray, shares: np.ndarray, point: int, amount: float
) -> None:
    """Add one point's phasors, times `amount`, to the cells that it touches."""
    last_cell = len(grid) // ROW - 1
    for tap in range(_WIDTH):
        row = ((first[point] + tap) & last_cell) * ROW
        share = np.float32(amount * shares[tap, point])
        for lane in range(ROW):
            grid[np.uint64(row + lane)] += share * phasors[lane]


@kernel(reorder=True)
def transform(grid: np.ndarray) -> None:
    """A radix-4 FFT of every lane, in place, with a positive exponent. `outputs` gives the order."""
    cells = len(grid) // ROW
    length = cells
    while length > 1:
        quarter = length // 4
        for offset in range(quarter):
            sine, cosine = sincos(offset / length)
            s1, c1 = np.float32(sine), np.float32(cosine)
            s2, c2 = s1 * c1 + c1 * s1, c1 * c1 - s1 * s1
            s3, c3 = s2 * c1 + c2 * s1, c2 * c1 - s2 * s1
            for cell in range(offset, cells, length):
                # The mask changes nothing, but without it LLVM tests for overlap once across all the
                # cells, always finds some, and runs the scalar loop.
                a = (cell & (cells - 1)) * ROW
                b, c, d = a + quarter * ROW, a + 2 * quarter * ROW, a + 3 * quarter * ROW
                for lane in range(LANES):
                    ar, ai = _load(grid, a + lane)
                    br, bi = _load(grid, b + lane)
                    cr, ci = _load(grid, c + lane)
                    dr, di = _load(grid, d + lane)
                    even_r, even_i, odd_r, odd_i = ar + cr, ai + ci, br + dr, bi + di
                    left_r, left_i, right_r, right_i = ar - cr, ai - ci, di - bi, br - dr
                    grid[np.uint64(a + lane)] = even_r + odd_r
                    grid[np.uint64(a + lane + LANES)] = even_i + odd_i
                    _store_turned(grid, b + lane, left_r + right_r, left_i + right_i, s1, c1)
                    _store_turned(grid, c + lane, even_r - odd_r, even_i - odd_i, s2, c2)
                    _store_turned(grid, d + lane, left_r - right_r, left_i - right_i, s3, c3)
        length = quarter


@kernel(inline=True)
def _load(grid: np.ndarray, at: int) -> tuple[float, float]:
    # An unsigned index spares the test for a negative one, which would stop the loop vectorising.
    return grid[np.uint64(at)], grid[np.uint64(at + LANES)]


@kernel(reorder=True, inline=True)
def _store_turned(
    grid: np.ndarray, at: int, real: float, imaginary: float, sine: float, cosine: float
) -> None:
    grid[np.uint64(at)] = real * cosine - imaginary * sine
    grid[np.uint64(at + LANES)] = real * sine + imaginary * cosine
