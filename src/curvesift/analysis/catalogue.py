"""Writing any of our tables with what its columns mean, and where it came from."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl

from curvesift._version import __version__
from curvesift.features.base import Feature
from curvesift.io import write
from curvesift.io.options import PathLike

if TYPE_CHECKING:
    from curvesift.models.model import Model

_OF_ANY_TABLE = (
    Feature("object_id", "", "The object's id in the input"),
    Feature("ra", "deg", "Right ascension, as in the input"),
    Feature("dec", "deg", "Declination, as in the input"),
)
_OF_CLASSES = (
    Feature("class", "", "The likeliest class"),
    Feature("family", "", "The likeliest family: periodic, stochastic, transient or constant"),
    Feature("probability", "", "The class's probability, under the mix of classes in the whole table"),
    Feature("anomaly", "", "The share of training objects that are less anomalous"),
    Feature("status", "", "ok, uncertain or unfamiliar; or why there is no class"),
    Feature("points", "", "The number of measurements used"),
)
_OF_CURVES = (
    Feature("time", "d", "MJD, where the input's origin is known"),
    Feature("band", "", "The filter"),
    Feature("mag", "mag", "Magnitude; empty for an upper limit"),
    Feature("mag_err", "mag", "Its standard error"),
    Feature("mag_limit", "mag", "The magnitude of an upper limit"),
    Feature("flux", "", "Flux at the zero point; empty for an upper limit"),
    Feature("flux_err", "", "Its standard error"),
    Feature("flux_limit", "", "The flux of an upper limit"),
    Feature("detected", "", "The survey's detection flag"),
    Feature("wavelength", "Å", "The band's effective wavelength"),
    Feature("zero_point", "mag", "The magnitude of a flux of 1"),
    Feature("difference", "", "Whether a reference image was subtracted"),
    Feature("time_frame", "", "Where the clock stood"),
    Feature("time_resolution", "d", "The step that the object's times are rounded to, if it is coarse"),
)


def write_table(table: pl.DataFrame, path: PathLike, *, model: "Model | None" = None) -> None:
    """Write a table that curvesift gave, whole or not at all.

    Parameters
    ----------
    path
        Its suffix is the format: `.csv`, `.csv.gz` or `.parquet`; or, with units and descriptions, `.fits`,
        `.ecsv` or `.vot`.
    model
        The model that classified the objects, whose identity the last three formats record.
    """
    if write.table_suffix(path) not in write.DESCRIBED:
        return write.write_table(table, path)
    columns = {
        one.name: (one.unit, one.meaning)
        for one in (*_declared(table.columns, model), *_OF_ANY_TABLE)
        if one.meaning != one.name
    }
    facts = {"creator": f"curvesift {__version__}"} | (
        {"model": model.identity, "prior": model.prior} if model else {}
    )
    write.write_table(table, path, columns, facts)


def _declared(names: Sequence[str], model: "Model | None") -> Sequence[Feature]:
    """The columns of the command that wrote this table. Each command's kernels load only if it is asked."""
    from curvesift.features.extract import SET_NAMES, endings_of, feature_set, known_features

    if "status" in names:
        chances = [
            Feature(name, "", f"The probability of {name[2:]}") for name in names if name.startswith("p_")
        ]
        sets = SET_NAMES if model is None else model.feature_sets
        bands = tuple(ending for ending in endings_of(names) if not ending.endswith("err"))
        return [
            *(one for name in sets for one in feature_set(name).catalogue(bands)),
            *_OF_CLASSES,
            *chances,
        ]
    if "time_frame" in names:
        return _OF_CURVES
    if "frequency_err" in names:
        from curvesift.features.frequencies import COLUMNS

        return COLUMNS
    if "runner_up_1" in names:
        from curvesift.features import periods

        return periods.COLUMNS
    return known_features(names)
