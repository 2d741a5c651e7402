"""What a model would have said of a transient after each night."""

import numpy as np
import polars as pl

from curvesift.curves import LightCurves
from curvesift.features.event_window import find_events
from curvesift.models.model import Model

_MOST_NIGHTS, _NIGHT_GAP = 80, 0.4


def history_of(model: Model, curve: LightCurves) -> pl.DataFrame:
    """A row for each night from the event's first detection on, if the model could then give a class.

    The columns are `time`, `age` in days since that detection, `class`, `p_<class>` and `status`. Of very
    many nights, the later ones are thinned. The last row is the whole curve's.
    """
    events = find_events(curve.as_fluxes())
    onset = events.anchor[0] + events.first[0]
    times = np.sort(np.r_[curve.time, curve.limits.time if curve.limits else []])
    ends = times[(np.diff(times, append=np.inf) > _NIGHT_GAP) & (times >= onset)]
    if len(ends) > _MOST_NIGHTS:
        ends = ends[np.unique(np.rint(np.geomspace(1, len(ends), _MOST_NIGHTS)).astype(int)) - 1]
    nights = curve.take(np.zeros(len(ends), int)).until(ends)
    answers = model.predictions(nights.ids, model.inputs.measure(nights, warn=False))
    chances = [f"p_{name}" for name in model.classes]
    return answers.select(
        pl.Series("time", ends), pl.Series("age", ends - onset), "class", *chances, "status"
    ).drop_nulls("class")
