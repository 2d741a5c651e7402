"""Train the built-in `variables` model from the public sets in ../shared/data.

    python -m scripts.train_builtin

It takes about three minutes on one core. `hipparcos_ogle` and `ztf_supernovae` are left out, for
`python -m benchmarks builtin_accuracy` to score. Run it again whenever a `variable` feature changes.
"""

import functools
import logging
from collections.abc import Iterator

import numpy as np

import curvesift as cs
from benchmarks.harness import DATA
from curvesift.analysis.training.scores import Scores
from curvesift.distance._core.ranks import typical_range
from curvesift.distance._core.sample import stratified_folds
from curvesift.features.base import FeatureSettings
from curvesift.features.period_search.merged_series import series_of
from curvesift.features.period_search.search import PeriodFit, search
from curvesift.features.variable.feature_set import describe
from curvesift.io.columns.ids import match
from curvesift.models.builtin import BUILT_IN
from curvesift.models.classifier import Classifier
from curvesift.models.feature_matrix import TrainingRows
from curvesift.models.inputs import Inputs
from curvesift.models.kinds.base import FitOptions
from scripts import builtin_simulated as simulated
from scripts.builtin_copies import Curve, Random, Variety, copy_of

CLASSES = ("RRab", "RRc", "RRd", "CEP", "T2CEP", "DSCT", "EA", "EW", "LPV", "ROT", "NONE")

RR_LYRAE = Variety((0.7, 1.4), (0.97, 1.03))
MULTI_MODE = Variety((0.7, 1.5))
CEPHEID = Variety((0.8, 1.8), (0.95, 1.1))
ALGOL = Variety((0.3, 1.4), (0.9, 3))
CONTACT = Variety((0.5, 1.3), (0.95, 1.5), binary=True)
SLOW_CONTACT = Variety((0.4, 1.3), (1.5, 60), binary=True)
BETA_LYRAE = Variety((0.7, 1.8), (0.9, 3), binary=True)


def has_long_period(found: PeriodFit) -> bool:
    return 7 < 1 / found.wave.frequency < 150


def has_sharp_minima(found: PeriodFit) -> bool:
    return found.binary is not None


def has_spotted_period(found: PeriodFit) -> bool:
    """Catalina's fastest rotational stars are what other surveys call EW, and its slowest are red giants."""
    return 0.6 < 1 / found.wave.frequency < 50


# Survey, its labels, our class, the number of copies, how they vary, and a test that their stars must pass.
SOURCES = (
    ("crts", ("RRab",), "RRab", 1300, RR_LYRAE, None),
    ("crts", ("Blazhko",), "RRab", 250, MULTI_MODE, None),
    ("eros", ("RRL_RRab",), "RRab", 700, RR_LYRAE, None),
    ("crts", ("RRc",), "RRc", 1100, RR_LYRAE, None),
    ("eros", ("RRL_RRc",), "RRc", 600, RR_LYRAE, None),
    ("eros", ("RRL_RRe",), "RRc", 150, RR_LYRAE, None),
    ("crts", ("RRd",), "RRd", 200, MULTI_MODE, None),
    ("eros", ("RRL_RRd",), "RRd", 1000, MULTI_MODE, None),
    ("ogle_cepheids", ("CEP_F",), "CEP", 1000, CEPHEID, None),
    ("ogle_cepheids", ("CEP_F",), "CEP", 400, CEPHEID, has_long_period),
    ("ogle_cepheids", ("CEP_1O",), "CEP", 450, CEPHEID, None),
    ("ogle_cepheids", ("CEP_F/1O",), "CEP", 300, MULTI_MODE, None),
    ("ogle_cepheids", ("CEP_1O/2O",), "CEP", 400, MULTI_MODE, None),
    ("eros", ("CEPH_1O",), "CEP", 300, CEPHEID, None),
    ("crts", ("CepII",), "T2CEP", 700, Variety((0.9, 1.8), (0.9, 1.1)), None),
    ("crts", ("DSCT",), "DSCT", 800, Variety((0.2, 1.6), (0.4, 1.0)), None),
    ("crts", ("EA",), "EA", 1300, ALGOL, None),
    ("eros", ("EB_ED",), "EA", 800, ALGOL, None),
    ("ztf_eclipsing", ("EA",), "EA", 200, Variety((0.3, 1.2), (0.7, 2)), None),
    ("crts", ("EW_EB",), "EW", 1700, CONTACT, None),
    ("crts", ("EW_EB",), "EW", 400, SLOW_CONTACT, has_sharp_minima),
    ("eros", ("EB_ESD",), "EW", 1400, BETA_LYRAE, None),
    ("crts", ("LPV",), "LPV", 1200, Variety((0.6, 1.8), speeds=(0.8, 1.2)), None),
    ("crts", ("LPV",), "LPV", 700, Variety((0.06, 0.8), speeds=(0.2, 0.8)), None),
    ("crts", ("Rotational",), "ROT", 500, Variety((0.2, 1.1), (0.7, 1.4)), has_spotted_period),
)
SIMULATED = (
    ("NONE", 4000, simulated.constant),
    ("DSCT", 1100, simulated.delta_scuti),
    ("ROT", 900, simulated.rotator),
)

