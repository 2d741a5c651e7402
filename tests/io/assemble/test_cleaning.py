import math
from unittest import mock

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import curvesift as cs
from tests.arrays import from_arrays

ROWS = st.lists(
    st.tuples(
        st.integers(1, 3),
        st.sampled_from([1.0, 2.0, 3.5, 9.0, math.nan]),
        st.sampled_from("gr"),
        st.sampled_from([15.0, 16.0, 99.999, -99.0, math.inf]),
        st.sampled_from([0.1, 0.2, 0.0, -1.0, 9.999]),
    ),
    min_size=1,
    max_size=60,
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(ROWS, st.sampled_from([1, 4, 1000]))
def test_cleaning_matches_the_obvious_version_and_counts_every_row(rows, rows_at_once):
    # A table with no usable row at all is refused.
    rows, best = [*rows, (9, 1.0, "g", 15.0, 0.1)], {}
    for star, time, band, mag, error in rows:
        if math.isfinite(time) and 0 < mag < 50 and 0 < error < 9:
            best[star, band, time] = min(best.get((star, band, time), (math.inf,)), (error, mag))
    with mock.patch("curvesift.io.assemble.sort._ROWS_AT_ONCE", rows_at_once):
        curves = from_arrays(*map(list, zip(*rows, strict=True)))
    expected = [(star, time, band, mag, error) for (star, band, time), (error, mag) in sorted(best.items())]
    assert curves.to_frame().rows() == expected
    assert curves.ids.to_list() == sorted({row[0] for row in rows})
    assert len(expected) + sum(curves.dropped.values()) == len(rows)


def star(times, **columns):
    return cs.read({"id": [1] * len(times), "time": times, "band": ["g"] * len(times), **columns})


def test_sentinels_apply_to_magnitudes_only():
    columns = {"flux": [99.999, 100.0, -99.0], "flux_err": [9.999, 100.0, 99.99]}
    assert star([1, 2, 3], **columns).dropped == {}


@pytest.mark.parametrize(
    ("others", "absurd"),
    [([0.0], 1), ([-2409998.5, 99999.0], 2), ([1e300], 1), ([55000.0], 0), (list(range(48000, 48010)), 0)],
)
def test_an_absurd_time_is_one_isolated_from_the_others(others, absurd):
    times = [*np.linspace(58000, 58100, 20), *others]
    curves = star(np.array(times), mag=[15] * len(times), mag_err=[0.1] * len(times))
    assert curves.dropped.get("absurd time", 0) == absurd


def test_objects_may_count_time_from_different_origins():
    frame = pl.DataFrame(
        {"id": [1, 1, 2, 2], "time": [5.0, 6.0, 2458000.5, 2458001.5], "mag": 15, "err": 0.1}
    )
    assert cs.read(frame).time.tolist() == [5, 6, 58000, 58001]


def test_limits_are_refused(monkeypatch):
    frame = pl.DataFrame(
        {"id": 1, "time": range(200), "band": [f"b{n}" for n in range(200)], "mag": 15, "err": 0.1}
    )
    with pytest.raises(cs.InputError, match="limit of 100"):
        cs.read(frame)
    monkeypatch.setattr("curvesift.io.assemble.build.MAX_POINTS_PER_OBJECT", 150)
    with pytest.raises(cs.InputError, match="object 1 has 200 points"):
        cs.read(frame.drop("band"))
