"""Warnings of many chunks, said once."""

import logging
import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from curvesift.wording import count_of

_COUNTED = re.compile(r"(\D*)(\d[\d,]*) (object|point|row)s?\b(.*)", re.DOTALL)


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
    counts = Counter[tuple[str, str, str]]()
    for message in messages:
        found = _COUNTED.fullmatch(message)
        start, count, noun, end = found.groups() if found else (message, "0", "", "")
        counts[start, noun, end] += int(count.replace(",", ""))
    return [start + (noun and count_of(count, noun)) + end for (start, noun, end), count in counts.items()]
