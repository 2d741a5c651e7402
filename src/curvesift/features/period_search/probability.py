"""The chance that a period is right, from the posterior and from what the posterior cannot know.

Real stars are not quite the prior's, and real noise is not quite the model's. So a small network, fitted by
`scripts/fit_period_probability.py` to stars of known period and to objects with none, has the last word.
"""

import functools
import json
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

TABLE = Path(__file__).with_name("probability.json")
# A period is right if it is this close to the truth.
TOLERANCE = 0.01


class Signs(NamedTuple):
    """What the chance is read from. Log odds are compressed, as their asinh."""

    alias_odds: float  # of this frequency, or its half or double, against all the others
    multiple_odds: float  # of this period against its half or double
    periodic_odds: float  # of any period against the likeliest noise
    log_freedom: float
    log_cycles: float
    log_relative_error: float
    log_explained: float  # the variance of the fit over that of its residuals
    red_share: float
    window: float
    eclipses: float


@functools.cache
def _network() -> dict[str, np.ndarray]:
    return {name: np.array(values) for name, values in json.loads(TABLE.read_text("utf-8")).items()}


def period_probability(signs: Signs, network: dict[str, np.ndarray] | None = None) -> float:
    net = network or _network()
    # Beyond the range of the stars that it was fitted to, the answer stays as at its edge.
    hidden = np.tanh(
        np.minimum(np.maximum(signs, net["least"]), net["most"]) @ net["weights"] + net["biases"]
    )
    return 1 / (1 + math.exp(-float(hidden @ net["output"] + net["offset"])))
