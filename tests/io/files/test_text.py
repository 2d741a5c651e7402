import gzip

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import curvesift as cs
from curvesift.io.files.open import Opener

HEADER = ["object_id", "mjd", "band", "mag", "mag_err"]
ROWS = [
    ["007", "58000.25", "g", "17.125", "0.05"],
    ["007", "58001.5", "r", "16.5", "0.125"],
    ["8", "58002.0", "g", "9.0", "0.5"],
]
EXPECTED = [(row[0], float(row[1]), row[2], float(row[3]), float(row[4])) for row in ROWS]
CLEAN = "".join(",".join(row) + "\n" for row in [HEADER, *ROWS])
quickly = settings(max_examples=120, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


@st.composite
def resavings(draw):
    separator = draw(st.sampled_from([",", ";", "\t", "|", " ", "   "]))
    commas = separator in ";\t" and draw(st.booleans())
    cell = draw(st.sampled_from(["{}", '"{}"', " {} " if separator.strip() else "{}"]))
    case = draw(st.sampled_from([str, str.upper, str.title]))
    order = draw(st.permutations(range(5)))
    table = [
        list(map(case, HEADER)),
        *([text.replace(".", ",") if commas else text for text in row] for row in ROWS),
    ]
    lines = [separator.join(cell.format(row[at]) for at in order) for row in table]
    lines[0] = draw(st.sampled_from(["", "#", "# "])) + lines[0]
    for extra in draw(
        st.lists(st.sampled_from(["", "# checked, twice", separator * 4, lines[0]]), max_size=3)
    ):
        lines.insert(draw(st.integers(2, len(lines))), extra)
    above = draw(
        st.sampled_from([[], ["Photometry of 2024", ""], ["# time in days"], ["Stars" + separator * 4]])
    )
    ending = draw(st.sampled_from(["\n", "\r\n"]))
    return (
        draw(st.sampled_from(["", "\ufeff"]))
        + ending.join(above + lines)
        + draw(st.sampled_from(["", ending]))
    )


@quickly
@given(resavings())
def test_a_resaved_table_reads_as_the_clean_one(saved, text):
    assert cs.read(saved(text)).to_frame().rows() == EXPECTED


SNANA = "SNID: 1\nNOBS: 2\nVARLIST: MJD FLT FLUXCAL FLUXCALERR\nOBS: 1 g 5 1\nOBS: 2 r 6 1\nEND:\n"
JSON = '[{"id": 1, "mjd": [1, 2], "band": "g", "mag": [15, 16], "err": [0.1, 0.1]}]'


@settings(quickly, max_examples=300)
@given(
    st.sampled_from([CLEAN, SNANA, JSON, "1 15 0.1\n2 16 0.1\n"]),
    st.integers(0, 99),
    st.integers(0, 99),
    st.binary(max_size=4) | st.text(',;"#\n 1-[]:', max_size=4).map(str.encode),
)
def test_damage_gives_curves_or_one_line_that_names_the_file(saved, text, start, length, junk):
    path = saved(text.encode()[:start] + junk + text.encode()[start + length :])
    try:
        curves = cs.read(path)
    except cs.InputError as error:
        assert str(error).startswith(f"{path}: ") and "\n" not in str(error)
    else:
        assert np.isfinite(curves.value).all() and (curves.error > 0).all()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (CLEAN[:-9], "has 3 cells, not 5"),
        (gzip.compress(CLEAN.encode())[:-20], "neither UTF-8"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        (b"PAR1" + bytes(50), "damaged"),
        ("<!DOCTYPE html><html>Service unavailable", "web page"),
        ("a,b\n1,2\n", "no time column"),
        (CLEAN.replace("mag_err", "odd_sig"), "--column mag_err=NAME"),
        (CLEAN.replace("mag_err", "MAG"), "could each be meant"),
        (CLEAN.replace("58000.25", '"58,000.25"'), "'58,000.25'"),
        (CLEAN.replace("007", "1.23457E+18"), "rounded"),
        (
            "id;mjd;flux;flux_err\n1;1,5;2,5;0,5\n" + "1;1,5;2,5;0,5\n" * 200 + "1;2,5;1.234;0,5\n",
            "thousand times",
        ),
        (",".join(HEADER), "no measurements"),
    ],
    ids=lambda value: value if isinstance(value, str) and 0 < len(value) < 30 else "",
)
def test_bad_files_are_refused_with_their_cause(saved, content, cause):
    with pytest.raises(cs.InputError, match=cause):
        cs.read(saved(content))


@pytest.fixture(scope="module")
def large():
    random = np.random.default_rng(0)
    rows = 30_000
    columns = {"mjd": random.uniform(5e4, 6e4, rows), "passband": random.integers(0, 6, rows)}
    frame = pl.DataFrame(
        {"object_id": np.arange(rows) // 50, **columns, "flux": random.normal(size=rows), "flux_err": 1.5}
    )
    return frame, frame.write_csv()


@pytest.mark.parametrize("tail", ["", "# the end\n", "\n\n"])
@pytest.mark.parametrize("name", ["large.csv", "large.csv.gz"])
def test_both_parsers_agree_on_a_large_table(large, saved, assert_same, name, tail):
    frame, text = large
    data = ("A title\n" + text + tail).encode()
    assert_same(cs.read(saved(gzip.compress(data, 1) if name.endswith("gz") else data, name)), cs.read(frame))


def test_a_quote_far_down_a_large_table_is_still_a_quote(large, saved):
    assert cs.read(saved(large[1] + '"a b",1,0,1,1\n')).ids[-1] == "a b"


def test_a_large_table_that_is_cut_off_is_refused(large, saved):
    for content, name in [
        (large[1][:-10], "cut.csv"),
        (gzip.compress(large[1].encode(), 1)[:-999], "cut.csv.gz"),
    ]:
        with pytest.raises(cs.InputError, match="cut off"):
            cs.read(saved(content, name))


@pytest.mark.parametrize("shares", [1, 2, 7])
def test_shares_of_a_file_hold_each_row_once(large, saved, shares):
    path = str(saved(large[1]))
    raws = [raw for share in range(shares) for raw in Opener(100_000).open(path, (share, shares))]
    times = np.concatenate([raw.table["mjd"].cast(pa.float64()).to_numpy() for raw in raws])
    np.testing.assert_array_equal(times, large[0]["mjd"])


@pytest.mark.parametrize("bad", ["a,1.5,cloudy,0.1", "a,1.5,15", "a,1.5,15,0.1,moon", "a,oops,15,0.1"])
def test_one_bad_row_in_a_thousand_is_dropped_and_counted(saved, bad):
    rows = [f"a,{day},15,0.1" for day in range(1000)]
    curves = cs.read(saved("\n".join(["id,mjd,mag,err", *rows[:500], bad, *rows[500:]])))
    assert (len(curves.time), curves.dropped) == (1000, {"unreadable": 1})
    with pytest.raises(cs.InputError, match="correct it"):
        cs.read(saved("\n".join(["id,mjd,mag,err", *rows[:500], *[bad] * 9, *rows[500:]])))


def test_a_row_of_units_applies_and_a_spreadsheet_s_error_is_no_comment(saved):
    assert cs.read(saved("time,mag,err\nh,mmag,mmag\n12,500,10\n")).to_frame().row(0)[1::2] == (0.5, 0.5)
    with pytest.raises(cs.InputError, match="#DIV/0!"):
        cs.read(saved("time,mag,err\n1,15,0.1\n#DIV/0!,15,0.1\n"))
