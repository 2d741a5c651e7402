"""What each survey's columns mean. A format that is only names and flags is one entry of `FORMATS`."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace

from curvesift.io.columns.names import ROLES, key
from curvesift.io.columns.types import truths
from curvesift.io.surveys import adapters
from curvesift.io.surveys.entry import Format, bits, is_empty, outside, starts_with
from curvesift.photometry import DEFAULT_ZERO_POINT

# Clouds or the Moon spoiled the image.
ZTF_BAD_IMAGE = 32768
_ZTF_FLAGS = {"catflags": bits(ZTF_BAD_IMAGE)}
_RUBIN_FLAGS = dict.fromkeys(("invalidpsfflag", "pixelflagssaturatedcenter"), truths)
# The ATLAS server recommends these, and two on depth that would lose only noisy points and the Hα band.
_ATLAS_FLAGS = {
    "err": bits(),
    "dujy": outside(high=10_000),
    **dict.fromkeys(("x", "y"), outside(100, 10_460)),
    **dict.fromkeys(("maj", "min"), outside(1.6, 5)),
    "apfit": outside(-1, -0.1),
}
_RUBIN_ID = "diaobjectid objectid"
_RUBIN_FORCED = Format(
    "Rubin forced sources",
    "psfflux midpointmjdtai|expmidptmjd",
    {"flux": "psfflux", "mag": ""},
    {"psffluxflag": truths, **_RUBIN_FLAGS},
    zero_point=adapters.NANOJANSKY,
    difference=False,
    time_frame="topocentric",
)
_RUBIN_SOURCES = Format(
    "Rubin difference sources",
    "diaobjectid|diasourceid|ssobjectid psfflux midpointmjdtai",
    {"object_id": f"{_RUBIN_ID} oid ssobjectid", "flux": "psfflux", "mag": ""},
    {"psffluxflag": truths, "timewithdrawnmjdtai": outside(high=0), **_RUBIN_FLAGS},
    zero_point=adapters.NANOJANSKY,
    difference=True,
    time_frame="topocentric",
    adapt=adapters.rubin_sources,
    reads="scienceflux totflux templateflux dianoise ssobjectid",
)
_ZTF_ALERTS = Format(
    "ZTF alerts",
    "fid jd|mjd isdiffpos|diffmaglim|forcediffimflux",
    {"mag": "", "mag_err": "sigmapsfcorrext sigmapsf", "time": "mjd jd", "limit": "diffmaglim"},
    {"tag": starts_with("badquality")},
    survey="ztf",
    zero_point=DEFAULT_ZERO_POINT,
    difference=True,
    adapt=adapters.ztf_alerts,
    reads="magpsf mag sigmapsf emag magerr isdiffpos forcediffimflux forcediffimfluxunc magzpsci magnr distnr"
    " magpsfcorr magcorr",
)
_ANTARES = replace(
    _ZTF_ALERTS,
    name="ANTARES",
    needs="antmjd antpassband antmag ztfisdiffpos",
    roles={
        "mag": "",
        "time": "antmjd",
        "band": "antpassband",
        "limit": "antmaglim",
        "ra": "antra",
        "dec": "antdec",
    },
    time_frame="topocentric",
    reads="antmag antmagerr ztfisdiffpos",
)
# SNANA gives a saturated point this error.
_SNANA_SATURATED = 1e8
_GAIA_ORIGIN = 2_455_197.5
_GAIA_FLAGS = dict.fromkeys(("rejectedbyphotometry", "rejectedbyvariability"), truths)
# Attitude tweak, safe mode, coarse or Earth pointing, wheel desaturation, manual exclusion,
# detector anomaly, no fine pointing, no data and thruster firing.
_KEPLER_BAD = 1 | 2 | 4 | 8 | 32 | 256 | 16_384 | 32_768 | 65_536 | 1_048_576
_KEPLER = Format(
    "Kepler",
    "pdcsapflux sapquality",
    {"flux": "pdcsapflux"},
    {"sapquality": bits(_KEPLER_BAD)},
    band="Kepler",
    zero_point=25.1,
    difference=False,
    time_origin=2_454_833,
    time_frame="barycentric",
    sector_per_file=True,
)
_TESS = replace(
    _KEPLER,
    name="TESS",
    needs="pdcsapflux quality",
    flags={"quality": bits()},
    band="TESS",
    zero_point=20.44,
    time_origin=2_457_000,
)


def _product(mission: Format, name: str, needs: str, **roles: str) -> Format:
    """Another pipeline's curves of a mission, whose fluxes are on a scale of their own."""
    return replace(mission, name=name, needs=needs, roles=roles, zero_point=None)