# These follow the cadence or the set of bands rather than the star, or repeat another column.
NOT_PORTABLE = {
    *("log_cycles", "memory", "wander", "residual_memory", "red_share", "drift_strength"),
    *("log_modulation_period", "amplitude_slope", "period", "wave_amplitude", "phi21", "phi31", "phi41"),
}
# Few enough that one strange value counts, and none that grows with the number of points.
ANOMALY_FEATURES = (
    *("log_wave_period", "log_amplitude", "trend_share", "peak_power"),
    *("skew", "log_kurtosis", "even21", "odd21"),
)
# A curve that is mostly one rise and fall has not been seen to repeat, as every variable class here does.
MOST_TREND = 0.6
# Far wider than the catalogues' periods (days), so that only an impossible one is outside.
PERIODS = {
    "RRab": (0.15, 3),
    "RRc": (0.1, 2),
    "RRd": (0.1, 2),
    "DSCT": (1e-3, 1),
    "CEP": (0.15, 400),
    "T2CEP": (0.3, 400),
    "LPV": (3, np.inf),
}
LIMITS = {
    "trend_share": np.tile([0, MOST_TREND], (len(CLASSES), 1)),
    "log_period": np.log10([PERIODS.get(name, (1e-3, np.inf)) for name in CLASSES]),
}
FEWEST_POINTS = 20
# Small trees keep the file under a megabyte.
BOOSTING = {"rounds": 120, "learning_rate": 0.2, "max_depth": 6, "max_leaves": 14, "grow_policy": "lossguide"}

INPUTS = Inputs(
    tuple(feature for feature in describe(()) if feature.name not in NOT_PORTABLE),
    "variable",
    fewest_points=FEWEST_POINTS,
)


@functools.cache
def survey(name: str) -> tuple[cs.LightCurves, np.ndarray]:
    """A survey's curves, and the label of each."""
    curves, labels = cs.read(DATA / name / "observations.parquet"), cs.read_labels(DATA / name / "labels.csv")
    return curves, labels["label"].to_numpy()[match(curves.ids, labels["object_id"])]


@functools.cache
def solved(name: str, index: int) -> PeriodFit | None:
    series = series_of(survey(name)[0], index, FeatureSettings())
    return search(series) if series else None


def training_curves(random: Random) -> Iterator[tuple[str, str, Curve]]:
    """Each training curve, after its class and the name of the star that it is a copy of."""
    for name, labels, our_class, copies, variety, test in SOURCES:
        indices = random.permutation(np.flatnonzero(np.isin(survey(name)[1], labels))).tolist()
        stars = [(i, solved(name, i)) for i in (indices if test else indices[: copies * 2 // 3])]
        stars = [(i, found) for i, found in stars if found and (test is None or test(found))]
        for copy in range(copies):
            index, found = stars[copy % len(stars)]
            yield our_class, f"{name} {index}", copy_of(found, variety, random)
    for our_class, count, simulate in SIMULATED:
        for number in range(count):
            curves, _ = survey(random.choice(["crts", "eros", "ogle_cepheids", "ztf_eclipsing"]))
            time = simulated.cadence(curves.take([random.integers(len(curves))]).time, random)
            yield our_class, f"simulated {our_class} {number}", simulate(time - time.min(), random)


def training_examples() -> TrainingRows:
    classes, parents, curves = zip(*training_curves(np.random.default_rng(0)), strict=True)
    ids = np.repeat(np.arange(len(curves)), [len(curve.time) for curve in curves])
    time, mag, error = map(np.concatenate, zip(*curves, strict=True))
    built = cs.read(
        {"id": ids, "time": 60_000 + time, "mag": 15 + mag, "mag_err": error}, columns={"band": "V"}
    )
    codes = np.array([CLASSES.index(name) for name in classes])
    parent_codes = np.unique(parents, return_inverse=True)[1]
    examples = TrainingRows(INPUTS.measure(built), codes, parent_codes, CLASSES, INPUTS.columns)
    return examples.take(is_teachable(examples)).usable()


def is_teachable(examples: TrainingRows) -> np.ndarray:
    """Thinning can leave a variable star with no sign of its variation, or with too little to repeat."""
    column = dict(zip(INPUTS.names, examples.measured.values.T, strict=True))
    varies = (column["significance"] > 0.8) | (column["log_chi2"] > 0.6)
    repeats = column["trend_share"] <= MOST_TREND
    return repeats & (varies | (examples.codes == CLASSES.index("NONE")))


def fitted_model(examples: TrainingRows) -> cs.Model:
    # The numbers of copies above are the prior: rare classes should not win every doubtful star.
    recipe = FitOptions("training", boosting=[BOOSTING])
    rows, codes = examples.measured.values, examples.codes
    held = stratified_folds(codes, 5, examples.parents) == 1
    trial = Classifier.fit(examples.take(~held), "boosted", recipe)
    scores = Scores.of(codes[held], trial.probabilities(examples.measured.take(held)), np.ones(len(CLASSES)))
    watched = tuple(INPUTS.names.index(name) for name in ANOMALY_FEATURES)
    circular = np.zeros(rows.shape[1], bool)
    return cs.Model(
        INPUTS,
        Classifier.fit(examples, "boosted", recipe),
        cs.DistanceAnomaly().fit(rows[:, watched], codes).fitted_,
        anomaly_columns=watched,
        limits=LIMITS,
        prior=recipe.prior,
        class_sizes={name: len(set(examples.parents[codes == code])) for code, name in enumerate(CLASSES)},
        scores=scores.summary(),
        typical=np.stack([typical_range(rows[codes == code], circular) for code in range(len(CLASSES))]),
    )


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    model, path = fitted_model(training_examples()), BUILT_IN["variables"]
    model.save(path)
    print(f"Wrote {path.stat().st_size / 1e6:.2f} MB to {path}. On held-out copies: {model.scores}")


if __name__ == "__main__":
    main()
