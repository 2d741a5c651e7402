"""Which column is taken for each role, and what is said of it."""

import logging
import re
import shutil

import astropy.units as u
import numpy as np
import polars as pl
import pytest
from astropy.time import Time

import curvesift as cs

RANDOM = np.random.default_rng(0)
MJD = np.sort(RANDOM.uniform(59000, 59040, 40))
MAG = 15 + RANDOM.normal(0, 0.2, 40)
STAR = {"mag": MAG, "mag_err": np.full(40, 0.02)}
DATES = Time(MJD, format="mjd", precision=6)


@pytest.mark.parametrize(
    "columns",
    [
        {"HJD": [MJD[0], *[None] * 39], "JD": MJD + 2400000.5},
        {"Time": MJD % 1 * 24, "MJD": MJD},
        {"time": [text[11:] for text in DATES.iso], "mjd": MJD},
        {"Date": [text[:10] for text in DATES.iso], "UT": [text[11:] for text in DATES.iso]},
        {"Date": [text[:10].replace("-", "/") for text in DATES.iso], "Time": MJD % 1 * 24},
        {"date": [f"{text[:10]}{f'{day % 1:.8f}'[1:]}" for text, day in zip(DATES.iso, MJD, strict=True)]},
        {"date": [int(text[:10].replace("-", "")) for text in DATES.iso] + MJD % 1},
        {"timestamp": DATES.unix},
        {"time": DATES.unix * 1000},
        {"year": DATES.decimalyear},
        {"MJD-58000": MJD - 58000},
        {"J.D. - 2,400,000": MJD + 0.5},
        {"time (hours since MJD 59000)": (MJD - 59000) * 24},
        {"mjd_mid": MJD, "mjd_start": MJD - 0.01},
        {"time": DATES},
        {"Year": DATES.ymdhms["year"], "Month": DATES.ymdhms["month"], "Day": DATES.ymdhms["day"] + MJD % 1},
    ],
    ids=" ".join,
)
def test_times_become_mjd_however_they_are_written(columns):
    np.testing.assert_allclose(cs.read(columns | STAR).time, MJD, rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "per_day"), [("time (hours)", 24), ("time_minutes", 1440), ("t [ks]", 86.4)]
)
def test_a_unit_of_time_applies(name, per_day):
    np.testing.assert_allclose(cs.read({name: (MJD - 59000) * per_day} | STAR).time, MJD - 59000)


def test_rows_and_astropy_s_own_types_are_tables():
    rows = pl.DataFrame({"mjd": MJD} | STAR).to_dicts()
    times = pl.DataFrame(STAR).to_pandas().assign(time=list(DATES))
    for source in (rows, times):
        np.testing.assert_array_equal(cs.read(source).time, MJD)
    assert cs.read({"t": MJD, "flux": MAG * u.mJy, "err": MAG * u.mJy}).photometry.zero_point == 16.4


@pytest.mark.parametrize(
    ("value", "error", "band"),
    [
        ("Vmag", "e_Vmag", "V"),
        ("g", "g_err", "g"),
        ("V", "err", "V"),
        ("mag_r", "magerr_r", "r"),
        ("MAG_AUTO", "MAGERR_AUTO", "unknown"),
    ],
)
def test_a_value_s_name_gives_its_error_and_its_band(value, error, band):
    curves = cs.read({"mjd": MJD, "ra_err": MAG, value: MAG, error: STAR["mag_err"]})
    assert (curves.bands, curves.value.tolist(), set(curves.error)) == ((band,), MAG.tolist(), {0.02})


def test_a_wide_table_keeps_cases_apart_and_its_gaps_are_not_dropped_rows():
    table = {"mjd": [1, 2], "R": [15, None], "e_R": [0.1, None], "r": ["16.5", ">20"], "e_r": [0.2, None]}
    curves = cs.read(table)
    assert [row[2:] for row in curves.to_frame().rows()] == [("r", 16.5, 0.2), ("R", 15, 0.1)]
    assert (curves.limits.value.tolist(), curves.dropped) == ([20], {})


def test_each_of_several_bare_errors_belongs_to_the_column_before_it(saved):
    assert cs.read(saved("mjd,B,err,V,err\n1,15.5,0.1,14.5,0.2\n")).error.tolist() == [0.1, 0.2]
    with pytest.raises(cs.InputError, match="two columns are called 'Vmag'"):
        cs.read(saved("mjd,Vmag,Vmag\n1,15.5,14.5\n"))


def test_relative_brightnesses_are_no_differences():
    parts = cs.read({"t": [1, 2], "flux (ppm)": [-500, 500], "flux_err": [10, 10]})
    assert (parts.value.tolist(), parts.photometry.difference) == ([0.9995, 1.0005], False)
    assert cs.read({"t": [1, 2], "mag (mmag)": [-130, 70], "err": [5, 5]}).error.tolist() == [0.005] * 2


def test_a_telescope_or_a_row_number_is_no_id():
    assert len(cs.read({"mjd": MJD, "source": ["Las Cumbres", "TNT"] * 20} | STAR)) == 1
    assert len(cs.read({"mjd": MJD, "name": ["P48", "LCO"] * 20} | STAR)) == 1
    assert len(cs.read({"mjd": MJD, "id": np.arange(40)} | STAR)) == 1
    assert len(cs.read({"mjd": MJD, "source": ["ZTF18abc", "SN1999M"] * 20} | STAR)) == 2
    assert len(cs.read({"mjd": [59000.1] * 40, "id": np.arange(40)} | STAR)) == 40


