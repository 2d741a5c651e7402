"""`Observations`: rows of photometry whose meaning is known, and why a row is dropped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import polars as pl

from curvesift.photometry import DEFAULT_ZERO_POINT, fluxes_at

# No star is as faint as 50 or as bright as -9, so 99.999, 100, -99 and their like are markers.
_MAGNITUDES = (-8.999, 50.0)
_LOWEST_INSTRUMENTAL = -50.0
_MAGNITUDE_ERROR_MARKERS = (9.99, 9.999, 9.9999)
_LARGEST_MAGNITUDE_ERROR = 90.0
# No unit of flux gives numbers beyond these, and the weights of such points would overflow.
_LARGEST, _SMALLEST_ERROR = 1e60, 1e-60


class DropReason(IntEnum):
    """Why a row is left out. A row with several faults is counted under the first that is found."""

    KEPT = 0
    NO_ROW = 1  # stands in for an object without points, or for an empty line; not counted
    NO_ID = 2
    NO_BAND = 3
    UPPER_LIMIT = 4  # kept, but beside the measurements
    FLAGGED = 5
    NOT_FINITE = 6
    SENTINEL = 7
    BAD_ERROR = 8
    REPEATED = 9
    ABSURD_TIME = 10
    MALFORMED = 11


REASON_TEXT = {
    DropReason.NO_ID: "no object id",
    DropReason.NO_BAND: "no band",
    DropReason.FLAGGED: "bad quality flag",
    DropReason.NOT_FINITE: "missing or not finite",
    DropReason.SENTINEL: "sentinel value",
    DropReason.BAD_ERROR: "error not positive",
    DropReason.REPEATED: "repeated",
    DropReason.ABSURD_TIME: "absurd time",
    DropReason.MALFORMED: "unreadable",
}


@dataclass(frozen=True)
class Meaning:
    """`Photometry` as one file gives it: `difference` is None where only the values can tell."""

    is_flux: bool = False
    zero_point: float | None = None
    difference: bool | None = None
    time_frame: str | None = None
    # ZTF's ids are per field and band, so that only position says which are one star.
    local_ids: bool = False
    # False for curves that were levelled before they were written, or must stay as they are.
    may_level: bool = True


class Account(NamedTuple):
    """How a table was understood.

    `columns` says which was taken for each role, and `weighty` are those of the `unused` that may matter.
    `choices` are the columns of the roles that every part of one file must agree on.
    """

    format: str = ""
    columns: str = ""
    scale: str = ""
    unused: Sequence[str] = ()
    weighty: Sequence[str] = ()
    choices: Mapping[str, str] = {}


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


@dataclass(frozen=True)
class Observations:
    """Rows in any order. `object` and `band` are positions in `ids` and `bands`.

    `ids` is text; it may repeat, and is null for rows without one. `extras` are further columns of
    the same rows, which become the objects' metadata. `error` is NaN where the file has none. `segment`
    numbers each row's instrument or, if it is odd, its sector.
    """

    source: str
    meaning: Meaning
    ids: pl.Series
    bands: tuple[tuple[str, float], ...]
    object: np.ndarray
    band: np.ndarray
    time: np.ndarray
    value: np.ndarray
    error: np.ndarray
    reason: np.ndarray
    detected: np.ndarray | None = None
    segment: np.ndarray | None = None
    extras: Mapping[str, pl.Series] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    account: Account = Account()


def reject(reason: np.ndarray, rows: np.ndarray, why: DropReason) -> None:
    """Mark those of the rows that have no reason yet."""
    if rows.any():
        reason += (rows & (reason == DropReason.KEPT.value)).view(np.uint8) * np.uint8(why)


def counted(reason: np.ndarray) -> dict[str, int]:
    """How many rows were left out, by reason."""
    highest = reason.max(initial=0)
    counts = {
        text: np.count_nonzero(reason == why.value) for why, text in REASON_TEXT.items() if why <= highest
    }
    return {text: int(count) for text, count in counts.items() if count}


def is_magnitude(value: np.ndarray, instrumental: bool = False) -> np.ndarray:
    return (value > (_LOWEST_INSTRUMENTAL if instrumental else _MAGNITUDES[0])) & (value < _MAGNITUDES[1])


def reject_bad_values(
    reason: np.ndarray, value: np.ndarray, error: np.ndarray, is_flux: bool, instrumental: bool
) -> None:
    """Mark the rows whose brightness is bad in itself. A missing error is no fault."""
    if not len(value):
        return
    # The extremes are quicker to find than the rows, and in most tables they are sound.
    ends, (least, most) = np.array([value.min(), value.max()]), (error.min(), error.max())
    sound = np.abs(ends) <= _LARGEST if is_flux else is_magnitude(ends)
    if sound.all() and least >= _SMALLEST_ERROR and most <= (_LARGEST if is_flux else 9):
        return
    reject(reason, ~np.isfinite(value) | np.isinf(error), DropReason.NOT_FINITE)
    if not is_flux:
        # Instrumental magnitudes are negative as a rule; a lone -9 among others is still a marker.
        instrumental = instrumental and bool(np.mean(value < 0) > 0.5)
        marked = ~is_magnitude(value, instrumental) | (error >= _LARGEST_MAGNITUDE_ERROR)
        large = np.flatnonzero((error > 9) & ~marked)
        marked[large] = np.isin(error[large].round(5), _MAGNITUDE_ERROR_MARKERS)
        reject(reason, marked, DropReason.SENTINEL)
    else:
        reject(reason, (np.abs(value) > _LARGEST) | (error > _LARGEST), DropReason.SENTINEL)
    reject(reason, error < _SMALLEST_ERROR, DropReason.BAD_ERROR)
