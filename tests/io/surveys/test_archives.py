"""Made-up rows in the layouts of archives and of astronomers' own programs."""

import json
import zipfile

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table
from astropy.time import Time

import curvesift as cs

AAVSO = "2459000.5,12.5,0.1,,V,ABC,,,,,,No,,G,,,,RR Lyr\n2459001.5,12,0.1,,V,ABC,,,,,,No,,T,,,,RR_LYR\n"
CATALOGUE = [{"time": "59000", "band": "V", "magnitude": "12.5", "e_magnitude": "0.1", "source": "1,2"}]
# Each has one good point, at MJD 59000: its object, band, value and error.
TEXTS = {
    "AAVSO without a header": (AAVSO, "RR LYR", "V", 12.5, 0.1),
    "AAVSO": (
        "JD,Magnitude,Uncertainty,Band,Observer Code,Validation Flag,HJD,Star Name\n"
        "2459000.5,12.5,0.1,SG,ABC,Z,,RR Lyr\n2459001.5,<15,,SG,ABC,Z,2459001.5,RR_LYR\n",
        *("RR LYR", "g", 12.5, 0.1),
    ),
    "VizieR": (
        "#RESOURCE=yCat\n\nName;HJD;Vmag;e_Vmag\n ;d;mag;mmag\n----;-----;---;---\nV 1;2459000.5;12.5;100\n",
        *("V 1", "V", 12.5, 0.1),
    ),
    "fixed width": (
        "  MJD  mag dmag filter      source\n----- ---- ---- ------ -----------\n"
        "59000 12.5  0.1      V Las Cumbres\n",
        *("star", "V", 12.5, 0.1),
    ),
    "ASAS-3": (
        "#ndata= 3\n# HJD MAG_2 MAG_0 MER_2 MER_0 GRADE\n9000.5 12.5 13 0.1 0.2 A\n"
        "9001.5 29.999 13 0.1 0.2 B\n"
        "9002.5 12 13 0.1 0.2 D\n",
        *("star", "V", 12.5, 0.1),
    ),
    "ASAS-SN": ("jd,flux,mag,mag_err,limit,fwhm,cam\n2459000.5,9,12.5,0.1,17,1,bF\n", "star", "g", 12.5, 0.1),
    "ATLAS": (
        "OBS MJD RA Dec m dfitmag\n02a59000o0001c 59000 1 2 12.5 0.1\n02a59001o0001o 59001\n",
        *("star", "c", 12.5, 0.1),
    ),
    "NEOWISE": ("mjd,w1mpro,w1sigmpro,w2mpro,w2sigmpro\n59000,12.5,0.1,14,\n", "star", "W1", 12.5, 0.1),
    "Pan-STARRS": ("objID,filterID,obsTime,psfFlux,psfFluxErr\n7,5,59000,0.5,0.1\n", 7, "y", 0.5, 0.1),
    "Open Supernova Catalog": (json.dumps({"SN1": {"photometry": CATALOGUE}}), "SN1", "V", 12.5, 0.1),
    "SALT2": (
        "@SN 03D1\n@Redshift 0.3\n#Date :\n#Flux :\n#Fluxerr :\n#ZP :\n#Filter :\n#MagSys :\n#end\n"
        "59000 5 1 27 MEGACAMPSF::g AB_B12\n",
        *("03D1", "g", 5, 1),
    ),
    "names over values": ("name z\nSN1 0.1\ntime flux flux_err band\n59000 5 1 Swope_B\n", "SN1", "B", 5, 1),
    "SNANA": (
        "SURVEY: YSE\nSNID: 7\nVARLIST: MJD FLT FLUXCAL FLUXCALERR NITE\n"
        "OBS: 59000 Y 5 1\nOBS: 59001 Y 0 1E8\n",
        *(7, "r", 5, 1),
    ),
    "AstroImageJ": (
        "Label\tJD_UTC\tBJD_TDB\trel_flux_T1\trel_flux_C2\trel_flux_err_T1\n"
        "a.fit\t2459000.49\t2459000.5\t5\t6\t1\n",
        *("star", "unknown", 5, 1),
    ),
    "lightkurve": (
        "time,flux,flux_err,quality,pdcsap_flux,pdcsap_flux_err\n2000.5,1,0.1,0,900,9\n2001,1,0.1,8,900,9\n",
        *("star", "TESS", 1, 0.1),
    ),
    "K2SFF": ("BJD - 2454833, Corrected Flux\n4167.5, 1.0,\n", "star", "Kepler", 1, 0.0921034),
    "Gaia": (
        "source_id,g_transit_time,g_transit_flux,g_transit_flux_error,g_transit_mag,rejected_by_photometry\n"
        "7,3803,100,1,12.5,false\n7,3804,100,1,12,true\n",
        *(7, "G", 12.5, 0.01085736),
    ),
}


