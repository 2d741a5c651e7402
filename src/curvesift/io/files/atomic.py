"""Files that appear whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pyarrow import fs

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
    with moved_when_whole(fs.LocalFileSystem(), str(temporary), str(final)):
        yield temporary


@contextmanager
def moved_when_whole(system: fs.FileSystem, temporary: str, final: str) -> Iterator[None]:
    """Move the file that the block writes into its place; after an error, delete it."""
    try:
        yield
        if system.type_name == "local":
            with Path(temporary).open("rb+") as written:
                os.fsync(written.fileno())
        system.move(temporary, final)
    except BaseException:
        with suppress(OSError):
            system.delete_file(temporary)
        raise
