"""Accuracy on PLAsTiCC and on real ZTF supernovae, from the commands with their default settings."""

import json
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Figure, Timing, command, measure
from benchmarks.transient_data import CURVES, METADATA, PLASTICC, SAMPLE, SAMPLE_METADATA, ZTF

TRAINING = (CURVES, "--metadata", METADATA, "--labels", PLASTICC / "labels.csv")
WEIGHTS = ("--class-weight", "15=2", "--class-weight", "64=2")
SPECTRUM_AND_POSITION = ("hostgal_specz", "ra", "dec", "gal_l", "gal_b", "ddf")


def scores(*arguments, kind="auto"):
    return json.loads(command("evaluate", *arguments, "--model", kind, "--json"))[kind]


def report():
    line = (*TRAINING, "--features", "aggregates", "--prior", "training")
    used = [word for name in SPECTRUM_AND_POSITION for word in ("--use", name)]
    for name, extra in (("with", used), ("without", ())):
        found = scores(*line, *extra, kind="boosted")["weighted_f1"]
        yield Figure(f"PLAsTiCC aggregates, weighted F1 {name} spectra and position", found)


def plasticc():
    found = scores(*TRAINING, *WEIGHTS)
    yield Figure("PLAsTiCC transient, log loss, 15 and 64 weighing 2", found["log_loss"])
    yield Figure("PLAsTiCC transient, mean recall", found["mean_recall"])
    found = scores(*TRAINING, "--prior", "training")
    yield Figure("PLAsTiCC transient, weighted F1, training prior", found["weighted_f1"])


def ztf():
    line = (ZTF / "observations.parquet", "--metadata", ZTF / "metadata.csv", "--labels", ZTF / "labels.csv")
    found = scores(*line)
    yield Figure("ZTF supernovae, macro-F1", found["macro_f1"])
    yield Figure("ZTF supernovae, mean recall", found["mean_recall"])


def fainter_sample(like=("--like", SAMPLE, "--like-metadata", SAMPLE_METADATA), title="--like"):
    with tempfile.TemporaryDirectory() as folder:
        model, table = Path(folder) / "model.curvesift", Path(folder) / "classes.parquet"
        cost = measure(lambda: command("train", *TRAINING, *like, "-o", model), repeats=1)
        command("classify", model, SAMPLE, "--metadata", SAMPLE_METADATA, "-o", table)
        predictions = pl.read_parquet(table)
    truth = pl.read_csv(SAMPLE_METADATA).select("object_id", truth=pl.col("true_target").cast(pl.String))
    classes = predictions.join(truth, on="object_id").partition_by("truth", as_dict=True)
    losses = [-np.log(rows[f"p_{name}"].clip(1e-15)).mean() for (name,), rows in classes.items()]
    recalls = [(rows["class"] == name).mean() for (name,), rows in classes.items()]
    yield Timing(f"curvesift train {title}, PLAsTiCC", cost)
    yield Figure(f"PLAsTiCC test sample, {title}, mean log loss", np.mean(losses))
    yield Figure(f"PLAsTiCC test sample, {title}, mean recall", np.mean(recalls))


def run():
    for job in (report, plasticc, ztf, fainter_sample):
        yield from job()
    yield from fainter_sample((), "by default")