PLAIN = Format("a plain table", "", flags=_ZTF_FLAGS)
FORMATS = (
    Format("PLAsTiCC", "mjd passband flux fluxerr detected|detectedbool", zero_point=27.5, difference=True),
    Format("ZTF from IRSA", "oid filtercode mag", flags=_ZTF_FLAGS, survey="ztf", local_ids="oid"),
    Format("ZTF data release", "hmjd filterid mag", flags=_ZTF_FLAGS, survey="ztf", local_ids="objectid id"),
    Format(
        "ZTF forced photometry",
        "forcediffimflux zpdiff",
        {
            "flux": "forcediffimflux",
            "flux_err": "forcediffimfluxunc",
            "zero_point": "zpdiff",
            "mag": "",
            "limit": "",
        },
        {
            "infobitssci": outside(high=2**25 - 1),
            "scisigpix": outside(high=25),
            "sciinpseeing": outside(high=4),
        },
        survey="ztf",
        difference=True,
        adapt=adapters.ztf_forced,
        reads="dnearestrefsrc nearestrefmag",
    ),
    _ZTF_ALERTS,
    _ANTARES,
    replace(
        _ANTARES,
        needs="antmjd antpassband antmag",
        note="It does not say which differences are negative, so all are taken as positive: right for a"
        " transient, but not for a variable star.",
    ),
    Format(
        "Lasair's table",
        "mjd unforcedmag unforcedmagstatus",
        {
            **{"mag": "unforcedmag", "flux": "forced", "flux_err": "forcedujyerror"},
            **dict.fromkeys(("limit", "negative"), "unforcedmagstatus"),
        },
        survey="ztf",
        difference=True,
    ),
    Format(
        "SkyPortal",
        "mjd filter flux fluxerr zp magsys",
        {"mag": "", "limit": ""},
        limits={"flux": is_empty},
        difference=True,
    ),
    Format(
        "Rubin forced sources on a difference object",
        "diaobjectid|forcedsourceondiaobjectid psfdiffflux",
        {"object_id": _RUBIN_ID, "flux": "psfdiffflux", "mag": ""},
        {"psfdifffluxflag": truths, "diffpixelflagsnodatacenter": truths, **_RUBIN_FLAGS},
        zero_point=adapters.NANOJANSKY,
        difference=True,
        time_frame="topocentric",
        adapt=adapters.rubin_forced,
        reads="psfflux",
    ),
    # In that table without its differences, `psfFlux` is the total.
    replace(
        _RUBIN_FORCED,
        needs="forcedsourceondiaobjectid|diaobjectforcedsource psfflux",
        roles={"object_id": _RUBIN_ID, **_RUBIN_FORCED.roles},
    ),
    _RUBIN_SOURCES,
    replace(
        _RUBIN_SOURCES,
        name="Rubin alerts from ALeRCE",
        needs="oid measurementid psfflux mjd",
        survey="alerce",
    ),
    replace(
        _RUBIN_SOURCES,
        name="ELAsTiCC alerts",
        needs="midpointtai psflux filtername",
        roles={"object_id": _RUBIN_ID, "time": "midpointtai", "flux": "psflux", "mag": ""},
        survey="lsst",
    ),
    replace(_RUBIN_FORCED, needs=f"{_RUBIN_FORCED.needs} objectid|forcedsourceid|parentobjectid|psfdiffflux"),
    # Only an `Object` has forced totals, and a table of those names it.
    replace(_RUBIN_SOURCES, needs=_RUBIN_FORCED.needs),
    Format(
        "Pan-STARRS detections",
        "obstime filterid psfflux psffluxerr",
        {"flux": "psfflux", "mag": ""},
        {"psfqfperfect": outside(low=0.9)},
        survey="ps1",
        zero_point=8.9,
        difference=False,
        time_frame="topocentric",
    ),
    Format(
        "SNANA",
        "mjd fluxcal fluxcalerr",
        {"mag": "", "zero_point": "zpfluxcal"},
        {"fluxcalerr": outside(high=0.99 * _SNANA_SATURATED)},
        zero_point=27.5,
        difference=True,
    ),
    *(
        Format("supernova fluxes, as SALT2 and sncosmo take them", needs, {"mag": ""}, difference=True)
        for needs in ("date flux fluxerr zp filter magsys", "flux fluxerr zp zpsys|magsys redshift")
    ),
    *(
        Format(
            "Gaia epoch photometry",
            needs,
            flags=_GAIA_FLAGS,
            time_origin=_GAIA_ORIGIN,
            time_frame="barycentric",
            adapt=adapters.gaia,
            reads=adapters.GAIA_READS,
        )
        for needs in ("gtransittime gtransitflux", "band time flux fluxerror rejectedbyphotometry")
    ),
    Format("Gaia Science Alerts", "jd averagemag", {"mag": "averagemag"}, band="G", time_frame="barycentric"),
    Format(
        "ATLAS",
        "mjd ujy dujy f",
        {"flux": "ujy", "flux_err": "dujy", "band": "f", "mag": "", "mag_err": "dm", "limit": ""},
        _ATLAS_FLAGS,
        survey="atlas",
        zero_point=23.9,
    ),
    Format(
        "ATLAS detections",
        "obs mjd m dfitmag",
        {"mag": "m", "mag_err": "dfitmag"},
        survey="atlas",
        adapt=adapters.atlas_detections,
        reads="obs",
    ),
    Format(
        "ASAS-SN",
        "hjd|jd camera|fwhm camera|limit mag flux",
        {"limit": ""},
        {"quality": starts_with("B")},
        limits={"magerr magerror": outside(high=90)},
        band="V",
        zero_point=16.4,
        time_frame="heliocentric",
        adapt=adapters.asas_sn,
    ),
    Format(
        "ASAS-3",
        "hjd mag0 mer0 grade",
        {"mag": "mag0 mag1 mag2 mag3 mag4", "mag_err": "mer0 mer1 mer2 mer3 mer4"},
        {"grade": starts_with("[^AB]")},
        band="V",
        time_origin=2_450_000,
        adapt=adapters.asas3,
    ),
    Format(
        "AAVSO",
        "jd magnitude|mag band observercode|by validationflag|val",
        {"time": "jd", "object_id": "starname", "instrument": "observercode by"},
        # Discrepant, in the older and the newer spelling, and deleted.
        {"validationflag val": starts_with("[DTY]$")},
        survey="aavso",
        adapt=adapters.aavso,
    ),
    Format(
        "WISE",
        "mjd w1mpro|w2mpro|w1mproep|w2mproep",
        {"object_id": "objectid name"},
        {"qualframe": outside(low=1), "qifact": outside(low=0.1)},
        wide={f"W{n}": (f"w{n}mpro w{n}mproep", f"w{n}sigmpro w{n}sigmproep") for n in range(1, 5)},
        limit_if_no_error=True,
    ),
    Format(
        "AstroImageJ",
        "relfluxt1",
        {"time": "bjdtdb hjdutc jdutc jd", "flux": "relfluxt1", "object_id": "", "mag": ""},
        difference=False,
    ),
    Format("Catalina", "mjd mag magerr blend", flags={"blend": bits()}, band="V_CSS"),
    Format(
        "EROS-2",
        "date magr ermagr magb ermagb",
        time_origin=2_450_000,
        time_frame="heliocentric",
        wide={f"{letter.upper()}_E": (f"mag{letter}", f"ermag{letter}") for letter in "rb"},
    ),
    _KEPLER,
    _TESS,
    _product(
        _TESS,
        "TESS quick-look",
        "sapflux kspsapflux|detflux",
        flux="sapflux",
        flux_err="kspsapfluxerr detfluxerr",
    ),
    _product(_TESS, "eleanor", "rawflux corrflux quality", flux="corrflux"),
    # Its calibrated fluxes are flattened over a day, which would remove most variation.
    replace(
        _TESS,
        name="TGLC",
        needs="apertureflux tglcflags",
        roles={"flux": "apertureflux"},
        flags=dict.fromkeys(("tessflags", "tglcflags"), bits()),
    ),
    replace(
        _product(_TESS, "CDIPS", "tmidbjd irm2 ire2", time="tmidbjd", mag="pca2 irm2", mag_err="ire2"),
        flags={"irq2": starts_with("[^G]")},
    ),
    _product(_KEPLER, "K2SFF", "bjd correctedflux", flux="correctedflux"),
    replace(_product(_KEPLER, "K2SFF", "fraw fcor moving", flux="fcor"), flags={"moving": bits()}),
    replace(
        _product(_KEPLER, "EVEREST", "fraw fcor flux", flux="fcor", flux_err="frawerr"),
        flags={"quality": bits(_KEPLER_BAD)},
    ),
)


def format_of(names: Sequence[str]) -> Format:
    """The first format whose columns are all present."""
    return _format_with(frozenset(map(key, names)))


def with_own_flux(layout: Format, names: Sequence[str], chosen: Mapping[str, str]) -> Format:
    """A `flux` that is none of the archive's columns is the user's, on its own scale, and outranks them."""
    of_fluxes = "flux" in layout.roles or layout.roles.get("mag") == ""
    if not of_fluxes or "flux" in layout.needs.split() or "flux" not in map(key, names):
        return layout
    if "mag" in chosen or key(chosen.get("flux", "flux")) != "flux":
        return layout
    return replace(
        layout,
        name=f"{layout.name}, with a flux of your own",
        roles={**layout.roles, "mag": "", "flux": "flux", "flux_err": ROLES["flux_err"]},
        zero_point=None,
        difference=None if layout.difference else layout.difference,
        adapt=None,
        reads="",
    )


@functools.lru_cache(64)
def _format_with(keys: frozenset[str]) -> Format:
    return next((f for f in FORMATS if all(keys & set(need.split("|")) for need in f.needs.split())), PLAIN)
