"""Small numerical pieces for kernels. numba's own versions compile slowly or stop a loop vectorising."""

import math

import numpy as np

from curvesift.compiled import kernel

TWO_PI = 2 * math.pi

_RUN = 32
_LN_2 = math.log(2)
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(11, -1, -1))
_SIN_SERIES = tuple((-1) ** term / math.factorial(2 * term + 1) for term in range(6, -1, -1))
_COS_SERIES = tuple((-1) ** term / math.factorial(2 * term) for term in range(7, -1, -1))


@kernel(reorder=True, inline=True)
def polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """The polynomial with these coefficients, highest power first."""
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


@kernel(reorder=True, inline=True)
def exp(x: float) -> float:
    """eˣ to 1 part in 10¹³, with x held within ±700."""
    x = -700.0 if x < -700.0 else x
    x = 700.0 if x > 700.0 else x
    # Adding 2⁵² leaves the biased exponent in the low bits, where a shift can reach it.
    twos = np.rint(x * (1 / _LN_2))
    scale = np.int64(np.float64(twos + (2.0**52 + 1023)).view(np.int64) << 52).view(np.float64)
    return polynomial(_EXP_SERIES, x - twos * _LN_2) * scale


@kernel(reorder=True, inline=True)
def sincos(turns: float) -> tuple[float, float]:
    """The sine and cosine of 2π × `turns`, to 10⁻¹³."""
    quarter = (turns - np.rint(turns)) * (math.pi / 2)
    sine = quarter * polynomial(_SIN_SERIES, quarter * quarter)
    cosine = polynomial(_COS_SERIES, quarter * quarter)
    sine, cosine = 2 * sine * cosine, 1 - 2 * sine * sine
    return 2 * sine * cosine, 1 - 2 * sine * sine


@kernel
def sort_with_order(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A sorted copy of values that hold no NaN, and where each came from. Equal ones keep their order."""
    count = len(values)
    # A NaN would leave a slot unfilled, and the index in it must still be a safe one.
    keys, order = np.full(count, np.nan), np.zeros(count, np.int64)
    # Counting smaller values takes no branches, so it is the quickest way to sort a short run.
    for start in range(0, count, _RUN):
        stop = min(start + _RUN, count)
        for i in range(start, stop):
            rank, key = start, values[i]
            for j in range(start, stop):
                other = values[np.uint64(j)]
                rank += (other < key) | ((other == key) & (j < i))
            keys[rank], order[rank] = key, i
    if count <= _RUN:
        return keys, order

    next_keys, next_order = np.empty(count), np.empty(count, np.int64)
    width = _RUN
    while width < count:
        _merge_runs(keys, order, width, next_keys, next_order)
        keys, next_keys, order, next_order = next_keys, keys, next_order, order
        width *= 2
    return keys, order


@kernel
def _merge_runs(
    keys: np.ndarray, order: np.ndarray, width: int, merged_keys: np.ndarray, merged_order: np.ndarray
) -> None:
    count = len(keys)
    for start in range(0, count, 2 * width):
        middle, stop = min(start + width, count), min(start + 2 * width, count)
        left, right = start, middle
        for slot in range(start, stop):
            if left < middle and right < stop:
                from_right = int(keys[np.uint64(right)] < keys[np.uint64(left)])
            else:
                from_right = int(left == middle)
            source = np.uint64(left + from_right * (right - left))
            merged_keys[np.uint64(slot)], merged_order[np.uint64(slot)] = keys[source], order[source]
            left += 1 - from_right
            right += from_right


@kernel
def sort(values: np.ndarray) -> np.ndarray:
    """A sorted copy of values that hold no NaN."""
    return sort_with_order(values)[0]


@kernel
def quantile(ordered: np.ndarray, share: float) -> float:
    """The quantile of sorted values, interpolated as NumPy does; NaN if there are none."""
    if len(ordered) == 0:
        return np.nan
    rank = (len(ordered) - 1) * share
    below = int(rank)
    above = min(below + 1, len(ordered) - 1)
    return ordered[below] + (ordered[above] - ordered[below]) * (rank - below)


@kernel
def median_deviation(ordered: np.ndarray) -> float:
    """The median absolute deviation of sorted values from their median; NaN if there are none."""
    count, median = len(ordered), quantile(ordered, 0.5)
    left, right = count // 2 - 1, count // 2
    previous = current = np.nan
    for _ in range(min(count // 2 + 1, count)):
        previous = current
        if left < 0 or (right < count and ordered[right] - median <= median - ordered[left]):
            current, right = ordered[right] - median, right + 1
        else:
            current, left = median - ordered[left], left - 1
    return current if count % 2 else (previous + current) / 2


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
def solve_positive(matrix: np.ndarray, vector: np.ndarray) -> float:
    """Solve a small symmetric system in place, by Cholesky's method, reading the lower triangle only.

    `vector` becomes the solution. Returns the smallest pivot as a share of its diagonal element: near 0
    for a nearly singular matrix, and exactly 0, with no solution, for one that is not positive definite.
    """
    size, smallest = len(vector), 1.0
    for row in range(size):
        for column in range(row + 1):
            rest = matrix[row, column]
            for k in range(column):
                rest -= matrix[row, k] * matrix[column, k]
            if column < row:
                matrix[row, column] = rest / matrix[column, column]
            elif rest > 0:
                smallest = min(smallest, rest / matrix[row, row])
                matrix[row, row] = math.sqrt(rest)
            else:
                return 0.0
        for k in range(row):
            vector[row] -= matrix[row, k] * vector[k]
        vector[row] /= matrix[row, row]
    for row in range(size - 1, -1, -1):
        vector[row] /= matrix[row, row]
        for k in range(row):
            vector[k] -= matrix[row, k] * vector[row]
    return smallest
