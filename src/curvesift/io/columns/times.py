"""Time columns as Modified Julian Dates."""

import re
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from curvesift.errors import InputError
from curvesift.io.columns.names import ROLES, find_all, key, stated_origin, unit, words
from curvesift.io.columns.types import Column, parsed_numbers, sample_of, series, texts
from curvesift.io.columns.units import days_per

MJD_ORIGIN = 2_400_000.5
# Times that are rounded to more days than this hide the shortest periods.
COARSE_DAYS = 0.02
_UNIX_MJD = 40_587
_TDB_MINUS_UTC = 69.184  # seconds, since 2017
_ORIGINS = {"btjd": 2_457_000.0, "bkjd": 2_454_833.0}
# The years 1585 to 2132. A time in this range is a full Julian date, whatever its column is called.
_JULIAN_DATES = (2_300_000, 2_500_000)
# Times that count from a survey's own origin are smaller than any MJD of a survey.
_EARLIEST_MJD = 20_000
# Between these, in seconds, lie the years 1973 to 2096, and no count of days.
_UNIX_SECONDS = (1e8, 4e9)
# The years 1990 to 2031 there, and 1949 to 1990 as MJD.
_SPREADSHEET_DAYS = (33_000, 48_000)
_YEARS = (1600, 2200)
_FRAMES = {
    "barycentric": {"bjd", "bjdtdb", "btjd", "bkjd", "bmjd"},
    "heliocentric": {"hjd", "hmjd", "mhjd"},
    "topocentric": {"mjd", "jd", "mjdobs", "obsmjd", "obsjd"},
}
_TIME_WORDS = {"time", "year"}.union(*_FRAMES.values())
# With one of these, a column holds some other time than that of the measurement.
_OTHER_TIMES = {"err", "error", "e", "ref", "start", "end", "first", "last", "peak", "max", "min", "corr"}
_OTHER_TIMES |= {"exp", "exposure", "processed", "withdrawn", "rise", "fall", "span", "resolution", "frame"}
_SINCE = re.compile(r"(\w+) since (\w*JD) (\d+\.?\d*)", re.IGNORECASE)
_CLOCK = r"^(?P<h>\d\d?):(?P<m>\d\d)(?::(?P<s>\d\d(?:\.\d*)?))?$"
_DAY_WITH_FRACTION = r"^(?P<day>\d{4}-\d\d-\d\d)(?P<fraction>\.\d+)$"


class Times(NamedTuple):
    """Days, as MJD if they are `dated`; `form` says how they were written."""

    days: np.ndarray
    form: str
    dated: bool = True


def time_columns(names: Sequence[str], usual: str = ROLES["time"]) -> list[str]:
    """The columns whose names say that they hold times, the most trusted first."""
    if found := list(find_all(names, usual)):
        return found
    found = [name for name in names if words(name) & _TIME_WORDS and not words(name) & _OTHER_TIMES]
    order = [*_FRAMES, None]
    return sorted(found, key=lambda name: order.index(frame_named(name)))


def frame_named(name: str) -> str | None:
    """The frame that a time column's name implies."""
    said = {key(name), *words(name), *words(unit(name))}
    return next((frame for frame, keys in _FRAMES.items() if said & keys), None)


def counted_since(time_unit: str, clock: str, origin: float) -> str:
    """A unit that says where times count from, as in "d since BJD 2457000.0"."""
    return f"{time_unit} since {clock} {origin:.9f}"


def parsed_times(column: Column, name: str, origin: float | None = None) -> tuple[Times, str | None]:
    """Days, as MJD where the values, name or caller give the origin; and the first cell that is no time."""
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return Times(_from_dates(series(column).to_numpy()), "dates"), None
    values, strange = parsed_numbers(column)
    if strange is not None and re.match(r"\d+([-/.])\w+\1\d", strange):
        return Times(_from_iso(texts(column), name), "dates"), None
    return _from_numbers(values, name, origin), strange


def _from_numbers(values: np.ndarray, name: str, survey_origin: float | None) -> Times:
    sample = sample_of(values)
    typical = float(np.median(finite)) if len(finite := sample[np.isfinite(sample)]) else 0.0
    since = _SINCE.fullmatch(unit(name))
    own_unit = since[1] if since else unit(name)
    scale = days_per(own_unit)
    origin = float(since[3]) if since else stated_origin(name)
    if origin is not None:
        clock = since[2] if since else name
        origin += MJD_ORIGIN if origin < _JULIAN_DATES[0] and re.search(r"(?i)mh?jd", clock) else 0
        whole = scale in (None, 1) and typical > _JULIAN_DATES[0]
        shift = -MJD_ORIGIN if whole else origin - MJD_ORIGIN
        return Times(values * (scale or 1) + shift, f"{own_unit if scale else 'days'} since JD {origin:.10g}")
    if (scale == 365.25 or "year" in words(name)) and _YEARS[0] < typical < _YEARS[1]:
        return Times(_from_years(values), "decimal years")
    if scale is None or {"unix", "timestamp"} & words(name):
        for per_second in (1, 1e3, 1e6, 1e9):
            if _UNIX_SECONDS[0] < typical / per_second < _UNIX_SECONDS[1]:
                return Times(values / (86_400 * per_second) + _UNIX_MJD, "Unix time")
    if scale not in (None, 1):
        return Times(values * scale, f"{own_unit}, origin unknown", dated=False)
    if _YEARS[0] < typical / 10_000 < _YEARS[1]:
        return Times(from_digits(values, name), "dates")
    origin = next((_ORIGINS[w] for w in words(name) | words(unit(name)) if w in _ORIGINS), survey_origin)
    full = (values > _JULIAN_DATES[0]) & (values < _JULIAN_DATES[1])
    if origin is not None and typical < _EARLIEST_MJD:
        return Times(
            values + np.where(full, -MJD_ORIGIN, origin - MJD_ORIGIN), f"days since JD {origin:.10g}"
        )
    days = values + np.where(full, -MJD_ORIGIN, 0) if full.any() else values
    if typical > _EARLIEST_MJD:
        return Times(days, "JD" if typical > _JULIAN_DATES[0] else "MJD")
    return Times(days, "days, origin unknown", dated=False)


