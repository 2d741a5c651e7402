"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from curvesift._utils.limits import DEFAULT_MEMORY
from curvesift._utils.logs import log
from curvesift.errors import InputError

Inputs = Annotated[list[str], Parameter(name="INPUT", help="Files, folders or globs.")]
Table = Annotated[
    str, Parameter(alias="-o", help="The table to write (.csv, .csv.gz or .parquet), or FOLDER/ for parts.")
]
Json = Annotated[bool, Parameter(name="--json", help="Print the scores as JSON.", show_default=False)]
Repeated = Annotated[tuple[str, ...], Parameter(show_default=False)]
ReportFolder = Annotated[
    Path | None, Parameter(alias="-o", help="A folder for a page of figures, each also as PDF and CSV.")
]


def pairs(values: tuple[str, ...], option: str, example: str) -> dict[str, str]:
    """The repeats of an option of the form NAME=VALUE."""
    found = {}
    for text in values:
        name, _, value = text.rpartition("=")
        if not name or not value:
            raise InputError(f"{option} {text} is not of the form {option} {example}")
        found[name] = value
    return found


def class_numbers(values: tuple[str, ...], option: str, example: str) -> dict[str, float]:
    """The repeats of an option of the form CLASS=NUMBER."""
    texts = pairs(values, option, example)
    try:
        return {name: float(text) for name, text in texts.items()}
    except ValueError as error:
        raise InputError(f"{option} takes a class and a number, as in {example}") from error


@Parameter(name="*", group="Reading")
@dataclass(frozen=True)
class Reading:
    """How the input is read.

    Parameters
    ----------
    metadata
        A table with a row per object: redshift, reddening and so on.
    column
        Name a column that is not recognised, as in time=hjd. Repeatable.
    band
        Rename a band (R=r) or give its wavelength in ångströms (X=6200). Repeatable.
    zero_point
        The magnitude of a flux of 1, where the file does not say.
    difference
        Whether a reference image was subtracted. The default goes by the survey, or else by the values.
    level
        Bring sectors and instruments to one level, and remove a difference flux's baseline.
    """

    metadata: str | None = None
    column: Repeated = ()
    band: Repeated = ()
    zero_point: float | None = None
    difference: Annotated[bool | None, Parameter(negative="--total", negative_none=())] = None
    level: Annotated[bool, Parameter(negative="--no-level")] = True

    def keywords(self) -> dict[str, Any]:
        """As `curvesift.read` takes them."""
        return {
            "metadata": self.metadata,
            "columns": pairs(self.column, "--column", "time=hjd"),
            "bands": pairs(self.band, "--band", "R=r or X=6200"),
            "zero_point": self.zero_point,
            "difference": self.difference,
            "level": self.level,
        }


@Parameter(name="*", group="Large runs")
@dataclass(frozen=True)
class Scaling:
    """Where and in how much memory a run works.

    Parameters
    ----------
    memory
        The budget, for this process or for each thread of a Dask worker. Larger input is done in chunks.
    scheduler
        Work on Dask: a scheduler's address, or its scheduler file.
    """

    memory: str = DEFAULT_MEMORY
    scheduler: str | None = None


@Parameter(name="*", group="Features")
@dataclass(frozen=True)
class Searching:
    """The range of the period search.

    Parameters
    ----------
    min_period
        The shortest period to search, in days. The default suits each object.
    max_period
        The longest period to search, in days.
    """

    min_period: float | None = None
    max_period: float | None = None


@Parameter(name="*", group="Features")
@dataclass(frozen=True)
class Extracting:
    """Which features are computed.

    Parameters
    ----------
    features
        alerce, aggregates, variable or transient. The default suits the photometry.
    use
        A metadata column to add as a feature. Repeatable.
    """

    features: str | None = None
    use: Repeated = ()
    searching: Searching = Searching()

    def keywords(self) -> dict[str, Any]:
        """As `curvesift.extract` takes them."""
        return {"features": self.features, "use": self.use, **vars(self.searching)}


LabelFile = Annotated[Path, Parameter(help="A table of ids and classes.")]
LabelColumn = Annotated[str | None, Parameter(help="The column of classes, if not label, class or target.")]


def split_commas(values: tuple[str, ...]) -> list[str]:
    """The values of an option that is repeated, or given once with commas."""
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def page_writer(path: Path | None, command: str) -> Callable[[Any], None]:
    """Refuse a wrong place before the work, and give the function that writes the result's page there."""
    if path is None:
        return lambda result: None
    from curvesift.report.write import report_path, write_report

    target = report_path(path, command)
    return lambda result: log.info(f"Wrote {write_report(result, target)}.")
