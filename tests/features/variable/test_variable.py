import numpy as np
import pytest
from polars.testing import assert_frame_equal

import curvesift as cs
from curvesift.features.variable.feature_set import describe
from curvesift.simulate import variable_stars
from tests.arrays import from_arrays

TIME = 59000 + np.sort(np.random.default_rng(0).uniform(0, 900, 600))


def features(mag, time=TIME, band="r", sigma=0.004):
    noisy = 15 + mag + sigma * np.random.default_rng(1).normal(size=len(time))
    bands = np.broadcast_to(band, len(time)).copy()
    curves = from_arrays(np.ones(len(time), int), time, bands, noisy, np.full(len(time), sigma))
    return cs.extract(curves, "variable").row(0, named=True)


def pulsation(time=TIME, period=0.57):
    angle = 2 * np.pi * time / period + 1
    return 0.3 * np.cos(angle) + 0.135 * np.cos(2 * angle + 4.0) + 0.09 * np.cos(3 * angle + 2.0)


def test_fourier_parameters_are_those_of_the_literature():
    found = features(pulsation())
    expected = {"period": 0.57, "A1": 0.3, "R21": 0.45, "R31": 0.3, "phi21": 4.0, "phi31": 2.0}
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.01)
    curve = pulsation(np.arange(1000) * 0.57e-3)
    assert found["wave_amplitude"] == pytest.approx(np.ptp(curve), rel=0.01)
    assert found["rise_time"] == pytest.approx((curve.argmin() - curve.argmax()) % 1000 / 1000, abs=0.02)
    assert found["residual_scatter"] == pytest.approx(0.004, rel=0.15)


def test_eclipse_depths_widths_and_offset():
    def dip(depth, phase):
        return depth * np.exp(-0.5 * (((TIME / 4.3 - phase + 0.5) % 1 - 0.5) / 0.015) ** 2)

    found = features(dip(0.8, 0.1) + dip(0.3, 0.52))
    expected = {"period": 4.3, "primary_depth": 0.8, "secondary_depth": 0.3, "eclipse_offset": 0.08}
    expected |= {"primary_width": 0.0353, "secondary_width": 0.0353}
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.03)


def test_unequal_minima_and_maxima_of_a_contact_binary():
    angle = 2 * np.pi * TIME / 0.35
    found = features(
        0.2 * np.cos(2 * angle) + 0.04 * np.cos(4 * angle) + 0.02 * np.cos(angle) + 0.01 * np.sin(angle)
    )
    assert (found["minima_difference"], found["maxima_difference"]) == pytest.approx((0.1, 0.05), abs=0.01)
    assert found["log_period"] - found["log_wave_period"] == pytest.approx(np.log10(2))


def test_a_second_mode_gives_its_period_and_amplitude_ratios():
    found = features(0.2 * np.sin(2 * np.pi * TIME / 0.36) + 0.1 * np.sin(2 * np.pi * TIME * 0.745 / 0.36))
    assert found["overtone_ratio"] == pytest.approx(0.745, abs=1e-3)
    assert found["rrd_amplitude"] == pytest.approx(0.5, abs=0.05)
    assert found["rrd_strength"] > features(pulsation())["rrd_strength"] + 0.7


def test_the_blazhko_period_is_found():
    found = features(pulsation() * (1 + 0.2 * np.sin(2 * np.pi * TIME / 41)))
    assert 10 ** found["log_modulation_period"] == pytest.approx(41, rel=0.02)
    assert found["modulation_strength"] > features(pulsation())["modulation_strength"] + 0.7


def test_two_bands_give_colour_and_amplitude_ratio_and_the_shape_of_one():
    band = np.resize(["g", "r"], len(TIME))
    two, one = (
        features(np.where(band == "g", 0.4 + 1.4 * pulsation(), pulsation()), band=band),
        features(pulsation()),
    )
    assert (two["colour_g_r"], two["amplitude_ratio_g_r"]) == pytest.approx((0.4, 1.4), rel=0.02)
    assert two["amplitude_r"] == pytest.approx(one["wave_amplitude"], rel=0.01)
    assert 1 < two["amplitude_slope"] < 1.4
    for name in ("R21", "phi31", "rise_time", "residual_share"):
        assert two[name] == pytest.approx(one[name], rel=0.05)


def test_outliers_hardly_change_the_shape():
    spoiled = pulsation()
    spoiled[::75] += [3, -2, 5, 1, -4, 2, 8, -1]
    found, clean = features(spoiled), features(pulsation())
    for name in ("period", "wave_amplitude", "R21", "phi21", "log_range", "median_deviation"):
        assert found[name] == pytest.approx(clean[name], rel=0.03, abs=0.01)


def test_a_gap_in_phase_cannot_blow_the_amplitude_up():
    time = TIME[TIME / 0.57 % 1 < 0.55][::8]
    assert features(pulsation(time), time, sigma=0.02)["wave_amplitude"] < 1.3 * np.ptp(pulsation())


def test_an_outburst_is_one_trend():
    time = TIME[TIME < 59070]
    assert features(((time - 59020) / 30) ** 2, time)["trend_share"] > 0.95
    assert features(pulsation())["trend_share"] < 0.05


def test_thirty_points_give_every_band_free_feature():
    table = cs.extract(variable_stars(70, seed=3, points=30).curves, "variable")
    # These need bands, or pairs of points, that the curves may lack.
    unknown = ("amplitude_slope", "ultraviolet_excess", "structure_hours", "structure_days", "step_skew")
    names = [feature.name for feature in describe(()) if feature.name not in unknown]
    assert np.isfinite(table.select(names).to_numpy()).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("seed", "limits"),
    list(
        enumerate(
            [{}, {}, {"min_period": 1e5}, {"max_period": 1e300}, {"min_period": 0.5, "max_period": 0.500001}]
        )
    ),
)
def test_odd_curves_give_numbers_or_nan_but_never_an_error(seed, limits):
    random = np.random.default_rng(seed)
    parts = []
    for index in range(120):
        count = random.choice([1, 2, 7, 8, 9, 12, 30, 70])
        spread, even = random.choice([1e-6, 0.02, 1, 300]), np.arange(count) / count
        time = 59000 + spread * [random.random(count), even, even // 0.5 + 1e-4 * even][random.integers(3)]
        shapes = [0 * even, even, even > 0.8, np.arange(count) % 2, random.standard_cauchy(count), even == 0]
        mag = 15 + np.clip(random.choice([1e-9, 0.1, 5]) * shapes[random.integers(6)], -9, 9)
        error = random.choice([1e-7, 0.02, 3]) * random.lognormal(0, random.choice([0, 3]), count)
        band = random.choice(list("gri")[: random.integers(1, 4)], count)
        parts.append((np.full(count, index), time, band, mag, error))
    curves = from_arrays(*map(np.concatenate, zip(*parts, strict=True)))
    table, periods = cs.extract(curves, "variable", **limits), cs.find_periods(curves, **limits)
    np.testing.assert_array_equal(table["period"], periods["period"])
    assert (table["period"].drop_nans() > 0).all()
    assert periods["false_alarm"].drop_nans().is_between(0, 1).all()


def test_features_do_not_depend_on_the_batch(stars):
    together = cs.extract(stars.curves.slice(0, 9), "variable")
    assert_frame_equal(together[[7, 2]], cs.extract(stars.curves.take([7, 2]), "variable"), check_exact=True)


def test_names_are_unique_and_angles_are_marked():
    columns = describe(("g", "r", "i"))
    assert len({column.name for column in columns}) == len(columns)
    assert [column.name for column in columns if column.circular] == ["phi21", "phi31", "phi41"]
