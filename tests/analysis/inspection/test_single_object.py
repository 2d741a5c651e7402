from dataclasses import replace

import numpy as np
import pytest

import curvesift as cs
from curvesift.analysis.inspection.single_object import fits_of, view_of
from curvesift.features.base import FeatureSettings
from curvesift.features.periods import periodogram
from curvesift.simulate import transients, variable_stars


def each(curves):
    return [curves.slice(at, at + 1) for at in range(len(curves))]


@pytest.mark.parametrize(("name", "extreme"), [("RRab", np.argmin), ("EA", np.argmax)])
def test_phase_zero_is_a_pulsators_maximum_and_a_binarys_minimum(name, extreme):
    survey = variable_stars(4, seed=1, classes=[name], bands=["r"], points=400)
    for star, period in zip(each(survey.curves), survey.labels["period"], strict=True):
        fold = view_of(star).fold
        assert fold.period == pytest.approx(period, rel=1e-3)
        assert abs((fold.phases(star.time)[extreme(star.value)] + 0.5) % 1 - 0.5) < 0.12


def test_a_star_in_difference_flux_is_folded_too():
    survey = variable_stars(1, seed=2, classes=["RRab"], bands=["r"])
    flux = survey.curves.as_fluxes()
    star = replace(flux, value=flux.value - flux.value.mean(), photometry=cs.Photometry("flux", 27.5, True))
    assert view_of(star).fold.period == pytest.approx(survey.labels["period"][0], rel=1e-3)


def test_constant_stars_and_outbursts_are_not_folded():
    events = replace(transients(20, seed=4).curves, metadata={})
    constant = variable_stars(10, classes=["NONE"]).curves
    assert not any(view_of(curve).fold for curve in (*each(events), *each(constant)))


def test_a_thinned_periodogram_keeps_its_peak():
    star = variable_stars(1, classes=["RRc"]).curves
    frequency, power = periodogram(star, star.ids[0])
    thinned = fits_of(star, FeatureSettings(), False).spectrum
    assert len(thinned) < len(power) / 10
    assert thinned.row(thinned["power"].arg_max()) == pytest.approx(
        (1 / frequency[power.argmax()], power.max())
    )


def test_the_fitted_shape_is_in_the_curves_own_units():
    event = transients(1, seed=1).curves
    ours, rubin = (fits_of(c, FeatureSettings(), True).shape for c in (event, event.as_fluxes(31.4)))
    assert ours.values.max() == pytest.approx(event.value.max(), rel=0.3)
    assert rubin.values.max() == pytest.approx(ours.values.max() * 10 ** (0.4 * 3.9), rel=1e-3)
    magnitudes = fits_of(event.as_magnitudes(), FeatureSettings(), True).shape
    assert np.nanmin(magnitudes.values) == pytest.approx(27.5 - 2.5 * np.log10(ours.values.max()), abs=0.2)
