"""What has no peer: the first run, and a second thread."""

import tempfile
from pathlib import Path

import curvesift as cs
from benchmarks.bench_commands import STAR
from benchmarks.harness import DATA, Timing, command, measure
from benchmarks.transient_data import training_curves
from curvesift._utils.threads import thread_count


def first_runs(folder):
    yield Timing("`--help`", measure(lambda: command("--help")))
    for name, line in (
        ("demo", ("demo", "-o", folder)),
        ("classify variables", ("classify", "variables", STAR)),
    ):
        fresh = {"NUMBA_CACHE_DIR": str(folder / name), "CURVESIFT_THREADS": "2"}
        yield Timing(f"`{name}`: the first run, on two cores", measure(lambda: command(*line, **fresh), 1))


def threads():
    crts, before = cs.read(DATA / "crts" / "observations.parquet"), thread_count()
    jobs = {"alerce": crts.slice(0, 2000), "variable": crts.slice(0, 800), "transient": training_curves()}
    for name, curves in jobs.items():
        cs.extract(curves.slice(0, 20), name)
        # In turns, so that a slow spell of the machine falls on both.
        costs = {1: [], 2: []}
        for count in (1, 2) * 5:
            cs.set_threads(count)
            costs[count].append(measure(lambda: cs.extract(curves, name), 1))
        one, two = (min(some, key=lambda cost: cost.seconds) for some in costs.values())
        yield Timing(f"`{name}` on two threads, {len(curves):,} objects", two, "one thread", one)
    cs.set_threads(before)


def run():
    with tempfile.TemporaryDirectory() as name:
        yield from first_runs(Path(name))
    yield from threads()
