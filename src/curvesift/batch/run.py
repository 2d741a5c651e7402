"""Doing a job on an input of any size."""

import hashlib
import os
import pickle
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import polars as pl

from curvesift._utils.limits import DEFAULT_MEMORY
from curvesift._utils.logs import log
from curvesift._utils.text import count_of
from curvesift._version import __version__
from curvesift.bands import BandChoices
from curvesift.batch.budget import Budget, blocks_of, fits_at_once
from curvesift.batch.jobs import Job
from curvesift.batch.warnings import log_summed, withheld
from curvesift.curves import LightCurves
from curvesift.errors import InputError, option
from curvesift.io.files.paths import (
    File,
    absolute,
    check_apart,
    check_unchanged,
    files_at,
    files_of,
    is_url,
    namesakes,
)
from curvesift.io.options import PathLike, ReadOptions, read_options
from curvesift.io.read import read_files
from curvesift.io.sources import ReadFailures, first_rows
from curvesift.io.write import DESCRIBED, is_folder, table_suffix

if TYPE_CHECKING:
    from distributed import Client

    from curvesift.analysis.inspection.survey_summary import Highlights


@dataclass(frozen=True)
class Outcome:
    """What a run wrote. `unreadable` has a line for each file that was left out."""

    objects: int
    rows: int
    columns: int
    statuses: Counter[str]
    unreadable: Sequence[str]
    summary: "Highlights | None"
    table: pl.DataFrame | None = field(default=None, repr=False)


def run(
    job: Job,
    source: PathLike | Sequence[PathLike],
    output: PathLike | None = None,
    *,
    metadata: PathLike | None = None,
    columns: Mapping[str, str] | None = None,
    bands: BandChoices | None = None,
    zero_point: float | None = None,
    difference: bool | None = None,
    level: bool = True,
    memory: str = DEFAULT_MEMORY,
    scheduler: "str | Client | None" = None,
) -> Outcome | None:
    """Do a job on files of any size, as the commands do, and write one table or a folder of parts.

    An input that fits the memory budget is done at once. Any other is done in chunks, with the same
    result, and running it again after an interruption does only the rest.

    Parameters
    ----------
    job
        `Classify(model)`, `Features(name)`, `Periods()` or `Convert()`, from `curvesift.batch.jobs`.
    source, metadata, columns, bands, zero_point, difference, level
        As in `curvesift.read`, but only files, folders, globs and URLs.
    output
        A table, or a folder ending in "/". Without one, the outcome holds the table.
    memory
        The budget, for this process or for each thread of a Dask worker.
    scheduler
        A Dask client, or its scheduler's address or file. Its workers must see the same paths.

    Returns
    -------
    Outcome or None
        None if the folder holds this very run's result already.
    """
    inputs = [source] if isinstance(source, str | os.PathLike) else source
    output, metadata = (None if path is None else os.fspath(path) for path in (output, metadata))
    choices = replace(
        read_options(columns, bands, zero_point, difference, level), whole_account=job.whole_account
    )
    budget, failures = Budget.of(memory), ReadFailures()
    to_folder = output is not None and is_folder(output)
    files = _apart_from(files_of(inputs, output), output, job)
    beside = files_of([metadata]) if metadata else []
    check_apart(output, [file.path for file in beside])
    if len(beside) > 1:
        raise InputError(f"{metadata}: it names {len(beside):,} files: give the metadata as one table")
    fits = fits_at_once([*files, *beside], budget)
    if output is None and (scheduler or not fits):
        raise InputError(
            f"a run of this size needs somewhere to write: give {option('output')} a table or a folder"
        )
    if output is None or (fits and not (to_folder or scheduler or is_url(output))):
        return _at_once(job, files, output, metadata, choices, budget)

    if not to_folder and table_suffix(output) in DESCRIBED:
        raise InputError(
            f"{output}: this format is written whole, on this machine, and the run would be streamed: write"
            f" Parquet and select from that, or raise {option('memory')}"
        )

    from curvesift.batch.executors import Runner, connected
    from curvesift.batch.output import Output
    from curvesift.batch.spill import Intake
    from curvesift.batch.stages import stream

    files, beside = ([replace(file, path=absolute(file.path)) for file in some] for some in (files, beside))
    choices = replace(choices, namesakes=namesakes(file.path for file in files))
    place = Output(output, _key(job, files, beside, choices, budget))
    with connected(scheduler) as client, place.locked():
        if place.is_finished() and not job.report:
            place.discard()
            return None
        place.begin()
        intake = Intake(place.work, blocks_of(files, budget), choices, budget)
        try:
            runner = Runner(place.work, client)
            records, summary = stream(job, intake, files, beside, place, runner, failures)
        except InputError:
            place.discard()
            raise
    _log_unreadable(failures)
    return Outcome(
        sum(record["objects"] for record in records),
        sum(record["rows"] for record in records),
        max(record["columns"] for record in records),
        sum((Counter(record["statuses"]) for record in records), Counter[str]()),
        list(failures.unreadable.values()),
        summary,
    )


def _at_once(
    job: Job,
    files: Sequence[File],
    output: str | None,
    metadata: str | None,
    choices: ReadOptions,
    budget: Budget,
) -> Outcome:
    failures, statuses = ReadFailures(), Counter[str]()
    source = read_files([file.path for file in files], metadata, choices, failures, job.takes_tables)
    check_unchanged(files)
    job = job.settled(source) if isinstance(source, LightCurves) else job
    with withheld() as warnings:
        table = pl.concat(job.tables(source, budget.objects, statuses), rechunk=False)
    log_summed(warnings)
    if output is not None:
        job.write(table, output)
    summary = job.summary([table], source.object if isinstance(source, LightCurves) else None)
    _log_unreadable(failures)
    return Outcome(len(source), *table.shape, statuses, list(failures.unreadable.values()), summary, table)


def _log_unreadable(failures: ReadFailures) -> None:
    for line in failures.unreadable.values():
        log.warning(line)
    if failures.unreadable:
        log.warning(
            f"Incomplete: left out {count_of(len(failures.unreadable), 'file')} that could not be read."
        )


def _apart_from(files: list[File], output: str | None, job: Job) -> list[File]:
    """An earlier result that lies in the input's folder is not input. Any other file is not replaced."""
    if output is None:
        return files
    parts = f"{absolute(output)}/part-"
    others = [file for file in files if not absolute(file.path).startswith(parts)]
    same = files_at(output, [file.path for file in others])
    others = [file for file in others if file.path not in same]
    if not others or (same and (raw := first_rows(output)) and not job.wrote(raw)):
        raise InputError(f"{output}: it is the input too: write somewhere else")
    return others


def _key(*everything: object) -> str:
    """Differs if any file's size or time, the model or a setting does. Nothing is ever unpickled."""
    return hashlib.sha256(pickle.dumps((__version__, everything))).hexdigest()[:16]
