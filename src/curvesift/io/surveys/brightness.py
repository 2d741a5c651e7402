"""A table's brightnesses, their errors and its upper limits, on one scale."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from curvesift.bands import ab_offset
from curvesift.curves import LIMIT_SIGMAS
from curvesift.errors import InputError, option
from curvesift.io.columns.names import NO_COLUMN, ROLES, find, find_all, key, unit
from curvesift.io.columns.siblings import error_beside
from curvesift.io.columns.types import (
    TRUTH_WORDS,
    encoded,
    is_text,
    matching,
    not_a_number,
    numbers,
    parsed_numbers,
    sample_of,
    series,
    strange_cells,
    truths,
)
from curvesift.io.columns.units import magnitudes_per, part_of, zero_point_of
from curvesift.io.files.raw_table import ROWS_PER_BAD_ROW, UPPER_LIMIT
from curvesift.io.surveys.formats import PLAIN
from curvesift.io.surveys.observations import DropReason, is_magnitude, reject, reject_bad_values
from curvesift.io.surveys.roles import Roles
from curvesift.photometry import DEFAULT_ZERO_POINT, MAG_PER_LOG_FLUX, flux_of, fluxes_at

_LIMIT_WORDS = r"[<>]=?$|(upper[-_ ]?)?lim(it)?$|ul$|upper$|non[-_ ]?det"
# Columns that may say in words that a row is a limit.
_REMARKS = "type status tag kind flag note notes remark remarks comment"
# A flux that is marked as a limit but is under so many errors is the noise, and not the limit.
_LEAST_LIMIT_SIGMAS = 2.5
# More different values than this that are no magnitudes are no sentinels either.
_MOST_SENTINELS = 10


@dataclass(frozen=True)
class Brightness:
    """Of each row. `value` is the limit where `is_limit`, and `error` is NaN where it must be estimated.

    `difference` is None where the columns do not tell, and `scale` is for the account.
    """

    is_flux: bool
    value: np.ndarray
    error: np.ndarray
    is_limit: np.ndarray
    zero_point: float | None = None
    difference: bool | None = None
    scale: str = ""

    def as_fluxes(self) -> "Brightness":
        own = self.zero_point if self.is_flux else None
        with np.errstate(all="ignore"):
            value, error = fluxes_at(DEFAULT_ZERO_POINT, self.value, self.error, own)
        return replace(self, is_flux=True, value=value, error=error, zero_point=DEFAULT_ZERO_POINT)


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
        # The magnitude of a difference is that of its size.
        if not found.is_flux and (sign := roles.column("negative")):
            found, negative = found.as_fluxes(), truths(self.table[sign], sign) & ~found.is_limit
            return replace(found, value=np.where(negative, -found.value, found.value), difference=True)
        return found

    def _reject_bad(self, found: Brightness, reason: np.ndarray) -> None:
        error = np.where(found.is_limit, np.nan, found.error) if found.is_limit.any() else found.error
        reject_bad_values(reason, found.value, error, found.is_flux, instrumental="mag" in self.roles.chosen)

    def _flux_behind_limits(self) -> str | None:
        """A calibrated flux, in a table whose magnitudes may be limits: it measures the faint rows too."""
        roles = self.roles
        if (
            self.layout is not PLAIN
            or roles.is_ours
            or "mag" in roles.chosen
            or not roles.candidates("limit")
        ):
            return None
        name = next(iter(roles.candidates("flux")), None)
        calibrated = name and (roles.candidates("zero_point") or zero_point_of(unit(name)))
        return name if calibrated and error_beside(name or "", roles.free) else None

    def _mixed(self, mag_name: str, flux_name: str) -> Brightness:
        flux, mag = self._column("flux", flux_name, with_limits=False), self._column("mag", mag_name)
        if flux.zero_point is None:
            flux = replace(flux, value=np.full(len(self.table), np.nan), zero_point=DEFAULT_ZERO_POINT)
        measured = np.isfinite(flux.value) & (flux.error > 0)
        for part, rows in ((flux, measured), (mag, ~measured)):
            self._reject_bad(part, reason := self.reason.copy())
            self.reason[rows] = reason[rows]
        flux, mag = flux.as_fluxes(), mag.as_fluxes()
        value, error = np.where(measured, flux.value, mag.value), np.where(measured, flux.error, mag.error)
        return replace(flux, value=value, error=error, is_limit=mag.is_limit & ~measured)

    def _column(self, kind: str, name: str, with_limits: bool = True) -> Brightness:
        self.roles.use(name, kind)
        value, marked = self._numbers(name)
        error = self._errors(kind, name)
        if kind == "flux":
            found = self._calibrated(name, Brightness(True, value, error, marked))
        else:
            scale = magnitudes_per(unit(name))
            found = Brightness(False, value if scale == 1 else value * scale, error, marked)
            self._check_magnitudes(name, found.value)
        return self._with_limits(name, found) if with_limits else found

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
        given = [zero_point_of(unit(name)), self.given_zero_point, self.layout.zero_point]
        return replace(found, zero_point=next((one for one in given if one is not None), None))

    def _with_limits(self, name: str, found: Brightness) -> Brightness:
        flagged, depth = self._limit_columns(name, found)
        for wanted, rule in self.layout.limits.items():
            if column := find(self.roles.names, wanted):
                flagged = flagged | rule(self.table[column], column)
        if self.layout.limit_if_no_error:
            flagged = flagged | np.isnan(found.error)
        if UPPER_LIMIT in self.roles.names:
            flagged = flagged | truths(self.table[UPPER_LIMIT], UPPER_LIMIT)
        elif depth is not None:
            absent = np.isnan(found.value) if found.is_flux else ~is_magnitude(found.value)
            flagged = flagged | (absent & np.isfinite(depth))
        if not flagged.any():
            return found
        limit = found.value
        if found.is_flux:
            is_noise = (found.error > 0) & ~(limit >= _LEAST_LIMIT_SIGMAS * found.error) & ~found.is_limit
            limit = np.where(is_noise, LIMIT_SIGMAS * found.error, limit)
        limit = limit if depth is None else np.where(np.isnan(depth), limit, depth)
        limit = np.where(limit > 0, limit, np.nan) if found.is_flux and not self.roles.is_ours else limit
        return replace(found, value=np.where(flagged, limit, found.value), is_limit=flagged)

    def _limit_columns(self, value_name: str, found: Brightness) -> tuple[np.ndarray, np.ndarray | None]:
        """The rows that a column marks as limits, and any column of depths in the brightness's own units."""
        roles, flagged, depth = self.roles, found.is_limit, None
        if roles.is_ours:
            own = roles.use(f"{value_name}_limit" if f"{value_name}_limit" in roles.names else None, "limit")
            return flagged, numbers(self.table[own], own) if own else None
        if not found.is_flux and (name := roles.column("detected")):
            flagged = flagged | ~truths(self.table[name], name)
        names = roles.candidates("limit")
        if self.layout is PLAIN and "limit" not in roles.chosen:
            names += find_all(
                roles.free, " ".join(form.format(key(value_name)) for form in ("l{}", "{}limitflag"))
            )
            for name in find_all(roles.free, _REMARKS):
                if (
                    is_text(self.table[name].type)
                    and (marks := matching(self.table[name], _LIMIT_WORDS)).any()
                ):
                    flagged = flagged | marks
                    roles.use(name, "limit")
        for name in names:
            values, strange = parsed_numbers(column := self.table[name])
            if strange is not None:
                cells = {(cell or "").lower() for cell in encoded(column)[1]} - {""}
                is_marks = not cells <= TRUTH_WORDS and any(re.match(_LIMIT_WORDS, cell) for cell in cells)
                flagged = flagged | (matching(column, _LIMIT_WORDS) if is_marks else truths(column, name))
            elif np.isin(values[~np.isnan(values)], (-1, 0, 1)).all():
                flagged = flagged | (np.abs(values) == 1)
            elif depth is not None or (depth := _depths(name, values, found)) is None:
                continue
            roles.use(name, "limit")
        return flagged, depth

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


def _depths(name: str, values: np.ndarray, found: Brightness) -> np.ndarray | None:
    """Limiting magnitudes or fluxes in the units of the brightness; None if they cannot be given those."""
    if "flux" in key(name):
        return values if found.is_flux else None
    values = np.where(is_magnitude(values) & (values > 0), values, np.nan)
    if not found.is_flux:
        return values
    return None if found.zero_point is None else flux_of(values, found.zero_point)


def _ratio(own: str, wanted: str) -> float:
    """What turns a flux in one unit into another."""
    if own == wanted:
        return 1.0
    if (source := zero_point_of(own)) and (target := zero_point_of(wanted)):
        return flux_of(source, target)
    return (part_of(own) or 1.0) / (part_of(wanted) or 1.0)
