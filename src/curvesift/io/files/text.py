"""Parsing the rows of a text table."""

import codecs
import re
from contextlib import suppress

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from curvesift._utils.text import count_of
from curvesift._utils.threads import is_forked
from curvesift.errors import InputError
from curvesift.io.columns.types import NEEDS_APOSTROPHE, arrow_table
from curvesift.io.files.raw_table import MALFORMED, ROWS_PER_BAD_ROW
from curvesift.io.files.text_dialect import TextDialect, cut_at

_LARGE_BYTES = 1 << 20
_MOST_BAD_ROWS = 10_000
_TOTAL_ROW = re.compile(rb'\n"?(?:Total|TOTAL)"? *[,;\t].*\s*\Z')
_COMMA_NUMBER = r"^\s*([-+−<>]?\d*),(\d+(?:[eE][-+]?\d+)?)\s*$"


def parse(body: bytes, dialect: TextDialect) -> pa.Table:
    """The rows below the header. Cells stay text, but for the numbers of a large, tidy table."""
    if dialect.separator == " ":
        body = _single_spaced(body)
    if dialect.starts:
        lines = body.decode().splitlines()
        body = "\n".join(
            "\t".join(cut_at(line, dialect.starts)) for line in lines if line[:1] != "#"
        ).encode()
    if dialect.short_rows:
        gaps = len(dialect.names) - 1
        body = b"\n".join(row + b" nan" * (gaps - row.count(b" ")) for row in body.splitlines() if row)
    table = parse_tidy(body, dialect) if len(body) > _LARGE_BYTES else None
    return _parse_any(body, dialect) if table is None else table


def parse_tidy(source: bytes | str, dialect: TextDialect) -> pa.Table | None:
    """Polars' quicker parser, for rows or a whole local file; None if they need `_parse_any`'s care."""
    spaced = dialect.separator == " " or dialect.starts
    if dialect.decimal_comma or (spaced and isinstance(source, str)) or is_forked():
        return None
    schema = {
        str(position): pl.Float64
        if name in dialect.numeric
        else pl.UInt8
        if name in dialect.coded
        else pl.String
        for position, name in enumerate(dialect.names)
    }
    skip = dialect.preamble.count(b"\n") if isinstance(source, str) else 0
    with suppress(pl.exceptions.PolarsError, OSError):
        frame = pl.read_csv(
            source,
            has_header=False,
            separator=dialect.separator,
            schema=schema,
            skip_lines=skip,
            quote_char='"' if dialect.quoted else None,
            glob=False,
        )
        # In ASCII, a space, both quotes and "#" come before every letter, digit and sign.
        marked = any((least.item() or "(") < "(" for least in frame.select(pl.col(pl.String).min()))
        # Polars fills a row that is cut short with nulls.
        if len(frame) and not marked and not frame.to_series(-1).null_count():
            return pa.RecordBatchReader.from_stream(frame.rechunk()).read_all().rename_columns(dialect.names)
    return None


def _parse_any(body: bytes, dialect: TextDialect) -> pa.Table:
    ragged, tidied = [], _tidied(body, dialect)

    def note(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip():
            return "skip"
        ragged.append(row)
        # A last row that is short was cut off, and more may be lost with it; a stray quote takes in many.
        cut_off = tidied[-len(row.text) - 100 :].rstrip().endswith(row.text.rstrip().encode())
        return "error" if cut_off or "\n" in row.text or len(ragged) > _MOST_BAD_ROWS else "skip"

    positions = [str(position) for position in range(len(dialect.names))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(tidied),
            pyarrow.csv.ReadOptions(column_names=positions, use_threads=False, block_size=1 << 24),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator, newlines_in_values=True, invalid_row_handler=note
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.string())),
        )
    except pa.ArrowInvalid as error:
        body.decode()
        if not ragged:
            raise
        raise _wrong_length(ragged[0]) from error
    if len(ragged) * ROWS_PER_BAD_ROW > len(table):
        raise _wrong_length(ragged[0])
    columns = table.columns
    if dialect.decimal_comma or b"'" in body:
        columns = [pc.replace_substring_regex(cells, f"^'({NEEDS_APOSTROPHE})", r"\1") for cells in columns]
    if dialect.decimal_comma:
        columns = [_with_decimal_points(column) for column in columns]
    if not ragged:
        return pa.Table.from_arrays(columns, names=dialect.names)
    # An empty row stands for each, so that it is counted.
    columns = [pa.chunked_array([*column.chunks, pa.nulls(len(ragged), column.type)]) for column in columns]
    marks = arrow_table({MALFORMED: np.arange(len(table) + len(ragged)) >= len(table)})
    return pa.Table.from_arrays([*columns, *marks.columns], names=[*dialect.names, MALFORMED])


def _wrong_length(row: pyarrow.csv.InvalidRow) -> InputError:
    return InputError(
        f"the row {row.text[:60]!r} has {count_of(row.actual_columns, 'cell')},"
        f" not {row.expected_columns}: correct it, or fetch the file again if it was cut off"
    )


def _single_spaced(body: bytes) -> bytes:
    octets = np.frombuffer(b"\n" + body + b"\n", dtype=np.uint8)
    blank = octets <= ord(" ")
    if b"\t" not in body and not (blank[1:-1] & blank[:-2]).any() and not body.endswith(b" "):
        return body
    return b"\n".join([b" ".join(line.split()) for line in body.splitlines()])


def _tidied(body: bytes, dialect: TextDialect) -> bytes:
    """Without comments, rows of bare separators, repeats of the header, a row of totals, and padding."""
    separator = re.escape(dialect.separator).encode()
    header = dialect.preamble.removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n").rpartition(b"\n")[2]
    header = _single_spaced(header) if dialect.separator == " " else header
    if dialect.headed and header in body:
        body = re.sub(rb"(?m)^%b\r?$" % re.escape(header), b"", body)
    if b'"' in body:
        body = re.sub(rb'(?m)(^|%b) +("[^"\n]*") *(?=%b|\r?$)' % (separator, separator), rb"\1\2", body)
    if total := _TOTAL_ROW.search(body, max(len(body) - 2000, 0)):
        body = body[: total.start()]
    # A row may start with a spreadsheet's error, such as #DIV/0!, and is then no comment.
    if b"#" in body or b"\n" + dialect.separator.encode() in b"\n" + body:
        body = re.sub(rb"(?m)^(?: *#(?!N/A|[A-Z/0]+[!?]).*|[ %b]+\r?$)" % separator, b"", body)
    return body if body.endswith(b"\n") else body + b"\n"


def _with_decimal_points(column: pa.ChunkedArray) -> pa.ChunkedArray:
    dotted = column.filter(pc.match_substring_regex(column, r"^\s*[-+]?\d{1,3}\.\d{3}\s*$"))
    if len(dotted):
        raise InputError(
            f"it has decimal commas, so {dotted[0].as_py()!r} may be a thousand times larger than it looks:"
            " save it without thousands separators"
        )
    return pc.replace_substring_regex(column, _COMMA_NUMBER, r"\1.\2")
