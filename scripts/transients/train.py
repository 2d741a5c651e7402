"""Train the built-in `transients` model. docs/card-transients.md describes it."""

import functools
import logging
import re
import zlib
from dataclasses import replace

import numpy as np
import polars as pl

import curvesift as cs
from curvesift.features.extract import feature_set
from curvesift.models.builtin import BUILT_IN
from curvesift.models.inputs import Inputs
from curvesift.models.likelihoods import Likelihoods
from curvesift.photometry import DEFAULT_ZERO_POINT, Photometry
from scripts.transients.copies import reobserved
from scripts.transients.sets import GALACTIC, OPTICAL, load, recurring

# The copies of each class that each set gives. Every class has several sets, and every set of many bands
# has several classes beside it. Only AGN come from `mallorn`, whose events are made from real ZTF ones.
COPIES = {
    "ztf_supernovae": {"SNIa": 13000, "SNII": 6500, "SNIbc": 4000, "SNIIn": 2200,
                       "SLSN": 1000, "TDE": 200, "CV": 500},
    "osc_2010_2014": {"SNIa": 4000, "SNII": 3200, "SNIbc": 1000, "SNIIn": 1300, "SLSN": 200},
    "pantheon_ia": {"SNIa": 5000},
    "stripped_sne": {"SNIbc": 2200},
    "slsne": {"SLSN": 3400},
    "tde": {"TDE": 2600},
    "plasticc": {"SNIa": 1500, "SNII": 2000, "SNIbc": 1200, "SLSN": 300,
                 "TDE": 500, "AGN": 600, "STAR": 900, "FLARE": 400, "MICROLENS": 500},
    "mallorn": {"AGN": 1800},
    "sdss_quasars": {"AGN": 1200},
    "ogle_dwarf_novae": {"CV": 2400},
    "aavso_novae": {"CV": 600},
    "ztf_yso": {"YSO": 1000},
    "ztf_eclipsing": {"STAR": 300},
    "sdss_rrlyrae": {"STAR": 300},
    "simulated_stars": {"STAR": 1600},
    "steady_stars": {"NONE": 900},
}  # fmt: skip
_MORE = 1.6
# The prior: between equal classes and the mix of a magnitude-limited survey.
PRIOR = {
    "SNIa": 13,
    "SNII": 3,
    "SNIbc": 1.6,
    "SNIIn": 1.2,
    "SLSN": 1.1,
    "TDE": 0.6,
    "AGN": 0.7,
    "CV": 0.7,
    "STAR": 1.0,
    "YSO": 0.25,
    "FLARE": 0.12,
    "MICROLENS": 0.1,
    "NONE": 0.3,
}
BOOSTING = {"rounds": 220, "max_depth": 5, "learning_rate": 0.13, "min_child_weight": 4.0}
# These tell the survey's depth, cadence, bands or format, and little else.
_OF_THE_SURVEY = re.compile(
    r"redshift.*|distmod_err|mwebv|best_mag|.*_peak_mag|(detected|gap|points)_.*|.*_detected_rise"
    r"|snr_(total|max|median|spread|skew|kurtosis)|(joint|fit)_curvature|gp_deviance|period|walk_time"
)
_TRANSIENT = feature_set("transient")
INPUTS = Inputs(
    tuple(column for column in _TRANSIENT.describe(()) if not _OF_THE_SURVEY.fullmatch(column.name)),
    _TRANSIENT.name,
    photometry=Photometry("flux", DEFAULT_ZERO_POINT, difference=True),
    metadata=("redshift", "distmod", "mwebv"),
    revision=_TRANSIENT.revision,
    wavelength_range=OPTICAL,
)


def feature_table(curves: cs.LightCurves) -> pl.DataFrame:
    """The model's features, a row for each curve."""
    return pl.DataFrame(INPUTS.measure(curves, warn=False).values, INPUTS.names, orient="row")


def copies_of(name: str, label: str, total: int) -> tuple[cs.LightCurves, list[str]]:
    """About `total` copies of one class of one set, and the id of each one's parent."""
    curves, objects = load(name)
    random = np.random.default_rng(zlib.crc32(f"{name} {label}".encode()))
    members = random.permutation(np.flatnonzero(objects["label"].eq_missing(label)))
    counts = np.bincount(np.resize(members, total), minlength=len(curves))
    copies, parents = reobserved(curves, label, counts, random)
    return copies, objects["object_id"].gather(parents).to_list()


@functools.cache
def training_table() -> pl.DataFrame:
    """A row for each copy: its `label`, `set` and `parent`, the `event` that it shows, and its features."""
    parts = []
    for name, classes in COPIES.items():
        for label, total in classes.items():
            copies, parents = copies_of(name, label, round(_MORE * total))
            events = [recurring().get((name, parent), f"{name} {parent}") for parent in parents]
            about = pl.DataFrame({"label": label, "set": name, "parent": parents, "event": events})
            parts.append(about.hstack(feature_table(copies)))
    return pl.concat(parts).with_row_index("object_id").cast({"object_id": pl.Int64})


def finished(model: cs.Model, table: pl.DataFrame) -> cs.Model:
    """A model that was trained on this table, made to take light curves in any optical bands."""
    possible = np.ones_like(model.classifier.possible)
    possible[0] = np.isin(model.classes, [*GALACTIC, "NONE"])
    shares = np.array([PRIOR[name] for name in model.classes])
    sizes = dict(table.group_by("label").agg(pl.col("event").n_unique()).sort("label").rows())
    return replace(
        model,
        inputs=INPUTS,
        classifier=replace(model.classifier, possible=possible),
        prior="training",
        class_sizes=sizes,
        unfamiliar_above=0.995,
        uncertain_below=0.6,
        likelihoods=Likelihoods.of_prior(shares / shares.sum()),
        name="transients",
    )


def trained(table: pl.DataFrame) -> cs.Model:
    # Two folds are enough for the scores that the model records; the benchmark measures the real ones.
    fold = pl.Series([zlib.crc32(event.encode()) % 2 for event in table["event"]])
    labels = table.select("object_id", "label", "event", fold=fold)
    features = table.select("object_id", *INPUTS.names)
    model = cs.train(
        features, labels, model="ensemble", class_weights=PRIOR, boosting=BOOSTING, group="event"
    )
    return finished(model, table)


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    model, path = trained(training_table()), BUILT_IN["variables"].with_stem("transients")
    model.save(path)
    print(f"Wrote {path.stat().st_size / 1e6:.2f} MB to {path}. On held-out copies: {model.scores}")


if __name__ == "__main__":
    main()
