import numpy as np
import pytest
import xgboost

from curvesift.models.kinds.boosted_fit import flattened
from curvesift.models.kinds.trees import single_precision


@pytest.mark.parametrize(("classes", "gamma"), [(2, 1), (5, 1), (3, 6)])
def test_flat_trees_give_xgboost_s_probabilities_and_contributions(classes, gamma):
    # The larger gamma leaves some trees with no split.
    random = np.random.default_rng(classes)
    X = random.integers(-4, 4, (700, 6)) * 10.0 ** np.array([0, 0, -3, 5, 200, 0])
    codes = (np.abs(X[:, 0] + X[:, 1]).astype(int) + (X[:, 4] > 0)) % classes
    X[random.random(X.shape) < 0.1] = np.nan
    matrix = xgboost.DMatrix(single_precision(X), codes)
    parameters = {"objective": "multi:softprob", "num_class": classes, "gamma": gamma, "nthread": 1}
    booster = xgboost.train(parameters, matrix, 12)
    trees = flattened(booster, 1.0, np.zeros(classes), {})
    np.testing.assert_allclose(trees.probabilities(X), booster.predict(matrix), atol=1e-5)
    np.testing.assert_allclose(trees.contributions(X[3]).sum(axis=1), trees.margins(X[3:4])[0], atol=1e-4)
    gains = booster.get_score(importance_type="total_gain")
    assert trees.importance[0] == pytest.approx(gains.get("f0", 0) / (sum(gains.values()) or 1), rel=1e-4)
