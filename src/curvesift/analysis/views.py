"""How best to see one object: folded, if it has a convincing period."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from curvesift.curves import LightCurves
from curvesift.features.definition import FeatureSettings
from curvesift.features.period_search import search
from curvesift.features.periods import searchable
from curvesift.features.series import series_of

_LOG_FALSE_ALARM = np.log(1e-3)
_FEWEST_CYCLES = 2.5


@dataclass(frozen=True)
class Fold:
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
    fold: Fold | None = None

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


def fold_of(curve: LightCurves, settings: FeatureSettings) -> Fold | None:
    """One object's best period, convincing or not; None if it has too few points."""
    magnitudes = searchable(curve)
    series = series_of(magnitudes, 0, settings)
    if series is None or (found := search(series)) is None:
        return None
    period, time = 1 / found.frequency, magnitudes.time
    bands = np.split(magnitudes.value, magnitudes.offsets[1:-1])
    faintness = np.concatenate([values - np.median(values) for values in bands if len(values)])
    # One outburst also makes a significant peak, but its strongest points are close together.
    strongest = time[np.argsort(-np.abs(faintness) / magnitudes.error)[: max(len(time) // 10, 4)]]
    lasting = not curve.as_total().photometry.difference or strongest.std() > time.std() / 3
    repeats = series.baseline > _FEWEST_CYCLES * period
    return Fold(
        period,
        _time_of_highest(time, faintness if found.is_orbit else -faintness, period),
        bool(found.log_false_alarm < _LOG_FALSE_ALARM and repeats and lasting),
    )


def _time_of_highest(time: np.ndarray, height: np.ndarray, period: float) -> float:
    """The time of the point at which a running mean over phase is highest."""
    order = np.argsort(time % period)
    reach = min(len(time) // 60 + 1, 500)
    running = np.convolve(np.pad(height[order], reach, "wrap"), np.hanning(2 * reach + 3)[1:-1], "valid")
    return float(time[order[running.argmax()]])
