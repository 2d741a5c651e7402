"""What pieces of photometry hold, and the one form that they are all given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from curvesift._utils.limits import MAX_BANDS
from curvesift._utils.logs import log
from curvesift._utils.text import count_of
from curvesift.bands import by_wavelength
from curvesift.errors import InputError, option
from curvesift.io.columns.types import as_integers
from curvesift.io.surveys.observations import DropReason, Meaning, Observations, counted
from curvesift.photometry import DEFAULT_ZERO_POINT, Photometry

# A plain table with a larger share of negative fluxes is difference photometry.
_MANY_NEGATIVE = 0.05


@dataclass(frozen=True)
class FileSummary:
    """What some points hold, in few words."""

    source: str
    meaning: Meaning
    bands: tuple[tuple[str, float], ...]
    integer_ids: bool
    has_detected: bool
    kept: int
    negative: int
    dropped: dict[str, int]
    format: str
    notes: tuple[str, ...]

    @classmethod
    def of(cls, points: Observations) -> Self:
        kept = points.reason == DropReason.KEPT
        used = (
            np.ones(len(points.bands))
            if kept.all() and len(kept)
            else np.bincount(points.band[kept], minlength=len(points.bands))
        )
        return cls(
            points.source,
            points.meaning,
            tuple(band for band, is_used in zip(points.bands, used, strict=True) if is_used),
            as_integers(points.ids) is not None,
            points.detected is not None,
            int(np.count_nonzero(kept)),
            int(np.count_nonzero(kept & (points.value < 0))) if points.meaning.is_flux else 0,
            counted(points.reason),
            points.format,
            points.notes,
        )


@dataclass(frozen=True)
class Schema:
    """The form that all the curves of one input take, whichever part of it they come from."""

    photometry: Photometry
    bands: tuple[tuple[str, float], ...]
    integer_ids: bool
    has_detected: bool


def common_schema(summaries: Sequence[FileSummary]) -> Schema:
    """The one meaning that all these points can be given, or an error if there is none."""
    filled = [summary for summary in summaries if summary.kept] or summaries
    bands = by_wavelength(dict(band for summary in filled for band in summary.bands).items())
    if len(bands) > MAX_BANDS:
        raise InputError(
            f"{filled[0].source}: {len(bands):,} bands are past the limit of {MAX_BANDS}:"
            f" name the right column with {option('column', band='NAME')}"
        )
    fluxes = [summary for summary in filled if summary.meaning.is_flux]
    zero_points = {summary.meaning.zero_point for summary in fluxes}
    if None in zero_points and (len(zero_points) > 1 or len(fluxes) < len(filled)):
        unknown = next(summary.source for summary in fluxes if summary.meaning.zero_point is None)
        raise InputError(
            f"{unknown}: its fluxes have no known zero point to merge them with the others: give"
            f" {option('zero_point')}"
        )
    zero_point = DEFAULT_ZERO_POINT if len(zero_points) > 1 else next(iter(zero_points), None)
    frames = {summary.meaning.time_frame for summary in filled}
    return Schema(
        Photometry(
            "flux" if fluxes else "magnitude",
            zero_point,
            _is_difference(filled),
            frames.pop() if len(frames) == 1 else None if None in frames else "heliocentric",
        ),
        tuple(bands),
        all(summary.integer_ids for summary in summaries),
        all(summary.has_detected for summary in filled),
    )


def _is_difference(summaries: Sequence[FileSummary]) -> bool:
    stated = {o.meaning.difference: o.source for o in summaries if o.meaning.difference is not None}
    plain = [summary for summary in summaries if summary.meaning.difference is None]
    if sum(o.negative for o in plain) > _MANY_NEGATIVE * sum(o.kept for o in plain):
        stated[True] = plain[0].source
    if len(stated) > 1:
        raise InputError(
            f"{stated[True]}: it is difference photometry, but {stated[False]} is total: read them apart"
        )
    return True in stated


def log_summaries(summaries: Sequence[FileSummary], passed_over: Sequence[str]) -> None:
    """Say which formats were recognised, and each doubt once."""
    if formats := [name for name in dict.fromkeys(summary.format for summary in summaries) if name]:
        log.info(f"Read as {'; '.join(formats)}.")
    for note, source in {note: o.source for o in reversed(summaries) for note in o.notes}.items():
        log.warning(f"{source}: {note}")
    if passed_over:
        log.warning(
            f"Passed over {count_of(len(passed_over), 'table')} with no photometry, such as {passed_over[0]}."
        )


def log_dropped(dropped: Mapping[str, int]) -> None:
    if dropped:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in dropped.items())
        log.warning(f"Dropped {count_of(sum(dropped.values()), 'row')}: {reasons}.")
