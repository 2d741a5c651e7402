from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from astropy.timeseries import LombScargle
from polars.testing import assert_frame_equal

import curvesift as cs
from curvesift.features.periods import periodogram
from curvesift.simulate import variable_stars
from tests.arrays import from_arrays


def nights(count=250, days=1000, seed=0):
    """Times from one site, which have strong daily aliases."""
    random = np.random.default_rng(seed)
    return 59000 + np.sort(random.integers(days, size=count) + random.normal(0.3, 0.06, count))


def star(time, mag, sigma=0.01, band="r", seed=0):
    noisy = 15 + mag + sigma * np.random.default_rng(seed + 1000).normal(size=len(time))
    ids, bands = np.ones(len(time), int), np.broadcast_to(band, len(time)).copy()
    return from_arrays(ids, time, bands, noisy, np.full(len(time), sigma))


def solve(*arguments, limits=None, **options):
    return cs.find_periods(star(*arguments, **options), **(limits or {})).row(0, named=True)


def wave(time, period):
    return np.sin(2 * np.pi * time / period)


def dips(time, period, depth, width, phase=0.0):
    return depth * np.exp(-0.5 * (((time / period - phase + 0.5) % 1 - 0.5) / width) ** 2)


def test_simulated_stars_of_every_class_get_their_physical_period():
    survey = variable_stars(140, seed=1)
    ratio = cs.find_periods(survey.curves)["period"] / survey.labels["period"]
    right = survey.labels.with_columns(right=(ratio - 1).abs() < 0.02).group_by("label").agg(pl.mean("right"))
    assert right["right"].min() >= 0.85


@pytest.mark.parametrize("period", [0.035, 0.07, 0.31, 0.53, 1.37, 5.2, 31.0, 290.0])
def test_a_sinusoid_is_neither_doubled_nor_aliased(period):
    time = nights()
    found = solve(time, 0.25 * wave(time, period))
    assert found["period"] == pytest.approx(period, rel=2e-3)
    assert found["shape"] == "wave"
    assert found["amplitude"] == pytest.approx(0.5, rel=0.03)
    assert found["false_alarm"] < 1e-20


def test_a_contact_binary_with_equal_minima_is_doubled_by_its_shape():
    time = nights()
    angle = 4 * np.pi * time / 0.62
    found = solve(time, 0.25 * np.cos(angle) + 0.06 * np.cos(2 * angle))
    assert (found["period"], found["shape"]) == (pytest.approx(0.62, rel=1e-4), "double wave")


def test_a_slow_wave_is_doubled_when_its_minima_differ():
    time = nights()
    angle = 2 * np.pi * time / 13.4
    assert solve(time, 0.1 * np.cos(2 * angle) + 0.02 * np.cos(angle))["period"] == pytest.approx(
        13.4, rel=1e-3
    )


def test_a_short_pulsation_that_is_larger_in_the_blue_is_not_doubled():
    time, band = nights(), np.resize(["g", "i"], 250)
    grey = solve(time, 0.05 * wave(time, 0.16), band=band)
    blue = solve(time, np.where(band == "g", 0.065, 0.04) * wave(time, 0.16), band=band)
    assert (grey["period"], blue["period"]) == pytest.approx((0.32, 0.16), rel=1e-4)


@pytest.mark.parametrize(
    ("period", "primary", "secondary", "second_phase"),
    [(7.31, 0.6, 0.15, 0.5), (7.31, 0.5, 0.5, 0.5), (12.7, 0.4, 0.3, 0.37), (3.17, 1.8, 0.0, 0.5)],
    ids=["unequal", "twins", "eccentric", "too deep for twins"],
)
def test_narrow_eclipses_give_the_orbit(period, primary, secondary, second_phase):
    time = nights(1200, 2000)
    mag = dips(time, period, primary, 0.006) + dips(time, period, secondary, 0.006, second_phase)
    found = solve(time, mag)
    assert (found["period"], found["shape"]) == (pytest.approx(period, rel=1e-4), "eclipses")
    assert found["amplitude"] == pytest.approx(primary, rel=0.15)


