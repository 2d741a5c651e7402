"""The surveys' own files, against counts that were made of them independently, and small made-up ones."""

import io
import json

import fastavro
import numpy as np
import polars as pl
import pytest
from astropy.io import fits
from astropy.table import Table

import curvesift as cs
from curvesift.io.assemble.crossmatch import match_stars
from curvesift.io.write import write_curves

# Objects, rows before cleaning, and bands.
SERVED = {
    "alerce/ZTF17aabopdz_dr_light_curve.json": (1, 5245, "g r i"),
    "alerce/ZTF17aabopdz_lightcurve.json": (1, 1999 + 2917, "g r"),
    "alerce/*.csv": (1, 208 + 232, "g r"),
    "asassn": (1, 3842, "g V"),
    "atlas": (1, 3100, "c Halpha o"),
    "crts": (1, 290, "V_CSS"),
    "eros2": (1, 2 * 657, "B_E R_E"),
    "gaia/g16ams-gaia.csv": (1, 158, "G"),
    "gaia/gaia_epoch.ecsv": (3, 3 * 62, "BP G RP"),
    "hats/lightcurve.parquet": (5, 81, "r"),
    "hats/small_sky_order1_nested_sources": (131, 17161, "u g r i z y"),
    "irsa_ztf/18aaaawyw-zg1.csv": (1, 301, "g"),
    "irsa_ztf/lc_203230.44+435741.9_g.tbl": (1, 333, "g"),
    "ogle/OGLE-BLG-LPV-232406.tar": (1, 102, "V I"),
    "ogle/OGLE-LMC-CEP-0002.dat": (1, 426, "unknown"),
    "rubin_dp1_MOCK": (1, 25, "z"),
    "snana/DES-SN5YR_Foundation_HEAD.FITS.gz": (185, 6010, "g r i z"),
    "snana/DES-SN5YR_Foundation_PHOT.FITS.gz": (185, 6010, "g r i z"),
    "snana/*.gz": (185, 6010, "g r i z"),
    "snana/Foundation_DR1_2016W.txt": (1, 29, "g r i z"),
    "tess_kepler": (1, 20076, "TESS"),
    "ztf_avro": (1, 29, "g r"),
    "ztf_dr_parquet/ztf_001518_zg_c01_q2_dr19.parquet": (6122, 33269, "g"),
    "ztf_dr_parquet/ztf_001518_zr_c01_q2_dr19.parquet": (9513, 49836, "r"),
    "ztf_forced": (1, 683, "g r"),
}


@pytest.mark.parametrize("name", SERVED)
def test_a_served_file_reads_with_its_true_counts_and_survives_converting(data, name, tmp_path, assert_same):
    curves = cs.read(data / "formats" / name)
    rows = len(curves.time) + len(curves.limits or ()) + sum(curves.dropped.values())
    assert (len(curves), rows, " ".join(curves.bands)) == SERVED[name]
    assert curves.time.min() > 48_000 and curves.time.max() < 62_000
    assert 8 < np.median(curves.as_magnitudes().value) < 22
    write_curves(curves, tmp_path / "curves.csv")
    assert_same(cs.read(tmp_path / "curves.csv"), curves.take(np.flatnonzero(curves.counts.any(axis=1))))


