"""The study of Chaini et al. (2024) on any labelled objects."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from curvesift._utils.logs import log
from curvesift.analysis import preparation
from curvesift.analysis.preparation import Table
from curvesift.analysis.study.hierarchy import read_hierarchy
from curvesift.analysis.study.procedure import (
    Procedure,
    run_study,
)
from curvesift.analysis.study.result import Study
from curvesift.analysis.training.dataset import Dataset, labelled, with_labels
from curvesift.distance.base import check_count
from curvesift.distance.formulas import METRICS, PAPER_METRICS
from curvesift.distance.metrics import checked_metric, metric_name
from curvesift.errors import InputError, option
from curvesift.features.base import FeatureSettings
from curvesift.io.columns.ids import match
from curvesift.io.labels import Labels, read_labels
from curvesift.io.options import Readable, TableLike
from curvesift.io.read import read_input
from curvesift.models.inputs import ids_of

_SMALLEST_CLASS = 15


def study(
    source: Readable,
    labels: Labels,
    *,
    features: str | None = None,
    classes: Sequence[str | int] = (),
    against_rest: str | int | None = None,
    candidates: Sequence[str] = (),
    drop_bands: Sequence[str] = (),
    metrics: Sequence[str] = PAPER_METRICS,
    balance: bool = True,
    drop_outliers: bool = True,
    max_correlation: float = 0.9,
    max_features: int = 40,
    holdout: Readable | None = None,
    holdout_labels: Labels | None = None,
    shares: Mapping[str, float] | Mapping[int, float] | None = None,
    hierarchy: TableLike | None = None,
    seed: int = 0,
    min_period: float | None = None,
    max_period: float | None = None,
    use: Sequence[str] = (),
) -> Study:
    """Prepare the objects, select features for every metric, and compare the metrics with forests.

    Outlier removal, pruning and selection are repeated inside each training fold, so the scores come from
    objects that took no part in them. The paper's own measure is given beside them, as `optimistic_f1`.

    Parameters
    ----------
    source, labels, features, min_period, max_period, use
        As in `curvesift.evaluate`. The labels' `fold` column is used if there is one.
    classes
        Study only these classes.
    against_rest
        Study this class against all the others together.
    candidates
        The features to select from. They are taken as they are, without dropping or pruning.
    drop_bands
        Drop the features of these bands, as the paper drops g.
    metrics
        The paper's 18 by default; "all" means all 45.
    balance
        Cut every class to the size of the smallest.
    drop_outliers
        Drop the training objects that lie far from the rest of their class.
    max_correlation
        Of features with a larger |r|, only the first is kept.
    max_features
        The longest selection path.
    holdout, holdout_labels
        Other objects to score the final models on. Their labels are looked for in `labels` by default.
    shares
        How common each class is in use, as counts or fractions. Scores are then also given for that mix.
    hierarchy
        A dict of class or group to parent, or a table of `class` and `parent`, for the report to draw.
    seed
        For balancing, shuffling and the forests.
    """
    check_count("max_features", max_features)
    check_count("seed", seed, 0)
    if not 0 < max_correlation <= 1:
        raise InputError(f"max_correlation is {max_correlation}: give a number above 0 and up to 1")
    if holdout is None and holdout_labels is not None:
        raise InputError(f"there are held-out labels but no held-out objects: give {option('holdout')} too")
    names = _metric_names(metrics)
    parents = None if hierarchy is None else read_hierarchy(hierarchy)
    task = ([str(name) for name in _listed(classes)], None if against_rest is None else str(against_rest))

    data = labelled(source, labels, features, FeatureSettings(min_period, max_period, use))
    examples = data.examples
    table = Table.of(examples.measured.values, np.array(examples.classes)[examples.codes], data.inputs.names)
    table = _scorable(preparation.choose_task(table, *task), _listed(candidates), _listed(drop_bands))
    table = preparation.balance(table, seed) if balance else table
    if len(np.unique(data.folds[table.rows])) < 2:
        raise InputError("the objects to study are all in one fold: remove the labels' fold column")

    correlation = None if len(candidates) else max_correlation
    procedure = Procedure(
        tuple(table.members()), names, drop_outliers, balance, correlation, max_features, seed
    )
    mix = None if shares is None else _shares(shares, procedure.classes)
    hidden = None
    if holdout is not None:
        hidden = _holdout(data, table, holdout, labels if holdout_labels is None else holdout_labels, task)
    return replace(run_study(data, table, procedure, hidden, mix), hierarchy=parents)


def _listed(values: Sequence[Any]) -> list[Any]:
    return [values] if isinstance(values, str) else list(values)


def _metric_names(metrics: Sequence[str]) -> list[str]:
    given = METRICS if "all" in _listed(metrics) else _listed(metrics)
    if not given or not all(isinstance(metric, str) for metric in given):
        raise InputError("the study takes one or more metrics by name: for a function, use ForwardSelector")
    return list(dict.fromkeys(metric_name(checked_metric(metric)) for metric in given))


def _scorable(table: Table, candidates: Sequence[str], drop_bands: Sequence[str]) -> Table:
    """The steps that look only at names, gaps and class sizes, and so may come before the folds."""
    for band in drop_bands:
        table = preparation.drop_band(table, band)
    if candidates:
        table = preparation.choose_features(table, candidates)
    else:
        # A class too small to study should not cost the others their features.
        table = preparation.drop_small_classes(table, _SMALLEST_CLASS)
        _check_classes(table)
        table = preparation.drop_sparse_features(preparation.drop_flags_and_counts(table))
    table = preparation.drop_small_classes(preparation.drop_failed(table), _SMALLEST_CLASS)
    _check_classes(table)
    return table


def _check_classes(table: Table) -> None:
    if len(table.members()) < 2:
        raise InputError(
            f"fewer than two classes have {_SMALLEST_CLASS} objects with every feature:"
            " give more objects, or name candidates that are seldom missing"
        )


def _shares(shares: Mapping[str, float] | Mapping[int, float], classes: tuple[str, ...]) -> np.ndarray:
    named = {str(name): share for name, share in shares.items()}
    if set(named) != set(classes) or not all(0 < share < np.inf for share in named.values()):
        raise InputError(f"give a positive share for each of the classes {', '.join(classes)}, and no others")
    return np.array([named[name] for name in classes]) / sum(named.values())


def _holdout(
    data: Dataset, table: Table, source: Readable, labels: Labels, task: tuple[list[str], str | None]
) -> Table:
    """The held-out objects of the study's classes, less any that are also in its table."""
    source, found = with_labels(read_input(source), read_labels(labels))
    columns = [data.inputs.names.index(name) for name in table.names]
    inputs = replace(data.inputs, columns=tuple(data.inputs.columns[at] for at in columns))
    hidden = Table.of(inputs.measure(source).values, found["label"].to_list(), table.names)
    # Two tables may number their objects alike, so an id alone does not make an object the same.
    twins = match(ids_of(source), data.ids.gather(table.rows))
    repeated = (twins >= 0) & (table.values[twins] == hidden.values).all(axis=1)
    hidden = preparation.as_task(hidden.keep_objects(~repeated, "also in the study"), *task)
    hidden = hidden.keep_objects(np.isin(hidden.labels, table.labels), "classes not studied")
    for removal in hidden.removals:
        if removal.objects:
            log.warning(f"Left out of the held-out set, {removal}.")
    if not len(hidden.rows):
        raise InputError("the held-out set has no new object of the study's classes: give other objects")
    return hidden
