"""Reading and cleaning, beside the bare parser, and the costs of many files and of one long curve."""

import gzip
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import curvesift as cs
from benchmarks import peer
from benchmarks.harness import DATA, Timing, command, measure

STAR_FILES = 10_000


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from _plasticc(folder)
        yield from _one_file_per_star(folder)
        yield from _long_curve(folder)


def _plasticc(folder):
    packed, plain = DATA / "plasticc/training_set.csv.gz", folder / "training_set.csv"
    plain.write_bytes(gzip.decompress(packed.read_bytes()))
    cs.read(plain)
    for name, path, parse in (
        ("the PLAsTiCC CSV, gzipped", packed, pl.read_csv),
        ("the PLAsTiCC CSV, plain", plain, pl.read_csv),
        ("`eros` Parquet", DATA / "eros/observations.parquet", pl.read_parquet),
    ):
        ours, bare, theirs = (measure(lambda: read(path), 9) for read in (cs.read, parse, peer.read))
        note = f"the bare parser takes {bare.seconds / ours.seconds:.0%} of our time"
        yield Timing(f"Read, clean and sort {name}", ours, "polars", theirs, note)
    ours = measure(lambda: command("convert", plain, "-o", folder / "curves.parquet"))
    theirs = measure(lambda: command("convert", plain, folder / "peer.parquet", module="benchmarks.peer"))
    yield Timing("`convert` the PLAsTiCC CSV to Parquet", ours, "polars", theirs)


def _one_file_per_star(folder):
    """Each of Catalina's stars, of about 220 points, in a file of its own."""
    stars = pl.read_parquet(DATA / "crts/observations.parquet").partition_by("object_id", include_key=False)
    styles = {"CSV": ("csv", {}), "headerless": ("dat", {"separator": " ", "include_header": False})}
    for style, (suffix, options) in styles.items():
        (home := folder / suffix).mkdir()
        for number in range(STAR_FILES):
            star = stars[number % len(stars)].drop([] if suffix == "csv" else "band")
            star.write_csv(home / f"star{number}.{suffix}", float_precision=5, **options)
        settings = {"separator": options.get("separator", ","), "has_header": not options}
        theirs = measure(lambda: pl.scan_csv(home / "*", include_file_paths="id", **settings).collect(), 2)
        ours = measure(lambda: cs.read(home), 2)
        yield Timing(f"Read {STAR_FILES:,} one-star files, {style}", ours, "polars, parsing alone", theirs)


def _long_curve(folder):
    """A real TESS sector, repeated in time up to 100,000 points."""
    sector = cs.read(DATA / "formats/tess_kepler").to_frame()
    shifted = (sector.with_columns(pl.col("time") + 28 * number) for number in range(6))
    pl.concat(shifted).head(100_000).write_parquet(path := folder / "tess.parquet")
    for features in ("variable", "alerce"):
        table = cs.extract(cs.read(path, zero_point=20.44), features)
        cost = measure(lambda name=features: cs.extract(cs.read(path, zero_point=20.44), name), 3)
        known = np.isfinite(table.drop("object_id").to_numpy()).sum()
        yield Timing(
            f"Read a 100,000-point TESS curve and compute `{features}`", cost, note=f"{known} features"
        )
