"""What `classify` reports of a star, beside its class."""

from collections.abc import Sequence

import numpy as np

from curvesift.features.base import Feature, per_band
from curvesift.features.period_search.search import PeriodFit

PERIOD = Feature("period", "days", "The physical period: the orbit of a binary, the main mode of a pulsator")
PERIOD_COLUMNS = (
    PERIOD,
    Feature("period_err", "days", "Its standard error, if the right peak was chosen"),
    Feature("period_probability", "", "Chance that the period is right to within 1%"),
    Feature("false_alarm", "", "Chance that noise, red or white, gives so strong a signal in the range"),
    Feature("epoch", "days", "A time of maximum light; for a binary, of the deeper minimum"),
    Feature("amplitude", "mag", "From peak to peak"),
)
STAR_COLUMNS = (
    *PERIOD_COLUMNS,
    *(
        Feature(name, "", "")
        for name in (
            "_single_period",
            "_double_period",
            "_epoch_of_maximum",
            "_epoch_of_minimum",
            "_doubtful",
        )
    ),
)
_MEAN = Feature("mag", "mag", "Mean magnitude")
_FAINT_SECONDARY = 0.3
# A wave must last this many steps of rounded times for its shape to survive.
_FEWEST_STEPS, _LEAST_MEMORY = 8, 0.5


def describe_catalogue(bands: tuple[str, ...]) -> Sequence[Feature]:
    return [*STAR_COLUMNS, *per_band([_MEAN], bands)]


def period_columns(found: PeriodFit) -> dict[str, float]:
    period, (brightest, faintest, height) = 1 / found.frequency, found.cycle()
    lone_eclipse = (
        found.binary and found.binary.secondary.depth < _FAINT_SECONDARY * found.binary.primary.depth
    )
    return {
        "period": period,
        "period_err": found.frequency_error * period * period,
        "period_probability": found.probability,
        "false_alarm": found.false_alarm,
        "epoch": faintest if found.binary or found.is_orbit else brightest,
        "amplitude": height,
        "_single_period": period if lone_eclipse else 1 / found.wave.frequency,
        "_double_period": 2 / found.wave.frequency,
        "_epoch_of_maximum": brightest,
        "_epoch_of_minimum": faintest,
    }


def rests_on_rounding(found: PeriodFit, memory: float, resolution: float) -> bool:
    """Whether the star changes too fast for times that are rounded to this many days; NaN if they are not."""
    quick = found.wave.frequency * resolution * _FEWEST_STEPS > 1 and found.false_alarm < 0.1
    return bool(np.isfinite(resolution) and (quick or memory < _LEAST_MEMORY))
