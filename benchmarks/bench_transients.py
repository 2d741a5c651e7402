"""Speed of the transient feature sets and the Bazin fit, beside their peers."""

import tempfile
from pathlib import Path

import light_curve
import numpy as np
import polars as pl

import curvesift as cs
from benchmarks.bench_alerce import bands_of
from benchmarks.harness import Timing, command, measure
from benchmarks.peer import statistics
from benchmarks.transient_data import CURVES, METADATA, training_curves, training_tables
from curvesift._utils.text import count_of
from curvesift._utils.threads import thread_count
from curvesift.features.extract import over_chunks
from curvesift.features.transient.bazin_per_band import FEWEST_POINTS, fit_bazin

QUANTILES = (0.25, 0.75, 0.95)
MOMENTS = ("min", "max", "mean", "std", "skew")


def pandas_aggregates(points, objects):
    """The report's approach: a group-by per band, with percentiles from a sorted Python list."""

    def percentile(share):
        def pick(values):
            return sorted(values.tolist())[int(share * len(values))]

        pick.__name__ = f"q{share * 100:.0f}"
        return pick

    distance = 10 ** (objects.set_index("object_id")["distmod"].fillna(0) / 5 - 5)
    points = points.assign(
        luminosity=4 * np.pi * points["flux"] * points["object_id"].map(distance) ** 2,
        flux_steps=points.groupby("object_id")["flux"].diff().fillna(0),
    )
    spread = [*MOMENTS, *map(percentile, QUANTILES)]
    wanted = {"flux": spread, "flux_err": MOMENTS, "luminosity": spread}
    wanted |= {"detected": ("count", "mean"), "flux_steps": ("mean", "std")}
    bands = [rows.groupby("object_id").agg(wanted) for _, rows in points.groupby("passband")]
    spans = [
        rows.groupby("object_id")["mjd"].agg(["min", "max"])
        for rows in (points, points.query("detected == 1"))
    ]
    return bands, spans


def polars_aggregates(points, objects):
    area = 4 * np.pi * (10 ** (pl.col("distmod").fill_nan(0) / 5 - 5)) ** 2
    points = points.lazy().join(
        objects.lazy().select("object_id", area=area), on="object_id", maintain_order="left"
    )
    points = points.with_columns(
        luminosity=pl.col("flux") * pl.col("area"),
        flux_steps=pl.col("flux").diff().over("object_id").fill_null(0),
    )
    wide = pl.col("flux", "luminosity")
    bands = points.group_by("object_id", "passband").agg(
        *(getattr(pl.col("flux", "flux_err", "luminosity"), k)().name.suffix(f"_{k}") for k in MOMENTS),
        *(wide.quantile(share).name.suffix(f"_{share}") for share in QUANTILES),
        pl.col("detected", "flux_steps").mean(),
        pl.col("flux_steps").std().alias("flux_steps_std"),
        pl.len(),
    )
    time, seen = pl.col("mjd"), pl.col("mjd").filter(pl.col("detected") == 1)
    spans = points.group_by("object_id").agg(a=time.min(), b=time.max(), c=seen.min(), d=seen.max())
    return pl.collect_all([bands, spans])


def aggregates():
    curves, (points, objects) = training_curves(), training_tables()
    cs.extract(curves.slice(0, 5), "aggregates")
    ours = measure(lambda: cs.extract(curves, "aggregates"))
    job, frames = f"`aggregates`, {len(curves):,} objects", (points.to_pandas(), objects.to_pandas())
    yield Timing(job, ours, "pandas, as in the report", measure(lambda: pandas_aggregates(*frames)))
    peer = "polars group-by"
    yield Timing(job, ours, peer, measure(lambda: polars_aggregates(points, objects)))


def peer_fits(algorithm, bands):
    return light_curve.BazinFit(algorithm).many(bands, sorted=True, fill_value=np.nan, n_jobs=thread_count())


def transient():
    curves = training_curves()
    cs.extract(curves.slice(0, 5), "transient")
    for count in (1, 100, len(curves)):
        some = curves.slice(0, count)
        cost, bands = measure(lambda: cs.extract(some, "transient")), bands_of(some, FEWEST_POINTS)
        theirs = measure(lambda: (statistics(bands), peer_fits("lmsder", bands)))
        note = f"{count / cost.seconds:,.0f} objects a second"
        yield Timing(
            f"`transient`, {count_of(count, 'object')}",
            cost,
            "light-curve, statistics and Bazin",
            theirs,
            note,
        )
    with tempfile.TemporaryDirectory() as folder:
        line = ("features", CURVES, "--metadata", METADATA, "-o", Path(folder) / "features.parquet")
        cost = measure(lambda: command(*line))
    yield Timing("`features`, PLAsTiCC", cost, note=f"{len(curves) / cost.seconds:,.0f} objects a second")


def bazin(every=8):
    curves = training_curves().take(np.arange(0, len(training_curves()), every))
    detected = np.diff(np.r_[0, np.cumsum(curves.detected)][curves.offsets]) > 0
    chosen = detected & (curves.counts.ravel() >= FEWEST_POINTS)
    curves = curves.keep_points(np.repeat(chosen, curves.counts.ravel()))
    bands, chi2 = bands_of(curves, FEWEST_POINTS), fit_bazin(curves).reduced_chi2.ravel()[chosen]
    ours = measure(lambda: over_chunks(lambda chunk: fit_bazin(chunk).fall, curves, 10_000, ""))
    for algorithm in ("mcmc-ceres", "lmsder"):
        results = []
        theirs = measure(lambda: results.append(peer_fits(algorithm, bands)))
        ratio = chi2 / results[0][:, -1]
        note = f"χ² as good (1%) on {np.mean(ratio <= 1.01):.1%}, better on {np.mean(ratio < 0.99):.1%}"
        job = f"Bazin fits, {len(bands):,} bands with a detection"
        yield Timing(job, ours, f"light-curve {algorithm}", theirs, note)


def run():
    for job in (aggregates, transient, bazin):
        yield from job()
