"""Opening files as tables, whole or in pieces of a bounded size."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeGuard

import pyarrow as pa

from curvesift._utils.limits import MAX_ARCHIVES_IN_ARCHIVES
from curvesift.errors import InputError
from curvesift.io.columns.types import is_text, with_constants
from curvesift.io.files import text as delimited
from curvesift.io.files.containers import kind_of, members, whole_table
from curvesift.io.files.dataframes import arrow_of
from curvesift.io.files.keywords import keywords_in
from curvesift.io.files.paths import compression_of, decompressed, is_url, namesakes, open_file
from curvesift.io.files.raw_table import MALFORMED, RawTable, decoding, naming, of_files
from curvesift.io.files.text_dialect import HEAD_BYTES, TextDialect, dialect_of
from curvesift.io.files.unpacking import Allowance, check_type_depth

# About what a row of a long table takes as text.
BYTES_PER_VALUE = 8
# Bytes that are only held take less memory than those of a piece that is parsed.
_HELD_PER_PIECE, _ALWAYS_HELD = 3, 30e6


def is_path(source: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(source, str | os.PathLike)


def open_table(source: object) -> RawTable:
    """One file or frame, whole."""
    if is_path(source):
        with naming(os.fspath(source)):
            raws = list(Opener().open(os.fspath(source)))
            if len(raws) != 1:
                raise InputError(f"it holds {len(raws)} tables: unpack it and name one")
        return raws[0].parsed() if isinstance(raws[0], SmallText) else raws[0]
    with naming("the table"):
        return RawTable(arrow_of(source), ("the table",))


@dataclass(frozen=True)
class SmallText:
    """The rows of a small text table, not yet parsed: many are much quicker to parse at once."""

    body: bytes
    dialect: TextDialect
    path: str

    def parsed(self) -> RawTable:
        with naming(self.path), decoding():
            return RawTable(delimited.parse(self.body, self.dialect), (self.path,), self.dialect.headed)


def parsed_together(texts: Sequence[SmallText]) -> RawTable | None:
    """One table of texts that have one dialect; None unless each of their lines is a row."""
    bodies, dialect = [text.body.rstrip(b"\r\n") + b"\n" for text in texts], texts[0].dialect
    rows = [body.count(b"\n") for body in bodies]
    if len(texts) > 1 and b"\r" not in bodies[0].replace(b"\r\n", b""):
        with suppress(InputError), naming(""), decoding():
            table = delimited.parse(b"".join(bodies), dialect)
            if len(table) == sum(rows) and MALFORMED not in table.column_names:
                return of_files(table, [text.path for text in texts], rows, dialect.headed)
    return None


class Opener:
    """Opens one file after another.

    Parameters
    ----------
    most_bytes
        Text and Parquet come in tables of about this size; None for whole files.

    Attributes
    ----------
    namesakes
        Ids for the files of the archives so far that share a name.
    """

    def __init__(self, most_bytes: int | None = None) -> None:
        self.most_bytes = most_bytes
        self.namesakes: dict[str, str] = {}
        self._dialect: TextDialect | None = None
        self._keywords: dict[str, str] = {}
        self._allowance = Allowance(0)

    def open(self, path: str, share: tuple[int, int] = (0, 1)) -> Iterator[RawTable | SmallText]:
        """The tables of a file, or of the first of so many shares of one that `is_divisible`."""
        with naming(path), decoding():
            if os.path.isdir(path):  # noqa: PTH112 (thousands of calls)
                raise InputError("it is a folder: name a file")
            with open_file(path) as stored:
                held = max(_HELD_PER_PIECE * (self.most_bytes or math.inf), _ALWAYS_HELD)
                self._allowance = Allowance(stored.size(), held)
                yield from self._stored(stored, path, share)

    def _stored(
        self, stored: pa.NativeFile, path: str, share: tuple[int, int] = (0, 1), depth: int = 0
    ) -> Iterator[RawTable | SmallText]:
        stream = decompressed(stored, path)
        head = stream.read(HEAD_BYTES)
        kind = kind_of(head)
        if kind == "text":
            on_disk = not depth and not is_url(path)
            # Polars unpacks a file itself, and without any limit.
            if on_disk and stream is not stored:
                on_disk = compression_of(path) == "gzip" and self._allowance.covers_gzip(path)
            yield from self._text(stream, head, path, share, on_disk)
        elif kind == "parquet":
            whole = stored if stream is stored else pa.BufferReader(self._allowance.whole(head, stream))
            yield from self._parquet(whole, path, share)
        elif kind in ("tar", "zip", "excel"):
            if depth == MAX_ARCHIVES_IN_ARCHIVES:
                raise InputError(f"archives lie in archives past the limit of {depth} levels: unpack them")
            files = members(self._allowance.whole(head, stream), kind, path, self._allowance)
            self.namesakes |= namesakes(files)
            for name, data in files.items():
                with naming(name), decoding():
                    yield from self._stored(pa.BufferReader(data), name, depth=depth + 1)
        else:
            table = whole_table(self._allowance.whole(head, stream), kind, path)
            check_type_depth(table.schema)
            yield RawTable(table, (path,))

    def _parquet(self, stored: pa.NativeFile, path: str, share: tuple[int, int]) -> Iterator[RawTable]:
        import pyarrow.parquet as pq

        # Ids and bands are stored as codes, and spelling out each row's would take most of the time.
        footer = pq.read_metadata(stored)
        check_type_depth(schema := footer.schema.to_arrow_schema())
        texts = [field.name for field in schema if is_text(field.type)]
        file = pq.ParquetFile(
            stored, metadata=footer, pre_buffer=False, buffer_size=1 << 20, read_dictionary=texts
        )
        if self.most_bytes is None or not file.metadata.num_rows:
            yield RawTable(file.read(), (path,))
            return
        count = file.num_row_groups
        groups = list(range(count * share[0] // share[1], count * (share[0] + 1) // share[1]))
        first = file.metadata.row_group(0)
        values_per_row = sum(first.column(i).num_values for i in range(first.num_columns)) / max(
            first.num_rows, 1
        )
        rows = max(1, int(self.most_bytes / (BYTES_PER_VALUE * max(values_per_row, 1))))
        for batch in file.iter_batches(rows, groups, use_threads=False) if groups else ():
            yield RawTable(pa.Table.from_batches([batch]), (path,))

    def _text(
        self, stream: pa.NativeFile, head: bytes, path: str, share: tuple[int, int], on_disk: bool
    ) -> Iterator[RawTable | SmallText]:
        if self._dialect is None or not self._dialect.fits(head):
            self._dialect = dialect_of(head)
            self._keywords = keywords_in(self._dialect.preamble)
        dialect, constants = self._dialect, self._keywords
        if len(head) < HEAD_BYTES and share[1] == 1 and not constants:
            yield SmallText(head[len(dialect.preamble) :], dialect, path)
            return
        for table in self._text_tables(stream, head, dialect, path if on_disk else None, share):
            yield RawTable(with_constants(table, constants), (path,), dialect.headed)

    def _text_tables(
        self,
        stream: pa.NativeFile,
        head: bytes,
        dialect: TextDialect,
        path: str | None,
        share: tuple[int, int],
    ) -> Iterator[pa.Table]:
        pending, start = head[len(dialect.preamble) :], len(dialect.preamble)
        if self.most_bytes is None:
            table = delimited.parse_tidy(path, dialect) if path else None
            yield delimited.parse(self._allowance.whole(pending, stream), dialect) if table is None else table
        elif share[1] > 1:
            low, high = (_line_start(stream, start, part / share[1]) for part in (share[0], share[0] + 1))
            yield delimited.parse(stream.read_at(high - low, low), dialect)
        else:
            for more in self._allowance.pieces(stream, self.most_bytes):
                rows, _, pending = (pending + more).rpartition(b"\n")
                yield delimited.parse(rows, dialect)
            yield delimited.parse(pending, dialect)


def is_divisible(path: str) -> bool:
    """Whether shares of the file can be read apart."""
    with naming(path), decoding(), open_file(path) as stored:
        return not compression_of(path) and kind_of(stored.read(HEAD_BYTES)) in ("text", "parquet")


def _line_start(file: pa.NativeFile, start: int, fraction: float) -> int:
    """The first line that starts after this fraction of the bytes from `start` on."""
    size = file.size()
    position = start + int((size - start) * fraction)
    while start < position < size:
        window = file.read_at(min(1 << 16, size - position), position)
        if (end := window.find(b"\n")) >= 0:
            return position + end + 1
        position += len(window)
    return position
