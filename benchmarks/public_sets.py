"""The labelled public sets, as the benchmarks and the recipes of the built-in models read them."""

import functools

import numpy as np

import curvesift as cs
from benchmarks.harness import DATA
from curvesift.io.columns.ids import gather, match
from curvesift.io.read import read_table


@functools.cache
def labelled_set(name, file="observations.parquet"):
    """A set's curves, and the label of each."""
    metadata = DATA / name / "metadata.csv"
    curves = cs.read(DATA / name / file, metadata=metadata if metadata.exists() else None)
    return curves, beside(curves, name, "labels.csv", "label")


def beside(curves, name, file, column):
    """A column of one of the set's tables, in the order of the curves."""
    table = read_table(DATA / name / file)
    return gather(table[column], match(curves.ids, table["object_id"])).to_numpy()


@functools.cache
def catalogue_periods(name):
    return beside(labelled_set(name)[0], name, "periods.csv", "period")


def thinned(curves, points, seed=0):
    """The curves with at most so many of their points, drawn at random."""
    random, keep = np.random.default_rng(seed), np.zeros(len(curves.time), bool)
    for start, size in zip(curves.object_offsets, curves.sizes, strict=False):
        keep[start + random.permutation(size)[:points]] = True
    return curves.keep_points(keep)
