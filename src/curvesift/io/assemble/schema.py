"""What pieces of photometry hold, and the one form that they are all given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from curvesift._utils.limits import MAX_BANDS
from curvesift._utils.logs import log
from curvesift._utils.text import count_of, some_of
from curvesift.bands import by_wavelength
from curvesift.errors import InputError, option
from curvesift.io.columns.names import NO_COLUMN
from curvesift.io.columns.types import as_integers
from curvesift.io.surveys.observations import REASON_TEXT, Account, DropReason, Meaning, Observations, counted
from curvesift.photometry import DEFAULT_ZERO_POINT, Photometry

# A plain table with a larger share of negative fluxes is difference photometry.
_MANY_NEGATIVE = 0.05
# An input of at least so many rows is refused if most are lost for want of an error that is positive.
_FEWEST_TO_JUDGE = 100
_MOST_LAYOUTS_SAID = 8
_FIRST_ROWS = 20_000


@dataclass(frozen=True)
class FileSummary:
    """What some points hold, in few words."""

    source: str
    meaning: Meaning
    bands: tuple[tuple[str, float], ...]
    integer_ids: bool
    has_detected: bool
    has_segments: bool
    kept: int
    limits: int
    negative: int
    dropped: dict[str, int]
    account: Account
    notes: tuple[str, ...]

    @classmethod
    def of(cls, points: Observations) -> Self:
        kept = points.reason == DropReason.KEPT.value
        is_limit = points.reason == DropReason.UPPER_LIMIT.value
        # The first rows have every band as a rule, and are quick to look at.
        for rows in (slice(_FIRST_ROWS), slice(None)):
            used = np.bincount(points.band[rows][(kept[rows] | is_limit[rows])], minlength=len(points.bands))
            if used.all():
                break
        return cls(
            points.source,
            points.meaning,
            tuple(band for band, is_used in zip(points.bands, used, strict=True) if is_used),
            as_integers(points.ids) is not None,
            points.detected is not None,
            points.segment is not None,
            int(np.count_nonzero(kept)),
            int(np.count_nonzero(is_limit)),
            int(np.count_nonzero(kept & (points.value < 0))) if points.meaning.is_flux else 0,
            counted(points.reason),
            points.account,
            points.notes,
        )


@dataclass(frozen=True)
class Schema:
    """The form that all the curves of one input take, whichever part of it they come from."""

    photometry: Photometry
    bands: tuple[tuple[str, float], ...]
    integer_ids: bool
    has_detected: bool
    has_segments: bool
    removes_baselines: bool
    has_totals: bool  # among differences
    account: tuple[str, ...]


def common_schema(summaries: Sequence[FileSummary]) -> Schema:
    """The one meaning that all these points can be given, or an error if there is none."""
    filled = [summary for summary in summaries if summary.kept or summary.limits] or summaries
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
    photometry = Photometry(
        "flux" if fluxes else "magnitude",
        zero_point,
        _is_difference(filled),
        frames.pop() if len(frames) == 1 else None if None in frames else "heliocentric",
    )
    return Schema(
        photometry,
        tuple(bands),
        all(summary.integer_ids for summary in summaries),
        all(summary.has_detected for summary in filled if summary.kept),
        any(summary.has_segments for summary in filled),
        bool(fluxes) and photometry.difference and all(summary.meaning.may_level for summary in filled),
        any(is_total_among(summary.meaning, photometry) for summary in filled),
        _account(filled, photometry, whole=True),
    )


def check_errors(summaries: Sequence[FileSummary]) -> None:
    """Refuse an input that would lose most of its rows to their errors."""
    lost = sum(summary.dropped.get(REASON_TEXT[DropReason.BAD_ERROR], 0) for summary in summaries)
    if lost >= _FEWEST_TO_JUDGE and lost > sum(summary.kept for summary in summaries):
        worst = max(summaries, key=lambda summary: summary.dropped.get(REASON_TEXT[DropReason.BAD_ERROR], 0))
        role = "flux_err" if worst.meaning.is_flux else "mag_err"
        raise InputError(
            f"{worst.source}: most of its errors are zero or negative: name the right column with"
            f" {option('column', **{role: 'NAME'})}, or estimate them with"
            f" {option('column', **{role: NO_COLUMN})}"
        )


def check_parts_agree(summaries: Sequence[FileSummary]) -> None:
    """Refuse a file that is read in parts, if what the parts hold would have them read in different ways."""
    first: dict[str, FileSummary] = {}
    for summary in (summary for summary in summaries if summary.kept):
        one, other = first.setdefault(summary.source, summary).account.choices, summary.account.choices
        for role in (role for role in one if one[role] != other[role]):
            raise InputError(
                f"{summary.source}: some of its rows would take the {role} from {one[role] or other[role]!r},"
                f" and others not: choose with {option('column', **{role: 'NAME'})}"
            )


def is_total_among(meaning: Meaning, photometry: Photometry) -> bool:
    """Whether these are a star's plain magnitudes, read together with alerts or other difference fluxes."""
    return photometry.difference and photometry.kind == "flux" and not (meaning.is_flux or meaning.difference)


