"""The models that 0.1.0 trained on public sets keep their accuracy on the fold that they never saw."""

import json

import numpy as np
import polars as pl
import pytest

import curvesift as cs
from tests.released.test_released import SLACK, accuracy

FILES = {
    "crts": ("observations.parquet", None),
    "ztf_supernovae": ("observations.parquet", "metadata.csv"),
    "plasticc": ("training_set.csv.gz", "training_set_metadata.csv"),
}
MODELS = [
    "crts-variable-boosted",
    "crts-variable-distance",
    "crts-alerce-centroid",
    "ztf_supernovae-transient-boosted",
    "plasticc-aggregates-boosted",
]


@pytest.fixture(scope="module")
def released(data):
    return data.parent / "released" / "0.1.0"


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_a_released_model_keeps_its_accuracy(name, released, data):
    then = json.loads((released / "scores.json").read_text())[f"{name}.curvesift"]
    folder = data / then["data"]
    photometry, metadata = FILES[then["data"]]
    curves = cs.read(folder / photometry, metadata=metadata and folder / metadata)
    labels = cs.read_labels(folder / "labels.csv").filter(pl.col("fold").cast(int) == 0)
    held = curves.take(np.flatnonzero(curves.ids.is_in(labels["object_id"].implode())))
    objects, now = accuracy(cs.load(released / f"{name}.curvesift"), held, labels)
    assert objects == then["objects"]
    assert now >= then["accuracy"] - SLACK


def test_a_converted_table_reads_whole(released):
    curves = cs.read(released / "converted.parquet")
    assert (len(curves), len(curves.time), curves.photometry.difference) == (1, 205, True)
    assert not curves.as_total().photometry.difference
