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

# With a band's name, the metadata column of the magnitude that difference photometry subtracted:
# infinite where the reference image has no source, and null where that is unknown.
REFERENCE_PREFIX = "reference_mag_"
# The metadata column of the days that an object's times were rounded to, where that is coarse.
TIME_RESOLUTION = "time_resolution"
# How many times the noise an upper limit is taken to be.
LIMIT_SIGMAS = 5.0


@dataclass(frozen=True, eq=False)
class UpperLimits:
    """The visits at which an object was not seen, sorted by object, band and time.

    Attributes
    ----------
    offsets : int64 array of shape (objects * bands + 1,)
        Laid out as `LightCurves.offsets`.
    time, value : float64 arrays of shape (limits,)
        Days, and the limit in the curves' own units: a magnitude, or a flux at their zero point.
        It is taken as about 5σ.
    """

    offsets: np.ndarray
    time: np.ndarray
    value: np.ndarray

    def __len__(self) -> int:
        return len(self.time)

    def runs(self) -> np.ndarray:
        """Of each limit, its object's position times the number of bands, plus its band's."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def of_runs(self, runs: np.ndarray) -> "UpperLimits | None":
        """The limits of these runs in turn, where -1 is an empty one; None if they have none."""
        rows, offsets = _rows_in(self.offsets, runs)
        return UpperLimits(offsets, self.time[rows], self.value[rows]) or None

    def with_values(self, value: np.ndarray) -> "UpperLimits | None":
        """With other values, leaving out those that are NaN; None if all are."""
        keep = ~np.isnan(value)
        return UpperLimits(offsets_from(keep)[self.offsets], self.time[keep], value[keep]) or None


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
    limits : UpperLimits or None
        The non-detections, which are never among the points; None if there are none.
    account : tuple of str
        How the input was understood: a line for each layout, with the columns that were not used.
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
    limits: UpperLimits | None = None
    account: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        points = count_of(len(self.time), f"{self.photometry.kind} point")
        points += f" and {count_of(len(self.limits), 'upper limit')}" if self.limits else ""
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
        runs = start * len(self.bands) + np.arange(len(offsets) - 1)
        return self._with_rows(
            np.s_[offsets[0] : offsets[-1]],
            offsets - offsets[0],
            ids=self.ids[start:stop],
            metadata={name: column[start:stop] for name, column in self.metadata.items()},
            limits=self.limits and self.limits.of_runs(runs),
        )

    def chunks(self, points: int) -> list[Self]:
        """Consecutive slices of about `points` rows each; there is always at least one."""
        return [self.slice(start, stop) for start, stop in pairwise(cuts_of(self.object_offsets, points))]

    def take(self, positions: Sequence[int] | np.ndarray) -> Self:
        """The objects at these positions, in that order."""
        chosen = np.asarray(positions, dtype=np.int64)
        return self._with_runs(
            self._runs()[chosen],
            ids=self.ids.gather(chosen),
            metadata={name: column.gather(chosen) for name, column in self.metadata.items()},
        )

    def object(self, object_id: str | int) -> Self:
        """The one object with this id."""
        return self.take([position_of(self.ids, object_id)])

    def keep_points(self, keep: np.ndarray) -> Self:
        """The same objects, with only the points where `keep` is true. Limits stay as they are."""
        return self._with_rows(keep, offsets_from(keep)[self.offsets])

    def until(self, ends: np.ndarray) -> Self:
        """The same objects as they were known at these times, one for each."""
        known = self.keep_points(self.time <= np.repeat(ends, self.sizes))
        if limits := self.limits:
            is_early = limits.time <= ends[limits.runs() // len(self.bands)]
            limits = limits.with_values(np.where(is_early, limits.value, np.nan))
        return replace(known, limits=limits)

    def with_bands(self, bands: Sequence[str], wavelengths: Sequence[float]) -> Self:
        """The same objects in exactly these bands: others are left out, and absent ones are empty."""
        if tuple(bands) == self.bands:
            return replace(self, wavelengths=tuple(wavelengths))
        present = np.array([band in self.bands for band in bands])
        source = [self.bands.index(band) if band in self.bands else 0 for band in bands]
        runs = np.where(present, self._runs()[:, source], -1)
        return self._with_runs(runs, bands=tuple(bands), wavelengths=tuple(wavelengths))

    def as_total(self) -> Self:
        """With the subtracted source added back, where the survey says what it was; else as they are.

        The points of a band whose reference is unknown have no total, and are counted in `dropped`.
        """
        names, zero_point = [REFERENCE_PREFIX + band for band in self.bands], self.photometry.zero_point
        if not self.photometry.difference or zero_point is None or not self.metadata.keys() & names:
            return self
        reference = flux_of(
            np.column_stack([self.metadata_values(name) for name in names]), zero_point
        ).ravel()
        total = replace(
            self,
            value=self.value + np.repeat(reference, self.counts.ravel()),
            photometry=replace(self.photometry, difference=False),
            limits=self.limits and self.limits.with_values(self.limits.value + reference[self.limits.runs()]),
        )
        return total._without(np.isnan(total.value), "no reference flux")

    def as_magnitudes(self) -> Self:
        """In magnitudes. A flux that is not positive has none, and is counted in `dropped`."""
        if self.photometry.kind == "magnitude":
            return self
        total = self.as_total()
        positive, limits = total._without(~(total.value > 0), "flux not positive"), total.limits
        own = self.photometry.zero_point
        zero_point = DEFAULT_ZERO_POINT if own is None else own
        return replace(
            positive,
            value=magnitude_of(positive.value, zero_point),
            error=MAG_PER_LOG_FLUX * positive.error / positive.value,
            photometry=replace(total.photometry, kind="magnitude", zero_point=None),
            limits=limits and limits.with_values(magnitude_of(limits.value, zero_point)),
        )

    def as_fluxes(self, zero_point: float = DEFAULT_ZERO_POINT) -> Self:
        """In flux at this zero point. Fluxes of unknown zero point stay as they are."""
        is_flux, own = self.photometry.kind == "flux", self.photometry.zero_point
        if is_flux and own in (None, zero_point):
            return self
        flux, error = fluxes_at(zero_point, self.value, self.error, own if is_flux else None)
        photometry = replace(self.photometry, kind="flux", zero_point=zero_point)
        if limits := self.limits:
            depths, _ = fluxes_at(zero_point, limits.value, limits.value, own if is_flux else None)
            limits = limits.with_values(depths)
        return replace(self, value=flux, error=error, photometry=photometry, limits=limits)

    def to_frame(self) -> pl.DataFrame:
        """The measurements: `object_id`, `time`, `band`, `mag` or `flux`, its error, and `detected`."""
        name = "mag" if self.photometry.kind == "magnitude" else "flux"
        columns = {
            "object_id": self.ids.gather(self.point_objects()),
            "time": self.time,
            "band": pl.Series(self.bands).gather(self.point_bands()),
            name: self.value,
            f"{name}_err": self.error,
        }
        return pl.DataFrame(columns if self.detected is None else {**columns, "detected": self.detected})

    def _without(self, unwanted: np.ndarray, reason: str) -> Self:
        if not (lost := int(np.count_nonzero(unwanted))):
            return self
        return replace(self.keep_points(~unwanted), dropped={**self.dropped, reason: lost})

    def _runs(self) -> np.ndarray:
        return np.arange(len(self.offsets) - 1).reshape(len(self), len(self.bands))

    def _with_runs(self, runs: np.ndarray, **changes: Any) -> Self:
        """With these objects' bands in turn, where -1 is an empty one."""
        limits = self.limits and self.limits.of_runs(runs.ravel())
        return self._with_rows(*_rows_in(self.offsets, runs.ravel()), limits=limits, **changes)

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


def _rows_in(offsets: np.ndarray, runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of these runs in turn, where -1 is an empty one, and their new offsets."""
    counts = np.where(runs < 0, 0, offsets[runs + 1] - offsets[runs])
    return rows_of_runs(offsets[runs], counts), offsets_from(counts)


def position_of(ids: pl.Series, object_id: str | int) -> int:
    """Where an id stands, whether it is given as text or as a number."""
    found = np.flatnonzero((ids.cast(pl.String) == str(object_id)).to_numpy())
    if not len(found):
        raise InputError(f"no object has the id {str(object_id)!r}; ids here look like {str(ids[0])!r}")
    return int(found[0])
