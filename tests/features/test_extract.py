from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import curvesift as cs
from curvesift.features.extract import SET_NAMES, default_set, feature_set, known_features
from curvesift.simulate import transients, variable_stars
from tests.arrays import from_arrays


def short_curves(name, points):
    if feature_set(name).brightness == "flux":
        return transients(60, points=points).curves
    return variable_stars(60, points=points, bands=["r"], years=0.3).curves


@pytest.mark.parametrize("name", SET_NAMES)
@pytest.mark.parametrize("points", [4, 20])
def test_an_object_alone_gets_exactly_its_features_in_a_batch(name, points):
    curves = short_curves(name, points)
    alone = pl.concat(cs.extract(curves.take([i]), name) for i in range(len(curves)))
    assert_frame_equal(alone, cs.extract(curves, name), check_exact=True)


@pytest.mark.parametrize("name", SET_NAMES)
@pytest.mark.parametrize("scale", [0, 1, 1e50, 1e200])
@pytest.mark.parametrize("error_scale", [1e-200, 1e-55, 1, 1e50, 1e200])
@pytest.mark.parametrize("in_flux", [False, True])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_extreme_values_never_stop_a_batch_or_give_infinity(name, scale, error_scale, in_flux):
    curves = short_curves(name, 40).slice(0, 4)
    curves = curves.as_fluxes() if in_flux else curves.as_magnitudes()
    frame = curves.to_frame()
    ids, time, band, value, error = frame[:, :5]
    odd = np.arange(len(frame)) % 3 == 0
    value, error = np.where(odd, value * scale, value), np.where(odd, error * error_scale, error)
    table = cs.extract(from_arrays(ids, time, band, value, error, photometry=curves.photometry), name)
    assert len(table) == 4
    assert not np.isinf(table[:, 1:].to_numpy()).any()


def test_the_default_set_suits_the_photometry(stars):
    assert default_set(stars.curves) == default_set(stars.curves.as_fluxes()) == "variable"
    assert default_set(replace(transients(2).curves, metadata={})) == "transient"
    redshifts = {"redshift": pl.Series(np.full(len(stars.curves), 0.1))}
    assert default_set(replace(stars.curves, metadata=redshifts)) == "transient"


def test_a_table_s_columns_get_their_declared_meaning():
    phase, other = known_features(["Harmonics_phase_2_V_CSS", "colour"])
    assert "physical" in known_features(["period", "rise_time", "phi21"])[0].meaning
    assert (phase.circular, phase.unit, other.circular) == (True, "rad", False)
