"""The kind that is boosted trees."""

import numpy as np

from curvesift.distance.explanation import leading_pair
from curvesift.models.feature_matrix import TrainingRows
from curvesift.models.kinds.base import Evidence, FitOptions, Kind
from curvesift.models.kinds.trees import BoostedTrees


class Boosted(Kind[BoostedTrees]):
    saved_as, settings, learns_from_copies, branches_on_missing = (
        BoostedTrees,
        ("tune", "boosting"),
        True,
        True,
    )
    fits_folds_together = True

    def fit(self, rows: TrainingRows, weights: np.ndarray, options: FitOptions) -> BoostedTrees:
        from curvesift.models.kinds.boosted_fit import fit_boosted

        return fit_boosted(
            rows.measured.values, rows.codes, weights, rows.groups[rows.parents], options.boosting
        )

    def importance(self, predictor: BoostedTrees, X: np.ndarray) -> np.ndarray:
        return predictor.importance

    def evidence(self, predictor: BoostedTrees, row: np.ndarray, probabilities: np.ndarray) -> Evidence:
        contributions = predictor.contributions(row)
        pair = leading_pair(probabilities, -contributions.sum(axis=1)[: len(probabilities)])
        shares = [contributions[code, :-1] for code in pair]
        return Evidence(pair, shares, predictor.sharpness * (shares[0] - shares[1]))
