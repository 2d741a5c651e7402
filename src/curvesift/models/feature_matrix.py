"""Objects as a classifier sees them, or the reason why one can have no class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from curvesift.errors import InputError
from curvesift.features.base import Feature

USABLE = "ok"
TOO_FEW_POINTS = "too few points"
OTHER_BANDS = "no points in the model's bands"
NO_FEATURES = "no usable features"


@dataclass(frozen=True)
class FeatureMatrix:
    """Objects as a classifier sees them.

    Attributes
    ----------
    values : ndarray of shape (objects, features)
    redshift : ndarray of shape (objects,)
        0 if galactic, NaN if unknown.
    status : ndarray of shape (objects,)
        "ok", or why the object can have no class.
    catalogue
        What was measured of each object beside its features; empty for a table.
    """

    values: np.ndarray
    redshift: np.ndarray
    status: np.ndarray
    catalogue: Mapping[str, np.ndarray] = field(default_factory=dict)

    def take(self, rows: np.ndarray) -> Self:
        catalogue = {name: column[rows] for name, column in self.catalogue.items()}
        return type(self)(self.values[rows], self.redshift[rows], self.status[rows], catalogue)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Without their catalogues."""
        values, redshift, status = zip(
            *((part.values, part.redshift, part.status) for part in parts), strict=True
        )
        return cls(np.concatenate(values), np.concatenate(redshift), np.concatenate(status))


@dataclass(frozen=True)
class TrainingRows:
    """Labelled rows. `codes` index `classes`; rows that are copies of one object share a parent.

    `groups` has the group of each parent. No split parts a group.
    """

    measured: FeatureMatrix
    codes: np.ndarray
    parents: np.ndarray
    classes: tuple[str, ...]
    columns: tuple[Feature, ...]
    groups: np.ndarray

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self, measured=self.measured.take(rows), codes=self.codes[rows], parents=self.parents[rows]
        )

    def one_each(self) -> Self:
        """The first row of each object."""
        return self.take(np.unique(self.parents, return_index=True)[1])

    def usable(self) -> Self:
        """The rows that can have a class, with only the classes found among them."""
        kept = self.take(self.measured.status == USABLE)
        present, codes = np.unique(kept.codes, return_inverse=True)
        if len(present) < 2:
            raise InputError("fewer than two classes have usable training objects: give more labelled curves")
        return replace(kept, codes=codes, classes=tuple(self.classes[code] for code in present))
