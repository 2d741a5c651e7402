"""What a feature and a set of features declare about themselves."""

from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeVar

import numpy as np

from curvesift.curves import LightCurves
from curvesift.errors import InputError, option

Value = TypeVar("Value")


@dataclass(frozen=True)
class Feature:
    """One column. `meaning` is one line of plain words; a `circular` one is an angle in [0, 2π)."""

    name: str
    unit: str
    meaning: str
    circular: bool = False

    @property
    def label(self) -> str:
        """The name with the unit, as for an axis."""
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def in_band(self, band: str) -> Self:
        return replace(self, name=f"{self.name}_{band}", meaning=f"{self.meaning} ({band} band)")


def per_band(features: Sequence[Feature], bands: Sequence[str]) -> list[Feature]:
    """All the features for the first band, then all for the next."""
    return [feature.in_band(band) for band in bands for feature in features]


def positions(features: Sequence[Feature]) -> Any:
    """Each feature's place in a row, as an attribute of its name, which a kernel can read."""
    return namedtuple("Positions", [feature.name for feature in features])(*range(len(features)))


def in_order(features: Sequence[Feature], values: Mapping[str, Value]) -> list[Value]:
    """The values of these features, by name."""
    return [values[feature.name] for feature in features]


@dataclass(frozen=True)
class FeatureSettings:
    """The user's choices, which a model stores so that it classifies as it was trained.

    Attributes
    ----------
    min_period, max_period
        The range searched, in days. None leaves it to the feature set.
    use
        Metadata columns that are features too.
    """

    min_period: float | None = None
    max_period: float | None = None
    use: Sequence[str] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "use", (self.use,) if isinstance(self.use, str) else tuple(self.use))
        limits = [limit for limit in (self.min_period, self.max_period) if limit is not None]
        if not all(0 < limit < np.inf for limit in limits) or limits != sorted(set(limits)):
            raise InputError(
                f"periods from {self.min_period} to {self.max_period} days are not a range:"
                " both must be positive, and the first the shorter"
            )


@dataclass(frozen=True)
class FeatureSet:
    """A named set of features.

    Attributes
    ----------
    brightness
        What `compute` is given: magnitudes, or fluxes at the default zero point where theirs is known.
    describe
        The columns for these bands. They depend on nothing else.
    compute
        Serial: a chunk of curves to an array of shape (objects, columns), with NaN where undefined.
    fewest_points
        An object with fewer keeps its row of features but gets no class.
    chunk_points
        Rows for one task of the thread pool: some tens of milliseconds of work.
    metadata
        The metadata columns that it reads where they are present.
    needs_wavelengths
        Whether any column depends on the bands' wavelengths.
    revision
        Raised whenever a value changes. A column whose meaning changes gets a new name as well.
    catalogue
        Measurements that `classify` reports and no model sees. `compute` gives them after the features.
        Those whose names start with an underscore are not reported; `_doubtful` makes an object uncertain.
    observational
        A pattern for the columns that tell how an object was observed, and so cannot make it unfamiliar.
    """

    name: str
    brightness: Literal["magnitude", "flux"]
    describe: Callable[[tuple[str, ...]], Sequence[Feature]]
    compute: Callable[[LightCurves, FeatureSettings], np.ndarray]
    fewest_points: int
    chunk_points: int
    metadata: tuple[str, ...] = ()
    needs_wavelengths: bool = False
    revision: int = 1
    takes_period_range: bool = False
    catalogue: Callable[[tuple[str, ...]], Sequence[Feature]] = lambda bands: ()
    observational: str = ""

    def check(self, settings: FeatureSettings) -> None:
        if (settings.min_period or settings.max_period) and not self.takes_period_range:
            given = option("min_period" if settings.min_period else "max_period")
            raise InputError(f"{given} has no effect on the {self.name} features: leave it out")
