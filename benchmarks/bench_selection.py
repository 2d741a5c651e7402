"""`select --purity 0.95` on held-out objects that are resampled to very different mixes of classes."""

import numpy as np
import polars as pl

import curvesift as cs
from benchmarks.harness import DATA, Figure
from benchmarks.public_sets import labelled_set
from benchmarks.transient_data import training_curves

PURITY, FEWEST_SELECTED, OBJECTS, FEWEST_MEMBERS = 0.95, 50, 3000, 100


def by_the_truth(chances, right):
    """The most objects that any one threshold takes at the purity."""
    pure = np.cumsum(right[np.argsort(-chances, kind="stable")]) >= PURITY * np.arange(1, len(right) + 1)
    return np.flatnonzero(pure).max(initial=-1) + 1


def mixes(truth):
    """Each class that is common enough to resample, at 80% and at 1%, with the others as they are."""
    names, counts = np.unique(truth, return_counts=True)
    for name, count in zip(names[counts >= FEWEST_MEMBERS], counts[counts >= FEWEST_MEMBERS], strict=True):
        for share in (0.8, 0.01):
            yield np.where(truth == name, share / count, (1 - share) / (len(truth) - count))


def figures(name, curves):
    labels = pl.read_csv(DATA / name / "labels.csv").cast({"label": pl.String})
    model = cs.train(curves, labels.filter(pl.col("fold") > 1).drop("fold"))
    table = model.classify(curves).join(
        labels.filter(pl.col("fold") <= 1), "object_id", maintain_order="left"
    )
    samples, random = [], np.random.default_rng(0)
    for chances in mixes(table["label"].to_numpy()):
        drawn = table[random.choice(len(table), OBJECTS, p=chances)]
        for (one,), rows in cs.select(model, drawn, purity=PURITY).table.group_by("class"):
            best = by_the_truth(drawn[f"p_{one}"].fill_null(0).to_numpy(), (drawn["label"] == one).to_numpy())
            samples.append((len(rows), (rows["label"] == one).mean(), best))
    size, purity, best = np.array([one for one in samples if one[0] >= FEWEST_SELECTED]).T
    note = f"of {len(size)}; least {purity.min():.3f}; together {np.average(purity, weights=size):.3f}"
    yield Figure(f"`{name}`: samples with a purity of 0.93 or more", np.mean(purity >= 0.93), note)
    note = f"at least 0.9 for {np.mean(size >= 0.9 * best):.0%} of samples"
    yield Figure(f"`{name}`: objects kept, over those of the best threshold", size.sum() / best.sum(), note)


def run():
    yield from figures("crts", labelled_set("crts")[0])
    yield from figures("plasticc", training_curves())
