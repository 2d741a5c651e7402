from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import curvesift as cs
from curvesift.simulate import variable_stars


def noise(count=150, seed=0):
    """Labels that nothing predicts."""
    random = np.random.default_rng(seed)
    columns = {f"x{at}": random.normal(size=count) for at in range(6)}
    return pl.DataFrame(
        {**columns, "label": random.choice(["a", "b"], count), "star": [f"s{n}" for n in range(count)]}
    )


def evaluated(table, **options):
    table = table.with_columns(object_id=pl.format("o{}", pl.int_range(pl.len())))
    return cs.evaluate(table.drop("label", "fold", strict=False), table, model="forest", **options)


def f1(table, **options):
    return evaluated(table, **options).summary()["forest"]["macro_f1"]


def jittered(table):
    random = np.random.default_rng(1)
    return table.with_columns(pl.col("^x.$") + pl.Series(random.normal(0, 1e-3, len(table))))


def test_repeated_rows_share_a_fold_even_against_the_labels_own(caplog):
    thrice = pl.concat([noise()] * 3)
    assert f1(thrice) < 0.62
    assert "300 objects with the same features" in caplog.text
    assert f1(thrice.with_columns(fold=pl.int_range(pl.len()) % 4)) < 0.62
    assert "to another fold than the labels give" in caplog.text


def test_one_position_under_several_ids_shares_a_fold():
    table = noise().with_columns(ra=pl.int_range(150) * 0.5, dec=10.0)
    near = jittered(pl.concat([table, table.with_columns(pl.col("dec") + 1e-4)]))
    assert f1(near.drop("ra", "dec")) > 0.75
    assert f1(near) < 0.62


def test_a_named_group_shares_a_fold():
    assert f1(jittered(pl.concat([noise()] * 3)), group="star") < 0.62
    with pytest.raises(cs.InputError, match="check group="):
        f1(noise(), group="field")


def test_repeated_curves_share_a_fold(stars):
    twice = replace(stars.curves.take([*range(30), *range(30)]), ids=pl.Series("object_id", range(60)))
    folds = cs.evaluate(
        twice, dict(enumerate("abc" * 20)), features="aggregates", model="centroid"
    ).data.folds
    assert np.array_equal(folds[:30], folds[30:])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("recno", np.arange(150)),
        ("n", 7 + 2 * np.arange(150)),
        ("field_id", np.arange(150) // 10),
        ("gaia", 10**12 + np.arange(150) ** 2),
    ],
)
def test_row_numbers_and_ids_are_no_features(name, values):
    table = noise().sort("label").with_columns(pl.Series(name, values), count=pl.Series(np.arange(150) % 7))
    assert evaluated(table).data.inputs.names == [*(f"x{at}" for at in range(6)), "count"]
    assert name in evaluated(table, use=[name]).data.inputs.names


def test_it_is_said_when_the_number_of_points_gives_the_labels_away(caplog):
    few, many = (
        variable_stars(30, seed=points, classes=["RRab"], points=points, years=1).curves.to_frame()
        for points in (20, 60)
    )
    labels = {
        name: "few" if name in set(few["object_id"]) else "many"
        for name in pl.concat([few, many])["object_id"].unique()
    }
    cs.evaluate([few, many], labels, features="aggregates", model="centroid")
    assert "number of points alone predicts" in caplog.text
    assert "brightness alone" not in caplog.text
