"""The names that tables give their columns."""

import functools
import re
from collections.abc import Mapping, Sequence

from curvesift._utils.text import listed
from curvesift.errors import InputError

# Each role's names as `key` spells them, the most trusted first.
ROLES = {
    "object_id": "objectid objid diaobjectid oid snid sourceid starid targetid id object name objectname"
    " objname star starname source target ztfid ticid masterid asassnid ps1objid",
    "time": "time bjd bjdtdb btjd bkjd hjd hmjd mhjd mjd mjdobs obsmjd midpointmjdtai expmidptmjd jd"
    " obsjd t epoch obstime date dateobs datetime timestamp",
    "band": "band passband filter filtercode filtername bandpass photfilter flt filt fid filterid",
    "mag": "mag magnitude psfmag magpsf m",
    "mag_err": "magerr magerror magnitudeerror magnitudeerr emag dmag magunc errmag sigmamag psfmagerr"
    " sigmapsf merr dm err error sigma uncertainty",
    "flux": "flux fluxcal psfflux",
    "flux_err": "fluxerr fluxerror fluxcalerr eflux dflux fluxunc errflux sigmaflux psffluxerr ferr"
    " err error sigma uncertainty",
    "detected": "detected detectedbool",
    "zero_point": "zeropoint zp zpfluxcal",
}
METADATA = {
    "redshift": "redshift redshiftfinal hostgalphotoz redshifthelio photoz zphot z",
    "redshift_err": "redshifterr redshifterror redshiftfinalerr hostgalphotozerr redshifthelioerr"
    " photozerr zphoterr zerr",
    "distmod": "distmod distancemodulus",
    "mwebv": "mwebv ebv",
    "ra": "ra objra radeg raj2000 coordra meanra",
    "dec": "dec decl objdec decdeg dej2000 decj2000 coorddec meandec",
}
# The columns in which `write_curves` records what the numbers mean.
MEANING = ("wavelength", "zero_point", "difference", "time_frame")
# What is kept of the keys that SNANA writes about an object.
SNANA_HEADER = frozenset(" ".join(["snid survey zpfluxcal", *METADATA.values()]).split())
ORIGINAL_IDS = "original_ids"
LABELS = ("truetarget", "label", "class", "target")
KNOWN = frozenset(" ".join([*ROLES.values(), *METADATA.values(), *LABELS, "fold"]).split())

_UNIT = re.compile(r"[(\[](?!B-V)([^)\]]*)[)\]]\s*$")
_ORIGIN = re.compile(r"jd\w*\s*-\s*(2\d{6}(?:\.\d*)?)", re.IGNORECASE)


@functools.lru_cache(4096)
def key(name: str) -> str:
    """A column's name without case, punctuation, unit or time origin: "Mag Err (mag)" is "magerr"."""
    return re.sub(r"[\W_]", "", _ORIGIN.sub("jd", _UNIT.sub("", name)).lower())


def unit(name: str) -> str:
    """What stands in brackets at the end of a column's name."""
    match = _UNIT.search(name)
    return match[1].strip() if match else ""


def stated_origin(name: str) -> float | None:
    """The Julian date that a name such as "HJD-2450000" says was subtracted."""
    match = _ORIGIN.search(name)
    return float(match[1]) if match else None


def find(names: Sequence[str], wanted: str) -> str | None:
    """The column that has the first of the `wanted` keys, which are separated by spaces."""
    for candidate in wanted.split():
        found = [name for name in names if key(name) == candidate]
        if len(found) > 1:
            raise InputError(f"the columns {listed(found)} could each be meant: rename or remove all but one")
        if found:
            return found[0]
    return None


def named(names: Sequence[str], name: str) -> str | None:
    """The column that the user calls `name`, exactly or but for case and punctuation."""
    if name in names:
        return name
    # A number picks a column of a file without a header, and "group.name" one that was nested.
    return find(names, f"{key(name)} column{key(name)} {key(name.rpartition('.')[2])}")


def is_converted(names: Sequence[str]) -> bool:
    """Whether these are the columns of a table that `write_curves` wrote."""
    return {"wavelength", "time_frame"} <= set(names)


def checked_choices(columns: Mapping[str, str] | None) -> dict[str, str]:
    """The user's choice of column for each role, under the roles' own names."""
    roles = {**ROLES, **METADATA}
    spellings = {key(role): role for role in roles} | {"id": "object_id"}
    for role in columns or {}:
        if key(role) not in spellings:
            raise InputError(f"a column cannot stand for {role!r}: choose from {', '.join(roles)}")
    return {spellings[key(role)]: str(name) for role, name in (columns or {}).items()}
