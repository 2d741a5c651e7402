import numpy as np
import pytest
from astropy.timeseries import LombScargle
from scipy.signal import argrelmax

from curvesift.numerics.lomb_scargle import dense_power_grid, power_at, power_grid, standardise
from curvesift.numerics.sorting import highest


def nightly(count, jitter, seed=0):
    random = np.random.default_rng(seed)
    time = np.sort(random.integers(0, 900, count) + random.normal(0, jitter, count))
    error = random.uniform(0.05, 0.3, count)
    return time, np.sin(2 * np.pi * time / 0.9973) + error * random.normal(size=count), error


def standardised(time, value, error):
    weight, signal = np.empty(len(time)), np.empty(len(time))
    standardise(value, error, weight, signal)
    return time, weight, signal


def test_exact_power_matches_astropy():
    curve = nightly(80, 0.05)
    frequencies = np.array([0.003, 0.5, 0.9999, 1.0027, 2.0, 17.3])
    expected = LombScargle(*curve).power(frequencies, method="slow")
    np.testing.assert_allclose([power_at(*standardised(*curve), f) for f in frequencies], expected, rtol=1e-8)


@pytest.mark.parametrize(("count", "jitter"), [(11, 0.1), (40, 0.002), (200, 0.01), (700, 0.05)])
@pytest.mark.parametrize("method", [power_grid, dense_power_grid])
def test_the_quick_grid_is_right_everywhere_even_at_one_day_aliases(method, count, jitter):
    curve = nightly(count, jitter, seed=count)
    frequencies = 0.002 + 0.4 / 900 * np.arange(9001)
    exact_below = [np.inf] * (method is power_grid)
    found = method(*standardised(*curve), 0.002, 0.4 / 900, len(frequencies), *exact_below)
    np.testing.assert_allclose(found, LombScargle(*curve).power(frequencies, method="cython"), atol=2e-3)


def test_evenly_spaced_points_give_a_power_from_0_to_1_at_their_own_frequency():
    time = np.arange(50.0)
    points = standardised(time, (-1.0) ** time, np.ones(50))
    assert power_at(*points, 0.5) == pytest.approx(1)
    assert power_at(*points, 1.0) == 0


def test_highest_finds_the_largest_entries_or_peaks():
    power = np.random.default_rng(1).random(1000).astype(np.float32)
    np.testing.assert_array_equal(highest(power, 30, False), np.argsort(-power)[:30])
    peaks = argrelmax(power)[0]
    np.testing.assert_array_equal(highest(power, 30, True), peaks[np.argsort(-power[peaks])][:30])
