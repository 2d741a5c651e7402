from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import curvesift as cs
from curvesift.features.base import FeatureSettings
from curvesift.features.extract import feature_values
from curvesift.features.transient.feature_set import FEATURE_SET
from curvesift.simulate import transients
from tests.features.transient.test_transient import features, observed, pulse


def catalogue(curves):
    return feature_values(curves.as_fluxes(), FEATURE_SET, FeatureSettings())[1]


def event(days):
    return observed(lambda days, _: 1000 * pulse(days), 0.05, days)


def test_a_known_event_is_recovered():
    days = np.arange(-50, 150, 0.01)
    peak, top = days[pulse(days).argmax()], pulse(days).max()
    found = catalogue(event(None))
    assert_allclose(found["peak_time"], 59000 + peak, atol=0.2, rtol=0)
    assert_allclose(found["peak_mag_r"], 27.5 - 2.5 * np.log10(1000 * top), atol=0.02)
    assert_allclose(found["rise_time_r"], peak - days[pulse(days) > top / 2][0], atol=0.3)
    assert_allclose(found["decline_r"], 2.5 * np.log10(top / pulse(peak + 15)), atol=0.02)


@pytest.mark.parametrize("name", ["peak_time", "peak_mag_r"])
def test_errors_cover_two_thirds_of_simulated_truths(name):
    survey = transients(400, seed=5)
    found = catalogue(survey.curves)
    miss = found[name] - survey.labels[name].to_numpy()
    given = ~np.isnan(miss)
    assert given.mean() > 0.8 and abs(miss[given].mean()) < 0.5
    assert 0.6 < np.mean(np.abs(miss[given]) < found[f"{name}_err"][given]) < 0.76


@pytest.mark.parametrize(
    ("start", "stop", "empty"),
    [
        (-8, 0, ["peak_time", "peak_mag_r", "rise_time_r", "decline_r"]),
        (15, 90, ["peak_time", "peak_mag_r", "rise_time_r", "decline_r"]),
        (-20, 14, ["decline_r"]),
        (2, 60, ["rise_time_r"]),
    ],
)
def test_what_the_data_do_not_reach_is_empty(start, stop, empty):
    found = catalogue(event(np.arange(start, stop, 0.5)))
    for name in ("peak_time", "peak_mag_r", "rise_time_r", "decline_r"):
        assert np.isnan([found[name], found[f"{name}_err"]]).ravel().tolist() == [name in empty] * 2


def test_a_week_of_data_gives_no_magnitude_at_day_60():
    week, whole = (features(event(days)) for days in (np.arange(0.0, 7), None))
    names = ["fit_absolute_after60", "gp_absolute_after30", "fit_level_after15_red"]
    assert np.isnan(week.select(names).row(0)).all() and np.isfinite(whole.select(names).row(0)).all()


def test_a_periodic_star_has_no_peak():
    days = np.sort(np.random.default_rng(0).uniform(0, 900, 200))
    assert np.isnan(catalogue(observed(lambda days, _: 50 * np.sin(days), days=days))["peak_time"])


@pytest.mark.parametrize("early", [[], [-25.0]])
def test_no_bright_peak_hides_before_the_data_or_in_a_gap(early):
    def like_ia(days, length):
        second = np.exp(-(((days - 25) / 9) ** 2)) * (length > 7000)
        return 1000 * (np.exp(-np.abs(days) / (length / 1700) ** 2.6) + 0.3 * second) * (days > -18)

    curve = observed(like_ia, 0.03, np.r_[early * 4, np.repeat([3.0, 10, 18, 26, 35, 45], 4)])
    found = features(curve).row(0, named=True)
    assert found["fit_absolute_blue"] > found["best_absolute_mag"] - 0.5


def test_limits_give_the_age_and_bound_the_rise():
    def alert(limits):
        days = np.array([*limits, 0, 0.1, 2, 2.1])
        table = {"mjd": 59000 + days, "band": np.resize(["g", "r"], len(days)), "upper_limit": days < 0}
        return cs.read(table | {"mag": np.where(days < 0, 20.5, 18 - days / 20), "mag_err": 0.05 + 0 * days})

    bare, bounded = (features(alert(days)).row(0, named=True) for days in ([], [-5, -4.9, -1.6, -1.5]))
    assert np.isnan(bare["quiet_gap"]) and bounded["quiet_gap"] == pytest.approx(1.5)
    assert bounded["quiet_rate"] == pytest.approx(2.5 / 1.5, rel=0.05)
    assert bounded["fit_rise20_red"] < 0.5 * bare["fit_rise20_red"]
    assert bare["first_rate"] == pytest.approx(0.05, abs=0.01)


def test_a_hosts_light_is_taken_out_of_total_flux():
    curve = event(np.arange(-200.0, 200, 1.5))
    total = replace(curve, value=curve.value + 300, photometry=replace(curve.photometry, difference=False))
    names = ["fit_absolute_blue", "fit_width_red", "gp_width_red"]
    assert_allclose(features(total).select(names), features(curve).select(names), rtol=1e-3)


def test_the_bands_of_other_objects_change_nothing():
    curves = transients(10, bands=("g", "r")).curves
    wider = curves.with_bands(["u", "g", "r", "K"], [3671.0, *curves.wavelengths, 21590.0])
    assert features(wider).select(features(curves).columns).equals(features(curves))
    for name, column in catalogue(curves).items():
        assert_array_equal(catalogue(wider)[name], column)
