"""Small helpers for flat arrays that hold many runs."""

import numpy as np


def offsets_from(counts: np.ndarray) -> np.ndarray:
    """Where each run of these lengths starts, then the end."""
    offsets = np.zeros(len(counts) + 1, dtype=np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def rows_of_runs(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The positions of every member of each run in turn."""
    offsets = offsets_from(counts)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], counts)


def cuts_of(offsets: np.ndarray, rows: int) -> list[int]:
    """Where to cut runs into one or more parts of about so many rows: 0, the cuts, and the number of runs."""
    runs = len(offsets) - 1
    cuts = np.searchsorted(offsets, np.arange(offsets[0] + rows, offsets[-1], rows))
    return [0, *dict.fromkeys(cuts[cuts < runs].tolist()), runs]
