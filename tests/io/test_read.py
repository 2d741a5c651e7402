import multiprocessing
import subprocess
import sys
import zipfile

import astropy.units as u
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from astropy.coordinates import EarthLocation, SkyCoord
from astropy.table import MaskedColumn, QTable
from astropy.time import Time
from astropy.utils import iers

import curvesift as cs
from curvesift.io.columns.ids import match
from curvesift.io.columns.times import to_heliocentric
from curvesift.io.read import read_input
from curvesift.io.write import write_curves

STAR = "mjd,band,mag,magerr\n1,g,15,0.1\n2,g,16,0.1\n"


def test_frames_and_row_orders_give_the_same_curves(stars, assert_same):
    frame = stars.curves.to_frame()
    expected, shuffled = cs.read(frame), frame.sample(fraction=1, shuffle=True, seed=1)
    categories = shuffled.cast({"band": pl.Categorical})
    for source in (
        shuffled,
        categories.to_pandas(),
        shuffled.to_arrow(),
        categories.lazy(),
        [shuffled[:99], shuffled[99:]],
    ):
        assert_same(cs.read(source), expected)


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (["10", "9"], [9, 10]),
        (["010", "9"], ["010", "9"]),
        (["4649294066630237364", "4649294066630237365"], [4649294066630237364, 4649294066630237365]),
        (["9999999999999999999", "NA"], ["9999999999999999999", "NA"]),
        (["12.0", "13.0"], [12, 13]),
    ],
)
def test_ids_stay_exact(saved, ids, expected):
    path = saved("id,mjd,mag,err\n" + "".join(f"{name},1,15,0.1\n" for name in ids))
    assert cs.read(path).ids.to_list() == expected


def test_ids_match_as_text():
    assert match(pl.Series([7, 8, 9]), pl.Series(["9", "007", "8", "9"])).tolist() == [-1, 2, 0]


def test_columns_settle_what_names_do_not(saved):
    path = saved("star,HJD-2450000,when,V,sV\na,8000.5,3,15,0.1\n")
    curves = cs.read(path, columns={"mag": "V", "mag_err": "sV", "band": "V"})
    assert curves.to_frame().rows() == [("a", 58000.0, "V", 15.0, 0.1)]
    assert curves.photometry.time_frame == "heliocentric"
    assert cs.read(path, columns={"time": "when", "mag": "V", "mag_err": "0.3"}).to_frame().row(0)[1::3] == (
        3,
        0.3,
    )
    with pytest.raises(cs.InputError, match="no column 'tim'"):
        cs.read(path, columns={"time": "tim"})


@pytest.mark.parametrize(
    ("columns", "difference"),
    [({"flux": [5, 6]}, False), ({"flux": [5, -6]}, True), ({"flux": [5, 6], "detected": [0, 1]}, True)],
)
def test_a_plain_table_is_difference_photometry_by_its_flags_or_its_signs(columns, difference):
    curves = cs.read({"time": [1, 2], "flux_err": [1, 1], **columns}, zero_point=25)
    assert curves.photometry == cs.Photometry("flux", 25, difference)


def test_brightnesses_are_merged_at_one_zero_point_or_refused():
    magnitudes = {"id": [1], "time": [1], "mag": [23.9], "mag_err": [0.1]}
    fluxes = {"id": [1], "time": [2], "flux (nJy)": [1000], "flux_err (uJy)": [0.1]}
    merged = cs.read([magnitudes, fluxes])
    np.testing.assert_allclose(merged.as_magnitudes().value, 23.9)
    np.testing.assert_allclose(merged.error[1], 100)
    with pytest.raises(cs.InputError, match="--zero-point"):
        cs.read([magnitudes, {"time": [2], "flux": [3], "flux_err": [1]}])
    with pytest.raises(cs.InputError, match="difference photometry"):
        cs.read(
            [
                {"mjd": [1], "fluxcal": [1], "fluxcalerr": [1]},
                {"time": [1], "pdcsap_flux": [1], "pdcsap_flux_err": [1], "quality": [0]},
            ]
        )


