"""Which rows of a table are upper limits, and how deep each is."""

import re
from dataclasses import replace

import numpy as np

from curvesift.curves import LIMIT_SIGMAS
from curvesift.io.columns.names import find, find_all, key, words
from curvesift.io.columns.types import (
    TRUTH_WORDS,
    encoded,
    is_text,
    matching,
    numbers,
    parsed_numbers,
    truths,
)
from curvesift.io.files.raw_table import UPPER_LIMIT
from curvesift.io.surveys.formats import PLAIN
from curvesift.io.surveys.observations import Brightness, is_magnitude
from curvesift.io.surveys.roles import Roles
from curvesift.photometry import flux_of

_LIMIT_WORDS = r"[<>]=?$|(upper[-_ ]?)?lim(it)?$|ul$|upper$|non[-_ ]?det"
# A column with one of these in its name may say in words that a row is a limit.
_REMARKS = {"type", "status", "tag", "kind", "flag", "note", "notes", "remark", "remarks", "comment"}
# A flux that is marked as a limit but is under so many errors is the noise, and not the limit.
_LEAST_LIMIT_SIGMAS = 2.5


def with_limits(roles: Roles, name: str, found: Brightness) -> Brightness:
    """With the rows that are limits marked, and the limit as their value. `name` is the value's column."""
    flagged, depth = _limit_columns(roles, name, found)
    for wanted, rule in roles.layout.limits.items():
        if column := find(roles.names, wanted):
            flagged = flagged | rule(roles.table[column], column)
    if roles.layout.limit_if_no_error:
        flagged = flagged | np.isnan(found.error)
    if UPPER_LIMIT in roles.names:
        flagged = flagged | truths(roles.table[UPPER_LIMIT], UPPER_LIMIT)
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
    limit = np.where(limit > 0, limit, np.nan) if found.is_flux and not roles.is_ours else limit
    return replace(found, value=np.where(flagged, limit, found.value), is_limit=flagged)


def _limit_columns(roles: Roles, value_name: str, found: Brightness) -> tuple[np.ndarray, np.ndarray | None]:
    """The rows that a column marks as limits, and any column of depths in the brightness's own units."""
    flagged, depth = found.is_limit, None
    if roles.is_ours:
        own = roles.use(f"{value_name}_limit" if f"{value_name}_limit" in roles.names else None, "limit")
        return flagged, numbers(roles.table[own], own) if own else None
    if not found.is_flux and (name := roles.column("detected")):
        flagged = flagged | ~truths(roles.table[name], name)
    names = roles.candidates("limit")
    if roles.layout is PLAIN and "limit" not in roles.chosen:
        names += find_all(
            roles.free, " ".join(form.format(key(value_name)) for form in ("l{}", "{}limitflag"))
        )
        for name in (name for name in roles.free if words(name) & _REMARKS and roles.free.count(name) == 1):
            if is_text(roles.table[name].type) and (marks := matching(roles.table[name], _LIMIT_WORDS)).any():
                flagged = flagged | marks
                roles.use(name, "limit")
    for name in names:
        values, strange = parsed_numbers(column := roles.table[name])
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


def _depths(name: str, values: np.ndarray, found: Brightness) -> np.ndarray | None:
    """Limiting magnitudes or fluxes in the units of the brightness; None if they cannot be given those."""
    if "flux" in key(name):
        return values if found.is_flux else None
    values = np.where(is_magnitude(values) & (values > 0), values, np.nan)
    if not found.is_flux:
        return values
    return None if found.zero_point is None else flux_of(values, found.zero_point)
