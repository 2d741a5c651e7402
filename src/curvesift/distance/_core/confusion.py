"""Counting predictions against the truth, and F1 from the counts."""

import numpy as np

from curvesift._utils.jit import kernel


def confusions(codes: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Counts of shape (..., true class, predicted class + 1). The last column holds rows with no class."""
    rows = np.ascontiguousarray(predicted.reshape(-1, len(codes)))
    counts = np.zeros((len(rows), classes, classes + 1), dtype=np.int64)
    _count(codes, rows, counts)
    return counts.reshape(*predicted.shape[:-1], classes, classes + 1)


def class_f1(counts: np.ndarray) -> np.ndarray:
    """From `confusions`, each class's F1; NaN for one that neither occurs nor is predicted."""
    sizes = counts.sum(axis=-1) + counts.sum(axis=-2)[..., :-1]
    return 2 * np.diagonal(counts, axis1=-2, axis2=-1) / np.where(sizes > 0, sizes, np.nan)


def macro_f1(counts: np.ndarray) -> np.ndarray:
    """The mean F1 of the classes that occur or are predicted, as in scikit-learn."""
    scores = class_f1(counts)
    known = ~np.isnan(scores)
    return scores.sum(axis=-1, where=known) / known.sum(axis=-1)


@kernel
def _count(codes: np.ndarray, predicted: np.ndarray, counts: np.ndarray) -> None:
    for subset in range(len(predicted)):
        for row in range(len(codes)):
            counts[subset, codes[row], predicted[subset, row]] += 1
