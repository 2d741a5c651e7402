from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import optimize, stats

import curvesift as cs
from curvesift.features import statistics
from curvesift.features.alerce import feature_set as alerce
from curvesift.features.alerce import mexican_hat, normality, structure_function
from curvesift.features.alerce.period import JOINT_PERIOD_FEATURES
from curvesift.features.base import per_band
from curvesift.simulate import variable_stars
from tests.arrays import from_arrays
from tests.features.alerce import slow_alerce as slow

EXACT = (
    *statistics.MOMENT_FEATURES,
    *statistics.RANK_FEATURES,
    *statistics.SEQUENCE_FEATURES,
    *structure_function.STRUCTURE_FEATURES,
)


def one_star(time, mag, error=0.02, band="g"):
    time, mag, error, band = np.broadcast_arrays(time, mag, error, band)
    return from_arrays(np.ones(len(time), int), time, band, mag, error)


def features_of(curves):
    return cs.extract(curves, "alerce").row(0, named=True)


def starting_with(*prefixes):
    return [feature for feature in alerce.describe(("g", "r")) if feature.name.startswith(prefixes)]


@pytest.fixture(scope="module")
def compared(data):
    curves, theirs = slow.reference(data)
    return curves, cs.extract(curves, "alerce"), theirs


def test_columns_and_missing_values_are_the_reference_s(compared):
    _, ours, theirs = compared
    assert ours.columns == theirs.columns
    assert (np.isnan(ours[:, 1:].to_numpy()) == np.isnan(theirs[:, 1:].to_numpy())).all()


def test_statistics_and_periods_match_the_reference(compared):
    _, ours, theirs = compared
    exact = [*per_band(EXACT, "gr"), *starting_with("iqr", "Pvar", "Anderson", "MHPS_non", "MHPS_PN")]
    assert slow.relative_errors(ours, theirs, exact).max() < 1e-6
    assert slow.relative_errors(ours, theirs, starting_with("MHPS")).max() < 1e-3
    assert slow.relative_errors(ours, theirs, starting_with("Multiband", "Period_band")).max() < 1e-4
    assert np.median(slow.relative_errors(ours, theirs, starting_with("PPE", "Power_rate"))) < 1e-3


def test_harmonics_and_folds_match_the_reference_at_its_period(compared):
    curves, _, theirs = compared
    ours = slow.at_reference_periods(curves, theirs)
    assert slow.relative_errors(ours, theirs, starting_with("Psi")).max() < 1e-6
    assert np.quantile(slow.relative_errors(ours, theirs, starting_with("Harmonics")), 0.95) < 1e-3


def test_likelihoods_are_at_least_the_reference_s(compared):
    for losses in slow.likelihood_losses(*compared):
        assert losses.max() < 1e-5


def test_the_worked_example_of_the_specification():
    i, band = np.tile(np.arange(60.0), 2), np.repeat(["g", "r"], 60)
    time = 58000 + 3.1 * i + 0.4 * np.sin(1.7 * i) + 0.11 * (band == "r")
    angle = 2 * np.pi * time / 0.57
    wave = np.where(band == "g", 0.3, 0.2) * (np.sin(angle) + 0.3 * np.sin(2 * angle + 1))
    found = features_of(
        one_star(time, 16 + wave + 0.02 * np.sin(i**2) + 0.0005 * i, 0.02 + 0.005 * np.cos(i), band)
    )
    published = {
        "Multiband_period": 0.570056, "MHPS_low_g": 0.164694, "MHPS_high_r": 0.103158,
        "GP_DRW_sigma_g": 0.0455919, "Psi_CS_g": 0.334903, "Harmonics_mag_1_g": 0.298348,
        "Harmonics_phase_2_r": 3.69551, "Amplitude_g": 0.33463, "Beyond1Std_g": 0.35, "Eta_e_r": 2.63294,
        "Gskew_g": -0.292081, "MaxSlope_g": 0.239168, "MedianBRP_r": 0.15, "PairSlopeTrend_g": -0.3,
        "Rcs_g": 0.215071, "SmallKurtosis_r": -1.20708, "StetsonK_g": 0.836934, "ExcessVar_g": 0.00017746,
        "SF_ML_amplitude_g": 0.287173, "SF_ML_gamma_r": 0.0126322, "LinearTrend_g": -0.000304681,
    }  # fmt: skip
    assert {name: found[name] for name in published} == pytest.approx(published, rel=1e-3)


@pytest.mark.parametrize("period", [0.4987, 0.99727, 1.0003, 0.2, 31.0])
def test_the_quick_search_equals_an_exact_one_near_aliases(period):
    random = np.random.default_rng(round(period * 1e4))
    time = 59000 + random.integers(0, 300, 70) + random.normal(0, 0.02, 70)
    mag = 15 + 0.1 * np.sin(2 * np.pi * time / period) + random.normal(0, 0.04, 70)
    curves = one_star(time, mag, random.uniform(0.02, 0.06, 70), np.resize(["g", "r"], 70))
    found = features_of(curves)
    expected = slow.period_features([(t - 59000, m, e) for _, (t, m, e) in slow.bands_of(curves, 0)])
    assert [found[feature.name] for feature in JOINT_PERIOD_FEATURES] == pytest.approx(expected, rel=1e-5)


