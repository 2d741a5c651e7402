"""Finding the objects whose times were rounded too coarsely for short periods."""

from dataclasses import replace

import numpy as np
import polars as pl

from curvesift._utils.logs import log
from curvesift._utils.text import Counted
from curvesift.curves import TIME_RESOLUTION, LightCurves
from curvesift.io.columns.times import COARSE_DAYS

# Tenths, hours and every binary fraction down to 1/32 of a day are whole numbers of these.
_TICKS_PER_DAY = 480
_TICK_TOLERANCE = 1e-3
# Fewer times may fall on a grid by design or by chance.
_FEWEST_TIMES = 10
# With more of its steps equal, a curve was sampled evenly, and not rounded.
_MOST_EQUAL_STEPS = 0.9


def with_time_resolution(curves: LightCurves, repeats: np.ndarray) -> LightCurves:
    """With the metadata column, if any object needs it. `repeats` counts each one's repeated rows."""
    resolution, offsets = curves.metadata_values(TIME_RESOLUTION), curves.object_offsets
    long = np.flatnonzero(curves.sizes >= _FEWEST_TIMES)
    first = curves.time[offsets[long, None] + np.arange(4)]
    for index in long[_on_ticks(first - first[:, :1]).all(axis=1)]:
        times = np.unique(curves.time[offsets[index] : offsets[index + 1]])
        if len(times) < _FEWEST_TIMES or not _on_ticks(times - times[0]).all():
            continue
        steps = np.diff(np.round((times - times[0]) * _TICKS_PER_DAY)).astype(np.int64)
        grid = int(np.gcd.reduce(steps))
        even = np.mean(steps == grid) > _MOST_EQUAL_STEPS and 2 * repeats[index] < len(times)
        if grid > COARSE_DAYS * _TICKS_PER_DAY and not even:
            resolution[index] = np.fmax(resolution[index], min(grid / _TICKS_PER_DAY, 1))
    known = resolution[~np.isnan(resolution)]
    for days, count in zip(*np.unique(known, return_counts=True), strict=True):
        after = f" are rounded to {days:.3g} d: periods that are not much longer cannot be trusted."
        log.warning(Counted("The times of ", int(count), "object", after))
    column = {TIME_RESOLUTION: pl.Series(TIME_RESOLUTION, resolution, nan_to_null=True)} if len(known) else {}
    return replace(curves, metadata={**curves.metadata, **column})


def _on_ticks(days: np.ndarray) -> np.ndarray:
    ticks = days * _TICKS_PER_DAY
    return (np.abs(ticks - np.round(ticks)) < _TICK_TOLERANCE) & (np.abs(ticks) < 2**53)
