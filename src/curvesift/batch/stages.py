"""The stages of a run that does not fit in memory: read and group, do each chunk, finish."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from curvesift._utils.logs import log
from curvesift._utils.progress import displayed_by, track
from curvesift.batch.budget import blocks_of
from curvesift.batch.chunk_tasks import Chunks, do_block, do_chunk
from curvesift.batch.executors import Runner, Task
from curvesift.batch.id_ranges import largest_object, objects_in, ranges_of
from curvesift.batch.jobs import Job
from curvesift.batch.output import Output
from curvesift.batch.spill import Intake, spilled, spilled_metadata, summary_of, tables_of, under_final_ids
from curvesift.batch.warnings import log_summed
from curvesift.io.assemble.schema import check_parts_agree, log_dropped
from curvesift.io.files.paths import File, check_unchanged
from curvesift.io.read import agreed_schema, nothing_read
from curvesift.io.sources import ReadFailures, first_rows, holds_photometry
from curvesift.io.surveys.metadata import check_matched
from curvesift.io.surveys.observations import REASON_TEXT, DropReason


def stream(
    job: Job,
    intake: Intake,
    files: Sequence[File],
    metadata: Sequence[File],
    output: Output,
    runner: Runner,
    failures: ReadFailures,
) -> tuple[list[dict[str, Any]], Any]:
    """Do the job, and return each chunk's record and the job's summary."""
    chunks = None
    if job.takes_tables and not _holds_photometry(intake):
        records = _each(job, output, runner, do_block, intake, len(intake.blocks), None)
        check_unchanged(files)
        for record in records:
            failures.unreadable |= record["unreadable"]
        if not any(record["parts"] for record in records):
            raise nothing_read(failures)
    else:
        records, chunks = _curves(job, intake, files, metadata, output, runner, failures)
    log_summed(warning for record in records for warning in record["warnings"])
    parts = [name for record in records for name in record["parts"]]
    summary = job.summary(map(output.parts.read_frame, parts), chunks.curve_of if chunks else None)
    output.finish(parts, any(record["text_ids"] for record in records), complete=not failures.unreadable)
    return records, summary


def _holds_photometry(intake: Intake) -> bool:
    paths = dict.fromkeys(path for block in intake.blocks for path in block.paths)
    return any(raw and holds_photometry(raw, intake.choices) for raw in map(first_rows, paths))


def _curves(
    job: Job,
    intake: Intake,
    files: Sequence[File],
    metadata: Sequence[File],
    output: Output,
    runner: Runner,
    failures: ReadFailures,
) -> tuple[list[dict[str, Any]], Chunks]:
    spills = spilled(runner, intake, failures)
    check_unchanged(files)
    summaries = [summary_of(spill) for spill in spills]
    check_parts_agree(summaries)
    schema = agreed_schema(summaries, failures, intake.choices)
    intake = replace(intake, integer_ids=schema.integer_ids)
    spills = under_final_ids(runner, intake, spills)
    source = metadata[0].path if metadata else None
    tables = spilled_metadata(runner, intake, blocks_of(metadata, intake.budget))
    check_unchanged(metadata)
    if source and not tables:
        check_matched(0, 0, source)
    intake.budget.check_object(*largest_object(tables_of(spills)))
    ranges = ranges_of(tables_of(spills), intake.budget.rows)
    chunks = Chunks(intake, spills, ranges, schema, tables, source)
    job = job.settled(chunks.example())

    records = _each(job, output, runner, do_chunk, chunks, len(ranges), objects_in(tables_of(spills)))
    dropped = sum((Counter(record["dropped"]) for record in records), Counter[str]())
    # Rows without an id belong to no chunk.
    nameless = REASON_TEXT[DropReason.NO_ID]
    dropped[nameless] = sum(summary.dropped.get(nameless, 0) for summary in summaries)
    log_dropped({text: dropped[text] for text in REASON_TEXT.values() if dropped[text]})
    if source:
        check_matched(sum(r["unmatched"] for r in records), sum(r["objects"] for r in records), source)
    return records, chunks


def _each(
    job: Job, output: Output, runner: Runner, task: Task, given: Any, count: int, objects: int | None
) -> list[Any]:
    """The record of every chunk. Progress counts this run's objects, also within a chunk that runs here."""
    output.claim()
    written, shared = output.parts.names(), (job, output.parts, given)
    records = {n: r for n, r in runner.finished("chunk", count).items() if written.issuperset(r["parts"])}
    if records:
        log.info(f"{len(records):,} of {count:,} chunks are finished already.")
    left = None if objects is None else max(objects - sum(r["objects"] for r in records.values()), 1)
    with track(job.description, left) as advance:
        shown = 0

        def within(done: int) -> None:
            nonlocal shown
            shown += done
            advance(done)

        waiting = [number for number in range(count) if number not in records]
        with displayed_by(lambda description, total, unit: nullcontext(within)):
            for number, records[number] in runner.run("chunk", task, shared, waiting):
                advance(records[number]["objects"] - shown)
                shown = 0
    return [records[number] for number in range(count)]
