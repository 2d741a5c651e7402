"""The command that takes a first look at a survey."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from curvesift.cli.options import Inputs, LabelColumn, Reading, page_writer


def explore(
    inputs: Inputs,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    labels: Path | None = None,
    label_column: LabelColumn = None,
    reading: Reading = Reading(),
) -> None:
    """Draw the classes, metadata, sampling and sample curves of a survey.

    Parameters
    ----------
    output
        The folder for the page and its figures.
    labels
        A table of ids and classes.
    """
    from curvesift.analysis.inspection import explore as exploration
    from curvesift.io.labels import read_labels
    from curvesift.io.read import read_input

    write_page = page_writer(output, "explore")
    classes = read_labels(labels, label_column) if labels else None
    write_page(exploration.explore(read_input(inputs, **reading.keywords()), classes))
