"""Choosing the column for each role, by its name and by what it holds."""

import re
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pyarrow as pa

from curvesift._utils.text import listed
from curvesift.errors import InputError, option
from curvesift.io.columns.names import CONVERTED, NO_COLUMN, ROLES, find, find_all, key, named, words
from curvesift.io.columns.siblings import error_beside, is_error, is_plain_brightness
from curvesift.io.columns.times import Times, parsed_times, time_columns, time_of_day
from curvesift.io.columns.types import encoded, parsed_numbers, sample_of, series
from curvesift.io.files.raw_table import file_codes
from curvesift.io.surveys.entry import Format
from curvesift.io.surveys.formats import PLAIN

# A column loses to a rival if it is filled in less than this share of the rows that the rival is.
_NEARLY_AS_FULL = 0.98
# In days. Clocks of one moment differ by minutes; more, and one of the columns is something else.
_SAME_MOMENT = 0.1
_CLOCKS = "ut utc uttime timeut utctime timeutc time timeobs obstime timeofday hour"
_FEWEST_NUMBERED_ROWS, _MOST_ROWS_A_TIME = 10, 4
# In days: heliocentric times differ a little across one image.
_ONE_IMAGE = 0.01
# What the `source` of a measurement may be, when it is not the object: a facility or a paper.
_FACILITY = re.compile(
    r"(?i)ztf|atlas|ptf|iptf|asas-?sn|ps1|pan-?starrs|swift|uvot|lcogt|lco|las cumbres|gaia|tess|aavso|hst"
    r"|kait|crts|css|ogle|sdss|des|lsst|lt|not|ntt|vlt|keck|p\d{2,3}|amateur|this (work|paper)"
    r"|(.* )?\d(\.\d+)?[- ]?m|.*(telescope|observatory|et al).*|(19|20)\d\d[a-z&]+\.\S+|\d+(,\d+)+"
)


