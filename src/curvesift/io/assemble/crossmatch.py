"""Joining ZTF's ids, which are per field and band, into stars."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
import pyarrow.compute as pc

from curvesift.curves import LightCurves
from curvesift.io.assemble.build import per_object
from curvesift.io.columns.ids import distinct, gather, match
from curvesift.io.columns.names import ORIGINAL_IDS
from curvesift.io.surveys.observations import Observations

JOIN_RADIUS = 1 / 3600  # degrees
# An id is the field, band, detector and quadrant, then eight digits.
_SERIAL_DIGITS = 8


def positions_of(pieces: Sequence[Observations]) -> dict[str, pl.Series]:
    """`object_id`, `ra` and `dec` of each local id."""
    local = [
        replace(p, extras={n: p.extras[n] for n in ("ra", "dec")}) for p in pieces if p.meaning.local_ids
    ]
    ids = distinct(pl.concat([piece.ids for piece in local], rechunk=False))
    return {"object_id": ids, **per_object(local, [match(piece.ids, ids) for piece in local], len(ids))}


def stars_of(positions: dict[str, pl.Series]) -> dict[str, pl.Series]:
    """For each `object_id`, the `star` that it belongs to and all that star's `original_ids`.

    The nearest pairs join first, and two ids of one field and band never do. A star's id is its smallest.
    """
    ids = positions["object_id"].to_list()
    groups = [[row] for row in range(len(ids))]
    for one, other in near_pairs(positions["ra"].to_numpy(), positions["dec"].to_numpy()).tolist():
        members = groups[one] + groups[other]
        if len({ids[row][:-_SERIAL_DIGITS] for row in members}) == len(members):
            for row in members:
                groups[row] = members
    names = [sorted((ids[row] for row in group), key=lambda name: (len(name), name)) for group in groups]
    return {
        "object_id": positions["object_id"],
        "star": pl.Series([group[0] for group in names], dtype=pl.String),
        ORIGINAL_IDS: pl.Series([" ".join(group) for group in names], dtype=pl.String),
    }


def near_pairs(ra: np.ndarray, dec: np.ndarray) -> np.ndarray:
    """The pairs within the radius, nearest first. A sweep, as SciPy's tree is slow to import for one star."""
    order = np.argsort(dec, kind="stable")
    longitude, latitude = np.radians(ra[order]), np.radians(dec[order])
    unit = np.c_[np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    radius, lower, step = np.radians(JOIN_RADIUS), np.arange(len(order)), 0
    found = [np.empty((0, 3))]
    while len(lower):
        step += 1
        lower = lower[lower + step < len(order)]
        lower = lower[latitude[lower + step] - latitude[lower] <= radius]
        chord = np.linalg.norm(unit[lower + step] - unit[lower], axis=1)
        near = chord <= radius
        found.append(np.c_[order[lower[near]], order[lower[near] + step], chord[near]])
    pairs = np.concatenate(found)
    return pairs[np.lexsort(pairs.T), :2].astype(np.int64)


def renamed(piece: Observations, stars: dict[str, pl.Series]) -> Observations:
    """The points under the ids of their stars."""
    if not piece.meaning.local_ids:
        return piece
    rows = match(piece.ids, stars["object_id"])
    original = gather(stars[ORIGINAL_IDS], rows[piece.object])
    return replace(piece, ids=gather(stars["star"], rows), extras={**piece.extras, ORIGINAL_IDS: original})


def joined(pieces: Sequence[Observations]) -> Sequence[Observations]:
    """The pieces, with any local ids joined into stars."""
    if not any(piece.meaning.local_ids for piece in pieces):
        return pieces
    stars = stars_of(positions_of(pieces))
    return [renamed(piece, stars) for piece in pieces]


def match_stars(curves: LightCurves, other_ids: pl.Series) -> np.ndarray:
    """As `match`, but a joined star that is not found by its own id is looked for by its original ones."""
    rows = match(curves.ids, other_ids)
    if ORIGINAL_IDS in curves.metadata and (rows < 0).any():
        originals = pc.split_pattern(curves.metadata[ORIGINAL_IDS].to_arrow(), " ")
        found = match(pl.Series(pc.list_flatten(originals)), other_ids)
        stars = pl.Series(pc.list_parent_indices(originals)).to_numpy()
        wanted = (found >= 0) & (rows[stars] < 0)
        lost, first = np.unique(stars[wanted], return_index=True)
        rows[lost] = found[wanted][first]
    return rows
