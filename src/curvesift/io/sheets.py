"""`Sheet`: a table as a file or frame holds it, before its columns are given any meaning."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa

from curvesift.errors import InputError


@dataclass(frozen=True)
class Sheet:
    """The rows of one file, or of several alike.

    Attributes
    ----------
    files
        Each file's path and its number of rows.
    headed
        False if the columns had no names.
    """

    table: pa.Table
    files: tuple[tuple[str, int], ...]
    headed: bool = True

    @property
    def source(self) -> str:
        return self.files[0][0]


def sheet_of(table: pa.Table, source: str, headed: bool = True) -> Sheet:
    return Sheet(table, ((source, len(table)),), headed)


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Turn whatever goes wrong with a file into one line that starts with its name."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(f"{source}: "):
            raise
        raise InputError(f"{source}: {error}") from error
    except UnicodeError as error:
        raise InputError(
            f"{source}: it is neither UTF-8 text nor a known binary format: save it as UTF-8 CSV or Parquet"
        ) from error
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
