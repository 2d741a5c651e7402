"""Physical periods of many objects, and the periodogram of one."""

import logging
import math

import numpy as np
import polars as pl

from curvesift.curves import LightCurves
from curvesift.features.definition import Feature, FeatureSettings
from curvesift.features.period_search import search, spectrum
from curvesift.features.series import series_of
from curvesift.features.sets import as_table, over_chunks

log = logging.getLogger(__name__)

COLUMNS = (
    Feature("period", "days", "The physical period: the orbit of a binary, the strongest mode of a pulsator"),
    Feature("period_err", "days", "Its standard error, if the right peak was chosen"),
    Feature("false_alarm", "", "Chance that white noise gives so strong a signal anywhere in the range"),
)


def find_periods(
    curves: LightCurves, *, min_period: float | None = None, max_period: float | None = None
) -> pl.DataFrame:
    """Find each object's physical period."""
    settings = FeatureSettings(min_period, max_period)
    values = over_chunks(lambda chunk: _rows(chunk, settings), curves.as_magnitudes(), 4000, "Periods")
    return as_table(curves.ids, COLUMNS, values)


def periodogram(
    curves: LightCurves,
    object_id: str | int,
    *,
    min_period: float | None = None,
    max_period: float | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """One object's frequencies, in cycles a day, and Lomb–Scargle powers; empty if it has too few points."""
    series = series_of(curves.object(object_id).as_magnitudes(), 0, FeatureSettings(min_period, max_period))
    if series is None:
        return np.empty(0), np.empty(0)
    grid = series.grid
    return grid.lowest + grid.step * np.arange(grid.size), spectrum(series, series.mag, series.weight, grid)[
        0
    ]


def _rows(curves: LightCurves, settings: FeatureSettings) -> np.ndarray:
    rows = np.full((len(curves), len(COLUMNS)), np.nan)
    for index in range(len(curves)):
        series = series_of(curves, index, settings)
        if series and (found := search(series)):
            period = 1 / found.frequency
            rows[index] = period, found.frequency_error * period**2, math.exp(found.log_false_alarm)
    return rows
