"""Text tables: finding the header and the separator, and parsing the rows."""

import codecs
import csv
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from curvesift.errors import InputError
from curvesift.io.cells import NEEDS_APOSTROPHE
from curvesift.io.columns import KNOWN, ROLES, key
from curvesift.io.forks import polars_is_usable

HEAD_BYTES = 1 << 18
LARGE_BYTES = 1 << 20
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_COMMA_NUMBER = r"^\s*([-+−<>]?\d*),(\d+(?:[eE][-+]?\d+)?)\s*$"
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_MEASURED = frozenset(
    " ".join(ROLES[role] for role in ("time", "mag", "mag_err", "flux", "flux_err", "detected")).split()
)


@dataclass(frozen=True)
class Layout:
    """How a text table is written. A space as `separator` stands for any run of white space."""

    names: tuple[str, ...]
    separator: str
    start: int  # the first byte after the header
    decimal_comma: bool = False
    headed: bool = True
    numeric: frozenset[str] = frozenset()


def layout_of(head: bytes) -> Layout:
    """Find the layout from a file's first `HEAD_BYTES`. Titles and comments may stand above the header."""
    raw = head.splitlines(keepends=True)
    if len(head) >= HEAD_BYTES and len(raw) > 1:
        raw.pop()
    lines = [line.decode("utf-8-sig").strip("\r\n") for line in raw[:400]]
    if any("\0" in line for line in lines):
        raise UnicodeError
    filled = [number for number, line in enumerate(lines) if line.strip(' \t,;|"')]
    rows = [number for number in filled if not lines[number].lstrip().startswith("#")]
    if not filled:
        raise InputError("it is empty: check that it was saved or downloaded whole")
    separator, width = _separator([lines[number] for number in (rows or filled[-1:])[-30:]])

    def cells(number: int) -> list[str]:
        line = lines[number].lstrip("#% ") if lines[number].lstrip()[0] in "#%" else lines[number]
        return _split(line.replace(", ", " ") if separator == " " else line, separator)

    header = _header({number: found for number in filled if len(found := cells(number)) == width}, set(rows))
    if header is None:
        first = next((number for number in rows if len(cells(number)) == width), 0)
        names = [f"column_{position + 1}" for position in range(width)]
    else:
        first, names = header + 1, [name.removeprefix("'") for name in cells(header)]
    sample = [found for number in rows[-30:] if number >= first and len(found := cells(number)) == width]
    numeric = [
        name
        for position, name in enumerate(names)
        if key(name) in _MEASURED and all(_NUMBER.fullmatch(row[position] or "0") for row in sample)
    ]
    return Layout(
        tuple(names),
        separator,
        sum(map(len, raw[:first])) or (len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0),
        _has_decimal_commas([cell for row in sample for cell in row], separator),
        header is not None,
        frozenset(numeric),
    )


def _split(line: str, separator: str) -> list[str]:
    line = " ".join(line.split()) if separator == " " else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _separator(lines: list[str]) -> tuple[str, int]:
    """The separator that cuts the most lines into the same number of cells, and that number."""

    def agreement(separator: str) -> tuple[int, int]:
        widths = Counter(len(_split(line, separator)) for line in lines)
        return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 1))

    best = max("\t;|,", key=lambda separator: agreement(separator)[0])
    if 2 * agreement(best)[0] < len(lines) and agreement(" ")[0] > agreement(best)[0]:
        best = " "
    return best, agreement(best)[1]


def _header(lines: dict[int, list[str]], rows: set[int]) -> int | None:
    """Among lines of the right width: the one with the most known names, else the first with no number."""
    worded = []
    for number, cells in lines.items():
        if not any(map(_NUMBER.fullmatch, cells)):
            worded.append(number)
        elif number in rows and 2 * sum(map(bool, cells)) > len(cells):
            if 2 * sum(key(cell) in KNOWN for cell in cells) >= len(cells):
                worded.append(number)
            break
    known = {number: sum(key(cell) in KNOWN for cell in lines[number]) for number in worded}
    if any(known.values()):
        return max(worded, key=lambda number: (known[number], number in rows))
    full = [number for number in worded if number in rows and sum(map(bool, lines[number])) > 1]
    return next(iter(full), None)


