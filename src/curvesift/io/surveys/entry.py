"""`Format`: what one survey's columns mean, and the rules that its flags follow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from curvesift.bands import UNKNOWN_BAND
from curvesift.io.columns.types import Column, matching, numbers, parsed_numbers, truths
from curvesift.io.surveys.adapters import Adapter

# From a column and its name to the rows that it picks.
Rule = Callable[[Column, str], np.ndarray]


def bits(mask: int = -1) -> Rule:
    return lambda column, name: np.nan_to_num(numbers(column, name)).astype(np.int64) & mask != 0


def outside(low: float = -np.inf, high: float = np.inf) -> Rule:
    def rule(column: Column, name: str) -> np.ndarray:
        values = numbers(column, name)
        return (values < low) | (values > high)

    return rule


def starts_with(pattern: str) -> Rule:
    return lambda column, name: matching(column, pattern)


def is_set(column: Column, name: str) -> np.ndarray:
    """True, or any number but 0."""
    values, strange = parsed_numbers(column)
    return np.nan_to_num(values) != 0 if strange is None else truths(column, name)


def is_empty(column: Column, name: str) -> np.ndarray:
    return np.isnan(numbers(column, name))


@dataclass(frozen=True)
class Format:
    """One survey's table. Column names are spelled as `names.key` does, and separated by spaces.

    Attributes
    ----------
    needs
        The columns that identify it; "a|b" is either.
    roles
        Its columns for the roles of `names.ROLES` and `names.METADATA`; "" for none. Other roles
        go by their usual names.
    flags, limits
        For each such column that is present, the rule for the rows that are bad, or are upper limits.
    limit_if_no_error
        Whether a value without an error is an upper limit.
    wide
        The columns of the magnitude and the error of each band, where the bands stand side by side.
    sector_per_file
        Whether each file has a level of its own, where no keyword names its sector.
    survey
        Its entry in `bands.SURVEY_SPELLINGS`.
    band
        The band of a table that has no column for it.
    time_origin
        The Julian date that its times count from.
    time_frame
        Where the time column's name would not tell, or would mislead.
    local_ids
        The id columns that are per field and band, so that stars are joined by position.
    adapt, reads
        Rewrites a table whose photometry takes more than picking columns, and the columns that it reads.
    note
        What the user must be warned of.
    """

    name: str
    needs: str
    roles: Mapping[str, str] = field(default_factory=dict)
    flags: Mapping[str, Rule] = field(default_factory=dict)
    survey: str = ""
    band: str = UNKNOWN_BAND
    zero_point: float | None = None
    difference: bool | None = None
    time_origin: float | None = None
    time_frame: str | None = None
    local_ids: str = ""
    limits: Mapping[str, Rule] = field(default_factory=dict)
    limit_if_no_error: bool = False
    wide: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    sector_per_file: bool = False
    adapt: Adapter | None = None
    reads: str = ""
    note: str = ""
