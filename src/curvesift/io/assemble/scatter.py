"""Errors for the points that have none, from each curve's own scatter."""

from dataclasses import replace

import numpy as np

from curvesift._utils.logs import log
from curvesift._utils.ragged import rows_of_runs
from curvesift._utils.text import Counted
from curvesift.curves import LightCurves
from curvesift.photometry import MAG_PER_LOG_FLUX

# The share of normal noise that lies within one standard deviation.
_ONE_SIGMA = 0.683
_FEWEST_RESIDUALS = 3
# Neighbours in time differ least by real variation; this share of them, the closest, is looked at too.
_CLOSEST_SHARE = 0.2
_FEWEST_CLOSE_PAIRS = 8
# In magnitudes, for a curve that is too short or too flat to show any scatter.
_LAST_RESORT = 0.1


def with_estimated_errors(curves: LightCurves) -> LightCurves:
    """An estimate is never less than the usual error of those points of the curve that have one."""
    missing = np.flatnonzero(np.isnan(curves.error))
    if not len(missing):
        return curves
    runs, run_of_missing = np.unique(
        np.searchsorted(curves.offsets, missing, "right") - 1, return_inverse=True
    )
    counts = curves.offsets[runs + 1] - curves.offsets[runs]
    rows, run = rows_of_runs(curves.offsets[runs], counts), np.repeat(np.arange(len(runs)), counts)
    time, value, error = curves.time[rows], curves.value[rows], curves.error[rows]
    stated = ~np.isnan(error)
    estimate = np.fmax(
        _scatter(time, value, run, len(runs)), _quantiles(error[stated], run[stated], len(runs), 0.5)
    )
    last_resort = np.full(len(runs), _LAST_RESORT)
    if curves.photometry.kind == "flux":
        level = _quantiles(np.abs(value), run, len(runs), 0.5)
        last_resort *= np.where(level > 0, level, 1) / MAG_PER_LOG_FLUX
    unknown = ~(estimate > 0)
    error = curves.error.copy()
    error[missing] = np.where(unknown, last_resort, estimate)[run_of_missing]
    guessed = int(np.count_nonzero(unknown[run_of_missing]))
    if guessed < len(missing):
        after = " without one, from the scatter of each curve."
        log.warning(Counted("Estimated the error of ", len(missing) - guessed, "point", after))
    if guessed:
        after = " without one, whose curves are too short or too flat to show their scatter."
        log.warning(Counted(f"Gave an error of {_LAST_RESORT} mag to ", guessed, "point", after))
    return replace(curves, error=error)


def _scatter(time: np.ndarray, value: np.ndarray, run: np.ndarray, runs: int) -> np.ndarray:
    """The smaller of that about the line between each point's neighbours, and that of the closest pairs."""
    middle = np.flatnonzero(run[:-2] == run[2:]) + 1
    share = (time[middle] - time[middle - 1]) / (time[middle + 1] - time[middle - 1])
    residual = value[middle] - (1 - share) * value[middle - 1] - share * value[middle + 1]
    residual = np.abs(residual) / np.sqrt(1 + share**2 + (1 - share) ** 2)
    about_line = _quantiles(residual, run[middle], runs, _ONE_SIGMA, _FEWEST_RESIDUALS)

    first = np.flatnonzero(run[:-1] == run[1:])
    gap = time[first + 1] - time[first]
    close = first[gap <= _quantiles(gap, run[first], runs, _CLOSEST_SHARE)[run[first]]]
    step = np.abs(value[close + 1] - value[close]) / np.sqrt(2)
    of_pairs = _quantiles(step, run[close], runs, _ONE_SIGMA, _FEWEST_CLOSE_PAIRS)
    return np.fmin(*(np.where(one > 0, one, np.nan) for one in (about_line, of_pairs)))


def _quantiles(values: np.ndarray, run: np.ndarray, runs: int, share: float, fewest: int = 1) -> np.ndarray:
    """Of each run's values; NaN for one that has too few."""
    counts = np.bincount(run, minlength=runs)
    places = np.cumsum(counts) - counts + (share * counts).astype(np.int64)
    return np.append(values[np.lexsort([values, run])], np.nan)[np.where(counts < fewest, -1, places)]
