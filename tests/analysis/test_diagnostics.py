import numpy as np
import polars as pl
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import recall_score

import curvesift as cs
from curvesift.analysis import diagnostics

CODES = (np.arange(400) % 4 == 0).astype(int)


def evaluated(prior):
    values = np.random.default_rng(0).normal(size=(400, 3)) + CODES[:, None]
    table = pl.DataFrame(values, ["a", "b", "c"]).with_row_index("object_id")
    return cs.evaluate(table, dict(enumerate(CODES.tolist())), model="centroid", prior=prior)


def test_calibration_agrees_with_scikit_learn():
    evaluation = evaluated("training")
    found, bins = evaluation.results["centroid"].probabilities, diagnostics.calibration(evaluation)
    accuracy, confidence = calibration_curve(found.argmax(axis=1) == CODES, found.max(axis=1), n_bins=10)
    np.testing.assert_allclose(bins["accuracy", "confidence"].to_numpy().T, (accuracy, confidence))
    expected = np.average(np.abs(accuracy - confidence), weights=bins["objects"])
    assert diagnostics.calibration_errors(bins) == {"centroid": pytest.approx(expected)}


def test_under_the_balanced_prior_classes_weigh_alike():
    evaluation = evaluated("balanced")
    bins = diagnostics.calibration(evaluation)
    assert bins["accuracy"].dot(bins["share"]) == pytest.approx(
        evaluation.summary()["centroid"]["mean_recall"]
    )


def test_the_spread_of_recall_is_between_folds():
    evaluation = evaluated("balanced")
    called, folds = evaluation.results["centroid"].probabilities.argmax(axis=1), evaluation.data.folds
    recalls = [recall_score(CODES[folds == fold], called[folds == fold], average=None) for fold in range(5)]
    np.testing.assert_allclose(
        diagnostics.class_scores(evaluation)["recall_std"], np.std(recalls, axis=0, ddof=1)
    )


def test_mistakes_are_wrong_and_the_surest_come_first():
    evaluation = evaluated("balanced")
    found = evaluation.results["centroid"].probabilities
    table, _ = diagnostics.mistakes(evaluation, "centroid", 5)
    assert (
        table["probability"].to_list() == sorted(found.max(axis=1)[found.argmax(axis=1) != CODES])[::-1][:5]
    )
    assert table["label"].to_list() == [str(CODES[at]) for at in table["object_id"]]
