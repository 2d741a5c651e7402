import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score

import curvesift as cs
from curvesift.analysis.study import procedure
from curvesift.analysis.study.result import Score
from curvesift.cli.main import run
from curvesift.distance._core.confusion import confusions

METRICS = ["euclidean", "canberra", "clark"]


@pytest.fixture(scope="module", autouse=True)
def small_forests():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(procedure, "TREES", 8)
        yield


def objects(count, seed=0, signal=4.0, width=6):
    codes = np.arange(count) % 3
    X = np.random.default_rng(seed).normal(10, 1, (count, width))
    X[:, 0] += signal * (codes == 1)
    X[:, 1] += signal * (codes == 2)
    table = pl.DataFrame({"object_id": np.arange(count), **{f"x{i}": X[:, i] for i in range(width)}})
    table = table.with_columns(copy=pl.col("x0") * 2, flag=pl.col("x2") > 10)
    return table, table.select("object_id", label=pl.Series(np.array(list("abc"))[codes]))


@pytest.fixture(scope="module")
def result(small_forests):
    hidden, hidden_labels = objects(150, seed=1)
    shares = {"a": 8, "b": 1, "c": 1}
    return cs.study(
        *objects(300), metrics=METRICS, holdout=hidden, holdout_labels=hidden_labels, shares=shares
    )


def test_it_finds_the_features_that_matter(result):
    assert set(result.common_features) == {"x0", "x1"}
    for one in (*result.metrics.values(), *result.forests.values()):
        assert set(one.importance.mean.argsort()[-2:]) == {0, 1}
        assert min(one.score.f1, one.holdout.f1) > 0.85


def test_every_removal_is_recorded_and_outliers_are_still_scored(result):
    removed = {removal.step: removal for removal in result.prepared.removals}
    assert (removed["flags and counts"].features, removed["|r| > 0.9"].features) == (("flag",), ("copy",))
    assert (
        len(result.prepared.rows)
        == 300 - sum(sum(one.objects.values()) for one in result.prepared.removals)
        < 300
    )
    assert result.best.confusion.sum() == 300


def test_the_numbers_for_figures_fit_together(result):
    clark, width = result.metrics["clark"], len(result.prepared.names)
    assert (
        result.correlations_before.shape == (width + 1,) * 2
        and result.correlations_after.shape == (width,) * 2
    )
    assert clark.confidence_f1["inverse_distance"] == clark.score.f1
    assert clark.robustness.mean(axis=1) == pytest.approx(clark.score.confusion.trace() / 300)
    before, after = result.pair_distances["a"]
    assert after.mean() < before.mean()
    assert json.loads(json.dumps(result.summary(), allow_nan=False))["best"]["holdout_f1_with_shares"] > 0.8


def test_selecting_among_noise_flatters_only_the_optimistic_score():
    found = cs.study(*objects(90, signal=0, width=40), metrics=METRICS, max_features=12)
    assert found.best.f1 == pytest.approx(1 / 3, abs=0.08)
    assert found.summary()["best"]["optimistic_f1"] > 1 / 3 + 0.1


def test_the_order_of_rows_does_not_matter(result):
    table, labels = objects(300)
    again = cs.study(table.reverse(), labels, metrics=["clark"])
    assert again.metrics["clark"].score.confusion.tolist() == result.metrics["clark"].score.confusion.tolist()


def test_scores_with_shares_are_scores_with_sample_weights():
    truth, predicted = np.random.default_rng(0).integers(0, 3, (2, 200))
    shares = np.array([0.7, 0.2, 0.1])
    expected = f1_score(truth, predicted, average="macro", sample_weight=(shares / np.bincount(truth))[truth])
    assert Score(confusions(truth, predicted, 3)[None]).f1_with_shares(shares) == pytest.approx(expected)


def test_a_class_confined_to_one_given_fold_is_scored_as_missed():
    table, labels = objects(150)
    labels = labels.with_columns(
        fold=pl.when(pl.col("label") == "a").then(0).otherwise(pl.col("object_id") % 2)
    )
    confusion = cs.study(table, labels, metrics="clark").best.confusion
    assert confusion[0, 0] == 0 and confusion[1, 1] > 40


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"candidates": ["x0", "nope"]}, "no feature called 'nope'"),
        ({"classes": ["a"]}, "fewer than two classes"),
        ({"drop_bands": ["g"]}, "ends in _g"),
        ({"shares": {"a": 1}}, "each of the classes a, b, c"),
        ({"metrics": ["clarke"]}, "try clark"),
        ({"holdout": objects(90)[0]}, "no new object"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(cs.InputError, match=message):
        cs.study(*objects(90), **options)


def test_the_command_prints_tables_or_json(tmp_path, capsys):
    table, labels = objects(150)
    table.write_csv(tmp_path / "features.csv")
    labels.write_csv(tmp_path / "labels.csv")
    line = [
        "study",
        str(tmp_path / "features.csv"),
        "--labels",
        str(tmp_path / "labels.csv"),
        "--metric",
        "clark,canberra",
    ]
    assert (
        run(
            [
                *line,
                "--json",
                "--against-rest",
                "b",
                "--candidates",
                "copy,x0,x3",
                "--share",
                "b=1",
                "--share",
                "rest=9",
            ]
        )
        == 0
    )
    printed = json.loads(capsys.readouterr().out)
    assert (printed["classes"], printed["features"]) == (["b", "rest"], ["copy", "x0", "x3"])
    assert printed["best"]["f1_with_shares"] > 0.7
    assert run(line) == 0
    out, messages = capsys.readouterr()
    assert "forest, depth 3" in out and "optimistic_f1" in out and "outliers" in messages
    assert run([*line, "--share", "b=many"]) == 2
