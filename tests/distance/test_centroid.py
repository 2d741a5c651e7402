import json

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.spatial import distance
from sklearn.datasets import make_blobs
from sklearn.metrics import f1_score

from curvesift import DistanceMetricClassifier, InputError
from curvesift.distance.formulas import PAPER_METRICS


@pytest.fixture
def blobs():
    X, y = make_blobs(301, n_features=5, centers=3, cluster_std=[2, 3, 4], random_state=0)
    return X, y


@pytest.mark.parametrize(("central", "centre"), [("median", np.nanmedian), ("mean", np.nanmean)])
@pytest.mark.parametrize(
    ("dispersion", "spread"),
    [
        ("std", lambda X: np.nanstd(X, axis=0, ddof=1)),
        ("iqr", lambda X: stats.iqr(X, axis=0, nan_policy="omit")),
    ],
)
@pytest.mark.parametrize("missing", [0, 0.2])
def test_statistics_match_numpy_with_weights_as_repeats(blobs, central, centre, dispersion, spread, missing):
    (X, y), random = blobs, np.random.default_rng(0)
    X = np.tile(X, 15) + random.normal(size=(len(X), 75))
    X[random.random(X.shape) < missing] = np.nan
    for weights in (np.ones(len(X), int), random.integers(0, 4, len(X))):
        model = DistanceMetricClassifier(central_stat=central, dispersion_stat=dispersion).fit(X, y, weights)
        classes = [np.repeat(X[y == code], weights[y == code], axis=0) for code in range(3)]
        assert_allclose(model.centroids_, [centre(rows, axis=0) for rows in classes])
        assert_allclose(model.spreads_, [spread(rows) for rows in classes])


def test_class_balancing_weights_leave_the_centroids_alone(blobs):
    X, y = blobs
    weighted = DistanceMetricClassifier().fit(X, y, np.array([0.01, 1.5, 40.0])[y])
    assert_array_equal(weighted.spreads_, DistanceMetricClassifier().fit(X, y).spreads_)


@pytest.mark.parametrize("scale", [True, False])
def test_distances_follow_algorithm_2(blobs, scale):
    X, y = blobs
    model = DistanceMetricClassifier("cityblock", scale=scale).fit(X, y)
    spreads = [X[y == code].std(axis=0, ddof=1) if scale else 1 for code in range(3)]
    for metric, formula in (
        (None, distance.cityblock),
        ("Cosine", distance.cosine),
        (distance.chebyshev,) * 2,
    ):
        centres = [np.median(X[y == code], axis=0) for code in range(3)]
        expected = [[formula(row / s, c / s) for c, s in zip(centres, spreads, strict=True)] for row in X]
        assert_allclose(model.distances(X, metric), expected, atol=1e-12)
        assert_array_equal(model.predict(X, metric), np.argmin(expected, axis=1))
    assert model.metric == "cityblock"


def test_a_missing_feature_is_left_out_for_every_class(blobs):
    X, y = blobs
    gapped = np.where(np.arange(5) == 2, np.nan, X)
    expected = DistanceMetricClassifier().fit(np.delete(X, 2, axis=1), y).distances(np.delete(X, 2, axis=1))
    assert_array_equal(DistanceMetricClassifier().fit(X, y).distances(gapped), expected)
    unknown_in_one_class = np.where((y == 0)[:, None], gapped, X)
    assert_array_equal(DistanceMetricClassifier().fit(unknown_in_one_class, y).distances(X), expected)


@pytest.mark.parametrize("metric", PAPER_METRICS)
def test_a_constant_feature_changes_nothing(blobs, metric):
    X, y = blobs
    model = DistanceMetricClassifier(metric).fit(np.c_[X, np.full(len(X), 0.1)], y)
    assert_array_equal(
        model.distances(np.c_[X, np.arange(len(X))]), DistanceMetricClassifier(metric).fit(X, y).distances(X)
    )


@pytest.mark.parametrize("dispersion", ["std", "iqr"])
@pytest.mark.parametrize("copies", [1, 3])
def test_a_class_with_no_spread_wins_only_near_itself(blobs, dispersion, copies):
    X, y = blobs
    lone = np.full((copies, 5), 30.1)
    model = DistanceMetricClassifier("euclidean", dispersion_stat=dispersion).fit(
        np.r_[X, lone], np.r_[y, [9] * copies]
    )
    assert 9 not in model.predict(X)
    assert (model.predict(lone + 1) == 9).all()


