import subprocess
import sys
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import curvesift as cs
from curvesift.features.variable.feature_set import describe
from curvesift.models.builtin import BUILT_IN
from curvesift.simulate import VARIABLE_CLASSES, transients, variable_stars

STALE = "the built-in model no longer fits the features: run `python -m scripts.variables.train`"


@pytest.fixture(scope="module")
def model():
    return cs.load("variables")


def test_the_model_is_small_and_has_the_promised_classes(model):
    assert set(model.classes) > {
        *VARIABLE_CLASSES,
        "RRd",
        "T2CEP",
        "ROT",
        "NONE",
        "AGN",
        "YSO",
        "CV",
        "MICROLENS",
    }
    assert BUILT_IN["variables"].stat().st_size < 5e6


def test_its_columns_are_todays_band_free_features(model):
    assert set(model.inputs.columns) <= set(describe(())), STALE


@pytest.mark.parametrize("bands", [("V",), ("g", "r"), ("u", "g", "r", "i", "z", "y"), ("homemade",)])
def test_simulated_stars_get_their_class_in_any_bands(model, bands):
    survey = variable_stars(70, seed=len(bands), bands=bands)
    found = model.classify(survey.curves)
    assert (found["class"] == survey.labels["label"]).mean() >= 0.9, STALE
    assert (found["status"] == "ok").mean() >= 0.85, STALE


@pytest.mark.parametrize("points", [35, 200])
def test_constant_stars_are_none(model, points):
    found = model.classify(variable_stars(150, classes=["NONE"], points=points, years=1).curves)
    assert (found["class"] == "NONE").mean() >= (0.98 if points > 100 else 0.93), STALE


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
    found = model.classify(variable_stars(5, classes=["NONE"], points=7).curves)
    assert found.select("class", "status").unique().rows() == [(None, "too few points")]


def test_the_zero_point_of_faint_stars_does_not_matter(model, stars):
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


def test_a_perfectly_steady_curve_is_none(model):
    steady = {"time": np.arange(40) * 1.37, "mag": [15.0] * 40, "err": [0.02] * 40}
    assert model.classify(steady).select("class", "status").row(0) == ("NONE", "ok")


@pytest.mark.parametrize(
    "name",
    ["sdss_quasars", "ogle_dwarf_novae", "ogle2_be", "ztf_yso", "aavso_novae", "ogle_cepheids", "eros"],
)
def test_noise_at_the_times_of_a_survey_of_one_class_is_not_that_class(model, data, name):
    curves = cs.read(data / name / "observations.parquet").slice(0, 30).as_magnitudes()
    curves, random = curves.take(np.flatnonzero(curves.sizes > 40)), np.random.default_rng(0)
    noise = replace(curves, value=17 + curves.error * random.normal(size=len(curves.time)))
    assert (model.classify(noise)["class"] == "NONE").mean() >= 0.9


def test_every_class_agrees_with_its_period(model):
    survey = variable_stars(140, seed=4, points=25, classes=(*VARIABLE_CLASSES, "NONE"))
    found = model.classify(survey.curves)
    for name, (shortest, longest) in {"RRab": (0.25, 1.5), "DSCT": (0.005, 0.4), "EW": (0.15, 600)}.items():
        assert found.filter(pl.col("class") == name)["period"].is_between(shortest, longest).all()
    steady = found.filter(pl.col("class") == "NONE")
    assert steady["period"].is_null().all() and (steady["false_alarm"] > 1e-4).all()
    sure = found.with_columns(truth=survey.labels["label"]).filter(
        pl.max_horizontal("^p_.*$") > 0.9, status="ok"
    )
    assert len(sure) > 20 and (sure["class"] == sure["truth"]).mean() >= 0.95


def test_a_pulsator_whose_bands_have_one_amplitude_keeps_its_class(model):
    survey = variable_stars(20, classes=["RRab", "CEP"], bands=["g"])
    frame = survey.curves.to_frame()
    red = pl.int_range(pl.len()) % 2 == 1
    grey = frame.with_columns(
        pl.col("mag") - 0.3 * red, band=pl.when(red).then(pl.lit("r")).otherwise("band")
    )
    found = model.classify(grey)
    assert (found["class"] == survey.labels["label"]).mean() >= 0.85
