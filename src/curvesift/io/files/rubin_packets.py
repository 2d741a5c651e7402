"""Rubin's alerts as they come off the stream: a zero byte, a schema's number, and Avro without its schema."""

import io
from typing import Any

from curvesift.errors import InputError

# Such a packet names no fields, so their order must be known. A letter is a field's type, a capital if it
# may be null; only the fields that are used have names.
_TYPES = {"l": "long", "f": "float", "d": "double", "b": "boolean", "s": "string"}
_SOURCE = (
    "lll diaObjectId:L ssObjectId:L L midpointMjdTai:d {} ra:d F dec:d FFfFfFBFFBBBF psfFlux:F psfFluxErr:F"
    " FF{count} psfFlux_flag:B BBFFDFDFFFFFF{count} {} BFFFFFFF{count} scienceFlux:F FBBB templateFlux:F"
    " FFFFFFFBBBBFF {} band:S BBd timeWithdrawnMjdTai:D {count}BBBBBBBBBBB pixelFlags_saturatedCenter:B"
    " BBBBBBBBB"
)
_FORCED_SOURCE = (
    "l diaObjectId:l ra:d dec:d ll psfFlux:F psfFluxErr:F midpointMjdTai:d scienceFlux:F F band:S d"
    " timeWithdrawnMjdTai:D"
)
# By the schema's number, which is 1000 for version 10.0.
_SOURCES = {
    **dict.fromkeys((900, 1000), _SOURCE.format("", "", "", count="L")),
    1100: _SOURCE.format("", "", "", count="l"),
    1101: _SOURCE.format("F", "LB", "S", count="l"),
}


def packet_schema(number: int) -> dict[str, Any]:
    """The Avro schema of a packet, as far as its last point."""
    if number not in _SOURCES:
        raise InputError(
            f"it looks like a Rubin packet of schema {number}, and only {', '.join(map(str, _SOURCES))} are"
            " known: save it as an Avro file with its schema, as brokers do"
        )
    forced = _record("diaForcedSource", _fields(_FORCED_SOURCE))
    points = {
        "diaSource": _record("diaSource", _fields(_SOURCES[number])),
        "prvDiaSources": ["null", {"type": "array", "items": "diaSource"}],
        "prvDiaForcedSources": ["null", {"type": "array", "items": forced}],
    }
    return _record("alert", _fields("lSS") | points)


def packet_record(data: bytes) -> dict[str, Any]:
    """The alert, without the fields that have no name here."""
    import fastavro

    schema = packet_schema(int.from_bytes(data[1:5], "big"))
    alert: Any = fastavro.schemaless_reader(io.BytesIO(data[5:]), schema)
    parts = {name: alert[name] or [] for name in ("prvDiaSources", "prvDiaForcedSources")}
    return {
        name: [{field: value for field, value in point.items() if field[0] != "_"} for point in points]
        for name, points in {"diaSource": [alert["diaSource"]], **parts}.items()
    }


def _fields(layout: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for word in layout.split():
        name, _, letters = word.rpartition(":")
        for letter in letters:
            kind = _TYPES[letter.lower()]
            fields[name or f"_{len(fields)}"] = ["null", kind] if letter.isupper() else kind
    return fields


def _record(name: str, fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "record", "name": name, "fields": [{"name": n, "type": t} for n, t in fields.items()]}
