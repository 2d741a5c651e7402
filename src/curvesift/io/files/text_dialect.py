"""Finding how a text table is written: its separator, its header and its decimal mark."""

import codecs
import csv
import functools
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from curvesift.errors import InputError
from curvesift.io.columns.names import KNOWN, METADATA, ROLES, key

HEAD_BYTES = 1 << 18
_SAMPLE_ROWS = 20
_TITLE_ROWS = 100
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_MEASURED = frozenset(
    " ".join(
        [*(ROLES[role] for role in ("time", "mag", "mag_err", "flux", "flux_err")), *METADATA.values()]
    ).split()
)
_CODED = frozenset(f"{ROLES['band']} {ROLES['detected']}".split())
# The line of dashes under a header, as in VizieR's and astropy's tables.
_RULE = re.compile(r"[-= \t|;,+]*(---|===)[-= \t|;,+]*")
_UNIT_WORD = re.compile(r"(?i)[(\[]?(d|days?|h|hours?|s|min|yr|years?|m?mag|\w?jy|ppm|[mhb]?jd)[)\]]?")
# SALT2 gives each column's name a line.
_LISTED_NAMES = re.compile(rb"(?m)((?:^#[ \t]*\w+[ \t]*:.*\n)+)#[ \t]*end\b.*\n")
# ATLAS lists the exposures in which it saw nothing too, in rows of two cells.
_WITH_SHORT_ROWS = re.compile(rb"OBS +MJD +RA +Dec +m .*\n")


@dataclass(frozen=True)
class TextDialect:
    """How a text table is written.

    Attributes
    ----------
    separator
        A space stands for any run of white space.
    preamble
        Every byte before the first row; the header, if there is one, is its last line.
    numeric, coded
        The measurements that are plain numbers in the sampled rows, and the bands and flags that are digits.
    starts
        Where each column begins, if they are of fixed width.
    short_rows
        Whether a row may leave out its last cells.
    """

    names: tuple[str, ...]
    separator: str
    preamble: bytes
    headed: bool
    decimal_comma: bool = False
    quoted: bool = False
    numeric: frozenset[str] = frozenset()
    coded: frozenset[str] = frozenset()
    starts: tuple[int, ...] = ()
    short_rows: bool = False

    @functools.cached_property
    def of_rows(self) -> "TextDialect":
        """What files must share for their rows to be parsed together."""
        return replace(self, preamble=b"")

    def fits(self, head: bytes) -> bool:
        """Whether another file is plainly written the same way, which is quicker to see than to find."""
        if self.separator not in ", " or self.decimal_comma or not head.startswith(self.preamble):
            return False
        if self.starts:
            return False
        if self.headed:
            return True
        cells = _split(head[:1000].partition(b"\n")[0].decode(errors="replace"), self.separator)
        return len(cells) == len(self.names) and all(map(_NUMBER.fullmatch, cells))


@dataclass(frozen=True)
class _Reading:
    """What the lines look like when they are cut at one separator."""

    separator: str
    width: int
    agreeing: int
    header: int | None
    known: int


def dialect_of(head: bytes) -> TextDialect:
    """The dialect of a file that starts with these `HEAD_BYTES`, titles and comments included."""
    raw = head.splitlines(keepends=True)
    if len(head) >= HEAD_BYTES and len(raw) > 1:
        raw.pop()
    if b"\0" in head:
        raise UnicodeError
    if listed := _LISTED_NAMES.search(head[:10_000]):
        names = re.findall(r"(?m)^#[ \t]*(\w+)", listed[1].decode())
        return TextDialect(tuple(names), " ", head[: listed.end()], headed=True)
    if header := _WITH_SHORT_ROWS.match(head):
        return TextDialect(tuple(header[0].decode().split()), " ", header[0], headed=True, short_rows=True)
    lines: dict[int, str] = {}
    rows: list[int] = []
    for number, data in enumerate(raw):
        line = data.decode().removeprefix("\N{BYTE ORDER MARK}").strip("\r\n")
        if line.strip(' \t,;|"#'):
            lines[number] = line
            rows += [] if line.lstrip().startswith("#") else [number]
        if len(rows) == _TITLE_ROWS + _SAMPLE_ROWS:
            break
    if not lines:
        raise InputError("it is empty: check that it was saved or downloaded whole")
    if ruled := _ruled(raw, lines, rows):
        return ruled
    sample = rows[-_SAMPLE_ROWS:] or [max(lines)]
    separators = [mark for mark in "\t;|, " if any(mark in lines[number] for number in sample)]
    best = max(
        (_reading(lines, rows, sample, separator) for separator in separators or [" "]),
        key=lambda r: (
            r.width > 1 and (r.separator != " " or 2 * r.agreeing > len(sample)),
            r.known,
            r.agreeing - (len(sample) / 2 if r.separator == " " else 0),
        ),
    )
    if best.header is None:
        first = next((n for n in rows if len(_split(lines[n], best.separator)) == best.width), 0)
        names = [f"column_{position + 1}" for position in range(best.width)]
    else:
        first, names = best.header + 1, _names(lines[best.header], best.separator)
        names += [""] * (best.width - len(names))
        below = _split(lines[first], best.separator) if first in rows[:-1] else []
        if _are_units(below, names):
            first, names = first + 1, _with_units(names, below)
    cells = [_split(lines[number], best.separator) for number in sample if number >= first]
    cells = [row for row in cells if len(row) == best.width]
    columns = {name: [row[position] for row in cells] for position, name in enumerate(names)}
    numeric = {
        n for n in names if key(n) in _MEASURED and all(_NUMBER.fullmatch(c or "0") for c in columns[n])
    }
    coded = {n for n in names if key(n) in _CODED and set(columns[n]) <= set("0123456789")}
    preamble = b"".join(raw[:first]) or (codecs.BOM_UTF8 if head.startswith(codecs.BOM_UTF8) else b"")
    commas = _has_decimal_commas([cell for row in cells for cell in row], best.separator)
    quoted = any('"' in lines[number] for number in sample)
    headed = best.header is not None
    return TextDialect(
        tuple(names), best.separator, preamble, headed, commas, quoted, frozenset(numeric), frozenset(coded)
    )


