"""What releases wrote: from simulated data here, and from public sets beside the project.

Never write these files again: migrate them.
"""

import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import curvesift as cs

FOLDER = Path(__file__).with_name("0.1.0")
SLACK = 0.01


def accuracy(model, curves, labels):
    found = model.classify(curves).join(labels, on="object_id")
    return len(found), (found["class"] == found["label"]).fill_null(False).mean()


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


@pytest.mark.parametrize(("name", "then"), json.loads((FOLDER / "scores.json").read_text()).items())
def test_a_model_of_each_feature_set_keeps_its_accuracy(name, then, tmp_path):
    model, curves = cs.load(FOLDER / name), cs.read(FOLDER / f"{then['data']}.parquet")
    objects, now = accuracy(model, curves, cs.read_labels(FOLDER / f"{then['data']}-labels.csv"))
    assert (objects, model.inputs.revision) == (then["objects"], 1)
    assert now >= then["accuracy"] - SLACK
    model.save(tmp_path / name)
    assert_frame_equal(
        cs.load(tmp_path / name).classify(curves.slice(0, 5)), model.classify(curves.slice(0, 5))
    )
