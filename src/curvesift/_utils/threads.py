"""The one thread pool that serial kernels run on, and the one setting that sizes every pool."""

import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

from curvesift.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_LIBRARY_VARIABLES = ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_PREFIX = "curvesift"
_FIRST_PROCESS = os.getpid()
# Linux's mark on a process that was forked and has run no new program since.
_PF_FORKNOEXEC = 0x40


def set_threads(count: int) -> None:
    """Use this many threads in the kernels, BLAS, XGBoost and, if it has not yet started, polars."""
    if count < 1:
        raise InputError(f"{count} threads cannot do any work: ask for 1 or more")
    os.environ.update(dict.fromkeys(("CURVESIFT_THREADS", *_LIBRARY_VARIABLES), str(count)))
    if "numpy" in sys.modules:
        from threadpoolctl import threadpool_limits

        threadpool_limits(count)


def thread_count() -> int:
    """How many threads the caller may use: one inside the pool, whose other threads are busy too."""
    return 1 if threading.current_thread().name.startswith(_PREFIX) else allowed_threads()


def allowed_threads() -> int:
    if chosen := os.environ.get("CURVESIFT_THREADS"):
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def is_forked() -> bool:
    """Whether this is a forked child, where polars' and OpenMP's inherited pools would never answer."""
    # A fork hook would miss a child that imports curvesift after the fork.
    if os.getpid() == _FIRST_PROCESS and (status := Path("/proc/self/stat")).exists():
        return bool(int(status.read_bytes().rpartition(b")")[2].split()[6]) & _PF_FORKNOEXEC)
    return os.getpid() != _FIRST_PROCESS


@contextmanager
def openmp_threads() -> Iterator[None]:
    """Run XGBoost on our number of threads: on one in a forked child, where more would wait for ever."""
    import xgboost

    with xgboost.config_context(nthread=1 if is_forked() else thread_count()):
        yield


@functools.cache
def _pool(count: int, process: int) -> ThreadPoolExecutor:
    # Keyed by process, because a forked child inherits the pool but none of its threads.
    return ThreadPoolExecutor(count, thread_name_prefix=_PREFIX)


def parallel_map(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yield `function(item)` for each item, in order. Consume it to run it."""
    count = thread_count()
    if count == 1 or len(items) < 2:
        return map(function, items)
    context = copy_context()
    return _pool(count, os.getpid()).map(lambda item: context.copy().run(function, item), items)


def over_ranges(function: Callable[[int, int], object], total: int, smallest: int) -> None:
    """Call `function(start, stop)` in parallel on ranges of `smallest` or more that cover `total`."""
    parts = max(1, min(total // max(smallest, 1), 4 * thread_count()))
    edges = [total * part // parts for part in range(parts + 1)]
    for _ in parallel_map(lambda bounds: function(*bounds), list(pairwise(edges))):
        pass
