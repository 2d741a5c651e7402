"""Giving a table's columns their meaning."""

import zlib
from typing import Any

import numpy as np
import polars as pl

from curvesift.bands import UNKNOWN_BAND
from curvesift.curves import REFERENCE_PREFIX, TIME_RESOLUTION
from curvesift.errors import InputError, option
from curvesift.io.columns.ids import check_exact
from curvesift.io.columns.names import (
    CONVERTED,
    METADATA,
    NO_COLUMN,
    ROLES,
    bare,
    find,
    find_all,
    is_converted,
    key,
    unit,
)
from curvesift.io.columns.siblings import with_distinct_names
from curvesift.io.columns.times import (
    frame_named,
    from_digits,
    is_spreadsheet_date,
    parsed_times,
    rounding_by_type,
)
from curvesift.io.columns.types import encoded, numbers, truths, typed
from curvesift.io.columns.units import is_time_unit
from curvesift.io.files.raw_table import (
    FILE,
    MALFORMED,
    PLACEHOLDER,
    REFERENCE,
    RawTable,
    decoding,
    file_codes,
    naming,
)
from curvesift.io.options import ReadOptions
from curvesift.io.surveys import headerless, wide
from curvesift.io.surveys.account import account_of
from curvesift.io.surveys.band_column import bands_of
from curvesift.io.surveys.brightness import Brightness, BrightnessReader, excusing
from curvesift.io.surveys.entry import is_set
from curvesift.io.surveys.file_names import file_id, name_and_band
from curvesift.io.surveys.formats import PLAIN, format_of, with_own_flux
from curvesift.io.surveys.metadata import standard_column, standard_names
from curvesift.io.surveys.nested import flattened
from curvesift.io.surveys.observations import DropReason, Meaning, Observations, reject
from curvesift.io.surveys.roles import Roles
from curvesift.io.surveys.unnamed_ids import check_one_object_a_file


def observations_of(raw: RawTable, choices: ReadOptions) -> Observations:
    """The table's photometry, with the rows that are bad in themselves marked."""
    with naming(raw.source):
        return _Reader(raw, choices).points()


