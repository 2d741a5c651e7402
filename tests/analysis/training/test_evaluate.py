import numpy as np
import polars as pl
import pytest
from sklearn import metrics

import curvesift as cs
from curvesift.analysis.training.scores import Scores
from curvesift.distance._core.sample import stratified_folds


def noise(rows=200, classes="ab"):
    table = pl.from_numpy(np.random.default_rng(0).normal(size=(rows, 20))).with_row_index("object_id")
    return table, table.select("object_id", label=pl.Series(np.resize(list(classes), rows)))


def test_scores_match_scikit_learn():
    random = np.random.default_rng(0)
    codes, probabilities = random.choice(4, 300, p=[0.6, 0.2, 0.15, 0.05]), random.dirichlet(np.ones(4), 300)
    weights, predicted = np.array([1.0, 2, 1, 2]), probabilities.argmax(axis=1)
    assert Scores.of(codes, probabilities, weights).summary() == pytest.approx(
        {
            "macro_f1": metrics.f1_score(codes, predicted, average="macro"),
            "weighted_f1": metrics.f1_score(codes, predicted, average="weighted"),
            "accuracy": metrics.accuracy_score(codes, predicted),
            "mean_recall": metrics.balanced_accuracy_score(codes, predicted),
            "log_loss": metrics.log_loss(
                codes, probabilities, sample_weight=(weights / np.bincount(codes))[codes]
            ),
        }
    )


def test_an_object_with_no_class_scores_as_wrong():
    summary = Scores.of(np.array([0, 1]), np.array([[1, 0], [np.nan, np.nan]]), np.ones(2)).summary()
    assert (summary["accuracy"], summary["log_loss"]) == pytest.approx((0.5, np.log(2) / 2))


def test_folds_deal_classes_evenly_and_keep_copies_together():
    codes = np.repeat([0, 1, 2], [50, 10, 2])
    folds = stratified_folds(np.tile(codes, 2), 5, np.tile(np.arange(62), 2))
    assert (folds[:62] == folds[62:]).all()
    assert np.bincount(folds[:62][codes == 1]).tolist() == [2] * 5


def test_noise_scores_as_chance_so_nothing_leaks():
    table, labels = noise()
    answers = table.with_columns(kind=labels["label"] == "a").rename({"kind": "true_kind"})
    summary = cs.evaluate(answers, labels, model=["centroid", "forest", "auto"]).summary()
    assert list(summary) == ["centroid", "forest", "distance", "boosted", "few-shot", "auto"]
    for scores in summary.values():
        assert scores["accuracy"] < 0.62
        assert scores["log_loss"] < 0.8


def test_the_labels_own_column_is_never_a_feature():
    table, labels = noise(classes="12")
    evaluation = cs.evaluate(table.with_columns(kind=labels["label"].cast(int)), labels, model="centroid")
    assert "kind" not in evaluation.data.inputs.names


def test_given_folds_are_used_and_row_order_does_not_matter():
    table, labels = noise()
    labels = labels.with_columns(fold=pl.col("object_id") // 100 + 7)
    ordered = cs.evaluate(table, labels, model="boosted")
    assert ordered.data.folds.tolist() == [0] * 100 + [1] * 100
    assert cs.evaluate(table.reverse(), labels.reverse(), model="boosted").summary() == ordered.summary()


@pytest.mark.parametrize("kind", ["centroid", "distance", "boosted", "forest"])
def test_a_class_of_one_member_is_trained_on(kind):
    table, labels = noise(21)
    model = cs.train(table, labels.with_columns(label=pl.Series([*"ab" * 10, "c"])), model=kind)
    assert model.classes == ("a", "b", "c")


def test_unmatched_labels_and_objects_are_counted(caplog):
    table, labels = noise()
    cs.evaluate(table.head(150), labels.tail(170), model="centroid")
    assert "50 of 170 labels match no object" in caplog.text
    assert "30 of 150 objects have no label" in caplog.text


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ({"x": "a"}, {}, "no label matches"),
        ({0: "a", 1: "a"}, {}, "have 1 class,"),
        (None, {"model": "tree"}, "no kind of model"),
        (None, {"prior": "flat"}, "no prior"),
        (None, {"class_weights": {"z": 2}}, "class 'z'"),
        (None, {"class_weights": {"a": 0}}, "positive"),
        (None, {"features": "alerce"}, "already a table"),
    ],
)
def test_bad_choices_name_their_cause(labels, options, message):
    table, good = noise()
    with pytest.raises(cs.InputError, match=message):
        cs.evaluate(table, labels or good, **options)


def test_a_class_that_no_fold_can_learn_is_named(caplog):
    table, labels = noise(21)
    cs.evaluate(table, labels.with_columns(label=pl.Series([*"ab" * 10, "rare"])), model="centroid")
    assert "in one fold: 'rare'" in caplog.text


def test_what_pandas_users_have_is_taken(tmp_path):
    table, labels = noise()
    expected = cs.evaluate(table, labels, model="centroid").summary()
    frame = table.drop("object_id").to_pandas()
    frame.to_csv(tmp_path / "indexed.csv")
    series = labels["label"].to_pandas().rename_axis("object_id")
    assert cs.evaluate(tmp_path / "indexed.csv", series, model="centroid").summary()[
        "centroid"
    ] == pytest.approx(expected["centroid"])
    assert cs.evaluate(frame, series, model="centroid").summary()["centroid"] == pytest.approx(
        expected["centroid"]
    )
