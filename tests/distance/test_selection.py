import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cityblock
from sklearn.datasets import make_classification
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB

from curvesift import DistanceMetricClassifier, ForwardSelector
from curvesift.distance._core.confusion import confusions, macro_f1
from curvesift.distance.forward import SelectionPath, common_features


@pytest.fixture
def problem():
    X, y = make_classification(240, 6, n_informative=4, n_redundant=0, n_classes=3, random_state=0)
    return X + 3, y


@pytest.mark.parametrize("metric", ["canberra", "clark", "cosine", "meehl", "earth_movers"])
def test_the_fast_path_is_the_path_of_refitting_every_subset(problem, metric):
    classifier = DistanceMetricClassifier(metric)
    fast = ForwardSelector(classifier, cv=3).fit(*problem).path_

    def refitted(model, X, y):
        return f1_score(y, model.predict(X), average="macro")

    slow = ForwardSelector(classifier, cv=3, scoring=refitted).fit(*problem).path_
    assert_array_equal(fast.order, slow.order)
    assert_allclose(fast.scores, slow.scores)


def test_any_classifier_is_selected_for_as_scikit_learn_would(problem):
    ours = ForwardSelector(GaussianNB(), cv=3, max_features=3).fit(*problem)
    theirs = SequentialFeatureSelector(GaussianNB(), n_features_to_select=3, cv=3, scoring="f1_macro").fit(
        *problem
    )
    assert sorted(ours.path_.order) == theirs.get_support(indices=True).tolist()


def test_a_callable_metric_gives_the_path_of_its_name(problem):
    paths = [
        ForwardSelector(DistanceMetricClassifier(m), max_features=2).fit(*problem).path_
        for m in (cityblock, "cityblock")
    ]
    assert_allclose(paths[0].scores, paths[1].scores)


def test_a_class_absent_from_a_training_fold_scores_as_in_scikit_learn(problem):
    X, y = problem
    groups = np.where(y == 0, 0, np.arange(len(y)) % 3)
    path = ForwardSelector(cv=GroupKFold(3)).fit(X, y, groups).path_
    expected = cross_val_score(
        DistanceMetricClassifier(), X, y, groups=groups, cv=GroupKFold(3), scoring="f1_macro"
    )
    assert_allclose(path.scores[-1], expected)


def test_the_fewest_features_within_one_sigma_of_the_best_are_kept():
    path = SelectionPath(
        np.array([5, 2, 0, 1]), np.array([[0.5, 0.9], [0.86, 0.86], [0.85, 0.95], [0.8, 0.8]])
    )
    assert (path.count, path.selected.tolist(), path.score) == (2, [2, 5], 0.86)


def test_macro_f1_matches_scikit_learn_and_counts_no_class_as_a_miss():
    random = np.random.default_rng(0)
    truth, predicted = random.integers(0, 3, 50), random.integers(-1, 4, 50)
    expected = f1_score(truth, predicted, labels=range(4), average="macro")
    assert macro_f1(confusions(truth, predicted, 6)) == pytest.approx(expected)


def test_common_features_are_counted_commonest_first():
    assert list(common_features(["ab", "bc", "abd", "b"], least=2).items()) == [("b", 4), ("a", 2)]
