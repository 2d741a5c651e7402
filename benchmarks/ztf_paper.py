"""The paper's three tables, for the benchmarks that share them."""

import json

import numpy as np
import polars as pl

from benchmarks.harness import DATA

FOLDER = DATA / "ztf_paper"
TASKS = ("multiclass", "binary", "one_vs_rest")


def files(task):
    return FOLDER / f"{task}_features.parquet", FOLDER / f"{task}_labels.csv"


def published(task):
    return json.loads((FOLDER / "published.json").read_text())[task]


def arrays(task, complete_in=None):
    """Features, class codes and class names. Given columns, only they and the rows that have them all."""
    features, labels = files(task)
    table = pl.read_parquet(features).join(pl.read_csv(labels), on="object_id", maintain_order="left")
    X = table.select(complete_in or pl.exclude("object_id", "label", "fold")).to_numpy(order="c")
    classes, y = np.unique(table["label"].to_numpy(), return_inverse=True)
    kept = np.isfinite(X).all(axis=1) if complete_in else slice(None)
    return X[kept], y[kept], classes