def test_merged_time_frames_are_corrected_as_astropy_does(caplog):
    days, ra, dec = np.linspace(58000, 58300, 7), 107.7, 2.5
    sky = SkyCoord(ra, dec, unit="deg")
    with iers.conf.set_temp("auto_download", False):
        times = Time(days, format="mjd", location=EarthLocation.from_geocentric(0, 0, 0, "m"))
        at_sun = (times + times.light_travel_time(sky, "heliocentric")).mjd
        at_barycentre = (times.tdb + times.light_travel_time(sky)).mjd
    from_barycentre = to_heliocentric(at_barycentre, "barycentric", np.full(7, ra), np.full(7, dec))
    np.testing.assert_allclose(from_barycentre, at_sun, rtol=0, atol=0.2 / 86400)

    ground = pl.DataFrame({"mjd": days, "id": 1, "band": "g", "mag": 15, "err": 0.1})
    sun = ground.rename({"mjd": "hjd"}).with_columns(hjd=at_sun, band=pl.lit("r"))
    curves = cs.read([ground, sun.with_columns(ra=ra, dec=dec)])
    np.testing.assert_allclose(curves.time, np.tile(at_sun, 2), rtol=0, atol=1 / 86400)
    assert not caplog.text
    cs.read([ground, sun])
    assert "without a position" in caplog.text


def test_astropy_tables_bring_their_times_units_and_masks(tmp_path):
    table = QTable({"time": Time([2458000.5, 2458001.5, 2458002.5], format="jd"), "flux": [1, 2, 3] * u.mJy})
    table["flux_err"], table["band"] = [1, 1, 1] * u.mJy, MaskedColumn([b"g", b"g", b"r"], mask=[0, 0, 1])
    table.write(tmp_path / "star.ecsv")
    for source in (table, tmp_path / "star.ecsv"):
        curves = cs.read(source)
        assert (curves.time.tolist(), curves.photometry.zero_point, curves.dropped) == (
            [58000, 58001],
            16.4,
            {"no band": 1},
        )


def test_dates_become_mjd():
    text = pl.DataFrame({"date": ["2017-09-04T12:00:00"], "mag": 15, "err": 0.1})
    assert (
        cs.read(text).time[0]
        == cs.read(text.with_columns(pl.col("date").str.to_datetime())).time[0]
        == 58000.5
    )


@pytest.mark.parametrize("shape", ["lists", "struct of lists", "list of structs"])
def test_nested_tables_keep_objects_without_points(shape, tmp_path):
    lists = {
        "mjd": [[2.0, 1.0], [], None],
        "mag": [[15.0, 16.0], [], None],
        "magerr": [[0.1, 0.1], [], None],
        "source_id": [[5, 6], [], None],
    }
    points = [
        dict(zip(lists, row, strict=True))
        for row in zip(*(cells[0] for cells in lists.values()), strict=True)
    ]
    nested = {
        "lists": lists,
        "struct of lists": {
            "lc": pa.StructArray.from_arrays(list(map(pa.array, lists.values())), list(lists))
        },
        "list of structs": {"lc": [points, [], None]},
    }[shape]
    table = pa.table({"id": [1, 2, 3], "band": ["g"] * 3, "redshift": [0.1, 0.2, None], **nested})
    pq.write_table(table, tmp_path / "nested.parquet")
    for source in (tmp_path / "nested.parquet", pl.DataFrame(table)):
        curves = cs.read(source)
        assert (curves.counts.ravel().tolist(), curves.value.tolist(), curves.dropped) == (
            [2, 0, 0],
            [16, 15],
            {},
        )
        assert curves.metadata["redshift"].to_list() == [0.1, 0.2, None]


def test_a_folder_glob_archive_or_url_of_one_file_per_object(saved, tmp_path, caplog):
    for name in ("in/a.1.csv", "in/deep/007.csv", "in/README.md", "in/.hidden.csv"):
        saved(STAR, name)
    saved("# odd one\n" + STAR + "\n\n", "in/c.csv")
    saved("object_id,label\na.1,RRab\n", "in/labels.csv")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name in ("a.1", "007", "c"):
            archive.writestr(f"{name}.csv", STAR)
    for source in (
        tmp_path / "in",
        f"{tmp_path}/in/**/*.csv",
        tmp_path / "all.zip",
        (tmp_path / "in").as_uri(),
    ):
        curves = cs.read(source)
        assert (curves.ids.to_list(), curves.counts.ravel().tolist()) == (["007", "a.1", "c"], [2, 2, 2])
    assert "labels.csv" in caplog.text
    assert cs.read(tmp_path / "in", columns={"object_id": "folder"}).ids.to_list() == ["deep", "in"]
    saved(STAR.replace("16", "x"), "in/b.csv")
    with pytest.raises(cs.InputError, match=r"b\.csv: column 'mag' holds 'x'"):
        cs.read(tmp_path / "in")


