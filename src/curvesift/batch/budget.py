"""A memory budget, and cutting the input into blocks that fit it."""

import math
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import pyarrow as pa

from curvesift._utils.limits import MAX_UNPACKING_RATIO
from curvesift.errors import InputError, option
from curvesift.io.files.open import BYTES_PER_VALUE, is_divisible
from curvesift.io.files.paths import File, compression_of, decompressed, open_file
from curvesift.io.files.raw_table import decoding
from curvesift.io.files.unpacking import stated_gzip_size

# What Python, the libraries and the kernels take, and the peak for each byte of text in hand.
_LIBRARY_BYTES = 400e6
_PEAK_PER_BYTE = 14
_PEAK_PER_ROW, _ROWS_ALWAYS_TAKEN = 200, 500_000
# The least that compression is taken to gain; and how much is unpacked to learn more.
_COMPRESSION_RATIO, _TRIAL_BYTES = 4, 1 << 22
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

    def check_object(self, object_id: object, rows: int) -> None:
        """An object's rows are held together, however many they are."""
        if rows > max(self.text_bytes * _PEAK_PER_BYTE // _PEAK_PER_ROW, _ROWS_ALWAYS_TAKEN):
            needed = math.ceil((_LIBRARY_BYTES + rows * _PEAK_PER_ROW) / 1e9)
            raise InputError(
                f"object {object_id} has about {rows:,} rows, too many for the memory budget: check its ids,"
                f" or give {option('memory', f'{needed}GB')}"
            )


@dataclass(frozen=True)
class Block:
    """Whole files, or the first of so many shares of one."""

    paths: tuple[str, ...]
    share: tuple[int, int] = (0, 1)


def text_bytes(file: File) -> int:
    """About how large the file's table would be as plain text."""
    name = file.path.lower()
    # A file that cannot be opened is reported when it is read.
    if compression_of(name) or name.endswith((".parquet", ".pq", ".zip", ".xlsx")):
        with suppress(InputError, OSError), decoding(), open_file(file.path) as stored:
            return _unpacked_bytes(stored, name)
    return file.size


def _unpacked_bytes(stored: pa.NativeFile, name: str) -> int:
    size = stored.size()
    if compression_of(name) == "gzip":
        return max(stated_gzip_size(stored), _COMPRESSION_RATIO * size)
    if compression_of(name):
        stream = decompressed(stored, name)
        if (unpacked := len(stream.read(_TRIAL_BYTES))) < _TRIAL_BYTES:
            return unpacked
        # The decoder reads ahead, so that a file which it has taken whole may still hold much more.
        return size * (unpacked // stored.tell() + 1 if stored.tell() < size else MAX_UNPACKING_RATIO)
    if name.endswith((".zip", ".xlsx")):
        with zipfile.ZipFile(stored) as archive:
            return sum(member.file_size for member in archive.infolist())
    import pyarrow.parquet as pq

    footer = pq.read_metadata(stored)
    groups = map(footer.row_group, range(footer.num_row_groups))
    return BYTES_PER_VALUE * sum(g.column(i).num_values for g in groups for i in range(g.num_columns))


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
