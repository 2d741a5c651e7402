"""The built-in `transients` model on objects and surveys that it never saw, and its speed.

Each figure comes from the model's own recipe, trained again without the scored events in any set.
"""

import zlib

import numpy as np
import polars as pl
from sklearn.metrics import f1_score, roc_auc_score

import curvesift as cs
from benchmarks.harness import Figure, Timing, measure
from curvesift.analysis.training.dataset import labelled
from curvesift.analysis.training.train import fitted_model
from curvesift.features.base import FeatureSettings
from curvesift.features.cosmology import without_hosts
from curvesift.features.event_window import find_events
from curvesift.models.kinds.base import FitOptions
from scripts.transients import train as recipe
from scripts.transients.sets import SUPERNOVAE, load, recurring

PANTHEON = ("CSP", "DES", "Foundation", "PS1MD", "SNLS")
AGES = (3, 7, 15, 30)
OSC = len(PANTHEON)
SCORED = ("ztf_supernovae", "pantheon_ia", "osc_2010_2014", "slsne", "tde", "stripped_sne", "ztf_alerts")


def trials(name):
    """For each object of a set, the trial that holds it out. Whole surveys go together where they can."""
    objects = load(name).objects
    if name == "osc_2010_2014":
        return np.full(len(objects), OSC)
    if name == "pantheon_ia":
        return np.array([PANTHEON.index(text.partition(":")[0]) for text in objects["object_id"]])
    drawn = pl.Series([zlib.crc32(text.encode()) % OSC for text in objects["object_id"]])
    return objects.get_column("fold", default=drawn).fill_null(drawn).to_numpy()


def model_without(trial, table):
    events = [
        recurring()[name, object_id]
        for name in SCORED
        for object_id in load(name).objects["object_id"].filter(trials(name) == trial)
    ]
    return model_of(table.filter(~pl.col("event").is_in(events)))


def model_of(table):
    """The recipe's model of these copies, without the cross-validation that `train` adds."""
    features, labels = (
        table.select("object_id", *recipe.INPUTS.names),
        table.select("object_id", "label", "event"),
    )
    options = FitOptions(class_weights=recipe.PRIOR, boosting=[recipe.BOOSTING])
    data = labelled(features, labels, None, FeatureSettings(), "event")
    return recipe.finished(fitted_model(data, "ensemble", options, {}), table)


def answers(models, name, age=None, redshift=True):
    """The set's objects beside their classes, with each curve cut at `age` days after its first detection."""
    curves, objects = load(name)
    curves = curves if redshift else without_hosts(curves)
    if age is not None:
        events = find_events(curves)
        # Every point of this set is a detection.
        starts = curves.to_frame().group_by("object_id", maintain_order=True).agg(pl.min("time"))["time"]
        curves = curves.until(
            age + (starts.to_numpy() if name == "ztf_supernovae" else events.anchor + events.first)
        )
    parts = []
    for trial, model in models.items():
        if len(held := np.flatnonzero(trials(name) == trial)):
            parts.append(objects[held].hstack(model.classify(curves.take(held)).drop("object_id")))
    return pl.concat(parts)


def macro_f1(found, classes):
    found = found.filter(pl.col("label").is_in(classes))
    return f1_score(found["label"], found["class"].fill_null(""), labels=classes, average="macro")


def three_classes(found):
    """With IIn counted as II. Any other answer is wrong."""
    return macro_f1(
        found.with_columns(pl.col("label", "class").replace("SNIIn", "SNII")), ["SNIa", "SNII", "SNIbc"]
    )


def recall(found, label):
    return found.filter(label=label)["class"].eq_missing(label).mean()


def calibration_error(confidence, right):
    """Expected calibration error, in ten equal bins."""
    bins = np.minimum(confidence * 10, 9).astype(int)
    return np.abs(np.bincount(bins, confidence - right)).sum() / len(bins)


