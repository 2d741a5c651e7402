"""How surveys spell their bands, and each band's wavelength."""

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
}

# Spellings that mean something only in one survey's files.
SURVEY_SPELLINGS: dict[str, dict[str, str]] = {
    "plasticc": dict(zip("012345", "ugrizy", strict=True)),
    "ztf": {"1": "g", "2": "r", "3": "i", "R": "r"},
    "lsst": {"Y": "y"},
    "atlas": {"H": "Halpha"},
}
# As in zg, ZTF_g, ztfg, LSST-Y, sdss::r and g_ZTF.
_SURVEY = r"(?:ztf|lsst|sdss|ps1|des|decam|rubin)"
_WITH_SURVEY = re.compile(rf"z([gri])|(?i:{_SURVEY}[-_:. ]*([ugrizy])|([ugrizy])[-_ ]{_SURVEY})")


def band_name(spelling: str, survey: str = "", choices: BandChoices | None = None) -> str:
    """The name of a band as a survey's file spells it. The user's `choices` come first."""
    name = SURVEY_SPELLINGS.get(survey, {}).get(spelling, spelling)
    if match := _WITH_SURVEY.fullmatch(name):
        name = "".join(match.groups("")).lower()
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
