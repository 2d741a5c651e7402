import pickle
from functools import reduce

import numpy as np
import polars as pl
import pytest

import curvesift as cs
from curvesift.analysis.inspection.survey_summary import KEPT


def predictions(count):
    """With many ties, and some objects that have no class."""
    random = np.random.default_rng(0)
    first = np.where(random.random(count) < 0.1, np.nan, random.integers(0, 11, count) / 10)
    anomaly = 0 * first + random.integers(0, 5, count) / 4
    table = pl.DataFrame({"object_id": range(count), "p_A": first, "p_B": 1 - first, "anomaly": anomaly})
    chance = pl.col("p_A")
    return table.fill_nan(None).with_columns(
        pl.when(chance >= 0.5).then(pl.lit("A")).when(chance < 0.5).then(pl.lit("B")).alias("class"),
        status=pl.when(chance.is_null()).then(pl.lit("too few points")).otherwise(pl.lit("ok")),
    )


@pytest.mark.parametrize("size", [7, 100, 2000])
def test_chunks_in_any_order_merge_into_the_summary_of_the_whole(size):
    table = predictions(2000)
    parts = [table[:0], *table.sample(fraction=1, shuffle=True, seed=size).iter_slices(size)]
    merged, whole = reduce(cs.Highlights.merged, map(cs.Highlights.of, parts)), cs.Highlights.of(table)
    np.testing.assert_equal(*(vars(one) | {"sample": one.sample.rows()} for one in (merged, whole)))
    assert merged.classes == dict(table["class"].drop_nulls().value_counts().rows())
    assert merged.objects == 2000
    assert merged.confidence.sum() == merged.anomaly.sum() == merged.statuses["ok"]


def test_its_size_does_not_grow():
    small, large = (len(pickle.dumps(cs.Highlights.of(predictions(count)))) for count in (2000, 50_000))
    assert large < 1.1 * small


def test_it_keeps_the_oddest_and_least_certain_with_copies_of_their_curves(star_model, stars):
    table = star_model.classify(stars.curves)
    found = cs.Highlights.of(table.reverse(), stars.curves)
    confidence = table.select(pl.max_horizontal("^p_.*$")).to_series()
    assert [one.answer["anomaly"] for one in found.anomalous] == sorted(table["anomaly"])[::-1][:KEPT]
    assert [one.answer["probability"] for one in found.uncertain] == sorted(confidence)[:KEPT]
    for one in found.anomalous:
        assert str(one.curve.ids[0]) == one.answer["object_id"]
        assert not np.shares_memory(one.curve.time, stars.curves.time)
    with pytest.raises(cs.InputError, match="not among the curves"):
        cs.Highlights.of(table, stars.curves.slice(0, 3))
