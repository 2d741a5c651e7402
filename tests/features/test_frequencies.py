import numpy as np
import polars as pl
import pytest
from scipy.optimize import curve_fit

import curvesift as cs

SECTOR = 59000 + np.delete(np.arange(0, 27, 10 / 1440), np.s_[1850:2030])


def curve(time, terms, sigma=1e-3, seed=0, name=1):
    frequency, amplitude, phase = np.reshape(terms, (-1, 3)).T
    mag = np.sin(2 * np.pi * (np.outer(time - 59000, frequency) + phase)) @ amplitude
    mag += 10 + np.random.default_rng(seed).normal(0, sigma, len(time))
    return pl.DataFrame({"object_id": name, "time": time, "band": "TESS", "mag": mag, "mag_err": sigma})


@pytest.mark.parametrize("seed", range(3))
def test_twenty_modes_of_a_sector_are_recovered_within_their_errors_and_none_is_false(seed):
    random = np.random.default_rng(seed)
    frequency = np.sort(random.uniform(4, 30, 20)) + 0.1 * np.arange(20)
    amplitude, phase = random.permutation(np.geomspace(5e-3, 3e-4, 20)), random.random(20)
    found = cs.find_frequencies(curve(SECTOR, np.c_[frequency, amplitude, phase], seed=seed)).sort(
        "frequency"
    )
    assert len(found) == 20
    turns = (found["phase"].to_numpy() - phase - frequency * (found["epoch"][0] - 59000) + 0.5) % 1 - 0.5
    pulls = np.r_[
        (found["frequency"] - frequency) / found["frequency_err"],
        (found["amplitude"] - amplitude) / found["amplitude_err"],
        turns / found["phase_err"],
    ]
    assert np.abs(pulls).max() < 4
    assert 0.7 < pulls.std() < 1.3


def test_the_joint_fit_of_a_close_pair_is_that_of_scipy():
    table = curve(SECTOR, [(12.0, 5e-3, 0.1), (12.06, 3e-3, 0.6)])
    found = cs.find_frequencies(table)
    time, ours = (
        SECTOR - found["epoch"][0],
        found.select("frequency", "amplitude", "phase").to_numpy().ravel(),
    )

    def model(t, level, *terms):
        return level + sum(a * np.sin(2 * np.pi * (f * t + p)) for f, a, p in np.reshape(terms, (-1, 3)))

    fitted, covariance = curve_fit(model, time, table["mag"], [10, *ours])
    errors = np.sqrt(covariance.diagonal()[1:])
    assert np.all(np.abs(ours - fitted[1:]) < 0.1 * errors)
    assert found.select("frequency_err", "amplitude_err", "phase_err").to_numpy().ravel() == pytest.approx(
        errors, rel=0.25
    )


def test_harmonics_and_combinations_are_marked():
    terms = [
        (7.1, 0.05, 0),
        (9.3, 0.03, 0.2),
        (14.2, 0.01, 0.5),
        (16.4, 0.006, 0.1),
        (2.2, 0.004, 0.3),
        (20.77, 0.002, 0),
    ]
    assert cs.find_frequencies(curve(SECTOR, terms))["combination"].to_list() == [
        None,
        None,
        "2f1",
        "f1+f2",
        "f2-f1",
        None,
    ]


def test_noise_has_no_frequency_and_is_counted(caplog):
    random = np.random.default_rng(0)
    times = [SECTOR, *(59000 + np.sort(random.uniform(0, 300, count)) for count in (5, 20, 60, 300))]
    found = cs.find_frequencies(
        pl.concat(curve(time, [], seed=at, name=at) for at, time in enumerate(times * 2))
    )
    assert found.is_empty()
    assert "no row, for 10 objects" in caplog.text


def test_daily_aliases_are_not_reported():
    random = np.random.default_rng(1)
    time = 59000 + np.sort(random.integers(400, size=300) + random.normal(0, 0.06, 300))
    found = cs.find_frequencies(curve(time, [(2.77, 0.2, 0.1), (2.06, 0.08, 0.4)], sigma=0.02))
    assert found["frequency"].to_list() == pytest.approx([2.77, 2.06], abs=1e-3)


def test_the_command_writes_prints_and_stops_at_the_most(command, tmp_path):
    curve(SECTOR, [(7.1, 0.05, 0), (9.3, 0.03, 0.2)]).write_csv(path := tmp_path / "star.csv")
    assert command("frequencies", path, "-o", tmp_path / "out.csv")[0] == 0
    assert pl.read_csv(tmp_path / "out.csv")["number"].to_list() == [1, 2]
    _, printed, said = command("frequencies", path, "--most", 1)
    assert len(printed.splitlines()) == 2
    assert "raise --most" in said
