"""The families that `sky` gives to whole curves. All three of its models are trained again without them."""

import zlib
from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks import bench_builtin_accuracy as stars
from benchmarks import bench_transients_builtin as events
from benchmarks.harness import Figure
from benchmarks.public_sets import labelled_set
from curvesift.models.sky import FAMILY_OF
from scripts import train_sky
from scripts.fit_period_prior import FOLDS, fold_of
from scripts.transients.sets import EVENTS, REAL_EVENTS, SUPERNOVAE, load, recurring
from scripts.variables.classes import UNKNOWN
from scripts.variables.examples import members

HELD, MOST_OF_A_CLASS = stars.HELD_FOLDS, 300


def is_held(name, ids):
    if name not in REAL_EVENTS:
        return np.isin(fold_of(ids), HELD)
    return np.array([zlib.crc32(recurring()[name, one].encode()) % FOLDS in HELD for one in ids])


def held_out_sky():
    kept, copies = ~pl.col("fold").is_in(HELD), events.recipe.training_table()
    unseen = [
        own.filter(~is_held(name, own["parent"]))
        for (name,), own in copies.group_by("set", maintain_order=True)
    ]
    parts = stars.model_of(stars.training_table().filter(kept)), events.model_of(pl.concat(unseen))
    return replace(train_sky.trained(train_sky.training_table().filter(kept)), parts=parts)


def answers(sky):
    """Each set's name, and its held-out objects' answers beside their true class and their weight."""
    for name, labels, truth in stars.SCORED:
        curves, rows = members(name, labels, truth)
        if truth != UNKNOWN and len(held := rows[is_held(name, curves.ids.gather(rows))][:MOST_OF_A_CLASS]):
            found = sky.classify(labelled_set(name)[0].take(held))
            yield name, found.with_columns(truth=pl.lit(truth), weight=len(rows) / len(held))
    for name in (*REAL_EVENTS[:-1], "plasticc"):
        curves, objects = load(name)
        known = objects["label"].is_not_null() if name == "plasticc" else objects["label"].is_in(EVENTS)
        held = np.flatnonzero(known.fill_null(False).to_numpy() & is_held(name, objects["object_id"]))
        yield (
            name,
            sky.classify(curves.take(held)).with_columns(truth=objects["label"].gather(held), weight=1.0),
        )


def run():
    sky = held_out_sky()
    tables = (found.select("family", "truth", "weight", set=pl.lit(name)) for name, found in answers(sky))
    for (name,), own in pl.concat(tables).group_by("set", maintain_order=True):
        right = own["family"].eq_missing(own["truth"].replace_strict(FAMILY_OF))
        others = own.filter(~right)["family"].value_counts(sort=True).rows()
        yield Figure(
            f"`{name}`: right family",
            np.average(right, weights=own["weight"]),
            f"of {len(own)}; others {others}",
        )
    curves, objects = load("ztf_alerts")
    found = sky.classify(curves).filter(objects["origin"] == "fink_simbad")
    mistaken = (found["class"].is_in(SUPERNOVAE) & (found["status"] == "ok")).fill_null(False)
    yield Figure("Other objects of `ztf_alerts` that are ok supernovae", mistaken.mean())