@pytest.mark.parametrize(
    "name",
    [name for name in SERVED if name.endswith((".json", ".tbl", ".parquet", ".txt"))]
    + ["tess_kepler", "ztf_avro"],
)
def test_a_served_file_that_is_cut_off_is_refused(data, name, saved):
    path = data / "formats" / name
    whole = (next(path.iterdir()) if path.is_dir() else path).read_bytes()
    with pytest.raises(cs.InputError, match="again"):
        cs.read(saved(whole[: len(whole) // 2], "cut"))


def test_files_without_measurements_or_errors_say_so(data, caplog):
    with pytest.raises(cs.InputError, match=r"no measurements \(232 upper limit\)"):
        cs.read(data / "formats/alerce/non_detections.csv")
    cs.read(data / "formats/gaia/g16ams-gaia.csv")
    assert "holds no errors" in caplog.text


def test_three_surveys_of_one_star_agree_on_its_eclipses(data):
    phases = []
    for name in ("irsa_ztf/18aaaawyw-zg1.csv", "atlas", "asassn"):
        curves = cs.read(data / "formats" / name).as_magnitudes()
        band = curves.with_bands([curves.bands[curves.counts.argmax()]], [0])
        depth = band.value - np.median(band.value)
        phase = (band.time - 58000) % 15.97052
        phases.append(np.median(phase[(depth > 0.25) & (depth < 1) & (band.error < 0.03) & (phase < 8)]))
    assert np.ptp(phases) < 0.2


def test_data_release_bands_join_as_astropy_matches_them(data):
    from astropy.coordinates import SkyCoord

    g, r = (pl.read_parquet(path) for path in sorted((data / "formats/ztf_dr_parquet").iterdir()))
    sky = [SkyCoord(t["objra", "objdec"].to_numpy().astype(float), unit="deg") for t in (g, r)]
    nearest, distance, _ = sky[0].match_to_catalog_sky(sky[1])
    matches = pl.DataFrame({"g": g["objectid"], "r": r["objectid"].gather(nearest), "apart": distance.arcsec})
    pairs = {
        f"{a} {b}" for a, b, apart in matches.sort("apart").unique("r", keep="first").rows() if apart <= 1
    }
    originals = cs.read(data / "formats/ztf_dr_parquet").metadata["original_ids"]
    assert {ids for ids in originals if " " in ids} == pairs
    assert len(originals) == len(g) + len(r) - len(pairs)


def test_both_forms_of_plasticc_metadata_read_alike(data):
    rows = pl.read_csv(data / "plasticc/training_set.csv.gz", n_rows=20_000)
    kaggle, zenodo = (
        cs.read(rows, metadata=data / "plasticc" / name)
        for name in ("training_set_metadata.csv", "plasticc_train_metadata.csv")
    )
    assert kaggle.bands == tuple("ugrizy") and kaggle.photometry.zero_point == 27.5
    for name in ("redshift", "redshift_err", "distmod", "mwebv", "ra", "dec", "ddf", "hostgal_specz"):
        np.testing.assert_allclose(kaggle.metadata_values(name), zenodo.metadata_values(name), atol=1e-3)
    assert np.isnan(zenodo.metadata_values("distmod")).any()


IRSA = pl.DataFrame(
    {
        "oid": [686103400067717, 686203400067718, 686103400067719, 686103400067717],
        "hjd": [2458000.5, 2458001.5, 2458002.5, 2458003.5],
        "mag": 15.0,
        "magerr": 0.1,
        "catflags": [0, 4, 0, 32768],
        "filtercode": ["zg", "zr", "zg", "zg"],
        "ra": [359.99995, 0.00005, 359.9998, 359.99995],
        "dec": 10.0,
    }
)


@pytest.mark.parametrize("kind", ["ascii.csv", "ascii.ipac", "votable", "fits", "ascii.ecsv"])
def test_irsa_in_any_container_joins_bands_but_not_neighbours(kind, tmp_path):
    Table(IRSA.to_dict(as_series=False)).write(tmp_path / "answer", format=kind)
    curves = cs.read(tmp_path / "answer")
    assert curves.metadata["original_ids"].to_list() == ["686103400067717 686203400067718", "686103400067719"]
    assert (curves.time.tolist(), curves.dropped) == ([58000, 58001, 58002], {"bad quality flag": 1})
    assert len(cs.read(tmp_path / "answer", columns={"object_id": "oid"})) == 3


def test_a_label_may_name_any_of_a_stars_ids():
    assert match_stars(cs.read(IRSA), pl.Series([5, 686203400067718])).tolist() == [1, -1]


def test_an_alert_is_signed_difference_flux_whose_reference_can_be_added_back(saved):
    point = {
        "jd": 2458000.5,
        "fid": 1,
        "magpsf": 17.5,
        "sigmapsf": 0.1,
        "isdiffpos": "t",
        "magnr": 15.0,
        "distnr": 0.2,
        "diffmaglim": 19.0,
    }
    earlier = [
        point | {"jd": 2457999.5, "isdiffpos": "f"},
        dict.fromkeys(point) | {"jd": 2457998.5, "fid": 2, "diffmaglim": 20.0},
    ]
    alert = {"objectId": "ZTF18aaaaaaa", "candidate": point, "prv_candidates": earlier}
    kinds = {float: "double", int: "int", str: "string"}
    fields = [{"name": name, "type": ["null", kinds[type(value)]]} for name, value in point.items()]
    parts = {
        "objectId": "string",
        "candidate": {"type": "record", "name": "p", "fields": fields},
        "prv_candidates": {"type": "array", "items": "p"},
    }
    schema = {
        "type": "record",
        "name": "alert",
        "fields": [{"name": name, "type": kind} for name, kind in parts.items()],
    }
    fastavro.writer(packed := io.BytesIO(), schema, [alert])
    for content in (packed.getvalue(), json.dumps(alert)):
        curves = cs.read(saved(content, "alert"))
        assert (curves.ids[0], curves.photometry.difference, curves.dropped) == ("ZTF18aaaaaaa", True, {})
        np.testing.assert_allclose(curves.limits.value, [1e3])
        np.testing.assert_allclose(curves.value, [-1e4, 1e4])
        np.testing.assert_allclose(curves.as_magnitudes().value, 15 - 2.5 * np.log10([0.9, 1.1]))


def test_a_model_of_total_brightness_takes_alerts(stars, star_model):
    rows = stars.curves.slice(0, 3).to_frame()
    difference = 10 ** (-0.4 * pl.col("mag")) - 10 ** (-0.4 * 17)
    alerts = rows.select(
        "object_id",
        mjd="time",
        fid=pl.col("band").replace_strict({"g": 1, "r": 2}),
        magpsf=-2.5 * difference.abs().log10(),
        sigmapsf=pl.col("mag_err") * 10 ** (-0.4 * pl.col("mag")) / difference.abs(),
        isdiffpos=difference.sign(),
        magnr=17.0,
        distnr=0.1,
    )
    assert star_model.classify(alerts)["class"].equals(star_model.classify(rows)["class"])


def test_rubin_sources_are_in_nanojanskys():
    rows = pl.DataFrame(
        {
            "objectId": 5,
            "midpointMjdTai": [1.0, 2.0],
            "band": "g",
            "psfFlux": 1e4,
            "psfFluxErr": 1.0,
            "psfDiffFlux": -5.0,
            "psfDiffFluxErr": 2.0,
            "invalidPsfFlag": [False, True],
        }
    )
    total, on_difference = cs.read(rows), rows.rename({"objectId": "diaObjectId"})
    assert (total.value.tolist(), total.photometry.zero_point, total.photometry.difference) == (
        [1e4],
        31.4,
        False,
    )
    difference = cs.read(on_difference)
    assert (difference.value[0], difference.error[0], difference.photometry.difference) == (-5, 2, True)
    assert cs.read(on_difference, columns={"flux": "psfFlux"}).photometry == total.photometry


def test_kepler_keeps_harmless_flags(tmp_path):
    columns = {
        "TIME": [100.0, 101, 102],
        "PDCSAP_FLUX": [1.74e5] * 3,
        "PDCSAP_FLUX_ERR": [1.0] * 3,
        "SAP_QUALITY": [0, 128, 2],
    }
    table = fits.table_to_hdu(Table(columns, meta={"BJDREFI": 2454833, "BJDREFF": 0.0}))
    primary = fits.PrimaryHDU(header=fits.Header({"TELESCOP": "Kepler", "KEPLERID": 42}))
    fits.HDUList([primary, table]).writeto(tmp_path / "kplr.fits")
    curves = cs.read(tmp_path / "kplr.fits")
    assert (curves.ids[0], curves.bands, curves.time.tolist()) == (42, ("Kepler",), [54932.5, 54933.5])
    np.testing.assert_allclose(curves.as_magnitudes().value, 12, atol=0.01)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "source_id,band,time,mag,flux,flux_error,rejected_by_photometry,rejected_by_variability\n"
            "7,G,1000.5,12,100,1,false,false\n7,G,1001.5,12,100,1,false,true\n",
            (7, 56197.5, "G", 12, 0.010857),
        ),
        (
            "asas_sn_id,jd,flux,flux_err,mag,mag_err,limit,quality,camera,phot_filter\n"
            "7,2458000.5,9,1,14,0.1,17,G,bq,g\n7,2458001.5,9,1,14,0.1,17,B,bq,g\n",
            (7, 58000, "g", 14, 0.1),
        ),
    ],
    ids=["Gaia by point", "Sky Patrol 2"],
)
def test_other_layouts_of_the_same_surveys(saved, text, expected):
    assert cs.read(saved(text)).to_frame().rows() == [pytest.approx(expected, abs=1e-6)]


def test_the_rubin_mock_has_all_its_bands_without_the_flag_for_no_template(data):
    # Its flags are scrambled, and this one is set on nearly every row.
    table = pl.read_parquet(data / "formats/rubin_dp1_MOCK/data_thumbnail.parquet")
    forced = table["diaObjectForcedSource"].struct.unnest().drop("diff_PixelFlags_nodataCenter")
    curves = cs.read(table.with_columns(forced.to_struct("diaObjectForcedSource")))
    assert (len(curves.time) + sum(curves.dropped.values()), curves.bands) == (25, ("r", "z", "y"))
