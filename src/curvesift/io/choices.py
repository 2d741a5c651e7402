"""What the user settled about how the input is read."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from curvesift.bands import BandChoices
from curvesift.errors import InputError
from curvesift.io.columns import checked_choices


@dataclass(frozen=True)
class Choices:
    """What the user settled; see `curvesift.read`."""

    columns: Mapping[str, str] = field(default_factory=dict)
    bands: BandChoices = field(default_factory=dict)
    zero_point: float | None = None
    difference: bool | None = None


def choices_of(
    columns: Mapping[str, str] | None,
    bands: BandChoices | None,
    zero_point: float | None,
    difference: bool | None,
) -> Choices:
    if zero_point is not None and not (math.isfinite(zero_point) and abs(zero_point) < 100):
        raise InputError(f"{zero_point} is no zero point: give the magnitude of a flux of 1, such as 27.5")
    return Choices(checked_choices(columns), dict(bands or {}), zero_point, difference)
