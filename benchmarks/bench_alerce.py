"""The `alerce` set beside light-curve and nifty-ls."""

import light_curve
import nifty_ls
import numpy as np

import curvesift as cs
from benchmarks.harness import DATA, Timing, measure
from benchmarks.peer import STATISTICS
from curvesift._utils.threads import parallel_map, thread_count
from curvesift.features.alerce.period import HIGHEST_FREQUENCY, LOWEST_FREQUENCY, search_periods
from curvesift.features.alerce.unfolded import SIMPLE_FEATURES, simple_features
from curvesift.features.extract import over_chunks
from curvesift.simulate import variable_stars


def bands_of(curves, fewest=11):
    """Each band as the peers take it."""
    runs = zip(curves.offsets[:-1], curves.offsets[1:], strict=True)
    return [(curves.time[a:b], curves.value[a:b], curves.error[a:b]) for a, b in runs if b - a >= fewest]


def with_light_curve(bands):
    grid = np.linspace(0, 2 * np.pi * HIGHEST_FREQUENCY, 2**17 + 1)
    return light_curve.Periodogram(freqs=grid, fast=True).many(bands, sorted=True, n_jobs=thread_count())


def with_nifty(bands):
    def periodogram(band):
        count = int((HIGHEST_FREQUENCY - LOWEST_FREQUENCY) * np.ptp(band[0]) / 0.4) + 2
        found = nifty_ls.lombscargle(
            *band, LOWEST_FREQUENCY, HIGHEST_FREQUENCY, count, backend="finufft", nthreads=1
        )
        return found.power.argmax()

    return list(parallel_map(periodogram, bands))


def periods_and_features(name, curves):
    bands = bands_of(curves)
    cs.extract(curves.slice(0, 1), "alerce")
    search = measure(lambda: over_chunks(lambda chunk: search_periods(chunk)[0], curves, 5000, ""))
    everything = measure(lambda: cs.extract(curves, "alerce"))
    rust, nifty = measure(lambda: with_light_curve(bands)), measure(lambda: with_nifty(bands))
    yield Timing(f"`alerce` period search, {name}", search, "light-curve", rust)
    yield Timing(f"`alerce` period search, {name}", search, "nifty-ls", nifty)
    note = f"{everything.seconds / len(curves) * 1e3:.2g} ms a star"
    yield Timing(f"All `alerce` columns, {name}", everything, "light-curve, periodogram alone", rust, note)


def statistics(name, curves):
    extractor = light_curve.Extractor(*(getattr(light_curve, feature)() for feature in STATISTICS))
    bands = bands_of(curves, 6)
    ours = measure(lambda: over_chunks(simple_features, curves, 100_000, ""), repeats=30)
    theirs = measure(
        lambda: extractor.many(bands, sorted=True, check=False, fill_value=np.nan, n_jobs=thread_count()),
        repeats=30,
    )
    yield Timing(
        f"{len(SIMPLE_FEATURES)} simple statistics, {name}", ours, f"light-curve, {len(STATISTICS)}", theirs
    )


def run():
    reference = cs.read(DATA / "ztf_reference" / "observations.parquet")
    full = reference.take(np.flatnonzero(reference.counts.sum(axis=1) > 700))
    eros, cepheids = (cs.read(DATA / name / "observations.parquet") for name in ("eros", "ogle_cepheids"))
    short = variable_stars(5000, bands=["r"], points=10).curves
    yield from periods_and_features("40 ZTF stars", full)
    yield from periods_and_features("1 ZTF star", full.slice(0, 1))
    yield from periods_and_features("100 `eros` stars", eros.slice(0, 100))
    yield from periods_and_features("100 `ogle_cepheids`", cepheids.slice(0, 100))
    yield from statistics("`eros`", eros)
    yield from statistics("5,000 simulated 10-point curves", short)
    yield from statistics("1 ZTF star", full.slice(0, 1))
