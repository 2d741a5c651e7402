import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.datasets import make_classification

from curvesift import LearnedDistanceClassifier
from curvesift.distance._core.ranks import rank_knots, to_ranks
from curvesift.distance.learned.sgd import CENTRE, neutral_terms


@pytest.fixture(scope="module")
def problem():
    X, y = make_classification(
        2400, 30, n_informative=6, n_classes=4, class_sep=1.5, shuffle=False, random_state=0
    )
    return X[1::2], y[1::2], LearnedDistanceClassifier(max_features=8).fit(X[::2], y[::2])


def test_each_class_uses_few_features_and_mostly_informative_ones(problem):
    X, y, model = problem
    assert model.score(X, y) > 0.8
    assert max(map(len, model.class_features_.values())) <= 8
    assert model.feature_importances_[:8].sum() > 0.85
    assert min(model.fitted_.terms.above.min(), model.fitted_.terms.below.min()) >= 0


def test_distances_are_the_documented_sums(problem):
    X, _, model = problem
    fitted, terms = model.fitted_, model.fitted_.terms
    ranks = [
        np.interp(x, knots, np.linspace(0, 1, len(knots))) for x, knots in zip(X.T, fitted.knots, strict=True)
    ]
    gaps = np.transpose(ranks)[:, terms.columns] - terms.centres
    sums = (
        np.where(gaps > 0, terms.above * gaps, -terms.below * gaps)
        @ np.eye(len(fitted.owners))[terms.prototypes]
    )
    expected = np.column_stack([sums[:, fitted.owners == code].min(axis=1) for code in range(4)])
    assert_allclose(model.distances(X), expected, atol=1e-4)


def test_shares_sum_to_the_distance_even_with_gaps(problem):
    X, _, model = problem
    for row in np.where(np.random.default_rng(0).random((20, 30)) < 0.2, np.nan, X[::60]):
        found = model.explain(row)
        for account in (found.winner, found.runner_up):
            assert account.shares.sum() == pytest.approx(model.distances([row])[0, account.index], rel=1e-12)
            assert (account.shares >= 0).all() and np.count_nonzero(account.shares) <= 8


def test_typical_ranges_are_in_the_features_own_units():
    y = np.arange(2000) % 2
    X = (1000 + 100 * y + np.random.default_rng(0).normal(0, 10, 2000))[:, None]
    found = LearnedDistanceClassifier(max_prototypes=1).fit(X, y).explain([1105])
    assert_allclose(
        [found.winner.low[0], found.winner.high[0], found.runner_up.low[0]], [1090, 1110, 990], atol=2
    )


def test_several_prototypes_separate_what_one_cannot():
    random = np.random.default_rng(0)
    corners = random.integers(0, 2, (1600, 2))
    X, y = corners + random.normal(0, 0.15, corners.shape), corners[:, 0] ^ corners[:, 1]
    assert LearnedDistanceClassifier().fit(X[:800], y[:800]).score(X[800:], y[800:]) > 0.97
    assert LearnedDistanceClassifier(max_prototypes=1).fit(X[:800], y[:800]).score(X[800:], y[800:]) < 0.8


def test_an_angle_wraps_around():
    y = np.arange(900) % 3
    X = (np.random.default_rng(0).normal(y * 2 * np.pi / 3, 0.3) % (2 * np.pi))[:, None]
    model = LearnedDistanceClassifier(circular=[0], max_prototypes=1).fit(X, y)
    assert model.score(X, y) > 0.98
    assert_allclose(model.distances(X - 2 * np.pi), model.distances(X), atol=1e-3)
    winner = model.explain([0.1]).winner
    assert_allclose([winner.low[0], winner.high[0]], [2 * np.pi - 0.3, 0.3], atol=0.07)


@pytest.mark.parametrize("lacking", [0.5, 1.0])
def test_being_missing_is_no_evidence_for_a_class(lacking):
    random = np.random.default_rng(0)
    y = np.arange(3000) % 2
    X = random.normal(size=(3000, 8))
    X[:, 0] += y
    gapped = X.copy()
    gapped[:, 1:] = np.nan
    model = LearnedDistanceClassifier().fit(
        np.where(((y == 1) & (random.random(3000) < lacking))[:, None], gapped, X), y
    )
    assert model.predict_proba(gapped)[:, 1].mean() == pytest.approx(0.5, abs=0.04)
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(0.5, abs=0.04)


def test_losing_the_feature_that_marks_a_tight_class_does_not_rule_it_out():
    random = np.random.default_rng(0)
    y = np.arange(3000) % 2
    X = np.c_[random.normal(0, np.where(y, 0.1, 3)), random.normal(y)]
    model = LearnedDistanceClassifier().fit(X, y)
    assert model.predict_proba(X * [np.nan, 1])[:, 1].mean() == pytest.approx(0.5, abs=0.12)


def test_probabilities_follow_the_weighted_class_shares():
    random = np.random.default_rng(0)
    y = (np.arange(3000) % 10 == 0).astype(int)
    X = random.normal(2 * y)[:, None]
    plain = LearnedDistanceClassifier().fit(X, y).predict_proba(X)[:, 1]
    weights = np.where(y, 9.0, 1.0)
    balanced = LearnedDistanceClassifier().fit(X, y, weights).predict_proba(X)[:, 1]
    assert plain.mean() == pytest.approx(0.1, abs=0.02)
    assert np.average(balanced, weights=weights) == pytest.approx(0.5, abs=0.03)


def test_pure_noise_gives_no_confidence():
    X = np.random.default_rng(0).normal(size=(600, 60))
    model = LearnedDistanceClassifier().fit(X[:200], np.arange(200) % 2)
    assert model.predict_proba(X[200:]).max(axis=1).mean() < 0.62


def test_ranks_match_scipy_and_put_ties_in_the_middle():
    X = np.c_[np.random.default_rng(0).lognormal(0, 3, 1000), np.arange(1000) >= 800]
    ranks = to_ranks(X, rank_knots(X, np.ones(1000), 65))
    assert_allclose(ranks, stats.rankdata(X, axis=0) / 1000, atol=0.016)
    assert_array_equal(
        to_ranks(np.array([[-1e300, 7], [np.inf, np.nan]]), rank_knots(X, np.ones(1000), 65)),
        [[0, 1], [np.nan] * 2],
    )


def test_a_missing_term_averages_the_feature_out():
    parameters, out = np.array([[3.0], [1.5], [0.3]], np.float32), np.empty((3, 1), np.float32)
    neutral_terms(parameters, np.array([False]), out)
    gaps = np.linspace(0, 1, 100_001) - 0.3
    assert out[CENTRE, 0] == pytest.approx(
        -np.log(np.exp(-np.maximum(9 * gaps, -2.25 * gaps)).mean()), abs=1e-4
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_tight_limit_leaves_no_prototype_without_a_term(seed):
    X, y = make_classification(
        1200, 20, n_informative=10, n_classes=3, n_clusters_per_class=4, class_sep=3, random_state=seed
    )
    model = LearnedDistanceClassifier(max_features=1).fit(X, y)
    assert np.unique(model.fitted_.terms.prototypes).tolist() == list(range(len(model.fitted_.owners)))
    assert [len(names) for names in model.class_features_.values()] == [1, 1, 1]
