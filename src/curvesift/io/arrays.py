"""`LightCurves` from plain arrays, for the simulations."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from curvesift.bands import BandChoices, band_name, by_wavelength, wavelength
from curvesift.brightness import Photometry
from curvesift.curves import LightCurves
from curvesift.io.building import build
from curvesift.io.cells import encoded
from curvesift.io.cleaning import reject_bad_values
from curvesift.io.ids import as_ids
from curvesift.io.matching import gather, match
from curvesift.io.outlines import Common
from curvesift.io.points import Meaning, Points

Values = Sequence[Any] | np.ndarray | pl.Series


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