def _has_decimal_commas(cells: list[str], separator: str) -> bool:
    commas = [cell for cell in cells if "," in cell and _NUMBER.fullmatch(cell)]
    points = any("." in cell and _NUMBER.fullmatch(cell) for cell in cells)
    certain = not all(map(_THOUSANDS.fullmatch, commas))
    return bool(commas) and not points and (certain or separator == ";")


def parse(body: bytes, layout: Layout) -> pa.Table:
    """The rows below the header. Cells stay text, but for the measurements of a large, tidy table."""
    table = parse_tidy(body, layout) if len(body) > LARGE_BYTES else None
    return _parse_any(body, layout) if table is None else table


def parse_tidy(source: bytes | str, layout: Layout, skip_lines: int = 0) -> pa.Table | None:
    """Polars' quicker parser, for bytes or a path; None if the rows need any of `_parse_any`'s care."""
    if layout.separator == " " or layout.decimal_comma or not layout.numeric or not polars_is_usable():
        return None
    schema = {
        str(position): pl.Float64 if name in layout.numeric else pl.String
        for position, name in enumerate(layout.names)
    }
    with suppress(pl.exceptions.PolarsError):
        frame = pl.read_csv(
            source,
            has_header=False,
            separator=layout.separator,
            schema=schema,
            skip_lines=skip_lines,
            glob=False,
        )
        text = pl.col(pl.String)
        marked = frame.select(text.str.starts_with("'").any()).row(0) if pl.String in frame.dtypes else ()
        first = frame[:, 0]
        commented = first.dtype == pl.String and first.str.starts_with("#").any()
        # Polars fills a row that is cut short with nulls.
        if not (any(marked) or commented or frame[:, -1].null_count()):
            return pa.table(frame).rename_columns(layout.names)
    return None


def _parse_any(body: bytes, layout: Layout) -> pa.Table:
    if layout.separator == " ":
        body = b"\n".join([b" ".join(line.split()) for line in body.splitlines()])
    elif b' "' in body:
        separator = re.escape(layout.separator).encode()
        body = re.sub(rb'(?m)(^|%b) +("[^"\n]*") *(?=%b|\r?$)' % (separator, separator), rb"\1\2", body)
    if b"#" in body:
        body = re.sub(rb"(?m)^ *#.*", b"", body)
    ragged = []

    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        if not row.text.strip(f' \t"{layout.separator}'):
            return "skip"
        ragged.append(row)
        return "error"

    positions = [str(position) for position in range(len(layout.names))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body if body.endswith(b"\n") else body + b"\n"),
            pyarrow.csv.ReadOptions(column_names=positions, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator, newlines_in_values=True, invalid_row_handler=skip_if_blank
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(positions, pa.string())),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            body.decode()
            raise
        raise InputError(
            f"the row {ragged[0].text[:60]!r} has {ragged[0].actual_columns} cells, not {len(positions)}:"
            " mend it, or fetch the file again if it was cut off"
        ) from error
    columns = table.columns
    if layout.decimal_comma:
        columns = [_with_decimal_points(column) for column in columns]
    if b"'" in body:
        columns = [pc.replace_substring_regex(cells, f"^'({NEEDS_APOSTROPHE})", r"\1") for cells in columns]
    return pa.Table.from_arrays(columns, names=layout.names)


def _with_decimal_points(column: pa.ChunkedArray) -> pa.ChunkedArray:
    dotted = column.filter(pc.match_substring_regex(column, r"^\s*[-+]?\d{1,3}\.\d{3}\s*$"))
    if len(dotted):
        raise InputError(
            f"it has decimal commas, so {dotted[0].as_py()!r} may be a thousand times larger than it looks:"
            " save it without thousands separators"
        )
    return pc.replace_substring_regex(column, _COMMA_NUMBER, r"\1.\2")
