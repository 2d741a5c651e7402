"""Messages and progress on standard error, and tables on standard output."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from curvesift._utils.logs import log
from curvesift._utils.progress import Advance, displayed_by
from curvesift.errors import ON_COMMAND_LINE

# The exit status of a run that left out files or positions.
INCOMPLETE = 3
_SECONDS_BETWEEN_LOG_LINES = 60
_WIDEST = 100_000


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


@contextmanager
def reporting(quiet: bool) -> Iterator[None]:
    """Show the library's messages and progress: as bars in a terminal, and as rare lines in a log."""
    handler, level = _Messages(), log.level
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    log.addHandler(handler)
    wording = ON_COMMAND_LINE.set(True)
    try:
        with displayed_by(None if quiet else _bar if sys.stderr.isatty() else _log_lines):
            yield
    finally:
        ON_COMMAND_LINE.reset(wording)
        log.removeHandler(handler)
        log.setLevel(level)


def _pace(done: int, total: int | None, unit: str, seconds: float) -> str:
    if not done:
        return ""
    rate = f"{done:,} {unit}" + (f", {done / seconds:,.0f} a second" if done >= seconds else "")
    return rate + (
        f", {timedelta(seconds=round(seconds * max(total - done, 0) / done))} left" if total else ""
    )


@contextmanager
def _bar(description: str, total: int | None, unit: str) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn

    columns = (SpinnerColumn(), "{task.description}", BarColumn(), "{task.fields[pace]}")
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task, started, done = bar.add_task(description, total=total, pace=""), time.perf_counter(), 0

        def advance(count: int) -> None:
            nonlocal done
            done += count
            bar.update(task, completed=done, pace=_pace(done, total, unit, time.perf_counter() - started))

        yield advance


@contextmanager
def _log_lines(description: str, total: int | None, unit: str) -> Iterator[Advance]:
    started = last = time.perf_counter()
    done = 0

    def advance(count: int) -> None:
        nonlocal done, last
        done += count
        if (now := time.perf_counter()) - last > _SECONDS_BETWEEN_LOG_LINES:
            last = now
            say(f"{description}: {_pace(done, total, unit, now - started)}")

    yield advance


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns, text to the left and numbers to the right. No cell is cut or read as markup."""
    from rich.console import Console
    from rich.table import Table

    body, table = list(rows), Table(box=None, pad_edge=False)
    for at, name in enumerate(header):
        table.add_column(name, justify="left" if all(isinstance(row[at], str) for row in body) else "right")
    for row in body:
        table.add_row(
            *(
                (f"{cell:.3f}" if cell == cell else "-") if isinstance(cell, float) else str(cell)
                for cell in row
            )
        )
    # Each line is printed without its padding, which would wrap in a narrow terminal.
    for line in Console(width=_WIDEST, markup=False, emoji=False).render_lines(table, pad=False):
        print("".join(part.text for part in line).rstrip())
