"""The time and size of each page, with its PDF and CSV files. No peer draws these.

A page's cost follows the classes, features and bands, and not the number of objects, so the models here are
fitted to a few objects of each class. `explore` reads each whole set.
"""

import tempfile
import time
from functools import partial
from pathlib import Path

import polars as pl

import curvesift as cs
from benchmarks.harness import DATA, Timing, command, measure
from curvesift.analysis.training.train import final_model
from curvesift.io.read import read_input

SETS = {
    "crts": ("crts/observations.parquet", "crts/labels.csv", None),
    "plasticc": ("plasticc/training_set.csv.gz", "plasticc/labels.csv", "plasticc/training_set_metadata.csv"),
    "ztf_paper": ("ztf_paper/multiclass_features.parquet", "ztf_paper/multiclass_labels.csv", None),
}
OBJECTS_A_CLASS = 40


def results_of(source, labels):
    few = labels.filter(pl.int_range(pl.len()).over("label") < OBJECTS_A_CLASS)
    evaluation = cs.evaluate(source, few, model=["distance", "centroid"], copies=0)
    model, objects = final_model(evaluation), evaluation.data.source
    return {
        "explore": cs.explore(source, labels),
        "evaluate": evaluation,
        "study": cs.study(objects, few, max_features=10),
        "explain": cs.explain(model, objects, evaluation.data.ids[0]),
        "classify": cs.Highlights.of(model.classify(objects), objects),
    }


def run():
    with tempfile.TemporaryDirectory() as folder:
        for name, (photometry, labels, metadata) in SETS.items():
            source = read_input(DATA / photometry, metadata=metadata and DATA / metadata)
            for kind, result in results_of(source, cs.read_labels(DATA / labels)).items():
                page, started = Path(folder, f"{name}_{kind}.html"), time.thread_time()
                cost = measure(partial(cs.write_report, result, page), repeats=1)
                note = f"{page.stat().st_size / 1e6:.2f} MB; {time.thread_time() - started:.1f} s of CPU"
                yield Timing(f"Page of `{kind}`, {name}", cost, note=note)
        photometry, labels, _ = SETS["crts"]
        explore = partial(command, "explore", DATA / photometry, "--labels", DATA / labels, "-o", folder)
        yield Timing("`curvesift explore`, crts: the whole command", measure(explore, repeats=1))
