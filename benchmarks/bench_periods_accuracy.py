"""Periods against the catalogues', beside the highest Lomb–Scargle peak."""

import numpy as np
import polars as pl

import curvesift as cs
from benchmarks.bench_periods import nifty_jobs, nifty_periods
from benchmarks.harness import DATA, Figure
from curvesift.io.columns.ids import match


def agreement(found, catalogue):
    """The shares within 1% of the catalogue, and within 1% of it or its half or double."""
    near = np.abs(np.array(found)[:, None] / catalogue[:, None] / [1, 0.5, 2] - 1) < 0.01
    return near[:, 0].mean(), near.any(axis=1).mean()


def run():
    for name, peer_every in (("crts", 10), ("ztf_eclipsing", 1), ("eros", 5)):
        curves = cs.read(DATA / name / "observations.parquet")
        table = pl.read_csv(DATA / name / "periods.csv")
        catalogue = table["period"].to_numpy()[match(curves.ids, table["object_id"])]
        some = np.arange(0, len(curves), peer_every)
        found = cs.find_periods(curves)["period"].to_numpy()
        theirs = agreement(nifty_periods(nifty_jobs(curves.take(some))), catalogue[some])
        for words, ours, peer in zip(
            ("", ", or half or double"), agreement(found, catalogue), theirs, strict=True
        ):
            note = f"{len(curves):,} stars; nifty-ls on {len(some):,} of them: {peer:.3f}"
            yield Figure(f"`{name}`: period within 1% of the catalogue's{words}", ours, note)
        if name == "eros":
            # This catalogue appears to list Lomb–Scargle peaks below about 3 cycles a day.
            labels = cs.read_labels(DATA / name / "labels.csv")
            kinds = labels["label"].to_numpy()[match(curves.ids, labels["object_id"])]
            fair = np.isin(kinds, ["RRL_RRab", "RRL_RRd", "CEPH_1O"])
            peer = agreement(
                nifty_periods(nifty_jobs(curves.take(some[fair[some]]))), catalogue[some[fair[some]]]
            )[0]
            note = f"{fair.sum():,} stars; nifty-ls: {peer:.3f}"
            yield Figure(
                "`eros` RRab, RRd and Cepheids: period within 1%",
                agreement(found[fair], catalogue[fair])[0],
                note,
            )
