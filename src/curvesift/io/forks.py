"""Whether this process may use polars' thread pool, which never answers in a forked child."""

import functools
import os
import threading

import polars as pl

_PATIENCE = 1.0  # seconds


def polars_is_usable() -> bool:
    """Whether frame operations will return. Where they will not, Arrow does the same work, slower."""
    return _pool_answers(os.getpid())


@functools.cache
def _pool_answers(process: int) -> bool:
    # A fork hook would miss a child that imports curvesift after the fork, so ask the pool itself.
    probe = threading.Thread(target=lambda: pl.read_csv(b"a\n1\n").sort("a"), daemon=True)
    probe.start()
    probe.join(_PATIENCE)
    return not probe.is_alive()
