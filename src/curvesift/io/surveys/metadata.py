"""Per-object columns: redshift, reddening, position and whatever else the user has."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from curvesift._utils.logs import log
from curvesift.curves import LightCurves
from curvesift.errors import InputError
from curvesift.io.columns.ids import distinct, gather, match
from curvesift.io.columns.names import METADATA, ORIGINAL_IDS, find, key, named
from curvesift.io.columns.types import (
    Column,
    encoded,
    not_a_number,
    numbers,
    parsed_numbers,
    strange_cells,
    texts,
    typed,
)
from curvesift.io.files.raw_table import RawTable, naming
from curvesift.io.surveys.object_tables import once_each, split_ids

# Surveys write -9, -99 or -999 for a missing value. A blueshift is never as large as this.
_LOWEST = dict.fromkeys(("redshift", "redshift_err", "distmod", "mwebv", "hostgal_specz"), -0.99)
_LOWEST |= {"ra": -360.0, "dec": -90.0}
_SEXAGESIMAL = re.compile(
    r"([-+\u2212]?)(\d{1,3})([: hd°]) *([0-5]?\d(?:\.\d*)?)[:m' ]*([0-6]?\d(?:\.\d*)?)?[s\"]?"
)


def standard_names(
    names: Sequence[str], chosen: Mapping[str, str], spellings: Mapping[str, str] = METADATA
) -> dict[str, str]:
    """The column for each of `METADATA`'s roles that has one."""
    found = {
        role: named(names, chosen[role]) if role in chosen else find(names, spellings[role])
        for role in METADATA
    }
    redshift, error = found["redshift"], found["redshift_err"]
    # A photometric redshift's error does not belong to another redshift.
    if error and "redshift_err" not in chosen and "phot" in key(error) and "phot" not in key(redshift or ""):
        found["redshift_err"] = None
    return {role: name for role, name in found.items() if name}


def standard_column(role: str, column: Column) -> pl.Series:
    """Known columns as floats with null where missing; others as one of four plain types."""
    if role not in _LOWEST:
        own = texts(column) if role == ORIGINAL_IDS else typed(column)
        if own.dtype.is_float():
            return pl.Series(role, own.cast(pl.Float64).to_numpy(), nan_to_null=True)
        plain = pl.Int64 if own.dtype.is_integer() else pl.Boolean if own.dtype == pl.Boolean else pl.String
        return own.cast(plain, strict=False).alias(role)
    values = _degrees(column, role) if role in ("ra", "dec") else numbers(column, role)
    known = np.isfinite(values) & (values >= _LOWEST[role])
    return pl.Series(role, np.where(known, values, np.nan), nan_to_null=True)


def _degrees(column: Column, role: str) -> np.ndarray:
    """From decimal degrees, or from sexagesimal text, in which a right ascension is in hours."""
    values, strange = parsed_numbers(column)
    if strange is not None:
        codes, cells = encoded(column)
        rows, values = np.flatnonzero(strange_cells(column, values)), values.copy()
        wanted, which = np.unique(codes[rows], return_inverse=True)
        values[rows] = np.array([_sexagesimal(cells[code], role) for code in wanted.tolist()])[which]
    if (beyond := values[np.isfinite(values) & (values > -_LOWEST[role])]).size:
        raise InputError(f"column {role!r} holds {beyond[0]:g}, which is not on the sky: give degrees")
    return values


def _sexagesimal(cell: str, role: str) -> float:
    if not (found := _SEXAGESIMAL.fullmatch(cell.strip())):
        raise not_a_number(role, cell)
    sign, whole, unit, minutes, seconds = found.groups()
    size = int(whole) + float(minutes) / 60 + float(seconds or 0) / 3600
    return (
        size
        * (-1 if sign in ("-", "\N{MINUS SIGN}") else 1)
        * (15 if role == "ra" and unit not in "d°" else 1)
    )


def metadata_of(raw: RawTable, chosen: Mapping[str, str]) -> dict[str, pl.Series]:
    """`object_id` and the other columns, the known ones under their standard names."""
    with naming(raw.source):
        ids, table = split_ids(raw.table, chosen)
        flat = [field.name for field in table.schema if not field.type.num_fields]
        found = standard_names(flat, chosen)
        found |= {name: name for name in flat if name not in found.values() and name not in found}
        found = {"ddf" if role == "ddf_bool" else role: name for role, name in found.items()}
        columns: dict[str, Any] = {role: standard_column(role, table[name]) for role, name in found.items()}
        return once_each({**columns, "object_id": ids})


def with_metadata(curves: LightCurves, columns: Mapping[str, pl.Series]) -> tuple[LightCurves, int]:
    """The curves with these columns joined, and how many objects have no row in them."""
    rows = match(curves.ids, columns["object_id"])
    given = {name: gather(values, rows) for name, values in columns.items() if name != "object_id"}
    return replace(curves, metadata={**curves.metadata, **given}), int(np.count_nonzero(rows < 0))


def check_matched(unmatched: int, objects: int, source: str) -> None:
    """Say how many objects the metadata lacks, and refuse metadata of other objects altogether."""
    if unmatched == objects:
        raise InputError(f"{source}: none of its ids is that of a light curve: give these objects' metadata")
    if unmatched:
        log.warning(f"{unmatched:,} of {objects:,} objects have no row in {source}.")


def middle_values(owners: np.ndarray, values: pl.Series, objects: int) -> pl.Series:
    """Each object's median among its rows' values, which no row order changes; null if it has none."""
    if values.dtype.is_float():
        rank = values.to_numpy()
        rows = np.flatnonzero(~np.isnan(rank) & (owners >= 0))
    else:
        rank = match(values, distinct(values))
        rows = np.flatnonzero((rank >= 0) & (owners >= 0))
    chosen = np.full(objects, -1)
    chosen[owners[rows]] = rows
    varies = np.zeros(objects, dtype=bool)
    varies[owners[rows[rank[rows] != rank[chosen[owners[rows]]]]]] = True
    rows = rows[varies[owners[rows]]]
    rows = rows[np.lexsort([rank[rows], owners[rows]])]
    varied, starts, counts = np.unique(owners[rows], return_index=True, return_counts=True)
    chosen[varied] = rows[starts + (counts - 1) // 2]
    return gather(values, chosen)
