from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import curvesift as cs


def test_take_slice_and_object_agree_with_filtering_the_long_table(stars):
    curves, frame = stars.curves, stars.curves.to_frame()
    expected = frame.filter(pl.col("object_id").is_in(curves.ids[4:7].to_list()))
    assert_frame_equal(curves.slice(4, 7).to_frame(), expected)
    assert_frame_equal(curves.take([4, 5, 6]).to_frame(), expected)
    assert_frame_equal(curves.object(str(curves.ids[5])).to_frame(), curves.slice(5, 6).to_frame())
    with pytest.raises(cs.InputError, match="no object has the id 'x'"):
        curves.object("x")


@pytest.mark.parametrize("points", [1, 100, 10**9])
def test_chunks_hold_every_object_once(stars, points):
    chunks = stars.curves.chunks(points)
    assert all(len(chunk) for chunk in chunks)
    assert_frame_equal(pl.concat(chunk.to_frame() for chunk in chunks), stars.curves.to_frame())


def test_bands_can_be_dropped_and_added(stars):
    changed = stars.curves.with_bands(("r", "z"), (6400.0, 8700.0))
    assert_frame_equal(changed.to_frame(), stars.curves.to_frame().filter(band="r"))
    assert not changed.counts[:, 1].any()


def test_brightness_converts_both_ways(stars):
    fluxes = stars.curves.as_fluxes(31.4).as_fluxes(23.9)
    np.testing.assert_allclose(fluxes.value, 10 ** (0.4 * (23.9 - stars.curves.value)))
    assert_frame_equal(fluxes.as_magnitudes().to_frame(), stars.curves.to_frame())


def test_fluxes_with_no_magnitude_are_counted(stars):
    fluxes = stars.curves.as_fluxes()
    fluxes.value[:3] = [0, -1, -2]
    assert fluxes.as_magnitudes().dropped["flux not positive"] == 3


def with_limits():
    table = {
        "id": [1, 1, 2, 3],
        "time": [1, 2, 3, 4],
        "band": list("grgr"),
        "mag": [15.0] * 4,
        "err": [0.1] * 4,
    }
    limits = cs.UpperLimits(
        np.array([0, 2, 2, 2, 2, 2, 3]), np.array([5.0, 6, 7]), np.array([20.0, 22.5, 25])
    )
    return replace(cs.read(table), limits=limits)


def test_limits_follow_their_objects_and_bands():
    curves = with_limits()
    assert curves.take([2, 0]).limits.time.tolist() == [7, 5, 6]
    assert curves.slice(1, 3).limits.offsets.tolist() == [0, 0, 0, 0, 1]
    assert curves.object(2).limits is None
    assert curves.with_bands(["r", "z"], [1, 2]).limits.offsets.tolist() == [0, 0, 0, 0, 0, 1, 1]
    assert curves.keep_points(curves.time > 9).limits is curves.limits


def test_limits_change_units_with_the_points():
    fluxes = with_limits().as_fluxes(25)
    np.testing.assert_allclose(fluxes.limits.value, [100, 10, 1])
    np.testing.assert_allclose(fluxes.as_fluxes(30).as_magnitudes().limits.value, [20, 22.5, 25])


def test_an_unknown_reference_is_not_zero():
    references = {
        "reference_mag_g": pl.Series([20.0, np.inf, None]),
        "reference_mag_r": pl.Series([20.0, 1, None]),
    }
    difference = cs.Photometry("flux", 25, difference=True)
    total = replace(with_limits().as_fluxes(25), photometry=difference, metadata=references).as_total()
    np.testing.assert_allclose(total.value, [10_100, 10_100, 10_000])
    np.testing.assert_allclose(total.limits.value, [200, 110])
    assert total.dropped == {"no reference flux": 1}
