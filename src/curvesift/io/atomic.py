"""Files that appear whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from curvesift.errors import InputError


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a temporary path beside `path`, which takes its place if the block ends without an error."""
    final = Path(path).expanduser().resolve()
    if final.is_dir():
        raise InputError(f"{path}: it is a folder: name a file to write")
    temporary = final.with_name(f".{uuid.uuid4().hex[:12]}.{final.name}")
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        temporary.touch()
    except OSError as error:
        raise InputError(f"{path}: it cannot be written ({error.strerror}): choose another place") from error
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(final)
    finally:
        temporary.unlink(missing_ok=True)
