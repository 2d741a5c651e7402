"""On the first run, a second process compiles the kernels that this one will reach last."""

import atexit
import functools
import subprocess
import sys
from contextlib import suppress

import numpy as np

from curvesift._utils.numba_hooks import QuickCache
from curvesift._utils.threads import allowed_threads
from curvesift.features.period_search.candidates import evidence_arguments
from curvesift.features.period_search.eclipse_fit import fit_eclipses
from curvesift.features.period_search.eclipse_search import dip_scores
from curvesift.features.period_search.family_evidence import family_evidence
from curvesift.features.period_search.merged_series import Grid, MergedSeries
from curvesift.features.period_search.prior import HARMONICS, shipped_prior
from curvesift.features.variable.aperiodic import APERIODIC_FEATURES, aperiodic_features
from curvesift.features.variable.distribution import STATISTIC_FEATURES, statistic_features
from curvesift.features.variable.microlensing import LENS_FEATURES, lens_features


@functools.cache
def start() -> None:
    """Start that process, if those kernels are not on disk and a second core may be used."""
    cache = family_evidence._cache
    if isinstance(cache, QuickCache) and allowed_threads() > 1 and cache.is_empty():
        silent = subprocess.DEVNULL
        with suppress(OSError):
            line = [sys.executable, "-P", "-m", __name__]
            atexit.register(subprocess.Popen(line, stdin=silent, stdout=silent, stderr=silent).kill)


def call_late_kernels() -> None:
    """With the types of a real star, whose own series would first need the early kernels."""
    time, ones = np.linspace(-50, 50, 30), np.ones(30)
    mag, band = np.sin(time), np.zeros(30, np.int64)
    series = MergedSeries(time, mag, ones, ones, band, ones[:1], ones[:1], Grid(0.01, 1.0, 0.01), 0.0, mag)
    family_evidence(
        *evidence_arguments(series, np.ones((3, 30)), shipped_prior()), ones[:1], HARMONICS, False
    )
    fit_eclipses(time, mag, ones, 0.1)
    dip_scores(mag, ones)
    statistic_features(mag, ones, ones, 29, np.empty(len(STATISTIC_FEATURES)))
    lens_features(time, mag, ones, np.empty(len(LENS_FEATURES)))
    aperiodic_features(time, mag, ones, np.empty(len(APERIODIC_FEATURES)))


if __name__ == "__main__":
    call_late_kernels()
