"""Rules that come from the surveys' own documents, on made-up rows in their layouts."""

import numpy as np
import polars as pl
import pytest
from astropy.io import fits
from astropy.table import Table

import curvesift as cs

TIMES = [60000.0, 60001.0, 60002.0]
RUBIN = {"midpointMjdTai": TIMES, "band": ["r"] * 3, "psfFlux": [900.0] * 3, "psfFluxErr": [9.0] * 3}
SNANA = "SNID: 1\n{}VARLIST: MJD BAND FLUXCAL FLUXCALERR ZEROPT\nOBS: 60000 g 5 1 30\nOBS: 60001 g 6 1 31\n"


@pytest.mark.parametrize(("line", "zero_point"), [("", 27.5), ("ZP_FLUXCAL: 31.40\n", 31.4)])
def test_snana_text_has_the_zero_point_that_it_states(tmp_path, line, zero_point):
    (tmp_path / "sn.dat").write_text(SNANA.format(line))
    curves = cs.read(tmp_path / "sn.dat")
    assert (curves.photometry.zero_point, curves.value.tolist()) == (zero_point, [5, 6])


@pytest.mark.parametrize("where", ["header", "column"])
def test_a_snana_pair_has_the_zero_point_that_it_states(tmp_path, where):
    head, primary = Table({"SNID": ["1"], "PTROBS_MIN": [1], "PTROBS_MAX": [3]}), fits.PrimaryHDU()
    if where == "header":
        primary.header["HIERARCH ZP_FLUXCAL"] = 31.4
    else:
        head["ZP_FLUXCAL"] = [31.4]
    fits.HDUList([primary, fits.table_to_hdu(head)]).writeto(tmp_path / "a_HEAD.FITS")
    points = {"MJD": TIMES, "BAND": ["g"] * 3, "FLUXCAL": [5.0] * 3, "FLUXCALERR": [1.0] * 3}
    Table(points).write(tmp_path / "a_PHOT.FITS", format="fits")
    assert cs.read(tmp_path).photometry.zero_point == 31.4


@pytest.mark.parametrize(("table", "difference"), [("diaSource", True), ("diaObjectForcedSource", False)])
def test_rubin_s_psf_flux_is_total_in_the_forced_table(table, difference):
    points = pl.DataFrame(RUBIN).to_dicts()
    assert cs.read(pl.DataFrame({"diaObjectId": [7], table: [points]})).photometry.difference == difference
    own_id = "diaSourceId" if difference else "forcedSourceOnDiaObjectId"
    flat = cs.read({"diaObjectId": [7] * 3, own_id: [1, 2, 3], **RUBIN})
    assert (flat.photometry.difference, flat.ids.to_list()) == (difference, [7])


def test_a_rubin_difference_without_a_template_is_dropped():
    flagged = {
        "psfDiffFlux": [1.0] * 3,
        "psfDiffFluxErr": [1.0] * 3,
        "diff_PixelFlags_nodataCenter": [0, 1, 0],
    }
    assert cs.read({"diaObjectId": [7] * 3, **RUBIN, **flagged}).dropped == {"bad quality flag": 1}


def test_asas_sn_is_known_without_its_camera_column(tmp_path):
    rows = [f"{2460000 + day},20,1,13.1,0.01,17,1.5,g,{quality}" for day, quality in enumerate("GBG")]
    header = "JD,Flux,Flux Error,Mag,Mag Error,Limit,FWHM,Filter,Quality"
    (tmp_path / "star.csv").write_text("\n".join([header, *rows]))
    assert cs.read(tmp_path / "star.csv").dropped == {"bad quality flag": 1}


def test_atlas_keeps_no_false_eclipse_of_a_bright_star(data):
    curves = cs.read(data / "formats/atlas")
    assert curves.value.min() > 0.2 * np.median(curves.value)


@pytest.mark.parametrize("difference", [True, False])
def test_the_user_can_say_whether_flux_is_difference_or_total(difference):
    table = {"time": TIMES, "band": ["r"] * 3, "flux": [1, -9 * (not difference), 1], "flux_err": [1] * 3}
    assert cs.read(table).photometry.difference != difference
    assert cs.read(table, difference=difference).photometry.difference == difference