def test_a_few_faint_outliers_are_not_significant_eclipses():
    for seed in range(10):
        mag = np.zeros(200)
        mag[np.random.default_rng(seed).choice(200, 5, replace=False)] = 1.0
        assert solve(nights(200, seed=seed), mag, seed=seed)["false_alarm"] > 1e-3


def test_wild_points_do_not_move_the_period():
    time = nights(120)
    mag = 0.2 * wave(time, 2.7)
    mag[[7, 40, 77]] = 6, -4, 9
    assert solve(time, mag)["period"] == pytest.approx(2.7, rel=1e-3)


def test_bands_too_sparse_alone_give_the_period_together():
    time, band = nights(66), np.resize(list("ugrizy"), 66)
    mag = np.resize(np.arange(6.0), 66) + 0.3 * wave(time, 0.587)
    assert solve(time, mag, band=band)["period"] == pytest.approx(0.587, rel=1e-4)


def test_difference_flux_is_searched_with_its_negative_points():
    time, band = nights(300), np.resize(["g", "r"], 300)
    flux = np.where(band == "g", 200, 3000) * (
        0.05 - dips(time, 1.7, 0.7, 0.03) - dips(time, 1.7, 0.2, 0.03, 0.5)
    )
    difference = cs.Photometry("flux", 27.5, difference=True)
    curves = from_arrays(np.ones(300, int), time, band, flux, np.full(300, 3.0), photometry=difference)
    found = cs.find_periods(curves).row(0, named=True)
    assert found["period"] == pytest.approx(1.7, rel=1e-4)
    assert np.isnan(found["amplitude"])


def test_the_period_error_matches_the_scatter_of_the_periods():
    time = nights(100, 300)
    rows = [solve(time, 0.2 * wave(time, 3.3), sigma=0.05, seed=seed) for seed in range(80)]
    assert 0.75 < np.std([(row["period"] - 3.3) / row["period_err"] for row in rows]) < 1.3


def test_false_alarms_happen_no_more_often_than_stated():
    chances = np.array([solve(nights(80, 200, s), 0, seed=s)["false_alarm"] for s in range(200)])
    assert np.mean(chances < 0.01) <= 0.025
    assert 0.03 <= np.mean(chances < 0.2) <= 0.27


def test_the_periodogram_and_false_alarm_match_astropy():
    time = np.sort(np.random.default_rng(0).uniform(0, 100, 90))
    curves = star(time, 0.011 * wave(time, 1.9))
    frequency, power = periodogram(curves, 1, min_period=0.5)
    peer = LombScargle(curves.time, curves.value, curves.error)
    np.testing.assert_allclose(power, peer.power(frequency, method="slow"), atol=0.01)
    peak = peer.power(np.linspace(0.5, 0.55, 500)).max()
    expected = peer.false_alarm_probability(peak, maximum_frequency=2.0)
    found = cs.find_periods(curves, min_period=0.5)["false_alarm"][0]
    assert np.log(found) == pytest.approx(np.log(expected), abs=0.7)


def test_the_runners_up_are_the_daily_aliases():
    time = nights()
    found = solve(time, 0.1 * wave(time, 0.55), sigma=0.08)
    gaps = [abs(1 / found[f"runner_up_{rank}"] - 1 / 0.55) for rank in (1, 2, 3)]
    assert pytest.approx(1, abs=0.01) in gaps
    assert 0 > found["runner_up_1_log_odds"] >= found["runner_up_2_log_odds"]


@pytest.mark.parametrize(("first", "second"), [(0.36, 0.483), (5.1, 0.061)])
def test_the_second_period_is_found_after_prewhitening(first, second):
    time = nights()
    found = solve(time, 0.25 * wave(time, first) + 0.08 * wave(time, second))
    assert (found["period"], found["second_period"]) == pytest.approx((first, second), rel=1e-3)
    assert found["second_amplitude"] == pytest.approx(0.16, rel=0.15)
    assert found["second_false_alarm"] < 1e-10
    assert solve(time, 0.25 * wave(time, first))["second_false_alarm"] > 1e-3


@pytest.mark.parametrize("period", [0.021, 0.57, 3.3])
def test_a_long_even_run_from_space(period):
    time = 59000 + np.arange(60_000) / 720
    mag = 0.003 * wave(time, period) + 0.001 * wave(time + 0.1 * period, period / 2)
    assert solve(time, mag, sigma=0.002)["period"] == pytest.approx(period, rel=1e-3)


