"""Upper limits, zero points and magnitude systems."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import curvesift as cs
from curvesift.io.write import write_curves
from curvesift.report.plots import folded_curve, light_curve

VISITS = {"mjd": [1.0, 2.0, 3.0], "band": ["r"] * 3}
POINTS = {"mag": [20.5, 18.0, 18.5], "err": [0.1] * 3}


@pytest.mark.parametrize(
    "columns",
    [
        POINTS | {"upper_limit": [True, False, False]},
        POINTS | {"l_mag": [">", None, None]},
        POINTS | {"detected": [0, 1, 1]},
        POINTS | {"limit": ["yes", "no", "no"]},
        POINTS | {"type": ["UL", "det", "det"]},
        {"mag": ["<20.5", "18", "18.5"], "err": [None, 0.1, 0.1]},
        {"mag": [None, 18, 18.5], "err": [None, 0.1, 0.1], "limiting_mag": [20.5, 21, 21]},
        {"mag": [99, 18, 18.5], "err": [99, 0.1, 0.1], "upper_limit": [20.5, None, None]},
    ],
    ids=" ".join,
)
def test_a_limit_is_kept_beside_the_points_and_survives_converting(columns, tmp_path, assert_same):
    curves = cs.read(VISITS | columns)
    assert (curves.value.tolist(), curves.dropped) == ([18, 18.5], {})
    assert (curves.limits.time.tolist(), curves.limits.value.tolist()) == ([1], [20.5])
    write_curves(curves, path := tmp_path / "out.csv")
    assert ",1.0,r,,," in path.read_text()
    assert_same(cs.read(path), curves)


def test_a_limit_gives_way_to_a_measurement_and_to_a_deeper_limit():
    curves = cs.read({"mjd": [1, 1, 2, 2], "mag": ["18", ">20", ">19", ">21"], "err": [0.1] * 4})
    assert (curves.limits.value.tolist(), curves.dropped) == ([21], {"repeated": 2})


def test_a_sign_makes_magnitudes_difference_fluxes():
    signs = {"upper_limit": [True, False, False], "negative": [False, True, False]}
    curves = cs.read(VISITS | {"mag": [22.5, 20, 17.5], "err": [None, 0.1, 0.1]} | signs)
    np.testing.assert_allclose([*curves.limits.value, *curves.value], [100, -1000, 10_000])
    assert curves.photometry.difference


def test_a_calibrated_flux_measures_the_rows_whose_magnitude_is_a_limit():
    fluxes = {"flux": [-1.0, None, None], "flux_err": [2.0, None, None], "ZEROPT": [25.0, None, None]}
    curves = cs.read(VISITS | {"mag": [22, 20, 22.5], "err": [0.1] * 3, "upper_limit": [1, 0, 1]} | fluxes)
    np.testing.assert_allclose([*curves.value, *curves.limits.value], [-10, 1000, 100])


def test_each_row_s_system_becomes_ab():
    table = {"mjd": [1, 2, 3, 4], "band": list("IIIi"), "mag": [15.45, 15, 15, 15.45], "err": [0.1] * 4}
    np.testing.assert_allclose(cs.read(table | {"system": ["AB", "Vega", None, None]}).value, 15.45)


def test_limits_are_drawn_as_triangles():
    curves = cs.read(VISITS | POINTS | {"upper_limit": [1, 0, 0]})
    for ax, count in (
        (light_curve(curves, Figure().subplots()), 1),
        (folded_curve(curves, 0.7, Figure().subplots()), 2),
    ):
        (line,) = (line for line in ax.lines if line.get_marker() == "v")
        assert list(line.get_ydata()) == [20.5] * count and ax.get_ylim()[0] > 20.5
