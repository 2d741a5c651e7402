"""`RawTable`: a table as a file or frame holds it, before its columns are given any meaning."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
import pyarrow as pa

from curvesift.errors import InputError

# Columns that reading adds: a row's file, a row that stands for an object without points, a row that
# could not be parsed, a row that is only a limit, and the magnitude of the source that was subtracted.
FILE, PLACEHOLDER, MALFORMED = "_of_file", "_placeholder", "_malformed_row"
UPPER_LIMIT, REFERENCE = "_is_only_a_limit", "_subtracted_source"
# Up to one row in so many may be unreadable. More are a sign that the file is misunderstood.
ROWS_PER_BAD_ROW = 500


@dataclass(frozen=True)
class RawTable:
    """The rows of one file, or of several with a `FILE` column.

    `headed` is false if they had no names. `namesakes` has ids for the files of an archive that share a name.
    """

    table: pa.Table
    files: tuple[str, ...]
    headed: bool = True
    namesakes: Mapping[str, str] = field(default_factory=dict)

    @property
    def source(self) -> str:
        return self.files[0]


def of_files(table: pa.Table, files: Sequence[str], rows: Sequence[int], headed: bool) -> RawTable:
    """A table of so many rows from each file in turn."""
    codes = pl.Series(np.repeat(np.arange(len(files)), rows)).to_arrow()
    return RawTable(table.append_column(FILE, codes), tuple(files), headed)


def merged(raws: Sequence[RawTable]) -> RawTable:
    """One table of the rows of several that have the same columns."""
    if len(raws) == 1:
        return raws[0]
    table = pa.concat_tables([raw.table for raw in raws]).combine_chunks()
    return of_files(table, [s.source for s in raws], [len(s.table) for s in raws], raws[0].headed)


def parted(raw: RawTable) -> list[RawTable]:
    """A table for each of its files."""
    if len(raw.files) == 1:
        return [raw]
    edges = np.searchsorted(file_codes(raw.table), np.arange(len(raw.files) + 1))
    table = raw.table.drop_columns(FILE)
    return [
        replace(raw, table=table[edges[i] : edges[i + 1]], files=(path,)) for i, path in enumerate(raw.files)
    ]


def file_codes(table: pa.Table) -> np.ndarray:
    """Each row's position in its table's `files`."""
    return pl.Series(table[FILE]).to_numpy() if FILE in table.column_names else np.zeros(len(table), np.int64)


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Turn whatever goes wrong with a file into one line that starts with its name."""
    try:
        yield
    except InputError as error:
        if str(error).startswith((f"{source}: ", f"{source}/")):
            raise
        raise InputError(f"{source}: {error}") from error
    except UnicodeError as error:
        raise InputError(
            f"{source}: it is neither UTF-8 text nor a known binary format: save it as UTF-8 CSV or Parquet"
        ) from error
    except (pa.ArrowNotImplementedError, pa.ArrowTypeError, pl.exceptions.InvalidOperationError) as error:
        detail = " ".join(str(error).split())[:120]
        raise InputError(f"{source}: a column is neither numbers nor text ({detail}): save it so") from error
    except (FileNotFoundError, PermissionError) as error:
        cause = "there is no such file" if isinstance(error, FileNotFoundError) else "it may not be read"
        raise InputError(f"{source}: {cause}: check the path") from error


@contextmanager
def decoding() -> Iterator[None]:
    """Around a library's parser, which may raise anything at damaged bytes."""
    try:
        yield
    except (InputError, UnicodeError, FileNotFoundError, PermissionError, MemoryError):
        raise
    except Exception as error:
        detail = " ".join(str(error).split())[:120] or type(error).__name__
        raise InputError(f"it is damaged or cut off ({detail}): fetch or save it again") from error
