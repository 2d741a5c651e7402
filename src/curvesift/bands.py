"""How surveys spell their bands, and each band's wavelength."""

import functools
import math
import re
from collections.abc import Iterable, Mapping

from curvesift.errors import InputError

BandChoices = Mapping[str, str | float]
UNKNOWN_BAND = "unknown"

# Effective wavelengths in ångströms. Surveys that share a name differ by a few per cent, and get
# one value, so that an object's features do not depend on how its file spells the band.
WAVELENGTHS = {
    # Rubin, and for ZTF, SDSS, Pan-STARRS, DES and ASAS-SN too
    **{"u": 3671.0, "g": 4827.0, "r": 6223.0, "i": 7546.0, "z": 8691.0, "y": 9712.0, "Y": 9890.0},
    # Johnson–Cousins and 2MASS
    **{"U": 3600.0, "B": 4380.0, "V": 5450.0, "R": 6410.0, "I": 7980.0},
    **{"J": 12350.0, "H": 16620.0, "K": 21590.0, "Ks": 21590.0},
    # Gaia, ATLAS, EROS-2, Catalina, Hipparcos, Kepler and TESS
    **{"BP": 5110.0, "G": 6218.0, "RP": 7769.0, "c": 5330.0, "o": 6790.0, "Halpha": 6563.0},
    **{"B_E": 6000.0, "R_E": 7620.0, "V_CSS": 5600.0, "Hp": 5200.0, "Kepler": 6400.0, "TESS": 7865.0},
    # GALEX and Swift; WISE and Spitzer
    **{"FUV": 1535.0, "UVW2": 2085.0, "UVM2": 2245.0, "NUV": 2300.0, "UVW1": 2685.0},
    **{"W1": 33530.0, "W2": 46030.0, "W3": 115600.0, "W4": 220900.0, "I1": 35500.0, "I2": 44930.0},
    # Pan-STARRS' wide band; the AAVSO's eye estimates, and unfiltered on the scales of V and R
    **{"w": 6080.0, "Vis": 5130.0, "CV": 5450.0, "CR": 6410.0},
    # Hubble
    **{"F125LP": 1440.0, "F150LP": 1610.0, "F225W": 2370.0, "F275W": 2710.0, "F336W": 3355.0},
    **{"F350LP": 5870.0, "F435W": 4330.0, "F438W": 4325.0, "F475W": 4760.0, "F555W": 5330.0},
    **{"F606W": 5900.0, "F625W": 6280.0, "F775W": 7670.0, "F814W": 8040.0, "F850LP": 9100.0},
    **{"F105W": 10550.0, "F110W": 11530.0, "F125W": 12490.0, "F140W": 13920.0, "F160W": 15370.0},
}

# What is added to a Vega magnitude to make it AB: first for the bands that are Vega by custom.
_VEGA_BY_CUSTOM = {
    **{"U": 0.79, "B": -0.09, "V": 0.02, "R": 0.21, "I": 0.45, "J": 0.91, "H": 1.39, "K": 1.85, "Ks": 1.85},
    **{"UVW2": 1.73, "UVM2": 1.69, "UVW1": 1.51, "BP": 0.02, "G": 0.11, "RP": 0.36},
    **{"W1": 2.70, "W2": 3.34, "W3": 5.17, "W4": 6.62, "I1": 2.79, "I2": 3.26},
}
AB_MINUS_VEGA = {
    **_VEGA_BY_CUSTOM,
    **{"u": 0.91, "g": -0.08, "r": 0.16, "i": 0.37, "z": 0.54, "y": 0.55, "Y": 0.63},
    **{"F475W": -0.10, "F555W": -0.01, "F606W": 0.09, "F625W": 0.16, "F775W": 0.39, "F814W": 0.42},
    **{"F850LP": 0.52, "F125W": 0.90, "F160W": 1.25},
}

