"""The distance metric classifier of Chaini et al. (2024)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from curvesift.distance._core.sample import Sample
from curvesift.distance.base import DistanceClassifier, check_choice
from curvesift.distance.centroid.class_statistics import CENTRAL_STATS, DISPERSION_STATS, usable_spreads
from curvesift.distance.centroid.model import CentroidModel, calibrate, fit_centroids
from curvesift.distance.metrics import Metric, as_rows, checked_metric
from curvesift.errors import InputError


class DistanceMetricClassifier(DistanceClassifier):
    """Give each row the class whose centre is nearest, in units of that class's spread.

    A missing value (NaN or infinity) is left out of the row's distance to every class, and a row with
    nothing left is predicted as None. A class with no spread in a feature borrows the other classes'.

    Parameters
    ----------
    metric : str or callable, default="canberra"
        One of `curvesift.distance.formulas.METRICS`, or a function of two vectors.
    scale : bool, default=True
        Divide a row and a centre by the class's spreads before measuring.
    central_stat : {"median", "mean"}, default="median"
    dispersion_stat : {"std", "iqr"}, default="std"

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
    centroids_, spreads_ : ndarray of shape (classes, features)
        The spreads of a feature that takes no part are NaN.
    fitted_ : CentroidModel
        The whole model, free of scikit-learn. Its `calibrated` says whether the probabilities are.

    Examples
    --------
    >>> X, y = [[1.0, 9.0], [2.0, 8.0], [8.0, 1.0], [9.0, 3.0]], ["a", "a", "b", "b"]
    >>> DistanceMetricClassifier("clark").fit(X, y).predict([[7.0, 2.0]]).tolist()
    ['b']
    """

    def __init__(
        self,
        metric: Metric = "canberra",
        scale: bool = True,
        central_stat: str = "median",
        dispersion_stat: str = "std",
    ) -> None:
        self.metric = metric
        self.scale = scale
        self.central_stat = central_stat
        self.dispersion_stat = dispersion_stat

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Find each class's centre and spread.

        Parameters
        ----------
        X : array-like of shape (rows, features)
        y : array-like of shape (rows,)
        sample_weight : array-like of shape (rows,), optional
            Weighs the rows within a class, and the classes in the calibration of probabilities.
        """
        sample = self._training_sample(X, y, sample_weight)
        model = self.fit_sample(sample)
        # Two numbers calibrate the model, so a few thousand rows are plenty, and fewer if they are wide.
        kept = int(np.clip(400_000 // self.n_features_in_, 800, 4000))
        self._hold(model, sample.shuffled(most=max(100, kept // sample.classes)))
        return self

    def fit_sample(self, sample: Sample) -> CentroidModel:
        """The uncalibrated model of rows that are already checked. The estimator is not changed."""
        check_choice("central_stat", self.central_stat, CENTRAL_STATS)
        check_choice("dispersion_stat", self.dispersion_stat, DISPERSION_STATS)
        metric = checked_metric(self.metric)
        return fit_centroids(sample, metric, bool(self.scale), self.central_stat, self.dispersion_stat)

    @classmethod
    def from_centroids(
        cls,
        centroids: ArrayLike,
        spreads: ArrayLike | None = None,
        *,
        classes: ArrayLike | None = None,
        metric: Metric = "canberra",
        feature_names: Sequence[str] | None = None,
    ) -> Self:
        """A classifier ready to predict, from published centres. Its probabilities are uncalibrated.

        Parameters
        ----------
        centroids : array-like of shape (classes, features)
        spreads : array-like of shape (classes, features), optional
            Standard deviations. Without them, distances are not scaled.
        classes : array-like of shape (classes,), optional
            The label of each row of `centroids`; 0, 1, … by default.
        metric : str or callable
        feature_names : sequence of str, optional
            If given, a data frame must have these columns.
        """
        centres = as_rows(centroids)
        widths = np.ones_like(centres) if spreads is None else as_rows(spreads)
        labels = np.arange(len(centres)) if classes is None else np.asarray(classes)
        if widths.shape != centres.shape or (widths < 0).any():
            raise InputError(f"spreads must be non-negative and have the centroids' shape, {centres.shape}")
        if labels.shape != (len(centres),) or len(np.unique(labels)) < max(len(centres), 2):
            raise InputError("give two or more centroids, and a different class for each")
        if feature_names is not None and len(feature_names) != centres.shape[1]:
            raise InputError(f"{len(feature_names)} feature names do not match {centres.shape[1]} columns")
        self = cls(metric, scale=spreads is not None)
        order = np.argsort(labels)
        self.classes_, self.n_features_in_ = labels[order], centres.shape[1]
        self.class_prior_ = np.full(len(labels), 1 / len(labels))
        if feature_names is not None:
            self.feature_names_in_ = np.array(feature_names, dtype=object)
        widths = usable_spreads(centres, widths)
        self._hold(CentroidModel(checked_metric(metric), centres[order], widths[order], self.scale), None)
        return self

    def predict(self, X: ArrayLike, metric: Metric | None = None) -> np.ndarray:
        """The nearest class of each row. `metric` replaces the estimator's for this call."""
        return self._labels(self._model(metric).nearest(self._rows(X)))

    def distances(self, X: ArrayLike, metric: Metric | None = None) -> np.ndarray:
        """The distance from each row to each class, of shape (rows, classes)."""
        return self._model(metric).distances(self._rows(X))

    def predict_proba(self, X: ArrayLike, metric: Metric | None = None) -> np.ndarray:
        """Probabilities of shape (rows, classes), calibrated on held-out training rows if there were any."""
        return self._filled(self._calibrated_model(metric).probabilities(self._rows(X)))

    @property
    def fitted_(self) -> CentroidModel:
        return self._calibrated_model(None)

    def _hold(self, model: CentroidModel, sample: Sample | None) -> None:
        self.centroids_, self.spreads_ = model.centres, model.spreads
        self._uncalibrated, self._sample = model, sample
        # Calibrating costs more than fitting, and depends on the metric, so it waits until it is needed.
        self._calibrated: dict[Metric, CentroidModel] = {}

    def _model(self, metric: Metric | None) -> CentroidModel:
        check_is_fitted(self)
        return replace(self._uncalibrated, metric=checked_metric(self.metric if metric is None else metric))

    def _calibrated_model(self, metric: Metric | None) -> CentroidModel:
        model = self._model(metric)
        if self._sample is None:
            return model
        if model.metric not in self._calibrated:
            self._calibrated[model.metric] = calibrate(model, self._sample, self.central_stat)
        return self._calibrated[model.metric]
