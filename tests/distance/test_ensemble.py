import numpy as np
from numpy.testing import assert_array_equal

from curvesift import DistanceMetricClassifier, EnsembleDistanceClassifier

METRICS = {"euclidean": [0], "cityblock": [1]}


def _regimes(rows=2000):
    """Column 0 tells the classes apart where column 2 is negative, and column 1 does elsewhere."""
    y = np.arange(rows) % 2
    X = np.random.default_rng(0).normal(size=(rows, 3))
    X[np.arange(rows), (X[:, 2] > 0).astype(int)] += 6 * y - 3
    return X, y


def test_it_finds_the_feature_and_each_quantiles_metric():
    X, y = _regimes()
    model = EnsembleDistanceClassifier(metrics=METRICS).fit(X[:1000], y[:1000])
    assert (model.feature_, model.metrics_) == (2, ["euclidean"] * 2 + ["cityblock"] * 2)
    assert model.score(X[1000:], y[1000:]) > 0.95
    assert model.accuracy_["euclidean"][0] > 0.95 > 0.6 > model.accuracy_["euclidean"][3]


def test_a_single_row_gets_the_class_that_it_gets_in_a_batch():
    X, y = _regimes(200)
    model = EnsembleDistanceClassifier(feature=2).fit(X, y)
    assert_array_equal([model.predict([row])[0] for row in X[:30]], model.predict(X)[:30])


def test_a_row_without_the_feature_uses_the_best_metric_overall():
    X, y = _regimes(200)
    model = EnsembleDistanceClassifier(feature=2).fit(X, y)
    gapped = X * [1, 1, np.nan]
    assert_array_equal(
        model.predict(gapped), DistanceMetricClassifier(model.fallback_metric_).fit(X, y).predict(gapped)
    )
