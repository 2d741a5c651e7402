"""Periods against the catalogues', beside the highest Lomb–Scargle peak."""

import numpy as np

import curvesift as cs
from benchmarks.bench_periods import nifty_jobs, nifty_periods
from benchmarks.harness import Figure
from benchmarks.public_sets import catalogue_periods, labelled_set
from curvesift.features.period_search.probability import period_probability
from scripts.fit_period_prior import FOLDS
from scripts.fit_period_probability import fitted_network, sample, searched

SCORED = (
    *(("sdss_rrlyrae", points, 1) for points in (20, 30, 40, 0)),
    ("crts", 0, 1),
    ("crts", 30, 2),
    ("ogle_cepheids", 30, 1),
    ("ztf_eclipsing", 0, 1),
    ("sdss_quasars", 0, 1),
    ("crts_field", 0, 1),
)
_BINS, _FEWEST_IN_A_BIN, _MOST_FOR_THE_PEER = np.linspace(0, 1, 6), 100, 300


def agreement(found, catalogue):
    """Which are within 1% of the catalogue; and which of it, its half or its double."""
    near = np.abs(np.array(found)[:, None] / catalogue[:, None] / [1, 0.5, 2] - 1) < 0.01
    return near[:, 0], near.any(axis=1)


def scored(title, curves, labels, catalogue, networks):
    folds, fits = searched(curves)
    found = [1 / fit.frequency if fit else np.nan for fit in fits]
    chance = np.array(
        [period_probability(f.signs, networks[k]) if f else 0 for k, f in zip(folds, fits, strict=True)]
    )
    if np.isnan(catalogue).all():
        yield Figure(f"{title}: `period_probability` over 0.9", np.mean(chance > 0.9))
        return
    right, either = agreement(found, catalogue)
    some = np.arange(0, len(curves), 1 + len(curves) // _MOST_FOR_THE_PEER)
    some = some[[fits[at] is not None for at in some]]
    peer = agreement(nifty_periods(nifty_jobs(curves.take(some))), catalogue[some])
    each = ", ".join(
        f"{name} {right[labels == name].mean():.2f}"
        for name in np.unique(labels)
        if np.sum(labels == name) > 50
    )
    yield Figure(
        f"{title}: right", right.mean(), f"{len(curves):,} stars; nifty-ls {peer[0].mean():.2f}; {each}"
    )
    yield Figure(f"{title}: or half or double", either.mean(), f"nifty-ls {peer[1].mean():.2f}")
    bins = np.digitize(chance, _BINS[1:-1])
    gaps = [
        (right - chance)[bins == at].mean() for at in np.flatnonzero(np.bincount(bins) >= _FEWEST_IN_A_BIN)
    ]
    note = f"share right less probability, in bins of {_FEWEST_IN_A_BIN} or more: {np.round(gaps, 3)}"
    yield Figure(f"{title}: largest gap in calibration", np.abs(gaps).max(initial=0), note)


def run():
    """The prior and the network that judge a star were fitted without it."""
    networks = [fitted_network(leave_out=fold) for fold in range(FOLDS)]
    for name, points, every in SCORED:
        yield from scored(f"`{name}`, {points or 'all'} points", *sample(name, points, every), networks)

    # No shape comes from this survey. Its catalogue appears to list plain peaks below about 3 cycles a day.
    (curves, labels), catalogue = labelled_set("eros"), catalogue_periods("eros")
    fair = np.flatnonzero(np.isin(labels, ["RRL_RRab", "RRL_RRd", "CEPH_1O"]))[::4]
    right = agreement(cs.find_periods(curves.take(fair))["period"], catalogue[fair])[0]
    peer = agreement(nifty_periods(nifty_jobs(curves.take(fair))), catalogue[fair])[0]
    yield Figure(
        "`eros` RRab, RRd and Cepheids: right", right.mean(), f"{len(fair)} stars; nifty-ls {peer.mean():.2f}"
    )
