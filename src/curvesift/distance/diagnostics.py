"""The paper's confidences (section 5.3), importance (5.4) and robustness (6.5)."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp
from sklearn.base import clone
from sklearn.model_selection import check_cv

from curvesift.distance._core.sample import Sample
from curvesift.distance.base import check_count
from curvesift.distance.centroid.estimator import DistanceMetricClassifier
from curvesift.distance.centroid.model import CentroidModel
from curvesift.distance.centroid.subset_cv import Importance, fit_folds, permutation_drops
from curvesift.distance.metrics import as_rows, pairwise_distances

CONFIDENCES = ("inverse_distance", "inverse_scaled", "kde")

_MOST_KERNELS = 1000


def confidences(
    classifier: DistanceMetricClassifier, X_train: ArrayLike, y_train: ArrayLike, X: ArrayLike
) -> dict[str, np.ndarray]:
    """Fit a copy of the classifier, and give the paper's three confidences in each class for each row of X.

    Returns
    -------
    dict of ndarray of shape (rows, classes)
        `inverse_distance` is 1 / distance. `inverse_scaled` is 1 / Σ(one feature's distance / its spread).
        `kde` is the density of a Gaussian kernel estimate of the class. Classes are in sorted order.
    """
    classifier = clone(classifier)
    sample = classifier._training_sample(X_train, y_train)
    doubts = class_doubts(classifier.fit_sample(sample), sample, classifier._rows(X))
    with np.errstate(divide="ignore", over="ignore"):
        return {name: np.exp(-doubt) if name == "kde" else 1 / doubt for name, doubt in doubts.items()}


def class_doubts(model: CentroidModel, training: Sample, X: np.ndarray) -> dict[str, np.ndarray]:
    """For each confidence, what it inverts: least for the favoured class, and safe from underflow."""
    used, shape = model.used, (len(X), training.classes)
    scaled, surprise = np.zeros(shape), np.zeros(shape)
    for column in used:
        one = replace(
            model, centres=model.centres[:, [column]], spreads=model.spreads[:, [column]], scale=False
        )
        distances = one.distances(X[:, [column]])
        with np.errstate(over="ignore"):
            scaled += np.where(np.isnan(distances), 0, distances / model.spreads[:, column])
    measured, training = np.isfinite(X[:, used]), training.shuffled(_MOST_KERNELS)
    for code in range(training.classes if len(used) else 0):
        points = training.X[training.codes == code][:, used]
        points = np.where(np.isfinite(points), points, model.centres[code, used])
        # Scott's rule, feature by feature.
        widths = model.spreads[code, used] * len(points) ** (-1 / (len(used) + 4))
        for start in range(0, len(X), 1024):
            block = slice(start, start + 1024)
            squares = pairwise_distances(X[block, used] / widths, points / widths, "squared_euclidean")
            surprise[block, code] = np.log(len(points)) - logsumexp(-squares / 2, axis=1)
        surprise[:, code] += measured @ np.log(widths * np.sqrt(2 * np.pi))
    scaled[~measured.any(axis=1)] = surprise[~measured.any(axis=1)] = np.nan
    return dict(zip(CONFIDENCES, (model.distances(X), scaled, surprise), strict=True))


def permutation_importance(
    classifier: DistanceMetricClassifier,
    X: ArrayLike,
    y: ArrayLike,
    *,
    cv: Any = 5,
    repeats: int = 5,
    seed: int = 0,
) -> Importance:
    """How far held-out macro-F1 falls when each feature is shuffled, over the folds of `cv` and `repeats`."""
    check_count("repeats", repeats)
    classifier = clone(classifier)
    sample = classifier._training_sample(X, y)
    splits = check_cv(cv, sample.codes, classifier=True).split(sample.X, sample.codes)
    return Importance.of(
        permutation_drops(fit_folds(sample, splits, classifier.fit_sample), classifier.metric, repeats, seed)
    )


def quantile_edges(values: np.ndarray, quantiles: int) -> np.ndarray:
    """The inner edges that cut the finite values into equal groups."""
    values = values[np.isfinite(values)]
    levels = np.arange(1, quantiles) / quantiles
    return np.quantile(values, levels) if len(values) else np.full(len(levels), np.inf)


def quantile_of(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Each value's group. Missing values form one more, after the last."""
    return np.where(np.isfinite(values), np.searchsorted(edges, values), len(edges) + 1)


def robustness(X: ArrayLike, correct: ArrayLike, quantiles: int = 4) -> np.ndarray:
    """The accuracy within each quantile of each feature, of shape (features, quantiles).

    Parameters
    ----------
    X : array-like of shape (rows, features)
    correct : array-like of shape (rows,)
        Whether each row's held-out prediction was right.
    quantiles : int
        A quantile that ties leave empty is NaN.
    """
    check_count("quantiles", quantiles)
    groups = [quantile_of(values, quantile_edges(values, quantiles)) for values in as_rows(X).T]
    right = np.array([np.bincount(group, np.asarray(correct), quantiles + 1) for group in groups])
    sizes = np.array([np.bincount(group, minlength=quantiles + 1) for group in groups])
    return (right / np.where(sizes > 0, sizes, np.nan))[:, :quantiles]
