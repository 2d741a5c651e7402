"""Forward selection of features with the one-sigma rule (the paper's section 5.4)."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from curvesift.distance.centroid.subset_cv import Fold
from curvesift.distance.formulas import ORDERED_METRICS
from curvesift.distance.metrics import Metric

Feature = TypeVar("Feature", bound=Hashable)


@dataclass(frozen=True)
class SelectionPath:
    """Columns in the `order` they were added, and the `scores` (steps, folds) after each."""

    order: np.ndarray
    scores: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        return self.scores.mean(axis=1)

    @property
    def std(self) -> np.ndarray:
        return self.scores.std(axis=1)

    @property
    def count(self) -> int:
        """The fewest features whose score is within one standard deviation of the best."""
        best = self.mean.argmax()
        return int(np.argmax(self.mean >= self.mean[best] - self.std[best])) + 1

    @property
    def selected(self) -> np.ndarray:
        """The chosen columns, in the table's order."""
        return np.sort(self.order[: self.count])

    @property
    def score(self) -> float:
        """The chosen columns' score on the folds that chose them, which is optimistic."""
        return float(self.mean[self.count - 1])


def walk_forward(score: Callable[[np.ndarray], np.ndarray], width: int, steps: int | None) -> SelectionPath:
    """Add the best column at each step. `score` maps (subsets, columns) to (subsets, folds)."""
    order: list[int] = []
    left, history = list(range(width)), []
    while left and len(order) != steps:
        subsets = np.empty((len(left), len(order) + 1), dtype=np.int64)
        subsets[:, :-1], subsets[:, -1] = order, left
        scores = score(subsets)
        best = int(np.nan_to_num(scores.mean(axis=1), nan=-np.inf).argmax())
        order.append(left.pop(best))
        history.append(scores[best])
    return SelectionPath(np.array(order), np.array(history))


def select_for_metric(folds: list[Fold], metric: Metric, steps: int | None) -> SelectionPath:
    """The path of the paper's classifier, by macro-F1."""
    ordered = callable(metric) or metric in ORDERED_METRICS

    def score(subsets: np.ndarray) -> np.ndarray:
        # With the candidate last, the columns already chosen are walked once for all candidates.
        subsets = np.sort(subsets, axis=1) if ordered else subsets
        return np.column_stack([fold.f1(metric, subsets) for fold in folds])

    return walk_forward(score, folds[0].centres.shape[1], steps)


def common_features(selections: Iterable[Iterable[Feature]], least: int = 3) -> dict[Feature, int]:
    """The features that `least` or more selections share, with their counts, the commonest first."""
    counts = Counter(feature for selection in selections for feature in selection)
    return {feature: count for feature, count in counts.most_common() if count >= least}
