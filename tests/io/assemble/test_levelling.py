"""Segments, baselines, estimated errors and rounded times, on simulated curves."""

import numpy as np
import polars as pl
import pytest

import curvesift as cs
from curvesift.io.write import write_curves

SECTORS = np.concatenate([start + np.arange(0, 26, 0.0417) for start in (0, 27.4, 54.8)])
SHAPES = {
    "spotted": lambda time: 0.003 * np.sin(2 * np.pi * time / 2.7),
    "Mira": lambda time: 1.5 * np.sin(2 * np.pi * time / 300),
    "semiregular": lambda time: 0.1 * np.sin(2 * np.pi * time / 70),
    "supernova": lambda time: -2 * np.exp(-(((time - 35) / 15) ** 2)),
}


def noise(size, sigma):
    return np.random.default_rng(1).normal(0, sigma, size)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("step", [0, 0.03])
def test_a_step_between_sectors_goes_and_the_star_s_own_course_stays(shape, step):
    sector, mag = SECTORS // 27.3, 12 + SHAPES[shape](SECTORS) + noise(len(SECTORS), 0.001)
    flux = 10 ** (-0.4 * (mag + step * (sector == 1)))
    curves = cs.read({"time": SECTORS, "flux": flux, "flux_err": flux / 1000, "sector": sector})
    assert np.ptp(curves.as_magnitudes().value - mag) < 0.01


def test_a_slow_star_is_not_levelled_across_a_year():
    time = np.r_[SECTORS[:600], SECTORS[:600] + 400]
    mag = 12 + SHAPES["Mira"](time) + noise(1200, 0.001)
    assert cs.read(
        {"time": time, "mag": mag, "err": mag * 0 + 0.001, "sector": time > 99}
    ).value.tolist() == list(mag)


@pytest.fixture
def cameras():
    time = np.sort(np.random.default_rng(0).uniform(0, 80, 200))
    camera, mag = np.arange(200) % 3 == 0, 15 + SHAPES["supernova"](time) + noise(200, 0.02)
    return pl.DataFrame(
        {"id": 1, "time": time, "mag": mag + 0.2 * camera, "err": 0.02, "camera": camera}
    ), mag


def test_cameras_are_levelled_where_they_overlap_and_only_once(cameras, tmp_path, assert_same):
    table, mag = cameras
    curves = cs.read(table)
    assert np.abs(curves.value - mag).max() < 0.01
    assert_same(cs.read([table[::-1], table.with_columns(id=2, mag=1.0)]).object(1), curves)
    write_curves(curves, tmp_path / "out.parquet")
    assert_same(cs.read(tmp_path / "out.parquet"), curves)
    assert cs.read(table, level=False).value.tolist() == table["mag"].to_list()


def test_telescopes_that_follow_a_transient_in_turn_are_left_alone(cameras):
    table, mag = cameras
    assert cs.read(table.with_columns(mag=mag, camera=pl.col("time") > 45)).value.tolist() == list(mag)


DAYS = np.arange(0, 900, 7.013)
EVENT = 300 * np.exp(-(((DAYS - 400) / 20) ** 2))


def forced(flux, **columns):
    table = {
        "time": DAYS,
        "band": ["r"] * len(DAYS),
        "flux": flux + noise(len(DAYS), 10),
        "err": DAYS * 0 + 10,
    }
    return cs.read(table | columns, difference=True, zero_point=25).value - table["flux"]


@pytest.mark.parametrize("offset", [-30, 30, 200])
def test_a_baseline_is_removed(offset):
    assert forced(EVENT + offset) == pytest.approx(-offset, abs=3)


@pytest.mark.parametrize(
    "flux",
    [EVENT, EVENT + 25 * (DAYS > 400), 100 + 80 * np.sin(DAYS), np.roll(EVENT, -55) + 80],
    ids=["clean", "plateau", "variable", "plateau with nothing before"],
)
def test_real_light_is_no_baseline(flux):
    assert not forced(flux).any()


def test_removing_a_baseline_keeps_the_total():
    rows = {"diaObjectId": 1, "midpointMjdTai": DAYS, "band": "r", "psfFluxErr": 10.0}
    flux = EVENT + 30 + noise(len(DAYS), 10)
    curves = cs.read(pl.DataFrame(rows | {"psfFlux": flux, "scienceFlux": flux + 1000}))
    assert np.median(curves.value) < 10
    np.testing.assert_allclose(curves.as_total().value, flux + 1000)


@pytest.mark.parametrize("kind", ["mag", "flux"])
def test_missing_errors_come_from_the_scatter(kind, caplog):
    values = 12 + SHAPES["semiregular"](SECTORS) + noise(len(SECTORS), 0.005)
    assert cs.read({"time": SECTORS, kind: values}).error == pytest.approx(0.005, rel=0.15)
    some = cs.read({"time": SECTORS, kind: values, "err": np.where(SECTORS < 9, 0.001, np.nan)})
    assert some.error[[0, -1]] == pytest.approx([0.001, 0.005], rel=0.15)
    assert "Estimated the error of 1,872 points" in caplog.text


def test_rounded_times_are_recorded_for_their_objects_alone(tmp_path, caplog, assert_same):
    time = 2459000 + np.random.default_rng(0).uniform(0, 300, 50)
    kinds = {1: time, 2: (time * 4).round() / 4, 3: time.round(1), 4: 2459000 + np.arange(50.0)}
    table = pl.concat(
        pl.DataFrame({"id": name, "jd": days, "mag": 15.0, "err": 0.1}) for name, days in kinds.items()
    )
    curves = cs.read(table)
    assert curves.metadata["time_resolution"].to_list() == [None, 0.25, 0.1, None]
    assert "1 object are rounded to 0.25 d" in caplog.text
    assert "time_resolution" not in cs.read(table.filter(id=1)).metadata
    short = cs.read(table[:5].cast({"jd": pl.Float32}))
    assert short.metadata["time_resolution"].to_list() == [0.25]
    write_curves(short, tmp_path / "out.csv")
    assert_same(cs.read(tmp_path / "out.csv"), short)
