"""Running a stage's tasks, here or on a Dask cluster, skipping those that an earlier run finished."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from curvesift._utils.threads import set_threads
from curvesift.batch.store import Store
from curvesift.errors import ON_COMMAND_LINE, InputError, option

if TYPE_CHECKING:
    from distributed import Client

# From what all of a stage's tasks share, and the task's number, to a record that JSON can hold.
Task = Callable[[Any, int], Any]

_CONNECT_SECONDS = 20


def _recorded(task: Task, shared: Any, work: Store, stage: str, number: int) -> tuple[int, Any]:
    record = task(shared, number)
    work.write_record(_record_name(stage, number), record)
    return number, record


def _record_name(stage: str, number: int) -> str:
    return f"{stage}-{number}.json"


def _on_worker(on_command_line: bool, *arguments: Any) -> tuple[int, Any]:
    # Dask runs a task on each of a worker's threads, so each must keep to one.
    if os.environ.get("CURVESIFT_THREADS") != "1":
        set_threads(1)
    ON_COMMAND_LINE.set(on_command_line)
    return _recorded(*arguments)


class _Parcel:
    """Keeps Dask from searching what it holds for tasks and futures."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def opened(self) -> Any:
        return self.content


class Runner:
    """Runs tasks in turn, each on all threads, or on the workers of a `distributed.Client`."""

    def __init__(self, work: Store, client: "Client | None" = None) -> None:
        self.work, self.client = work, client

    def finished(self, stage: str, count: int) -> dict[int, Any]:
        """The records of the tasks that need not run again."""
        names = self.work.names()
        wanted = {number: _record_name(stage, number) for number in range(count)}
        return {number: self.work.read_record(name) for number, name in wanted.items() if name in names}

    def run(self, stage: str, task: Task, shared: Any, numbers: Sequence[int]) -> Iterator[tuple[int, Any]]:
        """Each task's number and record, as it finishes."""
        if self.client is None or not numbers:
            yield from (_recorded(task, shared, self.work, stage, number) for number in numbers)
            return
        from distributed import CancelledError, KilledWorker, as_completed

        # As a task's result, the model reaches each worker once, and outlives any worker's death.
        sent = self.client.submit(_Parcel.opened, _Parcel(shared), pure=False)
        given = (ON_COMMAND_LINE.get(), task, sent, self.work, stage)
        futures = [self.client.submit(_on_worker, *given, n, pure=False, priority=-n) for n in numbers]
        try:
            for future in as_completed(futures, loop=self.client.loop):
                yield future.result()
        except KilledWorker as error:
            raise ChildProcessError(
                "Dask's workers died each time they took one task, most often for want of memory: give them"
                f" more, or lower {option('memory')}, and run again"
            ) from error
        except CancelledError as error:
            raise ConnectionError("the Dask scheduler dropped the tasks: run again to resume") from error

    def records(
        self, stage: str, task: Task, shared: Any, count: int, advance: Callable[[int], None] | None = None
    ) -> list[Any]:
        """The record of every task, in order."""
        records = self.finished(stage, count)
        for number, record in self.run(stage, task, shared, [n for n in range(count) if n not in records]):
            records[number] = record
            if advance:
                advance(1)
        return [records[number] for number in range(count)]


@contextmanager
def connected(scheduler: "str | Client | None") -> Iterator["Client | None"]:
    """A client of the scheduler at this address, or in this scheduler file; a client or None as it is."""
    if not isinstance(scheduler, str):
        yield scheduler
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("a scheduler needs Dask: pip install 'curvesift[dask]'") from error
    where = {"scheduler_file" if scheduler.endswith(".json") else "address": scheduler}
    if "scheduler_file" in where and not os.path.exists(scheduler):  # noqa: PTH110
        raise InputError(f"{scheduler}: there is no such scheduler file: check the path")
    try:
        client = Client(**where, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{scheduler}: no Dask scheduler answers there: start one, or check the address"
        ) from error
    with client:
        yield client
