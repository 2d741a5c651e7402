from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

import curvesift as cs
from curvesift.features.cosmology import distance_modulus
from curvesift.simulate import transients


@pytest.mark.parametrize("points", [6, 150])
def test_matches_pandas(points):
    curves = transients(12, seed=3, points=points).curves
    table = cs.extract(curves, "aggregates").to_pandas().set_index("object_id")
    rows = curves.to_frame().to_pandas().sort_values(["object_id", "time"], kind="stable")
    megaparsecs = pd.Series(10 ** (distance_modulus(curves.metadata_values("redshift")) / 5 - 5), table.index)
    rows["luminosity"] = 4 * np.pi * rows["flux"] * rows["object_id"].map(megaparsecs) ** 2
    rows["flux_steps"] = rows.groupby("object_id")["flux"].diff().fillna(0)

    for name in table.columns[: 25 * len(curves.bands)]:
        column, summary, band = name.rsplit("_", 2)
        groups = rows[rows["band"] == band].groupby("object_id")[column]
        if summary.startswith("q"):
            expected = groups.agg(lambda x, share=int(summary[1:]) / 100: sorted(x)[int(share * len(x))])
        else:
            expected = groups.agg(summary)
        expected = expected.reindex(table.index, fill_value=0 if summary == "count" else np.nan)
        assert_allclose(table[name], expected, rtol=1e-8, atol=1e-10, err_msg=name)

    every, seen = rows.groupby("object_id")["time"], rows[rows["detected"]].groupby("object_id")["time"]
    durations = {
        "duration": seen.max() - seen.min(),
        "total_duration": every.max() - every.min(),
        "back_duration": every.max() - seen.min(),
        "front_duration": seen.min() - every.min(),
    }
    for name, expected in durations.items():
        assert_allclose(table[name], expected.reindex(table.index), err_msg=name)


def test_galactic_and_unknown_hosts_differ():
    curves = replace(transients(3).curves, metadata={"redshift": pl.Series([0.0, None, 0.1])})
    table = cs.extract(curves, "aggregates")
    assert_allclose(table["milky_way"], [1, np.nan, 0])
    assert_allclose(table["distance"], [1e-5, np.nan, 460.3], rtol=1e-3)


def test_both_forms_of_plasticc_metadata_agree(data):
    points = pl.read_csv(data / "plasticc/training_set.csv.gz", n_rows=20_000)
    kaggle, zenodo = (
        cs.extract(cs.read(points, metadata=data / "plasticc" / name), "aggregates")
        for name in ("training_set_metadata.csv", "plasticc_train_metadata.csv")
    )
    assert kaggle.columns == zenodo.columns
    # The Zenodo form has one decimal fewer.
    assert_allclose(kaggle.to_numpy(), zenodo.to_numpy(), rtol=1e-3, atol=1e-3)
