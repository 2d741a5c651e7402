"""Limits on what a file may unpack to, and on how deeply it may be nested."""

import math
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from curvesift._utils.limits import FREE_UNPACKED_BYTES, MAX_NESTING, MAX_UNPACKING_RATIO
from curvesift.errors import InputError, option
from curvesift.io.files.paths import open_file

_STEP_BYTES = 1 << 24
TOO_DEEP = f"it is nested more deeply than the limit of {MAX_NESTING} levels: save it as a flat table"


class Allowance:
    """The bytes that one file, with any archives in it, may still unpack to; and the most held at once."""

    def __init__(self, stored_bytes: int, most_held: float = math.inf) -> None:
        self.most_held = most_held
        self.left = max(FREE_UNPACKED_BYTES, MAX_UNPACKING_RATIO * stored_bytes)

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise InputError(
                f"it unpacks to more than the limit of {MAX_UNPACKING_RATIO} times its size:"
                " if it is a light curve, unpack it first"
            )

    def hold(self, size: int) -> None:
        if size > self.most_held:
            raise InputError(
                "such a file is read whole, and this one is too large for the memory budget: raise"
                f" {option('memory')}, or give it as plain CSV or Parquet"
            )

    def pieces(self, stream: pa.NativeFile, size: int = _STEP_BYTES) -> Iterator[bytes]:
        while piece := stream.read(size):
            if isinstance(stream, pa.CompressedInputStream):
                self.spend(len(piece))
            yield piece

    def whole(self, head: bytes, stream: pa.NativeFile) -> bytes:
        """The bytes that were read already, and the rest."""
        if not isinstance(stream, pa.CompressedInputStream):
            self.hold(stream.size())
            return head + stream.read()
        pieces = [head]
        for piece in self.pieces(stream):
            pieces.append(piece)
            self.hold(sum(map(len, pieces)))
        return b"".join(pieces)

    def covers_gzip(self, path: str) -> bool:
        """Whether the size that ends a gzip file is believable, and allowed."""
        with open_file(path) as stored:
            return stored.size() <= stated_gzip_size(stored) <= self.left


def stated_gzip_size(stored: pa.NativeFile) -> int:
    return int.from_bytes(stored.read_at(4, stored.size() - 4), "little")


def check_depth(values: list[Any]) -> None:
    """Refuse lists and dicts that are nested past the limit."""
    for _ in range(MAX_NESTING):
        if {dict, list}.isdisjoint(map(type, values)):
            return
        inner: list[Any] = []
        for value in values:
            inner += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        values = inner
    raise InputError(TOO_DEEP)


def check_type_depth(schema: pa.Schema) -> None:
    kinds = schema.types
    for _ in range(MAX_NESTING):
        if not (kinds := [kind.field(at).type for kind in kinds for at in range(kind.num_fields)]):
            return
    raise InputError(TOO_DEEP)
