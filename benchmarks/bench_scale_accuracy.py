"""Whether any way of running changes a prediction, or loses or repeats an object."""

import random
import signal
import tempfile
import time
from pathlib import Path

import polars as pl

from benchmarks.harness import Figure, command
from benchmarks.survey import cluster, start, transient_model, write_survey

OBJECTS, KILLS = 10_000, 20
SMALL = ("--memory", "60MB")


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        line = ("classify", transient_model(folder), *write_survey(folder / "survey", OBJECTS))
        command(*line, "--threads", 1, "-o", folder / "small.parquet")
        expected = pl.read_parquet(folder / "small.parquet")

        def differing(how, output, note=""):
            found = pl.read_parquet(output)
            rows = abs(len(found) - len(expected)) or sum(
                a != b for a, b in zip(found.rows(), expected.rows(), strict=True)
            )
            return Figure(f"Predictions that differ: {how}", rows, f"of {OBJECTS:,}{note}")

        command(*line, *SMALL, "--threads", 2, "-o", f"{folder}/chunks/")
        yield differing("small chunks, two threads", folder / "chunks")
        nights = write_survey(folder / "nights", OBJECTS, nights=30)
        command(*line[:2], *nights, "--memory", "500MB", "-o", f"{folder}/shuffled/")
        yield differing("rows shuffled over 30 files", folder / "shuffled")

        small, chance = (*line, *SMALL, "-o", f"{folder}/killed/"), random.Random(0)
        stages = []
        for _ in range(KILLS):
            if _stopped(small, folder / "killed", chance, signal.SIGKILL) is not None:
                stages.append(any(folder.glob("killed/part-*")))
        waited = _stopped(small, folder / "killed", chance, signal.SIGINT)
        command(*small)
        note = f", after {len(stages)} kills, {sum(stages)} of them while classifying"
        yield differing("killed at random and resumed", folder / "killed", note)
        yield Figure("Seconds from Ctrl-C to exit", waited or float("nan"))

        with cluster(folder) as (address, workers):
            process = start("curvesift", *line, *SMALL, "--scheduler", address, "-o", f"{folder}/dask/")
            while len(list(folder.glob("dask/part-*"))) < 20 and process.poll() is None:
                time.sleep(0.01)
            workers[0].kill()
            process.wait()
        yield differing("Dask, with a worker killed", folder / "dask")


def _stopped(line, output, chance, how):
    """Signal a run at a random moment after a few more tasks; the seconds to its end, if it was running."""

    def finished():
        return len(list(output.glob(".work/*/*.json")))

    process, goal = start("curvesift", *line), finished() + chance.randint(1, 14)
    while finished() < goal and process.poll() is None:
        time.sleep(0.005)
    time.sleep(chance.uniform(0, 0.05))
    if process.poll() is not None:
        return None
    process.send_signal(how)
    started = time.perf_counter()
    process.wait()
    return time.perf_counter() - started
