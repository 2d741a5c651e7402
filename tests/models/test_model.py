import json
import zipfile
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import curvesift as cs
from curvesift.models.plasticc_submission import submission
from curvesift.simulate import transients, variable_stars


@pytest.fixture(scope="module")
def table():
    """Galactic class 6 and extragalactic classes 42 and 90; only the redshift tells 6 from 42."""
    random, label = np.random.default_rng(0), np.resize([6, 42, 90, 90], 240)
    return pl.DataFrame(
        {
            "object_id": np.arange(240),
            "a": random.normal(3.0 * (label == 90) + 10),
            "b": random.normal(5, size=240),
            "redshift": np.where(label == 6, 0, random.uniform(0.01, 1, 240)),
            "label": label,
        }
    )


@pytest.fixture(scope="module")
def explosions():
    survey = transients(40, points=50)
    return survey.curves, cs.train(survey.curves, survey.labels, features="aggregates", model="centroid")


def test_unseen_stars_are_classified(star_model):
    unseen = variable_stars(30, seed=6, classes=star_model.classes, points=70, years=1)
    found = star_model.classify(unseen.curves)
    assert found.columns[:7] == ["object_id", "class", "p_EW", "p_LPV", "p_RRab", "anomaly", "status"]
    assert (found["class"] == unseen.labels["label"]).mean() > 0.85
    np.testing.assert_allclose(found.select("^p_.*$").sum_horizontal(), 1)


def test_an_object_alone_gets_what_it_gets_in_a_batch(stars, star_model):
    alone = star_model.classify(stars.curves.slice(7, 8))
    assert_frame_equal(alone, star_model.classify(stars.curves)[7], check_exact=True)


def test_a_table_of_its_features_gives_the_same_classes(stars, star_model):
    assert_frame_equal(
        star_model.classify(cs.extract(stars.curves, "alerce")), star_model.classify(stars.curves)[:, :7]
    )


def test_an_object_with_too_little_data_keeps_its_row(stars, star_model):
    curves = stars.curves.slice(0, 2)
    found = star_model.classify(curves.keep_points(np.arange(len(curves.time)) < curves.offsets[2] + 2))
    assert found["status"][1] == "too few points"
    assert found.row(1)[1:6] == (None,) * 5
    assert found["class"][0] == "RRab"


def test_other_bands_are_refused_or_left_out_with_a_message(stars, star_model, caplog):
    with pytest.raises(cs.InputError, match="trained on the bands g, r, not G, R"):
        star_model.classify(replace(stars.curves, bands=("G", "R")))
    frame = stars.curves.slice(0, 2).to_frame()
    first = pl.col("object_id") == stars.curves.ids[0]
    found = star_model.classify(frame.with_columns(band=pl.when(first).then(pl.lit("i")).otherwise("band")))
    assert (found["status"][0], found["class"][0]) == ("no points in the model's bands", None)
    assert "not i" in caplog.text


def test_zero_points_are_converted_and_an_unknown_one_is_refused(explosions):
    curves, model = explosions
    assert_frame_equal(model.classify(curves.as_fluxes(31.4)), model.classify(curves))
    with pytest.raises(cs.InputError, match="zero_point="):
        model.classify(replace(curves, photometry=replace(curves.photometry, zero_point=None)))


def test_total_flux_is_refused_and_absent_redshifts_are_named(explosions, caplog):
    curves, model = explosions
    with pytest.raises(cs.InputError, match="trained on difference photometry"):
        model.classify(replace(curves, photometry=replace(curves.photometry, difference=False)))
    assert model.classify(replace(curves, metadata={}))["class"].is_not_null().all()
    assert "without redshifts" in caplog.text


@pytest.mark.parametrize("kind", ["centroid", "distance", "boosted", "forest"])
def test_the_host_rules_classes_out_and_an_unknown_one_does_not(table, kind):
    model = cs.train(table, table, model=kind)
    assert model.inputs.names == ["a", "b", "redshift"]
    asked = pl.DataFrame(
        {"object_id": [1, 2, 3], "a": 10.0, "b": 5.0, "redshift": [0, 0.3, None]}, strict=False
    )
    galactic, distant, unknown = model.classify(asked).select("p_6", "p_42", "p_90").rows()
    assert galactic == (1, 0, 0)
    assert distant[0] == 0
    assert min(unknown) > 0


