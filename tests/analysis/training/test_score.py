import json

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

import curvesift as cs
from curvesift.analysis import diagnostics
from curvesift.simulate import variable_stars


@pytest.fixture(scope="module")
def unseen():
    return variable_stars(60, seed=8, classes=("RRab", "EW", "LPV"), points=25, years=1)


def test_the_scores_are_scikit_learn_s(star_model, unseen):
    scoring, found = cs.score(star_model, unseen.curves, unseen.labels), star_model.classify(unseen.curves)
    truth = unseen.labels["label"].to_numpy()
    assert scoring.scores["macro_f1"] == pytest.approx(
        metrics.f1_score(truth, found["class"], average="macro")
    )
    areas = [metrics.roc_auc_score(truth == name, found[f"p_{name}"]) for name in star_model.classes]
    assert diagnostics.class_scores(scoring)["roc_area"].to_list() == pytest.approx(areas)
    cut = (
        diagnostics.thresholds(scoring, "boosted")
        .filter(pl.col("class") == "EW", threshold=0.5)
        .row(0, named=True)
    )
    assert cut["purity"] == pytest.approx(metrics.precision_score(truth == "EW", found["p_EW"] >= 0.5))
    assert cut["completeness"] == pytest.approx(metrics.recall_score(truth == "EW", found["p_EW"] >= 0.5))
    by_points = diagnostics.scores_by_points(scoring)
    assert np.average(by_points["accuracy"], weights=by_points["objects"]) == pytest.approx(
        scoring.scores["accuracy"]
    )


def test_labels_are_mapped_and_those_that_the_model_lacks_count_as_wrong(star_model, unseen, caplog):
    renamed = unseen.labels.with_columns(pl.col("label").replace({"LPV": "Mira"}))
    plain, lacking = (cs.score(star_model, unseen.curves, labels) for labels in (unseen.labels, renamed))
    assert "20 objects of 'Mira'" in caplog.text
    assert lacking.scores["accuracy"] <= 2 / 3
    assert len(lacking.data.ids) == 60
    assert cs.score(star_model, unseen.curves, renamed, mapping={"Mira": "LPV"}).scores == plain.scores
    with pytest.raises(cs.InputError, match="no class 'SRV'"):
        cs.score(star_model, unseen.curves, renamed, mapping={"Mira": "SRV"})


def test_the_command_prints_and_writes_its_page(star_model, unseen, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    star_model.save("m.curvesift")
    unseen.curves.to_frame().write_csv("stars.csv")
    unseen.labels.with_columns(pl.col("label").replace({"LPV": "Mira", "EW": "other"})).write_csv(
        "labels.csv"
    )
    line = ("score", "m.curvesift", "stars.csv", "--labels", "labels.csv", "--map", "Mira=LPV")
    assert list(json.loads(command(*line, "--json")[1])) == [
        "macro_f1",
        "weighted_f1",
        "accuracy",
        "mean_recall",
        "log_loss",
    ]
    status, printed, _ = command(*line, "-o", "page")
    assert status == 0
    assert all(words in printed for words in ("roc_area", "Purity", "number of points", "other"))
    assert {"thresholds.csv", "scores_by_points.pdf"} <= {
        path.name for path in (tmp_path / "page/score_figures").iterdir()
    }
