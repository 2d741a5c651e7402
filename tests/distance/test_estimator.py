"""What every estimator promises."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_iris, make_classification
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

import curvesift as cs

CLASSIFIERS = [
    cs.DistanceMetricClassifier(),
    cs.LearnedDistanceClassifier(),
    cs.EnsembleDistanceClassifier(metrics=["canberra", "euclidean", "clark"]),
]
ESTIMATORS = [*CLASSIFIERS, cs.DistanceAnomaly(), cs.ForwardSelector()]


def each(estimators):
    return pytest.mark.parametrize("estimator", estimators, ids=lambda estimator: type(estimator).__name__)


def scores_of(estimator):
    return estimator.predict_proba if hasattr(estimator, "predict_proba") else estimator.score_samples


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@each(ESTIMATORS)
def test_column_names_are_checked(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@each(CLASSIFIERS)
def test_a_grid_search_over_a_pipeline_keeps_feature_names(estimator):
    X, y = load_iris(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(cs.ForwardSelector(), estimator).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"forwardselector__max_features": [1, 3]}, cv=2).fit(X, y)
    assert search.best_score_ > 0.9
    assert all(name.startswith("petal") for name in search.best_estimator_[-1].feature_names_in_)


@each(CLASSIFIERS)
def test_a_row_with_nothing_gets_the_training_shares_so_that_scorers_work(estimator):
    X, y = (part[20:130] for part in load_iris(return_X_y=True))
    model = clone(estimator).fit(X, np.array(["a", "b", "c"])[y])
    rows = np.array([X[0], [np.nan, np.inf, np.nan, -np.inf]])
    assert model.predict(rows).tolist() == ["a", "b"]
    assert model.predict_proba(rows)[1] == pytest.approx(np.array([30, 50, 30]) / 110)
    for scoring in ("f1_macro", "neg_log_loss"):
        scores = cross_val_score(
            estimator, np.r_[X, rows], np.r_[y, 0, 0], scoring=scoring, cv=2, error_score="raise"
        )
        assert np.isfinite(scores).all()
    with pytest.raises(cs.InputError, match="no class"):
        model.explain(rows[1])


@each(CLASSIFIERS)
def test_an_explanation_names_what_it_explains(estimator):
    X, y = load_iris(return_X_y=True, as_frame=True)
    model = clone(estimator).fit(X, y + 10)
    found = model.explain(X.iloc[60])
    assert found.names == tuple(X.columns)
    assert found.labels[0] == model.predict(X.iloc[[60]])[0] != found.labels[1]
    assert found.winner.probability == model.predict_proba(X.iloc[[60]]).max()
    assert_allclose(found.evidence.sum(), found.runner_up.distance - found.winner.distance)
    assert found.deciding(1)[0] == abs(found.evidence).argmax()
    with pytest.raises(cs.InputError, match="one row"):
        model.explain(pd.concat([X.iloc[[0]]] * 2))


@each(ESTIMATORS[:-1])
def test_results_do_not_depend_on_the_batch_the_row_order_or_the_threads(estimator, monkeypatch):
    X, y = make_classification(600, 70, n_informative=6, n_classes=3, random_state=0)
    X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
    monkeypatch.setenv("CURVESIFT_THREADS", "1")
    score = scores_of(clone(estimator).fit(X, y))
    expected = score(X)
    assert_array_equal(np.concatenate([score(X[[row]]) for row in range(0, 600, 50)]), expected[::50])
    monkeypatch.setenv("CURVESIFT_THREADS", "3")
    again = scores_of(clone(estimator).fit(X[::-1], y[::-1]))
    assert_allclose(again(np.tile(X, (20, 1)))[-600:], expected, rtol=1e-9)


@each(CLASSIFIERS)
def test_probabilities_are_calibrated(estimator):
    X, y = make_classification(
        9000, 12, n_informative=5, n_classes=3, n_clusters_per_class=1, class_sep=0.8, random_state=1
    )
    probabilities = clone(estimator).fit(X[:1500] + 10, y[:1500]).predict_proba(X[1500:] + 10)
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == y[1500:]
    assert abs(np.bincount((confidence * 10).astype(int), confidence - right)).sum() / len(right) < 0.04


@each(ESTIMATORS[:-1])
@pytest.mark.parametrize("filler", [np.nan, 1.0])
def test_empty_and_constant_columns_and_tiny_classes_are_taken(estimator, filler):
    X = np.c_[[0, 0.1, 0.2, 5, 5.1, 9], np.full(6, filler)] + 1
    assert np.isfinite(scores_of(clone(estimator).fit(X, [0, 0, 0, 1, 1, 2]))(X)).all()
    assert len(clone(estimator).fit(X[[0, 3]], [0, 1]).predict(X)) == 6
    assert len(clone(estimator).fit(X * 0, [0, 0, 0, 1, 1, 2]).predict(X)) == 6


@pytest.mark.parametrize(
    "estimator",
    [
        cs.DistanceMetricClassifier(central_stat="mode"),
        cs.DistanceMetricClassifier(dispersion_stat="mad"),
        cs.LearnedDistanceClassifier(max_features=0),
        cs.LearnedDistanceClassifier(circular=[4]),
        cs.EnsembleDistanceClassifier(feature="period"),
        cs.EnsembleDistanceClassifier(metrics=[]),
        cs.DistanceAnomaly(contamination=2),
        cs.ForwardSelector(max_features=0.5),
    ],
    ids=repr,
)
def test_bad_settings_are_refused_at_fit(estimator):
    with pytest.raises(cs.InputError):
        estimator.fit(*load_iris(return_X_y=True))


def test_fitted_models_predict_without_scikit_learn():
    X, y = load_iris(return_X_y=True)
    models = [clone(estimator).fit(X, y).fitted_ for estimator in (*CLASSIFIERS[:2], cs.DistanceAnomaly())]
    script = (
        "import pickle, sys; (a, b, c), X = pickle.load(sys.stdin.buffer);"
        "a.explain(X[0]), b.explain(X[0]), c.share(X); print('sklearn' in sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", script], input=pickle.dumps((models, X)), capture_output=True)
    assert run.stdout.strip() == b"False"


@each(CLASSIFIERS)
def test_infinity_trains_the_same_model_as_nan(estimator):
    X, y = load_iris(return_X_y=True)
    gaps = np.random.default_rng(0).random(X.shape) < 0.1
    one, other = (clone(estimator).fit(np.where(gaps, missing, X), y) for missing in (np.nan, np.inf))
    np.testing.assert_array_equal(one.predict_proba(X), other.predict_proba(X))
