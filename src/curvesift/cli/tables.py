"""The commands that turn curves into a table: convert, periods, frequencies, features and classify."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from curvesift._utils.logs import log
from curvesift._utils.text import count_of
from curvesift.cli.console import INCOMPLETE, print_table
from curvesift.cli.options import (
    Extracting,
    Inputs,
    ModelName,
    Reading,
    Scaling,
    Searching,
    Table,
    page_writer,
)
from curvesift.errors import InputError

if TYPE_CHECKING:
    from curvesift.batch.jobs import Job
    from curvesift.batch.run import Outcome

_MOST_PRINTED = 40
_SHOWN_WITH_CLASS = {"family": "", "period": ".7g", "peak_time": ".1f"}
TableOrScreen = Annotated[
    str | None,
    Parameter(
        alias="-o",
        help="A table (.csv, .parquet, .fits, .ecsv, .vot), or FOLDER/ for parts. The default prints.",
    ),
]


def convert(
    inputs: Inputs, /, *, output: Table, reading: Reading = Reading(), scaling: Scaling = Scaling()
) -> int:
    """Write photometry as one clean long table."""
    from curvesift.batch.jobs import Convert

    if outcome := _run(Convert(), inputs, output, reading, scaling):
        log.info(
            f"Wrote {count_of(outcome.rows, 'row')} of {count_of(outcome.objects, 'object')} to {output}."
        )
    return _status(outcome)


def periods(
    inputs: Inputs,
    /,
    *,
    output: TableOrScreen = None,
    reading: Reading = Reading(),
    searching: Searching = Searching(),
    scaling: Scaling = Scaling(),
) -> int:
    """Find each object's period."""
    from curvesift.batch.jobs import Periods
    from curvesift.features.base import FeatureSettings

    if outcome := _run(Periods(FeatureSettings(**vars(searching))), inputs, output, reading, scaling):
        shown = {"period": ".8g", "period_err": ".2g", "period_probability": ".3f", "false_alarm": ".2g"}
        shown |= {"shape": "", "epoch": ".4f", "amplitude": ".3g", "runner_up_1": ".8g"}
        _show(outcome, output, f"the periods of {count_of(outcome.objects, 'object')}", shown)
    return _status(outcome)


def frequencies(
    inputs: Inputs,
    /,
    *,
    output: TableOrScreen = None,
    most: Annotated[int, Parameter(help="The most frequencies to take from one object.")] = 100,
    reading: Reading = Reading(),
    searching: Searching = Searching(),
    scaling: Scaling = Scaling(),
) -> int:
    """Find each object's significant frequencies, by prewhitening."""
    from curvesift.batch.jobs import Frequencies
    from curvesift.features.base import FeatureSettings

    if outcome := _run(
        Frequencies(FeatureSettings(**vars(searching)), most), inputs, output, reading, scaling
    ):
        shown = {"number": "", "frequency": ".6f", "frequency_err": ".2g", "amplitude": ".4g"}
        shown |= {"amplitude_err": ".2g", "phase": ".4f", "snr": ".1f", "combination": ""}
        _show(outcome, output, f"{count_of(outcome.rows, 'row')} of frequencies", shown)
    return _status(outcome)


def features(
    inputs: Inputs,
    /,
    *,
    output: Table,
    reading: Reading = Reading(),
    extracting: Extracting = Extracting(),
    scaling: Scaling = Scaling(),
) -> int:
    """Compute a table of features."""
    from curvesift.batch.jobs import Features
    from curvesift.features.base import FeatureSettings

    job = Features(extracting.features, FeatureSettings(**vars(extracting.searching), use=extracting.use))
    if outcome := _run(job, inputs, output, reading, scaling):
        log.info(
            f"Wrote {outcome.columns - 1} features of {count_of(outcome.objects, 'object')} to {output}."
        )
    return _status(outcome)


def classify(
    model: ModelName,
    inputs: Inputs,
    /,
    *,
    output: TableOrScreen = None,
    kaggle: bool = False,
    report: Path | None = None,
    reading: Reading = Reading(),
    searching: Searching = Searching(),
    scaling: Scaling = Scaling(),
) -> int:
    """Give each object a class, probabilities and the columns of a catalogue.

    Parameters
    ----------
    kaggle
        Write the PLAsTiCC challenge's submission.
    report
        An .html file or a folder, for a page of the classes and the objects most worth a look.
    """
    from curvesift.batch.jobs import Classify
    from curvesift.models.load import load

    if kaggle and (report or not output):
        raise InputError("--kaggle writes only the submission: give it -o TABLE, and no --report")
    write_page = page_writer(report, "classify")
    job = Classify(load(model).searching(**vars(searching)), kaggle, bool(report))
    if outcome := _run(job, inputs, output, reading, scaling):
        write_page(outcome.summary)
        counts = ", ".join(f"{count:,} {status}" for status, count in outcome.statuses.most_common())
        if output or outcome.table is None:
            log.info(f"Wrote {count_of(outcome.objects, 'object')} to {output}: {counts}.")
        else:
            first = outcome.table.head(_MOST_PRINTED)
            extra = {
                name: spec
                for name, spec in _SHOWN_WITH_CLASS.items()
                if name in first and first[name].count()
            }
            rows = [
                (
                    str(row["object_id"]),
                    row["class"] or "",
                    row.get(f"p_{row['class']}", ""),
                    row["status"],
                    *_cells(row, extra),
                )
                for row in first.iter_rows(named=True)
            ]
            print_table(("object_id", "class", "probability", "status", *extra), rows)
            if outcome.objects > _MOST_PRINTED:
                log.warning(
                    f"These are the first of {outcome.objects:,} ({counts}): -o TABLE writes them all."
                )
    return _status(outcome)


def _cells(row: dict[str, object], formats: dict[str, str]) -> list[str]:
    return ["" if row[name] is None else format(row[name], spec) for name, spec in formats.items()]


def _show(outcome: "Outcome", output: str | None, what: str, formats: dict[str, str]) -> None:
    """Say what was written or, with no output, print the first rows of these columns."""
    if output or outcome.table is None:
        log.info(f"Wrote {what} to {output}.")
        return
    formats = {"object_id": "", **formats}
    rows = outcome.table.head(_MOST_PRINTED).iter_rows(named=True)
    print_table(list(formats), [_cells(row, formats) for row in rows])
    if outcome.rows > _MOST_PRINTED:
        log.warning(f"These are the first of {outcome.rows:,} rows: -o TABLE writes them all.")


def _run(
    job: "Job", inputs: list[str], output: str | None, reading: Reading, scaling: Scaling
) -> "Outcome | None":
    from curvesift.batch.run import run

    outcome = run(job, inputs, output, **reading.keywords(), **vars(scaling))
    if outcome is None:
        log.info(f"Nothing to do: {output} holds the result of this same run.")
    return outcome


def _status(outcome: "Outcome | None") -> int:
    return INCOMPLETE if outcome and outcome.unreadable else 0
