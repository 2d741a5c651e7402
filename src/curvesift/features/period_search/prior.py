"""What periodic stars look like: a mixture over period, amplitude, shape and colour, by family.

`scripts/fit_period_prior.py` fits `prior.csv`. Each row is one component, and describes the *wave*: one rise
and fall of the light, which is half the orbit of most binaries.
"""

import csv
import functools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from curvesift._utils.jit import kernel

TABLE = Path(__file__).with_name("prior.csv")
HARMONICS = 6
REFERENCE_WAVELENGTH = 5500.0
# The last four are half an orbit to a wave. "other" is broad, so that a shape never seen still fits.
FAMILIES = ("other", "RRab", "RRc", "CEP", "DSCT", "GDOR", "LPV", "ROT", "dip", "EW", "EA", "ELL", "RVT")
FIRST_ORBIT = FAMILIES.index("EW")

# The logarithms are natural. `amplitude` is the first harmonic's, in magnitudes at the reference wavelength,
# and falls as the wavelength to the power `slope`. `jitter` is the scatter about the wave, and each later
# harmonic has its parts `even` and `odd` in time, give or take `spread`: all over that amplitude.
# `uneven` is the share of stars whose alternate waves differ.
COLUMNS = (
    *("weight", "log_period", "log_period_spread", "log_amplitude", "log_amplitude_spread"),
    *("slope", "slope_spread", "jitter", "uneven"),
    *(f"{part}{k}" for k in range(2, HARMONICS + 1) for part in ("even", "odd", "spread")),
)
WEIGHT, LOG_PERIOD, LOG_AMPLITUDE, SLOPE, JITTER, UNEVEN, SHAPE = map(
    COLUMNS.index, ("weight", "log_period", "log_amplitude", "slope", "jitter", "uneven", "even2")
)


class ShapePrior(NamedTuple):
    """A row of `COLUMNS` for each component, each one's family, and each family's `uneven`."""

    components: np.ndarray
    family: np.ndarray
    uneven: np.ndarray

    @classmethod
    def of(cls, table: Iterable[Mapping[str, str | float]]) -> Self:
        rows = list(table)
        components = np.array([[float(row[name]) for name in COLUMNS] for row in rows])
        family, uneven = (
            np.array([FAMILIES.index(str(row["family"])) for row in rows]),
            np.zeros(len(FAMILIES)),
        )
        uneven[family] = components[:, UNEVEN]
        return cls(components, family, uneven)


@functools.cache
def shipped_prior() -> ShapePrior:
    return ShapePrior.of(csv.DictReader(TABLE.read_text("utf-8").splitlines()))


@kernel(inline=True)
def density(value: float, centre: float, spread: float) -> float:
    """Student's t with 7 degrees of freedom: other surveys' stars reach further than the labelled ones."""
    inverse = 1 / (1 + ((value - centre) / spread) ** 2 / 7)
    return 0.385 / spread * (inverse * inverse) ** 2


@kernel
def log_frequency_density(components: np.ndarray, frequency: float) -> float:
    """The prior of a wave's frequency, whatever its shape."""
    total, log_period = 0.0, -np.log(frequency)
    for row in components:
        total += row[WEIGHT] * density(log_period, row[LOG_PERIOD], row[LOG_PERIOD + 1])
    return np.log(total) + log_period
