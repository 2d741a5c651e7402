"""How unlike every training class a row is, from a few Gaussian clouds a class."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from curvesift._utils.jit import kernel, plain
from curvesift._utils.threads import over_ranges, parallel_map
from curvesift.distance._core.kmeans import centred, split
from curvesift.distance._core.ranks import rank_knots, to_ranks
from curvesift.distance._core.sample import Sample, splits, stratified_folds
from curvesift.distance.metrics import as_rows

# Knots at the quartiles reduce skew, yet keep the gaps between classes that finer ranks would close.
_KNOTS = 5
_DIRECTIONS = 4
_ROWS_A_CLOUD, _MOST_CLOUDS = 60, 4
_MOST_ROWS_A_CLASS = 2000
_REFERENCE_SIZE = 2000
# Every cloud is blended with this many imaginary rows of this variance, which carries classes of one or two.
_PRIOR_ROWS, _PRIOR_VARIANCE = 5, 0.3
_LEAST_VARIANCE, _LEAST_NOISE = 0.01, 0.05


@dataclass(frozen=True)
class Clouds:
    """Gaussians over rank-scaled features, each with a few directions along which its features correlate.

    Attributes
    ----------
    knots : ndarray of shape (features, 5)
        The training rows' least value, quartiles and greatest value.
    centres, scales : ndarray of shape (clouds, features)
    directions : ndarray of shape (clouds, directions, features)
        With these as W, the covariance of (row − centre) · scale is I + WᵀW.
    volumes : ndarray of shape (clouds,)
        The log determinant of each covariance, per feature.
    """

    knots: np.ndarray
    centres: np.ndarray
    scales: np.ndarray
    directions: np.ndarray
    volumes: np.ndarray

    def outlier_score(self, X: ArrayLike) -> np.ndarray:
        """The least, over clouds, of squared Mahalanobis distance per measured feature plus volume."""
        rows = as_rows(X, len(self.knots))
        out = np.empty(len(rows))
        shape = [plain(array) for array in (self.centres, self.scales, self.directions, self.volumes)]

        def run(start: int, stop: int) -> None:
            for first in range(start, stop, 1024):
                block = slice(first, min(first + 1024, stop))
                _least_outlying(_positions(rows[block], self.knots), *shape, out[block])

        over_ranges(run, len(rows), 256)
        return out


@dataclass(frozen=True)
class AnomalyModel:
    """Clouds, and in `reference` the sorted outlier scores of training rows that were held out of a fit."""

    clouds: Clouds
    reference: np.ndarray

    def share(self, X: ArrayLike) -> np.ndarray:
        """The share of training rows that are less anomalous. NaN for a row with no usable feature."""
        outlying = self.clouds.outlier_score(X)
        return np.where(
            np.isnan(outlying), np.nan, np.searchsorted(self.reference, outlying) / len(self.reference)
        )

    def blamed(self, row: np.ndarray, ordinary: float, most: int) -> list[int]:
        """The features without which the row's share falls most, until it is below `ordinary`."""
        row, found = np.array(row), list[int]()
        while len(found) < most and np.isfinite(row).sum() > 1 and self.share(row[None])[0] > ordinary:
            known = np.flatnonzero(np.isfinite(row))
            trials = np.tile(row, (len(known), 1))
            trials[np.arange(len(known)), known] = np.nan
            found.append(int(known[self.clouds.outlier_score(trials).argmin()]))
            row[found[-1]] = np.nan
        return found


def fit_anomaly(sample: Sample, parents: np.ndarray | None = None) -> AnomalyModel:
    """Fit the clouds. A row scores higher in a fit that did not see it, so the reference comes from folds.

    Rows with one of these `parents` are copies, which must be held out together.
    """
    if parents is None:
        sample = sample.shuffled(_MOST_ROWS_A_CLASS)
        folds = sample.folds(6)
    else:
        members = np.bincount(sample.codes[np.unique(parents, return_index=True)[1]])
        folds = splits(np.where(members[sample.codes] > 1, stratified_folds(sample.codes, 6, parents), -1))
    everything = np.arange(len(sample.X))
    folds = folds or [(everything, everything)]

    def clouds_of(rows: np.ndarray) -> Clouds:
        some = sample.take(rows)
        return _fit_clouds(some if parents is None else some.shuffled(_MOST_ROWS_A_CLASS))

    clouds = clouds_of(everything)
    scores = parallel_map(lambda fold: clouds_of(fold[0]).outlier_score(sample.X[fold[1]]), folds)
    outlying = np.concatenate(list(scores))
    weights = sample.weights[np.concatenate([held for _, held in folds])]
    size = max(2, min(len(outlying), _REFERENCE_SIZE))
    return AnomalyModel(clouds, rank_knots(outlying[:, None], weights, size)[0])


