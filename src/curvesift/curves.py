"""`LightCurves`: the photometry of many objects as flat columns and offsets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
import polars as pl

from curvesift._utils.html_repr import Displayed
from curvesift._utils.ragged import cuts_of, offsets_from, rows_of_runs
from curvesift._utils.text import count_of
from curvesift.errors import InputError
from curvesift.photometry import (
    DEFAULT_ZERO_POINT,
    MAG_PER_LOG_FLUX,
    Photometry,
    flux_of,
    fluxes_at,
    magnitude_of,
)

# With a band's name, the metadata column of the magnitude that difference photometry subtracted.
REFERENCE_PREFIX = "reference_mag_"


@dataclass(frozen=True, eq=False, repr=False)
class LightCurves(Displayed):
    """Clean photometry, sorted by object, band and time. `curvesift.read` makes one.

    Attributes
    ----------
    ids : polars.Series of shape (objects,)
        Int64 where every id is a plain integer, else text. An object may have no points.
    bands : tuple of str
        By wavelength; those of unknown wavelength come last, by name.
    wavelengths : tuple of float
        Of each band, in ångströms; NaN if unknown.
    offsets : int64 array of shape (objects * bands + 1,)
        Band `b` of object `i` is the rows from `offsets[i * len(bands) + b]` to the next offset.
    time, value, error : float64 arrays of shape (points,)
        Days, brightness and its 1σ error.
    detected : bool array of shape (points,), or None
        The survey's detection flag.
    metadata : dict of name to polars.Series of shape (objects,)
        `redshift`, `redshift_err`, `distmod`, `mwebv`, `ra` and `dec` under those names; other
        columns under their own.
    dropped : dict of reason to count
        The rows that reading left out.
    """

    # These methods avoid polars' frame operations, whose thread pool does not survive a fork.
    ids: pl.Series
    bands: tuple[str, ...]
    wavelengths: tuple[float, ...]
    offsets: np.ndarray
    time: np.ndarray
    value: np.ndarray
    error: np.ndarray
    detected: np.ndarray | None = None
    photometry: Photometry = Photometry()
    metadata: Mapping[str, pl.Series] = field(default_factory=dict)
    dropped: Mapping[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        points = count_of(len(self.time), f"{self.photometry.kind} point")
        return f"<LightCurves: {count_of(len(self), 'object')}, {points} in {', '.join(self.bands)}>"

    @property
    def counts(self) -> np.ndarray:
        """Points of each object in each band, of shape (objects, bands)."""
        return np.diff(self.offsets).reshape(len(self), len(self.bands))

    @property
    def object_offsets(self) -> np.ndarray:
        """The first row of each object, then the end."""
        return self.offsets[:: len(self.bands)]

    @property
    def sizes(self) -> np.ndarray:
        """Points of each object, in all its bands."""
        return np.diff(self.object_offsets)

    def band_offsets(self, index: int) -> np.ndarray:
        """The first row of each band of one object, then the end."""
        return self.offsets[index * len(self.bands) : (index + 1) * len(self.bands) + 1]

    def point_objects(self) -> np.ndarray:
        """The position of each point's object."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def point_bands(self) -> np.ndarray:
        """The position of each point's band."""
        return np.repeat(np.tile(np.arange(len(self.bands)), len(self)), self.counts.ravel())

    def metadata_values(self, name: str) -> np.ndarray:
        """A numeric metadata column as floats: NaN where it is missing, all NaN if it is absent."""
        if name not in self.metadata:
            return np.full(len(self), np.nan)
        return self.metadata[name].cast(pl.Float64).to_numpy(writable=True)

    def slice(self, start: int, stop: int) -> Self:
        """The objects from `start` up to `stop`, sharing this one's memory."""
        offsets = self.offsets[start * len(self.bands) : stop * len(self.bands) + 1]
        return self._with_rows(
            np.s_[offsets[0] : offsets[-1]],
            offsets - offsets[0],
            ids=self.ids[start:stop],
            metadata={name: column[start:stop] for name, column in self.metadata.items()},
        )

    def chunks(self, points: int) -> list[Self]:
        """Consecutive slices of about `points` rows each; there is always at least one."""
        return [self.slice(start, stop) for start, stop in pairwise(cuts_of(self.object_offsets, points))]

    def take(self, positions: Sequence[int] | np.ndarray) -> Self:
        """The objects at these positions, in that order."""
        chosen = np.asarray(positions, dtype=np.int64)
        starts = self.offsets[:-1].reshape(len(self), len(self.bands))
        return self._with_runs(
            starts[chosen],
            self.counts[chosen],
            ids=self.ids.gather(chosen),
            metadata={name: column.gather(chosen) for name, column in self.metadata.items()},
        )

    def object(self, object_id: str | int) -> Self:
        """The one object with this id."""
        return self.take([position_of(self.ids, object_id)])

    def keep_points(self, keep: np.ndarray) -> Self:
        """The same objects, with only the points where `keep` is true."""
        return self._with_rows(keep, offsets_from(keep)[self.offsets])

    def with_bands(self, bands: Sequence[str], wavelengths: Sequence[float]) -> Self:
        """The same objects in exactly these bands: others are left out, and absent ones are empty."""
        if tuple(bands) == self.bands:
            return replace(self, wavelengths=tuple(wavelengths))
        present = np.array([band in self.bands for band in bands])
        source = [self.bands.index(band) if band in self.bands else 0 for band in bands]
        return self._with_runs(
            self.offsets[:-1].reshape(len(self), len(self.bands))[:, source],
            self.counts[:, source] * present,
            bands=tuple(bands),
            wavelengths=tuple(wavelengths),
        )

    def as_total(self) -> Self:
        """With the subtracted source added back, where the survey says what it was; else as they are."""
        names, zero_point = [REFERENCE_PREFIX + band for band in self.bands], self.photometry.zero_point
        if not self.photometry.difference or zero_point is None or not self.metadata.keys() & names:
            return self
        magnitudes = np.column_stack([self.metadata_values(name) for name in names])
        reference = np.nan_to_num(flux_of(magnitudes, zero_point))
        total = self.value + np.repeat(reference.ravel(), self.counts.ravel())
        return replace(self, value=total, photometry=replace(self.photometry, difference=False))

    def as_magnitudes(self) -> Self:
        """In magnitudes. A flux that is not positive has none, and is counted in `dropped`."""
        if self.photometry.kind == "magnitude":
            return self
        total = self.as_total()
        positive = total.keep_points(total.value > 0)
        lost = len(self.time) - len(positive.time)
        zero_point = self.photometry.zero_point
        return replace(
            positive,
            value=magnitude_of(positive.value, DEFAULT_ZERO_POINT if zero_point is None else zero_point),
            error=MAG_PER_LOG_FLUX * positive.error / positive.value,
            photometry=replace(total.photometry, kind="magnitude", zero_point=None),
            dropped={**self.dropped, "flux not positive": lost} if lost else self.dropped,
        )

    def as_fluxes(self, zero_point: float = DEFAULT_ZERO_POINT) -> Self:
        """In flux at this zero point. Fluxes of unknown zero point stay as they are."""
        is_flux, own = self.photometry.kind == "flux", self.photometry.zero_point
        if is_flux and own in (None, zero_point):
            return self
        flux, error = fluxes_at(zero_point, self.value, self.error, own if is_flux else None)
        photometry = replace(self.photometry, kind="flux", zero_point=zero_point)
        return replace(self, value=flux, error=error, photometry=photometry)

    def to_frame(self) -> pl.DataFrame:
        """The long table: `object_id`, `time`, `band`, `mag` or `flux`, its error, and `detected`."""
        name = "mag" if self.photometry.kind == "magnitude" else "flux"
        columns = {
            "object_id": self.ids.gather(self.point_objects()),
            "time": self.time,
            "band": pl.Series(self.bands).gather(self.point_bands()),
            name: self.value,
            f"{name}_err": self.error,
        }
        return pl.DataFrame(columns if self.detected is None else {**columns, "detected": self.detected})

    def _with_runs(self, starts: np.ndarray, counts: np.ndarray, **changes: Any) -> Self:
        rows = rows_of_runs(starts.ravel(), counts.ravel())
        return self._with_rows(rows, offsets_from(counts.ravel()), **changes)

    def _with_rows(self, rows: Any, offsets: np.ndarray, **changes: Any) -> Self:
        return replace(
            self,
            offsets=offsets,
            time=self.time[rows],
            value=self.value[rows],
            error=self.error[rows],
            detected=None if self.detected is None else self.detected[rows],
            **changes,
        )


def position_of(ids: pl.Series, object_id: str | int) -> int:
    """Where an id stands, whether it is given as text or as a number."""
    found = np.flatnonzero((ids.cast(pl.String) == str(object_id)).to_numpy())
    if not len(found):
        raise InputError(f"no object has the id {str(object_id)!r}; ids here look like {str(ids[0])!r}")
    return int(found[0])
