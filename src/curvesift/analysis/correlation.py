"""Correlations between columns."""

from dataclasses import dataclass

import numpy as np

from curvesift.distance.clusters import centred


@dataclass(frozen=True)
class Correlations:
    """A square matrix of coefficients between named columns."""

    names: tuple[str, ...]
    values: np.ndarray


def correlations(X: np.ndarray) -> np.ndarray:
    """Pearson's r of each pair of columns, over the rows that have both; NaN where one is constant."""
    known = (~np.isnan(X)).astype(np.float64)
    with np.errstate(all="ignore"):
        # Values near 1e300 occur, and their squares must not overflow.
        filled = centred(X / np.fmax.reduce(np.abs(X), axis=0))[1]
        counts, sums = known.T @ known, filled.T @ known
        whole = (filled**2).T @ known
        squares = whole - sums**2 / counts
        squares[squares <= 1e-12 * whole] = np.nan
        return np.clip((filled.T @ filled - sums * sums.T / counts) / np.sqrt(squares * squares.T), -1, 1)
