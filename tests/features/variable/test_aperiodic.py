import numpy as np
import pytest

import curvesift as cs
from tests.arrays import from_arrays

TIME = 59000 + np.sort(np.random.default_rng(0).uniform(0, 1000, 400))


def features(mag, band="r", sigma=0.01):
    noisy = 16 + mag + np.random.default_rng(1).normal(0, sigma, 400)
    curves = from_arrays(np.ones(400, int), TIME, np.resize(band, 400), noisy, np.full(400, sigma))
    return cs.extract(curves, "variable").row(0, named=True)


def lensed(impact, einstein, blend=1.0):
    square = impact**2 + ((TIME - 59400) / einstein) ** 2
    return -2.5 * np.log10(1 + blend * ((square + 2) / np.sqrt(square * (square + 4)) - 1))


@pytest.mark.parametrize(("impact", "einstein", "blend"), [(0.1, 60, 1), (0.5, 25, 1), (0.2, 100, 0.3)])
def test_a_lens_is_fitted_down_to_the_noise(impact, einstein, blend):
    found = features(mag := lensed(impact, einstein, blend))
    assert 10 ** found["lens_width"] == pytest.approx(impact * einstein, rel=0.15)
    assert found["lens_height"] == pytest.approx(-mag.min(), rel=0.05)
    assert abs(found["lens_memory"]) < 0.2


def test_outbursts_are_counted_and_are_no_lens():
    age = (TIME - 59050) % 200
    found = features(-3 * np.clip(1 - age / 25, 0, 1))
    assert 10 ** found["outburst_count"] == pytest.approx(5)
    assert found["outburst_depth"] > 2.5 > 0.1 > found["dip_depth"]
    assert found["step_skew"] < -1
    assert found["lens_misfit"] > -0.5


def test_a_random_walk_s_rate_and_structure_function():
    steps = 0.01 * np.sqrt(np.diff(TIME, prepend=TIME[0])) * np.random.default_rng(2).normal(size=400)
    found = features(mag := np.cumsum(steps), sigma=1e-4)
    assert 10 ** found["log_walk_rate"] == pytest.approx(0.01, rel=0.15)
    lags, changes = TIME - TIME[:, None], mag - mag[:, None]
    weeks = np.mean(changes[(lags >= 4) & (lags < 30)] ** 2) / (2 * mag.var())
    assert 10 ** found["structure_weeks"] == pytest.approx(weeks, rel=0.01)


def test_colours_agree_between_systems_and_the_ultraviolet_excess_ignores_dust():
    def levels(bands, mags):
        return features(np.resize(mags, 400), list(bands))

    # A flat spectrum in AB magnitudes, in Vega's for V and I.
    assert levels("gr", [0, 0])["colour_slope"] == pytest.approx(0, abs=0.02)
    assert levels("VI", [-0.02, -0.45])["colour_slope"] == pytest.approx(0, abs=0.02)
    # Extinction for E(B−V) = 0.3, from Schlafly and Finkbeiner (2011).
    clear, dusty = (
        levels("ugr", [1.1, 0, -0.2]),
        levels("ugr", np.array([1.1, 0, -0.2]) + 0.3 * np.array([4.24, 3.30, 2.29])),
    )
    assert dusty["colour_slope"] > clear["colour_slope"] + 1
    assert dusty["ultraviolet_excess"] == pytest.approx(clear["ultraviolet_excess"], abs=0.12)
    assert np.isnan(levels(["one", "two"], [0, 1])["colour_slope"])
