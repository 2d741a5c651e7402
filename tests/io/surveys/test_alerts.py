"""Simulated alerts in the layouts of the brokers."""

import io
import json

import fastavro
import numpy as np
import polars as pl
import pytest

import curvesift as cs
from curvesift.io.files.rubin_packets import packet_schema


def candidate(day, mag=None, sign="t"):
    seen = {"magpsf": mag, "sigmapsf": 0.125, "isdiffpos": sign, "magnr": 15.0, "distnr": 0.25}
    return {"jd": 2460000.5 + day, "fid": 1, "diffmaglim": 20.0} | (seen if mag else dict.fromkeys(seen))


def forced(day):
    return {
        "jd": 2460000.5 + day,
        "fid": 1,
        "forcediffimflux": 5.0,
        "forcediffimfluxunc": 2.0,
        "magzpsci": 25.0,
    }


NAME = "ZTF24aaaaaaa"
HISTORY = [candidate(0), candidate(1), candidate(2, 20.0, "f")]
ALERTS = [
    {"objectId": NAME, "candidate": HISTORY[2], "prv_candidates": HISTORY[:2], "fp_hists": None},
    {"objectId": NAME, "candidate": candidate(3, 17.5), "prv_candidates": HISTORY, "fp_hists": [forced(1)]},
]


def test_the_same_ztf_alerts_give_the_same_curve_in_every_container(saved, tmp_path, assert_same):
    points = [*HISTORY, candidate(3, 17.5)]
    pl.DataFrame(ALERTS).write_parquet(tmp_path / "fink.parquet")
    rest = [
        {f"i:{name}": value for name, value in (row | {"objectId": NAME}).items()}
        for row in [*points, forced(1)]
    ]
    lasair = {"objectId": NAME, "candidates": points, "forcedphot": [forced(1) | {"objectid": NAME}]}
    expected = cs.read(ALERTS)
    np.testing.assert_allclose([*expected.limits.value, *expected.value], [1000, 50, -1000, 10_000])
    for source in (
        tmp_path / "fink.parquet",
        saved(json.dumps(rest), "a.json"),
        saved(json.dumps(lasair), "b.json"),
    ):
        assert_same(cs.read(source), expected)


def test_a_reference_is_absent_or_unknown_but_never_assumed():
    far = cs.read([candidate(1, 17.5) | {"distnr": 5.0}])
    assert far.as_total().value.tolist() == far.value.tolist() and not far.as_total().photometry.difference
    unstated = cs.read([{"jd": 2460000.5, "fid": 1, "magpsf": 18, "sigmapsf": 0.1, "isdiffpos": "t"}])
    assert unstated.as_total().photometry.difference


def source(day, **changes):
    point = {"diaObjectId": 7, "midpointMjdTai": 61000.0 + day, "band": "r", "ra": 1.0, "dec": 2.0}
    return point | {"psfFlux": 500.0, "psfFluxErr": 50.0, "scienceFlux": 1500.0} | changes


@pytest.mark.parametrize("number", [1000, 1101])
def test_a_rubin_packet_reads_as_the_alert_that_it_holds(saved, assert_same, number):
    alert = {
        "diaSource": source(2),
        "prvDiaSources": [source(1)],
        "prvDiaForcedSources": [source(0), source(1)],
    }
    schema = packet_schema(number)
    kinds = {field["name"]: field["type"] for field in schema["fields"]}

    def filled(point, record):
        return {field["name"]: None if "null" in field["type"] else 0 for field in record["fields"]} | point

    packet = {
        "diaSource": filled(alert["diaSource"], kinds["diaSource"]),
        "prvDiaSources": [filled(source(1), kinds["diaSource"])],
        "prvDiaForcedSources": [
            filled(source(day), kinds["prvDiaForcedSources"][1]["items"]) for day in (0, 1)
        ],
    }
    fastavro.schemaless_writer(body := io.BytesIO(), schema, filled(packet, schema))
    curves = cs.read(saved(number.to_bytes(5, "big") + body.getvalue(), "alert.avro"))
    assert_same(curves, cs.read(alert))
    assert (curves.as_total().value.round().tolist(), curves.dropped) == ([1500] * 3, {"repeated": 1})
    with pytest.raises(cs.InputError, match="schema 1999"):
        cs.read(saved((1999).to_bytes(5, "big") + body.getvalue(), "alert.avro"))


def test_asteroids_are_apart():
    alerts = [{"diaSource": source(0, diaObjectId=0, ssObjectId=number)} for number in (11, 12)]
    assert cs.read([*alerts, {"diaSource": source(0, ssObjectId=0)}]).ids.to_list() == [7, 11, 12]


@pytest.mark.parametrize(
    ("text", "zero_point", "limits"),
    [
        ("midpointMjdTai,band,psfFlux,psfFluxErr\n61000,r,5,1", 31.4, 0),
        ("oid,measurement_id,mjd,band,psfFlux,psfFluxErr\n7,8,61000,2,5,1", 31.4, 0),
        ("diaObjectId,midPointTai,filterName,psFlux,psFluxErr,diaNoise\n7,1,r,5,1,\n7,2,r,,,1", 31.4, 1),
        ("alert_id,ant_mjd,ant_passband,ant_mag,ant_magerr,ant_maglim\na,1,R,18,0.1,20\nb,2,R,,,20", 27.5, 1),
        ("filter,mjd,flux,zp,magsys,fluxerr\nztfr,1,50,23.9,ab,5\nztfr,2,,23.9,ab,5", 23.9, 1),
        ("MJD,filter,unforced_mag,unforced_mag_status\n1,r,18,negative\n2,r,20,limit", 27.5, 1),
    ],
    ids=["Rubin", "ALeRCE", "ELAsTiCC", "ANTARES", "SkyPortal", "Lasair"],
)
def test_brokers_tables_are_difference_fluxes(saved, text, zero_point, limits):
    curves = cs.read(saved(text))
    assert (curves.bands, len(curves.time), len(curves.limits or ())) == (("r",), 1, limits)
    assert curves.photometry == cs.Photometry("flux", zero_point, True, "topocentric")
