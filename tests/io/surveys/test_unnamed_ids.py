import numpy as np
import polars as pl
import pytest

import curvesift as cs


def table(name, values, gap):
    random, group = np.random.default_rng(0), np.arange(60) % 3
    mag = 15 + gap * group + random.normal(0, 0.2, 60)
    return pl.DataFrame(
        {"mjd": 59000 + np.arange(60.0), "mag": mag, "err": 0.02, name: np.array(values)[group]}
    )


@pytest.mark.parametrize(
    ("name", "values", "gap"),
    [
        ("ogle_name", ["a", "b", "c"], 0),
        ("KIC", [1, 2, 3], 0),
        ("VarID", [1, 2, 3], 0),
        ("Stern", ["a", "b", "c"], 1),
    ],
)
def test_objects_under_an_unknown_id_column_are_never_merged(name, values, gap):
    frame = table(name, values, gap)
    with pytest.raises(cs.InputError, match=f"--column object_id={name}"):
        cs.read(frame)
    assert len(cs.read(frame, columns={"object_id": name})) == 3
    assert len(cs.read(frame, columns={"object_id": "file"})) == 1


@pytest.mark.parametrize(
    ("name", "values"), [("grade", ["A", "B", "C"]), ("field_id", [1, 2, 3]), ("ogle_name", ["a", "a", "a"])]
)
def test_one_object_s_other_columns_are_no_obstacle(name, values):
    assert len(cs.read(table(name, values, 0))) == 1
