"""The recipe of the `variables` model, scored on stars, surveys and classes that it was not given."""

import functools

import numpy as np
import polars as pl
from sklearn.ensemble import HistGradientBoostingClassifier

import curvesift as cs
from benchmarks.harness import Figure
from benchmarks.public_sets import labelled_set, thinned
from curvesift.analysis.training.dataset import labelled
from curvesift.analysis.training.train import fitted_model
from curvesift.features.base import FeatureSettings
from curvesift.models.kinds.base import FitOptions
from scripts.fit_period_prior import fold_of
from scripts.variables.classes import CLASSES, REAL, UNKNOWN
from scripts.variables.examples import members, training_table
from scripts.variables.train import OPTIONS, features_and_labels, for_curves

HELD_FOLDS, POINTS, MOST_OF_A_CLASS = (0, 1), (0, 60, 30, 20), 100
SCORED = [*(source[:3] for source in REAL), ("ogle_microlensing", ("microlensing",), "MICROLENS")]
# Each group of surveys is left out together. What remains of a class may be only simulated.
LEFT_OUT_SURVEYS = (
    (
        "hipparcos_ogle",
        "sdss_rrlyrae",
        "kepler_delta_scuti",
        "ztf_eclipsing",
        "sdss_quasars",
        "ztf_yso",
        "crts_field",
    ),
    ("eros", "ogle_cepheids", "ogle_dwarf_novae", "ogle2_be", "aavso_novae", "ogle_microlensing"),
)
LEFT_OUT_CLASSES = (("CV", "CEP", "AGN"), ("MICROLENS", "RRab", "YSO"), ("EA", "LPV", "DSCT"))
PERIODIC = [name for name, kind in CLASSES.items() if kind.needs_period or name == "LPV"]


def model_of(table):
    """The recipe's model of these examples, without the cross-validation that `train` adds."""
    data = labelled(*features_and_labels(table), None, FeatureSettings(), OPTIONS["group"])
    options = FitOptions(OPTIONS["prior"], boosting=[OPTIONS["boosting"]])
    return for_curves(fitted_model(data, OPTIONS["model"], options, {}), table)


@functools.cache
def measured_stars():
    """Stars of the held-out folds, whole and thinned, with their set, class and weight in their set."""
    inputs, parts = cs.load("variables").inputs, []
    for name, labels, our_class in SCORED:
        curves, indices = members(name, labels, our_class)
        held = (
            indices
            if len(indices) < 60 and name != "hipparcos_ogle"
            else indices[np.isin(fold_of(curves.ids)[indices], HELD_FOLDS)]
        )
        chosen = held[: MOST_OF_A_CLASS * (1 if sum(name == other[0] for other in SCORED) > 1 else 2)]
        for points in POINTS:
            given = name == "sdss_rrlyrae" and points in (20, 30)
            some = (
                labelled_set(name, f"thinned_{points}.parquet")[0].take(chosen)
                if given
                else curves.take(chosen)
            )
            about = {"set": name, "points": points, "truth": our_class, "weight": len(indices) / len(chosen)}
            about |= {
                "label": labelled_set(name)[1][chosen],
                "held": np.isin(fold_of(curves.ids)[chosen], HELD_FOLDS),
            }
            parts.append(
                (about, inputs.measure(thinned(some, points) if points and not given else some, warn=False))
            )
    return parts


def answers_of(model):
    tables = []
    for about, measured in measured_stars():
        found = model.answers(measured)
        best = np.array(model.classes)[found.probabilities.argmax(axis=1)]
        tables.append(
            pl.DataFrame(
                {
                    "class": best,
                    "p": found.probabilities.max(axis=1),
                    "status": found.status.tolist(),
                    **about,
                }
            )
        )
    ok, right = pl.col("status") == "ok", (pl.col("class") == pl.col("truth")) & pl.col("p").is_not_nan()
    return pl.concat(tables).with_columns(ok=ok, right=right, sure=ok & (pl.col("p") > 0.9))


def share(table, column):
    return (
        float(np.average(table.select(column).to_series().to_numpy(), weights=table["weight"]))
        if len(table)
        else np.nan
    )


def set_figures(title, answers):
    for (name,), own in answers.group_by("set", maintain_order=True):
        by_points = [own.filter(points=points) for points in POINTS]
        if own["truth"][0] == UNKNOWN:
            yield Figure(
                f"{title}, `{name}`: ok", share(by_points[0], "ok"), "supernovae, which no class fits"
            )
            continue
        pure, sure = (
            [share(one.filter("sure") if only else one, what) for one in by_points]
            for only, what in ((True, "right"), (False, "sure"))
        )
        note = f"at {POINTS} points: recall {np.round([share(one, 'right') for one in by_points], 2)};"
        note += f" ok over 0.9 {np.round(sure, 2)}, of which right {np.round(pure, 3)}"
        if name == "crts_field":
            note += (
                f"; ok and periodic {share(by_points[0], pl.col('ok') & pl.col('class').is_in(PERIODIC)):.3f}"
            )
        if name == "hipparcos_ogle":
            first = by_points[0].filter(pl.col("truth").is_in(list(CLASSES)[:10]))
            note += f"; recall of the ten periodic classes {share(first, 'right'):.3f}"
            semiregulars = first.filter(label="Semiregular Pulsating Variable")
            note += f", of semiregulars {share(semiregulars, 'right'):.2f}"
        yield Figure(
            f"{title}, `{name}`: whole, ok and right",
            share(by_points[0], pl.col("ok") & pl.col("right")),
            note,
        )


def cadence_alone(table):
    """The mean recall of trees that are given only how each example was observed."""
    held, X = (
        table["fold"].is_in(HELD_FOLDS).to_numpy(),
        table.select("points", "baseline", "cadence", "bands").to_numpy(),
    )
    truth = table["label"].to_numpy()
    trees = HistGradientBoostingClassifier(max_iter=25, max_depth=4, class_weight="balanced").fit(
        X[~held], truth[~held]
    )
    right = trees.predict(X[held]) == truth[held]
    return np.mean([right[truth[held] == name].mean() for name in np.unique(truth)])


def run():
    table = training_table()
    yield Figure(
        "Mean recall from the cadence alone", cadence_alone(table), f"chance is {1 / len(CLASSES):.3f}"
    )
    rest = table.filter(~pl.col("fold").is_in(HELD_FOLDS))
    yield from set_figures("Stars left out", answers_of(model_of(rest)).filter("held"))
    across = []
    for names in LEFT_OUT_SURVEYS:
        model = model_of(table.filter(~pl.col("source").is_in(names) & ~pl.col("lender").is_in(names)))
        across.append(answers_of(model).filter(pl.col("set").is_in(names)))
        yield from set_figures("Survey left out", across[-1])
    for (name,), own in pl.concat(across).filter(points=0).group_by("truth", maintain_order=True):
        called = ", ".join(f"{other} {count}" for other, count in own["class"].value_counts(sort=True).rows())
        yield Figure(f"Surveys left out: recall of {name}", own["right"].mean(), called)
    for names in LEFT_OUT_CLASSES:
        answers = answers_of(model_of(rest.filter(~pl.col("label").is_in(names)))).filter("held", points=0)
        for name in names:
            sure = answers.filter(truth=name)
            taken = sure.filter("sure")["class"].mode().to_list()[:1]
            yield Figure(
                f"Class left out: {name} that are ok over 0.9", sure["sure"].mean(), f"mostly as {taken}"
            )
