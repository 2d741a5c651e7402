"""`Points`: rows of photometry whose meaning is known, before they are cleaned and sorted."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
import polars as pl


class Reason(IntEnum):
    """Why a row is left out. A row with several faults is counted under the first that is found."""

    KEPT = 0
    NO_ROW = 1  # stands in for an object without points, or for an empty line; not counted
    NO_ID = 2
    NO_BAND = 3
    UPPER_LIMIT = 4
    FLAGGED = 5
    NOT_FINITE = 6
    SENTINEL = 7
    BAD_ERROR = 8
    REPEATED = 9
    ABSURD_TIME = 10


REASON_TEXT = {
    Reason.NO_ID: "no object id",
    Reason.NO_BAND: "no band",
    Reason.UPPER_LIMIT: "upper limit",
    Reason.FLAGGED: "bad quality flag",
    Reason.NOT_FINITE: "missing or not finite",
    Reason.SENTINEL: "sentinel value",
    Reason.BAD_ERROR: "error not positive",
    Reason.REPEATED: "repeated",
    Reason.ABSURD_TIME: "absurd time",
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


@dataclass(frozen=True)
class Points:
    """Rows in any order. `object` and `band` are positions in `ids` and `bands`.

    `ids` is text; it may repeat, and is null for rows without one. `extras` are further columns of
    the same rows, which become the objects' metadata.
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
    extras: Mapping[str, pl.Series] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    format: str = ""


def reject(reason: np.ndarray, rows: np.ndarray, why: Reason) -> None:
    """Mark those of the rows that have no reason yet."""
    if rows.any():
        reason[rows & (reason == Reason.KEPT)] = why


def counted(reason: np.ndarray) -> dict[str, int]:
    """How many rows were left out, by reason."""
    counts = np.bincount(reason[reason != Reason.KEPT], minlength=len(Reason))
    return {text: int(counts[why]) for why, text in REASON_TEXT.items() if counts[why]}
