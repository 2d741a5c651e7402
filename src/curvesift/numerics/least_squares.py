"""Small linear least-squares problems, by their normal equations."""

import math

import numpy as np

from curvesift._utils.jit import kernel

# Points go through a fit in blocks of this many, whose rows stay in the processor's nearest cache.
BLOCK = 256


@kernel(reorder=True)
def add_products(rows: np.ndarray, sums: np.ndarray) -> None:
    """Add the product of each pair of rows to the lower triangle of `sums`.

    With weighted terms first and the weighted values last, `sums` are the normal equations.
    """
    last = len(rows) - 1
    # Two rows against two others: each value that is loaded serves twice.
    for row in range(0, len(rows), 2):
        below = min(row + 1, last)
        for column in range(0, row + 1, 2):
            beside = min(column + 1, last)
            first = second = third = fourth = 0.0
            for i in range(rows.shape[1]):
                first += rows[row, i] * rows[column, i]
                second += rows[row, i] * rows[beside, i]
                third += rows[below, i] * rows[column, i]
                fourth += rows[below, i] * rows[beside, i]
            sums[row, column] += first
            if column < row:
                sums[row, beside] += second
            if below > row:
                sums[below, column] += third
                sums[below, beside] += fourth


@kernel
def weighted_fit(basis: np.ndarray, value: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, float]:
    """The coefficients of the rows of `basis`, and the smallest pivot as from `solve_positive`."""
    terms = len(basis)
    sums = np.zeros((terms + 1, terms + 1))
    for start in range(0, len(value), BLOCK):
        roots = np.sqrt(weight[start : start + BLOCK])
        rows = np.empty((terms + 1, len(roots)))
        for term in range(terms + 1):
            source = (basis[term] if term < terms else value)[start:]
            for i in range(len(roots)):
                rows[term, i] = roots[i] * source[i]
        add_products(rows, sums)
    coefficients = sums[terms, :terms].copy()
    return coefficients, solve_positive(sums, coefficients)


@kernel(reorder=True)
def solve_positive(matrix: np.ndarray, vector: np.ndarray) -> float:
    """Solve a small symmetric system in place, by Cholesky's method, reading the lower triangle only.

    `vector` becomes the solution; rows of `matrix` beyond its length are left alone. Returns the smallest
    pivot as a share of its diagonal element: near 0 for a nearly singular matrix, and exactly 0, with no
    solution, for one that is not positive definite.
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


@kernel(reorder=True)
def residuals(basis: np.ndarray, coefficients: np.ndarray, value: np.ndarray) -> np.ndarray:
    """The values less the fitted series."""
    left = value.copy()
    for term in range(len(basis)):
        coefficient = coefficients[term]
        for i in range(len(value)):
            left[i] -= coefficient * basis[term, i]
    return left
