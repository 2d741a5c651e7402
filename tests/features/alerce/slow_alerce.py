"""Slow, obvious versions of the hardest `alerce` definitions, for the tests and the benchmarks."""

import numpy as np
import polars as pl
from astropy.timeseries import LombScargle
from scipy.linalg import cho_factor, cho_solve
from scipy.signal import argrelmax

import curvesift as cs
from curvesift.features.alerce import feature_set as alerce
from curvesift.features.alerce.period import search_periods
from curvesift.features.extract import as_table


def bands_of(curves, position):
    """Each band's name, and its times, magnitudes and errors."""
    for index, band in enumerate(curves.bands):
        run = position * len(curves.bands) + index
        rows = np.s_[curves.offsets[run] : curves.offsets[run + 1]]
        yield band, (curves.time[rows], curves.value[rows], curves.error[rows])


def reference(data):
    """The reference curves, and lc_classifier's features in the same order."""
    curves = cs.read(data / "ztf_reference" / "observations.parquet")
    table = pl.read_parquet(data / "ztf_reference" / "features.parquet")
    return curves, pl.DataFrame({"object_id": curves.ids}).join(table, on="object_id", maintain_order="left")


def at_reference_periods(curves, theirs):
    """Our features, folded on the reference's period instead of our own."""
    joint, periods = search_periods(curves)
    joint[:, 0] = theirs["Multiband_period"].to_numpy()
    return as_table(curves.ids, alerce.describe(curves.bands), alerce.given_periods(curves, joint, periods))


def f_ratio(bands, frequencies):
    chi2 = [np.sum(((m - np.average(m, weights=e**-2)) / e) ** 2) for _, m, e in bands]
    powers = [LombScargle(*band).power(frequencies, method="cython") for band in bands]
    removed = np.dot(chi2, powers)
    return sum(len(t) - 3 for t, _, _ in bands) / 2 * removed / (sum(chi2) - removed)


def period_features(bands):
    """The period, PPE and the power rates, from the exact periodogram at every frequency."""
    span = max(t[-1] for t, _, _ in bands) - min(t[0] for t, _, _ in bands)
    grid = np.linspace(1 / 500, 1 / 0.045, max(1000, int(np.ceil((1 / 0.045 - 1 / 500) * span / 0.4))))
    theta, patched = f_ratio(bands, grid), grid.copy()
    peaks = sorted(argrelmax(theta)[0], key=lambda k: -theta[k])[:10]
    for k in peaks:
        fine = np.linspace(grid[k - 1], grid[k + 1], 20)
        ratios = f_ratio(bands, fine)
        if ratios.max() > theta[k]:
            theta[k], patched[k] = ratios.max(), fine[ratios.argmax()]
    shares = np.sort(theta)[-100:] + 0.01
    shares /= shares.sum()
    targets = patched[theta.argmax()] / np.array([1 / 4, 1 / 3, 1 / 2, 2, 3, 4])
    rates = [theta[np.abs(grid - target).argmin()] / theta.max() for target in targets]
    return [
        1 / patched[max(peaks, key=lambda k: theta[k])],
        1 + shares @ np.log(shares) / np.log(100),
        *rates,
    ]


def walk_misfit(time, mag, error, variance, tau):
    factor = cho_factor(variance * np.exp(-np.abs(time - time[:, None]) / tau) + np.diag(error**2))
    centred = mag - mag.mean()
    return centred @ cho_solve(factor, centred) / 2 + np.log(np.diag(factor[0])).sum()


def autoregression_misfit(time, mag, error, phi):
    y, d = (mag - mag.mean()) / mag.std(ddof=1), error / mag.std(ddof=1)
    x, s, total = 0.0, 1.0, 0.0
    for i in range(len(y) - 1):
        spread, surprise, rho = s + d[i + 1] ** 2, y[i] - x, phi ** (time[i + 1] - time[i])
        total += np.log(spread) + surprise**2 / spread
        x, s = rho * (x + s * surprise / spread), rho**2 * (s - s**2 / spread) + 1 - rho**2
    return total / 2


def likelihood_losses(curves, ours, theirs):
    """For every band, how much lower our log-likelihood is than theirs: for the DRW, and for the IAR."""
    walk, autoregression = [], []
    for i in range(len(curves)):
        for band, points in bands_of(curves, i):
            if len(points[0]) >= 1:
                fits = [
                    (table[f"GP_DRW_sigma_{band}"][i], table[f"GP_DRW_tau_{band}"][i])
                    for table in (ours, theirs)
                ]
                walk.append(np.subtract(*(walk_misfit(*points, *fit) for fit in fits)))
            if len(points[0]) >= 6:
                fits = [table[f"IAR_phi_{band}"][i] for table in (ours, theirs)]
                autoregression.append(np.subtract(*(autoregression_misfit(*points, phi) for phi in fits)))
    return np.array(walk), np.array(autoregression)


def relative_errors(ours, theirs, features):
    """Of every finite value in these features' columns. Angles are compared around the circle, in radians."""
    errors = []
    for feature in features:
        a, b = ours[feature.name].to_numpy(), theirs[feature.name].to_numpy().astype(float)
        around = np.abs((a - b + np.pi) % (2 * np.pi) - np.pi)
        errors.append(around if feature.circular else np.abs(a - b) / np.maximum(np.abs(b), 1e-9))
    errors = np.concatenate(errors)
    return errors[np.isfinite(errors)]
