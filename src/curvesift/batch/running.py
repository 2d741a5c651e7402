"""Doing a job on an input of any size."""

import hashlib
import logging
import pickle
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from curvesift import __version__
from curvesift.batch.blocks import Budget, blocks_of, fits_at_once
from curvesift.batch.jobs import Job
from curvesift.batch.messages import summed, withheld
from curvesift.curves import LightCurves
from curvesift.errors import InputError
from curvesift.io.choices import Choices
from curvesift.io.loading import Setbacks, glance_at
from curvesift.io.locations import File, absolute, check_apart, files_at, files_of, is_url
from curvesift.io.reading import read_files
from curvesift.io.writing import is_folder, write_table
from curvesift.limits import DEFAULT_MEMORY

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """What a run wrote. `unreadable` has a line for each file that was left out."""

    objects: int
    rows: int
    columns: int
    statuses: Counter[str]
    unreadable: Sequence[str]
    summary: Any
    table: pl.DataFrame | None = field(default=None, repr=False)


def run(
    job: Job,
    inputs: Sequence[str],
    output: str | None,
    *,
    metadata: str | None = None,
    choices: Choices = Choices(),
    memory: str = DEFAULT_MEMORY,
    scheduler: str | None = None,
) -> Outcome | None:
    """Do a job on files, and write one table or a folder of parts.

    An input that fits the memory budget is done at once. Any other is done in chunks, with the same
    result, and running it again after an interruption does only the rest.

    Parameters
    ----------
    output
        A table, or a folder ending in "/". Without one, the outcome holds the table.
    scheduler
        A Dask scheduler's address. Its workers must see the same paths.

    Returns
    -------
    Outcome or None
        None if the folder holds this very run's result already.
    """
    budget, setbacks = Budget.of(memory), Setbacks()
    to_folder = output is not None and is_folder(output)
    files = _apart_from(files_of(inputs), output, job)
    beside = files_of([metadata]) if metadata else []
    check_apart(output, [file.path for file in beside])
    if len(beside) > 1:
        raise InputError(f"{metadata}: it names {len(beside):,} files: give the metadata as one table")
    fits = fits_at_once([*files, *beside], budget)
    if output is None and (scheduler or not fits):
        raise InputError("a run of this size needs somewhere to write: give -o TABLE or -o FOLDER/")
    if output is None or (fits and not (to_folder or scheduler or is_url(output))):
        return _at_once(job, files, output, metadata, choices, budget)

    from curvesift.batch.grouping import Intake
    from curvesift.batch.output import Output
    from curvesift.batch.runners import Runner, connected
    from curvesift.batch.streaming import stream

    files, beside = ([replace(file, path=absolute(file.path)) for file in some] for some in (files, beside))
    place = Output(output, _key(job, files, beside, choices, budget))
    if place.is_finished() and not job.report:
        place.discard()
        return None
    with connected(scheduler) as client:
        place.begin()
        intake = Intake(place.work, blocks_of(files, budget), choices, budget)
        try:
            records, summary = stream(job, intake, beside, place, Runner(place.work, client), setbacks)
        except InputError:
            place.discard()
            raise
    return Outcome(
        sum(record["objects"] for record in records),
        sum(record["rows"] for record in records),
        max(record["columns"] for record in records),
        sum((Counter(record["statuses"]) for record in records), Counter[str]()),
        list(setbacks.unreadable.values()),
        summary,
    )


def _at_once(
    job: Job,
    files: Sequence[File],
    output: str | None,
    metadata: str | None,
    choices: Choices,
    budget: Budget,
) -> Outcome:
    setbacks, statuses = Setbacks(), Counter[str]()
    source = read_files([file.path for file in files], metadata, choices, setbacks, job.takes_tables)
    job = job.settled(source) if isinstance(source, LightCurves) else job
    with withheld() as warnings:
        table = pl.concat(job.tables(source, budget.objects, statuses), rechunk=False)
    for message in summed(warnings):
        log.warning(message)
    if output is not None:
        write_table(table, output)
    summary = job.summary([table], source.object if isinstance(source, LightCurves) else None)
    return Outcome(len(source), *table.shape, statuses, list(setbacks.unreadable.values()), summary, table)


def _apart_from(files: list[File], output: str | None, job: Job) -> list[File]:
    """An earlier result that lies in the input's folder is not input. Any other file is not replaced."""
    if output is None:
        return files
    parts = f"{absolute(output)}/part-"
    others = [file for file in files if not absolute(file.path).startswith(parts)]
    same = files_at(output, [file.path for file in others])
    others = [file for file in others if file.path not in same]
    if not others or (same and (sheet := glance_at(output)) and not job.wrote(sheet)):
        raise InputError(f"{output}: it is the input too: write somewhere else")
    return others


def _key(*everything: object) -> str:
    """Differs if any file's size or time, the model or a setting does. Nothing is ever unpickled."""
    return hashlib.sha256(pickle.dumps((__version__, everything))).hexdigest()[:16]
