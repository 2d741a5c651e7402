"""Tables with a column for each band, as long tables."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import pyarrow as pa

from curvesift.io.columns.names import ROLES, find, key, unit, words
from curvesift.io.columns.siblings import band_in, error_beside
from curvesift.io.columns.times import frame_named
from curvesift.io.columns.types import arrow_table, parsed_numbers, texts, with_constants
from curvesift.io.files.raw_table import PLACEHOLDER
from curvesift.io.surveys.roles import Roles

# The columns of one band, by the name that each takes in the long table.
BandColumns = dict[str, str]
# By themselves, these are more often pixels or a redshift.
_NOT_ONLY_BANDS = {"y", "Y", "z", "i", "w", "c", "o"}
_USUAL_MAGNITUDES = (2, 30)


def band_columns(roles: Roles) -> dict[str, BandColumns]:
    """The columns of each band of a wide table; nothing for any other table."""
    names = roles.free
    if {"mag", "flux"} & set(roles.chosen) or roles.is_ours:
        return {}
    if roles.layout.wide:
        pairs = {band: [find(names, keys) for keys in both] for band, both in roles.layout.wide.items()}
        return {band: _renames("mag", value, error) for band, (value, error) in pairs.items() if value}
    if roles.brightness() or find(names, ROLES["band"]):
        return {}
    found: dict[str, dict[str, BandColumns]] = {"mag": {}, "flux": {}}
    lone: dict[str, BandColumns] = {}
    # As err and err.1, each of which belongs to the column before it.
    bare_errors = [name for name in names if key(name).rstrip("0123456789") in ROLES["mag_err"].split()]
    for name, following in pairwise([*names, ""]):
        if (parts := band_in(name)) is None:
            continue
        spelling, band, kind = parts
        error = error_beside(name, names, spelling)
        if not error and following in bare_errors and (len(bare_errors) > 1 or not kind):
            error = following
        if not kind and (not error or band in _NOT_ONLY_BANDS):
            lone |= {band: _renames("mag", name, error)} if _like_magnitudes(roles.table[name]) else {}
            continue
        kind = kind or ("mag" if "mag" in unit(name) or not unit(name) else "flux")
        found[kind].setdefault(band, _renames(kind, name, error) | _beside(name, spelling, names))
    if found["flux"] and not found["mag"]:
        return found["flux"]
    sure = {band: own for band, own in lone.items() if len(own) > 1 or band not in _NOT_ONLY_BANDS}
    sure = lone if len(lone) > 2 else sure
    return sure | found["mag"] if found["mag"] or sum(map(len, sure.values())) > 1 else {}


def _renames(kind: str, value: str, error: str | None) -> BandColumns:
    both = {kind: value} | ({f"{kind}_err": error} if error else {})
    return {
        f"{role} ({unit(name)})" if unit(name) not in ("", "mag") else role: name
        for role, name in both.items()
    }


def _beside(value: str, spelling: str, names: list[str]) -> BandColumns:
    """A band's own times, as `mjd_g`, and marks of limits, as VizieR's `l_Vmag`."""
    own = {}
    for name in names:
        rest = words(name) - words(spelling)
        if name == f"l_{value}" or (
            rest < words(name) and len(rest) == 1 and find(list(rest), ROLES["limit"])
        ):
            own["limit"] = name
        elif rest < words(name) and len(rest) == 1 and (frame_named(name) or rest == {"time"}):
            own[min(rest)] = name
    return own


def _like_magnitudes(column: pa.ChunkedArray) -> bool:
    values = parsed_numbers(column)[0]
    known = values[np.isfinite(values)]
    return bool((known % 1).any()) and _USUAL_MAGNITUDES[0] < np.median(known) < _USUAL_MAGNITUDES[1]


def lengthened(table: pa.Table, bands: Mapping[str, BandColumns]) -> pa.Table:
    """The bands one below the other. A cell that is empty was not observed, and is not counted as dropped."""
    own = {name for columns in bands.values() for name in columns.values()}
    made = dict.fromkeys(name for columns in bands.values() for name in columns)
    replaced = set(map(key, made)) | {key(PLACEHOLDER)}
    shared = table.select(
        [at for at, n in enumerate(table.column_names) if n not in own and key(n) not in replaced]
    )
    parts = []
    for band, columns in bands.items():
        cells = {
            name: texts(table[columns[name]]) if name in columns else [None] * len(table) for name in made
        }
        values, strange = parsed_numbers(table[next(iter(columns.values()))])
        empty = np.isnan(values) if strange is None else texts(table[next(iter(columns.values()))]).is_null()
        added = arrow_table(cells).cast(pa.schema([(name, pa.large_string()) for name in made]))
        added = added.append_column(PLACEHOLDER, arrow_table({"": empty}).column(0))
        part = pa.Table.from_arrays(
            [*shared.columns, *added.columns], [*shared.column_names, *added.column_names]
        )
        parts.append(with_constants(part, {"band": band}))
    return pa.concat_tables(parts)
