import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import curvesift as cs
from curvesift.analysis.training.tuning import REPORT_PARAMETERS, SEARCHED
from curvesift.simulate import transients


@pytest.fixture(scope="module")
def survey():
    return transients(75, seed=4, points=90)


def test_copies_do_not_leak_into_their_parents_score(survey):
    labels = survey.labels.with_columns(label=pl.Series(np.random.default_rng(0).choice(["a", "b"], 75)))
    evaluation = cs.evaluate(survey.curves, labels, model="boosted", copies=8)
    assert len(evaluation.data.training.codes) > 600
    scores = evaluation.summary()["boosted"]
    assert scores["accuracy"] < 0.7
    # Copies parted from their parents in the inner split would make the trees sure of this noise.
    assert 0.6 < scores["log_loss"] < 1.0


def test_the_training_prior_counts_objects_not_copies(survey):
    labels = survey.labels.with_columns(
        label=pl.Series(np.random.default_rng(1).permutation([*"a" * 60, *"b" * 15]))
    )
    model = cs.train(survey.curves, labels, model="boosted", prior="training", copies=3)
    assert model.class_sizes == {"a": 60, "b": 15}
    assert 0.68 < model.classify(transients(60, seed=9, points=90).curves)["p_a"].mean() < 0.92


@pytest.mark.parametrize("features", ["transient", "aggregates"])
def test_an_unknown_redshift_is_not_taken_for_a_galactic_one(features):
    def sample(seed):
        survey = transients(200, seed=seed, points=50)
        galactic = (survey.labels["label"] == "TDE").to_numpy()
        redshift = pl.Series(np.where(galactic, 0, survey.curves.metadata_values("redshift")))
        labels = survey.labels.with_columns(label=pl.Series(np.where(galactic, "star", "supernova")))
        return replace(survey.curves, metadata={"redshift": redshift}), labels

    model = cs.train(*sample(1), model="boosted", features=features, copies=0)
    curves, labels = sample(2)
    assert (model.classify(curves)["class"] == labels["label"]).all()
    unknown = model.classify(replace(curves, metadata={"redshift": pl.Series([np.nan] * 200)}))
    recall = (unknown["class"] == labels["label"]).to_frame().group_by(labels["label"]).mean()["class"]
    assert recall.min() > 0.2 and recall.mean() > 0.55


def test_aggregates_use_the_reports_parameters_unless_tuned(survey, caplog):
    few = survey.labels.filter(pl.col("label").is_in(["SNIa", "SNII"]))
    options = {"features": "aggregates", "model": "boosted"}
    plain = cs.train(survey.curves, few, **options).classifier.predictor.parameters
    assert (dict(plain) | {"rounds": 500}).items() >= REPORT_PARAMETERS.items()
    with caplog.at_level("INFO"):
        tuned = cs.train(survey.curves, few, tune=True, **options).classifier.predictor.parameters
    assert tuned["gamma"] in SEARCHED["gamma"] and tuned["rounds"] < 100
    assert f"Tuning chose gamma {tuned['gamma']:g}, depth {tuned['max_depth']}" in caplog.text


def test_like_from_the_command_line(survey, command, tmp_path):
    sample = transients(20, seed=8, points=40).curves
    for name, curves in (("train", survey.curves), ("like", sample)):
        curves.to_frame().write_parquet(tmp_path / f"{name}.parquet")
        pl.DataFrame({"object_id": curves.ids, **curves.metadata}).write_csv(tmp_path / f"{name}.csv")
    survey.labels.write_csv(tmp_path / "labels.csv")
    status, out, err = command(
        *("evaluate", tmp_path / "train.parquet", "--metadata", tmp_path / "train.csv", "--json"),
        *("--labels", tmp_path / "labels.csv", "--model", "boosted", "--model", "centroid", "--copies", 2),
        *("--like", tmp_path / "like.parquet", "--like-metadata", tmp_path / "like.csv"),
    )
    assert status == 0 and "augmented copies" in err
    assert json.loads(out)["boosted"]["accuracy"] > 0.6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"copies": -1}, "copies=-1"),
        ({"copies": 10**6}, "give 1 to 100"),
        ({"tune": True, "model": "distance"}, "tune=True has no effect"),
    ],
)
def test_bad_options_are_refused(survey, options, message):
    with pytest.raises(cs.InputError, match=message):
        cs.evaluate(survey.curves, survey.labels, **options)


def test_a_table_of_features_cannot_be_augmented(survey):
    with pytest.raises(cs.InputError, match="need light curves"):
        cs.evaluate(cs.extract(survey.curves), survey.labels, like=survey.curves)


def test_copies_do_not_repeat_their_parents_warnings(caplog):
    survey = transients(10, points=30, bands=("g", "X"))
    cs.evaluate(survey.curves, survey.labels, model="boosted", copies=1)
    assert caplog.text.count("No wavelength is known") == 1


def test_a_survey_that_would_detect_almost_no_copy_is_refused(survey):
    blue = survey.curves.keep_points(survey.curves.point_bands() == 0)
    red = survey.curves.keep_points(survey.curves.point_bands() > 0)
    with pytest.raises(cs.InputError, match="copies would be detected"):
        cs.evaluate(red, survey.labels, like=blue, copies=1)


def test_how_an_object_was_observed_does_not_make_it_unfamiliar(survey):
    def with_error(curves, error):
        return replace(curves, metadata={**curves.metadata, "redshift_err": pl.Series([error] * len(curves))})

    model = cs.train(with_error(survey.curves, 0.005), survey.labels, model="distance")
    others = with_error(transients(100, seed=6, points=300).curves, 0.03)
    assert (model.classify(others)["status"] == "unfamiliar").mean() < 0.1
    quick = replace(others, time=others.time / 8)
    assert (model.classify(quick)["status"] == "unfamiliar").mean() > 0.7


def test_young_transients_are_familiar_to_the_default_model():
    survey, young = transients(60, seed=1), transients(40, seed=2)
    found = cs.train(survey.curves, survey.labels).classify(
        young.curves.until(young.labels["peak_time"].to_numpy())
    )
    assert found["class"].count() > 25 and (found["status"] == "unfamiliar").mean() < 0.15
