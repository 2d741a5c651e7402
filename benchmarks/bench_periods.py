"""Periods and the `variable` set beside nifty-ls and astropy's box search, over the same ranges."""

import nifty_ls
import numpy as np
from astropy.timeseries import BoxLeastSquares

import curvesift as cs
from benchmarks.harness import DATA, Timing, measure
from curvesift._utils.threads import parallel_map
from curvesift.features.base import FeatureSettings
from curvesift.features.period_search.merged_series import series_of
from curvesift.simulate import variable_stars


def nifty_jobs(curves):
    """Each object's bands, less their means, and the grid that `find_periods` searches for it."""
    jobs = []
    for index in range(len(curves)):
        if series := series_of(curves, index, FeatureSettings()):
            one = curves.slice(index, index + 1)
            mag = one.value - np.repeat(np.nan_to_num(series.levels), one.counts[0])
            jobs.append((one.time, mag, one.error, series.grid.lowest, series.grid.highest, series.grid.size))
    return jobs


def nifty_periods(jobs):
    def highest_peak(job):
        found = nifty_ls.lombscargle(*job, backend="finufft", nthreads=1)
        return 1 / (found.fmin + found.df * np.nanargmax(found.power))

    return list(parallel_map(highest_peak, jobs))


def beside_nifty(name, curves):
    jobs = nifty_jobs(curves)
    nifty_periods(jobs[:1])
    theirs = measure(lambda: nifty_periods(jobs))
    for job, function in (
        ("All `variable` columns", lambda: cs.extract(curves, "variable")),
        ("`find_periods`", lambda: cs.find_periods(curves)),
    ):
        ours = measure(function)
        note = f"{ours.seconds / len(curves) * 1e3:.3g} ms a star"
        yield Timing(f"{job}, {name}", ours, "nifty-ls, periodogram alone", theirs, note)


def beside_box_search(name, curves):
    """Periods of 0.5 to 60 days, on the coarsest grid that keeps a two-hour eclipse at 5 days in step."""

    def boxes(index):
        one = curves.slice(index, index + 1)
        mag = one.value - np.repeat(series_of(one, 0, FeatureSettings()).levels, one.counts[0])
        frequencies = np.arange(1 / 60, 2, 0.08 / 5 / np.ptp(one.time))
        return BoxLeastSquares(one.time, -mag, one.error).power(1 / frequencies, [0.08, 0.16], oversample=3)

    ours = measure(lambda: cs.find_periods(curves))
    theirs = measure(lambda: list(parallel_map(boxes, range(len(curves)))))
    return Timing(f"`find_periods`, {name}", ours, "astropy BoxLeastSquares, 0.5 to 60 days only", theirs)


def space_curve(points=100_000):
    time = 59000 + np.arange(points) / 720
    mag = 10 + 0.1 * np.exp(-0.5 * ((time / 3.3 % 1 - 0.5) / 0.01) ** 2)
    mag += np.random.default_rng(0).normal(0, 0.001, points)
    return cs.read({"time": time, "mag": mag}, columns={"band": "TESS", "mag_err": "0.001"})


def beside_five_periodograms():
    curves = cs.read(DATA / "sdss_rrlyrae" / "thinned_30.parquet").slice(0, 20)
    jobs = [
        (time[own], mag[own], error[own], *grid)
        for index, (time, mag, error, *grid) in enumerate(nifty_jobs(curves))
        for own in (curves.slice(index, index + 1).point_bands() == band for band in range(5))
        if own.sum() > 2
    ]
    ours, theirs = measure(lambda: cs.find_periods(curves)), measure(lambda: nifty_periods(jobs))
    return Timing(
        "`find_periods`, 20 stars of 30 points in five bands", ours, "nifty-ls, a periodogram a band", theirs
    )


def run():
    yield beside_five_periodograms()
    crts, eros, eclipsing = (
        cs.read(DATA / name / "observations.parquet") for name in ("crts", "eros", "ztf_eclipsing")
    )
    cs.extract(eclipsing, "variable")
    sample = crts.take(np.arange(0, len(crts), 25))
    yield from beside_nifty(f"{len(sample)} `crts` stars", sample)
    yield from beside_nifty("1 `crts` star", sample.slice(0, 1))
    yield from beside_nifty("105 `eros` stars", eros.take(np.arange(0, len(eros), 50)))
    yield from beside_nifty(
        "500 simulated 10-point curves", variable_stars(500, bands=["r"], points=10).curves
    )
    yield from beside_nifty("a real TESS sector", cs.read(DATA / "formats" / "tess_kepler").as_magnitudes())
    yield from beside_nifty("a simulated 100,000-point TESS curve", space_curve())
    yield beside_box_search("the same TESS curve", space_curve())
    both = cs.read(
        [
            curves.to_frame()
            for curves in (variable_stars(200).curves, variable_stars(1, seed=1, points=100_000).curves)
        ]
    )
    yield from beside_nifty("200 simulated stars and one of about 100,000 points", both)
    detached = np.flatnonzero((cs.find_periods(eclipsing)["shape"] == "eclipses").to_numpy())
    yield beside_box_search(f"{len(detached[::8])} ZTF detached binaries", eclipsing.take(detached[::8]))
