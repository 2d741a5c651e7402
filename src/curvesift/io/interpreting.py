"""Giving a sheet's columns their meaning."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from curvesift.bands import UNKNOWN_BAND, BandChoices, band_name, wavelength
from curvesift.curves import DEFAULT_ZERO_POINT
from curvesift.errors import InputError
from curvesift.io.cells import MISSING, check_exact, encoded, is_text, numbers, series, truths, typed
from curvesift.io.cleaning import reject_bad_values
from curvesift.io.columns import METADATA, ROLES, find, key, listed, named, unit
from curvesift.io.formats import Format, format_of
from curvesift.io.metadata import standard_column, standard_names
from curvesift.io.points import Meaning, Points, Reason, reject
from curvesift.io.sheets import Sheet, naming
from curvesift.io.times import as_mjd, frame_named
from curvesift.limits import MAX_BANDS

NOMINAL_MAG_ERROR = 0.02
# The columns in which `write_curves` records what the numbers mean.
MEANING_COLUMNS = ("wavelength", "zero_point", "difference", "time_frame")
_UNIT_ZERO_POINTS = {"Jy": 8.9, "mJy": 16.4, "uJy": 23.9, "µJy": 23.9, "μJy": 23.9, "nJy": 31.4}
_BAND_SURVEYS = {"passband": "plasticc", "fid": "ztf", "filterid": "ztf", "filtercode": "ztf"}
_SUFFIXES = frozenset(
    [".gz", ".bz2", ".zst", ".csv", ".tsv", ".txt", ".dat", ".time", ".tbl", ".ecsv", ".xml", ".vot"]
) | {".parquet", ".pq", ".fits", ".fit", ".json", ".lc", ".avro", ".arrow", ".feather"}


@dataclass(frozen=True)
class Choices:
    """What the user settled; see `curvesift.read`."""

    columns: Mapping[str, str] = field(default_factory=dict)
    bands: BandChoices = field(default_factory=dict)
    zero_point: float | None = None


def holds_photometry(sheet: Sheet, choices: Choices) -> bool:
    """Whether it has a time or a brightness column, as no feature table does."""
    names = sheet.table.column_names
    roles = {"time", "mag", "flux"}
    if not sheet.headed or roles & set(choices.columns) or format_of(names).needs:
        return True
    keys = set(map(key, names))
    has = {role for role in ROLES if keys & set(ROLES[role].split())}
    return "time" in has or {"mag", "mag_err"} <= has or {"flux", "flux_err"} <= has or "band" in has


def points_of(sheet: Sheet, choices: Choices) -> Points:
    """The sheet's photometry, with the rows that are bad in themselves marked."""
    with naming(sheet.source):
        return _Reader(sheet, choices).points()


