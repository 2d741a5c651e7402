"""Objects as a classifier sees them, or the reason why one can have no class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

USABLE = "ok"
TOO_FEW_POINTS = "too few points"
OTHER_BANDS = "no points in the model's bands"
NO_FEATURES = "no usable features"


@dataclass(frozen=True)
class Measured:
    """Objects as a classifier sees them.

    Attributes
    ----------
    values : ndarray of shape (objects, features)
    redshift : ndarray of shape (objects,)
        0 if galactic, NaN if unknown.
    status : ndarray of shape (objects,)
        "ok", or why the object can have no class.
    """

    values: np.ndarray
    redshift: np.ndarray
    status: np.ndarray

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, values=self.values[rows], redshift=self.redshift[rows], status=self.status[rows])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))