def test_only_the_fullest_3000_days_are_searched():
    random = np.random.default_rng(0)
    time = np.r_[random.uniform(50000, 50500, 40), random.uniform(56000, 58000, 60)]
    mag = np.where(time < 55000, np.sin(2 * np.pi * time / 0.3), 0.2 * np.sin(2 * np.pi * time / 0.7))
    assert features_of(one_star(time, 15 + mag))["Multiband_period"] == pytest.approx(0.7, rel=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_simulated_bands_match_slow_versions(seed):
    curves = variable_stars(1, seed=seed, classes=["LPV"], bands=["V"], points=90).curves
    [(_, (time, mag, error))] = slow.bands_of(curves, 0)
    found = features_of(curves)
    assert found["Skew_V"] == pytest.approx(stats.skew(mag))
    a_squared = stats.anderson(mag, method="interpolate").statistic
    assert normality.anderson_darling(np.sort(mag)) == pytest.approx(a_squared)

    first, second = np.triu_indices(len(time), 1)
    excess = (mag[second] - mag[first]) ** 2 - error[first] ** 2 - error[second] ** 2
    edges = np.array([5.0, 20, 100, 365])
    expected = stats.binned_statistic(time[second] - time[first], excess, bins=edges).statistic
    np.testing.assert_allclose(structure_function.excess_by_lag(time, mag, error, edges), expected)

    best = optimize.minimize(
        lambda x: slow.walk_misfit(time, mag, error, *np.exp(x)), [0, 3], method="Nelder-Mead"
    )
    assert (
        slow.walk_misfit(time, mag, error, found["GP_DRW_sigma_V"], found["GP_DRW_tau_V"]) < best.fun + 1e-5
    )


def test_shortcuts_for_long_curves_keep_the_values():
    time = np.linspace(0, 60, 4001)
    mag = 12 + 0.1 * np.sin(time / 2) + np.random.default_rng(0).normal(0, 0.01, len(time))
    error = np.full(len(time), 0.01)
    binned, exact = (mexican_hat.mexican_hat(time[:n], mag[:n], error[:n]) for n in (4001, 4000))
    assert binned[2] == pytest.approx(exact[2], rel=2e-3)
    scores = stats.zscore(mag)
    correlation = np.correlate(scores, scores, "full")[len(mag) - 1 :] / len(mag)
    statistics.sequence_statistics(time, mag, found := np.empty(len(statistics.SEQUENCE_FEATURES)))
    assert found[0] == np.argmax(correlation < 1 / np.e)


@pytest.mark.parametrize(
    ("count", "defined", "undefined"),
    [(1, "iqr_g", "Mean_g"), (6, "Mean_g", "Multiband_period"), (11, "Psi_eta_g", "Harmonics_chi_g")],
)
def test_a_sparse_object_gets_nan_only_where_it_must(count, defined, undefined):
    random = np.random.default_rng(count)
    found = features_of(one_star(59000 + random.uniform(0, 50, count), random.normal(15, 0.1, count)))
    assert np.isfinite(found[defined])
    assert np.isnan(found[undefined])


def test_constant_and_empty_objects_keep_their_rows(stars):
    flat = features_of(one_star(59000 + np.arange(30.0), 15.0))
    assert (flat["Std_g"], flat["Autocor_length_g"]) == (0, 30)
    assert np.isnan([flat["Skew_g"], flat["Multiband_period"], flat["Psi_CS_g"]]).all()
    empty = cs.extract(stars.curves.keep_points(np.zeros(len(stars.curves.time), bool)), "alerce")
    assert len(empty) == len(stars.curves)
    assert np.isnan(empty[:, 1:].to_numpy()).all()


def test_features_do_not_depend_on_the_batch_or_the_threads(stars, monkeypatch):
    monkeypatch.setenv("CURVESIFT_THREADS", "1")
    whole = cs.extract(stars.curves, "alerce")
    monkeypatch.setenv("CURVESIFT_THREADS", "3")
    monkeypatch.setattr(alerce, "FEATURE_SET", replace(alerce.FEATURE_SET, chunk_points=200))
    order = np.random.default_rng(0).permutation(len(whole))[:25]
    assert_frame_equal(cs.extract(stars.curves.take(order), "alerce"), whole[order], check_exact=True)


def test_fluxes_give_the_features_of_their_magnitudes(stars):
    curves = stars.curves.slice(0, 3)
    columns = pl.col("Mean_g", "Multiband_period", "Pvar_r")
    assert_frame_equal(*(cs.extract(c, "alerce").select(columns) for c in (curves, curves.as_fluxes(23.9))))


def test_a_period_range_is_refused(stars):
    with pytest.raises(cs.InputError, match="no effect on the alerce"):
        cs.extract(stars.curves, "alerce", min_period=1)
