"""The `alerce` set against lc_classifier's values for the 112 reference stars."""

import numpy as np

import curvesift as cs
from benchmarks.harness import DATA, Figure
from curvesift.features.alerce.folded import FOLD_FEATURES, HARMONIC_FEATURES
from curvesift.features.alerce.mexican_hat import MEXICAN_HAT_FEATURES
from curvesift.features.alerce.period import JOINT_PERIOD_FEATURES
from curvesift.features.alerce.structure_function import STRUCTURE_FEATURES
from curvesift.features.alerce.unfolded import SIMPLE_FEATURES
from curvesift.features.base import per_band
from tests.features.alerce import slow_alerce as slow


def run():
    curves, theirs = slow.reference(DATA)
    ours, given = cs.extract(curves, "alerce"), slow.at_reference_periods(curves, theirs)
    groups = (
        ("Simple statistics", ours, per_band(SIMPLE_FEATURES, "gr")),
        ("Structure function", ours, per_band(STRUCTURE_FEATURES, "gr")),
        ("MHPS", ours, per_band(MEXICAN_HAT_FEATURES[:3], "gr")),
        ("`Multiband_period`", ours, JOINT_PERIOD_FEATURES[:1]),
        ("`PPE` and `Power_rate`", ours, JOINT_PERIOD_FEATURES[1:]),
        ("Folded statistics, at its period", given, per_band(FOLD_FEATURES, "gr")),
        ("Harmonics, at its period", given, per_band(HARMONIC_FEATURES, "gr")),
    )
    for name, table, features in groups:
        errors = slow.relative_errors(table, theirs, features)
        note = f"99%: {np.quantile(errors, 0.99):.1e}; worst: {errors.max():.1e}"
        yield Figure(f"{name}: median relative difference", np.median(errors), note)
    for name, losses in zip(("DRW", "IAR"), slow.likelihood_losses(curves, ours, theirs), strict=True):
        note = f"better by over 0.001 in {np.sum(losses < -1e-3)} of {len(losses)} bands"
        yield Figure(f"{name}: worst shortfall in log-likelihood", losses.max(), note)
    differing = np.isnan(ours[:, 1:].to_numpy()) != np.isnan(theirs[:, 1:].to_numpy())
    yield Figure("Cells that are NaN in only one table", differing.sum())
