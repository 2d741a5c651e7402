"""A close look at one object: its fold or its fitted shape, and its periodogram."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from curvesift.analysis.views import Fold, fold_of, view_of
from curvesift.brightness import magnitude_of
from curvesift.curves import LightCurves
from curvesift.features.definition import FeatureSettings
from curvesift.features.periods import periodogram

_PERIODOGRAM_POINTS = 4000
_SHAPE_POINTS = 300
_DAYS_SEARCHED = np.linspace(-300, 500, 801)


@dataclass(frozen=True)
class Shape:
    """A fitted event around its peak: `values` has shape (bands, times), in the curve's own units."""

    times: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class Portrait:
    """An object has a `fold`, a `shape`, or with very few points neither."""

    fold: Fold | None
    shape: Shape | None
    spectrum: pl.DataFrame


def portrait_of(curve: LightCurves, settings: FeatureSettings, transient: bool) -> Portrait:
    """A star is always folded. What may be a `transient` is fitted, unless it has a convincing period."""
    fold = view_of(curve, settings).fold if transient else fold_of(curve, settings)
    return Portrait(fold, _shape(curve) if transient and not fold else None, _spectrum(curve, settings))


def _spectrum(curve: LightCurves, settings: FeatureSettings) -> pl.DataFrame:
    """The periodogram as `period` and `power`, thinned to the lowest and highest of each short stretch."""
    frequency, power = periodogram(
        curve, curve.ids[0], min_period=settings.min_period, max_period=settings.max_period
    )
    table = pl.DataFrame({"period": 1 / frequency, "power": power.astype(np.float64)})
    if len(table) > _PERIODOGRAM_POINTS:
        place = np.log(frequency / frequency[0])
        starts = np.flatnonzero(np.diff(place // (2 * place[-1] / _PERIODOGRAM_POINTS), prepend=-1))
        stretches = zip(starts, np.split(power, starts[1:]), strict=True)
        table = table[
            np.unique([(start + part.argmin(), start + part.argmax()) for start, part in stretches])
        ]
    return table.reverse()


def _shape(curve: LightCurves) -> Shape | None:
    """The fit behind the `transient` features while it is above a tenth of its peak; None if it fails."""
    from curvesift.features.transient import fitted_shape

    fluxes = curve.as_fluxes()
    if not len(curve.time):
        return None
    days = curve.time[np.argmax(fluxes.value / fluxes.error)] + _DAYS_SEARCHED
    height = np.nan_to_num(fitted_shape(curve, days)).max(axis=0)
    if not height.max() > 0:
        return None
    first, last = np.clip(days[height > height.max() / 10][[0, -1]], curve.time.min(), curve.time.max())
    margin = max(0.3 * (last - first), 15)
    times = np.linspace(first - margin, last + margin, _SHAPE_POINTS)
    values = fitted_shape(curve, times)
    if curve.photometry.kind == "magnitude":
        return Shape(times, magnitude_of(values))
    return Shape(times, values * curve.error[0] / fluxes.error[0])