def test_even_sampling_is_not_searched_past_its_nyquist_frequency():
    time = 59000 + np.arange(200.0)
    assert periodogram(star(time, 0 * time), 1)[0].max() == pytest.approx(0.5, abs=0.005)
    assert solve(time, 0.2 * wave(time, 7.3))["period"] == pytest.approx(7.3, rel=1e-3)


@pytest.mark.parametrize(
    "limits",
    [
        {"min_period": 1.0},
        {"max_period": 0.02},
        {"min_period": 5000.0},
        {"min_period": 2, "max_period": 2.001},
    ],
)
def test_every_period_stays_in_the_range_asked_for(limits):
    table = cs.find_periods(variable_stars(14, seed=2, points=80, years=1).curves, **limits)
    periods = table.select("period", "runner_up_1", "second_period").to_numpy()
    assert np.isfinite(periods[:, 0]).all()
    assert np.nanmin(periods) >= limits.get("min_period", 0) * (1 - 1e-9)
    assert np.nanmax(periods) <= limits.get("max_period", np.inf) * (1 + 1e-9)


@pytest.mark.parametrize(
    "limits",
    [
        {"min_period": 1e-6},
        {"max_period": 1e-6},
        {"min_period": 1e-320},
        {"min_period": 1e-6, "max_period": 1.0000001e-6},
    ],
)
def test_a_range_of_too_many_frequencies_is_refused(limits):
    with pytest.raises(cs.InputError, match="trial frequencies, and the limit is 20,000,000"):
        solve(nights(), 0, limits=limits)


def test_times_from_another_origin_are_left_out_and_counted(caplog):
    time = nights()
    mag = 0.2 * wave(time, 0.55)
    curves = star(time, mag)
    curves.time[-60:] += 2_400_000.5
    assert cs.find_periods(curves)["period"][0] == pytest.approx(0.55, rel=1e-4)
    assert "60 points" in caplog.text


def test_short_and_unchanging_curves_keep_their_row_without_a_period(caplog):
    ids = np.repeat([1, 2, 3], [5, 30, 30])
    time = nights(65)
    mag = np.where(ids == 3, wave(time, 9.0), 15.0)
    table = cs.find_periods(from_arrays(ids, time, np.full(65, "r"), mag, np.full(65, 0.01)))
    assert table["period"].is_nan().to_list() == [True, True, False]
    assert table["shape"].to_list() == [None, None, "wave"]
    assert "No period for 2 objects" in caplog.text


def test_a_period_does_not_depend_on_the_batch(stars):
    together = cs.find_periods(stars.curves.slice(0, 9))
    assert_frame_equal(together[[7, 2]], cs.find_periods(stars.curves.take([7, 2])), check_exact=True)


def test_real_detached_binaries(data):
    found = cs.find_periods(cs.read(data / "ztf_eclipsing" / "observations.parquet"))
    both = found.join(pl.read_csv(data / "ztf_eclipsing" / "periods.csv"), on="object_id")
    assert ((both["period"] / both["period_right"] - 1).abs() < 0.01).mean() >= 0.8


def test_a_difference_flux_with_a_known_reference_has_amplitudes(stars):
    total = stars.curves.slice(0, 1)
    fluxes = total.as_fluxes(27.5)
    references = {f"reference_mag_{band}": pl.Series([17.5]) for band in total.bands}
    photometry = replace(fluxes.photometry, difference=True)
    difference = replace(fluxes, value=fluxes.value - 1e4, photometry=photometry, metadata=references)
    assert cs.find_periods(difference)["amplitude"][0] == pytest.approx(
        cs.find_periods(total)["amplitude"][0]
    )


def test_a_planet_s_transits_are_not_taken_for_twin_eclipses():
    random, time = np.random.default_rng(0), 59000 + np.arange(4000) / 150
    mag = 10 + 0.009 * np.exp(-0.5 * ((time / 3.29 % 1 - 0.5) / 0.014) ** 2) + random.normal(0, 0.001, 4000)
    curves = cs.read({"time": time, "mag": mag, "mag_err": np.full(4000, 0.001)})
    assert cs.find_periods(curves)["period"][0] == pytest.approx(3.29, rel=1e-3)


