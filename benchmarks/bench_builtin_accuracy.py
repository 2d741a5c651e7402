"""The built-in model on what it was not trained on: another survey, constant stars and supernovae."""

import polars as pl

import curvesift as cs
from benchmarks.harness import DATA, Figure
from curvesift.simulate import variable_stars

LEFT_OUT_CLASSES = {
    "RR Lyrae, Fundamental Mode": "RRab",
    "RR Lyrae, First Overtone": "RRc",
    "RR Lyrae, Double Mode": "RRd",
    "Classical Cepheid": "CEP",
    "Multiple Mode Cepheid": "CEP",
    "Population II Cepheid": "T2CEP",
    "RV Tauri": "T2CEP",
    "Delta Scuti": "DSCT",
    "SX Phoenicis": "DSCT",
    "Algol (Beta Persei)": "EA",
    "Beta Lyrae": "EW",
    "W Ursae Majoris": "EW",
    "Mira": "LPV",
    "Semiregular Pulsating Variable": "LPV",
    "Chemically Peculiar Stars": "ROT",
    "Ellipsoidal": "ROT",
}


def left_out_predictions(model):
    folder = DATA / "hipparcos_ogle"
    found = model.classify(folder / "observations.parquet").with_columns(pl.col("object_id").cast(pl.String))
    labels = cs.read_labels(folder / "labels.csv").with_columns(pl.col("object_id").cast(pl.String))
    truth = pl.col("label").replace_strict(LEFT_OUT_CLASSES, default=None)
    return found.join(labels, on="object_id").with_columns(truth=truth).drop_nulls("truth")


def run():
    model = cs.load("variables")
    stars = left_out_predictions(model).with_columns(right=pl.col("class").eq_missing(pl.col("truth")))
    yield Figure("Built-in model, `hipparcos_ogle`: accuracy", stars["right"].mean(), f"{len(stars):,} stars")
    for name in model.classes[:-1]:
        own = stars.filter(truth=name)
        yield Figure(f"The same: recall of {name}", own["right"].mean(), f"{len(own)} stars")
    yield Figure("The same: unfamiliar or without a class", (stars["status"] != "ok").mean())

    for points in (40, 200):
        found = model.classify(variable_stars(1000, seed=points, classes=["NONE"], points=points).curves)
        share = found["class"].eq_missing("NONE").mean()
        yield Figure(
            f"Built-in model, simulated constant stars of {points} points: NONE", share, "1,000 stars"
        )

    status = model.classify(DATA / "ztf_supernovae" / "observations.parquet")["status"]
    classed = status.filter(status.is_in(["ok", "unfamiliar"]))
    note = (
        f"of the {len(classed):,} with enough points, {(classed == 'unfamiliar').mean():.1%} are unfamiliar"
    )
    yield Figure(
        "Built-in model, `ztf_supernovae`: unfamiliar or without a class", (status != "ok").mean(), note
    )
