"""Prewhitening beside the same loop on nifty-ls and SciPy, for the same number of frequencies."""

import nifty_ls
import numpy as np
from scipy.optimize import least_squares

import curvesift as cs
from benchmarks.harness import Timing, measure
from benchmarks.public_sets import labelled_set

MOST, NYQUIST, GROWTH = 30, 24.4, 1.4


def refitted(p, time, mag):
    """With an analytic Jacobian, as a careful user would write it."""

    def waves(p):
        angles = 2 * np.pi * np.outer(time, p[1::3])
        return np.cos(angles), np.sin(angles)

    def residuals(p):
        cosines, sines = waves(p)
        return p[0] + cosines @ p[2::3] + sines @ p[3::3] - mag

    def jacobian(p):
        (cosines, sines), slopes = waves(p), np.ones((len(time), len(p)))
        slopes[:, 1::3] = 2 * np.pi * time[:, None] * (cosines * p[3::3] - sines * p[2::3])
        slopes[:, 2::3], slopes[:, 3::3] = cosines, sines
        return slopes

    found = least_squares(residuals, p, jacobian, method="lm", x_scale="jac", ftol=0.1 / len(time))
    return found.x, -found.fun


def peer(curve, count):
    """It refits all the frequencies together only as often as we do."""
    time, left = curve.time - curve.time.mean(), curve.value - curve.value.mean()
    p, together, baseline = np.array([curve.value.mean()]), 0, np.ptp(time)
    for number in range(1, count + 1):
        found = nifty_ls.lombscargle(
            time,
            left,
            None,
            1 / baseline,
            NYQUIST,
            int(4 * NYQUIST * baseline),
            backend="finufft",
            nthreads=1,
        )
        frequency = found.fmin + found.df * np.nanargmax(found.power)
        turns = np.exp(2j * np.pi * frequency * time) @ left * 2 / len(time)
        new, left = refitted(np.array([0, frequency, turns.real, turns.imag]), time, left)
        p = np.r_[p, new[1:]]
        if number > max(GROWTH * together, 1) or number == count:
            (p, left), together = refitted(p, time, curve.value), number
    return p[1::3]


def run():
    curves = labelled_set("kepler_delta_scuti")[0]
    counts = cs.find_frequencies(curves, most=MOST)["object_id"].unique_counts()
    ours = measure(lambda: cs.find_frequencies(curves, most=MOST), repeats=1)
    theirs = measure(lambda: [peer(curves.take([at]), count) for at, count in enumerate(counts)], repeats=1)
    yield Timing(
        f"`find_frequencies`, 9 Kepler stars, {counts.sum()} frequencies", ours, "nifty-ls and SciPy", theirs
    )
