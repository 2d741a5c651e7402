"""Progress of long work. The library reports it; only the command line draws it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int | None, str], AbstractContextManager[Advance]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def displayed_by(display: Display | None) -> Iterator[None]:
    """Send the progress of the enclosed work to `display`."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


@contextmanager
def track(description: str, total: int | None, unit: str = "objects") -> Iterator[Advance]:
    """Give a function to call with each count of finished units. Work nested inside stays quiet."""
    display = _display.get()
    bar = display(description, total, unit) if display else nullcontext(lambda count: None)
    with bar as advance, displayed_by(None):
        yield advance
