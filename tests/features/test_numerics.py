import numpy as np
import pytest
from scipy import stats

from curvesift.features import numerics


@pytest.mark.parametrize("count", [0, 1, 2, 31, 32, 33, 64, 65, 500, 1025])
def test_sorting_is_stable_and_matches_numpy(count):
    values = np.random.default_rng(count).integers(-20, 20, count) / 4
    ordered, order = numerics.sort_with_order(values)
    np.testing.assert_array_equal(order, np.argsort(values, kind="stable"))
    np.testing.assert_array_equal(ordered, np.sort(values))


@pytest.mark.parametrize("count", [1, 2, 3, 10, 101])
def test_order_statistics_and_moments_match_scipy(count):
    values = np.sort(np.random.default_rng(count).lognormal(size=count))
    for share in (0, 0.03, 0.5, 0.97, 1):
        assert numerics.quantile(values, float(share)) == pytest.approx(np.quantile(values, share))
    assert numerics.median_deviation(values) == pytest.approx(stats.median_abs_deviation(values))
    assert numerics.moments(values) == pytest.approx((values.mean(), *stats.moment(values, [2, 3, 4])))


def test_a_constant_has_exactly_no_variance():
    assert numerics.moments(np.full(37, 17.123))[:2] == (17.123, 0.0)


def test_elementary_functions_match_numpy():
    for x in np.random.default_rng(0).uniform(-600, 600, 500):
        assert numerics.exp(x) == pytest.approx(np.exp(x), rel=1e-12, abs=0)
        angle = 2 * np.pi * (x % 1)
        assert numerics.sincos(x) == pytest.approx((np.sin(angle), np.cos(angle)), abs=1e-12)
    assert np.isnan(numerics.exp(np.nan))


def test_solve_positive_matches_numpy_and_reports_a_singular_matrix():
    rows = np.random.default_rng(0).normal(size=(20, 6))
    vector = rows[0].copy()
    assert numerics.solve_positive(rows.T @ rows, vector) > 0.1
    np.testing.assert_allclose(vector, np.linalg.solve(rows.T @ rows, rows[0]))
    assert numerics.solve_positive(np.ones((2, 2)), np.ones(2)) == 0