@pytest.mark.parametrize(
    ("columns", "advice", "objects", "kind"),
    [
        ({"source": ["Vega", "Mira"] * 20} | STAR, 0, 2, "magnitude"),
        ({"source": ["Konkoly", "Ondrejov"] * 20} | STAR, 1, 1, "magnitude"),
        ({"id": np.arange(40) ** 2} | STAR, 0, 1, "magnitude"),
        ({"mag": MAG * 100, "err": STAR["mag_err"]}, 0, 1, "flux"),
        ({"mag": MAG - 27, "err": STAR["mag_err"]}, 1, 1, "magnitude"),
        ({"mag": MAG, "sky_sigma": MAG}, 1, 1, "magnitude"),
    ],
)
def test_the_advice_of_a_refusal_gives_the_right_reading(columns, advice, objects, kind):
    with pytest.raises(cs.InputError) as refusal:
        cs.read({"mjd": MJD} | columns)
    role, name = re.findall(r"--column (\w+)=(\w+)", str(refusal.value))[advice]
    curves = cs.read({"mjd": MJD} | columns, columns={role: name})
    assert (len(curves), curves.photometry.kind, len(curves.time)) == (objects, kind, 40)


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ({"Date": ["2020-05-31"], "UT": ["2230"]}, "time of day"),
        ({"Date": ["01/02/2024"]}, "like 2024-01-31"),
        ({"Date": [45000.5]}, "spreadsheet"),
        ({"time (orbits)": [1]}, "none of time"),
    ],
)
def test_times_that_cannot_be_understood_are_refused(times, cause):
    with pytest.raises(cs.InputError, match=cause):
        cs.read(times | {"mag": [15], "err": [0.1]})


def test_errors_that_are_mostly_zero_are_refused_and_can_be_estimated():
    table = {"mjd": np.arange(150) * 1.01, "mag": RANDOM.normal(15, 0.1, 150), "err": [0.1] + [0] * 149}
    with pytest.raises(cs.InputError, match="--column mag_err=none"):
        cs.read(table)
    assert cs.read(table, columns={"mag_err": "none"}).error == pytest.approx(0.1, rel=0.3)


def test_bare_numbers_near_one_are_asked_about(saved):
    path = saved("1 0.9 0.01\n2 1.1 0.01\n", "star.dat")
    with pytest.raises(cs.InputError, match="--column flux=2 or --column mag=2"):
        cs.read(path)
    for role, kind in (("flux", "flux"), ("mag", "magnitude")):
        curves = cs.read(path, columns={role: "2"})
        assert (curves.photometry.kind, curves.time[0], curves.value[0], curves.error[0]) == (
            kind,
            1,
            0.9,
            0.01,
        )


def test_the_account_names_each_role_and_what_was_not_used(saved, command, caplog):
    path = saved("star,HJD,mag,err,quality,airmass\na,2459000.5,15,0.1,4,1\na,2459001.5,15,0.1,0,1\n")
    with caplog.at_level(logging.INFO, "curvesift"):
        (line,) = cs.read(path).account
    assert "total magnitudes; object_id from star; time from HJD (JD, heliocentric)" in line
    assert line.endswith("Not used: quality, airmass.")
    assert "may matter: quality" in caplog.text and "airmass" not in caplog.text
    assert cs.read(path, columns={"bad": "quality"}).dropped == {"bad quality flag": 1}
    assert "airmass" in command("convert", path, "-o", path.with_name("out.csv"))[2]


def test_what_one_file_holds_does_not_decide_how_another_is_read(saved):
    saved("hjd,mjd,mag,err\n" + "".join(f"{day}.6,{day}.5,15,0.1\n" for day in range(59000, 59200)), "a.csv")
    curves = cs.read(saved("hjd,mjd,mag,err\n,59000.5,15,0.1\n", "b.csv").parent)
    assert (curves.sizes.tolist(), curves.time[[0, -1]].tolist()) == ([200, 1], [59000.6, 59000.5])


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["a/lc.csv", "b/lc.csv"], ["a", "b"]),
        (["V/star.csv", "I/star.csv"], ["star"]),
        (["a/V/lc.csv", "a/I/lc.csv", "b/V/lc.csv"], ["a", "b"]),
        (["a/1.csv", "a/2.csv", "b/1.csv", "b/2.csv"], ["a/1", "a/2", "b/1", "b/2"]),
        (["star.B.mjd", "star.R.mjd"], ["star"]),
    ],
)
def test_files_of_one_name_are_one_object_only_if_their_folders_are_bands(saved, tmp_path, names, ids):
    for name in names:
        saved("mjd,mag,err\n1,15,0.1\n", f"in/{name}")
    for source in (tmp_path / "in", shutil.make_archive(tmp_path / "all", "zip", tmp_path / "in")):
        curves = cs.read(source)
        assert (curves.ids.to_list(), len(curves.time)) == (ids, len(names))
