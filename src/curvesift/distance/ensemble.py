"""The metric chosen by the quantile of a feature, as the paper's section 6.5 proposes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from curvesift.distance._core.sample import Sample
from curvesift.distance.base import DistanceClassifier, check_count
from curvesift.distance.centroid.estimator import DistanceMetricClassifier
from curvesift.distance.centroid.subset_cv import fit_folds
from curvesift.distance.diagnostics import quantile_edges, quantile_of
from curvesift.distance.explanation import Explanation
from curvesift.distance.formulas import PAPER_METRICS
from curvesift.distance.metrics import NO_CLASS, Metric, checked_metric
from curvesift.errors import InputError


class EnsembleDistanceClassifier(DistanceClassifier):
    """Classify each row with the metric that did best, on held-out rows, in its quantile of one feature.

    The quantiles' edges are fixed by `fit`, so a row's class does not depend on the rows around it.

    Parameters
    ----------
    feature : int or str, optional
        The column to cut into quantiles. By default, the one whose quantiles gain most from choosing.
    n_quantiles : int, default=4
    metrics : sequence or dict, optional
        The metrics to choose from; the paper's 18 by default. A dict gives each its own columns, such as
        those that forward selection chose for it.
    scale, central_stat, dispersion_stat
        As in `DistanceMetricClassifier`.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
    feature_ : int
    edges_ : ndarray of shape (n_quantiles − 1,)
    metrics_ : list
        The metric of each quantile.
    fallback_metric_ : str or callable
        The best over all rows, which serves rows that lack the feature.
    accuracy_ : dict
        Each metric's held-out accuracy in each quantile.
    estimators_ : dict
        The fitted classifier of each metric in use.
    """

    def __init__(
        self,
        feature: int | str | None = None,
        n_quantiles: int = 4,
        metrics: Sequence[Metric] | Mapping[Metric, Sequence[int | str]] | None = None,
        scale: bool = True,
        central_stat: str = "median",
        dispersion_stat: str = "std",
    ) -> None:
        self.feature = feature
        self.n_quantiles = n_quantiles
        self.metrics = metrics
        self.scale = scale
        self.central_stat = central_stat
        self.dispersion_stat = dispersion_stat

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose the metrics by 5-fold cross-validation, then fit them to all rows."""
        check_count("n_quantiles", self.n_quantiles)
        sample = self._training_sample(X, y)
        columns, distinct = self._columns_by_metric(), sample.shuffled()
        metrics, right = list(columns), self._held_out_hits(distinct, columns)
        # Best first, so that a tie within a quantile goes to the better metric overall.
        order = np.argsort(-right.sum(axis=1), kind="stable")
        metrics, right = [metrics[i] for i in order], right[order]

        def tally(feature: int, weights: np.ndarray) -> np.ndarray:
            edges = quantile_edges(sample.X[:, feature], self.n_quantiles)
            groups = quantile_of(distinct.X[:, feature], edges)
            return weights @ (groups[:, None] == np.arange(self.n_quantiles))

        def gain(feature: int) -> float:
            hits = tally(feature, right)
            return (hits.max(axis=0) - hits[0]).sum()

        every = range(self.n_features_in_)
        self.feature_ = max(every, key=gain) if self.feature is None else self._column(self.feature)
        self.edges_ = quantile_edges(sample.X[:, self.feature_], self.n_quantiles)
        hits, sizes = tally(self.feature_, right), tally(self.feature_, distinct.weights)
        self.accuracy_ = dict(zip(metrics, hits / np.where(sizes > 0, sizes, np.nan), strict=True))
        self.metrics_, self.fallback_metric_ = [metrics[i] for i in hits.argmax(axis=0)], metrics[0]
        # A column that is missing throughout takes no part in a classifier.
        self.estimators_ = {
            metric: self._member(metric).fit(
                np.where(np.isin(every, columns[metric]), sample.X, np.nan), sample.codes
            )
            for metric in dict.fromkeys([*self.metrics_, self.fallback_metric_])
        }
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The nearest class of each row under its quantile's metric."""
        rows = self._rows(X)
        codes = np.full(len(rows), NO_CLASS)
        for member, served in self._members(rows):
            codes[served] = member._model(None).nearest(rows[served])
        return self._labels(codes)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Probabilities of shape (rows, classes), each row's from its quantile's metric."""
        rows = self._rows(X)
        probabilities = np.empty((len(rows), len(self.classes_)))
        for member, served in self._members(rows):
            probabilities[served] = member.fitted_.probabilities(rows[served])
        return self._filled(probabilities)

    def _explain(self, row: np.ndarray) -> Explanation:
        member, _ = next(self._members(row))
        return member.fitted_.explain(row)

    def _members(self, rows: np.ndarray) -> Iterator[tuple[DistanceMetricClassifier, np.ndarray]]:
        groups, metrics = (
            quantile_of(rows[:, self.feature_], self.edges_),
            [*self.metrics_, self.fallback_metric_],
        )
        for group in np.unique(groups):
            yield self.estimators_[metrics[group]], groups == group

    def _member(self, metric: Metric) -> DistanceMetricClassifier:
        return DistanceMetricClassifier(metric, self.scale, self.central_stat, self.dispersion_stat)

    def _columns_by_metric(self) -> dict[Metric, np.ndarray]:
        given = PAPER_METRICS if self.metrics is None else self.metrics
        if isinstance(given, str) or not len(given):
            raise InputError(f"metrics is {given!r}: give a list of one or more")
        chosen = given if isinstance(given, Mapping) else dict.fromkeys(given, range(self.n_features_in_))
        return {
            checked_metric(metric): np.unique([self._column(column) for column in columns]).astype(np.int64)
            for metric, columns in chosen.items()
        }

    def _held_out_hits(self, sample: Sample, columns: dict[Metric, np.ndarray]) -> np.ndarray:
        """Of shape (metrics, rows): a row's weight where the metric was right about it."""
        right = np.zeros((len(columns), len(sample.X)))
        for fold in fit_folds(sample, sample.folds(5), self._member(next(iter(columns))).fit_sample):
            for hits, (metric, subset) in zip(right, columns.items(), strict=True):
                hits[fold.held] = fold.predict(metric, subset[None])[0] == fold.codes
        return right * sample.weights
