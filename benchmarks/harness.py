"""Measuring, and the rows that every benchmark reports."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

# docs/data.md describes it.
DATA = Path(os.environ.get("CURVESIFT_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float


@dataclass(frozen=True)
class Timing:
    """One job, beside its peer where it has one. `note` holds the accuracy, or a rate."""

    job: str
    ours: Cost
    peer: str = ""
    theirs: Cost | None = None
    note: str = ""


@dataclass(frozen=True)
class Figure:
    """One measure of accuracy."""

    name: str
    value: float
    note: str = ""


def measure(function, repeats=5, budget=3.0):
    """The best time of up to `repeats` calls within `budget` seconds, and the memory that the first added.

    A first call that is slower than the budget stands alone, so warm kernels up before timing a long job.
    """
    first = _watched(function)
    times = [first.seconds]
    while len(times) < repeats and sum(times) < budget:
        started = time.perf_counter()
        function()
        times.append(time.perf_counter() - started)
    return Cost(min(times), first.peak_mb)


def command(*arguments, module="curvesift", **environment):
    """Run the command line, or the peer's, in a new process and return what it printed."""
    line = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.run(
        line, check=True, capture_output=True, text=True, env=os.environ | environment
    ).stdout


def _resident_mb():
    process, total = psutil.Process(), 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += member.memory_info().rss
    return total / 1e6


def _watched(function):
    done, readings = threading.Event(), [_resident_mb()]

    def watch():
        while not done.wait(0.05):
            readings.append(_resident_mb())

    watcher = threading.Thread(target=watch)
    watcher.start()
    started = time.perf_counter()
    try:
        function()
        seconds = time.perf_counter() - started
    finally:
        done.set()
        watcher.join()
    return Cost(seconds, max(*readings, _resident_mb()) - readings[0])
