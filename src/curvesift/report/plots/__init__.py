"""Every figure, as a function that draws on the axes it is given, or on new ones, and returns them.

They follow your own matplotlib settings. `matplotlib.style.context(STYLE)` gives the look of the pages.
"""

from curvesift.report.plots.curves import fitted_curve, folded_curve, light_curve, periodogram
from curvesift.report.plots.general import bars, class_boxes, correlations, histogram, importance
from curvesift.report.plots.history import probability_history
from curvesift.report.plots.reasons import evidence, feature_ranges, probabilities
from curvesift.report.plots.scores import (
    calibration,
    class_scores,
    confusion_matrix,
    fold_scores,
    purity_and_completeness,
    scores_by_points,
)
from curvesift.report.plots.study import (
    class_key,
    class_tree,
    confidence_scores,
    feature_by_class,
    feature_pair,
    importance_map,
    metric_contours,
    metric_scores,
    pair_distances,
    robustness_map,
    selection_curve,
)
from curvesift.report.plots.style import STYLE
from curvesift.report.plots.survey import band_counts, brightness_ecdf, period_amplitude, sky_map

__all__ = [
    "STYLE",
    "band_counts",
    "bars",
    "brightness_ecdf",
    "calibration",
    "class_boxes",
    "class_key",
    "class_scores",
    "class_tree",
    "confidence_scores",
    "confusion_matrix",
    "correlations",
    "evidence",
    "feature_by_class",
    "feature_pair",
    "feature_ranges",
    "fitted_curve",
    "fold_scores",
    "folded_curve",
    "histogram",
    "importance",
    "importance_map",
    "light_curve",
    "metric_contours",
    "metric_scores",
    "pair_distances",
    "period_amplitude",
    "periodogram",
    "probabilities",
    "probability_history",
    "purity_and_completeness",
    "robustness_map",
    "scores_by_points",
    "selection_curve",
    "sky_map",
]
