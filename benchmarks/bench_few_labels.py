"""The default model with 5, 10 and 30 labels a class, beside a forest of 500 trees on the same features.

Its teacher is trained again without the scored survey. The first four sets chose its weights, on other draws.
"""

from dataclasses import replace

import numpy as np
import polars as pl
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

from benchmarks.harness import Figure
from benchmarks.public_sets import labelled_set
from curvesift.analysis.training.augmented_rows import with_copies
from curvesift.analysis.training.dataset import labelled
from curvesift.analysis.training.evaluate import compare
from curvesift.distance._core.sample import stratified_folds
from curvesift.features.base import FeatureSettings
from curvesift.models.classifier import Classifier
from curvesift.models.kinds.base import FitOptions, Teacher
from curvesift.models.kinds.forest import narrowed
from curvesift.models.kinds.network_fit import fit_network
from scripts.transients import train as transients
from scripts.transients.sets import recurring
from scripts.variables import train as variables

# Each set, and the others of its survey.
SETS = {
    "hipparcos_ogle": ("ogle_cepheids", "ogle_dwarf_novae", "ogle2_be"),
    "eros": (),
    "ztf_supernovae": (),
    "crts": ("crts_field",),
    "ogle_cepheids": ("hipparcos_ogle", "ogle_dwarf_novae", "ogle2_be"),
}
SIZES, DRAWS, FEWEST_OF_A_CLASS, MOST_OF_A_CLASS = (5, 10, 30), 10, 20, 200


def blind_teacher(name, columns):
    if name == "ztf_supernovae":
        seen = [event for (source, _), event in recurring().items() if source in (name, "ztf_alerts")]
        table, names = (
            transients.training_table().filter(~pl.col("event").is_in(seen)),
            transients.INPUTS.names,
        )
    else:
        left_out = pl.any_horizontal(pl.col("source", "lender").is_in([name, *SETS[name]]))
        table = variables.training_table().filter(~left_out).rename({"star": "event"})
        names = [feature.name for feature in variables.COLUMNS]
    codes, groups = (table[one].rank("dense").to_numpy().astype(int) - 1 for one in ("label", "event"))
    network = fit_network(table.select(names).to_numpy(), codes, np.ones(len(codes)), groups)
    return Teacher(network, np.array([columns.index(one) for one in names]))


def dataset_of(name):
    """A sample of the set, with the copies that so few labels would be given."""
    (curves, labels), random = labelled_set(name), np.random.default_rng(1)
    members = (np.flatnonzero(labels == one) for one in sorted(set(labels) - {None}))
    chosen = [random.permutation(one)[:MOST_OF_A_CLASS] for one in members if len(one) >= FEWEST_OF_A_CLASS]
    curves, labels = curves.take(np.concatenate(chosen)), labels[np.concatenate(chosen)]
    data = labelled(curves, dict(zip(curves.ids, labels, strict=True)), None, FeatureSettings())
    return with_copies(data, None, None, trees=True, few=True)


def trial(data, options, size, random):
    """Macro-F1 of the default and of the forest. A rare class gives no more than half of its members."""
    examples, codes = data.examples, data.examples.codes
    members = (np.flatnonzero(codes == code) for code in np.unique(codes))
    given = np.sort(np.concatenate([random.permutation(one)[: min(size, len(one) // 2)] for one in members]))
    rest, own = np.setdiff1d(np.arange(len(codes)), given), {"groups": np.arange(len(given))}
    few, training = (
        replace(rows, parents=np.searchsorted(given, rows.parents), **own)
        for rows in (examples.take(given), data.training.take(np.isin(data.training.parents, given)))
    )
    small = replace(data, examples=few, training=training, folds=stratified_folds(few.codes, 5))
    kind = compare(small, ["auto"], options).chosen
    ours = Classifier.fit(training, kind, options).probabilities(examples.measured.take(rest)).argmax(axis=1)
    X = narrowed(examples.measured.values)
    forest = RandomForestClassifier(500, class_weight="balanced", random_state=0).fit(X[given], codes[given])
    return [f1_score(codes[rest], found, average="macro") for found in (ours, forest.predict(X[rest]))]


def run():
    leads = {}
    for name in SETS:
        data = dataset_of(name)
        options = FitOptions(teacher=blind_teacher(name, data.inputs.names))
        for size in SIZES:
            random = np.random.default_rng(size)
            ours, forest = np.mean([trial(data, options, size, random) for _ in range(DRAWS)], axis=0)
            leads[name, size] = ours - forest
            yield Figure(f"`{name}`, {size} labels a class: macro-F1", ours, f"forest {forest:.3f}")
    for size in SIZES:
        lead = np.mean([leads[name, size] for name in list(SETS)[:4]])
        yield Figure(f"{size} labels a class: lead over the forest on the first four sets", lead)
