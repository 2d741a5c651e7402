from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import curvesift as cs
from curvesift.features.cosmology import distance_modulus
from curvesift.features.transient import fitted_shape
from curvesift.features.transient.feature_set import FEATURE_SET
from curvesift.photometry import Photometry
from curvesift.simulate import transients
from tests.arrays import from_arrays

FLUX = Photometry("flux", 27.5, difference=True)


@pytest.fixture(scope="module")
def curves():
    return transients(30, seed=1).curves


def features(curves):
    return cs.extract(curves, "transient").drop("object_id")


def observed(flux_at, redshift=0.0, days=None, error=1.0):
    """One object in griz, from a function of days and wavelength."""
    days = np.arange(-60.0, 200, 1.5) if days is None else days
    band = np.resize(list("griz"), len(days))
    length = np.resize([4800.0, 6200, 7500, 8700], len(days))
    columns = (np.ones(len(days), int), 59000 + days, band, flux_at(days, length), np.full(len(days), error))
    return from_arrays(*columns, photometry=FLUX, metadata={"object_id": [1], "redshift": [redshift]})


def pulse(days):
    return np.exp(-days / 25 - np.logaddexp(0, -days / 4))


@pytest.mark.parametrize("model", ["fit", "gp"])
@pytest.mark.parametrize("redshift", [0.1, 0.4])
def test_rest_frame_features_recover_a_known_event(model, redshift):
    curve = observed(lambda days, length: 1000 * pulse(days / (1 + redshift)) * length / 6200, redshift)
    found = features(curve).row(0, named=True)
    days = np.arange(-50, 150, 0.01)
    half = days[pulse(days) > pulse(days).max() / 2]
    peak_mag = 27.5 - 2.5 * np.log10(1000 * pulse(days).max() * 4500 * (1 + redshift) / 6200)
    absolute = peak_mag - distance_modulus(np.array(redshift)) + 2.5 * np.log10(1 + redshift)
    assert_allclose(found[f"{model}_width_blue"], np.ptp(half), rtol=0.05)
    assert_allclose(found[f"{model}_rise50_red"], days[pulse(days).argmax()] - half[0], rtol=0.12)
    assert_allclose(found[f"{model}_absolute_blue"], absolute, atol=0.05)
    assert_allclose(found[f"{model}_colour_blue_red_peak"], 1, atol=0.15)
    assert_allclose([found["joint_rise"], found["joint_fall"], found["bazin_fall_r"]], [4, 25, 25], rtol=0.03)
    assert np.isnan(found["period"])


def test_a_lasting_signal_gets_its_period():
    days = np.sort(np.random.default_rng(0).uniform(0, 900, 200))
    curve = observed(lambda days, length: 50 * np.sin(2 * np.pi * days / 0.567), days=days)
    found = features(curve).row(0, named=True)
    assert_allclose(found["period"], 0.567, rtol=1e-3)
    assert found["period_power"] > 0.8 and 0.3 < found["signal_negative"] < 0.7
    assert cs.extract(curve, "transient", min_period=2)["period"][0] >= 2


def test_detection_features_follow_the_flag_or_else_five_sigma():
    curve = observed(
        lambda days, length: np.array([0.0, 6, 9, 2, 7, 1]), days=np.array([0.0, 4, 5, 9, 14, 30])
    )
    names = [
        "detected_count",
        "detected_span",
        "detected_spells",
        "detected_density",
        "gap_before",
        "gap_after",
    ]
    assert features(curve).select(names).row(0) == (3, 10, 2, 0.75, 4, 16)
    assert features(replace(curve, detected=curve.value > 8)).select(names).row(0) == (1, 0, 1, 1, 1, 4)


def test_an_object_does_not_depend_on_its_batch(curves):
    together = features(curves).to_numpy()
    assert_array_equal(features(curves.take(np.arange(30)[::-1])).to_numpy(), together[::-1])
    for index in (0, 7, 29):
        assert_array_equal(features(curves.take([index])).to_numpy()[0], together[index])


@pytest.mark.parametrize("factor", [2.0**-600, 2.0**-40, 2.0**600])
def test_the_flux_scale_moves_only_the_magnitudes(curves, factor):
    scaled = replace(curves, value=curves.value * factor, error=curves.error * factor)
    shift = [
        f.unit == "mag" and f.name not in ("mwebv", "distmod_err", "first_depth", "last_depth")
        for f in FEATURE_SET.describe(curves.bands)
    ]
    expected = features(curves).to_numpy() - 2.5 * np.log10(factor) * np.array(shift)
    assert_allclose(features(scaled).to_numpy(), expected, rtol=1e-9, atol=1e-9)


def test_magnitudes_give_what_their_fluxes_give(curves):
    magnitudes = curves.keep_points(curves.detected).as_magnitudes()
    assert features(magnitudes).equals(features(magnitudes.as_fluxes()))
    assert features(magnitudes)["fit_peak_mag"].is_between(17, 26).mean() > 0.9


def test_without_a_redshift_only_luminosities_are_lost(curves):
    table = features(replace(curves, metadata={}))
    assert table["fit_absolute_blue"].is_nan().all()
    assert table["fit_width_red"].equals(table["fit_width_observed"], check_names=False)
    assert table["fit_width_red"].is_finite().all()


def test_without_wavelengths_only_colours_are_lost(curves, caplog):
    table = features(replace(curves, wavelengths=(np.nan,) * 4))
    assert table.select(pl.col("^(.*_colour_[bur].*|joint_slope)$").is_nan().all()).to_numpy().all()
    assert table["joint_fall"].is_finite().all()
    assert "No wavelength is known" in caplog.text


@pytest.mark.parametrize("seed", range(40))
def test_strange_curves_neither_crash_nor_diverge(seed):
    random = np.random.default_rng(seed)
    count = random.choice([1, 2, 3, 7, 40, 400])
    days = np.sort(random.uniform(0, 10.0 ** random.integers(-3, 5), count))
    noise = random.standard_cauchy(count) * 10.0 ** random.integers(-9, 12)
    flux = [np.zeros(count), np.ones(count), -np.abs(noise), noise][seed % 4]
    found = features(observed(lambda *_: flux, 0.1, days, 10.0 ** random.integers(-9, 9))).row(0, named=True)
    assert np.isfinite(found["snr_total"])
    if count >= 3 and np.ptp(days) < 200:
        assert (
            0.05 < found["joint_rise"] < 300 and np.isfinite([found["fit_chi2"], found["gp_deviance"]]).all()
        )


def test_an_object_with_no_points_keeps_its_row(curves):
    emptied = curves.keep_points(np.arange(len(curves.time)) >= curves.object_offsets[1])
    table = features(emptied)
    assert np.isnan(table.drop("redshift", "mwebv").row(0)).all()
    assert table[1:].equals(features(curves)[1:])
    assert features(curves.take([])).shape == (0, table.width)


def test_the_fitted_shape_passes_through_the_points():
    curve = observed(lambda days, length: 1000 * pulse(days) * length / 6200)
    shape = fitted_shape(curve, curve.time)
    band = np.repeat(np.arange(4), curve.counts[0])
    assert_allclose(shape[band, np.arange(len(band))], curve.value, rtol=0.03, atol=2)
    assert np.isnan(fitted_shape(curve.keep_points(np.arange(len(band)) < 1), curve.time)).all()
