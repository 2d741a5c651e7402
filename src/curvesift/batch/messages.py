"""Warnings of many chunks, said once."""

import logging
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_COUNTED = re.compile(r"(\D*)(\d[\d,]*)( (?:objects|points|rows)\b.*)", re.DOTALL)


@contextmanager
def withheld() -> Iterator[list[str]]:
    """Gather this thread's warnings in a list, and keep its messages from the package's own handlers."""
    logger, thread, gathered = logging.getLogger("curvesift"), threading.get_ident(), list[str]()

    class Gatherer(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:
                gathered.append(record.getMessage())

    def of_others(record: logging.LogRecord) -> bool:
        return record.thread != thread

    handlers, gatherer = list(logger.handlers), Gatherer(logging.WARNING)
    for handler in handlers:
        handler.addFilter(of_others)
    logger.addHandler(gatherer)
    try:
        yield gathered
    finally:
        logger.removeHandler(gatherer)
        for handler in handlers:
            handler.removeFilter(of_others)


def summed(messages: Iterable[str]) -> list[str]:
    """Each message once; those that differ only in their count of objects or points are added up."""
    counts: dict[tuple[str, str | None], int] = {}
    for message in messages:
        found = _COUNTED.fullmatch(message)
        words = (found[1], found[3]) if found else (message, None)
        counts[words] = counts.get(words, 0) + (int(found[2].replace(",", "")) if found else 0)
    return [start if end is None else f"{start}{count:,}{end}" for (start, end), count in counts.items()]
