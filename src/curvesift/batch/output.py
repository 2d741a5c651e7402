"""Where a run's parts and its state go, and how they become the result."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import polars as pl
from filelock import FileLock, Timeout

from curvesift._utils.logs import log
from curvesift._utils.text import count_of
from curvesift.batch.store import Store
from curvesift.errors import InputError
from curvesift.io.files.paths import PART, STAMP, UNFINISHED, WORK, absolute
from curvesift.io.write import is_folder, table_suffix, write_frames

_LOCK = "lock"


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
        self._hidden = WORK if self.is_folder else f".{self._name}{WORK}"
        scratch = f"{home}/{self._hidden}/{key}"
        self._home, self._runs = Store(home, scratch), Store(f"{home}/{self._hidden}", scratch)
        self.work = Store(scratch, scratch)
        self.parts = self._home if self.is_folder else self.work
        self._unfinished = f"{STAMP}{key}{UNFINISHED}"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The system frees the lock when a process dies; object stores have none."""
        with ExitStack() as stack:
            if self._runs.system.type_name == "local":
                try:
                    stack.enter_context(FileLock(self._runs.path(_LOCK), timeout=0))
                except Timeout as error:
                    raise InputError(
                        f"{self.given}: another run is writing it: wait for that one, or write somewhere else"
                    ) from error
                except OSError as error:
                    raise self._unwritable(error) from error
            yield

    def _unwritable(self, error: Exception) -> InputError:
        return InputError(f"{self.given}: it cannot be written ({error}): choose another place")

    def is_finished(self) -> bool:
        """Whether the folder holds all of this same run's parts already."""
        names = self._home.names() if self.is_folder else set()
        stamps = [name for name in names if name.startswith(STAMP)]
        return stamps == [f"{STAMP}{self.key}-{sum(map(bool, map(PART.fullmatch, names)))}-parts"]

    def begin(self) -> None:
        """Keep what this same run did before, and discard what any other left unfinished."""
        names = self._home.names() if self.is_folder else set()
        if any(map(PART.fullmatch, names)) and not any(name.startswith(STAMP) for name in names):
            self.discard()
            raise InputError(
                f"{self.given}: it holds parts that curvesift did not write: name another folder"
            )
        earlier = self._runs.names() - {_LOCK}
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
            if self.work.system.type_name != "local":
                self.work.write_record("trial", None)
        except NotImplementedError as error:
            self.discard()
            raise InputError(
                f"{self.given}: this store cannot rename files, as Azure's cannot without a hierarchical"
                " namespace: write to another, or to a disk"
            ) from error
        except OSError as error:
            raise self._unwritable(error) from error
        for name in self.work.names():
            if name.endswith(".unfinished"):
                self.work.remove(name)

    def claim(self) -> None:
        """Remove another run's parts, before the first of this one's is written."""
        if not self.is_folder:
            return
        names = self._home.names()
        if self._unfinished in names and sum(name.startswith(STAMP) for name in names) == 1:
            return
        stamps = [name for name in names - {self._unfinished} if name.startswith(STAMP)]
        if old := list(filter(PART.fullmatch, names)):
            log.info(f"Replacing the {count_of(len(old), 'part')} of an earlier run in {self.given}.")
        # First, so that no moment shows some of the old parts as a whole result.
        self._stamp(self.key + UNFINISHED)
        for name in (*old, *stamps):
            self._home.remove(name)

    def finish(self, parts: Sequence[str], text_ids: bool, complete: bool) -> None:
        """Join the parts into the table, or mark the folder as whole; then remove the work."""
        if not self.is_folder:
            with self._home.writing(self._name) as file:
                write_frames(self._frames(parts, text_ids), file, table_suffix(self._name))
        else:
            if not (names := self._home.names()).issuperset([self._unfinished, *parts]):
                raise OSError(f"{self.given}: another run has replaced or removed this one's parts")
            for name in set(filter(PART.fullmatch, names)) - set(parts):
                self._home.remove(name)
            self._stamp(f"{self.key}-{len(parts)}-parts" if complete else self.key)
            self._home.remove(self._unfinished)
        self.discard()

    def discard(self) -> None:
        self._home.remove(self._hidden)

    def _stamp(self, text: str) -> None:
        with self._home.writing(STAMP + text):
            pass

    def _frames(self, parts: Sequence[str], text_ids: bool) -> Iterator[pl.DataFrame]:
        for name in parts:
            frame = self.parts.read_frame(name)
            yield frame.cast({"object_id": pl.String}) if text_ids else frame
