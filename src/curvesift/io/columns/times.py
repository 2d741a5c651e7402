"""Time columns as Modified Julian Dates."""

import warnings

import numpy as np
import polars as pl
import pyarrow as pa

from curvesift.errors import InputError
from curvesift.io.columns.names import key, stated_origin, unit
from curvesift.io.columns.types import Column, numbers, parsed_numbers, series, texts

MJD_ORIGIN = 2_400_000.5
_UNIX_MJD = 40_587
_TDB_MINUS_UTC = 69.184  # seconds, since 2017
_ORIGINS = {"btjd": 2_457_000.0, "bkjd": 2_454_833.0}
# The years 1585 to 2132. A time in this range is a full Julian date, whatever its column is called.
_JULIAN_DATES = (2_300_000, 2_500_000)
_DAYS_PER = {"s": 1 / 86_400, "sec": 1 / 86_400, "min": 1 / 1440, "h": 1 / 24, "hr": 1 / 24, "yr": 365.25}
_FRAMES = {
    "barycentric": ("bjd", "bjdtdb", "btjd", "bkjd", "bmjd"),
    "heliocentric": ("hjd", "hmjd", "mhjd"),
    "topocentric": ("mjd", "jd", "mjdobs", "obsmjd", "obsjd", "midpointmjdtai", "expmidptmjd"),
}


def frame_named(name: str) -> str | None:
    """The frame that a time column's name implies."""
    return next((frame for frame, keys in _FRAMES.items() if {key(name), key(unit(name))} & set(keys)), None)


def as_mjd(column: Column, name: str, origin: float | None = None) -> np.ndarray:
    """Days: MJD where the values, the column's name or the caller give the origin, else as they are."""
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return _from_dates(series(column).to_numpy())
    days, strange = parsed_numbers(column)
    if strange is not None:
        return _from_iso(texts(column), name) if strange[4:5] == "-" else numbers(column, name)
    if unit(name) in _DAYS_PER:
        return days * _DAYS_PER[unit(name)]
    origin = stated_origin(name) or _ORIGINS.get(key(name)) or _ORIGINS.get(key(unit(name))) or origin
    full = (days > _JULIAN_DATES[0]) & (days < _JULIAN_DATES[1])
    if origin is None and not full.any():
        return days
    return days + np.where(full, -MJD_ORIGIN, 0 if origin is None else origin - MJD_ORIGIN)


def _from_iso(text: pl.Series, name: str) -> np.ndarray:
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        try:
            return _from_dates(series(text.to_arrow().cast(kind)).to_numpy())
        except pa.ArrowInvalid:
            continue
    raise InputError(f"column {name!r} holds dates that are not all like 2024-01-31T23:59:59: write them so")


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
