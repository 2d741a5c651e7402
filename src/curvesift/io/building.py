"""Making `LightCurves` of the `Points` of one or more files."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from curvesift.bands import BandChoices, band_name, by_wavelength, wavelength
from curvesift.curves import DEFAULT_ZERO_POINT, MAG_PER_LOG_FLUX, LightCurves, Photometry
from curvesift.errors import InputError
from curvesift.io.cells import as_ids, as_integers, encoded
from curvesift.io.cleaning import clean_order, reject_bad_values
from curvesift.io.matching import distinct, gather, match
from curvesift.io.points import REASON_TEXT, Meaning, Points, Reason
from curvesift.limits import MAX_BANDS, MAX_POINTS_PER_OBJECT

Values = Sequence[Any] | np.ndarray | pl.Series

# A plain table with a larger share of negative fluxes is difference photometry.
_MANY_NEGATIVE = 0.05


@dataclass(frozen=True)
class Outline:
    """What some points hold, in few words."""

    source: str
    meaning: Meaning
    bands: tuple[tuple[str, float], ...]
    integer_ids: bool
    has_detected: bool
    kept: int
    negative: int

    @classmethod
    def of(cls, points: Points) -> Self:
        kept = points.reason == Reason.KEPT
        every = bool(kept.all())
        used = np.zeros(len(points.bands), dtype=bool)
        used[points.band if every else points.band[kept]] = True
        return cls(
            points.source,
            points.meaning,
            tuple(band for band, is_used in zip(points.bands, used, strict=True) if is_used),
            as_integers(points.ids) is not None,
            points.detected is not None,
            int(np.count_nonzero(kept)),
            int(np.count_nonzero(kept & (points.value < 0))) if points.meaning.is_flux else 0,
        )


@dataclass(frozen=True)
class Common:
    """The form that all the curves of one input take, whichever part of it they come from."""

    photometry: Photometry
    bands: tuple[tuple[str, float], ...]
    integer_ids: bool
    has_detected: bool


def common_form(outlines: Sequence[Outline]) -> Common:
    """The one meaning that all these points can be given, or an error if there is none."""
    filled = [outline for outline in outlines if outline.kept] or outlines
    bands = by_wavelength(dict(band for outline in filled for band in outline.bands).items())
    if len(bands) > MAX_BANDS:
        raise InputError(
            f"{filled[0].source}: {len(bands):,} bands are past the limit of {MAX_BANDS}:"
            " name the right column with --column band=NAME"
        )
    fluxes = [outline for outline in filled if outline.meaning.is_flux]
    zero_points = {outline.meaning.zero_point for outline in fluxes}
    if None in zero_points and (len(zero_points) > 1 or len(fluxes) < len(filled)):
        unknown = next(outline.source for outline in fluxes if outline.meaning.zero_point is None)
        raise InputError(
            f"{unknown}: its fluxes have no known zero point to merge them with the others: give --zero-point"
        )
    zero_point = DEFAULT_ZERO_POINT if len(zero_points) > 1 else next(iter(zero_points), None)
    frames = {outline.meaning.time_frame for outline in filled}
    return Common(
        Photometry(
            "flux" if fluxes else "magnitude",
            zero_point,
            _is_difference(filled),
            frames.pop() if len(frames) == 1 else None,
        ),
        tuple(bands),
        all(outline.integer_ids for outline in outlines),
        all(outline.has_detected for outline in filled),
    )


def _is_difference(outlines: Sequence[Outline]) -> bool:
    stated = {o.meaning.difference: o.source for o in outlines if o.meaning.difference is not None}
    plain = [outline for outline in outlines if outline.meaning.difference is None]
    if sum(o.negative for o in plain) > _MANY_NEGATIVE * sum(o.kept for o in plain):
        stated[True] = plain[0].source
    if len(stated) > 1:
        raise InputError(
            f"{stated[True]}: it is difference photometry, but {stated[False]} is total: read them apart"
        )
    return True in stated


def build(pieces: Sequence[Points], common: Common) -> LightCurves:
    """Merge, sort and finish cleaning points whose bad values are marked."""
    names = distinct(pl.concat([piece.ids for piece in pieces], rechunk=False))
    ids = (distinct(names.cast(pl.Int64)) if common.integer_ids else names).alias("object_id")
    band_position = {name: position for position, (name, _) in enumerate(common.bands)}
    ends = np.cumsum([len(piece.ids) for piece in pieces])
    places = np.split(match(pl.concat([piece.ids for piece in pieces], rechunk=False), ids), ends[:-1])

    curves = []
    for piece, place in zip(pieces, places, strict=True):
        curve = (place * len(band_position)).take(piece.object)
        curve += np.array([band_position.get(name, 0) for name, _ in piece.bands], np.uint8).take(piece.band)
        curves.append(curve)
    curve = _joined(curves)
    brightness = [_brightness(piece, common.photometry) for piece in pieces]
    value, error = (_joined(part) for part in zip(*brightness, strict=True))
    time, reason = _joined([p.time for p in pieces]), np.concatenate([p.reason for p in pieces])
    detected = None
    if common.has_detected:
        detected = _joined(
            [np.zeros(len(p.time), bool) if p.detected is None else p.detected for p in pieces]
        )
    metadata = _per_object(pieces, places, len(ids))

    rows, offsets = clean_order(curve, time, value, error, detected, reason, (len(ids), len(common.bands)))
    counts = np.bincount(reason[reason != Reason.KEPT], minlength=len(Reason))
    result = LightCurves(
        ids,
        tuple(name for name, _ in common.bands),
        tuple(length for _, length in common.bands),
        offsets,
        time.take(rows),
        value.take(rows),
        error.take(rows),
        None if detected is None else detected.take(rows),
        common.photometry,
        metadata,
        {text: int(counts[why]) for why, text in REASON_TEXT.items() if counts[why]},
    )
    check_sizes(ids, np.diff(result.object_offsets), pieces[0].source)
    return result


def check_sizes(ids: pl.Series, points: np.ndarray, source: str) -> None:
    """Refuse an object with more points than any survey has."""
    if points.max(initial=0) > MAX_POINTS_PER_OBJECT:
        raise InputError(
            f"{source}: object {ids[int(points.argmax())]} has {points.max():,} points, past the limit of"
            f" {MAX_POINTS_PER_OBJECT:,}: name the id column with --column object_id=NAME, or bin the curve"
        )


def _joined(arrays: Sequence[np.ndarray]) -> np.ndarray:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _brightness(piece: Points, photometry: Photometry) -> tuple[np.ndarray, np.ndarray]:
    own, wanted = piece.meaning.zero_point, photometry.zero_point
    if wanted is None or own == wanted:
        return piece.value, piece.error
    with np.errstate(all="ignore"):
        if not piece.meaning.is_flux:
            flux = 10 ** (0.4 * (wanted - piece.value))
            return flux, flux * piece.error / MAG_PER_LOG_FLUX
        factor = 1.0 if own is None else 10 ** (0.4 * (wanted - own))
        return piece.value * factor, piece.error * factor


def _per_object(pieces: Sequence[Points], places: Sequence[np.ndarray], objects: int) -> dict[str, pl.Series]:
    columns = defaultdict(list)
    for piece, place in zip(pieces, places, strict=True):
        owners = place.take(piece.object) if piece.extras else place
        for name, values in piece.extras.items():
            columns[name].append((owners, values))
    merged = {}
    for name, parts in columns.items():
        kinds = {values.dtype for _, values in parts}
        kind = kinds.pop() if len(kinds) == 1 else pl.String if pl.String in kinds else pl.Float64
        values = pl.concat([values.cast(kind) for _, values in parts], rechunk=False)
        merged[name] = middle_values(_joined([owners for owners, _ in parts]), values, objects).alias(name)
    return merged


def middle_values(owners: np.ndarray, values: pl.Series, objects: int) -> pl.Series:
    """Each object's median among its rows' values, which no row order changes; null if it has none."""
    if values.dtype.is_float():
        rank = values.to_numpy()
        rows = np.flatnonzero(~np.isnan(rank) & (owners >= 0))
    else:
        rank = match(values, distinct(values))
        rows = np.flatnonzero((rank >= 0) & (owners >= 0))
    chosen = np.full(objects, -1)
    chosen[owners[rows]] = rows
    varies = np.zeros(objects, dtype=bool)
    varies[owners[rows[rank[rows] != rank[chosen[owners[rows]]]]]] = True
    rows = rows[varies[owners[rows]]]
    rows = rows[np.lexsort([rank[rows], owners[rows]])]
    varied, starts, counts = np.unique(owners[rows], return_index=True, return_counts=True)
    chosen[varied] = rows[starts + (counts - 1) // 2]
    return gather(values, chosen)


def from_arrays(
    object_id: Values,
    time: Values,
    band: Values,
    value: Values,
    error: Values,
    *,
    detected: Values | None = None,
    photometry: Photometry = Photometry(),
    metadata: Mapping[str, Values] | None = None,
    bands: BandChoices | None = None,
) -> LightCurves:
    """Clean, sorted curves from one value per point, in any order. Nothing is logged.

    Parameters
    ----------
    object_id, time, band, value, error, detected : arrays of shape (points,)
    photometry
        What the values mean.
    metadata
        Columns with one value per object; that called `object_id` says which.
    bands
        New names or wavelengths, as in `curvesift.read`.
    """
    objects, ids = encoded(pl.Series(object_id).to_arrow())
    band_codes, spellings = encoded(pl.Series(band).to_arrow())
    names = [band_name(spelling, choices=bands) for spelling in spellings]
    time, value, error = (np.ascontiguousarray(x, dtype=np.float64) for x in (time, value, error))
    is_flux, reason = photometry.kind == "flux", np.zeros(len(time), dtype=np.uint8)
    reject_bad_values(reason, time, value, error, is_flux)
    meaning = Meaning(is_flux, photometry.zero_point, photometry.difference, photometry.time_frame)
    known = tuple((name, wavelength(name, bands)) for name in names)
    flags = None if detected is None else np.asarray(detected, dtype=bool)
    points = Points("the arrays", meaning, ids, known, objects, band_codes, time, value, error, reason, flags)
    common = Common(
        photometry,
        tuple(by_wavelength(dict(known).items())),
        as_ids(ids).dtype.is_integer(),
        flags is not None,
    )
    curves = build([points], common)
    if not metadata:
        return curves
    columns = {name: pl.Series(name, values) for name, values in metadata.items()}
    rows = match(curves.ids, columns.pop("object_id"))
    return replace(curves, metadata={name: gather(values, rows) for name, values in columns.items()})
