"""Where a run's parts and its state go, and how they become the result."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from curvesift._utils.logs import log
from curvesift._utils.text import count_of
from curvesift.batch.store import Store
from curvesift.errors import InputError
from curvesift.io.files.paths import absolute
from curvesift.io.write import is_folder, table_suffix, write_frames

_PART = re.compile(r"part-\d+-\d+\.parquet")
# An empty file, which readers of a folder of Parquet skip, says which run its parts are from.
_STAMP = "_run-"


class Output:
    """A table or a folder of parts, and the hidden folder of the unfinished run that `key` identifies.

    Attributes
    ----------
    work
        Grouped rows, and a record of each finished task.
    parts
        The results.
    """

    def __init__(self, output: str, key: str) -> None:
        self.given, self.key, self.is_folder = output, key, is_folder(output)
        parent, _, self._name = absolute(output).rpartition("/")
        home = absolute(output) if self.is_folder else parent or "/"
        self._hidden = ".work" if self.is_folder else f".{self._name}.work"
        scratch = f"{home}/{self._hidden}/{key}"
        self._home, self._runs = Store(home, scratch), Store(f"{home}/{self._hidden}", scratch)
        self.work = Store(scratch, scratch)
        self.parts = self._home if self.is_folder else self.work

    def is_finished(self) -> bool:
        """Whether the folder holds all of this same run's parts already."""
        names = self._home.names() if self.is_folder else set()
        return f"{_STAMP}{self.key}-{sum(map(bool, map(_PART.fullmatch, names)))}-parts" in names

    def begin(self) -> None:
        """Keep what this same run did before, and discard what any other left unfinished."""
        names = self._home.names() if self.is_folder else set()
        if any(map(_PART.fullmatch, names)) and not any(name.startswith(_STAMP) for name in names):
            raise InputError(
                f"{self.given}: it holds parts that curvesift did not write: name another folder"
            )
        earlier = self._runs.names()
        if self.key in earlier:
            log.info(f"Resuming the unfinished run that writes {self.given}.")
        elif earlier:
            log.warning(
                f"The input, model or settings changed since the unfinished run: starting {self.given} anew."
            )
        for name in earlier - {self.key}:
            self._runs.remove(name)
        try:
            self.work.create()
        except OSError as error:
            raise InputError(f"{self.given}: it cannot be written ({error}): choose another place") from error
        for name in self.work.names():
            if name.endswith(".unfinished"):
                self.work.remove(name)

    def claim(self) -> None:
        """Remove another run's parts, before the first of this one's is written."""
        if not self.is_folder or _STAMP + self.key in (names := self._home.names()):
            return
        stamps = [name for name in names if name.startswith(_STAMP)]
        if old := list(filter(_PART.fullmatch, names)):
            log.info(f"Replacing the {count_of(len(old), 'part')} of an earlier run in {self.given}.")
        for name in (*old, *stamps):
            self._home.remove(name)
        self._stamp(self.key)

    def finish(self, parts: Sequence[str], text_ids: bool, complete: bool) -> None:
        """Join the parts into the table, or mark the folder as whole; then remove the work."""
        if not self.is_folder:
            with self._home.writing(self._name) as file:
                write_frames(self._frames(parts, text_ids), file, table_suffix(self._name))
        else:
            for name in set(filter(_PART.fullmatch, self._home.names())) - set(parts):
                self._home.remove(name)
            if complete:
                self._stamp(f"{self.key}-{len(parts)}-parts")
                self._home.remove(_STAMP + self.key)
        self.discard()

    def discard(self) -> None:
        self._home.remove(self._hidden)

    def _stamp(self, text: str) -> None:
        with self._home.writing(_STAMP + text):
            pass

    def _frames(self, parts: Sequence[str], text_ids: bool) -> Iterator[pl.DataFrame]:
        for name in parts:
            frame = self.parts.read_frame(name)
            yield frame.cast({"object_id": pl.String}) if text_ids else frame
