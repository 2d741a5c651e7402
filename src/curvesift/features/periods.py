"""Physical periods of many objects, and the periodogram of one."""

import math
from dataclasses import replace

import numpy as np
import polars as pl

from curvesift._utils.logs import log
from curvesift._utils.text import Counted
from curvesift.curves import LightCurves
from curvesift.features.base import Feature, FeatureSettings, in_order
from curvesift.features.extract import as_table, over_chunks, prepared
from curvesift.features.period_search.extra_modes import second_mode
from curvesift.features.period_search.merged_series import FEWEST_POINTS, series_of
from curvesift.features.period_search.search import PeriodFit, search
from curvesift.features.period_search.spectrum import log_false_alarm, spectrum
from curvesift.features.variable.catalogue import PERIOD_COLUMNS, period_columns
from curvesift.features.variable.feature_set import FEATURE_SET
from curvesift.io.options import Readable
from curvesift.io.read import read
from curvesift.photometry import Photometry

_RUNNERS_UP = 3
_TYPICAL_SCATTER = 0.15
_SHAPES = ("wave", "double wave", "eclipses")

COLUMNS = (
    *PERIOD_COLUMNS,
    Feature("shape", "", "What fits: a wave, a double wave (two to an orbit) or eclipses"),
    *(
        feature
        for rank in range(1, _RUNNERS_UP + 1)
        for feature in (
            Feature(f"runner_up_{rank}", "days", "Another reading: an alias, or the half or double"),
            Feature(f"runner_up_{rank}_log_odds", "", "Its natural log odds against the chosen period"),
        )
    ),
    Feature("second_period", "days", "The strongest sinusoid once the first period is removed"),
    Feature("second_amplitude", "mag", "Its height, from faintest to brightest"),
    Feature("second_false_alarm", "", "Chance that white noise gives so strong a second period"),
)


def find_periods(
    curves: Readable, *, min_period: float | None = None, max_period: float | None = None
) -> pl.DataFrame:
    """Find each object's physical period, from all of its bands together.

    Parameters
    ----------
    curves
        `LightCurves`, or anything that `curvesift.read` takes. Total fluxes are turned into magnitudes.
        Difference fluxes are searched as they are, and have no amplitudes in magnitudes.
    min_period, max_period
        The range to search, in days. The default suits each object's baseline and cadence.

    Returns
    -------
    polars.DataFrame
        `object_id`, `period`, `period_err`, `period_probability`, `false_alarm`, `epoch`, `amplitude`,
        `shape`, three runners-up with their log odds, and `second_period` with its amplitude and
        false-alarm probability. An object with fewer than 8 points, or with no variation, has NaN.

    Examples
    --------
    >>> periods = curvesift.find_periods(curves, min_period=0.2)  # doctest: +SKIP
    """
    settings = FeatureSettings(min_period, max_period)
    curves = read(curves).as_total()
    magnitudes = searchable(curves, warn=True)
    values = over_chunks(
        lambda chunk: _rows(chunk, settings), magnitudes, FEATURE_SET.chunk_points, "Periods"
    )
    if missing := int(np.isnan(values[:, 0]).sum()):
        log.warning(
            Counted("No period for ", missing, "object", f" with under {FEWEST_POINTS} points or no change.")
        )
    if _is_difference_flux(curves):
        values[:, [column.unit == "mag" for column in COLUMNS]] = np.nan
    table = as_table(curves.ids, COLUMNS, values)
    shapes = [None if math.isnan(code) else _SHAPES[int(code)] for code in table["shape"].to_list()]
    return table.replace_column(table.get_column_index("shape"), pl.Series("shape", shapes, pl.String))


def periodogram(
    curves: LightCurves,
    object_id: str | int,
    *,
    min_period: float | None = None,
    max_period: float | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The Lomb–Scargle periodogram of one object's merged bands, as `find_periods` sees it.

    Returns
    -------
    frequency, power : arrays
        Cycles a day, and the share of the variance that a sinusoid removes. Empty for too few points.
    """
    series = series_of(searchable(curves.object(object_id)), 0, FeatureSettings(min_period, max_period))
    if series is None:
        return np.empty(0), np.empty(0)
    grid = series.grid
    return grid.lowest + grid.step * np.arange(grid.size), spectrum(
        series.time, series.mag, series.weight, grid
    )


def _is_difference_flux(curves: LightCurves) -> bool:
    return curves.photometry.kind == "flux" and curves.photometry.difference


def searchable(curves: LightCurves, *, warn: bool = False) -> LightCurves:
    """Magnitudes. A difference flux has none, so each band is scaled to look like a typical variable's."""
    curves = curves.as_total()
    if not _is_difference_flux(curves):
        return prepared(curves, FEATURE_SET, warn=warn)
    counts = curves.counts.ravel()
    run = np.repeat(np.arange(len(counts)), counts)
    offset = curves.value - np.bincount(run, curves.value)[run] / counts[run]
    spread = np.sqrt(np.bincount(run, offset**2 + curves.error**2)[run] / counts[run])
    return replace(
        curves,
        value=-_TYPICAL_SCATTER * offset / spread,
        error=_TYPICAL_SCATTER * curves.error / spread,
        wavelengths=(np.nan,) * len(curves.bands),
        photometry=Photometry(),
    )


def _rows(curves: LightCurves, settings: FeatureSettings) -> np.ndarray:
    rows = np.full((len(curves), len(COLUMNS)), np.nan)
    for index in range(len(curves)):
        series = series_of(curves, index, settings)
        if series and (found := search(series)):
            rows[index] = in_order(COLUMNS, _row(found))
    return rows


def _row(found: PeriodFit) -> dict[str, float]:
    series, grid = found.series, found.series.grid
    second = second_mode(series, found.residual(), found.noise, found.frequency, grid)
    row = period_columns(found) | {
        "shape": 2 if found.binary else found.is_orbit,
        "second_period": 1 / second.frequency if second else np.nan,
        "second_amplitude": 2 * second.amplitude if second else np.nan,
        "second_false_alarm": math.exp(log_false_alarm(series, second.power, grid.highest - grid.lowest))
        if second
        else np.nan,
    }
    readings = [*found.readings, *[(np.nan, np.nan)] * _RUNNERS_UP]
    for rank, (frequency, odds) in enumerate(readings[:_RUNNERS_UP], 1):
        row |= {f"runner_up_{rank}": 1 / frequency, f"runner_up_{rank}_log_odds": odds}
    return row
