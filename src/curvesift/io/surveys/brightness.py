"""A table's brightnesses, their errors and its upper limits, on one scale."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from curvesift.bands import ab_offset
from curvesift.errors import InputError, option
from curvesift.io.columns.names import NO_COLUMN, ROLES, find, unit
from curvesift.io.columns.siblings import error_beside
from curvesift.io.columns.types import (
    encoded,
    is_text,
    matching,
    not_a_number,
    numbers,
    parsed_numbers,
    sample_of,
    series,
    strange_cells,
)
from curvesift.io.columns.units import magnitudes_per, part_of, zero_point_of
from curvesift.io.files.raw_table import ROWS_PER_BAD_ROW
from curvesift.io.surveys.formats import PLAIN
from curvesift.io.surveys.limits import with_limits
from curvesift.io.surveys.observations import Brightness, DropReason, is_magnitude, reject, reject_bad_values
from curvesift.io.surveys.roles import Roles
from curvesift.photometry import DEFAULT_ZERO_POINT, MAG_PER_LOG_FLUX, flux_of

# More different values than this that are no magnitudes are no sentinels either.
_MOST_SENTINELS = 10


def excusing(
    column: pa.ChunkedArray, name: str, values: np.ndarray, strange: str | None, reason: np.ndarray
) -> None:
    """Mark a rare cell that is no number, and refuse a column of more."""
    if strange is not None:
        cells = strange_cells(column, values)
        if np.count_nonzero(cells) * ROWS_PER_BAD_ROW > len(cells):
            raise not_a_number(name, strange)
        reject(reason, cells, DropReason.MALFORMED)


class BrightnessReader:
    """Reads the brightness of a table, and marks in `reason` the rows that are bad in it."""

    def __init__(self, roles: Roles, reason: np.ndarray, zero_point: float | None) -> None:
        self.roles, self.table, self.layout = roles, roles.table, roles.layout
        self.reason, self.given_zero_point = reason, zero_point
        self.notes: list[str] = []

    def read(self) -> Brightness:
        roles = self.roles
        kind, name = roles.brightness() or roles.described_brightness()
        if kind == "mag" and (flux_name := self._flux_behind_limits()):
            return self._mixed(name, flux_name)
        found = self._column(kind, name)
        self._reject_bad(found, self.reason)
        return self._signed(found)

    def _signed(self, found: Brightness) -> Brightness:
        """The magnitude of a difference is that of its size, and a column may give its sign."""
        if found.is_flux or not (sign := self.roles.column("negative")):
            return found
        found, negative = (
            found.as_fluxes(),
            matching(self.table[sign], "neg|true|t$|yes|y$|1") & ~found.is_limit,
        )
        return replace(found, value=np.where(negative, -found.value, found.value), difference=True)

    def _reject_bad(self, found: Brightness, reason: np.ndarray) -> None:
        error = np.where(found.is_limit, np.nan, found.error) if found.is_limit.any() else found.error
        reject_bad_values(reason, found.value, error, found.is_flux, instrumental="mag" in self.roles.chosen)

    def _flux_behind_limits(self) -> str | None:
        """A calibrated flux, in a table whose magnitudes may be limits: it measures the faint rows too."""
        roles = self.roles
        declared = "flux_err" in self.layout.roles
        if roles.is_ours or "mag" in roles.chosen or not (declared or self.layout is PLAIN):
            return None
        name = next(iter(roles.candidates("flux") if roles.candidates("limit") else []), None)
        calibrated = name and (roles.candidates("zero_point") or zero_point_of(unit(name)))
        return name if calibrated and (declared or error_beside(name or "", roles.free)) else None

    def _mixed(self, mag_name: str, flux_name: str) -> Brightness:
        flux, mag = self._column("flux", flux_name, has_limits=False), self._column("mag", mag_name)
        if flux.zero_point is None:
            flux = replace(flux, value=np.full(len(self.table), np.nan), zero_point=DEFAULT_ZERO_POINT)
        measured = np.isfinite(flux.value) & (flux.error > 0)
        for part, rows in ((flux, measured), (mag, ~measured)):
            self._reject_bad(part, reason := self.reason.copy())
            self.reason[rows] = reason[rows]
        flux, mag = flux.as_fluxes(), self._signed(mag).as_fluxes()
        value, error = np.where(measured, flux.value, mag.value), np.where(measured, flux.error, mag.error)
        return replace(
            flux, value=value, error=error, is_limit=mag.is_limit & ~measured, difference=mag.difference
        )

    def _column(self, kind: str, name: str, has_limits: bool = True) -> Brightness:
        self.roles.use(name, kind)
        value, marked = self._numbers(name)
        error = self._errors(kind, name)
        if kind == "flux":
            found = self._calibrated(name, Brightness(True, value, error, marked))
        else:
            scale = magnitudes_per(unit(name))
            found = Brightness(False, value if scale == 1 else value * scale, error, marked)
            self._check_magnitudes(name, found.value)
        return with_limits(self.roles, name, found) if has_limits else found

    def _numbers(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """The numbers, and which of them have `<` or `>` in front."""
        column, marked = self.table[name], np.zeros(len(self.table), dtype=bool)
        values, strange = parsed_numbers(column)
        if strange is not None and is_text(column.type):
            column = column.cast(pa.large_string())
            marked = series(pc.match_substring_regex(column, r"^\s*[<>≤≥]")).cast(pl.Float32).to_numpy() > 0
            column = pc.utf8_ltrim(column, "<>≤≥= ")
            values, strange = parsed_numbers(column)
        excusing(column, name, values, strange, self.reason)
        return values, marked

    def _check_magnitudes(self, name: str, values: np.ndarray) -> None:
        known = (sample := sample_of(values))[np.isfinite(sample)]
        odd = known[~is_magnitude(known, instrumental="mag" in self.roles.chosen)]
        if 2 * len(odd) > len(known) and len(np.unique(odd)) > _MOST_SENTINELS:
            raise InputError(
                f"column {name!r} holds values such as {np.median(odd):g}, which no star's magnitude is: give"
                f" {option('column', flux=name)} if they are fluxes, or {option('column', mag=name)} if they"
                " are instrumental magnitudes; thousandths need (mmag) after the name"
            )

    def _errors(self, kind: str, value_name: str) -> np.ndarray:
        """In magnitudes, or in the unit of the flux."""
        roles, role = self.roles, f"{kind}_err"
        if name := roles.error(kind, value_name):
            errors, own = self._numbers(name)[0], unit(name) or unit(value_name)
            scale = magnitudes_per(own) if kind == "mag" else _ratio(own, unit(value_name))
            return errors if scale == 1 else errors * scale
        if (chosen := roles.chosen.get(role, NO_COLUMN)).lower() != NO_COLUMN:
            try:
                return np.full(len(self.table), float(chosen))
            except ValueError:
                raise roles.lacking(f"column {chosen!r}", role) from None
        if role not in roles.chosen:
            flux = find(roles.free, ROLES["flux"]) if kind == "mag" else None
            if flux and (name := roles.use(error_beside(flux, roles.free), role)):
                roles.use(flux, role)
                with np.errstate(all="ignore"):
                    return MAG_PER_LOG_FLUX * self._numbers(name)[0] / np.abs(self._numbers(flux)[0])
            roles.check_no_error_is_missed(kind)
            self.notes.append(
                f"It holds no errors; {option('column', **{role: 'NAME'})} names a column of them, or gives"
                " one number for all."
            )
        return np.full(len(self.table), np.nan)

    def _calibrated(self, name: str, found: Brightness) -> Brightness:
        """The fluxes at one zero point. The user's counts only where the file does not know its own."""
        if part := part_of(unit(name)):
            # Parts may be counted from the mean level, or be of the whole.
            known = (sample := sample_of(found.value))[np.isfinite(sample)]
            level = 0.0 if len(known) and np.median(known) * part > 0.5 else 1.0
            value, error = level + found.value * part, found.error * part
            return replace(found, value=value, error=error, difference=False, scale="relative")
        if column := self.roles.column("zero_point"):
            each = numbers(self.table[column], column)
            known = each[np.isfinite(each)]
            if len(known) == len(each) > 0 and known.min() == known.max():
                return replace(found, zero_point=float(known[0]))
            if len(known):
                with np.errstate(all="ignore"):
                    value, error = found.value * flux_of(each), found.error * flux_of(each)
                return replace(found, value=value, error=error, zero_point=DEFAULT_ZERO_POINT)
        given = [zero_point_of(unit(name) or name), self.given_zero_point, self.layout.zero_point]
        return replace(found, zero_point=next((one for one in given if one is not None), None))

    def as_ab(self, found: Brightness, band_codes: np.ndarray, bands: list[str]) -> Brightness:
        """On the AB system, where a column says which system each row is on."""
        if not (names := self.roles.candidates("system")):
            return found
        codes, systems = encoded(self.table[names[0]])
        spellings = [system or "" for system in systems]
        if not any(re.search(r"(?i)^ab|vega", system) for system in spellings) and "".join(spellings):
            return found
        self.roles.use(names[0], "system")
        table = np.array([[ab_offset(band, system) for system in spellings] for band in bands], dtype=float)
        offsets = table[band_codes, codes] if len(codes) else np.empty(0)
        if unknown := sorted({bands[band] for band in np.unique(band_codes[np.isnan(offsets)])}):
            self.notes.append(
                f"Its Vega magnitudes in {', '.join(unknown)} stay so: no offset to AB is known."
            )
        offsets = np.nan_to_num(offsets)
        if not found.is_flux:
            return replace(found, value=found.value + offsets, scale="AB")
        factor = flux_of(offsets, 0)
        return replace(found, value=found.value * factor, error=found.error * factor, scale="AB")


def _ratio(own: str, wanted: str) -> float:
    """What turns a flux in one unit into another."""
    if own == wanted:
        return 1.0
    if (source := zero_point_of(own)) and (target := zero_point_of(wanted)):
        return flux_of(source, target)
    return (part_of(own) or 1.0) / (part_of(wanted) or 1.0)
