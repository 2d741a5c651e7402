"""A survey's jobs from end to end: stars to classes beside a bare periodogram, and the catalogue after."""

import tempfile
from pathlib import Path

import polars as pl

import curvesift as cs
from benchmarks.bench_commands import STAR
from benchmarks.bench_periods import nifty_jobs, nifty_periods
from benchmarks.harness import DATA, Timing, command, measure

ROWS = 200_000


def classifying():
    for name in ("ztf_reference", "crts_field", "ztf_yso", "formats/tess_kepler"):
        curves = cs.read(DATA / name if "/" in name else DATA / name / "observations.parquet")
        jobs = nifty_jobs(curves.as_magnitudes())
        nifty_periods(jobs[:1])
        theirs = measure(lambda: nifty_periods(jobs))
        for model in map(cs.load, ("variables", "sky")):
            model.classify(curves)
            ours = measure(lambda: model.classify(curves))
            each = ours.seconds / len(curves)
            note = f"{each * 1e3:.3g} ms a star; a billion would take {1e9 * each / 3600:,.0f} core-hours"
            yield Timing(f"`{model.name}`, `{name}`", ours, "nifty-ls, periodogram alone", theirs, note)


def catalogues(folder):
    stars, sky = DATA / "ztf_reference" / "observations.parquet", cs.load("sky")
    labels = DATA / "ztf_yso" / "labels.csv"
    for line in (
        ("classify", "variables", stars, "-o", folder / "classes.csv"),
        ("classify", "variables", stars, "-o", folder / "classes.fits"),
        ("classify", "sky", STAR),
        ("classify", "sky", DATA / "formats" / "ztf_avro"),
        ("explain", "sky", STAR),
        ("frequencies", DATA / "formats" / "tess_kepler"),
        ("score", "variables", labels.with_name("observations.parquet"), "--labels", labels),
    ):
        command(*line)
        yield Timing(f"`{' '.join(Path(word).name for word in line)}`", measure(lambda: command(*line)))
    small = sky.classify(stars)
    large = small.sample(ROWS, with_replacement=True, seed=0).with_columns(object_id=pl.int_range(ROWS))
    for table in (small, large):
        rows, path = f"{len(table):,} rows", folder / "sky.parquet"
        table.write_parquet(path)
        yield Timing(f"`cs.select`, {rows}", measure(lambda: cs.select(sky, table)))
        line = ("select", "sky", path, "--purity", 0.95, "-o", folder / "pure.parquet")
        yield Timing(f"`select`, {rows}", measure(lambda: command(*line)))
        for suffix in (".fits", ".ecsv", ".vot"):
            some = table if suffix == ".fits" else table.head(ROWS // 10)
            cost = measure(lambda: cs.write_table(some, path.with_suffix(suffix), model=sky))
            yield Timing(f"`cs.write_table`, {suffix}, {len(some):,} rows", cost)


def run():
    yield from classifying()
    with tempfile.TemporaryDirectory() as name:
        yield from catalogues(Path(name))
