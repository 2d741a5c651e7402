"""What a model is given: light curves, or a table of features."""

import numpy as np
import polars as pl

from curvesift.curves import LightCurves

Source = LightCurves | pl.DataFrame


def ids_of(source: Source) -> pl.Series:
    return (source.ids if isinstance(source, LightCurves) else source["object_id"]).alias("object_id")


def rows_of(source: Source, positions: np.ndarray) -> Source:
    """The objects at these positions."""
    if isinstance(source, LightCurves):
        return source.take(positions)
    return pl.DataFrame([column.gather(positions) for column in source])