def test_a_feature_that_is_constant_within_each_class_still_separates_them():
    model = DistanceMetricClassifier("euclidean").fit([[0], [0], [1], [1]], list("aabb"))
    assert model.predict([[0.2], [0.9]]).tolist() == ["a", "b"]


def test_values_near_the_largest_float_do_not_overflow(blobs):
    X, y = blobs
    expected = DistanceMetricClassifier().fit(X, y).distances(X)
    assert_allclose(DistanceMetricClassifier().fit(X * 1e295, y).distances(X * 1e295), expected)


@pytest.mark.parametrize("metric", PAPER_METRICS)
def test_the_nearest_class_is_the_likeliest(blobs, metric):
    X, y = blobs
    X = np.r_[X, X[:5] * 1e200, np.zeros((1, 5))]
    fitted = DistanceMetricClassifier(metric).fit(X[: len(y)], y)
    given = DistanceMetricClassifier.from_centroids(fitted.centroids_, fitted.spreads_, metric=metric)
    assert fitted.fitted_.calibrated and not given.fitted_.calibrated
    for model in (fitted, given):
        probabilities = model.predict_proba(X)
        assert_allclose(probabilities.sum(axis=1), 1)
        assert_array_equal(probabilities[np.arange(len(X)), model.predict(X)], probabilities.max(axis=1))


@pytest.mark.parametrize("metric", ["euclidean", "clark", "lorentzian", "marylandbridge"])
def test_shares_are_non_negative_in_proportion_and_sum_to_the_distance(blobs, metric):
    X, y = blobs
    model = DistanceMetricClassifier(metric).fit(X, y)
    winner = model.explain(X[0]).winner
    assert winner.shares.sum() == pytest.approx(model.distances(X[:1]).min())
    assert (winner.shares * winner.distance >= 0).all()


def test_an_additive_metric_shares_out_its_terms(blobs):
    X, y = blobs
    model = DistanceMetricClassifier("cityblock").fit(X, y)
    row = np.r_[np.nan, X[0, 1:]]
    account = model.explain(row).runner_up
    centre, spread = model.centroids_[account.index], model.spreads_[account.index]
    assert_allclose(account.shares, np.nan_to_num(abs(row - centre) / spread))
    assert_allclose([account.low, account.high], [centre - spread, centre + spread])


def test_given_centroids_keep_their_classes_in_any_order():
    model = DistanceMetricClassifier.from_centroids([[9, 9], [1, 1]], classes=["z", "a"], metric="euclidean")
    assert model.predict([[8, 8], [0, 2]]).tolist() == ["z", "a"]


@pytest.mark.parametrize(
    "options",
    [{"spreads": [[1], [1]]}, {"classes": ["a", "a"]}, {"feature_names": ["x"]}, {"metric": "none"}],
)
def test_bad_centroids_are_refused(options):
    with pytest.raises(InputError):
        DistanceMetricClassifier.from_centroids([[1, 2], [3, 4]], **options)


@pytest.mark.parametrize("task", ["multiclass", "binary", "one_vs_rest"])
def test_the_published_centroids_give_the_published_scores(data, task):
    folder = data / "ztf_paper"
    labels = pl.read_csv(folder / f"{task}_labels.csv")
    table = pl.read_parquet(folder / f"{task}_features.parquet").join(labels, on="object_id")
    for metric, entry in json.loads((folder / "published.json").read_text())[task]["metrics"].items():
        classes = list(entry["medians"])
        statistics = ([entry[key][name] for name in classes] for key in ("medians", "standard_deviations"))
        model = DistanceMetricClassifier.from_centroids(*statistics, classes=classes, metric=metric)
        X = table[entry["features"]].to_numpy()
        complete = np.isfinite(X).all(axis=1)
        score = f1_score(table["label"].to_numpy()[complete], model.predict(X[complete]), average="macro")
        assert 100 * score == pytest.approx(entry["hidden_f1_from_these_centroids"], abs=0.15), metric


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("metric", ["euclidean", "marylandbridge", "add_chisq", "kulczynski"])
def test_values_that_span_600_orders_of_magnitude_are_explained(metric):
    random = np.random.default_rng(0)
    X = random.normal(size=(40, 2)) * 10.0 ** random.integers(-300, 300, (40, 2))
    model = DistanceMetricClassifier(metric, dispersion_stat="iqr").fit(X, np.arange(40) % 3)
    assert all(np.isfinite(model.explain(row).winner.shares).all() for row in X)
