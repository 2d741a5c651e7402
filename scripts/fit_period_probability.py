"""Fit the network that turns the period search's odds into `period_probability`.

    python -m scripts.fit_period_probability

Run it after `scripts.fit_period_prior`. It takes about two minutes. Every star is searched with a prior that
was fitted without it, so that the network learns how far to trust the prior on new stars.
"""

import functools
import json
import logging

import numpy as np
from sklearn.neural_network import MLPClassifier

from benchmarks.public_sets import beside, labelled_set, thinned
from curvesift._utils.threads import parallel_map
from curvesift.features.base import FeatureSettings
from curvesift.features.period_search.merged_series import series_of
from curvesift.features.period_search.prior import ShapePrior
from curvesift.features.period_search.probability import TABLE, TOLERANCE, Signs
from curvesift.features.period_search.search import search
from curvesift.simulate import VARIABLE_CLASSES, variable_stars
from scripts.fit_period_prior import FOLDS, fitted_prior, fold_of

# Set, points kept (0 for all), and one star in how many. The sets without periods are all wrong answers.
PERIODIC = (
    ("crts", 0, 2),
    *(("crts", points, 13) for points in (12, 20, 30, 45, 70)),
    *(("sdss_rrlyrae", points, 1) for points in (0, 12, 20, 30, 40)),
    *(("ogle_cepheids", points, 2) for points in (0, 14, 20, 30)),
    *(("ztf_eclipsing", points, 1) for points in (0, 100, 300)),
)
APERIODIC = (
    *((name, 0, 6) for name in ("sdss_quasars", "crts_field")),
    *(
        (name, points, 16)
        for name in ("sdss_quasars", "crts_field", "ogle_dwarf_novae")
        for points in (20, 40)
    ),
    ("ogle_dwarf_novae", 300, 16),
    ("ztf_supernovae", 0, 60),
)
# Simulated stars stand for short, dense runs: points and years.
SIMULATED = ((2000, 0.08), (400, 0.3), (60, 0.5), (20, 1))


@functools.cache
def _priors():
    return [ShapePrior.of(fitted_prior(leave_out=fold)) for fold in range(FOLDS)]


def searched(curves):
    """Each object's fold, and its search under the prior that was fitted without that fold."""
    folds, priors = fold_of(curves.ids), _priors()

    def found(index):
        return (series := series_of(curves, index, FeatureSettings())) and search(
            series, priors[folds[index]]
        )

    return folds, list(parallel_map(found, range(len(curves))))


def sample(name, points, every):
    """Curves, labels and catalogue periods, which are NaN in a set that has none."""
    given = name == "sdss_rrlyrae" and points >= 20
    curves, labels = labelled_set(name, f"thinned_{points}.parquet") if given else labelled_set(name)
    periodic = any(name == one for one, _, _ in PERIODIC)
    periods = beside(curves, name, "periods.csv", "period") if periodic else np.full(len(curves), np.nan)
    chosen = np.flatnonzero(np.isfinite(periods) == periodic)[points % every :: every]
    curves = curves.take(chosen).as_magnitudes()
    return thinned(curves, points) if points and not given else curves, labels[chosen], periods[chosen]


def trial(curves, periods):
    """Rows of fold, whether the period is right, and the `Signs`; NaN where there is no period."""
    rows = np.full((len(curves), 2 + len(Signs._fields)), np.nan)
    for row, fold, found, period in zip(rows, *searched(curves), periods, strict=True):
        row[:2] = fold, bool(found) and abs(1 / (found.frequency * period) - 1) < TOLERANCE
        row[2:] = found.signs if found else np.nan
    return rows


@functools.cache
def training_trials():
    parts = [trial(*sample(*source)[::2]) for source in (*PERIODIC, *APERIODIC)]
    for seed, (points, years) in enumerate(SIMULATED):
        survey = variable_stars(
            120, seed=seed, points=points, years=years, classes=(*VARIABLE_CLASSES, "NONE")
        )
        parts.append(trial(survey.curves, survey.labels["period"].to_numpy()))
    rows = np.concatenate(parts)
    return rows[np.isfinite(rows).all(axis=1)]


def fitted_network(leave_out=None):
    rows = training_trials()[training_trials()[:, 0] != leave_out]
    least, most = np.quantile(rows[:, 2:], [0.002, 0.998], axis=0)
    signs = np.clip(rows[:, 2:], least, most)
    centre, spread = signs.mean(axis=0), signs.std(axis=0)
    net = MLPClassifier((8,), "tanh", solver="lbfgs", alpha=2.0, max_iter=2000, random_state=0)
    net.fit((signs - centre) / spread, rows[:, 1])
    weights = net.coefs_[0] / spread[:, None]
    return {
        "least": least,
        "most": most,
        "weights": weights,
        "biases": net.intercepts_[0] - centre @ weights,
        "output": net.coefs_[1][:, 0],
        "offset": net.intercepts_[1][0],
    }


def main():
    logging.disable(logging.WARNING)
    lines = (
        f' "{name}": {json.dumps(np.round(values, 4).tolist())}' for name, values in fitted_network().items()
    )
    TABLE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
