"""Giving a table's columns their meaning."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from curvesift._utils.limits import MAX_BANDS
from curvesift._utils.text import listed
from curvesift.bands import SURVEY_SPELLINGS, UNKNOWN_BAND, band_name, wavelength
from curvesift.curves import REFERENCE_PREFIX
from curvesift.errors import InputError, option
from curvesift.io.columns.ids import check_exact
from curvesift.io.columns.names import MEANING, METADATA, ROLES, find, is_converted, key, named, unit
from curvesift.io.columns.times import as_mjd, frame_named
from curvesift.io.columns.types import MISSING, encoded, is_text, numbers, series, truths, typed
from curvesift.io.files.paths import file_stem
from curvesift.io.files.raw_table import (
    PLACEHOLDER,
    REFERENCE,
    UPPER_LIMIT,
    RawTable,
    decoding,
    file_codes,
    naming,
)
from curvesift.io.options import ReadOptions
from curvesift.io.surveys import headerless
from curvesift.io.surveys.formats import PLAIN, format_of
from curvesift.io.surveys.metadata import standard_column, standard_names
from curvesift.io.surveys.nested import flattened
from curvesift.io.surveys.observations import DropReason, Meaning, Observations, reject, reject_bad_values
from curvesift.io.surveys.unnamed_ids import check_one_object_a_file
from curvesift.photometry import DEFAULT_ZERO_POINT, flux_of

NOMINAL_MAG_ERROR = 0.02
_UNIT_ZERO_POINTS = {"Jy": 8.9, "mJy": 16.4, "uJy": 23.9, "µJy": 23.9, "μJy": 23.9, "nJy": 31.4}
_BAND_SURVEYS = {"passband": "plasticc", "fid": "ztf", "filterid": "ztf", "filtercode": "ztf"}


def observations_of(raw: RawTable, choices: ReadOptions) -> Observations:
    """The table's photometry, with the rows that are bad in themselves marked."""
    with naming(raw.source):
        return _Reader(raw, choices).points()