def early(found, title):
    found = found.filter(pl.col("label").is_in(SUPERNOVAE))
    answered = found.drop_nulls("class")
    confidence = answered.select(pl.max_horizontal("^p_.*$")).to_series().to_numpy()
    right = (answered["class"] == answered["label"]).to_numpy()
    area = roc_auc_score(answered["label"] == "SNIa", answered["p_SNIa"])
    yield Figure(f"{title}: Ia ROC area", area, f"{len(answered) / len(found):.0%} have two points")
    yield Figure(f"{title}: calibration error", calibration_error(confidence, right))


def accuracy(models):
    for redshift, host in ((True, "with redshift"), (False, "without redshift")):
        found = answers(models, "ztf_supernovae", redshift=redshift)
        yield Figure(f"ZTF supernovae {host}: macro-F1", macro_f1(found, SUPERNOVAE))
        sure = found.filter(pl.col("label").is_not_null(), pl.max_horizontal("^p_.*$") > 0.9, status="ok")
        right = (sure["class"] == sure["label"]).mean()
        yield Figure(f"ZTF supernovae {host}: right, of ok over 0.9", right, f"{len(sure):,} objects")
        yield from early(found, f"ZTF supernovae {host}, whole")
        for age in AGES:
            yield from early(
                answers(models, "ztf_supernovae", age, redshift), f"ZTF supernovae {host}, {age} days"
            )
        found = answers(models, "osc_2010_2014", redshift=redshift)
        yield Figure(f"OSC {host}: macro-F1 of Ia, II and Ibc", three_classes(found))
        yield Figure(f"OSC {host}: Ia recall", recall(found, "SNIa"))
        peaked = found.drop_nulls("peak_time")
        note = f"{len(peaked)} of {len(found)}; Ia recall {recall(peaked, 'SNIa'):.3f}"
        yield Figure(f"OSC {host}, those seen through their peak: macro-F1", three_classes(peaked), note)
        yield from early(answers(models, "osc_2010_2014", 7, redshift), f"OSC {host}, 7 days")
        found = answers(models, "pantheon_ia", redshift=redshift)
        for survey in PANTHEON:
            members = found.filter(pl.col("object_id").str.starts_with(survey))
            yield Figure(f"{survey} {host}: Ia recall", recall(members, "SNIa"))
        for name, label in (("tde", "TDE"), ("slsne", "SLSN"), ("stripped_sne", "SNIbc")):
            yield Figure(f"{name} {host}: recall", recall(answers(models, name, redshift=redshift), label))
    others = answers(models, "ztf_alerts").filter(origin="fink_simbad")
    mistaken = others["class"].is_in(SUPERNOVAE) & (others["status"] == "ok")
    yield Figure("Other objects of ztf_alerts that are ok supernovae", mistaken.fill_null(False).mean())


def confusion(models):
    """The card's table: the answers for each class of each set, with redshifts."""
    found = pl.concat(
        answers(models, name).select("label", "class", set=pl.lit(name)).drop_nulls("label")
        for name in SCORED
    )
    counts = found.group_by("label", "set", "class").len().pivot("class", index=["label", "set"])
    return (
        counts.select("label", "set", *(name for name in recipe.PRIOR if name in counts))
        .fill_null(0)
        .sort("label", "set")
    )


def speed():
    model, curves = cs.load("transients"), load("ztf_supernovae").curves
    alert = load("ztf_alerts").curves.object("ZTF19aadnxcw")
    model.classify(curves.slice(0, 5))
    cost = measure(lambda: model.classify(curves))
    yield Timing(
        "`transients`, ZTF supernovae", cost, note=f"{len(curves) / cost.seconds:,.0f} objects a second"
    )
    yield Timing("`transients`, one alert", measure(lambda: model.classify(alert), repeats=50))


def run():
    yield from speed()
    table = recipe.training_table()
    models = {trial: model_without(trial, table) for trial in range(OSC + 1)}
    yield from accuracy(models)
    with pl.Config(
        tbl_rows=-1,
        tbl_cols=-1,
        tbl_formatting="MARKDOWN",
        tbl_hide_column_data_types=True,
        tbl_width_chars=200,
    ):
        print(confusion(models))