@pytest.mark.parametrize("kind", ["centroid", "distance", "boosted"])
def test_the_prior_and_class_weights_move_probabilities(table, kind):
    noise = table.select("object_id", "b")
    shares = [
        cs.train(noise, table, model=kind, **options).classify(noise)["p_90"].mean()
        for options in ({}, {"prior": "training"}, {"class_weights": {90: 2}})
    ]
    assert shares == pytest.approx([1 / 3, 1 / 2, 1 / 2], abs=0.09)


def test_a_far_object_is_unfamiliar(table):
    model = cs.train(table, table, model="distance")
    assert model.classify(table.head(1).with_columns(a=1e4, b=-1e4)).row(0)[-2:] == (1.0, "unfamiliar")
    assert (model.classify(table)["status"] == "ok").mean() > 0.97


@pytest.mark.parametrize("kind", ["centroid", "distance", "boosted"])
def test_a_saved_model_classifies_exactly_as_before(table, kind, tmp_path):
    model = cs.train(table, table, model=kind)
    model.save(tmp_path / "model")
    loaded = cs.load(tmp_path / "model")
    assert_frame_equal(loaded.classify(table), model.classify(table), check_exact=True)
    assert (loaded.scores, loaded.class_sizes) == (model.scores, {"6": 60, "42": 60, "90": 120})


def test_a_forest_is_not_saved(table, tmp_path):
    with pytest.raises(cs.InputError, match="only for comparison"):
        cs.train(table.head(20), table.head(20), model="forest").save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_damage_anywhere_in_the_file_is_refused_or_harmless(stars, star_model, tmp_path):
    star_model.save(tmp_path / "model")
    whole, random = (tmp_path / "model").read_bytes(), np.random.default_rng(0)
    flipped = [
        whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]
        for at in random.integers(len(whole), size=60)
    ]
    for content in [b"", b"a,b\n", whole[: len(whole) // 2], *flipped]:
        (tmp_path / "damaged").write_bytes(content)
        try:
            cs.load(tmp_path / "damaged").save(tmp_path / "again")
        except cs.InputError as error:
            assert "damaged, or not a curvesift model" in str(error)
        else:
            assert (tmp_path / "again").read_bytes() == whole


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ({"format": 99}, "upgrade curvesift"),
        ({"format": 1, "model": {"type": "Popen", "fields": {}}}, "damaged"),
    ],
)
def test_a_newer_or_foreign_file_is_refused(manifest, message, tmp_path):
    with zipfile.ZipFile(tmp_path / "model", "w") as archive:
        archive.writestr("model.json", json.dumps(manifest))
    with pytest.raises(cs.InputError, match=message):
        cs.load(tmp_path / "model")


def test_the_kaggle_form_sums_to_one_and_gives_odd_objects_more_of_class_99():
    found = submission(
        pl.DataFrame(
            {
                "object_id": [1, 2, 3],
                "p_90": [0.9, 0.9, None],
                "p_6": [0.1, 0.1, None],
                "anomaly": [0.1, 1, None],
            }
        )
    )
    assert found.columns[:7] == ["object_id", "class_6", "class_90", "class_99"]
    np.testing.assert_allclose(found[:, 1:].sum_horizontal(), 1)
    assert found["class_99"][1] > 3 * found["class_99"][0]


def test_a_value_impossible_for_the_likeliest_class_is_unfamiliar(table):
    model = cs.train(table, table, model="distance")
    limited = replace(model, limits={"b": np.array([[-np.inf, np.inf], [-np.inf, np.inf], [-np.inf, 5]])})
    found, impossible = limited.classify(table), (model.classify(table)["class"] == "90") & (table["b"] > 5)
    assert found.filter(impossible)["status"].unique().to_list() == ["unfamiliar"]
    assert_frame_equal(found.filter(~impossible), model.classify(table).filter(~impossible))