def is_spreadsheet_date(column: Column, name: str) -> bool:
    """Whether the numbers would be recent dates in a spreadsheet, and long past as MJD."""
    values = parsed_numbers(sample_of(column))[0]
    known = values[np.isfinite(values)]
    return (
        bool(len(known)) and not unit(name) and _SPREADSHEET_DAYS[0] < np.median(known) < _SPREADSHEET_DAYS[1]
    )


def rounding_by_type(column: Column, name: str) -> float | None:
    """The days that single precision rounds these times to, if that is coarse."""
    if column.type != pa.float32() or not len(
        known := (values := series(column).to_numpy())[np.isfinite(values)]
    ):
        return None
    days = float(np.spacing(np.abs(np.median(sample_of(known))))) * (
        days_per(unit(name).partition(" ")[0]) or 1
    )
    return days if COARSE_DAYS < days <= 1 else None


def time_of_day(column: Column) -> np.ndarray | None:
    """Times such as 23:59:59, or hours up to 24, in days; None if the column holds anything else."""
    hours, strange = parsed_numbers(column)
    if strange is not None:
        text = texts(column).to_arrow()
        parts = pc.extract_regex(text, _CLOCK)
        if parts.null_count > text.null_count:
            return None
        hour, minute, second = (parsed_numbers(part)[0] for part in parts.flatten())
        hours = hour + minute / 60 + np.nan_to_num(second) / 3600
    return None if np.isnan(hours).all() or (hours < 0).any() or (hours > 24).any() else hours / 24


def _from_iso(text: pl.Series, name: str) -> np.ndarray:
    dates = pc.replace_substring(text.to_arrow(), "/", "-")
    dates = pc.replace_substring_regex(dates, r"-(\d)\b", r"-0\1")
    fraction: np.ndarray | float = 0.0
    if (parts := pc.extract_regex(dates, _DAY_WITH_FRACTION)).null_count == dates.null_count:
        dates, fractions = parts.flatten()
        fraction = parsed_numbers(fractions)[0]
    for kind in (pa.timestamp("ns"), pa.timestamp("ns", "UTC")):
        try:
            return _from_dates(series(dates.cast(kind)).to_numpy()) + fraction
        except pa.ArrowInvalid:
            continue
    raise InputError(f"column {name!r} holds dates that are not all like 2024-01-31T23:59:59: write them so")


def from_digits(values: np.ndarray, name: str) -> np.ndarray:
    """As in 20240131.5."""
    days = texts(pl.Series(np.floor(values)).to_arrow()).to_arrow()
    return _from_iso(pl.Series(pc.replace_substring_regex(days, r"(..)(..)$", r"-\1-\2")), name) + values % 1


def _from_years(years: np.ndarray) -> np.ndarray:
    from astropy.time import Time

    days, known = np.full(len(years), np.nan), (years > _YEARS[0]) & (years < _YEARS[1])
    days[known] = Time(years[known], format="decimalyear", scale="tai").mjd
    return days


def _from_dates(dates: np.ndarray) -> np.ndarray:
    return (dates - np.datetime64("1970-01-01")) / np.timedelta64(1, "D") + _UNIX_MJD


def to_heliocentric(mjd: np.ndarray, frame: str, ra: np.ndarray, dec: np.ndarray) -> np.ndarray:
    """Topocentric or barycentric times at the Sun, to a few seconds; unchanged where there is no position."""
    import erfa

    known = np.flatnonzero((np.abs(mjd - 51_544) < 100_000) & np.isfinite(ra + dec))
    days, day_of = np.unique(np.round(mjd[known], 1), return_inverse=True)
    with warnings.catch_warnings(action="ignore"):
        from_sun, from_barycentre = (earth["p"] for earth in erfa.epv00(MJD_ORIGIN, days))
    clock = from_sun if frame == "topocentric" else from_sun - from_barycentre
    towards = erfa.s2c(np.radians(ra[known]), np.radians(dec[known]))
    seconds = (clock[day_of] * towards).sum(axis=1) * erfa.AULT - (
        _TDB_MINUS_UTC if frame == "barycentric" else 0
    )
    corrected = mjd.copy()
    corrected[known] += seconds / 86_400
    return corrected
