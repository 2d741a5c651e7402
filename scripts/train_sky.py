"""Train the part of `sky` that tells events from stars. Its other parts are `variables` and `transients`.

python -m scripts.train_sky
"""

import functools
import logging
import zlib
from dataclasses import replace

import numpy as np
import polars as pl

import curvesift as cs
from curvesift.features.variable.outline import FEATURE_SET
from curvesift.models.builtin import BUILT_IN
from curvesift.models.inputs import Inputs
from curvesift.models.sky import EVENT, Sky
from scripts.fit_period_prior import FOLDS
from scripts.transients.sets import EVENTS, load, recurring
from scripts.transients.train import COPIES, copies_of
from scripts.variables import examples, simulated
from scripts.variables.classes import UNKNOWN
from scripts.variables.observing import FEWEST_POINTS

INPUTS = Inputs(tuple(FEATURE_SET.describe(())), FEATURE_SET.name, fewest_points=FEWEST_POINTS)
BOOSTING = {"rounds": 250, "max_depth": 6, "learning_rate": 0.1, "min_child_weight": 2.0}
_SHARE_OF_COPIES, _ON_HOSTS = 0.4, 2500
_OF_MANY_BANDS = ("osc_2010_2014", "pantheon_ia", "stripped_sne", "slsne", "tde")


def _rows(curves, label, name, stars, folds):
    features = pl.DataFrame(INPUTS.measure(curves, warn=False).values, INPUTS.names, orient="row")
    about = pl.DataFrame({"label": label, "source": name, "star": stars, "fold": np.array(folds, int)})
    return about.hstack(features).filter(curves.sizes >= FEWEST_POINTS)


def _of_examples(made, label, name):
    stars, folds = [one.star for one in made], [one.fold for one in made]
    return _rows(examples.curves_of(made), label, name, stars, folds)


def _of_events(name, label, total):
    copies, parents = copies_of(name, label, round(_SHARE_OF_COPIES * total))
    return _rows_of_events(copies, name, parents)


def _rows_of_events(copies, name, parents):
    """Their detections as plain magnitudes, which is how a table of a supernova looks."""
    copies = copies.keep_points(copies.value > 3 * copies.error)
    copies = replace(copies, photometry=replace(copies.photometry, difference=False)).as_magnitudes()
    events = [recurring().get((name, parent), f"{name} {parent}") for parent in parents]
    return _rows(copies, EVENT, name, events, [zlib.crc32(event.encode()) % FOLDS for event in events])


def _as_published(name):
    """With all their bands and points, which can be many more than a copy has."""
    curves, objects = load(name)
    rows = np.flatnonzero(objects["label"].is_in(EVENTS).fill_null(False))
    return _rows_of_events(curves.take(rows), name, objects["object_id"].gather(rows))


@functools.cache
def training_table():
    parts = [
        _of_examples(examples.examples_of(number, name, label, make), "star", name)
        for number, (name, label, make) in enumerate(examples.sources())
        if label != UNKNOWN
    ]
    on_hosts = functools.partial(examples.simulated_examples, EVENT, _ON_HOSTS, simulated.explosion)
    parts.append(
        _of_examples(examples.examples_of(len(parts), "simulated", UNKNOWN, on_hosts), EVENT, "simulated")
    )
    for name, classes in COPIES.items():
        parts += [_of_events(name, label, total) for label, total in classes.items() if label in EVENTS]
    parts += [_as_published(name) for name in _OF_MANY_BANDS]
    return pl.concat(parts).with_row_index("object_id").cast({"object_id": pl.Int64})


def trained(table):
    labels = table.select("object_id", "label", "star", fold=pl.col("fold") % 2)
    features = table.select("object_id", *INPUTS.names)
    router = cs.train(features, labels, model="boosted", prior="training", boosting=BOOSTING, group="star")
    return Sky(**vars(replace(router, inputs=INPUTS, name="sky", likelihoods=None, uncertain_below=0.6)))


def main():
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    model, path = trained(training_table()), BUILT_IN["variables"].with_stem("sky")
    model.save(path)
    print(f"Wrote {path.stat().st_size / 1e6:.2f} MB to {path}. On held-out examples: {model.scores}")


if __name__ == "__main__":
    main()
