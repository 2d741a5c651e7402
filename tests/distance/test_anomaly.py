import pickle

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from curvesift import DistanceAnomaly
from curvesift.distance.anomaly.model import _positions


@pytest.fixture(scope="module")
def wide():
    """Correlated, heavy-tailed features with gaps, in three large classes and two tiny ones."""
    random = np.random.default_rng(0)
    y = np.r_[3, 3, 4, 4, 4, np.arange(1795) % 3]
    factors = random.normal(size=(1800, 5)) + 2 * random.normal(size=(5, 5))[y]
    X = np.sinh((factors @ random.normal(size=(5, 150)) + random.standard_t(4, (1800, 150))) / 5)
    X[random.random(X.shape) < 0.05] = np.nan
    return X[:900], X[900:], DistanceAnomaly().fit(X[:900], y[:900])


def test_new_rows_of_known_classes_score_uniformly(wide):
    _, new, model = wide
    assert stats.kstest(model.share(new), "uniform").statistic < 0.1


def test_one_feature_far_outside_the_training_range_is_odd(wide):
    training, new, model = wide
    rows = np.repeat(new[:50, None], 3, axis=1)
    rows[:, :, 7] = np.nanmax(abs(training[:, 7])) * np.array([1e3, -1e6, 1e300])
    assert model.share(rows.reshape(-1, 150)).min() > 0.99
    assert (model.score_samples(rows[:, 1]) < model.score_samples(rows[:, 0])).all()


def test_ordinary_values_in_an_unseen_combination_are_odd(wide):
    _, new, model = wide
    assert np.median(model.share(np.random.default_rng(1).permuted(new, axis=0))) > 0.98


def test_gaps_do_not_make_a_row_odd(wide):
    _, new, model = wide
    assert model.share(np.where(np.arange(150) % 2, np.nan, new)).mean() == pytest.approx(0.5, abs=0.1)
    assert np.isnan(model.share(new[:1] * np.nan)).all()


def test_outlier_score_is_the_mahalanobis_distance_over_the_measured_features(wide):
    _, new, model = wide
    clouds = model.fitted_.clouds
    row = _positions(new[:1], clouds.knots)[0]
    known, expected = ~np.isnan(row), []
    for centre, scale, directions, volume in zip(
        clouds.centres, clouds.scales, clouds.directions.astype(float), clouds.volumes, strict=True
    ):
        gap, covariance = ((row - centre) * scale)[known], (np.eye(150) + directions.T @ directions)
        expected.append(gap @ np.linalg.solve(covariance[known][:, known], gap) / known.sum() + volume)
    assert clouds.outlier_score(new[:1])[0] == pytest.approx(min(expected))


def test_the_model_is_small(wide):
    assert len(pickle.dumps(wide[2].fitted_)) < 100_000


def test_unseen_elasticc_classes_are_found(data):
    folder = data / "elasticc_anomalies"
    features = pl.read_parquet(folder / "features.parquet")
    table, names = features.join(pl.read_csv(folder / "labels.csv"), on="object_id"), features.columns[1:]
    training, test = table.filter(split="train"), table.filter(split="test")
    model = DistanceAnomaly().fit(training[names], training["label"])
    assert roc_auc_score(~test["known"], model.share(test[names])) >= 0.88