# Spellings that mean something only in one survey's files.
SURVEY_SPELLINGS: dict[str, dict[str, str]] = {
    "plasticc": dict(zip("012345", "ugrizy", strict=True)),
    "ztf": {"1": "g", "2": "r", "3": "i", "R": "r"},
    "lsst": {"Y": "y"},
    "atlas": {"H": "Halpha"},
    "ps1": dict(zip("12345", "grizy", strict=True)),
    "alerce": dict(zip("612345", "ugrizy", strict=True)),
    "yse": {"X": "g", "Y": "r"},
    "swift": {"W1": "UVW1", "W2": "UVW2", "w1": "UVW1", "w2": "UVW2"},
    "aavso": {f"S{name.upper()}": name for name in "ugriz"},
}
# Other names of a band, in lower case.
_ALIASES = {
    **{"cyan": "c", "orange": "o", "atlasc": "c", "atlaso": "o", "vis.": "Vis", "visual": "Vis"},
    **{"rc": "R", "r_c": "R", "ic": "I", "i_c": "I", "ks": "Ks", "k_s": "Ks", "m2": "UVM2"},
    **{"csp-m": "V", "csp-n": "V", "csp-o": "V", "csp-j": "J", "csp-y": "Y"},
    **{name.lower(): name for name in WAVELENGTHS if len(name) > 2},
    **{name[1:].lower(): name for name in WAVELENGTHS if re.fullmatch(r"F\d{3}\w+", name)},
}
# As in zg, ZTF_g, ztfg, LSST-Y, sdss::r, g_ZTF, r.ps and iP1.
_SLOAN = r"(?:ztf|lsst|sdss|sloan|ps1?|p1|des|decam|rubin)"
_WITH_SLOAN = re.compile(rf"z([gri])|(?i:{_SLOAN}[-_:. ]*([ugrizy])|([ugrizy])[-_. ]?{_SLOAN})")
# As in bessellv, Johnson V, 2massj and uvot::b, whose case says nothing.
_WITH_JOHNSON = re.compile(
    r"(?:bessell?|johnson|cousins|standard|landolt|2mass|(?:swift_)?uvot)[-_:. ]*([ubvrijhk]|ks)",
    re.IGNORECASE,
)
# As in g' and rp; supernova compilations write Vl for V from the literature.
_MARKED = re.compile(r"([ugriz])['′p]|([UBVRIJHKugriz])l")
# SNANA ends a band's name with the letter that it goes by.
_SNANA_LETTER = re.compile(r"(?<=\w)/\w$")


@functools.lru_cache(4096)
def _usual_name(spelling: str) -> str:
    """The table's name for a band that is spelled with its instrument, or in another usual way."""
    name = _SNANA_LETTER.sub("", spelling) if "-" in spelling else spelling
    if name in WAVELENGTHS:
        return name
    if name.lower() in _ALIASES:
        return _ALIASES[name.lower()]
    if match := _WITH_SLOAN.fullmatch(name):
        return "".join(match.groups("")).lower()
    if match := _WITH_JOHNSON.fullmatch(name):
        return match[1].capitalize()
    if match := _MARKED.fullmatch(name):
        return "".join(match.groups(""))
    # An instrument's name beside the band's, as in Swope_B and UVW1.uvot; but B-V is a colour.
    words = re.split(r"[-_:. /]+", name)
    known = [usual for word in words if len(words) > 1 and (usual := _usual_name(word)) in WAVELENGTHS]
    if len(known) != 1 or sum(len(word) > 2 and word not in known for word in words) < 1:
        return spelling
    is_swift = re.search("swift|uvot", name, re.IGNORECASE)
    return SURVEY_SPELLINGS["swift"].get(known[0], known[0]) if is_swift else known[0]


def ab_offset(band: str, system: str) -> float | None:
    """What makes a magnitude AB; None if that is unknown. An unnamed system is the band's customary one."""
    if "vega" in system.lower():
        return AB_MINUS_VEGA.get(band)
    return 0.0 if system.upper().startswith("AB") else _VEGA_BY_CUSTOM.get(band, 0.0)


def band_name(spelling: str, survey: str = "", choices: BandChoices | None = None) -> str:
    """The name of a band as a survey's file spells it. The user's `choices` come first."""
    return renamed(spelling, _usual_name(SURVEY_SPELLINGS.get(survey, {}).get(spelling, spelling)), choices)


def renamed(spelling: str, name: str, choices: BandChoices | None) -> str:
    """What the user calls a band that is spelled so, or else its name. One given a wavelength stays apart."""
    if _as_wavelength((choices or {}).get(spelling, "")) is not None:
        return spelling
    renames = {str(old): new for old, new in (choices or {}).items() if _as_wavelength(new) is None}
    return str(renames.get(spelling, renames.get(name, name)))


def wavelength(name: str, choices: BandChoices | None = None, stated: float = math.nan) -> float:
    """In ångströms: the user's choice, else what the file `stated`, else the table's, else NaN."""
    chosen = _as_wavelength({str(band): value for band, value in (choices or {}).items()}.get(name, ""))
    if chosen is None:
        return WAVELENGTHS.get(name, math.nan) if math.isnan(stated) else stated
    if not 100 <= chosen < math.inf:
        raise InputError(f"{chosen:g} is no wavelength for band {name}: give ångströms, as in {name}=6200")
    return chosen


def by_wavelength(bands: Iterable[tuple[str, float]]) -> list[tuple[str, float]]:
    """Names and wavelengths from blue to red; unknown ones come last, by name."""
    return sorted(bands, key=lambda band: (math.inf if math.isnan(band[1]) else band[1], band[0]))


def _as_wavelength(choice: str | float) -> float | None:
    try:
        return float(choice)
    except ValueError:
        return None
