"""CSV to predictions with a `transient` model, on two cores.

`SCALE_OBJECTS=100000,1000000` sets the sizes; a million objects need 10 GB of temporary disk.
"""

import os
import shutil
import tempfile
from pathlib import Path

import polars as pl

import curvesift as cs
from benchmarks.harness import DATA, Timing, command, measure
from benchmarks.survey import cluster, transient_model, write_survey
from curvesift._utils.threads import set_threads, thread_count
from curvesift.batch.jobs import Classify
from curvesift.batch.run import run as run_job

SIZES = [int(size) for size in os.environ.get("SCALE_OBJECTS", "100000").split(",")]
TWO_THREADS = ("--threads", 2)


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = transient_model(folder)

        def classify(survey, *options):
            output = folder / "classes.parquet"
            return measure(lambda: command("classify", model, *survey, *options, "-o", output), repeats=1)

        def row(job, objects, cost, note=""):
            return Timing(
                f"{job}, {objects:,} objects", cost, note=f"{objects / cost.seconds:,.0f} a second{note}"
            )

        yield _ztf(folder)
        warm_up = write_survey(folder / "warm", 2000)
        classify(warm_up)
        for objects in SIZES:
            survey = write_survey(folder / "survey", objects)
            local = classify(survey, *TWO_THREADS)
            yield row("`classify` a CSV", objects, local)
            if objects == SIZES[0]:
                with cluster(folder) as (address, _):
                    classify(warm_up, "--scheduler", address, "--memory", "100MB")
                    cost = classify(survey, "--scheduler", address)
                share = f", {local.seconds / cost.seconds:.0%} of the local rate"
                yield row("The same on two one-thread Dask workers", objects, cost, share)
                nights = write_survey(folder / "nights", objects, nights=100)
                yield row("The same, shuffled over 100 files", objects, classify(nights, *TWO_THREADS))
                shutil.rmtree(folder / "nights")
            shutil.rmtree(folder / "survey")


def _ztf(folder):
    """What the estimate for a billion curves rests on: real ZTF stars of 600 points, on one core."""
    stars = pl.read_parquet(DATA / "ztf_reference/observations.parquet")
    copies = [stars.with_columns(pl.col("object_id") + f"-{copy}") for copy in range(20)]
    pl.concat(copies).write_parquet(folder / "ztf.parquet")
    model, objects = cs.load("variables"), len(copies) * stars["object_id"].n_unique()
    model.classify(stars)
    threads = thread_count()
    set_threads(1)
    cost = measure(
        lambda: run_job(Classify(model), [str(folder / "ztf.parquet")], f"{folder}/ztf/"), repeats=1
    )
    set_threads(threads)
    rate = objects / cost.seconds
    note = f"{rate:,.0f} a second; a billion would take {1e9 / rate / 3600:,.0f} core-hours"
    return Timing(f"Classify {objects:,} ZTF stars in chunks, one thread", cost, note=note)
