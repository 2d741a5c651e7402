"""What each survey's columns mean. A format that is only names and flags is one entry of `FORMATS`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from curvesift.bands import UNKNOWN_BAND
from curvesift.io.columns import key


@dataclass(frozen=True)
class Format:
    """One survey's table. Column names are spelled as `columns.key` does, and separated by spaces.

    Attributes
    ----------
    needs
        The columns that identify it.
    roles
        Its columns for the roles of `columns.ROLES` and `columns.METADATA`; "" for none. Other roles
        go by their usual names.
    flags
        The bits that make a row bad, by column; `ANY` for all of them.
    survey
        Its entry in `bands.SURVEY_SPELLINGS`.
    band
        The band of a table that has no column for it.
    time_frame
        Where the time column's name does not tell.
    adapt
        Rewrites a table whose photometry takes more than picking columns.
    """

    name: str
    needs: str
    roles: Mapping[str, str] = field(default_factory=dict)
    flags: Mapping[str, int] = field(default_factory=dict)
    survey: str = ""
    band: str = UNKNOWN_BAND
    zero_point: float | None = None
    difference: bool | None = None
    time_frame: str | None = None
    local_ids: bool = False
    adapt: Callable[[pa.Table], pa.Table] | None = None


ANY = -1
# Clouds or the Moon spoiled the image.
ZTF_BAD_IMAGE = 32768

PLAIN = Format("a plain table", "", flags={"catflags": ZTF_BAD_IMAGE})
FORMATS = (
    Format("PLAsTiCC", "mjd passband flux fluxerr detected", zero_point=27.5, difference=True),
    Format("PLAsTiCC", "mjd passband flux fluxerr detectedbool", zero_point=27.5, difference=True),
)


def format_of(names: Sequence[str]) -> Format:
    """The first format whose columns are all present."""
    keys = set(map(key, names))
    return next((found for found in FORMATS if keys.issuperset(found.needs.split())), PLAIN)
