import numpy as np
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import inspection

from curvesift import DistanceMetricClassifier
from curvesift.distance.diagnostics import confidences, permutation_importance, robustness


def _problem(rows):
    y = np.arange(rows) % 2
    return np.random.default_rng(0).normal(5 + np.outer(y, [2, 1, 0]), [1, 1, 4]), y


def test_the_inverse_confidences_follow_section_5_3():
    X, y = _problem(100)
    model = DistanceMetricClassifier("canberra").fit(X, y)
    found = confidences(model, X, y, X)
    terms = abs(X[:, None] - model.centroids_) / (abs(X[:, None]) + abs(model.centroids_))
    assert_allclose(found["inverse_distance"], 1 / model.distances(X))
    assert_allclose(found["inverse_scaled"], 1 / (terms / model.spreads_).sum(axis=2))


def test_the_kernel_density_matches_scipy_over_the_measured_features():
    X, y = _problem(100)
    found = confidences(DistanceMetricClassifier(), X[:, :1], y, X[:, :1])["kde"]
    assert_allclose(found.T, [stats.gaussian_kde(X[y == code, 0])(X[:, 0]) for code in range(2)])
    gapped = confidences(DistanceMetricClassifier(), X[:, :2], y, X[:, :2] * [1, np.nan])["kde"]
    assert_allclose(gapped[:, 0], stats.gaussian_kde(X[y == 0, 0], 50 ** (-1 / 6))(X[:, 0]))


def test_permutation_importance_agrees_with_scikit_learn():
    X, y = _problem(1500)
    model = DistanceMetricClassifier("euclidean")
    ours = permutation_importance(model, X, y)
    theirs = inspection.permutation_importance(model.fit(X, y), X, y, scoring="f1_macro", random_state=0)
    assert_allclose(ours.mean, theirs.importances_mean, atol=0.02)
    assert ours.mean[0] > 5 * ours.std[0] > 0


def test_robustness_is_accuracy_by_quantile():
    X = np.c_[np.arange(9.0), np.zeros(9)]
    X[8, 0] = np.nan
    found = robustness(X, [1, 1, 1, 0, 0, 0, 0, 1, 1])
    assert_allclose(found, [[1, 0.5, 0, 0.5], [5 / 9, np.nan, np.nan, np.nan]])