def _is_difference(summaries: Sequence[FileSummary]) -> bool:
    if any(one.meaning.is_flux for one in summaries):
        summaries = [one for one in summaries if one.meaning.is_flux or one.meaning.difference]
    stated = {o.meaning.difference: o.source for o in summaries if o.meaning.difference is not None}
    plain = [summary for summary in summaries if summary.meaning.difference is None]
    if sum(o.negative for o in plain) > _MANY_NEGATIVE * sum(o.kept for o in plain):
        stated[True] = plain[0].source
    if len(stated) > 1:
        raise InputError(
            f"{stated[True]}: it is difference photometry, but {stated[False]} is total: read them apart"
        )
    return True in stated


def _account(summaries: Sequence[FileSummary], photometry: Photometry, whole: bool) -> tuple[str, ...]:
    """A line for each layout; the `whole` one names the columns that were not used too."""
    lines = []
    for summary in summaries:
        account, meaning = summary.account, summary.meaning
        zero_point = "unknown" if meaning.zero_point is None else f"{meaning.zero_point:g}"
        is_difference = photometry.difference and not is_total_among(meaning, photometry)
        words = [
            "difference" if is_difference else "relative" if account.scale == "relative" else "total",
            f"flux, zero point {zero_point}" if meaning.is_flux else "magnitudes",
            "(AB)" * (account.scale == "AB"),
        ]
        unused = f" Not used: {', '.join(account.unused)}." if whole and account.unused else ""
        lines.append(f"Read as {account.format}: {' '.join(filter(None, words))}; {account.columns}.{unused}")
    return tuple(dict.fromkeys(lines))


def log_summaries(
    summaries: Sequence[FileSummary], schema: Schema, passed_over: Sequence[str], whole: bool
) -> None:
    """Say how each layout was understood, and each doubt once."""
    filled = [summary for summary in summaries if summary.kept or summary.limits]
    lines = schema.account if whole else _account(filled, schema.photometry, whole=False)
    for line in lines if whole else lines[:_MOST_LAYOUTS_SAID]:
        log.info(line)
    if not whole and len(lines) > _MOST_LAYOUTS_SAID:
        log.info(f"And {count_of(len(lines) - _MOST_LAYOUTS_SAID, 'other layout')}, which convert lists.")
    if weighty := list(dict.fromkeys(name for summary in filled for name in summary.account.weighty)):
        source = next(summary.source for summary in filled if summary.account.weighty)
        log.warning(
            f"{source}: Not used, though it may matter: {some_of(weighty)}. Give"
            f" {option('column', bad='NAME')} for one that marks bad rows; likewise limit, zero_point, time."
        )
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