def test_files_without_a_header_take_their_band_from_their_name_or_folder(saved, tmp_path):
    for name in ("I/OGLE-1.dat", "V/OGLE-1.dat", "other.V.dat"):
        saved(" 5000.5  15.1 0.01\n 5001.5  15.2 0.01\n", name)
    curves = cs.read(tmp_path)
    assert (curves.bands, curves.counts.tolist()) == (("V", "I"), [[2, 2], [2, 0]])
    assert curves.time[[0, -1]].tolist() == [55000, 5001.5]
    wide = saved("9 1 15 0.1\n9 2 16 0.1\n", "wide.txt")
    with pytest.raises(cs.InputError, match="no header"):
        cs.read(wide)
    assert cs.read(wide, columns={"time": "2", "mag": "3", "mag_err": "4"}).value.tolist() == [15, 16]


def test_a_table_of_features_is_told_from_photometry(saved):
    table = read_input(saved("Amplitude,object_id,epoch\n0.5,7,\n1,8,nan\n"))
    assert (table.columns, table["Amplitude"].to_list()) == (["object_id", "Amplitude", "epoch"], [0.5, 1])
    assert isinstance(read_input(saved(STAR)), cs.LightCurves)
    with pytest.raises(cs.InputError, match="no magnitude or flux column"):
        read_input(saved("id,mjd,V\n1,1,15\n1,2,16\n1,3,15\n"))


def _counts(arguments):
    return cs.read(arguments[0], metadata=arguments[1]).counts.tolist()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_reading_works_in_a_child_forked_after_polars_was_used(stars, tmp_path):
    frame = pl.concat([stars.curves.to_frame().with_columns(pl.col("object_id") + 100 * n) for n in range(8)])
    frame.write_csv(tmp_path / "large.csv")
    frame.write_parquet(tmp_path / "large.parquet")
    frame.select("object_id", redshift=0.1).unique().write_csv(tmp_path / "objects.csv")
    frame.group_by("object_id").agg(pl.all()).write_parquet(tmp_path / "nested.parquet")
    sources = [
        (source, tmp_path / "objects.csv")
        for source in (*tmp_path.glob("large.*"), tmp_path / "nested.parquet", frame.to_arrow())
    ]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(_counts, sources).get(60) == [_counts(sources[0])] * 4


def test_reading_a_plain_table_imports_no_heavy_library(stars, tmp_path):
    paths = [str(tmp_path / name) for name in ("a.csv", "a.parquet")]
    for path in paths:
        write_curves(stars.curves.take([*range(60)] * 4), path)
    script = "import sys, curvesift; curvesift.read(sys.argv[1:]); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script, *paths], capture_output=True, text=True, check=True
    )
    assert not {"astropy", "pandas", "fastavro", "sklearn"} & set(loaded.stdout.split())


@pytest.mark.parametrize(
    "columns",
    [
        {
            "id": ["a", "b", None],
            "time": ["1", "2", "3"],
            "band": ["g", "r", "g"],
            "mag": ["15", ">17", "16"],
        },
        {"id": ["a", "b"], "time": ["[1,2]", "[3]"], "band": ["[g,r]", "[g]"], "mag": ["[15,16]", "[17]"]},
    ],
    ids=["limits", "lists"],
)
def test_text_means_the_same_when_parquet_or_pandas_codes_it(tmp_path, columns):
    frame = pl.DataFrame(columns)
    frame.write_parquet(tmp_path / "a.parquet", row_group_size=1)
    expected = cs.read(frame)
    for source in (tmp_path / "a.parquet", frame.to_pandas().astype("category")):
        found = cs.read(source)
        assert (found.to_frame().rows(), found.dropped) == (expected.to_frame().rows(), expected.dropped)
