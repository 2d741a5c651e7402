"""Formats made of records: Avro, JSON and SNANA's text."""

import io
import json
import re
from collections.abc import Iterable
from itertools import chain, zip_longest
from typing import Any

import pyarrow as pa

from curvesift.errors import InputError
from curvesift.io.columns.names import SNANA_HEADER, key
from curvesift.io.columns.types import arrow_table, table_of_rows, with_constants
from curvesift.io.files.alerts import is_alert, table_of_alerts
from curvesift.io.files.unpacking import TOO_DEEP, check_depth

# What an Open Supernova Catalog entry says of its object; the first value of each is the preferred one.
_CATALOGUE_FACTS = ("redshift", "ebv")


def read_avro(data: bytes) -> pa.Table:
    import fastavro

    return table_of_records(fastavro.reader(io.BytesIO(data)))


def read_json(data: bytes) -> pa.Table:
    """A list of records, one record to a line, or one record whose lists are the columns."""
    text = data.decode("utf-8-sig").strip()
    by_line = re.match(r"\{.*\}\s*\n\s*\{", text)
    try:
        found = (
            [json.loads(line) for line in text.splitlines() if line.strip()] if by_line else json.loads(text)
        )
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    return table_of_records(found if isinstance(found, list) else [found])


def table_of_records(records: Iterable[Any]) -> pa.Table:
    """Rows, alerts, or entries of the Open Supernova Catalog; the first record tells which."""
    dicts = map(_checked, records)
    first = next(dicts, {})
    if is_alert(first):
        table = table_of_alerts(chain([first], dicts))
    else:
        rows = [row for record in chain([first], dicts) for row in _catalogue_rows(record) or [record]]
        check_depth(rows)
        table = table_of_rows(rows)
    if not len(table):
        raise InputError("it holds no measurements: check the query that made it")
    return table


def _checked(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise InputError("its records have no field names: save it as a list of objects, or as CSV")
    return record


def _catalogue_rows(record: dict[str, Any]) -> list[dict[str, Any]]:
    rows = []
    for name, entry in record.items():
        if not isinstance(entry, dict) or not isinstance(entry.get("photometry"), list):
            break
        facts = {fact: entry[fact][0]["value"] for fact in _CATALOGUE_FACTS if entry.get(fact)}
        for point in entry["photometry"]:
            # An exposure may be given by its start and its end.
            if isinstance(span := point.get("time"), list):
                point = point | {"time": str(sum(map(float, span)) / len(span))}
            # Some entries are a fitted model's, and no measurements.
            rows.append(
                {"event": name, **point, **facts, "exclude": "realization" in point or "model" in point}
            )
    return rows


def read_snana_text(data: bytes) -> pa.Table:
    """`KEY: value` lines about one object, then `VARLIST:` and a line of `OBS:` for each point."""
    lines = [line.partition("#")[0].split() for line in data.decode("utf-8-sig").splitlines()]
    names = next(words[1:] for words in lines if words[:1] == ["VARLIST:"])
    rows = [words[1:] for words in lines if words[:1] == ["OBS:"]]
    header = {words[0][:-1]: words[1:] for words in lines if len(words) > 1 and words[0].endswith(":")}
    # Some files announce a last column that no row has.
    if len({min(len(row), len(names)) for row in rows}) > 1 or len(rows) < int(header.get("NOBS", [0])[0]):
        raise InputError("it has fewer OBS values than NOBS and VARLIST announce: fetch it again")
    constants = {name: words[0] for name, words in header.items() if key(name) in SNANA_HEADER}
    constants |= {f"{name}_ERR": header[name][2] for name in constants if header[name][1:-1][:1] == ["+-"]}
    columns = dict(zip(names, map(list, zip_longest(*rows)), strict=False))
    return with_constants(arrow_table(columns), constants)
