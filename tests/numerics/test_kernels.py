import numpy as np
import pytest
from scipy import stats

from curvesift.numerics.least_squares import solve_positive, weighted_fit
from curvesift.numerics.moments import moments
from curvesift.numerics.sorting import median_deviation, quantile, sort_with_order
from curvesift.numerics.vector_math import exp, sincos

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize("count", [0, 1, 2, 33, 64, 65, 500, 5000])
@pytest.mark.parametrize(
    "draw",
    [
        lambda count: RANDOM.integers(-20, 20, count) / 4,
        lambda count: RANDOM.uniform(59000, 60000, count),
        lambda count: RANDOM.choice([-1, 1], count) * 10 ** RANDOM.uniform(-320, 308, count),
        lambda count: RANDOM.choice([-np.inf, -1e308, 0, 5e-324, 1e308, np.inf], count),
        lambda count: np.arange(count, 0, -1.0),
    ],
    ids=["ties", "spread", "every size", "extremes", "reversed"],
)
def test_sorting_is_stable_and_matches_numpy(draw, count):
    values = draw(count)
    ordered, order = sort_with_order(values)
    np.testing.assert_array_equal(order, np.argsort(values, kind="stable"))
    np.testing.assert_array_equal(ordered, np.sort(values))


@pytest.mark.parametrize("count", [1, 2, 3, 10, 101])
def test_order_statistics_and_moments_match_scipy(count):
    values = np.sort(np.random.default_rng(count).lognormal(size=count))
    for share in (0, 0.03, 0.5, 0.97, 1):
        assert quantile(values, float(share)) == pytest.approx(np.quantile(values, share))
    assert median_deviation(values) == pytest.approx(stats.median_abs_deviation(values))
    assert moments(values) == pytest.approx((values.mean(), *stats.moment(values, [2, 3, 4])))


def test_a_constant_has_exactly_no_variance():
    assert moments(np.full(37, 17.123))[:2] == (17.123, 0.0)


def test_elementary_functions_match_numpy():
    for x in np.random.default_rng(0).uniform(-600, 600, 500):
        assert exp(x) == pytest.approx(np.exp(x), rel=1e-12, abs=0)
        angle = 2 * np.pi * (x % 1)
        assert sincos(x) == pytest.approx((np.sin(angle), np.cos(angle)), abs=1e-12)
    assert np.isnan(exp(np.nan))


def test_solve_positive_matches_numpy_and_reports_a_singular_matrix():
    rows = np.random.default_rng(0).normal(size=(20, 6))
    vector = rows[0].copy()
    assert solve_positive(rows.T @ rows, vector) > 0.1
    np.testing.assert_allclose(vector, np.linalg.solve(rows.T @ rows, rows[0]))
    assert solve_positive(np.ones((2, 2)), np.ones(2)) == 0


def test_sorting_keeps_every_row_even_with_nan():
    values = np.where(RANDOM.random(300) < 0.3, np.nan, RANDOM.random(300))
    assert sorted(sort_with_order(values)[1]) == list(range(300))


@pytest.mark.parametrize(("terms", "count"), [(1, 5), (4, 256), (7, 700)])
def test_a_weighted_fit_matches_numpy(terms, count):
    basis, value, weight = RANDOM.normal(size=(terms, count)), RANDOM.normal(size=count), RANDOM.random(count)
    expected = np.linalg.lstsq((basis * weight**0.5).T, value * weight**0.5)[0]
    np.testing.assert_allclose(weighted_fit(basis, value, weight)[0], expected)
