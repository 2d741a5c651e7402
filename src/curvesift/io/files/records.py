"""Formats made of records: Avro alerts, JSON and SNANA's text."""

import io
import json
import re
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from curvesift.errors import InputError
from curvesift.io.columns.names import SNANA_HEADER, key
from curvesift.io.columns.types import arrow_table, with_constants

# The parts of a ZTF alert, a Rubin alert and an ALeRCE light curve that hold points.
_POINT_PARTS = ("candidate", "prv_candidates", "diaSource", "prvDiaSources", "detections", "non_detections")


def read_avro(data: bytes) -> pa.Table:
    import fastavro

    return _table(fastavro.reader(io.BytesIO(data)))


def read_json(data: bytes) -> pa.Table:
    """A list of records, one record to a line, or one record whose lists are the columns."""
    text = data.decode("utf-8-sig").strip()
    by_line = re.match(r"\{.*\}\s*\n\s*\{", text)
    records = (
        [json.loads(line) for line in text.splitlines() if line.strip()] if by_line else json.loads(text)
    )
    return _table(records if isinstance(records, list) else [records])


def _table(records: Iterable[Any]) -> pa.Table:
    rows: list[dict[str, Any]] = []
    for record in records:
        if not isinstance(record, dict):
            raise InputError("its records have no field names: save it as a list of objects, or as CSV")
        parts = [record[part] or [] for part in _POINT_PARTS if part in record]
        owner = {name: record[name] for name in ("objectId", "oid") if name in record}
        points = [point for part in parts for point in (part if isinstance(part, list) else [part])]
        rows += [point | owner for point in points] if parts else [record]
    if not rows:
        raise InputError("it holds no measurements: check the query that made it")
    names = dict.fromkeys(name for row in rows for name in row)
    return arrow_table({name: [row.get(name) for row in rows] for name in names})


def read_snana_text(data: bytes) -> pa.Table:
    """`KEY: value` lines about one object, then `VARLIST:` and a line of `OBS:` for each point."""
    lines = [line.partition("#")[0].split() for line in data.decode("utf-8-sig").splitlines()]
    names = next(words[1:] for words in lines if words[:1] == ["VARLIST:"])
    rows = [words[1:] for words in lines if words[:1] == ["OBS:"]]
    header = {words[0][:-1]: words[1:] for words in lines if len(words) > 1 and words[0].endswith(":")}
    if any(len(row) < len(names) for row in rows) or len(rows) < int(header.get("NOBS", [0])[0]):
        raise InputError("it has fewer OBS values than NOBS and VARLIST announce: fetch it again")
    constants = {name: words[0] for name, words in header.items() if key(name) in SNANA_HEADER}
    constants |= {f"{name}_ERR": header[name][2] for name in constants if header[name][1:-1][:1] == ["+-"]}
    columns = {name: [row[position] for row in rows] for position, name in enumerate(names)}
    return with_constants(arrow_table(columns), constants)
