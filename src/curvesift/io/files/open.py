"""Opening files as tables, whole or in pieces of a bounded size."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeGuard

import pyarrow as pa

from curvesift.errors import InputError
from curvesift.io.columns.types import is_text, with_constants
from curvesift.io.files import text as delimited
from curvesift.io.files.containers import kind_of, members, whole_table
from curvesift.io.files.dataframes import arrow_of
from curvesift.io.files.paths import compression_of, decompressed, is_url, open_file
from curvesift.io.files.raw_table import RawTable, decoding, naming, of_files
from curvesift.io.files.text_dialect import HEAD_BYTES, TextDialect, dialect_of

# What some surveys write above the header.
_IN_PREAMBLE = {
    "object_id": re.compile(rb"\A(Gaia\d\d\w+)\s"),
    "ra": re.compile(rb"Requested input R\.A\. = *(\S+)"),
    "dec": re.compile(rb"Requested input Dec\. = *(\S+)"),
}
# About what a row of a long table takes as text.
BYTES_PER_VALUE = 8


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
            if len(table) == sum(rows):
                return of_files(table, [text.path for text in texts], rows, dialect.headed)
    return None


class Opener:
    """Opens one file after another.

    Parameters
    ----------
    most_bytes
        Text and Parquet come in tables of about this size; None for whole files.
    """

    def __init__(self, most_bytes: int | None = None) -> None:
        self.most_bytes = most_bytes
        self._dialect: TextDialect | None = None

    def open(self, path: str, share: tuple[int, int] = (0, 1)) -> Iterator[RawTable | SmallText]:
        """The tables of a file, or of the first of so many shares of one that `is_divisible`."""
        with naming(path), decoding():
            if os.path.isdir(path):  # noqa: PTH112 (thousands of calls)
                raise InputError("it is a folder: name a file")
            with open_file(path) as stored:
                yield from self._stored(stored, path, share, on_disk=not is_url(path))

    def _stored(
        self, stored: pa.NativeFile, path: str, share: tuple[int, int] = (0, 1), on_disk: bool = False
    ) -> Iterator[RawTable | SmallText]:
        stream = decompressed(stored, path)
        head = stream.read(HEAD_BYTES)
        kind = kind_of(head)
        if kind == "text":
            yield from self._text(stream, head, path, share, on_disk)
        elif kind == "parquet":
            yield from self._parquet(
                stored if stream is stored else pa.BufferReader(head + stream.read()), path, share
            )
        elif kind in ("tar", "zip"):
            for name, data in members(head + stream.read(), kind):
                with naming(f"{path}/{name}"), decoding():
                    yield from self._stored(pa.BufferReader(data), f"{path}/{name}")
        else:
            yield RawTable(whole_table(head + stream.read(), kind, path), (path,))

    def _parquet(self, stored: pa.NativeFile, path: str, share: tuple[int, int]) -> Iterator[RawTable]:
        import pyarrow.parquet as pq

        # Ids and bands are stored as codes, and spelling out each row's would take most of the time.
        footer = pq.read_metadata(stored)
        texts = [field.name for field in footer.schema.to_arrow_schema() if is_text(field.type)]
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
        dialect = self._dialect
        found = {name: pattern.search(dialect.preamble) for name, pattern in _IN_PREAMBLE.items()}
        constants = {name: match[1].decode() for name, match in found.items() if match}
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
            quick = path and compression_of(path) != "bz2"
            table = delimited.parse_tidy(path, dialect) if path and quick else None
            yield delimited.parse(pending + stream.read(), dialect) if table is None else table
        elif share[1] > 1:
            low, high = (_line_start(stream, start, part / share[1]) for part in (share[0], share[0] + 1))
            yield delimited.parse(stream.read_at(high - low, low), dialect)
        else:
            while more := stream.read(self.most_bytes):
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