def thin_stars(classes, points, bands="ugriz"):
    return variable_stars(60, seed=points, classes=classes, bands=list(bands), points=points, years=4)


def are_right(survey, found):
    return ((found["period"] / survey.labels["period"] - 1).abs() < 0.01).to_numpy()


def test_thirty_points_in_five_bands_give_the_period_and_an_honest_probability():
    survey = thin_stars(["RRab", "RRc", "CEP"], 30)
    found = cs.find_periods(survey.curves)
    right, chance = are_right(survey, found), found["period_probability"].to_numpy()
    assert right.mean() >= 0.85
    assert right[chance > 0.9].mean() >= 0.95
    assert chance.mean() == pytest.approx(right.mean(), abs=0.12)


def test_too_few_points_give_a_low_probability():
    survey = thin_stars(["RRab", "EW"], 12)
    found = cs.find_periods(survey.curves).fill_nan(0)
    assert found["period_probability"].mean() < 0.35


def test_a_shape_that_no_family_has_still_gets_its_period():
    time = nights(45, seed=3)
    slow_rise = 0.9 * (time / 1.234 % 1 - 0.5)
    assert solve(time, -slow_rise)["period"] == pytest.approx(1.234, rel=1e-3)


def test_random_walks_have_no_secure_period():
    for seed in range(12):
        time, random = nights(200, 2500, seed), np.random.default_rng(seed)
        found = solve(
            time, np.cumsum(0.008 * np.sqrt(np.diff(time, prepend=time[0])) * random.normal(size=200))
        )
        assert found["false_alarm"] > 1e-3
        assert found["period_probability"] < 0.9


@pytest.mark.parametrize("depth", [0.01, 0.1])
def test_flat_transits_are_never_doubled(depth):
    time = 59000 + np.arange(1300) / 48
    for seed in range(6):
        mag = depth * (np.abs(time / 3.92 % 1 - 0.5) < 0.014)
        assert solve(time, mag, sigma=depth / 12, seed=seed)["period"] == pytest.approx(3.92, rel=2e-3)


def test_a_pulsator_of_many_modes_is_not_doubled():
    time = 59000 + np.arange(4000) / 48
    mag = sum(size * wave(time, period) for size, period in [(2e-3, 0.1216), (1e-3, 0.0823), (8e-4, 0.2371)])
    assert solve(time, mag, sigma=1e-4)["period"] == pytest.approx(0.1216, rel=1e-3)


def test_the_other_reading_is_a_runner_up_where_one_band_cannot_tell():
    time = nights()
    found = solve(time, 0.08 * wave(time, 0.17), sigma=0.06)
    assert sorted([found["period"], found["runner_up_1"]]) == pytest.approx([0.17, 0.34], rel=1e-3)
    assert found["runner_up_1_log_odds"] > -3
    assert found["period_probability"] < 0.92


def test_the_amplitude_is_peak_to_peak_and_the_epoch_an_extreme():
    time, grid = nights(), np.linspace(0, 0.55, 2001)

    def pulsation(t):
        return sum(0.3 * 0.5 ** (k - 1) * np.sin(2 * np.pi * k * t / 0.55) for k in (1, 2, 3)) * -1

    found = solve(time, pulsation(time))
    assert found["amplitude"] == pytest.approx(np.ptp(pulsation(grid)), rel=0.02)
    assert pulsation(found["epoch"]) == pytest.approx(pulsation(grid).min(), abs=0.005)
    binary = solve(time, dips(time, 1.3, 0.7, 0.04, 0.2) + dips(time, 1.3, 0.3, 0.04, 0.7))
    assert binary["epoch"] / 1.3 % 1 == pytest.approx(0.2, abs=0.005)


def test_the_command_prints_without_an_output(command, stars, tmp_path):
    stars.curves.slice(0, 2).to_frame().write_csv(path := tmp_path / "stars.csv")
    status, printed, _ = command("periods", path)
    assert status == 0
    assert float(printed.splitlines()[1].split()[1]) == pytest.approx(stars.labels["period"][0], rel=1e-3)
