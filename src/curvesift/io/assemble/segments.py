"""Bringing the sectors, cameras or telescopes of each curve to one level.

A step is removed only where the curve itself cannot account for it, so slow variation and outbursts stay.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from curvesift._utils.logs import log
from curvesift._utils.text import Counted
from curvesift.curves import LightCurves
from curvesift.errors import option
from curvesift.photometry import flux_of, magnitude_of

_FEWEST_POINTS = 8
_SIGMA_PER_MAD = 1.4826
# The standard error of a median, in those of a mean.
_MEDIAN_ERROR = 1.253
# A step between sectors is expected, and one between instruments must be shown: in standard errors.
_SECTOR_SIGMAS, _INSTRUMENT_SIGMAS = 2.0, 4.0
# In magnitudes. A larger step between instruments that never overlap may be the star's own.
_LARGEST_UNSEEN_STEP = 0.5
# A segment's course is told by the medians of so many blocks.
_BLOCKS, _FEWEST_PER_BLOCK = 12, 2
# It is slow if successive blocks differ by less than this share of what unrelated ones would.
_SLOW = 0.35
# A slow course is followed across a gap by a polynomial, through this share of the shorter segment.
_EDGE_SHARE, _HIGHEST_DEGREE, _INDEPENDENT_MISSES = 0.25, 6, 6
# Across a longer gap, a step must be so many times what the slow course could have made.
_BEYOND_DRIFT = 3.0
# Interpolation spans no more than so many of the reference's usual steps.
_WIDEST_BRACKET = 5.0


class _Stretch(NamedTuple):
    time: np.ndarray
    level: np.ndarray

    @property
    def span(self) -> float:
        return float(self.time[-1] - self.time[0])


def levelled(curves: LightCurves, segment: np.ndarray) -> LightCurves:
    """`segment` numbers each point's instrument or, if it is odd, its sector."""
    changes = np.flatnonzero(segment[1:] != segment[:-1]) + 1
    runs = np.searchsorted(curves.offsets, changes, "right") - 1
    runs = np.unique(runs[curves.offsets[runs] != changes])
    if not len(runs):
        return curves
    value, error, moved = curves.value.copy(), curves.error.copy(), set()
    is_total_flux = curves.photometry.kind == "flux" and not curves.photometry.difference
    for run in runs:
        rows = slice(curves.offsets[run], curves.offsets[run + 1])
        # Between instruments a difference flux may need a factor or a constant, and nothing says which.
        if curves.photometry.kind == "flux" and not is_total_flux and not (segment[rows] & 1).all():
            continue
        level = magnitude_of(value[rows]) if is_total_flux else value[rows]
        steps = _steps(curves.time[rows], level, segment[rows])
        if is_total_flux:
            value[rows] *= flux_of(-steps, 0)
            error[rows] *= flux_of(-steps, 0)
        else:
            value[rows] -= steps
        moved |= {run // len(curves.bands)} if steps.any() else set()
    if moved:
        after = f" to one level; {option('no_level')} leaves them as they are."
        log.warning(Counted("Brought the sectors or instruments of ", len(moved), "object", after))
    return replace(curves, value=value, error=error)


def _steps(time: np.ndarray, level: np.ndarray, segment: np.ndarray) -> np.ndarray:
    """How far each point's segment lies from the largest one. Segments join it one at a time."""
    usable, steps = ~np.isnan(level), np.zeros(len(time))
    codes, sizes = np.unique(segment[usable], return_counts=True)
    members = {code: np.flatnonzero(usable & (segment == code)) for code in codes[sizes >= _FEWEST_POINTS]}
    if len(members) < 2:
        return steps
    middle = {code: float(np.median(time[rows])) for code, rows in members.items()}
    largest, *waiting = sorted(members, key=lambda code: (-len(members[code]), middle[code]))
    if all(code & 1 for code in members):
        waiting.sort(key=lambda code: abs(middle[code] - middle[largest]))
    joined, in_joined = [largest], usable & (segment == largest)

    def stretch(rows: np.ndarray) -> _Stretch:
        return _Stretch(time[rows], level[rows] - steps[rows])

    for code in waiting:
        own, is_sector = stretch(members[code]), bool(code & 1)
        step = _overlapping_step(stretch(in_joined), own, _SECTOR_SIGMAS if is_sector else _INSTRUMENT_SIGMAS)
        if step is None:
            nearest = min(joined, key=lambda other: abs(middle[other] - middle[code]))
            step = _successive_step(stretch(members[nearest]), own, is_sector)
        steps[segment == code] = step
        joined.append(code)
        in_joined[members[code]] = True
    return steps


def _overlapping_step(reference: _Stretch, own: _Stretch, sigmas: float) -> float | None:
    """From the points that lie between two of the reference's; None if too few do."""
    gaps = np.diff(reference.time)
    bracket = np.searchsorted(reference.time, own.time) - 1
    inside = (bracket >= 0) & (bracket < len(gaps))
    # A night's exposures come in bursts, so the usual step is one of the longer ones.
    inside[inside] = gaps[bracket[inside]] <= _WIDEST_BRACKET * np.quantile(gaps, 0.8)
    _, which, sizes = np.unique(bracket[inside], return_inverse=True, return_counts=True)
    if len(sizes) < _FEWEST_POINTS:
        return None
    # The points of one bracket share its error, and count once.
    apart = np.bincount(which, own.level[inside] - np.interp(own.time[inside], *reference)) / sizes
    step = float(np.median(apart))
    # The spread of a few is itself uncertain, so they count as fewer.
    spread = _SIGMA_PER_MAD * np.quantile(np.abs(apart - step), 0.5, method="higher")
    error = _MEDIAN_ERROR * spread / np.sqrt(len(apart) - _FEWEST_POINTS + 2)
    # Interpolation cuts the corners of a bent curve: by no more than it does for the reference's own points.
    time, level = reference
    bend = np.median(level[1::2] - np.interp(time[1::2], time[::2], level[::2]))
    return step if abs(step) > max(sigmas * error, abs(bend)) else 0.0


def _successive_step(reference: _Stretch, own: _Stretch, is_sector: bool) -> float:
    both = (reference, own)
    gap = max(own.time[0] - reference.time[-1], reference.time[0] - own.time[-1])
    shorter = min(reference.span, own.span)
    if min(len(one.time) for one in both) < _BLOCKS * _FEWEST_PER_BLOCK:
        return 0.0
    blocks = [np.array([np.median(part) for part in np.array_split(one.level, _BLOCKS)]) for one in both]
    step = float(np.median(own.level) - np.median(reference.level))
    variance = sum(one.var(ddof=1) for one in blocks)
    if sum(np.mean(np.diff(one) ** 2) for one in blocks) >= 2 * _SLOW * variance:
        if is_sector:
            return step if abs(step) > _SECTOR_SIGMAS * np.sqrt(variance / _BLOCKS) else 0.0
        # A star that wanders makes steps too, but not far beyond the scatter of its blocks.
        believable = gap < _EDGE_SHARE * shorter and abs(step) < _LARGEST_UNSEEN_STEP
        return step if believable and abs(step) > _SECTOR_SIGMAS * np.sqrt(variance) else 0.0
    if not is_sector:
        return 0.0
    if 0 <= gap < _EDGE_SHARE * shorter:
        return _step_at_edges(reference, own, _EDGE_SHARE * shorter + gap / 2)
    drift = max(np.ptp(one) / part.span for one, part in zip(blocks, both, strict=True))
    reach = max(gap, 0) + (reference.span + own.span) / 2
    return step if abs(step) > _BEYOND_DRIFT * drift * reach else 0.0


def _step_at_edges(reference: _Stretch, own: _Stretch, reach: float) -> float:
    """The step with which one polynomial best fits both sides of the gap."""
    join = (max(own.time[0], reference.time[0]) + min(own.time[-1], reference.time[-1])) / 2
    time, level = (np.concatenate(pair) for pair in zip(reference, own, strict=True))
    is_own, near = np.arange(len(time)) >= len(reference.time), np.abs(time - join) <= reach
    if min(np.count_nonzero(near & side) for side in (is_own, ~is_own)) < _FEWEST_POINTS / 2:
        return 0.0
    fits = []
    for degree in range(2, min(_HIGHEST_DEGREE, int(near.sum()) // 4) + 1):
        design = np.column_stack([is_own[near], np.vander((time[near] - join) / reach, degree + 1)])
        solver = np.linalg.pinv(design)
        terms = solver @ level[near]
        residual = level[near] - design @ terms
        # What the polynomial misses is alike from point to point, and hardly averages out.
        white = np.mean(np.diff(residual) ** 2) / 2
        missed = max(residual.var() - white, 0) * len(residual) / _INDEPENDENT_MISSES
        fits.append((np.sqrt(white + missed) * np.linalg.norm(solver[0]), float(terms[0])))
    error, step = min(fits)
    return step if abs(step) > _SECTOR_SIGMAS * error else 0.0
