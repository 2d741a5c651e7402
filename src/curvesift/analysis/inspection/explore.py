"""A first look at a survey or a table of features, before any model."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from curvesift._utils.html_repr import Displayed
from curvesift._utils.text import count_of
from curvesift.analysis.inspection.single_object import View, view_of
from curvesift.analysis.inspection.summaries import Correlations, Histogram, correlations, histogram
from curvesift.analysis.training.dataset import in_class_order
from curvesift.curves import LightCurves
from curvesift.errors import InputError
from curvesift.features.base import Feature
from curvesift.io.columns.ids import gather, match
from curvesift.io.columns.names import LABELS, key
from curvesift.io.labels import Labels, read_labels
from curvesift.io.options import Readable
from curvesift.io.read import read_input
from curvesift.models.inputs import Inputs, Source, ids_of

NO_LABEL = "(no label)"

_MOST_SAMPLES, _SAMPLES_A_CLASS, _FEWEST_SAMPLES = 52, 2, 12
_MOST_CORRELATED, _MOST_ROWS, _MOST_VALUES = 150, 50_000, 2_000_000
_SEPARATING_FEATURES = 6
# Even in the logit, so that both tails are drawn as finely as the middle.
_ECDF_SHARES = np.r_[0, 1 / (1 + np.exp(-np.linspace(-9, 9, 601))), 1]


@dataclass(frozen=True)
class Sampling:
    """How a survey observed.

    Attributes
    ----------
    points, duration, cadence
        Of each object with any: its points, the days from first to last, and the mean days between points.
    bands
        `band`, `points` and `objects`.
    ecdf
        `band`, `value`, and the `share` of that band's points at or below it.
    samples
        Objects drawn at random, each with its class.
    """

    points: Histogram
    duration: Histogram
    cadence: Histogram
    bands: pl.DataFrame
    ecdf: pl.DataFrame
    samples: tuple[tuple[str, View], ...]


@dataclass(frozen=True, repr=False)
class Exploration(Displayed):
    """What `curvesift.explore` finds.

    Attributes
    ----------
    classes
        Objects in each class, and under "(no label)" the rest. Empty without labels.
    unmatched
        Labels that name no object.
    missing
        The share of objects that lack each metadata column, or each feature of a table.
    correlations
        Between the ranks of those columns; None if fewer than two vary.
    sampling
        For light curves.
    separating
        For a labelled table: the features that part the classes best, with each class's percentiles.
    """

    source: Source
    classes: Mapping[str, int]
    unmatched: int
    missing: Mapping[str, float]
    correlations: Correlations | None
    sampling: Sampling | None
    separating: Mapping[Feature, pl.DataFrame]

    def __repr__(self) -> str:
        classes = len(set(self.classes) - {NO_LABEL})
        return f"<Exploration: {count_of(len(self.source), 'object')}, {count_of(classes, 'class')}>"


def explore(source: Readable, labels: Labels | None = None) -> Exploration:
    """Describe light curves or a table of features. `curvesift.write_report` draws the result.

    Parameters
    ----------
    source
        `LightCurves`, a table of features, or anything that `curvesift.read` takes.
    labels : optional
        A path or frame with ids and classes, or a dict of id to class.
    """
    source = read_input(source)
    members, unmatched = ({}, 0) if labels is None else _members(ids_of(source), read_labels(labels))
    sampling, separating = None, {}
    if isinstance(source, LightCurves):
        columns = {name: column for name, column in source.metadata.items() if key(name) not in LABELS}
        sampling = _sampling(source, members or {"": np.arange(len(source))})
    else:
        features = Inputs.of_table(source, ()).columns
        columns = {feature.name: source[feature.name] for feature in features}
        separating = _separating(source, features, members)
    columns = {name: _as_numbers(column) for name, column in columns.items()}
    return Exploration(
        source,
        {name: len(rows) for name, rows in members.items()},
        unmatched,
        {name: column.null_count() / max(len(source), 1) for name, column in columns.items()},
        _rank_correlations(columns),
        sampling,
        separating,
    )


def _members(ids: pl.Series, labels: pl.DataFrame) -> tuple[dict[str, np.ndarray], int]:
    rows = match(ids, labels["object_id"])
    groups = gather(labels["label"], rows).to_frame().with_row_index().group_by("label").agg("index")
    found = {name: np.array(positions) for name, positions in groups.iter_rows()}
    members = {name: found[name] for name in in_class_order(set(found) - {None})}
    unlabelled = {NO_LABEL: found[None]} if None in found else {}
    return members | unlabelled, len(labels) - int(np.count_nonzero(rows >= 0))


def _sampling(curves: LightCurves, members: Mapping[str, np.ndarray]) -> Sampling:
    if not len(curves.time):
        raise InputError("these objects have no points: give curves that do")
    counts = curves.counts
    seen = curves.sizes > 0
    points, starts = curves.sizes[seen], curves.object_offsets[:-1][seen]
    duration = np.maximum.reduceat(curves.time, starts) - np.minimum.reduceat(curves.time, starts)
    bands = {"band": curves.bands, "points": counts.sum(axis=0), "objects": (counts > 0).sum(axis=0)}
    return Sampling(
        histogram(points),
        histogram(duration),
        histogram(duration[points > 1] / (points[points > 1] - 1)),
        pl.DataFrame(bands),
        _ecdf(curves),
        _samples(curves, {name: rows[seen[rows]] for name, rows in members.items()}),
    )


def _ecdf(curves: LightCurves) -> pl.DataFrame:
    rows = np.arange(0, len(curves.time), 1 + len(curves.time) // _MOST_VALUES)
    codes = (np.searchsorted(curves.offsets, rows, side="right") - 1) % len(curves.bands)
    parts = []
    for code in np.unique(codes):
        values = np.sort(curves.value[rows[codes == code]])
        steps = np.unique(values[(_ECDF_SHARES * (len(values) - 1)).astype(np.int64)])
        shares = np.searchsorted(values, steps, side="right") / len(values)
        parts.append(pl.DataFrame({"band": curves.bands[code], "value": steps, "share": shares}))
    return pl.concat(parts)


def _samples(curves: LightCurves, members: Mapping[str, np.ndarray]) -> tuple[tuple[str, View], ...]:
    """A few of each class; of the largest classes only, if there are very many."""
    largest = set(sorted(members, key=lambda name: -len(members[name]))[:_MOST_SAMPLES])
    each = min(max(_SAMPLES_A_CLASS, _FEWEST_SAMPLES // len(largest)), _MOST_SAMPLES // len(largest))
    random = np.random.default_rng(0)
    return tuple(
        (name, view_of(curves.take([position])))
        for name, rows in members.items()
        if name in largest
        for position in random.permutation(rows)[:each]
    )


def _as_numbers(column: pl.Series) -> pl.Series:
    """Floats, with null for all that is not finite. Text stays as it is."""
    if not (column.dtype.is_numeric() or column.dtype == pl.Boolean):
        return column
    values = column.cast(pl.Float64).to_numpy()
    return pl.Series(column.name, np.where(np.isfinite(values), values, np.nan), nan_to_null=True)


def _ranks(column: pl.Series) -> np.ndarray:
    """From −½ to ½, with NaN where a value is missing."""
    return (column.rank().to_numpy() - 0.5) / max(column.count(), 1) - 0.5


def _rank_correlations(columns: Mapping[str, pl.Series]) -> Correlations | None:
    varying = [name for name, c in columns.items() if c.dtype == pl.Float64 and c.min() != c.max()]
    names = tuple(varying[:_MOST_CORRELATED])
    if len(names) < 2:
        return None
    step = 1 + len(columns[names[0]]) // _MOST_ROWS
    ranks = np.column_stack([_ranks(columns[name].gather_every(step)) for name in names])
    return Correlations(names, correlations(ranks))


def _separating(
    table: pl.DataFrame, features: tuple[Feature, ...], members: Mapping[str, np.ndarray]
) -> dict[Feature, pl.DataFrame]:
    """The features whose classes' mean ranks differ most."""
    members = {name: rows for name, rows in members.items() if name != NO_LABEL}
    if len(members) < 2:
        return {}

    def separation(feature: Feature) -> float:
        ranks = np.nan_to_num(_ranks(_as_numbers(table[feature.name])))
        return float(np.var([ranks[rows].mean() for rows in members.values()]))

    def percentiles(feature: Feature) -> pl.DataFrame:
        column = _as_numbers(table[feature.name])
        parts = [column.gather(rows) for rows in members.values()]
        found = {f"p{q}": [part.quantile(q / 100, "linear") for part in parts] for q in (5, 25, 50, 75, 95)}
        return pl.DataFrame({"class": list(members), **found}).cast(dict.fromkeys(found, pl.Float64))

    best = sorted(features, key=separation, reverse=True)[:_SEPARATING_FEATURES]
    return {feature: percentiles(feature) for feature in best}
