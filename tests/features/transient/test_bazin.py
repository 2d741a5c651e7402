import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit
from scipy.special import expit

from curvesift.features.event_window import find_events, limits_around
from curvesift.features.transient.bazin_all_bands import PRIORS, fit_events
from curvesift.features.transient.bazin_model import (
    LOG_FALL,
    LOG_RISE,
    MEAN,
    WITH_DROP,
    WORK,
    linearise,
    padded_points,
)
from curvesift.features.transient.bazin_per_band import fit_bazin
from curvesift.photometry import Photometry
from tests.arrays import from_arrays


def bazin(time, amplitude, t0, rise, fall, baseline):
    return amplitude * np.exp(-(time - t0) / fall) * expit((time - t0) / rise) + baseline


def one_band(time, flux, error):
    columns = (
        np.ones(len(time), int),
        time,
        np.full(len(time), "r"),
        flux,
        np.broadcast_to(error, len(time)),
    )
    return from_arrays(*columns, photometry=Photometry("flux", 27.5, True))


def shape(p, time, x):
    level, t0, log_rise, log_fall, baseline, slope, curvature, cooling, delay, log_drop, depth, tilt = p
    u = time - t0 - delay * x
    drop = (depth + tilt * x) * expit(7 * (u / np.exp(log_drop) - 1))
    exponent = level + slope * x + curvature * x**2 - u / np.exp(log_fall + cooling * x) - drop
    return np.exp(exponent) * expit(u / np.exp(log_rise)) + baseline


@pytest.mark.parametrize("count", [13, 300])
def test_normal_equations_match_finite_differences(count):
    random = np.random.default_rng(count)
    p = PRIORS[MEAN] + random.normal(0, 0.2, WITH_DROP)
    points = padded_points(count)
    points[:, :count] = random.uniform([-40, -0.5, 0, 1], [150, 0.4, 1, 20], (count, 4)).T
    time, x, flux, weight = points
    system = np.zeros((WITH_DROP + 1, WITH_DROP))
    cost = linearise(p, WITH_DROP, np.zeros((4, WITH_DROP)), points, np.zeros(WORK), system, np.inf)

    residual = (flux - shape(p, time, x)) * weight
    steps = np.eye(WITH_DROP) * 1e-6
    jacobian = np.array([(shape(p + h, time, x) - shape(p - h, time, x)) * weight / 2e-6 for h in steps])
    assert_allclose(cost, residual @ residual)
    assert_allclose(system, np.vstack([np.tril(jacobian @ jacobian.T), jacobian @ residual]), 1e-5, 1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_bazin_is_as_good_as_scipy_started_at_the_truth(seed):
    random = np.random.default_rng(seed)
    truth = (300, 59000 + random.uniform(40, 120), random.uniform(2, 8), random.uniform(15, 60), 10)
    time = np.sort(59000 + random.uniform(0, 250, 70))
    flux = bazin(time, *truth) + random.normal(0, 5, len(time))
    fit = np.ravel(fit_bazin(one_band(time, flux, 5.0)))
    best, covariance = curve_fit(bazin, time, flux, truth, np.full(len(time), 5.0), absolute_sigma=True)
    assert_allclose(fit[5], np.sum((flux - bazin(time, *fit[:5])) ** 2) / 25 / 65, rtol=1e-6)
    assert fit[5] <= 1.005 * np.sum((flux - bazin(time, *best)) ** 2) / 25 / 65
    assert_allclose(fit[6:], np.sqrt(covariance.diagonal())[2:4] / best[2:4], rtol=0.1)


def test_a_rise_that_was_never_seen_is_unconstrained():
    time = 59040 + np.arange(0.0, 90, 3)
    flux = bazin(time, 900, 59000, 3, 30, 0) + np.random.default_rng(1).normal(0, 2, len(time))
    curve = one_band(time, flux, 2.0)
    events = find_events(curve)
    alone, joint = fit_bazin(curve), fit_events(events, limits_around(curve, events), 1)
    assert alone.log_rise_error > 1 > alone.log_fall_error
    assert joint.errors[0, LOG_RISE] > 0.5 and joint.errors[0, LOG_FALL] < 0.1
    assert_allclose([alone.fall[0, 0], np.exp(joint.plain[0, LOG_FALL])], 30, rtol=0.1)


def test_bazin_skips_short_and_insignificant_bands():
    time = 59000 + np.arange(10.0)
    assert np.isnan(fit_bazin(one_band(time[:5], np.arange(5.0), 0.1))).all()
    assert np.isnan(fit_bazin(one_band(time, np.ones(10), 1.0), least_significance=5)).all()
