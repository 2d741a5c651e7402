"""Histograms whose bins suit their values."""

from dataclasses import dataclass

import numpy as np
import polars as pl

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
