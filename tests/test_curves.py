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
