"""The band of each row: from a column, the user, the survey, or the name of a column or of the file."""

import math
from collections.abc import Sequence

import numpy as np

from curvesift._utils.limits import MAX_BANDS
from curvesift.bands import SURVEY_SPELLINGS, UNKNOWN_BAND, BandChoices, band_name, renamed, wavelength
from curvesift.io.columns.names import NO_COLUMN, ROLES, find, key
from curvesift.io.columns.siblings import band_in
from curvesift.io.columns.types import MISSING, encoded, matching, numbers
from curvesift.io.files.raw_table import file_codes
from curvesift.io.surveys.observations import DropReason, reject
from curvesift.io.surveys.roles import Roles

_SURVEY_OF_COLUMN = {"passband": "plasticc", "fid": "ztf", "filterid": "ztf", "filtercode": "ztf"}


def bands_of(
    roles: Roles, choices: BandChoices, of_files: Sequence[str | None], reason: np.ndarray
) -> tuple[np.ndarray, tuple[tuple[str, float], ...]]:
    """Each row's position among the bands, and their names and wavelengths. Rows without one are marked."""
    name, survey = roles.column("band", may_be_constant=True), _survey(roles)
    # With mag=V, band=V means the band itself.
    name = None if list(roles.chosen.values()).count(name or "") > 1 else name
    if name is None:
        codes, spellings = _without_column(roles, of_files)
    else:
        codes, text = encoded(roles.table[name])
        spellings = [spelling or "" for spelling in text]
        survey = survey or _SURVEY_OF_COLUMN.get(key(name), "")
        codes, spellings = _with_swift_apart(roles, codes, spellings)
    if len(spellings) > 10 * MAX_BANDS:
        raise roles.lacking(f"column of at most {MAX_BANDS} bands, which is the limit,", "band")
    absent = np.array([spelling.lower() in MISSING - {"none"} for spelling in spellings], bool)
    if absent.any():
        reject(reason, absent[codes], DropReason.NO_BAND)
    stated = np.full(len(spellings), math.nan)
    if roles.is_ours:
        stated[codes] = numbers(roles.table["wavelength"], "wavelength")
    bands = []
    for spelling, length in zip(spellings, stated.tolist(), strict=True):
        band = renamed(spelling, spelling, choices) if roles.is_ours else band_name(spelling, survey, choices)
        bands.append((band, wavelength(band, choices, length if band == spelling else math.nan)))
    return codes, tuple(bands)


def _survey(roles: Roles) -> str:
    if (name := find(roles.names, "survey")) and len(roles.table):
        surveys = {(text or "").lower() for text in encoded(roles.table[name])[1]}
        if len(surveys) == 1 and surveys <= SURVEY_SPELLINGS.keys():
            return surveys.pop()
    return roles.layout.survey


def _without_column(roles: Roles, of_files: Sequence[str | None]) -> tuple[np.ndarray, list[str]]:
    same = np.zeros(len(roles.table), dtype=np.int32)
    if (chosen := roles.chosen.get("band")) is not None:
        if chosen.lower() != NO_COLUMN and find(roles.names, ROLES["band"]):
            raise roles.lacking(f"column {chosen!r}", "band")
        return same, [UNKNOWN_BAND if chosen.lower() == NO_COLUMN else chosen]
    for name, role in roles.used.items():
        if role in ("mag", "flux") and (parts := band_in(name)):
            return same, [parts[1]]
    if any(of_files):
        return file_codes(roles.table), [band or roles.layout.band for band in of_files]
    return same, [roles.layout.band]


def _with_swift_apart(roles: Roles, codes: np.ndarray, spellings: list[str]) -> tuple[np.ndarray, list[str]]:
    """W1 and W2 are WISE's infrared bands, but on Swift they are ultraviolet."""
    swift = SURVEY_SPELLINGS["swift"]
    if swift.keys().isdisjoint(spellings) or not (names := roles.candidates("instrument")):
        return codes, spellings
    rows = np.any([matching(roles.table[name], r".*(swift|uvot)") for name in names], axis=0)
    return codes + rows * len(spellings), spellings + [swift.get(one, one) for one in spellings]
