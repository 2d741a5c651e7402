import numpy as np
import pytest

from curvesift.features.period_search.fourier_fit import FourierFit, fit_fourier
from curvesift.features.period_search.red_noise import misfit, red_noise_of, whitener


def sample(share, timescale, count=300):
    random = np.random.default_rng(0)
    time, weight = np.sort(random.uniform(-50, 50, count)), random.uniform(0.5, 1.5, count)
    covariance = share * np.exp(-np.abs(time - time[:, None]) / timescale) + np.diag((1 - share) / weight)
    return time, np.linalg.cholesky(covariance) @ random.normal(size=count), weight, covariance


@pytest.mark.parametrize(("share", "timescale"), [(0.0, 1.0), (0.35, 0.3), (0.985, 30.0)])
def test_the_filter_gives_the_chi_squared_of_the_full_covariance(share, timescale):
    time, value, weight, covariance = sample(share, timescale)
    expected = value @ np.linalg.solve(covariance, value)
    assert misfit(value, whitener(time, weight, share, timescale)) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(("share", "timescale"), [(0.0, 1.0), (0.8, 3.0)])
def test_the_noise_is_recognised(share, timescale):
    time, value, weight, _ = sample(share, timescale, 1000)
    found = red_noise_of(time, value, weight)
    assert found.share == share
    assert found.timescale == timescale or share == 0


def harmonics(time, frequency):
    angles = 2 * np.pi * frequency * time
    return np.array([np.ones(len(time)), *(part(k * angles) for k in (1, 2, 3) for part in (np.cos, np.sin))])


def test_a_fourier_fit_is_generalised_least_squares_with_a_prior():
    time, value, weight, covariance = sample(0.6, 3.0)
    basis, prior = harmonics(time, 0.37), np.diag([0, 1, 1, 8, 8, 27, 27]) * 0.5
    precision = basis @ np.linalg.inv(covariance)
    fit = FourierFit(*fit_fourier(time, value, whitener(time, weight, 0.6, 3.0), 0.37, 3, 0.5, 0))
    np.testing.assert_allclose(
        fit.coefficients, np.linalg.solve(precision @ basis.T + prior, precision @ value)
    )
    np.testing.assert_allclose(fit.residual, value - fit.coefficients @ basis, atol=1e-10)
    later = fit.coefficients @ harmonics(time + 1e-7, 0.37)
    slope = (later - fit.coefficients @ basis) / (2 * np.pi * 0.37e-7)
    np.testing.assert_allclose(fit.curve_and_slope(time)[1], slope, atol=1e-5)
