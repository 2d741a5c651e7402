"""What a model was trained on, and turning new curves or tables into the same features."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from curvesift._utils.logs import log
from curvesift._utils.text import Counted, some_of
from curvesift.curves import LightCurves
from curvesift.errors import InputError, option
from curvesift.features.base import Feature, FeatureSet, FeatureSettings
from curvesift.features.cosmology import HOST_COLUMNS, without_hosts
from curvesift.features.event_window import DETECTION_SIGMAS
from curvesift.features.extract import describe, feature_set, feature_values, known_features, prepared
from curvesift.io.columns.types import parsed_numbers
from curvesift.models.feature_matrix import NO_FEATURES, OTHER_BANDS, TOO_FEW_POINTS, USABLE, FeatureMatrix
from curvesift.photometry import Photometry

Source = LightCurves | pl.DataFrame

# Answers, bookkeeping, simulation truth and sky position, which would leak or would not carry over.
_NOT_FEATURES = re.compile(
    r"object_id|label|class|target|fold|split|known|true_.*|tflux_.*|libid_cadence|hostgal_specz"
    r"|ra|decl?|_?(ra|de)j2000|(ra|de)_icrs|gal_[lb]|unnamed: \d+|",
    re.IGNORECASE,
)


def ids_of(source: Source) -> pl.Series:
    return (source.ids if isinstance(source, LightCurves) else source["object_id"]).alias("object_id")


def rows_of(source: Source, positions: np.ndarray) -> Source:
    """The objects at these positions."""
    if isinstance(source, LightCurves):
        return source.take(positions)
    return pl.DataFrame([column.gather(positions) for column in source])


_ID_NAME = re.compile(
    r"(.*[_ .]id|(obj|object|source|row|o)?_?(id|idx|index)|recno|row|row_?n(o|r|um|umber)|seq)",
    re.IGNORECASE,
)
_FEWEST_TO_TELL_IDS = 10


@dataclass(frozen=True)
class Inputs:
    """The features of a model, and the photometry that they came from.

    Attributes
    ----------
    columns
        The features, which may be only some of their set's.
    feature_set
        None for a model trained on a table of features.
    bands, wavelengths
        `bands` is None for a model that takes any.
    metadata
        The metadata columns that were known in training.
    fewest_points
        An object with fewer gets no class, even if its feature set asks for less.
    revision
        That of the feature set, when the model was trained.
    wavelength_range
        A model for any bands leaves out those beyond this, in ångströms.
    """

    columns: tuple[Feature, ...]
    feature_set: str | None = None
    settings: FeatureSettings = FeatureSettings()
    bands: tuple[str, ...] | None = None
    wavelengths: tuple[float, ...] = ()
    photometry: Photometry = Photometry()
    metadata: tuple[str, ...] = ()
    fewest_points: int = 0
    revision: int = 1
    wavelength_range: tuple[float, float] = (0.0, np.inf)

    @classmethod
    def of_curves(cls, curves: LightCurves, name: str, settings: FeatureSettings) -> Self:
        chosen = feature_set(name)
        chosen.check(settings)
        filled = np.flatnonzero(curves.counts.any(axis=0))
        bands = tuple(curves.bands[band] for band in filled)
        wanted = dict.fromkeys(("redshift", *chosen.metadata))
        return cls(
            tuple(describe(chosen, bands, settings)),
            name,
            settings,
            bands,
            tuple(curves.wavelengths[band] for band in filled),
            curves.photometry,
            tuple(column for column in wanted if np.isfinite(curves.metadata_values(column)).any()),
            revision=chosen.revision,
        )

    @classmethod
    def of_table(cls, table: pl.DataFrame, use: Sequence[str]) -> Self:
        numeric = [column.name for column in table if column.dtype.is_numeric() or column.dtype == pl.Boolean]
        for column in table:
            if column.dtype == pl.String and not _NOT_FEATURES.fullmatch(column.name):
                _check_not_mostly_numbers(column)
        if absent := [name for name in use if name not in numeric]:
            raise InputError(
                f"the table has no column of numbers called {absent[0]!r}: check {option('use')}"
            )
        names = [
            name
            for name in numeric
            if name in use or not (_NOT_FEATURES.fullmatch(name) or _is_id(table[name]))
        ]
        if skipped := [name for name in table.columns if name not in {"object_id", *names}]:
            log.info(
                f"Not used as features: {some_of(skipped)}. {option('use')} adds one that holds numbers."
            )
        if not names:
            raise InputError("the table has no feature columns: give light curves, or columns of numbers")
        return cls(tuple(known_features(names)))

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def summary(self) -> str:
        """As in "83 variable", for a sentence about features."""
        return f"{len(self.columns)} {self.feature_set or 'given'}"

    def measure(self, source: Source, *, warn: bool = True) -> FeatureMatrix:
        """The features of each object, in the order of `columns`."""
        if isinstance(source, pl.DataFrame):
            return self._measure_table(source)
        if self.feature_set is None:
            raise InputError(
                "the model was trained on a table of features, not on light curves:"
                " give it such a table, as `curvesift features` writes"
            )
        chosen = feature_set(self.feature_set)
        if self.revision != chosen.revision:
            _warn_of_revision(chosen.name, self.revision, chosen.revision)
        matched = self._with_usable_hosts(self.matched(source), warn)
        curves = prepared(matched, chosen, warn=warn)
        status = np.full(len(curves), USABLE, dtype=object)
        status[curves.sizes < max(chosen.fewest_points, self.fewest_points)] = TOO_FEW_POINTS
        status[(matched.sizes == 0) & (source.sizes > 0)] = OTHER_BANDS
        place = {column.name: at for at, column in enumerate(describe(chosen, curves.bands, self.settings))}
        if absent := [name for name in self.names if name not in place]:
            raise InputError(
                f"the model needs the features {some_of(absent)}, which this version's {chosen.name} set"
                " lacks: train it again, or use the version that trained it"
            )
        values, catalogue = feature_values(curves, chosen, self.settings)
        known = {"points": curves.sizes, **{name: source.metadata_values(name) for name in ("ra", "dec")}}
        if not _calibrated(source.photometry):
            catalogue |= {name: values[:, 0] * np.nan for name in catalogue if re.match("(peak_)?mag_", name)}
        values = values[:, [place[name] for name in self.names]]
        return _measured(values, curves.metadata_values("redshift"), status, known | catalogue)

    def matched(self, curves: LightCurves) -> LightCurves:
        """The curves with the bands and metadata of training, or an error if they cannot stand for them."""
        if self.feature_set is not None:
            chosen = feature_set(self.feature_set)
            total = curves.as_total()
            self._check_brightness(curves if self.photometry.difference else total, chosen)
            total_flux = self.photometry.kind == "flux" and not self.photometry.difference
            if chosen.brightness == "magnitude" or total_flux:
                curves = total
        needed = [*(name for name in self.metadata if name not in HOST_COLUMNS), *self.settings.use]
        if absent := [name for name in needed if name not in curves.metadata]:
            raise InputError(
                f"the model needs the metadata {', '.join(absent)}: give it with {option('metadata')}"
                " (cells may be empty where it is unknown), or train a model without it"
            )
        kept = {"time_resolution", *self.metadata, *self.settings.use}
        curves = replace(curves, metadata={k: v for k, v in curves.metadata.items() if k in kept})
        if self.bands is None:
            return self.within_range(curves)
        points = dict(zip(curves.bands, curves.counts.sum(axis=0).tolist(), strict=True))
        if others := {band: count for band, count in points.items() if band not in self.bands and count}:
            message = f"the model was trained on the bands {', '.join(self.bands)}, not {', '.join(others)}"
            advice = f"if it is one of those, name it with {option('band', **{next(iter(others)): 'NAME'})}"
            if not set(points) & set(self.bands):
                raise InputError(f"{message}: {advice}")
            log.warning(Counted("Left out ", sum(others.values()), "point", f": {message}; {advice}."))
        return curves.with_bands(self.bands, self.wavelengths)

    def within_range(self, curves: LightCurves) -> LightCurves:
        """With the bands beyond `wavelength_range` emptied."""
        (low, high), bands = self.wavelength_range, zip(curves.bands, curves.wavelengths, strict=True)
        kept = {band: length for band, length in bands if not (length < low or length > high)}
        if len(kept) == len(curves.bands):
            return curves
        if not kept:
            raise InputError(
                f"the model takes bands from {low:,.0f} to {high:,.0f} Å, not {', '.join(curves.bands)}:"
                " train a model on those"
            )
        return curves.with_bands(list(kept), list(kept.values())).with_bands(curves.bands, curves.wavelengths)

    def _with_usable_hosts(self, curves: LightCurves, warn: bool) -> LightCurves:
        """Say when the redshifts that the model could use are absent, or give no luminosity."""
        if "redshift" not in self.metadata:
            return curves
        unscaled = _calibrated(self.photometry) and not _calibrated(curves.photometry)
        if warn and "redshift" not in curves.metadata:
            log.warning(
                f"Classifying without redshifts, which is less accurate: {option('metadata')} gives them."
            )
        elif warn and unscaled:
            log.warning(
                "The zero point of these fluxes is unknown, so the redshifts are not used, which is less"
                f" accurate: give {option('zero_point')}."
            )
        return without_hosts(curves) if unscaled else curves

    def _check_brightness(self, curves: LightCurves, chosen: FeatureSet) -> None:
        given, trained = curves.photometry, self.photometry
        total = given if trained.difference else trained
        # A transient's plain magnitudes are its difference magnitudes.
        alike = (total.kind == "magnitude" or self.bands is None) and chosen.brightness == "flux"
        if given.difference != trained.difference and not alike:
            words = {True: "difference", False: "total"}
            # A flux that is far below zero can be no total.
            certain = given.difference and (curves.value < -DETECTION_SIGMAS * curves.error).any()
            raise InputError(
                f"the model was trained on {words[trained.difference]} photometry, but these curves are"
                f" {words[given.difference]}: use sky, or a model of that kind"
                + ("" if certain else f"; or, if they are not, give {option(words[trained.difference])}")
            )
        # A model that takes any bands has no apparent magnitudes among its columns.
        absolute = self.bands is not None
        if absolute and _calibrated(trained) and not _calibrated(given):
            raise InputError(
                "the zero point of these fluxes is unknown, and the model needs it: give"
                f" {option('zero_point')}"
            )
        if absolute and _calibrated(given) and not _calibrated(trained):
            raise InputError(
                "the model was trained on fluxes of unknown zero point, so these curves cannot be converted"
                f" to them: train it again with {option('zero_point')}"
            )

    def _measure_table(self, table: pl.DataFrame) -> FeatureMatrix:
        if absent := [name for name in self.names if name not in table.columns]:
            raise InputError(
                f"the input has no times with brightnesses, and as a table it lacks the features"
                f" {some_of(absent)}: give light curves, or a table of all the model's features"
            )
        values = np.column_stack([_numbers(table[name]) for name in self.names])
        values[np.isinf(values)] = np.nan
        redshift = _numbers(table["redshift"]) if "redshift" in self.names else np.full(len(table), np.nan)
        return _measured(values, redshift, np.full(len(table), USABLE, dtype=object), {})


@functools.cache
def _warn_of_revision(name: str, trained: int, current: int) -> None:
    log.warning(
        f"The model was trained on revision {trained} of the {name} features, and this is revision {current}."
        " It still works; training it again may make it better."
    )


def _measured(
    values: np.ndarray, redshift: np.ndarray, status: np.ndarray, catalogue: dict[str, np.ndarray]
) -> FeatureMatrix:
    status[(status == USABLE) & np.isnan(values).all(axis=1)] = NO_FEATURES
    return FeatureMatrix(np.ascontiguousarray(values), redshift, status, catalogue)


def _numbers(column: pl.Series) -> np.ndarray:
    if column.dtype == pl.String and column.null_count() < len(column):
        raise InputError(
            f"the feature {column.name!r} holds text: it must be numbers, or empty where unknown"
        )
    return column.cast(pl.Float64).to_numpy()


def _check_not_mostly_numbers(column: pl.Series) -> None:
    """One stray cell makes a column text, which must not quietly cost the model a feature."""
    values, strange = parsed_numbers(column.to_arrow())
    if strange is not None and 2 * np.isfinite(values).sum() > len(column) - column.null_count():
        raise InputError(
            f"column {column.name!r} holds {strange[:40]!r} among its numbers: correct or empty that cell,"
            " or remove the column"
        )


def _is_id(column: pl.Series) -> bool:
    """Row numbers and other ids often follow the class, since catalogues are sorted by it."""
    values = column.cast(pl.Float64).to_numpy()
    if len(values) < _FEWEST_TO_TELL_IDS or (values % 1 != 0).any():
        return False
    if _ID_NAME.fullmatch(column.name):
        return True
    distinct = len(np.unique(column.to_numpy())) == len(values)
    return distinct and (np.ptp(values) < 3 * len(values) or np.abs(values).min() > 1e8)


def _calibrated(photometry: Photometry) -> bool:
    return photometry.kind == "magnitude" or photometry.zero_point is not None
