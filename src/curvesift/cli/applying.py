"""The commands that turn curves into a table: convert, periods, features and classify."""

import logging
from collections import Counter
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from curvesift.cli.console import print_table
from curvesift.cli.options import Extracting, Inputs, Reading, Searching, Table
from curvesift.cli.pages import page_writer

log = logging.getLogger(__name__)

_MOST_PRINTED = 40


def convert(inputs: Inputs, /, *, output: Table, reading: Reading = Reading()) -> None:
    """Write photometry as one clean long table."""
    from curvesift.io.reading import read
    from curvesift.io.writing import table_suffix, write_curves

    table_suffix(output)
    curves = read(inputs, **reading.keywords())
    write_curves(curves, output)
    log.info(f"Wrote {len(curves.time):,} points of {len(curves):,} objects to {output}.")


def periods(
    inputs: Inputs, /, *, output: Table, reading: Reading = Reading(), searching: Searching = Searching()
) -> None:
    """Find each object's period."""
    from curvesift.features.periods import find_periods
    from curvesift.io.reading import read
    from curvesift.io.writing import table_suffix, write_table

    table_suffix(output)
    table = find_periods(read(inputs, **reading.keywords()), **vars(searching))
    write_table(table, output)
    log.info(f"Wrote the periods of {len(table):,} objects to {output}.")


def features(
    inputs: Inputs, /, *, output: Table, reading: Reading = Reading(), extracting: Extracting = Extracting()
) -> None:
    """Compute a table of features."""
    from curvesift.features.sets import extract
    from curvesift.io.reading import read
    from curvesift.io.writing import table_suffix, write_table

    table_suffix(output)
    table = extract(read(inputs, **reading.keywords()), **extracting.keywords())
    write_table(table, output)
    log.info(f"Wrote {table.width - 1} features of {len(table):,} objects to {output}.")


def classify(
    model: str,
    inputs: Inputs,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    kaggle: bool = False,
    report: Path | None = None,
    reading: Reading = Reading(),
) -> None:
    """Give each object a class and probabilities.

    Parameters
    ----------
    model
        A model file, or "variables" for the built-in one.
    output
        The table to write: .csv, .csv.gz or .parquet. Without it, the first classes are printed.
    kaggle
        Write the PLAsTiCC challenge's submission.
    report
        An .html file or a folder, for a page of the class counts and the objects most worth a look.
    """
    from curvesift.io.reading import read_input
    from curvesift.io.writing import table_suffix, write_table
    from curvesift.models.kaggle import submission
    from curvesift.models.model import load

    if output:
        table_suffix(output)
    write_page = page_writer(report, "classify")
    trained, source = load(model), read_input(inputs, **reading.keywords())
    table = trained.classify(source)
    counts = ", ".join(f"{count:,} {status}" for status, count in Counter(table["status"]).most_common())
    if output:
        write_table(submission(table) if kaggle else table, output)
        log.info(f"Wrote {len(table):,} objects to {output}: {counts}.")
    if report:
        from curvesift.analysis.highlights import Highlights

        write_page(Highlights.of(table, source, trained.inputs.settings))
    if output:
        return
    rows = [
        (str(row["object_id"]), row["class"] or "", row.get(f"p_{row['class']}", ""), row["status"])
        for row in table.head(_MOST_PRINTED).iter_rows(named=True)
    ]
    print_table(("object_id", "class", "probability", "status"), rows)
    if len(table) > _MOST_PRINTED:
        log.warning(f"These are the first of {len(table):,} objects ({counts}): -o TABLE writes them all.")
