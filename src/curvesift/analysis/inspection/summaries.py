"""Histograms and correlations of a table's columns."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from curvesift.distance._core.kmeans import centred

_BINS = 40


@dataclass(frozen=True)
class Histogram:
    """Counts between edges, which are even in the logarithm if `logarithmic`."""

    edges: np.ndarray
    counts: np.ndarray
    median: float = np.nan
    logarithmic: bool = False

    def table(self) -> pl.DataFrame:
        return pl.DataFrame({"from": self.edges[:-1], "to": self.edges[1:], "objects": self.counts})


def histogram(values: np.ndarray) -> Histogram:
    """Of values that are not negative; on a logarithmic scale if they have a long tail and no zero."""
    if not len(values):
        return Histogram(np.array([0.0, 1.0]), np.zeros(1, np.int64))
    low, high, median = values.min(), values.max(), float(np.median(values))
    logarithmic = bool(low > 0 and high > 10 * median)
    if logarithmic:
        edges = np.geomspace(low, high, _BINS + 1)
    elif values.dtype.kind == "i":
        width = high // _BINS + 1
        edges = np.arange(0, high + width + 1, width) - 0.5
    else:
        edges = np.linspace(0, high or 1, _BINS + 1)
    return Histogram(edges, np.histogram(values, edges)[0], median, logarithmic)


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
