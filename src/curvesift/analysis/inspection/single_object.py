"""One object's fold and periodogram, or its fitted shape."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from curvesift.curves import LightCurves
from curvesift.features.base import FeatureSettings
from curvesift.features.extract import extract
from curvesift.features.period_search.merged_series import series_of
from curvesift.features.period_search.search import search
from curvesift.features.periods import periodogram, searchable
from curvesift.features.variable.catalogue import period_columns
from curvesift.photometry import magnitude_of

_FALSE_ALARM = 1e-3
_FEWEST_CYCLES = 2.5
_PERIODOGRAM_POINTS = 4000
_SHAPE_POINTS = 300
_DAYS_SEARCHED = np.linspace(-300, 500, 801)


@dataclass(frozen=True)
class Ephemeris:
    """A period in days, and a time of phase 0: minimum light for a binary, and maximum for other stars.

    It is `convincing` if the signal is significant and was seen to repeat.
    """

    period: float
    epoch: float
    convincing: bool = True

    def phases(self, time: np.ndarray) -> np.ndarray:
        return (time - self.epoch) / self.period % 1


@dataclass(frozen=True)
class View:
    """One object's curve, with its fold if that is the better way to see it."""

    curve: LightCurves
    fold: Ephemeris | None = None

    def points(self) -> pl.DataFrame:
        """The long table, with each point's period and phase."""
        nothing = np.full(len(self.curve.time), np.nan)
        return self.curve.to_frame().with_columns(
            period=pl.lit(self.fold.period if self.fold else None, pl.Float64),
            phase=pl.Series(self.fold.phases(self.curve.time) if self.fold else nothing, nan_to_null=True),
        )


def view_of(curve: LightCurves, settings: FeatureSettings = FeatureSettings()) -> View:
    """One object, folded if it has a convincing period and is not known to be extragalactic."""
    fold = None if curve.metadata_values("redshift")[0] > 0 else fold_of(curve, settings)
    return View(curve, fold if fold and fold.convincing else None)


def fold_of(curve: LightCurves, settings: FeatureSettings) -> Ephemeris | None:
    """One object's best period, convincing or not; None if it has too few points."""
    magnitudes = searchable(curve)
    series = series_of(magnitudes, 0, settings)
    if series is None or (found := search(series)) is None:
        return None
    repeats = series.baseline * found.frequency > _FEWEST_CYCLES
    return Ephemeris(
        1 / found.frequency,
        period_columns(found)["epoch"],
        bool(found.false_alarm < _FALSE_ALARM and repeats),
    )


@dataclass(frozen=True)
class Shape:
    """A fitted event around its peak: `values` has shape (bands, times), in the curve's own units."""

    times: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class ObjectFits:
    """An object has a `fold`, a `shape`, or with very few points neither. A shape has no `spectrum`."""

    fold: Ephemeris | None
    shape: Shape | None
    spectrum: pl.DataFrame


def fits_of(curve: LightCurves, settings: FeatureSettings, transient: bool) -> ObjectFits:
    """A star is always folded. What may be a `transient` is fitted, unless it has a convincing period."""
    if not transient:
        return ObjectFits(fold_of(curve, settings), None, _spectrum(curve, settings))
    if _lasts(curve) and (fold := view_of(curve, settings).fold):
        return ObjectFits(fold, None, _spectrum(curve, settings))
    return ObjectFits(None, _shape(curve), pl.DataFrame())


def _lasts(curve: LightCurves) -> bool:
    """Whether the signal goes on for long enough that the `transient` set looks for a period in it."""
    return bool(extract(curve, "transient")["period"].is_finite().all())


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
