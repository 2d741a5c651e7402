from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import curvesift as cs
from curvesift.models.inputs import Inputs
from curvesift.models.sky import FAMILY_OF
from curvesift.simulate import transients, variable_stars

FAMILIES = ["periodic"] * 14 + ["transient"] * 12


@pytest.fixture(scope="module")
def sky():
    return cs.load("sky")


@pytest.fixture(scope="module")
def mixed():
    """Stars, then supernovae, all as plain magnitudes."""
    events = transients(12, seed=3, bands=("g", "r"), points=400).curves
    events = replace(
        events.keep_points(events.value > 5 * events.error), photometry=cs.Photometry("flux", 27.5)
    )
    events = events.as_magnitudes().to_frame().drop("detected").with_columns(pl.col("object_id") + 1000)
    return cs.read(pl.concat([variable_stars(14).curves.to_frame(), events]))


def test_it_has_every_class_of_both_parts(sky):
    assert (
        set(sky.classes) == {*cs.load("variables").classes, *cs.load("transients").classes} == set(FAMILY_OF)
    )


def test_one_table_has_stars_and_transients(sky, mixed):
    found = sky.classify(mixed)
    np.testing.assert_allclose(found.select("^p_.*$").sum_horizontal(), 1)
    assert (found["family"] == pl.Series(FAMILIES)).sum() >= 24
    assert found["period"][:14].count() == 14 and found["peak_time"][:14].count() == 0
    assert found["peak_time"][14:].count() >= 6


def test_an_object_alone_gets_its_row_of_the_batch(sky, mixed):
    whole = sky.classify(mixed)
    for row in (0, 20):
        assert_frame_equal(sky.classify(mixed.slice(row, row + 1)), whole[row], check_exact=True)


def test_only_the_features_that_are_needed_are_computed(sky, mixed, monkeypatch):
    measure, asked = Inputs.measure, []

    def watched(inputs, source, **options):
        asked.append(inputs.feature_set)
        return measure(inputs, source, **options)

    monkeypatch.setattr(Inputs, "measure", watched)
    sky.classify(mixed.slice(0, 2))
    sky.classify(transients(3).curves)
    assert asked == ["outline", "variable", "transient"]


@pytest.mark.parametrize("memory", ["2GB", "1MB"])
def test_files_of_total_and_of_difference_photometry_are_classified_together(sky, command, tmp_path, memory):
    stars, events = variable_stars(14).curves, transients(12, seed=3, bands=("g", "r")).curves
    stars.to_frame().write_csv(tmp_path / "stars.csv")
    alerts = events.to_frame().with_columns(pl.col("object_id") + 1000, zero_point=27.5)
    alerts.write_csv(tmp_path / "events.csv")
    assert command("classify", "sky", tmp_path, "--memory", memory, "-o", tmp_path / "out.parquet")[0] == 0
    apart = pl.concat(
        [sky.classify(tmp_path / name).select("^p_.*$") for name in ("stars.csv", "events.csv")]
    )
    np.testing.assert_allclose(pl.read_parquet(tmp_path / "out.parquet").select("^p_.*$"), apart, atol=0.02)


def test_a_few_points_are_a_transient_only_if_something_says_so(sky):
    points = {"mjd": [60000.0, 60003.0, 60006.0], "band": ["r"] * 3, "mag_err": [0.08] * 3}
    assert sky.classify(points | {"mag": [19.0, 19.1, 19.0]})["status"][0] == "too few points"
    assert sky.classify(points | {"mag": [19.6, 18.7, 18.2]})["family"][0] == "transient"
    after_limit = points | {"mag": [20.5, 19.1, 19.0], "upper_limit": [True, False, False]}
    assert sky.classify(after_limit)["class"][0] is not None


@pytest.mark.parametrize(("row", "features"), [(0, "variable"), (20, "transient")])
def test_an_explanation_comes_from_the_part_that_decided(sky, mixed, row, features):
    found, answer = cs.explain(sky, mixed, mixed.ids[row]), sky.classify(mixed).row(row, named=True)
    assert found.model.inputs.feature_set == features
    assert found.probabilities == {name: answer[f"p_{name}"] for name in sky.classes}
    assert found.reasons[0].winner.name == next(iter(found.probabilities)) == answer["class"]


def test_a_saved_copy_holds_its_parts(sky, mixed, tmp_path, monkeypatch):
    sky.save(tmp_path / "sky.curvesift")
    monkeypatch.setattr("curvesift.models.load.PARTS", ())
    assert_frame_equal(cs.load(tmp_path / "sky.curvesift").classify(mixed), sky.classify(mixed))


def test_its_table_can_be_selected_from_and_written_as_fits(sky, mixed, tmp_path):
    from astropy.table import Table

    chosen = cs.select(sky, sky.classify(mixed), purity=0.9).table
    cs.write_table(chosen, tmp_path / "pure.fits", model=sky)
    table = Table.read(tmp_path / "pure.fits")
    assert len(table) == len(chosen) > 0 and table["period"].unit == table["peak_time"].unit == "d"
