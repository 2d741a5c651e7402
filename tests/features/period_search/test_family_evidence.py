"""The fast sums behind the prior of shapes, against slow and obvious versions."""

import numpy as np
import pytest
from scipy.special import logsumexp

from curvesift.features.period_search.family_evidence import family_evidence
from curvesift.features.period_search.prior import COLUMNS, FAMILIES, log_frequency_density, shipped_prior
from curvesift.features.period_search.red_noise import RedNoise, whitener
from curvesift.numerics.lomb_scargle import multiband_power_grid


def test_the_multiband_power_is_that_of_a_least_squares_fit_with_free_levels():
    random = np.random.default_rng(0)
    time, band, weight = np.sort(random.uniform(-50, 50, 24)), np.arange(24) % 4, random.uniform(0.5, 2, 24)
    scale = np.array([1.3, 1.0, 0.8, 0.7])[band]
    value = band + scale * np.sin(2 * np.pi * 1.7 * time) + random.normal(0, 0.3, 24)

    def misfit(*columns):
        design = np.column_stack([*np.eye(4)[band].T, *columns]) * np.sqrt(weight)[:, None]
        return np.linalg.lstsq(design, value * np.sqrt(weight))[1][0]

    angles = 2 * np.pi * np.outer(0.5 + 0.004 * np.arange(600), time)
    expected = [1 - misfit(scale * np.cos(one), scale * np.sin(one)) / misfit() for one in angles]
    np.testing.assert_allclose(
        multiband_power_grid(time, value, weight, band, scale, 0.5, 0.004, 600), expected, atol=0.025
    )


def test_the_prior_of_frequency_integrates_to_one():
    prior, logs = shipped_prior(), np.linspace(-25, 25, 5001)
    densities = [log_frequency_density(prior.components, frequency) for frequency in np.exp(logs)]
    assert np.exp(logsumexp(densities + logs)) * 0.01 == pytest.approx(1, abs=0.01)
    assert set(prior.family) == set(range(len(FAMILIES)))


@pytest.mark.parametrize("family", ["RRab", "CEP", "EW", "LPV", "DSCT"])
def test_a_star_drawn_from_a_family_is_given_to_it_at_any_phase_and_levels(family):
    prior, random = shipped_prior(), np.random.default_rng(1)
    own = prior.components[prior.family == FAMILIES.index(family)]
    row = dict(
        zip(
            COLUMNS,
            own[own[:, 0].argmax()] if family != "DSCT" else own[own[:, COLUMNS.index("odd2")].argmax()],
            strict=True,
        )
    )
    frequency, found = np.exp(-row["log_period"]), []
    time, band = np.sort(random.uniform(-900, 900, 80)), np.arange(80) % 2
    for turn, levels in ((0.0, (0, 0)), (0.37, (0, 0)), (0.37, (3, -2))):
        angle = 2 * np.pi * (time * frequency + turn)
        shape = np.cos(angle) + sum(
            row[f"even{k}"] * np.cos(k * angle) + row[f"odd{k}"] * np.sin(k * angle) for k in range(2, 7)
        )
        mag = np.exp(row["log_amplitude"]) * (shape + np.random.default_rng(2).normal(0, 0.15, 80)) + np.take(
            levels, band
        )
        points = time, mag, whitener(time, np.ones(80), *RedNoise()), band, np.zeros(80), np.ones(80)
        variance = (0.15 * np.exp(row["log_amplitude"])) ** 2
        found.append(
            family_evidence(
                points, variance, 0.0, prior.components, prior.family, np.array([frequency]), 6, False
            )[0]
        )
    assert [FAMILIES[one.argmax()] for one in found] == [family] * 3
    np.testing.assert_allclose(found[1], found[2], rtol=1e-6)