def _positions(X: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Ranks with zero mean and about unit variance, which go on growing beyond the training range."""
    least, greatest = knots[:, 0], knots[:, -1]
    with np.errstate(over="ignore", invalid="ignore"):
        span = np.where(greatest > least, greatest - least, np.where(least != 0, np.abs(least), 1.0))
        beyond = np.clip(np.maximum(X - greatest, least - X) / span, 0, 1e12)
    return plain((to_ranks(X, knots) - 0.5) * np.sqrt(12 * (1 + beyond)))


def _fit_clouds(sample: Sample) -> Clouds:
    knots = rank_knots(sample.X, np.ones(len(sample.X)), _KNOTS)
    random = np.random.default_rng(0)
    fits = []
    for code in np.unique(sample.codes):
        points = _positions(sample.X[sample.codes == code], knots)
        groups = split(points, min(len(points) // _ROWS_A_CLOUD, _MOST_CLOUDS), random)
        fits += [_fit_cloud(points[groups == group], random) for group in range(groups.max() + 1)]
    return Clouds(knots, *(np.array(part, dtype=np.float32) for part in zip(*fits, strict=True)))


def _fit_cloud(
    points: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Probabilistic principal components of the standardised points."""
    count, width = points.shape
    seen = np.count_nonzero(~np.isnan(points), axis=0)
    centre, gaps = centred(points)
    variance = ((gaps**2).sum(axis=0) + _PRIOR_ROWS * _PRIOR_VARIANCE) / (seen + _PRIOR_ROWS)
    spread = np.sqrt(np.where(seen > 0, variance, 1) + _LEAST_VARIANCE)
    gaps /= spread * np.sqrt(count + _PRIOR_ROWS)
    rank = min(_DIRECTIONS, width - 1, count // 5)
    # A few power iterations find the leading directions without a decomposition of the whole covariance.
    basis = random.standard_normal((width, min(rank + 4, width)))
    for _ in range(3):
        basis = np.linalg.qr(gaps.T @ (gaps @ basis))[0]
    projected = gaps @ basis
    strengths, turns = np.linalg.eigh(projected.T @ projected)
    strengths, axes = strengths[::-1][:rank], (basis @ turns).T[::-1][:rank]
    # Filling gaps with the centre hides their variance, which is put back as noise.
    total = (gaps**2).sum() + (count - seen[seen > 0]).sum() / (count + _PRIOR_ROWS)
    left = (total - strengths.sum()) / (width - rank)
    noise = left + _PRIOR_ROWS / (count + _PRIOR_ROWS) + _LEAST_NOISE
    excess = np.maximum(strengths - left, 0) / noise
    directions = np.zeros((_DIRECTIONS, width))
    directions[:rank] = axes * np.sqrt(excess)[:, None]
    scale = 1 / (spread * np.sqrt(noise))
    return centre, scale, directions, (np.log1p(excess).sum() - 2 * np.log(scale).sum()) / width


@kernel(reorder=True)
def _least_outlying(
    rows: np.ndarray,
    centres: np.ndarray,
    scales: np.ndarray,
    directions: np.ndarray,
    volumes: np.ndarray,
    out: np.ndarray,
) -> None:
    """Missing features are marginalised exactly, by the Woodbury identity over the measured ones."""
    width, rank = rows.shape[1], directions.shape[1]
    # The directions and then the row, zero where it is missing; and their products with each other.
    vectors, products = np.empty((rank + 1, width)), np.empty((rank + 1, rank + 1))
    for row in range(len(rows)):
        measured = 0
        for j in range(width):
            measured += not np.isnan(rows[row, j])
        least = np.inf
        for cloud in range(len(centres)):
            for a in range(rank):
                for j in range(width):
                    vectors[a, j] = 0.0 if np.isnan(rows[row, j]) else np.float64(directions[cloud, a, j])
            for j in range(width):
                gap = (rows[row, j] - centres[cloud, j]) * scales[cloud, j]
                vectors[rank, j] = 0.0 if np.isnan(gap) else gap
            for a in range(rank + 1):
                for b in range(a, rank + 1):
                    product = 1.0 if a == b < rank else 0.0
                    for j in range(width):
                        product += vectors[a, j] * vectors[b, j]
                    products[a, b] = product
            # Eliminating the directions leaves the squared distance in the corner.
            for pivot in range(rank):
                for a in range(pivot + 1, rank + 1):
                    for b in range(a, rank + 1):
                        products[a, b] -= products[pivot, a] * products[pivot, b] / products[pivot, pivot]
            least = min(least, products[rank, rank] / measured + volumes[cloud])
        out[row] = least if measured else np.nan
