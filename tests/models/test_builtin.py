import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import curvesift as cs
from curvesift.features.variable.feature_set import describe
from curvesift.models.builtin import BUILT_IN
from curvesift.simulate import transients, variable_stars

STALE = "the built-in model no longer fits the features: run `python -m scripts.train_builtin`"


@pytest.fixture(scope="module")
def model():
    return cs.load("variables")


def test_the_model_is_small_and_has_the_promised_classes(model):
    assert model.classes == ("RRab", "RRc", "RRd", "CEP", "T2CEP", "DSCT", "EA", "EW", "LPV", "ROT", "NONE")
    assert BUILT_IN["variables"].stat().st_size < 1e6


def test_its_columns_are_todays_band_free_features(model):
    assert set(model.inputs.columns) <= set(describe(())), STALE


@pytest.mark.parametrize("bands", [("V",), ("g", "r"), ("u", "g", "r", "i", "z", "y"), ("homemade",)])
def test_simulated_stars_get_their_class_in_any_bands(model, bands):
    survey = variable_stars(70, seed=len(bands), bands=bands)
    found = model.classify(survey.curves)
    assert (found["class"] == survey.labels["label"]).mean() >= 0.9, STALE
    assert (found["status"] == "ok").mean() >= 0.95, STALE


@pytest.mark.parametrize("points", [35, 200])
def test_constant_stars_are_none(model, points):
    found = model.classify(variable_stars(150, classes=["NONE"], points=points, years=1).curves)
    assert (found["class"] == "NONE").mean() >= 0.98, STALE


def test_the_features_of_constant_stars_are_those_of_training(model):
    """Any feature whose definition has drifted leaves the range that the model recorded."""
    values = model.inputs.measure(variable_stars(60, classes=["NONE"], points=120).curves).values
    low, high = model.typical[model.classes.index("NONE")]
    middle, slack = np.median(values, axis=0), 0.1 * (high - low)
    assert np.array(model.inputs.names)[(middle < low - slack) | (middle > high + slack)].tolist() == [], (
        STALE
    )


def test_supernovae_are_unfamiliar(model):
    curves = transients(60, bands=("g", "r"), points=300).curves
    detections = replace(curves.keep_points(curves.detected), photometry=cs.Photometry("flux", 27.5))
    assert (model.classify(detections)["status"] == "ok").mean() <= 0.1


def test_a_sparse_curve_has_no_class(model):
    found = model.classify(variable_stars(5, classes=["NONE"], points=14).curves)
    assert found.select("class", "status").unique().rows() == [(None, "too few points")]


def test_brightness_and_zero_point_do_not_matter(model, stars):
    curves = stars.curves.slice(0, 9)
    uncalibrated = replace(curves.as_fluxes(20.0), photometry=cs.Photometry("flux"))
    probabilities = [model.classify(one).select("^p_.*$").to_numpy() for one in (curves, uncalibrated)]
    np.testing.assert_allclose(*probabilities, atol=0.01)


def test_the_command_imports_neither_xgboost_nor_scikit_learn(stars, tmp_path):
    stars.curves.slice(0, 3).to_frame().write_csv(tmp_path / "stars.csv")
    (tmp_path / "variables").mkdir()
    program = (
        "import sys; from curvesift.cli.main import run;"
        " assert run(['classify', 'variables', 'stars.csv', '-o', 'classes.csv']) == 0;"
        " assert not {'xgboost', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert pl.read_csv(tmp_path / "classes.csv")["class"].to_list() == ["RRab", "EW", "LPV"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ogle/OGLE-LMC-CEP-0002.dat", "CEP"),
        ("ogle/OGLE-BLG-LPV-232406.tar", "LPV"),
        ("eros2/lm0010k10131.time", "RRab"),
        ("atlas/18aaaawyw-atlas.txt", "EA"),
    ],
)
def test_real_files(model, data, name, expected):
    assert model.classify(data / "formats" / name).select("class", "status").row(0) == (expected, "ok")
