"""Making `LightCurves` of the `Points` of one or more files."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from curvesift.bands import BandChoices, band_name, by_wavelength, wavelength
from curvesift.curves import LightCurves, Photometry, fluxes_at
from curvesift.errors import InputError
from curvesift.io.cells import as_ids, encoded, stacked
from curvesift.io.cleaning import clean_order, reject_bad_values
from curvesift.io.matching import distinct, gather, match
from curvesift.io.outlines import Common
from curvesift.io.points import Meaning, Points, counted
from curvesift.io.times import to_heliocentric
from curvesift.limits import MAX_POINTS_PER_OBJECT
from curvesift.threads import parallel_map

log = logging.getLogger(__name__)

Values = Sequence[Any] | np.ndarray | pl.Series


def build(pieces: Sequence[Points], common: Common) -> LightCurves:
    """Merge, sort and finish cleaning points whose bad values are marked."""
    names = distinct(pl.concat([piece.ids for piece in pieces], rechunk=False))
    ids = (distinct(names.cast(pl.Int64)) if common.integer_ids else names).alias("object_id")
    band_position = {name: position for position, (name, _) in enumerate(common.bands)}
    ends = np.cumsum([len(piece.ids) for piece in pieces])
    places = np.split(match(pl.concat([piece.ids for piece in pieces], rechunk=False), ids), ends[:-1])

    curves = []
    for piece, place in zip(pieces, places, strict=True):
        curve = (place * len(band_position))[piece.object]
        curve += np.array([band_position.get(name, 0) for name, _ in piece.bands], np.uint8)[piece.band]
        curves.append(curve)
    curve = _joined(curves)
    brightness = [_brightness(piece, common.photometry) for piece in pieces]
    value, error = (_joined(part) for part in zip(*brightness, strict=True))
    reason = np.concatenate([piece.reason for piece in pieces])
    detected = None
    if common.has_detected:
        detected = _joined(
            [np.zeros(len(p.time), bool) if p.detected is None else p.detected for p in pieces]
        )
    metadata = per_object(pieces, places, len(ids))
    time = _joined([_times(p, place, metadata, common) for p, place in zip(pieces, places, strict=True)])

    shape = len(ids), len(common.bands)
    rows, time, offsets = clean_order(curve, time, value, error, detected, reason, shape)
    columns = [value, error] if detected is None else [value, error, detected]
    value, error, *flags = parallel_map(lambda column: column.take(rows), columns)
    result = LightCurves(
        ids,
        tuple(name for name, _ in common.bands),
        tuple(length for _, length in common.bands),
        offsets,
        time,
        value,
        error,
        flags[0] if flags else None,
        common.photometry,
        metadata,
        counted(reason),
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


def _times(piece: Points, place: np.ndarray, metadata: Mapping[str, pl.Series], common: Common) -> np.ndarray:
    frame = piece.meaning.time_frame
    if frame is None or common.photometry.time_frame in (None, frame):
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


def _brightness(piece: Points, photometry: Photometry) -> tuple[np.ndarray, np.ndarray]:
    own, wanted = piece.meaning.zero_point, photometry.zero_point
    is_flux = piece.meaning.is_flux
    if wanted is None or own == wanted or (is_flux and own is None):
        return piece.value, piece.error
    with np.errstate(all="ignore"):
        return fluxes_at(wanted, piece.value, piece.error, own if is_flux else None)


def per_object(pieces: Sequence[Points], places: Sequence[np.ndarray], objects: int) -> dict[str, pl.Series]:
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
