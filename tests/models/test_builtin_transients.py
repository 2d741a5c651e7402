from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import curvesift as cs
from curvesift.features.event_window import find_events
from curvesift.models.builtin import BUILT_IN
from curvesift.simulate import transients, variable_stars

SUPERNOVAE = ["SNIa", "SNII", "SNIIn", "SNIbc", "SLSN"]


@pytest.fixture(scope="module")
def model():
    return cs.load("transients")


@pytest.fixture(scope="module")
def curves():
    return transients(30, seed=2, bands=("g", "r", "i", "K")).curves


def chances(model, curves):
    return model.classify(curves).select("^p_.*$").to_numpy()


def test_it_is_small_and_has_its_classes(model):
    assert set(model.classes) == {
        *SUPERNOVAE,
        "TDE",
        "AGN",
        "CV",
        "STAR",
        "YSO",
        "FLARE",
        "MICROLENS",
        "NONE",
    }
    assert BUILT_IN["transients"].stat().st_size < 4e6


def test_it_takes_magnitudes_or_total_flux_with_no_metadata(model, curves, caplog):
    seen = replace(curves.keep_points(curves.detected & (curves.value > 0)), metadata={}, detected=None)
    total = replace(seen, photometry=replace(seen.photometry, difference=False))
    for other in (total, total.as_magnitudes()):
        assert (model.classify(other)["class"] == model.classify(seen)["class"]).mean() > 0.9
    assert "without redshifts" in caplog.text


def test_fluxes_of_unknown_scale_give_no_luminosity_or_magnitude(model, curves, caplog):
    unscaled = replace(curves, photometry=replace(curves.photometry, zero_point=None))
    no_redshift = replace(curves, metadata={"mwebv": curves.metadata["mwebv"]})
    np.testing.assert_allclose(chances(model, unscaled), chances(model, no_redshift))
    assert "redshifts are not used" in caplog.text
    assert model.classify(unscaled)["peak_mag_r"].is_null().all()


def test_bands_beyond_the_optical_are_left_out(model, curves):
    optical = curves.with_bands(curves.bands[:3], curves.wavelengths[:3])
    np.testing.assert_array_equal(chances(model, curves), chances(model, optical))
    table = model.classify(curves)
    assert table["peak_mag_K"].is_null().all() and table["peak_mag_i_err"].is_not_null().mean() > 0.7
    with pytest.raises(cs.InputError, match="takes bands from"):
        model.classify(curves.with_bands(["K"], curves.wavelengths[3:]))


def test_two_detections_get_an_answer_that_is_not_sure(model):
    alert = {"mjd": [60000.0, 60002.0], "band": ["g", "r"], "mag": [19.6, 19.3], "mag_err": [0.15, 0.12]}
    answer = model.classify(alert).row(0, named=True)
    assert answer["class"] and answer[f"p_{answer['class']}"] < 0.9 and answer["peak_time"] is None


def test_stars_seen_in_difference_are_not_ok_supernovae(model):
    stars = variable_stars(70, seed=8, points=25, years=0.15).curves.as_fluxes()
    means = np.bincount(stars.point_objects(), stars.value) / stars.sizes
    photometry = replace(stars.photometry, difference=True)
    table = model.classify(
        replace(stars, value=stars.value - np.repeat(means, stars.sizes), photometry=photometry)
    )
    assert len(table.filter(pl.col("class").is_in(SUPERNOVAE), status="ok")) <= 3


def test_the_history_is_what_each_night_would_have_given(model, curves):
    found = cs.explain(model, curves, curves.ids[0])
    history, curve = found.history, curves.slice(0, 1)
    events = find_events(curve)
    assert history["time"][0] >= events.anchor[0] + events.first[0] and len(history) > 10
    for row in (2, -1):
        then = chances(model, curve.until(history["time"].to_numpy()[[row]]))
        np.testing.assert_array_equal(history.select("^p_.*$").row(row), then[0])
    assert history["p_SNIa"][-1] == found.probabilities["SNIa"]
    assert found.portrait.shape and found.portrait.spectrum.is_empty()
