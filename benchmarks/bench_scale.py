"""CSV to predictions with a `transient` model, on two cores.

`SCALE_OBJECTS=100000,1000000` sets the sizes; a million objects need 10 GB of temporary disk.
"""

import os
import shutil
import tempfile
from pathlib import Path

from benchmarks.harness import Timing, command, measure
from benchmarks.survey import cluster, transient_model, write_survey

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
