import numpy as np
from numpy.testing import assert_allclose

from curvesift.features.event_window import find_events
from curvesift.features.transient.gaussian_process import (
    AMPLITUDE,
    COLOUR_LENGTH,
    colour_basis,
    mean_surface,
    smooth,
)
from curvesift.simulate import transients


def covariance(times, colours, other_times, other_colours, scale):
    lag = np.sqrt(3) * np.abs(times[:, None] - other_times) / scale
    return AMPLITUDE**2 * (1 + lag) * np.exp(-lag) * (colour_basis(colours) @ colour_basis(other_colours).T)


def test_matches_the_dense_solution():
    events = find_events(transients(6, seed=2).curves)
    smoothed = smooth(events)
    days, colours = np.linspace(-250, 500, 76), np.tile([-0.3, 0.1], (6, 1))
    surface = mean_surface(events, smoothed, colours, days)
    for index, scale in enumerate(smoothed.time_scale):
        rows = np.s_[events.offsets[index] : events.offsets[index + 1]]
        points, flux, noise = (
            (events.time[rows], events.colour[rows]),
            events.flux[rows],
            events.weight[rows] ** -2,
        )

        def deviance(scale, points=points, flux=flux, noise=noise):
            matrix = covariance(*points, *points, scale) + np.diag(noise)
            return flux @ np.linalg.solve(matrix, flux) + np.linalg.slogdet(matrix)[1] - np.log(noise).sum()

        assert_allclose(smoothed.deviance[index] * len(flux), deviance(scale), rtol=1e-7)
        assert deviance(scale) < min(deviance(scale / 2), deviance(scale * 2))
        pull = np.linalg.solve(covariance(*points, *points, scale) + np.diag(noise), flux)
        for channel, colour in enumerate(colours[index]):
            expected = covariance(days, np.full(len(days), colour), *points, scale) @ pull
            assert_allclose(surface[index, channel], expected, atol=1e-7)


def test_the_basis_is_near_a_squared_exponential():
    colours = np.linspace(-0.5, 0.5, 7)
    exact = np.exp(-0.5 * ((colours[:, None] - colours) / COLOUR_LENGTH) ** 2)
    assert_allclose(colour_basis(colours) @ colour_basis(colours).T, exact, atol=0.02)
