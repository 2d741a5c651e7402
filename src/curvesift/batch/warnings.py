"""Warnings of many chunks, said once."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import astuple

from curvesift._utils.logs import log
from curvesift._utils.text import Counted

# The fields of a `Counted`, which JSON can hold.
Withheld = tuple[str, int, str, str]
_gathered: ContextVar[list[Withheld] | None] = ContextVar("gathered", default=None)


def _passes(record: logging.LogRecord) -> bool:
    gathered = _gathered.get()
    if gathered is not None and record.levelno >= logging.WARNING:
        gathered.append(
            astuple(record.msg if isinstance(record.msg, Counted) else Counted(record.getMessage()))
        )
    return gathered is None or hasattr(record, "at_once")


log.addFilter(_passes)


@contextmanager
def withheld() -> Iterator[list[Withheld]]:
    """Gather the warnings of the enclosed work in a list, and log only what is marked `at_once`."""
    token = _gathered.set(gathered := list[Withheld]())
    try:
        yield gathered
    finally:
        _gathered.reset(token)


def log_summed(warnings: Iterable[Withheld]) -> None:
    """Log each once; those that differ only in their count are added up."""
    counts = Counter[tuple[str, str, str]]()
    for before, count, noun, after in warnings:
        counts[before, noun, after] += count
    for (before, noun, after), count in counts.items():
        log.warning(Counted(before, count, noun, after))