class _Reader:
    def __init__(self, sheet: Sheet, choices: Choices) -> None:
        self.sheet, self.choices = sheet, choices
        self.format: Format = format_of(sheet.table.column_names)
        self.table = self.format.adapt(sheet.table) if self.format.adapt else sheet.table
        self.names = self.table.column_names
        self.is_ours = {"wavelength", "time_frame"} <= set(self.names)
        self.reason = np.zeros(len(self.table), dtype=np.uint8)
        self.notes: list[str] = []

    def column(self, role: str, may_be_constant: bool = False) -> str | None:
        """The name of the column that has this role."""
        if role not in self.choices.columns:
            taken = {named(self.names, name) for name in self.choices.columns.values()}
            free = [name for name in self.names if name not in taken]
            return find(free, self.format.roles.get(role, ROLES[role]))
        found = named(self.names, self.choices.columns[role])
        if found is None and not may_be_constant:
            raise self.lacking(f"column {self.choices.columns[role]!r}", role)
        return found

    def lacking(self, what: str, role: str) -> InputError:
        return InputError(f"it has no {what} among {listed(self.names)}: name one with --column {role}=NAME")

    def points(self) -> Points:
        time_name = self.column("time")
        if time_name is None:
            raise self.lacking("time column", "time")
        kind, value_name = self.brightness_column()
        time = as_mjd(self.table[time_name], time_name)
        value = self.values(value_name)
        error = self.errors(kind)
        objects, ids = self.objects(time)
        band_codes, bands = self.bands()
        zero_point = None
        if kind == "flux":
            zero_point, value, error = self.calibrated(value_name, value, error)
        self.reject_flagged()
        reject_bad_values(self.reason, time, value, error, kind == "flux")
        flag = self.column("detected")
        detected = None if flag is None else truths(self.table[flag], flag)
        frame = frame_named(time_name) or self.format.time_frame
        difference = self.format.difference
        if self.is_ours:
            frame, difference = self.stated("time_frame"), self.stated("difference")
        elif difference is None and detected is not None:
            difference = True
        local_ids = self.format.local_ids and "object_id" not in self.choices.columns
        meaning = Meaning(kind == "flux", zero_point, difference, frame, local_ids)
        arrays = (objects, band_codes, time, value, error, self.reason)
        return Points(
            self.sheet.source, meaning, ids, bands, *arrays, detected, self.extras(), tuple(self.notes)
        )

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
                reject(self.reason, limits, Reason.UPPER_LIMIT)
                column = pc.utf8_ltrim(column, "<> ")
        return numbers(column, name)

    def errors(self, kind: str) -> np.ndarray:
        role = f"{kind}_err"
        if name := self.column(role, may_be_constant=True):
            return numbers(self.table[name], name)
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
            " --column mag_err=NAME or mag_err=0.1 gives others."
        )
        return np.full(len(self.table), NOMINAL_MAG_ERROR)

    def objects(self, time: np.ndarray) -> tuple[np.ndarray, pl.Series]:
        chosen = self.choices.columns.get("object_id")
        name = self.column("object_id", may_be_constant=chosen in ("file", "folder"))
        if name is None:
            paths = [PurePath(path) for path, _ in self.sheet.files]
            ids = [path.parent.name if chosen == "folder" else file_stem(path) for path in paths]
            return np.repeat(np.arange(len(ids)), [rows for _, rows in self.sheet.files]), pl.Series(ids)
        codes, names = encoded(self.table[name])
        check_exact(self.table[name], names)
        if names.null_count():
            nameless = names.is_null().to_numpy()[codes]
            reject(self.reason, nameless & np.isnan(time), Reason.NO_ROW)
            reject(self.reason, nameless, Reason.NO_ID)
        return codes, names

    def bands(self) -> tuple[np.ndarray, tuple[tuple[str, float], ...]]:
        name, survey = self.column("band", may_be_constant=True), self.format.survey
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
                self.notes.append("It names no band; --column band=NAME gives a column, or the band itself.")
        if len(spellings) > 10 * MAX_BANDS:
            raise self.lacking(f"column of at most {MAX_BANDS} bands, which is the limit,", "band")
        absent = np.array([(spelling or "").lower() in MISSING - {"none"} for spelling in spellings], bool)
        if absent.any():
            reject(self.reason, absent[codes], Reason.NO_BAND)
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
                    factor = 10 ** (0.4 * (DEFAULT_ZERO_POINT - each))
                    return DEFAULT_ZERO_POINT, value * factor, error * factor
        own = _UNIT_ZERO_POINTS.get(unit(name))
        given = [own, self.choices.zero_point, self.format.zero_point]
        return next((zero_point for zero_point in given if zero_point is not None), None), value, error

    def reject_flagged(self) -> None:
        for wanted, bits in self.format.flags.items():
            if name := find(self.names, wanted):
                flags = np.nan_to_num(numbers(typed(self.table[name]).to_arrow(), name)).astype(np.int64)
                reject(self.reason, flags & bits != 0, Reason.FLAGGED)

    def stated(self, name: str) -> Any:
        """The one value of a column that `write_curves` wrote."""
        if name not in self.names:
            return None
        values = typed(encoded(self.table[name])[1].to_arrow()).to_list()
        return values[0] if len(values) == 1 else None

    def extras(self) -> dict[str, pl.Series]:
        if self.is_ours:
            others = [name for name in self.names if name not in (*ROLES, *MEANING_COLUMNS)]
            return {name: standard_column(name, self.table[name]) for name in others}
        # Among photometry, a column called z is more often a band than a redshift.
        names = [name for name in self.names if key(name) not in ("z", "zerr")]
        found = standard_names(names, self.choices.columns, {**METADATA, **self.format.roles})
        return {role: standard_column(role, self.table[name]) for role, name in found.items()}


def file_stem(path: PurePath) -> str:
    """A file's name without the suffixes that tell its format; other dots may be part of an id."""
    while path.suffix.lower() in _SUFFIXES:
        path = path.with_suffix("")
    return path.name
