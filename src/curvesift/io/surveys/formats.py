"""What each survey's columns mean. A format that is only names and flags is one entry of `FORMATS`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from curvesift.bands import UNKNOWN_BAND
from curvesift.io.columns.names import key
from curvesift.io.columns.types import Column, encoded, numbers, truths
from curvesift.io.surveys import adapters
from curvesift.photometry import DEFAULT_ZERO_POINT

# From a column and its name to the rows that are bad.
Rule = Callable[[Column, str], np.ndarray]


def bits(mask: int = -1) -> Rule:
    return lambda column, name: np.nan_to_num(numbers(column, name)).astype(np.int64) & mask != 0


def outside(low: float = -np.inf, high: float = np.inf) -> Rule:
    def rule(column: Column, name: str) -> np.ndarray:
        values = numbers(column, name)
        return (values < low) | (values > high)

    return rule


def starts_with(letter: str) -> Rule:
    def rule(column: Column, name: str) -> np.ndarray:
        codes, words = encoded(column)
        return np.array([(word or "").upper().startswith(letter) for word in words], dtype=bool)[codes]

    return rule


@dataclass(frozen=True)
class Format:
    """One survey's table. Column names are spelled as `columns.key` does, and separated by spaces.

    Attributes
    ----------
    needs
        The columns that identify it; "a|b" is either.
    roles
        Its columns for the roles of `columns.ROLES` and `columns.METADATA`; "" for none. Other roles
        go by their usual names.
    flags
        The rule for each quality column that is present.
    survey
        Its entry in `bands.SURVEY_SPELLINGS`.
    band
        The band of a table that has no column for it.
    time_origin
        The Julian date that its times count from.
    time_frame
        Where the time column's name would not tell, or would mislead.
    local_ids
        The id columns that are per field and band, so that stars are joined by position.
    adapt
        Rewrites a table whose photometry takes more than picking columns.
    """

    name: str
    needs: str
    roles: Mapping[str, str] = field(default_factory=dict)
    flags: Mapping[str, Rule] = field(default_factory=dict)
    survey: str = ""
    band: str = UNKNOWN_BAND
    zero_point: float | None = None
    difference: bool | None = None
    time_origin: float | None = None
    time_frame: str | None = None
    local_ids: str = ""
    adapt: Callable[[pa.Table], pa.Table] | None = None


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
)
_GAIA_ORIGIN = 2_455_197.5
_GAIA_FLAGS = dict.fromkeys(("rejectedbyphotometry", "rejectedbyvariability"), truths)
# Attitude tweak, safe mode, coarse or Earth pointing, wheel desaturation, manual exclusion,
# detector anomaly, no fine pointing, no data and thruster firing.
_KEPLER_BAD = 1 | 2 | 4 | 8 | 32 | 256 | 16_384 | 32_768 | 65_536 | 1_048_576

PLAIN = Format("a plain table", "", flags=_ZTF_FLAGS)
FORMATS = (
    Format("PLAsTiCC", "mjd passband flux fluxerr detected|detectedbool", zero_point=27.5, difference=True),
    Format("ZTF from IRSA", "oid filtercode mag", flags=_ZTF_FLAGS, survey="ztf", local_ids="oid"),
    Format("ZTF data release", "hmjd filterid mag", flags=_ZTF_FLAGS, survey="ztf", local_ids="objectid id"),
    Format(
        "ZTF forced photometry",
        "forcediffimflux zpdiff",
        {"flux": "forcediffimflux", "flux_err": "forcediffimfluxunc", "zero_point": "zpdiff", "mag": ""},
        {
            "infobitssci": outside(high=2**25 - 1),
            "scisigpix": outside(high=25),
            "sciinpseeing": outside(high=4),
        },
        survey="ztf",
        difference=True,
        adapt=adapters.ztf_forced,
    ),
    Format(
        "ZTF alerts",
        "fid jd|mjd isdiffpos|diffmaglim",
        {"mag": "", "mag_err": "sigmapsfcorrext sigmapsf", "time": "mjd jd"},
        survey="ztf",
        zero_point=DEFAULT_ZERO_POINT,
        difference=True,
        adapt=adapters.ztf_alerts,
    ),
    Format(
        "Rubin forced sources on a difference object",
        "diaobjectid|forcedsourceondiaobjectid psfdiffflux",
        {"object_id": _RUBIN_ID, "flux": "psfdiffflux", "mag": ""},
        {"psfdifffluxflag": truths, "diffpixelflagsnodatacenter": truths, **_RUBIN_FLAGS},
        zero_point=adapters.NANOJANSKY,
        difference=True,
        adapt=adapters.rubin_reference("psfflux", "psfdiffflux"),
    ),
    # In that table without its differences, `psfFlux` is the total.
    replace(
        _RUBIN_FORCED,
        needs="forcedsourceondiaobjectid|diaobjectforcedsource psfflux",
        roles={"object_id": _RUBIN_ID, **_RUBIN_FORCED.roles},
    ),
    Format(
        "Rubin difference sources",
        "diaobjectid|diasourceid psfflux midpointmjdtai",
        {"object_id": _RUBIN_ID, "flux": "psfflux", "mag": ""},
        {"psffluxflag": truths, **_RUBIN_FLAGS},
        zero_point=adapters.NANOJANSKY,
        difference=True,
        adapt=adapters.rubin_reference("scienceflux", "psfflux"),
    ),
    _RUBIN_FORCED,
    Format(
        "SNANA",
        "mjd fluxcal fluxcalerr",
        {"mag": "", "zero_point": "zpfluxcal"},
        zero_point=27.5,
        difference=True,
    ),
    *(
        Format(
            "Gaia epoch photometry",
            needs,
            flags=_GAIA_FLAGS,
            time_origin=_GAIA_ORIGIN,
            time_frame="barycentric",
            adapt=adapters.gaia,
        )
        for needs in ("gtransittime gtransitflux", "band time flux fluxerror rejectedbyphotometry")
    ),
    Format("Gaia Science Alerts", "jd averagemag", {"mag": "averagemag"}, band="G", time_frame="barycentric"),
    Format(
        "ATLAS",
        "mjd ujy dujy f",
        {"flux": "ujy", "flux_err": "dujy", "band": "f", "mag": "", "mag_err": "dm"},
        _ATLAS_FLAGS,
        survey="atlas",
        zero_point=23.9,
    ),
    Format(
        "ASAS-SN",
        "hjd|jd camera|fwhm camera|limit mag flux",
        flags={"quality": starts_with("B")},
        band="V",
        zero_point=16.4,
        time_frame="heliocentric",
    ),
    Format("Catalina", "mjd mag magerr blend", flags={"blend": bits()}, band="V_CSS"),
    Format(
        "EROS-2",
        "date magr ermagr magb ermagb",
        time_origin=2_450_000,
        time_frame="heliocentric",
        adapt=adapters.eros,
    ),
    Format(
        "Kepler",
        "pdcsapflux sapquality",
        {"flux": "pdcsapflux"},
        {"sapquality": bits(_KEPLER_BAD)},
        band="Kepler",
        zero_point=25.1,
        difference=False,
    ),
    Format(
        "TESS",
        "pdcsapflux quality",
        {"flux": "pdcsapflux"},
        {"quality": bits()},
        band="TESS",
        zero_point=20.44,
        difference=False,
    ),
    Format(
        "TESS quick-look",
        "sapflux kspsapflux|detflux",
        {"flux": "sapflux", "flux_err": "kspsapfluxerr detfluxerr"},
        {"quality": bits()},
        band="TESS",
        difference=False,
    ),
)


def format_of(names: Sequence[str]) -> Format:
    """The first format whose columns are all present."""
    keys = set(map(key, names))
    return next((f for f in FORMATS if all(keys & set(need.split("|")) for need in f.needs.split())), PLAIN)
