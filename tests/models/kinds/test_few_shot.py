import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

import curvesift as cs
from curvesift.models.kinds.network_fit import fit_network
from curvesift.models.kinds.votes import VotingTrees
from curvesift.simulate import variable_stars


@pytest.fixture(scope="module")
def blobs():
    random = np.random.default_rng(3)
    codes = random.integers(3, size=1200)
    X = random.normal(size=(1200, 5)) + 3 * np.eye(5)[codes]
    X[random.random(X.shape) < 0.05] = np.nan
    return X, codes


@pytest.mark.parametrize("forest", [RandomForestClassifier, ExtraTreesClassifier])
def test_flat_trees_vote_as_scikit_learn_does(blobs, forest):
    X, codes = blobs
    # Our extra trees see ranks, which are never missing.
    X = np.nan_to_num(X) if forest is ExtraTreesClassifier else X
    fitted = forest(20, random_state=0).fit(X[:200], codes[:200])
    np.testing.assert_allclose(VotingTrees.of(fitted).shares(X, 3), fitted.predict_proba(X))


def test_the_network_learns_and_its_contributions_add_up(blobs):
    X, codes = blobs
    net = fit_network(X[:900], codes[:900], np.ones(900), np.arange(900))
    assert np.mean(net.probabilities(X[900:]).argmax(axis=1) == codes[900:]) > 0.9
    np.testing.assert_array_equal(net.margins(X[7:8]), net.margins(X)[7:8])
    start = net.layers(0 * net.inputs(X[:1]))[-1][0]
    np.testing.assert_allclose(net.contributions(X[0]).sum(axis=1), net.margins(X[:1])[0] - start, atol=0.15)


def test_five_labels_a_class_give_a_model_that_needs_no_built_in_one(tmp_path, monkeypatch):
    few, unseen = variable_stars(35, seed=1, points=60), variable_stars(70, seed=2, points=60)
    model = cs.train(few.curves, few.labels)
    assert model.kind == "few-shot" and model.classifier.predictor.teacher is not None
    model.save(tmp_path / "m")
    monkeypatch.setattr("curvesift.models.builtin.BUILT_IN", {})
    found = cs.load(tmp_path / "m").classify(unseen.curves)
    assert found.equals(model.classify(unseen.curves))
    assert (found["class"] == unseen.labels["label"]).mean() > 0.85
    explained = cs.explain(model, unseen.curves, unseen.curves.ids[0])
    assert explained.reasons[0].winner.name == found["class"][0] and explained.deciding(1)[0].evidence > 0


def test_ordinary_stars_are_familiar_to_a_model_of_few_labels():
    few, unseen = variable_stars(56, seed=1, points=80), variable_stars(140, seed=2, points=80)
    assert (cs.train(few.curves, few.labels).classify(unseen.curves)["status"] == "unfamiliar").mean() < 0.1


def test_noise_gives_no_sure_answers():
    random = np.random.default_rng(1)
    table = {"object_id": np.arange(200), "a": random.normal(size=200), "label": random.integers(2, size=200)}
    table = pl.DataFrame(table)
    assert cs.evaluate(table, table, model="few-shot").summary()["few-shot"]["log_loss"] < 0.75
