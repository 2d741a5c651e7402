"""Files that appear whole or not at all."""

import glob
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pyarrow import fs

from curvesift.errors import InputError

# No write takes this long, so an older temporary file is that of a killed process.
_STRAY_SECONDS = 3600
# S3 moves a file by copying it, and copies no more than this in one request.
_MOST_MOVED_ON_S3 = 5 * 10**9


def _temporary_beside(path: str | os.PathLike[str]) -> tuple[Path, Path]:
    final = Path(path).expanduser().resolve()
    if final.is_dir():
        raise InputError(f"{path}: it is a folder: name a file to write")
    temporary = final.with_name(f".{uuid.uuid4().hex[:12]}.{final.name}")
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        temporary.touch()
    except OSError as error:
        raise InputError(f"{path}: it cannot be written ({error.strerror}): choose another place") from error
    with suppress(OSError):
        for stray in final.parent.glob(f".{'[0-9a-f]' * 12}.{glob.escape(final.name)}"):
            if stray.stat().st_mtime < time.time() - _STRAY_SECONDS:
                stray.unlink()
    return temporary, final


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse, before long work, a place that cannot be written."""
    _temporary_beside(path)[0].unlink()


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a temporary path beside `path`, which takes its place if the block ends without an error."""
    temporary, final = _temporary_beside(path)
    with moved_when_whole(fs.LocalFileSystem(), str(temporary), str(final)):
        yield temporary


def _move(system: fs.FileSystem, temporary: str, final: str) -> None:
    if system.type_name != "s3" or system.get_file_info(temporary).size <= _MOST_MOVED_ON_S3:
        return system.move(temporary, final)
    try:
        with system.open_input_stream(temporary, None) as old, system.open_output_stream(final, None) as new:
            new.upload(old)
    except BaseException:
        system.delete_file(final)
        raise
    system.delete_file(temporary)


@contextmanager
def moved_when_whole(system: fs.FileSystem, temporary: str, final: str) -> Iterator[None]:
    """Move the file that the block writes into its place; after an error, delete it."""
    try:
        yield
        if system.type_name == "local":
            with Path(temporary).open("rb+") as written:
                os.fsync(written.fileno())
        _move(system, temporary, final)
    except BaseException:
        with suppress(OSError):
            system.delete_file(temporary)
        raise