class _Reader:
    def __init__(self, raw: RawTable, choices: ReadOptions) -> None:
        self.raw, self.choices, self.chosen = raw, choices, choices.columns
        self.notes, self.details = list[str](), dict[str, str]()
        with decoding():
            table = flattened(raw.table, self.chosen.values())
        if not raw.headed:
            table = headerless.with_names(table, raw.files, self.chosen)
        table = with_distinct_names(table)
        self.own_names = table.column_names
        self.is_ours = is_converted(table.column_names)
        self.format = PLAIN if self.is_ours else format_of(table.column_names)
        self.format = with_own_flux(self.format, table.column_names, self.chosen)
        table = self.format.adapt(table, self.chosen) if self.format.adapt else table
        self.roles = Roles(table, self.format, self.chosen, self.is_ours)
        # The file's own columns behind each that stands for several.
        self.sources = dict[str, list[str]]()
        if bands := wide.band_columns(self.roles):
            self.roles = Roles(wide.lengthened(table, bands), self.format, self.chosen, self.is_ours)
            self.details["band"] = "from the columns' names"
            for columns in bands.values():
                for made, name in columns.items():
                    self.sources.setdefault(made, []).append(name)
        self.table, self.names = self.roles.table, self.roles.names
        self.reason = np.zeros(len(self.table), dtype=np.uint8)
        for marker, why in ((MALFORMED, DropReason.MALFORMED), (PLACEHOLDER, DropReason.NO_ROW)):
            if marker in self.names:
                reject(self.reason, truths(self.table[marker], marker), why)

    def points(self) -> Observations:
        roles, reason = self.roles, self.reason
        time_name = roles.time()
        time, frame = self.times(time_name)
        id_name = roles.object_id()
        named_files = [name_and_band(path, self.raw.headed) for path in self.raw.files]
        objects, ids = self.objects(id_name, [name for name, _ in named_files])
        # A chosen column's name may give the band, so it is taken first.
        for kind in {"mag", "flux"} & set(self.chosen):
            roles.column(kind)
        band_codes, bands = bands_of(roles, self.choices.bands, [band for _, band in named_files], reason)
        flags = self.reject_flagged()
        reject(reason, ~np.isfinite(time), DropReason.NOT_FINITE)
        reader = BrightnessReader(roles, reason, self.choices.zero_point)
        brightness = reader.as_ab(reader.read(), band_codes, [band for band, _ in bands])
        reject(reason, brightness.is_limit, DropReason.UPPER_LIMIT)
        for name in flags:
            roles.use(name, "bad")
        flag = roles.column("detected")
        segment = self.segments()
        if id_name is None and self.format is PLAIN and "object_id" not in self.chosen:
            others = self.table.select([at for at, name in enumerate(self.names) if name not in roles.used])
            check_one_object_a_file(others, objects, band_codes, brightness.value, reason == DropReason.KEPT)
        extras = self.extras(band_codes, bands)
        if rounding := rounding_by_type(self.table[time_name], time_name):
            extras[TIME_RESOLUTION] = pl.Series(np.full(len(time), rounding))
        is_local = key(id_name or "") in self.format.local_ids.split() and {"ra", "dec"} <= extras.keys()
        meaning = Meaning(
            brightness.is_flux,
            brightness.zero_point,
            self.difference(brightness, flag is not None),
            frame,
            is_local and "object_id" not in self.chosen,
            self.choices.level and not self.is_ours,
        )
        self.describe_bands(bands)
        return Observations(
            self.raw.source,
            meaning,
            ids,
            bands,
            *(objects, band_codes, time, brightness.value, brightness.error, reason),
            detected=None if flag is None else truths(self.table[flag], flag),
            segment=segment,
            extras=extras,
            notes=(*self.notes, *reader.notes, *filter(None, [self.format.note])),
            account=account_of(roles, self.own_names, self.sources, self.details, brightness.scale),
        )

    def times(self, name: str) -> tuple[np.ndarray, str | None]:
        """Days, and their frame."""
        if self.is_ours:
            return numbers(self.table[name], name), self.stated("time_frame")
        (days, form, dated), strange = parsed_times(self.table[name], name, self.format.time_origin)
        excusing(self.table[name], name, days, strange, self.reason)
        if not dated and unit(name).isalpha() and "time" not in self.chosen and not is_time_unit(unit(name)):
            raise InputError(
                f"the unit of column {name!r} is none of time: correct it, or give"
                f" {option('column', time=bare(name))} if they are days"
            )
        if key(name) == "date" and "time" not in self.chosen and is_spreadsheet_date(self.table[name], name):
            raise InputError(
                f"column {name!r} may hold a spreadsheet's day numbers: save them as dates, or give"
                f" {option('column', time=name)} if they are MJD"
            )
        if key(name) == "year" and len(parts := list(find_all(self.names, "month day"))) == 2:
            year, month, day = (numbers(self.table[part], part) for part in (name, *parts))
            days, form = from_digits(10_000 * year + 100 * month + day, name), "dates"
            self.roles.used |= dict.fromkeys(parts, "time")
        if dated and (fraction := self.roles.time_of_day(days)) is not None:
            days = days + fraction
        frame = frame_named(name)
        frame = frame if "time" in self.chosen and frame else self.format.time_frame or frame
        self.details["time"] = f"{form}, {frame}" if frame else form
        return days, frame

    def difference(self, brightness: Brightness, has_detected: bool) -> bool | None:
        if self.choices.difference is not None:
            return self.choices.difference
        if self.is_ours:
            return self.stated("difference")
        if brightness.difference is not None:
            return brightness.difference
        # Another column than the format's own may well be the total.
        kind = "flux" if brightness.is_flux else "mag"
        name = next((name for name, role in self.roles.used.items() if role == kind), "")
        if self.format is not PLAIN and key(name) in self.format.roles.get(kind, ROLES[kind]).split():
            return self.format.difference
        return True if has_detected else None

    def objects(self, name: str | None, file_names: list[str]) -> tuple[np.ndarray, pl.Series]:
        if name is None:
            choice, survey = self.chosen.get("object_id"), self.format.survey
            self.details["object_id"] = f"from the {'folder' if choice == 'folder' else 'file'}'s name"
            ids = [
                file_id(
                    path,
                    own,
                    choice,
                    survey,
                    self.raw.namesakes if path in self.raw.namesakes else self.choices.namesakes,
                )
                for path, own in zip(self.raw.files, file_names, strict=True)
            ]
            return file_codes(self.table), pl.Series(ids)
        codes, names = encoded(self.table[name])
        check_exact(self.table[name], names)
        if names.null_count():
            reject(self.reason, names.is_null().to_numpy()[codes], DropReason.NO_ID)
        return codes, names

    def describe_bands(self, bands: tuple[tuple[str, float], ...]) -> None:
        if "band" in self.roles.used.values():
            return
        self.details["band"] = ", ".join(dict.fromkeys(band for band, _ in bands))
        if self.details["band"] == UNKNOWN_BAND:
            self.notes.append(
                f"It names no band; {option('column', band='NAME')} gives a column, or the band itself."
            )

    def reject_flagged(self) -> list[str]:
        """Mark the rows that a flag calls bad, and give the flags' columns."""
        if self.is_ours or self.chosen.get("bad", "").lower() == NO_COLUMN:
            return []
        rules = {find(self.names, wanted): rule for wanted, rule in self.format.flags.items()}
        rules |= dict.fromkeys(self.roles.candidates("bad"), is_set)
        present = {name: rule for name, rule in rules.items() if name}
        for name, rule in present.items():
            reject(self.reason, rule(self.table[name], name), DropReason.FLAGGED)
        return list(present)

    def segments(self) -> np.ndarray | None:
        """A number for each row's sector or instrument that no other file changes; odd for a sector."""
        if not self.choices.level:
            return None
        sector = self.roles.column("sector")
        if name := sector or (None if self.format.sector_per_file else self.roles.instrument()):
            codes, text = encoded(self.table[name])
            labels = text.to_list()
        elif self.format.sector_per_file:
            codes, labels = file_codes(self.table), [path.rpartition("/")[2] for path in self.raw.files]
        else:
            return None
        is_sector = bool(sector or self.format.sector_per_file)
        # Two pipelines give one sector two levels.
        prefix = self.format.name if is_sector else ""
        hashes = [
            zlib.crc32(f"{prefix}{label}".encode()) & ~1 | is_sector if label else 0 for label in labels
        ]
        return np.array(hashes, dtype=np.uint32)[codes]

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
            self.own_names = [name for name in self.own_names if name in self.roles.used]
            others = [name for name in self.names if name not in (*CONVERTED, MALFORMED, FILE)]
            found = {name: standard_column(name, self.table[name]) for name in others}
            return {n: v for n, v in found.items() if n != TIME_RESOLUTION or v.null_count() < len(v)}
        # Among photometry, a column called z is more often a band than a redshift.
        names = [name for name in self.names if key(name) not in ("z", "zerr")]
        columns = standard_names(names, self.chosen, {**METADATA, **self.format.roles})
        extras = {role: standard_column(role, self.table[name]) for role, name in columns.items()}
        for role, name in columns.items():
            self.roles.use(name, role)
        if REFERENCE in self.names:
            magnitudes = numbers(self.table[REFERENCE], REFERENCE)
            for band in sorted({band for band, _ in bands if band}):
                own = np.where(np.array([name == band for name, _ in bands])[band_codes], magnitudes, np.nan)
                extras[REFERENCE_PREFIX + band] = pl.Series(own, nan_to_null=True)
        return extras
