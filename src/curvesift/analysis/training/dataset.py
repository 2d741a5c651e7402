"""Joining labels to objects, and measuring the objects that have one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from curvesift._utils.logs import log
from curvesift._utils.text import count_of, listed
from curvesift.analysis.training.leaks import column_of, folds_of, groups_of, warn_of_shortcuts
from curvesift.curves import LightCurves
from curvesift.errors import InputError, option
from curvesift.features.base import FeatureSettings
from curvesift.features.extract import default_set
from curvesift.io.assemble.crossmatch import match_stars
from curvesift.io.columns.ids import match
from curvesift.io.labels import Labels, paired_by_row, read_labels
from curvesift.io.options import Readable
from curvesift.io.read import read_input
from curvesift.models.feature_matrix import USABLE, TrainingRows
from curvesift.models.inputs import Inputs, Source, ids_of, rows_of

_FOLDS = 5
_MOST_FOLDS = 100
_MOST_CLASSES = 500


@dataclass(frozen=True)
class Dataset:
    """The labelled objects, measured. `folds` has the fold of each.

    `examples` has a row for each object. `training` has any copies too; its `parents` index the objects.
    """

    source: Source
    inputs: Inputs
    examples: TrainingRows
    folds: np.ndarray
    training: TrainingRows

    @property
    def ids(self) -> pl.Series:
        return ids_of(self.source)


def labelled(
    source: Readable,
    labels: Labels,
    features: str | None,
    settings: FeatureSettings,
    group: str | None = None,
) -> Dataset:
    """Measure the objects that have a label, counting those on either side that find no match."""
    source, labels = paired_by_row(source, labels)
    source, table = with_labels(read_input(source), read_labels(labels, keep=group))
    given = None if group is None else table.get_column(group, default=column_of(source, group))
    if group is not None and given is None:
        raise InputError(
            f"neither the labels nor the objects have a column {group!r}: check {option('group')}"
        )
    classes, codes = _encoded(table["label"].to_list())
    if isinstance(source, LightCurves):
        inputs = Inputs.of_curves(source, features or default_set(source), settings)
    elif features or settings.min_period or settings.max_period:
        raise InputError(
            f"the input is already a table of features: leave out {option('features')} and the period range"
        )
    else:
        inputs = Inputs.of_table(_without_answers(source, table["label"], group), settings.use)
    measured = inputs.measure(source)
    for reason, count in zip(
        *np.unique(measured.status[measured.status != USABLE], return_counts=True), strict=True
    ):
        log.warning(f"Not trained on, and scored as wrong: {count_of(count, 'object')} with {reason}.")
    groups = groups_of(source, measured, given)
    examples = TrainingRows(measured, codes, np.arange(len(codes)), classes, inputs.columns, groups)
    folds = folds_of(codes, groups, _given_folds(table["fold"]) if "fold" in table.columns else None, _FOLDS)
    if isinstance(source, LightCurves):
        warn_of_shortcuts(source, codes, folds)
    if lone := [name for code, name in enumerate(classes) if np.ptp(folds[codes == code]) == 0]:
        log.warning(
            f"Too rare to cross-validate, with every member in one fold: {listed(lone)}. That lowers macro_f1"
            " and mean_recall, and swamps log_loss. Merge or leave out such classes."
        )
    return Dataset(source, inputs, examples, folds, examples)


def with_labels(source: Source, labels: pl.DataFrame) -> tuple[Source, pl.DataFrame]:
    """The objects that have a label, and their rows of `labels`, both in the order of the ids."""
    ids = ids_of(source)
    wanted = labels["object_id"]
    rows = match_stars(source, wanted) if isinstance(source, LightCurves) else match(ids, wanted)
    found = np.flatnonzero(rows >= 0)
    if not len(found):
        raise InputError(
            f"no label matches an object: the labels have ids like {str(labels['object_id'][0])!r},"
            f" and the objects like {str(ids[0])!r}"
        )
    if len(spare := np.setdiff1d(np.arange(len(labels)), rows)):
        example = str(wanted[int(spare[0])])
        log.warning(f"{len(spare):,} of {len(labels):,} labels match no object, such as that of {example!r}.")
    if unlabelled := len(ids) - len(found):
        log.warning(f"{unlabelled:,} of {len(ids):,} objects have no label and are left out.")
    # A fixed order makes the folds and the fit the same however the rows were arranged.
    found = found[np.argsort(ids.gather(found).to_numpy(), kind="stable")]
    return rows_of(source, found), pl.DataFrame([column.gather(rows[found]) for column in labels])


def in_class_order(names: Iterable[str]) -> list[str]:
    """Numbers by value, then the rest by name."""
    return sorted(names, key=lambda name: (int(name) if name.isdecimal() else np.inf, name))


def _encoded(labels: Sequence[str]) -> tuple[tuple[str, ...], np.ndarray]:
    classes = in_class_order(set(labels))
    if not 2 <= len(classes) <= _MOST_CLASSES:
        raise InputError(
            f"the labelled objects have {count_of(len(classes), 'class')}, and 2 to {_MOST_CLASSES} are"
            " needed: check the column of labels"
        )
    code = {name: at for at, name in enumerate(classes)}
    return tuple(classes), np.array([code[name] for name in labels])


def _without_answers(table: pl.DataFrame, labels: pl.Series, group: str | None) -> pl.DataFrame:
    """Drop the groups, and any column that is the labels themselves, whatever it is called."""
    return pl.DataFrame(
        [
            c
            for c in table
            if c.name == "object_id"
            or not (c.name == group or c.cast(pl.String, strict=False).equals(labels))
        ]
    )


def _given_folds(column: pl.Series) -> np.ndarray:
    if missing := column.null_count():
        raise InputError(
            f"the fold is empty for {count_of(missing, 'label')}: fill that column, or remove it"
        )
    names, folds = np.unique(column.to_numpy(), return_inverse=True)
    if not 2 <= len(names) <= _MOST_FOLDS:
        raise InputError(
            f"the fold column has {count_of(len(names), 'value')}: give 2 to {_MOST_FOLDS}, or remove it"
        )
    return folds
