"""The paper's classifier once it is fitted: a centre and a spread for each class (algorithm 2)."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from curvesift._utils.threads import over_ranges
from curvesift.distance._core.calibration import fit_sharpness, softmax
from curvesift.distance._core.metric_kernel import TILE
from curvesift.distance._core.sample import Sample
from curvesift.distance.centroid.class_statistics import class_statistics, usable_spreads
from curvesift.distance.explanation import ClassAccount, Explanation, leading_pair
from curvesift.distance.metrics import Metric, as_rows, measure, nearest, tiled, untiled

# A block of rows this large stays in the processor's cache.
_BLOCK_VALUES = 65_536
_FARTHEST = 1e150


@dataclass(frozen=True)
class CentroidModel:
    """Class centres, and the rule that turns distances from them into probabilities.

    Attributes
    ----------
    metric : str or callable
    centres, spreads : ndarray of shape (classes, features)
        A feature that takes no part has NaN spreads.
    scale : bool
        Whether a class's distances are in units of its spreads.
    dispersion_stat : {"std", "iqr"}
        What the spreads are.
    calibrated : bool
        If so, probabilities are softmax(−sharpness · asinh(distance / knee)). If not, they are the paper's
        confidences, 1 / distance, divided by their sum. Either way the nearest class is the likeliest.
    """

    metric: Metric
    centres: np.ndarray
    spreads: np.ndarray
    scale: bool = True
    dispersion_stat: str = "std"
    calibrated: bool = False
    sharpness: float = 1.0
    knee: float = 1.0

    @property
    def used(self) -> np.ndarray:
        """Indices of the features that take part."""
        return np.flatnonzero(~np.isnan(self.spreads[0]))

    @property
    def scales(self) -> np.ndarray:
        return 1 / self.spreads if self.scale else np.ones_like(self.spreads)

    def distances(self, X: ArrayLike) -> np.ndarray:
        """Shape (rows, classes). A row with no usable feature is NaN."""
        rows = as_rows(X, self.centres.shape[1])
        out = np.empty((len(rows), len(self.centres)))
        self._by_blocks(rows, out, lambda found, count: untiled(found[0], count))
        return out

    def nearest(self, X: ArrayLike) -> np.ndarray:
        """Each row's nearest class, or −1 if it has no usable feature."""
        rows = as_rows(X, self.centres.shape[1])
        out = np.empty(len(rows), dtype=np.int64)
        self._by_blocks(rows, out, lambda found, count: nearest(found)[0, :count])
        return out

    def probabilities(self, X: ArrayLike) -> np.ndarray:
        """Shape (rows, classes). A row with no usable feature is NaN."""
        distances = np.clip(self.distances(X), -_FARTHEST, _FARTHEST)
        if self.calibrated:
            return softmax(-self.sharpness * np.arcsinh(distances / self.knee))
        # Maryland bridge can be negative, and is then measured from the nearest class.
        distances -= np.minimum(distances.min(axis=1, keepdims=True), 0)
        return softmax(-np.log(distances + 1 / _FARTHEST))

    def explain(self, row: ArrayLike, pair: tuple[int, int] | None = None) -> Explanation:
        """Set one row against a `pair` of classes, by default its two nearest.

        A feature's share is in proportion to how far the distance falls when that feature alone moves to
        the class's centre. For a metric that is a sum of terms, this is the feature's term.
        """
        values = as_rows(np.reshape(row, (1, -1)), self.centres.shape[1])
        probabilities, distances = self.probabilities(values)[0], self.distances(values)[0]
        present = np.isfinite(values[0]) & ~np.isnan(self.spreads[0])

        def account(code: int) -> ClassAccount:
            centre = self.centres[code]
            moved = self.distances(np.where(np.diag(present), centre, values))[:, code]
            distance, moved = np.clip(distances[code], -1e307, 1e307), np.clip(moved, -1e307, 1e307)
            falls = np.where(present, np.maximum(distance - moved, 0), 0.0)
            falls = falls / falls.max() if falls.any() else present
            reach = self.spreads[code] / (2 if self.dispersion_stat == "iqr" else 1)
            shares = falls / falls.sum() * distance
            return ClassAccount(
                code, probabilities[code], distances[code], centre - reach, centre + reach, shares
            )

        first, second = pair or leading_pair(probabilities, distances)
        return Explanation(values[0], account(first), account(second))

    def _by_blocks(
        self, rows: np.ndarray, out: np.ndarray, reduce: Callable[[np.ndarray, int], np.ndarray]
    ) -> None:
        columns, scales = self.used[None], self.scales
        size = TILE * max(1, _BLOCK_VALUES // (TILE * rows.shape[1]))

        def run(start: int, stop: int) -> None:
            for first in range(start, stop, size):
                block = rows[first : min(first + size, stop)]
                found = measure(self.metric, tiled(block), columns, self.centres, scales)
                out[first : first + len(block)] = reduce(found, len(block))

        over_ranges(run, len(rows), 4 * size)


def fit_centroids(
    sample: Sample, metric: Metric, scale: bool, central: str, dispersion: str
) -> CentroidModel:
    """An uncalibrated model of the sample."""
    centres, spreads = class_statistics(sample, central, dispersion)
    return CentroidModel(metric, centres, usable_spreads(centres, spreads), scale, dispersion)


def calibrate(model: CentroidModel, sample: Sample, central: str) -> CentroidModel:
    """Fit the model's probabilities to distances that are held out, by folds, from a shuffled sample."""
    distances = np.full((len(sample.X), sample.classes), np.nan)
    for training, held in sample.folds(5):
        part = fit_centroids(sample.take(training), model.metric, model.scale, central, model.dispersion_stat)
        part.spreads[:, np.isnan(model.spreads[0])] = np.nan
        distances[held] = np.clip(part.distances(sample.X[held]), -_FARTHEST, _FARTHEST)
    known = ~np.isnan(distances[:, 0])
    if not known.any():
        return model
    distances, codes, weights = distances[known], sample.codes[known], sample.weights[known]
    sizes = np.abs(distances)
    typical = max(np.median(sizes.min(axis=1)), np.median(sizes) / 1e3, 1e-100) if sizes.any() else 1.0
    # Well below the knee the logit is linear in the distance, and well above it logarithmic.
    fits = {
        knee: fit_sharpness(np.arcsinh(distances / knee), codes, weights)
        for knee in typical * 4.0 ** np.arange(-2, 3)
    }
    knee = min(fits, key=lambda knee: fits[knee][1])
    return replace(model, calibrated=True, sharpness=fits[knee][0], knee=float(knee))
