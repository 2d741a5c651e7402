"""A folder, on disk or at a URL, whose files appear whole or not at all."""

import functools
import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from curvesift.io.files.atomic import moved_when_whole
from curvesift.io.files.paths import filesystem_of
from curvesift.io.write import write_frames


@dataclass(frozen=True)
class Store:
    """`root` is absolute. Files are written in `scratch`, on the same file system, and then moved here."""

    root: str
    scratch: str

    @functools.cached_property
    def system(self) -> fs.FileSystem:
        return filesystem_of(self.root)[0]

    @functools.cached_property
    def _folders(self) -> tuple[str, str]:
        return filesystem_of(self.root)[1], filesystem_of(self.scratch)[1]

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        # A worker opens the file system itself, with its own credentials.
        return Store, (self.root, self.scratch)

    def path(self, name: str) -> str:
        return f"{self._folders[0]}/{name}"

    def create(self) -> None:
        self.system.create_dir(self._folders[0])

    def names(self) -> set[str]:
        selector = fs.FileSelector(self._folders[0], allow_not_found=True)
        return {info.base_name for info in self.system.get_file_info(selector)}

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            if self.system.get_file_info(self.path(name)).type == fs.FileType.Directory:
                self.system.delete_dir(self.path(name))
            else:
                self.system.delete_file(self.path(name))

    @contextmanager
    def writing(self, name: str) -> Iterator[pa.NativeFile]:
        temporary = f"{self._folders[1]}/{uuid.uuid4().hex}.unfinished"
        with (
            moved_when_whole(self.system, temporary, self.path(name)),
            self.system.open_output_stream(temporary, compression=None) as file,
        ):
            yield file

    def write_record(self, name: str, record: Any) -> None:
        with self.writing(name) as file:
            file.write(json.dumps(record).encode())

    def read_record(self, name: str) -> Any:
        with self.system.open_input_stream(self.path(name), compression=None) as file:
            return json.loads(file.read())

    def write_frame(self, name: str, frame: pl.DataFrame) -> None:
        with self.writing(name) as file:
            write_frames([frame], file, ".parquet")

    def read_frame(self, name: str) -> pl.DataFrame:
        with self.system.open_input_file(self.path(name)) as file:
            return pl.DataFrame(pq.ParquetFile(file).read())
