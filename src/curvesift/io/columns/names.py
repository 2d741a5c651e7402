"""The names that tables give their columns."""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence

from curvesift._utils.text import listed
from curvesift.errors import InputError

# Each role's names as `key` spells them, the most trusted first.
ROLES = {
    "object_id": "objectid objid diaobjectid oid snid sourceid starid targetid id object name objectname"
    " objname star starname event source target ztfid ticid masterid asassnid ps1objid locusid",
    "time": "time bjd bjdtdb btjd bkjd hjd hmjd mhjd mjd mjdobs obsmjd midpointmjdtai expmidptmjd jd"
    " obsjd t epoch obstime date dateobs datetime timestamp juliandate utdate obsdate",
    "band": "band passband filter filtercode filtername bandpass photfilter flt filt fid filterid",
    "mag": "mag magnitude psfmag magpsf m",
    "mag_err": "magerr magerror magnitudeerror magnitudeerr emag dmag magunc errmag sigmamag psfmagerr"
    " sigmapsf merr dm emagnitude err error sigma uncertainty uncert unc",
    "flux": "flux fluxcal psfflux",
    "flux_err": "fluxerr fluxerror fluxcalerr eflux dflux fluxunc errflux sigmaflux psffluxerr ferr"
    " err error sigma uncertainty uncert unc",
    "detected": "detected detectedbool isdetected detection isdetection",
    "zero_point": "zeropoint zp zpfluxcal zeropt zpt magzp zpmag magzero magzpt photzp fluxzp",
    "limit": "upperlimit upperlim uplim ulim ul isupperlimit islimit isul limitflag limflag upperlimitflag"
    " nondet nondetection isnondetection fainterthan limit lim limitingmag limitingmagnitude limmag maglim"
    " maglimit diffmaglim mag5sig fluxlimit",
    "negative": "negative isnegative",
    "bad": "ignore bad isbad reject rejected exclude excluded",
    "system": "magsys zpsys system magsystem photsystem",
    "sector": "sector quarter campaign segment",
    "instrument": "camera cam telescope tel instrument instrumentname observatory facility observer"
    " observercode",
}
# The value of a choice that says no column has this role.
NO_COLUMN = "none"
METADATA = {
    "redshift": "redshift redshiftfinal hostgalphotoz redshifthelio zfinal hostgalzphot photoz zphot z",
    "redshift_err": "redshifterr redshifterror redshiftfinalerr hostgalphotozerr redshifthelioerr"
    " zfinalerr hostgalzphoterr photozerr zphoterr zerr",
    "distmod": "distmod distancemodulus",
    "mwebv": "mwebv ebv",
    "ra": "ra objra radeg raj2000 coordra meanra",
    "dec": "dec decl objdec decdeg dej2000 decj2000 coorddec meandec",
}
# The columns of a table that `write_curves` wrote, other than metadata.
CONVERTED = (
    *(
        "object_id",
        "time",
        "band",
        "mag",
        "mag_err",
        "flux",
        "flux_err",
        "detected",
        "mag_limit",
        "flux_limit",
    ),
    *("wavelength", "zero_point", "difference", "time_frame"),
)
# What is kept of the keys that SNANA writes about an object.
SNANA_HEADER = frozenset(" ".join(["snid survey zpfluxcal", *METADATA.values()]).split())
ORIGINAL_IDS = "original_ids"
LABELS = ("truetarget", "label", "class", "target")
KNOWN = frozenset(" ".join([*ROLES.values(), *METADATA.values(), *LABELS, "fold"]).split())

_UNIT = re.compile(
    r"[(\[](?!B-V)([^)\]]*)[)\]]\s*$"
    r"|(?<=\w)[_ /]([nuµμm]?jy|ppm|ppt|mmag|days|hours|hrs?|minutes|seconds|sec|years|yr)$",
    re.IGNORECASE,
)
# As in HJD-2450000, J.D. - 2,400,000 and MJD-58000.
_ORIGIN = re.compile(
    r"(?<=[a-z.])(\s*[-−–]\s*|_minus_)(2,?\d{3},?\d{3}|[45]\d{4}|60000)(\.\d*)?\b", re.IGNORECASE
)
# Fink's tables put a letter before each name, as in i:jd.
_FAMILY = re.compile(r"^[a-z]:")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def bare(name: str) -> str:
    """A column's name without its unit or time origin."""
    return _ORIGIN.sub("", _UNIT.sub("", _FAMILY.sub("", name))).strip()


@functools.lru_cache(4096)
def key(name: str) -> str:
    """A column's name without case, punctuation, unit or time origin: "Mag Err (mag)" is "magerr"."""
    return re.sub(r"[\W_]", "", bare(name).lower())


@functools.lru_cache(4096)
def words(name: str) -> frozenset[str]:
    """The words of a column's name, in lower case: "obsMJD_mid" has obs, mjd and mid."""
    return frozenset(word.lower() for word in _WORDS.findall(bare(name)))


def unit(name: str) -> str:
    """What stands in brackets at the end of a column's name, or as in `flux_ujy`."""
    match = _UNIT.search(name)
    return (match[1] or match[2] or "").strip() if match else ""


def stated_origin(name: str) -> float | None:
    """The date that a name such as "HJD-2450000" says was subtracted."""
    match = _ORIGIN.search(name)
    return float(match[2].replace(",", "") + (match[3] or "")) if match else None


def find_all(names: Sequence[str], wanted: str) -> Iterator[str]:
    """The columns that have the `wanted` keys, which are separated by spaces, in the order of those."""
    keyed = _by_key(tuple(names))
    for candidate in wanted.split():
        found = keyed.get(candidate, [])
        if len(found) > 1 and len(plain := [name for name in found if not unit(name)]) == 1:
            found = plain
        if len(found) > 1:
            raise InputError(f"the columns {listed(found)} could each be meant: rename or remove all but one")
        yield from found


@functools.lru_cache(64)
def _by_key(names: tuple[str, ...]) -> dict[str, list[str]]:
    keyed: dict[str, list[str]] = {}
    for name in names:
        keyed.setdefault(key(name), []).append(name)
    return keyed


def find(names: Sequence[str], wanted: str) -> str | None:
    """The column that has the first of the `wanted` keys."""
    return next(find_all(names, wanted), None)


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
