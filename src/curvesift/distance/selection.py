"""Forward selection as a scikit-learn selector."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import check_cv, cross_val_score
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from curvesift.distance.base import TableEstimator, check_count
from curvesift.distance.centroid.estimator import DistanceMetricClassifier
from curvesift.distance.centroid.subset_cv import fit_folds
from curvesift.distance.forward import select_for_metric, walk_forward
from curvesift.distance.metrics import checked_metric


class ForwardSelector(SelectorMixin, MetaEstimatorMixin, TableEstimator):
    """Add features one at a time, and keep the fewest that score within one sigma of the best.

    Parameters
    ----------
    estimator : classifier, optional
        Any scikit-learn classifier. `DistanceMetricClassifier`, the default, is fitted only once a fold
        when the score is macro-F1, which is hundreds of times faster.
    cv : int, splitter or iterable of (train, test), default=5
        As in scikit-learn: a number means stratified folds without shuffling.
    scoring : str or callable, default="f1_macro"
    max_features : int, optional
        Stop the path after this many features.

    Attributes
    ----------
    path_ : SelectionPath
        The `order` of the columns, the `mean` and `std` of the score after each, and the `count` kept. These
        scores chose the features, so they are optimistic. For a fair one, cross-validate a `Pipeline`.
    support_ : ndarray of shape (features,)

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> ForwardSelector(DistanceMetricClassifier("clark")).fit(*load_iris(return_X_y=True)).get_support(True)
    array([3])
    """

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        *,
        cv: Any = 5,
        scoring: Any = "f1_macro",
        max_features: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.cv = cv
        self.scoring = scoring
        self.max_features = max_features

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Walk the path. `groups` goes to the splitter."""
        if self.max_features is not None:
            check_count("max_features", self.max_features)
        sample, estimator = self._training_sample(X, y), self._estimator()
        splits = list(check_cv(self.cv, sample.codes, classifier=True).split(sample.X, sample.codes, groups))
        if type(estimator) is DistanceMetricClassifier and self.scoring == "f1_macro":
            folds = fit_folds(sample, splits, estimator.fit_sample)
            self.path_ = select_for_metric(folds, checked_metric(estimator.metric), self.max_features)
        else:
            labels, options = self.classes_[sample.codes], {"cv": splits, "scoring": self.scoring}

            def score(subsets: np.ndarray) -> np.ndarray:
                tables = (sample.X[:, np.sort(subset)] for subset in subsets)
                return np.array(
                    [
                        cross_val_score(estimator, table, labels, error_score="raise", **options)
                        for table in tables
                    ]
                )

            self.path_ = walk_forward(score, self.n_features_in_, self.max_features)
        self.support_ = np.isin(np.arange(self.n_features_in_), self.path_.selected)
        return self

    def _estimator(self) -> BaseEstimator:
        return DistanceMetricClassifier() if self.estimator is None else self.estimator

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = get_tags(self._estimator()).input_tags.allow_nan
        return tags
