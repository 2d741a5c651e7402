from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import curvesift as cs
from curvesift.analysis.inspection.summaries import correlations, histogram
from curvesift.simulate import transients


@pytest.fixture(scope="module")
def events():
    return transients(40, seed=1, points=60)


def test_sampling_agrees_with_a_group_by(events):
    found, frame = cs.explore(events.curves).sampling, events.curves.to_frame()
    time = pl.col("time")
    each = frame.group_by("object_id").agg(
        points=pl.len(), duration=time.max() - time.min(), cadence=time.sort().diff().mean()
    )
    for name in ("points", "duration", "cadence"):
        assert getattr(found, name).median == pytest.approx(each[name].median())
        assert getattr(found, name).counts.sum() == 40
    assert dict(found.bands["band", "points"].rows()) == dict(frame["band"].value_counts().rows())
    ecdf = found.ecdf.filter(band="r")
    expected = stats.ecdf(frame.filter(band="r")["flux"].to_numpy()).cdf.evaluate(ecdf["value"])
    np.testing.assert_allclose(ecdf["share"], expected)


def test_every_object_and_label_is_counted(events):
    labels = dict(events.labels["object_id", "label"][5:].rows()) | {"stranger": "X"}
    found = cs.explore(events.curves, labels)
    assert (found.classes["(no label)"], sum(found.classes.values()), found.unmatched) == (5, 40, 1)
    for name, view in found.sampling.samples:
        assert labels.get(view.curve.ids[0], "(no label)") == name


def test_missing_metadata_and_rank_correlations(events):
    z, dust = events.curves.metadata["redshift"], pl.Series(np.arange(40) % 7)
    gaps = pl.Series([None, np.nan, 1.0, 2.0] * 10)
    metadata = {"z": z, "dust": dust, "gaps": gaps, "name": pl.Series(["a"] * 40), "target": z}
    found = cs.explore(replace(events.curves, metadata=metadata))
    assert found.missing == {"z": 0, "dust": 0, "gaps": 0.5, "name": 0}
    assert found.correlations.names == ("z", "dust", "gaps")
    assert found.correlations.values[0, 1] == pytest.approx(stats.spearmanr(z, dust).statistic)


def test_correlations_use_the_rows_that_have_both():
    random = np.random.default_rng(0)
    X = random.normal(size=(50, 4)) @ random.normal(size=(4, 4))
    X[random.random(X.shape) < 0.2] = np.nan
    np.testing.assert_allclose(correlations(X), pd.DataFrame(X).corr())


def test_a_table_shows_its_most_telling_feature_first(tmp_path):
    random, codes = np.random.default_rng(0), np.arange(60) % 2
    columns = {
        "noise": random.normal(size=60),
        "telling": codes + random.random(60),
        "empty": np.full(60, np.nan),
    }
    found = cs.explore(pl.DataFrame({"object_id": range(60), **columns}), dict(enumerate(codes.tolist())))
    feature, percentiles = next(iter(found.separating.items()))
    assert feature.name == "telling"
    assert percentiles["p50"][1] == pytest.approx(np.median(columns["telling"][1::2]))
    assert "separating_features.pdf" in cs.write_report(found, tmp_path).read_text("utf-8")


@pytest.mark.parametrize("values", [[3], [7, 7], [0, 0, 4], [1, 2, 3, 10**6], [0.5, 0.5], [1e-9, 1e-3, 1e9]])
def test_a_histogram_loses_no_object(values):
    assert histogram(np.array(values)).counts.sum() == len(values)
