"""Models that a release wrote, from a simulated table. Never write these files again: migrate them."""

from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import curvesift as cs

FOLDER = Path(__file__).with_name("released")


@pytest.mark.parametrize("kind", ["centroid", "distance", "boosted"])
def test_a_model_of_format_1_opens_and_keeps_its_answers(kind):
    model, saved = (
        cs.load(FOLDER / f"format-1-{kind}.curvesift"),
        pl.read_csv(FOLDER / f"format-1-{kind}.csv"),
    )
    assert_frame_equal(
        model.classify(saved.select("object_id", "x", "y")), saved.drop("x", "y"), abs_tol=1e-7
    )
    assert (model.kind, model.class_sizes) == (kind, {"a": 30, "b": 30, "c": 30})
    assert cs.explain(model, saved.select("object_id", "x", "y"), 0).deciding(1)
