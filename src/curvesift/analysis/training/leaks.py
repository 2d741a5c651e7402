"""Honest scores: repeated objects share a fold, and labels that the observing gives away are named."""

import numpy as np
import polars as pl

from curvesift._utils.logs import log
from curvesift._utils.text import count_of
from curvesift.curves import LightCurves
from curvesift.distance._core.sample import stratified_folds
from curvesift.errors import InputError, option
from curvesift.io.assemble.crossmatch import near_pairs
from curvesift.models.feature_matrix import USABLE, FeatureMatrix
from curvesift.models.inputs import Source

# With fewer different rows than this, equal rows are a few categories and not repeats.
_FEWEST_DISTINCT = 20
# So many objects at one position have a placeholder for it.
_MOST_AT_A_POSITION = 50
_FEWEST_TO_TEST = 50
# The share of the way from chance to perfect, in mean recall, that is worth a warning.
_TELLING = 0.35


def column_of(source: Source, name: str) -> pl.Series | None:
    return (
        source.metadata.get(name)
        if isinstance(source, LightCurves)
        else source.get_column(name, default=None)
    )


def groups_of(source: Source, measured: FeatureMatrix, given: pl.Series | None) -> np.ndarray:
    """A number for each object, shared by those of equal features, of one position or of one given group."""
    rows = np.ascontiguousarray(np.nan_to_num(measured.values, nan=np.inf) + 0.0)
    first, alike = np.unique(
        rows.view(f"V{rows.strides[0]}").ravel(), return_index=True, return_inverse=True
    )[1:]
    repeats = np.flatnonzero((first[alike] != np.arange(len(rows))) & (measured.status == USABLE))
    links = {
        "the same features as": np.c_[repeats, first[alike[repeats]]]
        if len(first) >= _FEWEST_DISTINCT
        else [],
        "the same position as": _at_one_position(source),
    }
    for how, pairs in links.items():
        if len(pairs):
            log.warning(
                f"Found {count_of(len(set(np.max(pairs, axis=1))), 'object')} with {how} another. Each"
                " shares that one's fold."
            )
    if given is not None:
        named = np.flatnonzero(given.is_not_null().to_numpy())
        first, alike = np.unique(given.gather(named).to_numpy(), return_index=True, return_inverse=True)[1:]
        links["given"] = np.c_[named, named[first[alike]]]
    pairs = np.concatenate([np.reshape(pairs, (-1, 2)) for pairs in links.values()]).astype(np.int64)
    if not len(pairs):
        return np.arange(len(rows))
    from scipy.sparse import coo_array, csgraph

    return csgraph.connected_components(coo_array((np.ones(len(pairs)), pairs.T), (len(rows),) * 2), False)[1]


def _at_one_position(source: Source) -> np.ndarray:
    ra, dec = (column_of(source, name) for name in ("ra", "dec"))
    if ra is None or dec is None or not (ra.dtype.is_float() and dec.dtype.is_float()):
        return np.empty((0, 2))
    places = np.c_[ra.to_numpy(), dec.to_numpy()]
    _, alike, counts = np.unique(np.nan_to_num(places), axis=0, return_inverse=True, return_counts=True)
    known = np.flatnonzero(np.isfinite(places).all(axis=1) & (counts[alike] <= _MOST_AT_A_POSITION))
    return known[near_pairs(*places[known].T)]


def folds_of(codes: np.ndarray, groups: np.ndarray, given: np.ndarray | None, count: int) -> np.ndarray:
    """The given folds, or stratified ones, with every group whole."""
    if given is None:
        folds = stratified_folds(codes, count, groups)
    else:
        folds = given[np.unique(groups, return_index=True)[1][groups]]
        if moved := int((folds != given).sum()):
            log.warning(
                f"Moved {count_of(moved, 'object')} to another fold than the labels give, to join its group."
            )
    if not np.ptp(folds):
        raise InputError(
            f"the objects are all of one group, so none can be held out: check {option('group')}"
        )
    return np.unique(folds, return_inverse=True)[1]


def warn_of_shortcuts(curves: LightCurves, codes: np.ndarray, folds: np.ndarray) -> None:
    """Say so if how the objects were observed predicts their labels: another survey would differ."""
    if len(curves) < _FEWEST_TO_TEST:
        return
    owners, sizes = curves.point_objects(), curves.sizes
    first, last = np.full(len(curves), np.inf), np.full(len(curves), -np.inf)
    np.minimum.at(first, owners, curves.time)
    np.maximum.at(last, owners, curves.time)
    brightness = np.bincount(owners, curves.value, len(curves)) / np.maximum(sizes, 1)
    chance = 1 / (codes.max() + 1)
    for name, values in {
        "number of points": sizes,
        "baseline": last - first,
        "brightness": brightness,
    }.items():
        if (recall := _mean_recall(values, codes, folds)) > chance + max(
            _TELLING * (1 - chance), 3 / len(codes) ** 0.5 / 2
        ):
            log.warning(
                f"The {name} alone predicts the labels, with a mean recall of {recall:.2f} where chance gives"
                f" {chance:.2f}. If the objects to classify differ in it, these scores will flatter the"
                " model."
            )


def _mean_recall(values: np.ndarray, codes: np.ndarray, folds: np.ndarray) -> float:
    """Out of fold, of giving each quantile of the values the class that has most of its members there."""
    edges = np.quantile(
        np.nan_to_num(values, neginf=0), np.linspace(0, 1, min(int(len(codes) ** 0.5), 30))[1:-1]
    )
    bins, sizes = np.searchsorted(edges, values), np.bincount(codes)
    counts = np.zeros((folds.max() + 1, len(edges) + 1, len(sizes)))
    np.add.at(counts, (folds, bins, codes), 1)
    guesses = ((counts.sum(axis=0) - counts) / sizes).argmax(axis=2)[folds, bins]
    return float(np.mean(np.bincount(codes, guesses == codes) / sizes))
