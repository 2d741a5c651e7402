"""A PLAsTiCC-like survey of any size, and a Dask cluster on this machine, for the scale benchmarks."""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import polars as pl

import curvesift as cs
from benchmarks.harness import DATA

PLASTICC = DATA / "plasticc"


def transient_model(folder):
    """Boosted trees on PLAsTiCC's `transient` features. `SCALE_MODEL` names a model to use instead."""
    if given := os.environ.get("SCALE_MODEL"):
        return given
    curves = cs.read(PLASTICC / "training_set.csv.gz", metadata=PLASTICC / "training_set_metadata.csv")
    cs.train(curves, PLASTICC / "labels.csv", features="transient", model="boosted").save(folder / "model")
    return folder / "model"


def write_survey(folder, objects, nights=0):
    """The test sample's 2,538 objects, of 128 points each, repeated under new ids; gives the arguments.

    With `nights`, the rows are shuffled over that many files.
    """
    rows = pl.read_parquet(PLASTICC / "test_sample.parquet")
    metadata = pl.read_csv(PLASTICC / "test_sample_metadata.csv").sort("object_id")
    count, place = len(metadata), pl.col("object_id").rank("dense").cast(pl.Int64) - 1
    rows, metadata = rows.with_columns(place), metadata.with_columns(place)
    rows = rows.sample(fraction=1, shuffle=True, seed=0) if nights else rows
    # The text after the id is formatted once, which makes the copies quick to write.
    header, *lines = rows.drop("object_id").write_csv().splitlines()
    text = rows.select("object_id", pl.Series(header, lines))
    (folder / "rows").mkdir(parents=True)
    for number, night in enumerate(text.iter_slices(-(-len(text) // max(nights, 1)))):
        _write_copies(folder / "rows" / f"{number}.csv", night, count, objects)
    _write_copies(folder / "metadata.csv", metadata, count, objects)
    return folder / "rows", "--metadata", folder / "metadata.csv"


def _write_copies(path, frame, count, objects):
    with path.open("wb") as file:
        for first in range(0, objects, count):
            copy = frame.with_columns(pl.col("object_id") + first).filter(pl.col("object_id") < objects)
            copy.write_csv(file, include_header=not first, quote_style="never")


def start(*arguments):
    return subprocess.Popen([sys.executable, "-m", *map(str, arguments)], stderr=subprocess.DEVNULL)


@contextmanager
def cluster(folder):
    """A scheduler and two one-thread worker processes on loopback; gives its address and the workers."""
    from distributed import Client

    file = folder / "scheduler.json"
    here = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with ExitStack() as stack:

        def started(*arguments):
            process = start("dask", *arguments, *here)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        stack.callback(file.unlink, missing_ok=True)
        started("scheduler", "--port", 0, "--scheduler-file", file)
        while not (file.exists() and file.read_text().rstrip().endswith("}")):
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        workers = [started("worker", address, "--nthreads", 1, "--no-nanny") for _ in range(2)]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2)
        yield address, workers
