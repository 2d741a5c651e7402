from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import curvesift as cs
from curvesift.features.sets import SET_NAMES, default_set, feature_set, known_features
from curvesift.simulate import transients, variable_stars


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
@pytest.mark.parametrize(
    ("scale", "error_scale"), [(0, 1), (1e-30, 1e-30), (1e30, 1), (1, 1e-200), (1, 1e200)]
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_extreme_values_never_stop_a_batch_or_give_infinity(name, scale, error_scale):
    curves = short_curves(name, 40).slice(0, 4)
    table = cs.extract(replace(curves, value=curves.value * scale, error=curves.error * error_scale), name)
    assert len(table) == 4
    assert not np.isinf(table[:, 1:].to_numpy()).any()


def test_the_default_set_suits_the_photometry(stars):
    assert default_set(stars.curves) == default_set(stars.curves.as_fluxes()) == "variable"
    assert default_set(replace(transients(2).curves, metadata={})) == "transient"
    redshifts = {"redshift": pl.Series(np.full(len(stars.curves), 0.1))}
    assert default_set(replace(stars.curves, metadata=redshifts)) == "transient"


def test_a_table_s_columns_get_their_declared_meaning():
    phase, other = known_features(["Harmonics_phase_2_V_CSS", "colour"])
    assert (phase.circular, phase.unit, other.circular) == (True, "rad", False)
