"""What can be read, and what the user settled about how."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from curvesift.bands import BandChoices
from curvesift.curves import LightCurves
from curvesift.errors import InputError
from curvesift.io.columns.names import checked_choices


class Frame(Protocol):
    """A polars, pandas, Arrow or astropy table."""

    @property
    def columns(self) -> object: ...


PathLike = str | os.PathLike[str]
TableLike = PathLike | Frame | Mapping[str, object] | np.ndarray
# A list is of tables, of rows or of alerts.
Readable = LightCurves | TableLike | Sequence[TableLike]


@dataclass(frozen=True)
class ReadOptions:
    """What the user settled; see `curvesift.read`."""

    columns: Mapping[str, str] = field(default_factory=dict)
    bands: BandChoices = field(default_factory=dict)
    zero_point: float | None = None
    difference: bool | None = None
    level: bool = True
    # These two come from the run, and not from the user: see `paths.namesakes`.
    namesakes: Mapping[str, str] = field(default_factory=dict)
    whole_account: bool = False


def read_options(
    columns: Mapping[str, str] | None,
    bands: BandChoices | None,
    zero_point: float | None,
    difference: bool | None,
    level: bool = True,
) -> ReadOptions:
    if zero_point is not None and not (math.isfinite(zero_point) and abs(zero_point) < 100):
        raise InputError(f"{zero_point} is no zero point: give the magnitude of a flux of 1, such as 27.5")
    return ReadOptions(checked_choices(columns), dict(bands or {}), zero_point, difference, level)
