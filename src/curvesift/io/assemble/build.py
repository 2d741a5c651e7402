"""Making `LightCurves` of the `Observations` of one or more files."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from curvesift._utils.limits import MAX_POINTS_PER_OBJECT
from curvesift._utils.logs import log
from curvesift.curves import REFERENCE_PREFIX, LightCurves
from curvesift.errors import InputError, option
from curvesift.io.assemble.baseline import without_baselines
from curvesift.io.assemble.rounding import with_time_resolution
from curvesift.io.assemble.scatter import with_estimated_errors
from curvesift.io.assemble.schema import Schema, is_total_among
from curvesift.io.assemble.segments import levelled
from curvesift.io.assemble.sort import Rows, ordered, ordered_limits
from curvesift.io.columns.ids import distinct, gather, match
from curvesift.io.columns.times import to_heliocentric
from curvesift.io.columns.types import stacked
from curvesift.io.surveys.metadata import middle_values
from curvesift.io.surveys.observations import DropReason, Observations, counted
from curvesift.photometry import Photometry, fluxes_at


def build(pieces: Sequence[Observations], schema: Schema) -> LightCurves:
    """Merge, sort and finish cleaning points whose bad values are marked."""
    every_id = pl.concat([piece.ids for piece in pieces], rechunk=False)
    names = distinct(every_id)
    ids = (distinct(names.cast(pl.Int64)) if schema.integer_ids else names).alias("object_id")
    places = np.split(match(every_id, ids), np.cumsum([len(piece.ids) for piece in pieces])[:-1])
    metadata = per_object(pieces, places, len(ids))
    totals = np.zeros(len(ids), bool)
    if schema.has_totals:
        totals = _totals(pieces, places, ids, schema)
        for name in (REFERENCE_PREFIX + band for band, _ in schema.bands):
            given = metadata[name].to_numpy() if name in metadata else np.nan
            metadata[name] = pl.Series(name, np.where(totals, np.inf, given), nan_to_null=True)
    parts = [_rows(piece, place, metadata, schema) for piece, place in zip(pieces, places, strict=True)]
    rows = Rows._make(None if column[0] is None else _joined(column) for column in zip(*parts, strict=True))
    offsets, (time, value, error, detected, segment) = ordered(rows, len(ids), len(schema.bands))
    curves = LightCurves(
        ids,
        tuple(name for name, _ in schema.bands),
        tuple(length for _, length in schema.bands),
        offsets,
        time,
        value,
        error,
        detected,
        schema.photometry,
        metadata,
    )
    _check_sizes(curves, pieces[0].source)
    limits = ordered_limits(rows, curves)
    curves = replace(curves, limits=limits, dropped=counted(rows.reason), account=schema.account)
    if segment is not None:
        curves = levelled(curves, segment)
    curves = with_estimated_errors(curves)
    if schema.removes_baselines:
        curves = without_baselines(curves, spared=totals)
    repeated = (
        rows.owner[rows.reason == DropReason.REPEATED.value]
        if "repeated" in curves.dropped
        else rows.owner[:0]
    )
    return with_time_resolution(curves, np.bincount(repeated, minlength=len(curves)))


def _totals(
    pieces: Sequence[Observations], places: Sequence[np.ndarray], ids: pl.Series, schema: Schema
) -> np.ndarray:
    """The objects from which nothing was subtracted. Plain magnitudes may also add to an alert."""
    differences, plain, stated = np.zeros((3, len(ids)), bool)
    for piece, place in zip(pieces, places, strict=True):
        kind = plain if piece.meaning.difference is None else stated
        (kind if is_total_among(piece.meaning, schema.photometry) else differences)[place[place >= 0]] = True
    if len(both := np.flatnonzero(stated & differences)):
        raise InputError(
            f"object {ids[int(both[0])]} has difference photometry in one file and total in another: read"
            " them apart"
        )
    return (plain | stated) & ~differences


def _rows(piece: Observations, place: np.ndarray, metadata: Mapping[str, pl.Series], schema: Schema) -> Rows:
    """One piece in the common form. `place` is the object of each of its ids."""
    position = {name: at for at, (name, _) in enumerate(schema.bands)}
    band = np.array([position.get(name, 0) for name, _ in piece.bands], np.uint8).take(piece.band)
    detected = np.zeros(len(band), bool) if piece.detected is None else piece.detected
    segment = np.zeros(len(band), np.uint32) if piece.segment is None else piece.segment
    return Rows(
        place.take(piece.object),
        band,
        _times(piece, place, metadata, schema),
        *_brightness(piece, schema.photometry),
        detected if schema.has_detected else None,
        segment if schema.has_segments else None,
        piece.reason.copy(),
    )


def _check_sizes(curves: LightCurves, source: str) -> None:
    """Refuse an object with more points than any survey has."""
    if (most := curves.sizes.max(initial=0)) > MAX_POINTS_PER_OBJECT:
        raise InputError(
            f"{source}: object {curves.ids[int(curves.sizes.argmax())]} has {most:,} points, past the"
            f" limit of {MAX_POINTS_PER_OBJECT:,}: name the id column with"
            f" {option('column', object_id='NAME')}, or bin the curve"
        )


def _joined(arrays: Sequence[np.ndarray]) -> np.ndarray:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _times(
    piece: Observations, place: np.ndarray, metadata: Mapping[str, pl.Series], schema: Schema
) -> np.ndarray:
    frame = piece.meaning.time_frame
    if frame is None or schema.photometry.time_frame in (None, frame):
        return piece.time
    ra, dec = (
        gather(metadata[name], place).to_numpy() if name in metadata else np.full(len(place), np.nan)
        for name in ("ra", "dec")
    )
    if np.isnan(ra + dec).any():
        log.warning(
            f"Some {frame} times are merged with others without a position to correct them with:"
            " they may differ by up to 8 minutes."
        )
    return to_heliocentric(piece.time, frame, ra[piece.object], dec[piece.object])


def _brightness(piece: Observations, photometry: Photometry) -> tuple[np.ndarray, np.ndarray]:
    own, wanted = piece.meaning.zero_point, photometry.zero_point
    is_flux = piece.meaning.is_flux
    if wanted is None or own == wanted or (is_flux and own is None):
        return piece.value, piece.error
    with np.errstate(all="ignore"):
        return fluxes_at(wanted, piece.value, piece.error, own if is_flux else None)


def per_object(
    pieces: Sequence[Observations], places: Sequence[np.ndarray], objects: int
) -> dict[str, pl.Series]:
    """One value of each extra column for each object. `places` are the objects of each piece's ids."""
    columns = defaultdict(list)
    for piece, place in zip(pieces, places, strict=True):
        owners = place[piece.object] if piece.extras else place
        for name, values in piece.extras.items():
            columns[name].append((owners, values))
    merged = {}
    for name, parts in columns.items():
        owners, values = _joined([owners for owners, _ in parts]), stacked([values for _, values in parts])
        merged[name] = middle_values(owners, values, objects).alias(name)
    return merged