class Roles:
    """The columns of one table by role. `used` gathers those that were taken, for the account."""

    def __init__(self, table: pa.Table, layout: Format, chosen: Mapping[str, str], is_ours: bool) -> None:
        self.table, self.layout, self.chosen, self.is_ours = table, layout, chosen, is_ours
        self.names: list[str] = table.column_names
        self.used: dict[str, str] = {}
        taken = {named(self.names, name) for name in chosen.values()}
        self.free = [name for name in self.names if name not in taken]

    def use(self, name: str | None, role: str) -> str | None:
        if name is not None:
            self.used.setdefault(name, role)
        return name

    def candidates(self, role: str, may_be_constant: bool = False) -> list[str]:
        """The columns whose names fit the role, the most trusted first."""
        if role not in self.chosen:
            if self.is_ours:
                return [role] if role in self.names and role in CONVERTED else []
            return list(find_all(self.free, self.layout.roles.get(role, ROLES[role])))
        found = named(self.names, self.chosen[role])
        if found is None and not may_be_constant and self.chosen[role].lower() != NO_COLUMN:
            raise self.lacking(f"column {self.chosen[role]!r}", role)
        return [found] if found else []

    def column(self, role: str, may_be_constant: bool = False) -> str | None:
        """The column that has this role, now marked as used."""
        return self.use(next(iter(self.full(self.candidates(role, may_be_constant))), None), role)

    def lacking(self, what: str, role: str, otherwise: str = "") -> InputError:
        shown = listed(name for name in self.names if not name.startswith("_"))
        advice = option("column", **{role: "NAME"})
        return InputError(f"it has no {what} among {shown}: name one with {advice}{otherwise}")

    def full(self, rivals: list[str]) -> list[str]:
        """Without the columns that have gaps where a rival has values."""
        if len(rivals) < 2:
            return rivals
        filled = [_filled(self.table[name]) for name in rivals]
        if filled[0] < len(self.table):
            self.one_file_only()
        return [
            name for name, count in zip(rivals, filled, strict=True) if count >= _NEARLY_AS_FULL * max(filled)
        ]

    def one_file_only(self) -> None:
        """What one file holds must not decide how another is read; this has them read one at a time."""
        if file_codes(self.table).any():
            raise InputError("the contents decide how it is read")

    def time(self) -> str:
        """The column of times. One that disagrees with a rival that holds dates is something else."""
        if "time" in self.chosen or self.is_ours or "time" in self.layout.roles:
            rivals = self.full(self.candidates("time"))
        else:
            rivals = self.full(time_columns(self.free))
        if not rivals:
            raise self.lacking(
                "time column", "time", "; or, for a table of features, give each row its own object_id"
            )
        best, own = rivals[0], self._sampled_times(rivals[0]) if len(rivals) > 1 else None
        for rival in rivals[1:] if own is None or not own.dated or _whole_days(own.days) else ():
            other = self._sampled_times(rival)
            if other is None or (own is not None and not other.dated):
                continue
            if own is None or _spread(own.days - other.days) > _SAME_MOMENT:
                if own is None or not (own.dated and _whole_days(other.days)):
                    best, own = rival, other
                if not _whole_days(other.days):
                    break
        self.use(best, "time")
        return best

    def _sampled_times(self, name: str) -> Times | None:
        with suppress(InputError):
            times, strange = parsed_times(sample_of(self.table[name]), name, self.layout.time_origin)
            return times if np.isfinite(times.days).any() or strange is None else None
        return None

    def time_of_day(self, days: np.ndarray) -> np.ndarray | None:
        """What completes times that are whole dates, in days."""
        if self.is_ours or not _whole_days(sample_of(days)) or not _whole_days(days):
            return None
        for name in find_all([name for name in self.names if name not in self.used], _CLOCKS):
            if (fraction := time_of_day(self.table[name])) is not None:
                self.use(name, "time of day")
                return fraction
            if "time" not in self.chosen and key(name) in ("ut", "utc") and _filled(self.table[name]):
                raise InputError(f"column {name!r} seems to hold the time of day: write it as 23:59:59")
        return None

    def object_id(self) -> str | None:
        """The column of ids: not one of row numbers, nor of the telescopes that the rows come from."""
        rivals = self.full(self.candidates("object_id", self.chosen.get("object_id") in ("file", "folder")))
        if "object_id" not in self.chosen and not self.is_ours:
            rivals = [
                name
                for place, name in enumerate(rivals)
                if not (key(name) == "id" and self._numbers_rows(name, sure=len(rivals) > 1))
                and not (key(name) in ("source", "name") and not place and self._names_facilities(name))
            ]
        return self.use(next(iter(rivals), None), "object_id")

    def _numbers_rows(self, name: str, sure: bool) -> bool:
        """Whether each row has its own id and its own time; the stars of one image share theirs."""
        rows = int(np.searchsorted(file_codes(self.table), 1))
        first = self.table[name][: min(rows, _FEWEST_NUMBERED_ROWS)]
        if len(encoded(first)[1]) < _FEWEST_NUMBERED_ROWS or len(encoded(self.table[name][:rows])[1]) < rows:
            return False
        time = next(time for time, role in self.used.items() if role == "time")
        days = parsed_times(self.table[time][:rows], time)[0].days
        if _spread(days) < _ONE_IMAGE or _MOST_ROWS_A_TIME * len(np.unique(days)) < rows:
            return False
        self.one_file_only()
        if sure or self.layout is not PLAIN or (np.abs(np.diff(parsed_numbers(first)[0])) == 1).all():
            return True
        raise InputError(
            f"column {name!r} is different in every row: give {option('column', object_id='file')} if the"
            f" file is one object, or {option('column', object_id=name)} if each row is one"
        )

    def _names_facilities(self, name: str) -> bool:
        """Of `name`, all must be known as facilities; of `source`, as many as look like objects' names."""
        is_source, first = key(name) == "source", encoded(self.table[name][:1])[1].drop_nulls()
        if not is_source and not any(map(_FACILITY.fullmatch, first)):
            return False
        values = encoded(self.table[name])[1].drop_nulls().to_list()
        others = [value for value in values if not _FACILITY.fullmatch(value)]
        designations = sum(any(map(str.isdigit, value)) for value in others)
        if len(values) - len(others) >= max(designations, 1) and (is_source or not others):
            self.one_file_only()
            self.use(name, "instrument")
            return True
        if is_source and len(values) > 1 and not designations:
            self.one_file_only()
            raise InputError(
                f"column {name!r} holds {listed(values[:3])}, which may be objects or telescopes: give"
                f" {option('column', object_id=name)} or {option('column', instrument=name)}"
            )
        return False

    def instrument(self) -> str | None:
        """The column of cameras or telescopes, which may be one that lost as that of ids."""
        return self.column("instrument") or next((n for n, r in self.used.items() if r == "instrument"), None)

    def brightness(self) -> tuple[str, str] | None:
        """The kind and the column of the brightness, by the usual names."""
        flux_first = "flux" in self.chosen or ("mag" not in self.chosen and self.candidates("detected"))
        kinds = {
            name: kind
            for kind in ("flux", "mag")[:: 1 if flux_first else -1]
            for name in self.candidates(kind)
        }
        if not kinds:
            return None
        best = next(iter(kinds))
        # Limits leave gaps in a column of magnitudes, so only an empty one loses.
        if len(kinds) > 1 and not {"mag", "flux"} & set(self.chosen) and not _filled(self.table[best]):
            best = self.full(list(kinds))[0]
        # The user's own flux outranks the archive's magnitudes.
        if key(best) in ("psfmag", "magpsf") and "mag" not in self.chosen:
            best = next((name for name in kinds if key(name) == "flux"), best)
        return kinds[best], best

    def described_brightness(self) -> tuple[str, str]:
        """The one column with a name such as `mag_auto` or `Corrected Flux`."""
        for kind in ("mag", "flux"):
            found = [name for name in self.free if is_plain_brightness(name, kind) and name not in self.used]
            if len(found) > 1:
                raise InputError(
                    f"the columns {listed(found)} could each be the brightness: choose one with"
                    f" {option('column', **{kind: 'NAME'})}"
                )
            if found:
                return kind, found[0]
        raise self.lacking("magnitude or flux column", "mag", f" or {option('column', flux='NAME')}")

    def error(self, kind: str, value_name: str) -> str | None:
        """The column of errors of this brightness."""
        role = f"{kind}_err"
        if role in self.chosen or self.is_ours:
            return self.column(role, may_be_constant=True)
        own = error_beside(value_name, self.free)
        others = [name for name in self.candidates(role) if name != own]
        return self.use(next(iter(self.full([own, *others] if own else others)), None), role)

    def check_no_error_is_missed(self, kind: str) -> None:
        """Refuse to estimate errors beside a column that may hold them."""
        spare = [name for name in self.free if name not in self.used]
        claimed = {error_beside(name, spare) for name in self.names}
        of_others = {"ra", "dec", "time", "jd", "mjd", "hjd", "bjd", "z", "redshift"}
        rivals = [
            name for name in spare if is_error(name) and name not in claimed and not words(name) & of_others
        ]
        if (
            rivals
            and self.layout is PLAIN
            and not find(rivals, ROLES["flux_err" if kind == "mag" else "mag_err"])
        ):
            advice = f", or estimate them with {option('column', **{f'{kind}_err': NO_COLUMN})}"
            raise self.lacking("known column of errors", f"{kind}_err", advice)


def _filled(column: pa.ChunkedArray) -> int:
    values = series(column)
    if values.dtype.is_float():
        return int(np.count_nonzero(~np.isnan(values.to_numpy())))
    if values.dtype.is_numeric() or values.dtype.is_temporal() or values.dtype.is_nested():
        return len(values) - values.null_count()
    numbers, strange = parsed_numbers(column)
    return int(np.count_nonzero(~np.isnan(numbers) if strange is None else (values != "").to_numpy() == 1))


def _whole_days(days: np.ndarray) -> bool:
    return not (days % 1 > 0).any()


def _spread(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(np.ptp(known)) if len(known) else 0.0
