"""The data that the transient benchmarks share."""

import functools

import polars as pl

import curvesift as cs
from benchmarks.harness import DATA

PLASTICC, ZTF = DATA / "plasticc", DATA / "ztf_supernovae"
CURVES, METADATA = PLASTICC / "training_set.csv.gz", PLASTICC / "training_set_metadata.csv"
SAMPLE, SAMPLE_METADATA = PLASTICC / "test_sample.parquet", PLASTICC / "test_sample_metadata.csv"


@functools.cache
def training_curves():
    return cs.read(CURVES, metadata=METADATA)


@functools.cache
def training_tables():
    return pl.read_csv(CURVES), pl.read_csv(METADATA, schema_overrides={"distmod": pl.Float64})
