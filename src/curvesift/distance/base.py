"""What the scikit-learn estimators share: checking input, and naming classes and features."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from curvesift._utils.text import count_of
from curvesift.distance._core.sample import Sample
from curvesift.distance.explanation import Explanation
from curvesift.distance.metrics import NO_CLASS, as_rows
from curvesift.errors import InputError


class TableEstimator(BaseEstimator):
    """An estimator of labelled rows in which NaN and infinity mean a missing value."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _training_sample(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, fewest_classes: int = 2
    ) -> Sample:
        """Check the training data and set `classes_`. Rows of zero weight are dropped."""
        with _naming_text_columns(X):
            rows, labels = validate_data(self, X, y, dtype=np.float64, order="C", ensure_all_finite=False)
        weights = np.ones(len(rows))
        if sample_weight is not None:
            weights = check_array(
                sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
            )
            if weights.shape != labels.shape or (weights < 0).any():
                raise InputError(f"sample_weight must be {len(rows)} numbers, none of them negative")
            if not weights.any():
                raise InputError("every sample weight is zero: at least one must be positive")
            if not weights.all():
                rows, labels, weights = rows[weights > 0], labels[weights > 0], weights[weights > 0]
        if labels.dtype == object and (missing := sum(label is None for label in labels)):
            raise InputError(f"the label is missing in {count_of(missing, 'row')}: leave those out")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < fewest_classes:
            raise InputError(f"the labels hold only one class, {self.classes_[0]}: give at least two")
        self.class_prior_ = np.bincount(codes, weights) / weights.sum()
        infinite = np.isinf(rows)
        rows = np.where(infinite, np.nan, rows) if infinite.any() else rows
        return Sample(rows, codes, weights, len(self.classes_))

    def _rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        with _naming_text_columns(X):
            return validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite=False)

    def _names(self) -> tuple[str, ...]:
        return tuple(getattr(self, "feature_names_in_", (f"x{i}" for i in range(self.n_features_in_))))

    def _column(self, column: int | str) -> int:
        """The index of a column given by its index or name."""
        names = self._names()
        if column in names:
            return names.index(column)
        if isinstance(column, int | np.integer) and not isinstance(column, bool) and 0 <= column < len(names):
            return int(column)
        raise InputError(f"there is no column {column!r}: give a name, or an index below {len(names)}")


class DistanceClassifier(ClassifierMixin, TableEstimator):
    """A row with no usable value gets the training shares, and so the commonest class: scorers need one."""

    def score(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, **options: Any
    ) -> float:
        """The accuracy of `predict(X, **options)`."""
        weights = None if sample_weight is None else np.asarray(sample_weight)
        return float(np.average(self.predict(X, **options) == np.ravel(y), weights=weights))

    def explain(self, row: ArrayLike) -> Explanation:
        """Each feature's value, typical ranges, and shares of the distances to the two leading classes.

        Parameters
        ----------
        row : array-like of shape (features,) or (1, features)
        """
        check_is_fitted(self)
        if hasattr(row, "to_frame") and hasattr(row, "index"):  # A row of a pandas frame, with its names.
            row = row.to_frame().T
        values = (
            self._rows(row) if np.ndim(row) == 2 else as_rows(np.reshape(row, (1, -1)), self.n_features_in_)
        )
        if len(values) != 1:
            raise InputError(f"explain takes one row, not {len(values)}")
        found = self._explain(values)
        labels = self.classes_[[found.winner.index, found.runner_up.index]].tolist()
        return replace(found, names=self._names(), labels=tuple(labels))

    def _explain(self, row: np.ndarray) -> Explanation:
        return self.fitted_.explain(row)

    def _labels(self, codes: np.ndarray) -> np.ndarray:
        return self.classes_[np.where(codes == NO_CLASS, self.class_prior_.argmax(), codes)]

    def _filled(self, probabilities: np.ndarray) -> np.ndarray:
        probabilities[np.isnan(probabilities[:, 0])] = self.class_prior_
        return probabilities


@contextmanager
def _naming_text_columns(X: Any) -> Iterator[None]:
    """scikit-learn names the cell that is no number, but not its column."""
    try:
        yield
    except (ValueError, TypeError) as error:
        for name in getattr(X, "columns", ()):
            try:
                np.asarray(X[name], dtype=object).astype(np.float64)
            except (ValueError, TypeError):
                raise InputError(
                    f"column {name!r} is not numbers: drop it, or encode it as numbers"
                ) from error
        raise


def check_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} is {value!r}: choose from {', '.join(map(repr, choices))}")


def check_count(name: str, value: object, least: int = 1) -> None:
    if not isinstance(value, int | np.integer) or value < least:
        raise InputError(f"{name} is {value!r}: give a whole number, {least} or more")
