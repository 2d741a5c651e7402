"""A memory budget, and cutting the input into blocks that fit it."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from curvesift.errors import InputError, option
from curvesift.io.files.open import BYTES_PER_VALUE, is_divisible
from curvesift.io.files.paths import File, compression_of, open_file
from curvesift.io.files.raw_table import decoding

# What Python, the libraries and the kernels take, and the peak for each byte of text in hand.
_LIBRARY_BYTES = 400e6
_PEAK_PER_BYTE = 14
_COMPRESSION_RATIO = 4
_FILES_PER_BLOCK = 5000


@dataclass(frozen=True)
class Budget:
    """How much is in hand at once: so many bytes of text, which are about so many rows or objects."""

    text_bytes: int

    @classmethod
    def of(cls, memory: str) -> Self:
        """From a size such as "2GB" or "500 MB"."""
        found = re.fullmatch(r"\s*(\d+\.?\d*)\s*([kmgt])i?b?\s*", memory, re.IGNORECASE)
        if not found or not float(found[1]):
            raise InputError(f"{option('memory', memory)} is not a size: write it as 2GB or 800MB")
        total = float(found[1]) * 1000 ** ("kmgt".index(found[2].lower()) + 1)
        return cls(max(int(max((total - _LIBRARY_BYTES) / _PEAK_PER_BYTE, total / 100)), 1000))

    @property
    def rows(self) -> int:
        return self.text_bytes // 48

    @property
    def objects(self) -> int:
        return max(self.text_bytes // 4000, 100)


@dataclass(frozen=True)
class Block:
    """Whole files, or the first of so many shares of one."""

    paths: tuple[str, ...]
    share: tuple[int, int] = (0, 1)


def text_bytes(file: File) -> int:
    """About how large the file's table would be as plain text."""
    if compression_of(file.path):
        return _COMPRESSION_RATIO * file.size
    if file.path.lower().endswith((".parquet", ".pq")):
        import pyarrow.parquet as pq

        # A file that cannot be opened is reported when it is read.
        with suppress(InputError, OSError), decoding(), open_file(file.path) as stored:
            footer = pq.read_metadata(stored)
            groups = map(footer.row_group, range(footer.num_row_groups))
            return BYTES_PER_VALUE * sum(g.column(i).num_values for g in groups for i in range(g.num_columns))
    return file.size


def blocks_of(files: Sequence[File], budget: Budget) -> list[Block]:
    """Small files together, and large ones in shares where they can be divided."""
    blocks, waiting, filled = [], list[str](), 0
    for file in files:
        size = text_bytes(file)
        if waiting and (filled + size > budget.text_bytes or len(waiting) == _FILES_PER_BLOCK):
            blocks.append(Block(tuple(waiting)))
            waiting, filled = [], 0
        if size <= budget.text_bytes:
            waiting.append(file.path)
            filled += size
            continue
        shares = 1
        with suppress(InputError):
            shares = math.ceil(size / budget.text_bytes) if is_divisible(file.path) else 1
        blocks += [Block((file.path,), (share, shares)) for share in range(shares)]
    return [*blocks, Block(tuple(waiting))] if waiting else blocks


def fits_at_once(files: Sequence[File], budget: Budget) -> bool:
    room = budget.text_bytes
    for file in files:
        room -= text_bytes(file)
        if room < 0:
            return False
    return True