@pytest.mark.parametrize("name", TEXTS)
def test_an_archive_s_text_gives_its_one_good_point(saved, name):
    text, star, *point = TEXTS[name]
    assert cs.read(saved(text, "star.txt")).to_frame().rows() == [pytest.approx((star, 59000, *point))]


@pytest.mark.parametrize(
    ("columns", "keywords"),
    [
        ({"TIME": [2000.5, 2001], "RAW_FLUX": [9, 9], "CORR_FLUX": [5, 6], "QUALITY": [0, 1]}, {}),
        ({"time": [2000.5, 2001], "aperture_flux": [5, 6], "TESS_flags": [0, 0], "TGLC_flags": [0, 1]}, {}),
        (
            {"TMID_BJD": [2459000.5, 1], "IRM2": [9, 9], "PCA2": [5, 6], "IRE2": [1, 1], "IRQ2": ["G", "X"]},
            {},
        ),
        ({"T": [4167.5, 4168], "FRAW": [9, 9], "FCOR": [5, 6], "MOVING": [0, 1]}, {"BJDREFI": 2454833}),
        ({"TIME": [1.0], "FLUX": [5]}, {"JDREF": 2458999.5, "TIMEUNIT": "d"}),
        ({"TIME": [86_400.0], "RATE_FLUX": [5]}, {"MJDREFI": 58999, "MJDREFF": 0.0}),
    ],
    ids=["eleanor", "TGLC", "CDIPS", "K2SFF", "JDREF", "MJDREF"],
)
def test_a_fits_product_has_its_own_flux_flags_and_origin(tmp_path, columns, keywords):
    fits.table_to_hdu(Table(columns, meta=keywords)).writeto(tmp_path / "star.fits")
    curves = cs.read(tmp_path / "star.fits")
    assert (curves.time.tolist(), curves.value.tolist()) == ([59000], [5])


@pytest.mark.filterwarnings("ignore")
def test_astropy_s_fits_table_keeps_its_two_part_times(tmp_path):
    times = Time([59000.1, 59000.7], format="mjd")
    Table({"time": times, "mag": [15, 16], "mag_err": [0.1, 0.1]}).write(tmp_path / "star.fits")
    np.testing.assert_allclose(cs.read(tmp_path / "star.fits").time, times.mjd, rtol=0, atol=1e-8)


def test_a_workbook_reads_as_its_sheet(tmp_path):
    def cell(value):
        return (
            f"<c t='inlineStr'><is><t>{value}</t></is></c>"
            if isinstance(value, str)
            else f"<c><v>{value}</v></c>"
        )

    rows = [["My stars"], ["id", "MJD", "mag", "err"], [7, 59000.123456789, 15, 0.1]]
    sheet = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    links = "<Relationships><Relationship Id='a' Type='{}' Target='{}'/></Relationships>"
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
    with zipfile.ZipFile(tmp_path / "stars.xlsx", "w") as book:
        book.writestr("_rels/.rels", links.format(f"{kind}officeDocument", "xl/workbook.xml"))
        book.writestr("xl/workbook.xml", "<workbook><sheets><sheet name='S' r:id='a'/></sheets></workbook>")
        book.writestr("xl/_rels/workbook.xml.rels", links.format(f"{kind}worksheet", "worksheets/sheet1.xml"))
        book.writestr("xl/worksheets/sheet1.xml", f"<worksheet><sheetData>{sheet}</sheetData></worksheet>")
    assert cs.read(tmp_path / "stars.xlsx").to_frame().rows() == [(7, 59000.123456789, "unknown", 15, 0.1)]
