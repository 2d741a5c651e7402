"""The rows that a fit sees: the labelled objects, their augmented copies, and some with the host hidden."""

from dataclasses import replace

import numpy as np

from curvesift._utils.logs import log
from curvesift._utils.text import count_of
from curvesift.analysis.augmentation import augment
from curvesift.analysis.training.dataset import Dataset
from curvesift.curves import LightCurves
from curvesift.errors import InputError, option
from curvesift.features.cosmology import without_hosts
from curvesift.features.extract import feature_set
from curvesift.models.feature_matrix import FeatureMatrix

MOST_COPIES = 100
# By default a small training set gets many copies of each object and a large one few, to bound the work.
_MILD_COPIES_IN_ALL, _LIKE_COPIES_IN_ALL, _USUAL_COPIES = 16_000, 36_000, 6
# With few labels, each star is also seen with only some of its points.
_THINNED_COPIES, _THINNED_SHARES = 3, (0.4, 0.85)
_HOST_HIDDEN_EVERY = 5
_EARLY_SHARE = 0.25
# With fewer of the copies than this, the model would not be one for the target survey.
_LEAST_MADE = 0.2


def with_copies(
    data: Dataset, like: LightCurves | None, copies: int | None, trees: bool, few: bool = False
) -> Dataset:
    """Add rows to `data.training`. Without `like` only `trees` learn from them, so others get none.

    Each object's first row is the one most like the objects to come: a copy if there is `like`.
    """
    if copies is not None and not (0 if like is None else 1) <= copies <= MOST_COPIES:
        raise InputError(
            f"{option('copies', copies)}: give 1 to {MOST_COPIES}, or 0 without {option('like')}"
        )
    source, examples, name = data.source, data.examples, data.inputs.feature_set
    if name is None or not isinstance(source, LightCurves):
        if like is not None or copies:
            raise InputError(
                f"{option('like')} and {option('copies')} need light curves to train on, not a table of"
                " features"
            )
        return data
    if like is None and not trees:
        if copies:
            raise InputError(f"{option('copies')} has no effect on this kind of model: leave it out")
        return data

    mean = _usual_copies(len(source), name, like) if copies is None else copies
    parts = [(source, examples.parents, examples.measured)]
    if few and name == "variable" and like is None and copies is None:
        parents = np.tile(examples.parents, _THINNED_COPIES)
        thinned = _thinned(source.take(parents))
        parts.append((thinned, parents, data.inputs.measure(thinned, warn=False)))
    if mean:
        counts = _shared_out(mean, examples.codes)
        made = augment(source, counts, like=like, early=_EARLY_SHARE if trees and name == "transient" else 0)
        if like is not None and len(made.parents) < _LEAST_MADE * counts.sum():
            raise InputError(
                f"only {len(made.parents):,} of {counts.sum():,} copies would be detected in the survey of"
                f" {option('like')}: check its zero point and bands, or leave it out"
            )
        log.info(f"Training also on {len(made.parents):,} augmented copies, each in its parent's fold.")
        if like is not None and (lost := len(source) - len(np.unique(made.parents))):
            log.info(
                f"No copy of {count_of(lost, 'object')} was bright enough to detect in the target survey."
            )
        if len(made.parents):
            parts.insert(
                like is None, (made.curves, made.parents, data.inputs.measure(made.curves, warn=False))
            )
    if trees and "redshift" in data.inputs.metadata and "redshift" in feature_set(name).metadata:
        # Trees that never met an unknown redshift would take it for a galactic one.
        for curves, parents, _ in parts.copy():
            chosen = np.argsort(examples.codes[parents], kind="stable")[::_HOST_HIDDEN_EVERY]
            hidden = without_hosts(curves.take(chosen))
            parts.append((hidden, parents[chosen], data.inputs.measure(hidden, warn=False)))

    parents = np.concatenate([part[1] for part in parts])
    measured = FeatureMatrix.joined([part[2] for part in parts])
    training = replace(examples, measured=measured, codes=examples.codes[parents], parents=parents)
    return replace(data, training=training)


def _thinned(curves: LightCurves) -> LightCurves:
    random = np.random.default_rng(0)
    shares = random.uniform(*_THINNED_SHARES, len(curves))
    return curves.keep_points(random.random(len(curves.time)) < np.repeat(shares, curves.sizes))


def _usual_copies(objects: int, name: str, like: LightCurves | None) -> float:
    if like is not None:
        return min(max(_LIKE_COPIES_IN_ALL / objects, 1), 2 * _USUAL_COPIES)
    return min(_MILD_COPIES_IN_ALL / objects, _USUAL_COPIES) if name == "transient" else 0


def _shared_out(mean: float, codes: np.ndarray) -> np.ndarray:
    """Copies of each object, about `mean` on average. Rare classes get more, by the root of their rarity."""
    shares = np.bincount(codes)[codes] ** -0.5
    counts = np.rint(np.minimum(mean * shares / shares.mean(), 6 * max(mean, 1))).astype(np.int64)
    return np.maximum(counts, mean >= 1)
