"""Removing the constant that a reference image leaves in forced difference photometry."""

from dataclasses import replace

import numpy as np
import polars as pl

from curvesift._utils.logs import log
from curvesift._utils.ragged import offsets_from, rows_of_runs
from curvesift._utils.text import Counted
from curvesift.curves import LIMIT_SIGMAS, REFERENCE_PREFIX, LightCurves
from curvesift.errors import option
from curvesift.photometry import flux_of, magnitude_of

# An event is taken to last from so many days before its peak until so many after.
_RISE_DAYS, _FALL_DAYS = 60.0, 150.0
_FEWEST_POINTS, _FEWEST_BEFORE = 5, 2
# An object is looked at if the signs in one of its bands are this many σ from even.
_LOPSIDED_SIGMAS = 3.0
# Outside the event, the mean square of the residuals, each in its error and capped, must be under this.
_QUIET, _CAP_SIGMAS = 2.0, 3.0
# A baseline is removed if it is so many of its own errors, and this share of a point's.
_SIGNIFICANT_SIGMAS, _LEAST_SHARE = 4.0, 1.0
# Once one band has shown a baseline, less is asked of the object's others.
_LIKELY_SIGMAS = 2.5
# So many rows stay in the processor's cache through all the steps.
_ROWS_AT_ONCE = 1 << 15


def without_baselines(curves: LightCurves, spared: np.ndarray) -> LightCurves:
    """Only where one event stands out from a curve that is otherwise flat, so not for a variable.

    The `spared` objects are total photometry. The values are changed in place.
    """
    counts = curves.counts.ravel()
    starts, filled = curves.offsets[:-1], counts > 0
    negative = np.zeros(len(counts))
    negative[filled] = (
        np.add.reduceat(curves.value < 0, starts[filled], dtype=np.int32) if filled.any() else 0
    )
    lopsided = np.abs(2 * negative - counts) > _LOPSIDED_SIGMAS * np.sqrt(counts)
    suspects = np.flatnonzero(lopsided.reshape(curves.counts.shape).any(axis=1) & ~spared)
    baselines = np.zeros(curves.counts.shape)
    if len(suspects):
        parts = replace(curves, metadata={}, limits=None, detected=None).take(suspects).chunks(_ROWS_AT_ONCE)
        baselines[suspects] = np.concatenate([_baselines(part) for part in parts])
    if not (moved := int(np.count_nonzero(baselines.any(axis=1)))):
        return curves
    after = f", measured outside the event; {option('no_level')} keeps it."
    log.warning(Counted("Removed a baseline offset from ", moved, "object", after))
    runs = np.flatnonzero(baselines)
    curves.value[rows_of_runs(starts[runs], counts[runs])] -= np.repeat(baselines.ravel()[runs], counts[runs])
    return replace(curves, metadata={**curves.metadata, **_references(curves, baselines)})


def _baselines(curves: LightCurves) -> np.ndarray:
    """Of each object and band; 0 where there is none, or it cannot be told."""
    counts, sizes, flux = curves.counts.ravel(), curves.sizes, curves.value
    filled, inverse_error = counts > 0, 1 / curves.error
    starts, weight = curves.offsets[:-1][filled], inverse_error**2

    def sums(values: np.ndarray) -> np.ndarray:
        totals = np.zeros(len(counts))
        totals[filled] = np.add.reduceat(values, starts, dtype=float)
        return totals

    def means(weights: np.ndarray) -> np.ndarray:
        return sums(weights * flux) / np.maximum(sums(weights), np.finfo(float).tiny)

    def in_sigmas(levels: np.ndarray) -> np.ndarray:
        return (flux - np.repeat(levels, counts)) * inverse_error

    height = in_sigmas(means(weight))
    firsts = offsets_from(sizes)[:-1]
    highest = np.maximum.reduceat(height, firsts)
    tops = np.flatnonzero(height == np.repeat(highest, sizes))
    age = curves.time - np.repeat(curves.time[tops[np.searchsorted(tops, firsts)]], sizes)
    before = age < -_RISE_DAYS
    after = age > _FALL_DAYS
    # An event that has not faded to the level before it is still going on.
    early, late = weight * before, weight * after
    with np.errstate(divide="ignore"):
        lingers = means(late) - means(early) > _CAP_SIGMAS * np.sqrt(1 / sums(early) + 1 / sums(late))
    outside = before | (after & ~np.repeat(lingers, counts))

    residual = in_sigmas(means(weight * outside))
    inliers = weight * (outside & (np.abs(residual) < _CAP_SIGMAS + 1))
    level, points, total_weight = means(inliers), sums(outside), sums(inliers)
    squares = sums(np.minimum(in_sigmas(level) ** 2, _CAP_SIGMAS**2) * outside)
    by_object = [one.reshape(curves.counts.shape).sum(axis=1) for one in (squares, np.maximum(points - 1, 0))]
    is_event = (by_object[0] < _QUIET * by_object[1]) & (highest > _CAP_SIGMAS)
    sigmas = level * np.sqrt(total_weight)
    per_point = sigmas / np.sqrt(np.maximum(points, 1))
    # Light that is plainly seen, and only after the event, is the event's own plateau.
    possible = (per_point < LIMIT_SIGMAS) | (sums(before) >= _FEWEST_BEFORE)
    clear = (
        (points >= _FEWEST_POINTS)
        & (np.abs(sigmas) > _SIGNIFICANT_SIGMAS)
        & (np.abs(per_point) > _LEAST_SHARE)
    )
    has_offset = is_event & (possible & clear).reshape(curves.counts.shape).any(axis=1)
    likely = possible & (points >= _FEWEST_BEFORE) & (np.abs(sigmas) > _LIKELY_SIGMAS)
    return np.where(likely, level, 0).reshape(curves.counts.shape) * has_offset[:, None]


def _references(curves: LightCurves, baselines: np.ndarray) -> dict[str, pl.Series]:
    """The subtracted sources with the baselines added to them, so that the totals stay as they were."""
    changed, zero_point = {}, curves.photometry.zero_point
    for band, baseline in zip(curves.bands, baselines.T, strict=True):
        if (name := REFERENCE_PREFIX + band) in curves.metadata and zero_point is not None:
            magnitudes = curves.metadata_values(name)
            flux = flux_of(magnitudes, zero_point) + baseline
            moved = (baseline != 0) & np.isfinite(magnitudes) & (flux > 0)
            values = np.where(moved, magnitude_of(flux, zero_point), magnitudes)
            changed[name] = pl.Series(name, values, nan_to_null=True)
    return changed
