"""Whether a transient's fitted values can be quoted, and whether `unfamiliar` is about the object."""

from dataclasses import replace

import numpy as np
import polars as pl

import curvesift as cs
from benchmarks.harness import DATA, Figure
from benchmarks.transient_data import ZTF
from curvesift.features.base import FeatureSettings
from curvesift.features.extract import feature_set, feature_values
from curvesift.simulate import transients
from scripts.transients.sets import load


def catalogue_of(curves):
    return feature_values(curves.as_fluxes(), feature_set("transient"), FeatureSettings())[1]


def foundation():
    curves = cs.read(DATA / "formats" / "snana" / "DES-SN5YR_Foundation_HEAD.FITS.gz")
    absolute = cs.extract(curves, "transient")["fit_absolute_blue"].to_numpy()
    yield Figure("Foundation Ia brighter than −21", np.mean(absolute < -21), f"of {len(absolute)}")
    yield Figure("Foundation Ia, scatter of fit_absolute_blue", np.nanstd(absolute))


def coverage():
    for bands, points in (("griz", 120), ("gr", 120), ("griz", 400), ("r", 60)):
        survey = transients(1000, seed=11, bands=tuple(bands), points=points)
        found, title = catalogue_of(survey.curves), f"Simulated, {points} points in {bands}"
        for name in ("peak_time", "peak_mag_r"):
            miss = found[name] - survey.labels[name].to_numpy()
            given = ~np.isnan(miss)
            covered = np.mean(np.abs(miss[given]) < found[f"{name}_err"][given])
            note = f"given for {given.mean():.0%}; mean error {miss[given].mean():+.2f}"
            yield Figure(f"{title}: truths within 1σ of {name}", covered, note)


def unfamiliar():
    """A user's model of four folds of the ZTF supernovae, on the fifth and on the other types."""
    curves, objects = load(ZTF.name)
    labels = pl.read_csv(ZTF / "labels.csv").filter(pl.col("fold") > 0).drop("fold")

    def with_error(error):
        return replace(curves, metadata={**curves.metadata, "redshift_err": pl.Series([error] * len(curves))})

    model = cs.train(with_error(0.005), labels)
    held, others = objects["fold"].eq_missing(0), objects["fold"].is_null()
    starts = (
        curves.to_frame().group_by("object_id", maintain_order=True).agg(pl.min("time"))["time"].to_numpy()
    )
    every_other = np.arange(len(curves.time)) % 2 == 0
    for title, seen, chosen in (
        ("other types", curves, others),
        ("supernovae", with_error(0.005), held),
        ("supernovae with another redshift error", with_error(0.02), held),
        ("supernovae with half their points", curves.keep_points(every_other), held),
        ("supernovae with no redshift", replace(curves, metadata={}), held),
        ("supernovae at 7 days", curves.until(starts + 7), held),
    ):
        flagged = model.classify(seen.take(np.flatnonzero(chosen)))["status"] == "unfamiliar"
        yield Figure(f"ZTF {title}: unfamiliar", flagged.mean(), f"{flagged.sum()} of {len(flagged)}")


def run():
    for job in (foundation, coverage, unfamiliar):
        yield from job()