class _Reader:
    def __init__(self, raw: RawTable, choices: ReadOptions) -> None:
        self.raw, self.choices, self.notes = raw, choices, list[str]()
        with decoding():
            table = flattened(raw.table, choices.columns.values())
        if not raw.headed:
            table = headerless.with_names(table, raw.files, choices.columns)
        self.is_ours = is_converted(table.column_names)
        self.format = PLAIN if self.is_ours else format_of(table.column_names)
        self.table = self.format.adapt(table) if self.format.adapt else table
        self.names = self.table.column_names
        self.reason = np.zeros(len(self.table), dtype=np.uint8)
        for marker, why in ((PLACEHOLDER, DropReason.NO_ROW), (UPPER_LIMIT, DropReason.UPPER_LIMIT)):
            if marker in self.names:
                reject(self.reason, truths(self.table[marker], marker), why)

    def column(self, role: str, may_be_constant: bool = False) -> str | None:
        """The name of the column that has this role."""
        if role not in self.choices.columns:
            if self.is_ours:
                return role if role in self.names else None
            taken = {named(self.names, name) for name in self.choices.columns.values()}
            free = [name for name in self.names if name not in taken]
            return find(free, self.format.roles.get(role, ROLES[role]))
        found = named(self.names, self.choices.columns[role])
        if found is None and not may_be_constant:
            raise self.lacking(f"column {self.choices.columns[role]!r}", role)
        return found

    def lacking(self, what: str, role: str) -> InputError:
        return InputError(
            f"it has no {what} among {listed(self.names)}: name one with {option('column', **{role: 'NAME'})}"
        )

    def points(self) -> Observations:
        time_name = self.column("time")
        if time_name is None:
            lack = self.lacking("time column", "time")
            raise InputError(f"{lack}; or, for a table of features, give each row its own object_id")
        kind, value_name = self.brightness_column()
        time = as_mjd(self.table[time_name], time_name, self.format.time_origin)
        value = self.values(value_name)
        error = self.errors(kind, value_name)
        id_name = self.column("object_id", self.choices.columns.get("object_id") in ("file", "folder"))
        objects, ids = self.objects(id_name)
        band_codes, bands = self.bands()
        zero_point = None
        if kind == "flux":
            zero_point, value, error = self.calibrated(value_name, value, error)
        self.reject_flagged()
        reject_bad_values(self.reason, time, value, error, kind == "flux")
        if id_name is None and self.format is PLAIN and "object_id" not in self.choices.columns:
            chosen = {named(self.names, name) for name in self.choices.columns.values()}
            others = self.table.select([at for at, name in enumerate(self.names) if name not in chosen])
            check_one_object_a_file(others, objects, band_codes, value, self.reason == DropReason.KEPT)
        flag = self.column("detected")
        detected = None if flag is None else truths(self.table[flag], flag)
        extras = self.extras(band_codes, bands)
        is_local = key(id_name or "") in self.format.local_ids.split() and {"ra", "dec"} <= extras.keys()
        meaning = Meaning(
            kind == "flux",
            zero_point,
            self.difference(kind, value_name, detected is not None),
            self.stated("time_frame") if self.is_ours else self.format.time_frame or frame_named(time_name),
            is_local and "object_id" not in self.choices.columns,
        )
        arrays = (objects, band_codes, time, value, error, self.reason, detected)
        recognised = "" if self.format is PLAIN else self.format.name
        return Observations(
            self.raw.source, meaning, ids, bands, *arrays, extras, tuple(self.notes), recognised
        )

    def difference(self, kind: str, value_name: str, has_detected: bool) -> bool | None:
        if self.choices.difference is not None:
            return self.choices.difference
        if self.is_ours:
            return self.stated("difference")
        # Another column than the format's own may well be the total.
        if self.format is not PLAIN and key(value_name) in self.format.roles.get(kind, ROLES[kind]).split():
            return self.format.difference
        return True if has_detected else None

    def brightness_column(self) -> tuple[str, str]:
        chosen = self.choices.columns
        flux_first = "flux" in chosen or ("mag" not in chosen and self.column("detected"))
        for kind in ("flux", "mag") if flux_first else ("mag", "flux"):
            if name := self.column(kind):
                return kind, name
        raise self.lacking("magnitude or flux column", "mag")

    def values(self, name: str) -> np.ndarray:
        column = self.table[name]
        if is_text(column.type):
            column = column.cast(pa.large_string())
            limits = series(pc.match_substring_regex(column, r"^\s*[<>]")).cast(pl.Float32).to_numpy() > 0
            if limits.any():
                reject(self.reason, limits, DropReason.UPPER_LIMIT)
                column = pc.utf8_ltrim(column, "<> ")
        return numbers(column, name)

    def errors(self, kind: str, value_name: str) -> np.ndarray:
        role, stem = f"{kind}_err", key(value_name)
        sibling = None if role in self.choices.columns else find(self.names, f"{stem}err {stem}error")
        if name := sibling or self.column(role, may_be_constant=True):
            own, wanted = (_UNIT_ZERO_POINTS.get(unit(column)) for column in (name, value_name))
            scale = flux_of(own, wanted) if own and wanted else 1e-3 if unit(name) == "mmag" else 1
            errors = numbers(self.table[name], name)
            return errors if scale == 1 else errors * scale
        if role in self.choices.columns:
            try:
                return np.full(len(self.table), float(self.choices.columns[role]))
            except ValueError:
                raise self.lacking(f"column {self.choices.columns[role]!r}", role) from None
        rivals = [
            name
            for name in map(key, self.names)
            if any(part in name for part in ("err", "sig", "unc")) and not name.startswith(("ra", "dec"))
        ]
        if kind == "flux" or rivals:
            raise self.lacking("known column of errors", role)
        self.notes.append(
            f"It holds no errors, so every point is given {NOMINAL_MAG_ERROR} mag;"
            f" {option('column', mag_err='NAME')} or {option('column', mag_err=0.1)} gives others."
        )
        return np.full(len(self.table), NOMINAL_MAG_ERROR)

    def objects(self, name: str | None) -> tuple[np.ndarray, pl.Series]:
        if name is None:
            by_folder = self.choices.columns.get("object_id") == "folder"
            ids = [_file_id(path, by_folder, self.format.survey) for path in self.raw.files]
            return file_codes(self.table), pl.Series(ids)
        codes, names = encoded(self.table[name])
        check_exact(self.table[name], names)
        if names.null_count():
            reject(self.reason, names.is_null().to_numpy()[codes], DropReason.NO_ID)
        return codes, names

    def bands(self) -> tuple[np.ndarray, tuple[tuple[str, float], ...]]:
        name, survey = self.column("band", may_be_constant=True), self.format.survey
        # With mag=V, band=V means the band itself.
        name = None if list(self.choices.columns.values()).count(name or "") > 1 else name
        if (stated_survey := find(self.names, "survey")) and len(self.table):
            surveys = {(text or "").lower() for text in encoded(self.table[stated_survey])[1]}
            survey = surveys.pop() if len(surveys) == 1 and surveys <= SURVEY_SPELLINGS.keys() else survey
        if name is not None:
            codes, text = encoded(self.table[name])
            spellings = text.to_list()
            survey = survey or _BAND_SURVEYS.get(key(name), "")
        else:
            if "band" in self.choices.columns and find(self.names, ROLES["band"]):
                raise self.lacking(f"column {self.choices.columns['band']!r}", "band")
            spellings = [self.choices.columns.get("band", self.format.band)]
            codes = np.zeros(len(self.table), dtype=np.int32)
            if band_name(spellings[0], choices=self.choices.bands) == UNKNOWN_BAND:
                self.notes.append(
                    f"It names no band; {option('column', band='NAME')} gives a column, or the band itself."
                )
        if len(spellings) > 10 * MAX_BANDS:
            raise self.lacking(f"column of at most {MAX_BANDS} bands, which is the limit,", "band")
        absent = np.array([(spelling or "").lower() in MISSING - {"none"} for spelling in spellings], bool)
        if absent.any():
            reject(self.reason, absent[codes], DropReason.NO_BAND)
        stated = np.full(len(spellings), math.nan)
        if self.is_ours:
            stated[codes] = numbers(self.table["wavelength"], "wavelength")
        bands = []
        for spelling, length in zip(spellings, stated.tolist(), strict=True):
            band = band_name(spelling or "", survey, self.choices.bands)
            bands.append(
                (band, wavelength(band, self.choices.bands, length if band == spelling else math.nan))
            )
        return codes, tuple(bands)

    def calibrated(
        self, name: str, value: np.ndarray, error: np.ndarray
    ) -> tuple[float | None, np.ndarray, np.ndarray]:
        """The fluxes at one zero point. The user's counts only where the file does not know its own."""
        if column := self.column("zero_point"):
            each = numbers(self.table[column], column)
            known = each[np.isfinite(each)]
            if len(known) == len(each) > 0 and known.min() == known.max():
                return float(known[0]), value, error
            if len(known):
                with np.errstate(all="ignore"):
                    factor = flux_of(each)
                    return DEFAULT_ZERO_POINT, value * factor, error * factor
        own = _UNIT_ZERO_POINTS.get(unit(name))
        given = [own, self.choices.zero_point, self.format.zero_point]
        return next((zero_point for zero_point in given if zero_point is not None), None), value, error

    def reject_flagged(self) -> None:
        for wanted, rule in self.format.flags.items():
            if name := find(self.names, wanted):
                reject(self.reason, rule(self.table[name], name), DropReason.FLAGGED)

    def stated(self, name: str) -> Any:
        """The one value of a column that `write_curves` wrote."""
        if name not in self.names:
            return None
        values = typed(encoded(self.table[name])[1].to_arrow()).to_list()
        if len(values) > 1:
            raise InputError(f"column {name!r} has more than one value: keep each kind in a file of its own")
        return values[0] if values else None

    def extras(self, band_codes: np.ndarray, bands: tuple[tuple[str, float], ...]) -> dict[str, pl.Series]:
        if self.is_ours:
            others = [name for name in self.names if name not in (*ROLES, *MEANING)]
            return {name: standard_column(name, self.table[name]) for name in others}
        # Among photometry, a column called z is more often a band than a redshift.
        names = [name for name in self.names if key(name) not in ("z", "zerr")]
        found = standard_names(names, self.choices.columns, {**METADATA, **self.format.roles})
        extras = {role: standard_column(role, self.table[name]) for role, name in found.items()}
        if REFERENCE in self.names:
            magnitudes = numbers(self.table[REFERENCE], REFERENCE)
            for band in sorted({band for band, _ in bands if band}):
                own = np.where(np.array([name == band for name, _ in bands])[band_codes], magnitudes, np.nan)
                extras[REFERENCE_PREFIX + band] = pl.Series(own, nan_to_null=True)
        return extras


def _file_id(path: str, by_folder: bool, survey: str) -> str:
    stem = file_stem(path)
    # ALeRCE's exports name the object only in the file's or the folder's name.
    generic = stem in ("detections", "non_detections", "forced_photometry")
    name = file_stem(str(Path(path).absolute().parent)) if by_folder or generic else stem
    found = re.match(r"ZTF\d\d[a-z]{7}", name) if survey == "ztf" and not by_folder else None
    return found[0] if found else name
