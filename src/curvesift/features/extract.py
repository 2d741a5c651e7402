"""The feature sets by name, and running one over many curves."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from curvesift._utils.logs import log
from curvesift._utils.progress import track
from curvesift._utils.text import Counted
from curvesift._utils.threads import parallel_map
from curvesift.curves import LightCurves
from curvesift.errors import InputError, option
from curvesift.features.base import Feature, FeatureSet, FeatureSettings
from curvesift.io.options import Readable
from curvesift.io.read import read

SET_NAMES = ("alerce", "aggregates", "variable", "transient")


def feature_set(name: str) -> FeatureSet:
    """The set of this name. Each is imported on first use, with its kernels."""
    if name == "alerce":
        from curvesift.features.alerce.feature_set import FEATURE_SET
    elif name == "aggregates":
        from curvesift.features.aggregates import FEATURE_SET
    elif name == "variable":
        from curvesift.features.variable.feature_set import FEATURE_SET
    elif name == "transient":
        from curvesift.features.transient.feature_set import FEATURE_SET
    elif name == "outline":
        from curvesift.features.variable.outline import FEATURE_SET
    else:
        raise InputError(f"no feature set is called {name!r}: choose from {', '.join(SET_NAMES)}")
    return FEATURE_SET


def default_set(curves: LightCurves) -> str:
    """Choose the set that suits the photometry, and say why."""
    if curves.photometry.difference:
        name, reason = "transient", "this is difference photometry"
    elif np.isfinite(curves.metadata_values("redshift")).any():
        name, reason = "transient", "there are redshifts"
    else:
        name, reason = "variable", "this is total brightness, with no redshifts"
    log.info(f"Using the {name} features: {reason}.")
    return name


def extract(
    curves: Readable,
    features: str | None = None,
    *,
    min_period: float | None = None,
    max_period: float | None = None,
    use: Sequence[str] = (),
) -> pl.DataFrame:
    """Compute a set of features for every object.

    Parameters
    ----------
    curves
        `LightCurves`, or anything that `curvesift.read` takes.
    features
        "alerce", "aggregates", "variable" or "transient". The default suits the photometry.
    min_period, max_period
        The range of the period search, in days.
    use
        Metadata columns to add as features.

    Returns
    -------
    polars.DataFrame
        `object_id`, then a column per feature, NaN where an object has too little data for it.
    """
    curves = read(curves)
    chosen = feature_set(features or default_set(curves))
    settings = FeatureSettings(min_period, max_period, use)
    chosen.check(settings)
    values, _ = feature_values(prepared(curves, chosen), chosen, settings)
    return as_table(curves.ids, describe(chosen, curves.bands, settings), values)


def describe(chosen: FeatureSet, bands: Sequence[str], settings: FeatureSettings) -> list[Feature]:
    """The columns that `feature_values` gives."""
    return [
        *chosen.describe(tuple(bands)),
        *(Feature(name, "", f"Metadata column {name}") for name in settings.use),
    ]


def endings_of(names: Sequence[str]) -> tuple[str, ...]:
    """All that follows an underscore in these columns' names, which includes their bands."""
    return tuple({name[at + 1 :]: 0 for name in names for at, letter in enumerate(name) if letter == "_"})


def known_features(names: Sequence[str]) -> list[Feature]:
    """A table's columns as features, with the unit and meaning that their set declares."""
    declared = [
        {feature.name: feature for feature in feature_set(one).describe(endings_of(names))}
        for one in SET_NAMES
    ]
    # Sets share a few names, so the one that explains most of the table is believed.
    known = max(declared, key=lambda features: len(features.keys() & set(names)))
    return [known.get(name, Feature(name, "", name)) for name in names]


def is_observational(name: str, set_name: str | None) -> bool:
    """Whether a feature of this set, or of any set, tells how an object was observed."""
    return any(
        re.fullmatch(feature_set(one).observational, name) for one in ([set_name] if set_name else SET_NAMES)
    )


def prepared(curves: LightCurves, chosen: FeatureSet, *, warn: bool = True) -> LightCurves:
    """The curves in the brightness that the set works in, saying what it cannot use if `warn`."""
    unknown = [
        band for band, length in zip(curves.bands, curves.wavelengths, strict=True) if np.isnan(length)
    ]
    if warn and unknown and chosen.needs_wavelengths:
        log.warning(
            f"No wavelength is known for {', '.join(unknown)}, so the features that need one are NaN."
            f" Give it in ångströms, as in {option('band', **{unknown[0]: 6200})}."
        )
    if chosen.brightness == "flux":
        return curves.as_fluxes()
    converted = curves.as_magnitudes()
    if warn and (lost := len(curves.time) - len(converted.time)):
        log.warning(Counted("Left out ", lost, "point", ": a flux that is not positive has no magnitude."))
    return converted


def feature_values(
    curves: LightCurves, chosen: FeatureSet, settings: FeatureSettings
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The features of `prepared` curves, of shape (objects, columns); and their catalogue's columns."""
    extra = [_used_column(curves, name) for name in settings.use]
    values = over_chunks(
        lambda chunk: chosen.compute(chunk, settings), curves, chosen.chunk_points, "Features"
    )
    values[np.isinf(values)] = np.nan
    names = [column.name for column in chosen.catalogue(curves.bands)]
    values, catalogue = np.hsplit(values, [values.shape[1] - len(names)])
    return np.column_stack([values, *extra]) if extra else values, dict(zip(names, catalogue.T, strict=True))


def over_chunks(
    compute: Callable[[LightCurves], np.ndarray], curves: LightCurves, chunk_points: int, description: str
) -> np.ndarray:
    """Run a serial function on chunks of the curves on all threads, and stack its rows."""
    parts = []
    with track(description, len(curves)) as advance:
        for part in parallel_map(compute, curves.chunks(chunk_points)):
            parts.append(part)
            advance(len(part))
    # By column, as a frame wants it.
    return np.concatenate(parts, out=np.empty((sum(map(len, parts)), parts[0].shape[1]), order="F"))


def as_table(ids: pl.Series, columns: Sequence[Feature], values: np.ndarray) -> pl.DataFrame:
    """`object_id`, then the columns of `values` under their features' names."""
    whole, count = pl.Series(values.ravel(order="F")), len(values)
    series = [whole.slice(at * count, count).alias(column.name) for at, column in enumerate(columns)]
    return pl.DataFrame([ids.alias("object_id"), *series])


def _used_column(curves: LightCurves, name: str) -> np.ndarray:
    if name not in curves.metadata:
        present = ", ".join(curves.metadata) or "none"
        raise InputError(
            f"the metadata has no column {name!r} (it has {present}): check {option('metadata')} and"
            f" {option('use')}"
        )
    if curves.metadata[name].dtype == pl.String:
        raise InputError(f"metadata column {name!r} holds text: only numbers can be features")
    return curves.metadata_values(name)
