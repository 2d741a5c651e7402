"""Alerts, whatever holds them, as one long table of detections, forced points and limits."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from curvesift.io.columns.names import METADATA, key
from curvesift.io.columns.types import arrow_table, is_list, plain_text, stacked, table_of_rows
from curvesift.io.files.raw_table import FILE
from curvesift.io.files.unpacking import check_depth

# The parts that hold points: of ZTF's and Rubin's packets, and of ALeRCE's and Lasair's answers.
_PARTS = (
    *("candidate", "prv_candidates", "fp_hists"),
    *("diaSource", "prvDiaSources", "prvDiaForcedSources", "prvDiaNondetectionLimits"),
    *("detections", "non_detections", "forced_photometry"),
    *("candidates", "forcedphot", "diaSources", "diaForcedSources", "diaSourcesList", "diaForcedSourcesList"),
)
_IDS = ("objectId", "oid", "diaObjectId")
# Simulated alerts describe the host.
_OF_THE_HOST = frozenset(" ".join(METADATA[role] for role in ("redshift", "redshift_err", "mwebv")).split())


def is_alert(record: Mapping[str, Any]) -> bool:
    parts = (record.get(part) for part in _PARTS)
    return any(isinstance(part[0] if isinstance(part, list) and part else part, dict) for part in parts)


def table_of_alerts(alerts: Iterable[Mapping[str, Any]]) -> pa.Table:
    """The points of alerts that are dicts, each with its object's id."""
    rows = []
    for alert in alerts:
        owner = {name: alert[name] for name in _IDS if name in alert}
        owner |= {name: v for name, v in (alert.get("diaObject") or {}).items() if key(name) in _OF_THE_HOST}
        for points in filter(None, map(alert.get, _PARTS)):
            rows += [point | owner for point in (points if isinstance(points, list) else [points])]
    check_depth(rows)
    table = table_of_rows(rows)
    return table.select(_flat_names([table]))


def unnested_alerts(table: pa.Table) -> pa.Table | None:
    """The points of a table with a row per alert, as brokers write to Parquet; None for any other table."""
    parts = []
    for name in _PARTS:
        if name not in table.column_names:
            continue
        points, owners = table[name].combine_chunks(), None
        if is_list(points.type):
            points, owners = pc.list_flatten(points), pc.list_parent_indices(points)
        if not pa.types.is_struct(points.type):
            continue
        # A catalogue of objects keeps lists under some of the same names.
        if any(is_list(field.type) for field in points.type) or (name == "diaSource" and owners is not None):
            return None
        columns = dict(zip(points.type.names, points.flatten(), strict=True))
        outer = plain_text(_about_the_object(table))
        outer = outer if owners is None else outer.take(owners)
        columns |= dict(zip(outer.column_names, outer.columns, strict=True))
        parts.append(plain_text(arrow_table(columns)).filter(points.is_valid()))
    return _one_below_another(parts) if parts else None


def _about_the_object(table: pa.Table) -> pa.Table:
    outer = table.select([name for name in table.column_names if name in _IDS or name == FILE])
    if "diaObject" in table.column_names and pa.types.is_struct(table["diaObject"].type):
        for name in table["diaObject"].type.names:
            if key(name) in _OF_THE_HOST:
                outer = outer.append_column(name, pc.struct_field(table["diaObject"], name))
    return outer


def _one_below_another(parts: list[pa.Table]) -> pa.Table:
    """With nulls where a part lacks a column."""
    owns = [{name.lower(): part[name] for name in part.column_names} for part in parts]
    columns = {
        name: [
            pl.Series(own.get(name.lower(), pa.nulls(len(part))))
            for own, part in zip(owns, parts, strict=True)
        ]
        for name in _flat_names(parts)
    }
    return arrow_table({name: stacked(pieces) for name, pieces in columns.items()})


def _flat_names(parts: list[pa.Table]) -> list[str]:
    """Once each, whatever their case: Lasair repeats `objectId` as `objectid`."""
    names: dict[str, str] = {}
    for field in (field for part in parts for field in part.schema if not field.type.num_fields):
        names.setdefault(field.name.lower(), field.name)
    return list(names.values())