def _ruled(raw: list[bytes], lines: dict[int, str], rows: list[int]) -> TextDialect | None:
    """The dialect of a table with a line of dashes under its header, and perhaps units between the two."""
    rule = next((row for row in rows[1:5] if _RULE.fullmatch(lines[row])), None)
    if rule is None or len(dashes := list(re.finditer("[-=]+", lines[rule]))) < 2:
        return None
    separator = next((mark for mark in "\t;|," if mark in lines[rule]), " ")
    starts = (0, *(run.start() for run in dashes[1:]))

    def cells_of(row: int) -> list[str]:
        return cut_at(lines[row], starts) if separator == " " else _split(lines[row], separator)

    above = [cells_of(row) for row in rows if row < rule][-2:]
    known = [sum(key(cell) in KNOWN for cell in cells) for cells in above]
    names, below = above[-1], [row for row in rows if row > rule]
    if len(above) == 2 and len(above[0]) == len(names) and (known[0] > known[1] or all(above[0])):
        names = _with_units(*above)
    dialect = TextDialect(tuple(names), separator, b"".join(raw[: rule + 1]), headed=True)
    aligned = separator == " " and all(
        lines[row][start - 1 : start] in " " for row in below for start in starts[1:]
    )
    return replace(dialect, separator="\t", starts=starts) if aligned else dialect


def _are_units(cells: list[str], names: list[str]) -> bool:
    """Whether a row has no digit, and a word under a measurement."""
    if len(cells) != len(names) or re.search(r"\d", "".join(cells)) or cells == names:
        return False
    measured = (cell for name, cell in zip(names, cells, strict=True) if key(name) in _MEASURED)
    return any(_UNIT_WORD.fullmatch(cell) for cell in measured)


def _with_units(names: list[str], units: list[str]) -> list[str]:
    units = [unit.strip("()[]-") for unit in units]
    return [f"{name} ({unit})" if unit else name for name, unit in zip(names, units, strict=True)]


def cut_at(line: str, starts: tuple[int, ...]) -> list[str]:
    """The cells of a line whose columns are of fixed width."""
    return [line[start:stop].strip() for start, stop in pairwise([*starts, len(line) + starts[-1]])]


def _split(line: str, separator: str) -> list[str]:
    line = " ".join(line.split()) if separator == " " else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _names(line: str, separator: str) -> list[str]:
    line = line.lstrip("#% ") if line.lstrip()[0] in "#%" else line
    # ZTF's forced photometry has commas in its header and none in its rows.
    cells = _split(line.replace(", ", " ") if separator == " " else line, separator)
    return [name.removeprefix("'") for name in cells]


def _reading(lines: dict[int, str], rows: list[int], sample: list[int], separator: str) -> _Reading:
    """The header is the line above the numbers with the most known names, else the first full one."""
    widths = Counter(len(_split(lines[number], separator)) for number in sample)
    agreeing, width = max(((count, width) for width, count in widths.items() if width > 1), default=(0, 1))
    scores, is_row = {}, set(rows)
    # Some programs end each row with a separator, but not the header.
    open_ended = separator != " " and all(
        lines[number].rstrip(" ").endswith(separator) for number in sample[1:] or sample
    )
    for number, line in lines.items():
        if len(cells := _names(line, separator)) not in (width, width - open_ended):
            continue
        known = sum(key(cell) in KNOWN for cell in cells)
        full = number in is_row and 2 * sum(map(bool, cells)) > width
        numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
        if full and 2 * known < width and numbers:
            break
        if known > numbers or full:
            scores[number] = (known, full)
    header = max(scores, key=scores.__getitem__, default=None)
    return _Reading(separator, width, agreeing, header, 0 if header is None else scores[header][0])


def _has_decimal_commas(cells: list[str], separator: str) -> bool:
    commas = [cell for cell in cells if "," in cell and _NUMBER.fullmatch(cell)]
    points = any("." in cell and _NUMBER.fullmatch(cell) for cell in cells)
    certain = not all(map(_THOUSANDS.fullmatch, commas))
    return bool(commas) and not points and (certain or separator == ";")
