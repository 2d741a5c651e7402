"""From many files to their points, setting aside the files that cannot be read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from curvesift.errors import InputError
from curvesift.io.columns.names import KNOWN, ROLES, key
from curvesift.io.columns.times import time_columns
from curvesift.io.columns.types import encoded
from curvesift.io.files.open import Opener, SmallText, parsed_together
from curvesift.io.files.raw_table import (
    RawTable,
    merged,
    parted,
)
from curvesift.io.options import ReadOptions
from curvesift.io.surveys.formats import PLAIN, format_of
from curvesift.io.surveys.interpret import observations_of
from curvesift.io.surveys.object_tables import ID_NAMES
from curvesift.io.surveys.observations import Observations

# Small files of one shape are handled together, up to this many bytes: the work per table is far
# more than the work per row.
_RUN_BYTES = 1 << 23
_GLANCE_BYTES = 1 << 20


@dataclass
class ReadFailures:
    """One line for each file that could not be read, and the tables of objects that were passed over.

    Unless they are `tolerated`, the first file that cannot be read is an error.
    """

    tolerated: bool = True
    unreadable: dict[str, str] = field(default_factory=dict)
    passed_over: list[str] = field(default_factory=list)

    @contextmanager
    def tolerating(self, path: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if not self.tolerated:
                raise
            self.unreadable[path] = str(error)


def raw_tables(
    paths: Iterable[str],
    failures: ReadFailures,
    most_bytes: int | None = None,
    share: tuple[int, int] = (0, 1),
) -> Iterator[RawTable]:
    """The tables of the files, opened as they are needed; see `Opener`."""
    opener = Opener(most_bytes)
    for raw in _tables(_opened(paths, failures, opener, share), failures, most_bytes):
        yield replace(raw, namesakes=opener.namesakes)


def _tables(
    opened: Iterable[RawTable | SmallText], failures: ReadFailures, most_bytes: int | None
) -> Iterator[RawTable]:
    for run in _runs(opened, min(most_bytes or _RUN_BYTES, _RUN_BYTES)):
        texts = [one for one in run if isinstance(one, SmallText)]
        if raws := [one for one in run if isinstance(one, RawTable)]:
            yield merged(raws)
        elif together := parsed_together(texts):
            yield together
        else:
            for text in texts:
                with failures.tolerating(text.path):
                    raws.append(text.parsed())
            yield from [merged(raws)] if raws else []


def _opened(
    paths: Iterable[str], failures: ReadFailures, opener: Opener, share: tuple[int, int]
) -> Iterator[RawTable | SmallText]:
    for path in paths:
        with failures.tolerating(path):
            yield from opener.open(path, share)


def _runs(opened: Iterable[RawTable | SmallText], most_bytes: int) -> Iterator[list[RawTable | SmallText]]:
    run: list[RawTable | SmallText] = []
    filled, run_shape = 0, None
    for one in opened:
        size = len(one.body) if isinstance(one, SmallText) else one.table.get_total_buffer_size()
        shape = one.dialect.of_rows if isinstance(one, SmallText) else list(one.table.schema)
        if run and ((shape is not run_shape and shape != run_shape) or filled + size > most_bytes):
            yield run
            run, filled = [], 0
        run.append(one)
        filled, run_shape = filled + size, shape
        if filled > most_bytes:
            yield run
            run, filled = [], 0
    if run:
        yield run


def observations_in(
    raws: Iterable[RawTable], choices: ReadOptions, failures: ReadFailures, among_many: bool
) -> Iterator[Observations]:
    """The points of the tables. `among_many` files, labels or metadata are passed over, not refused."""
    for raw in raws:
        if len(raw.files) > 1:
            with suppress(InputError):
                yield observations_of(raw, choices)
                continue
        # One file at a time, to find which is at fault.
        for single in parted(raw):
            with failures.tolerating(single.source):
                try:
                    yield observations_of(single, choices)
                except InputError:
                    if not among_many or holds_photometry(single, choices):
                        raise
                    failures.passed_over.append(single.source)


def holds_photometry(raw: RawTable, choices: ReadOptions) -> bool:
    """False for features, labels and metadata: a row per id, and no times with brightnesses."""
    names = raw.table.column_names
    keys = set(map(key, names))
    has = {role for role, spellings in ROLES.items() if keys & set(spellings.split())} | set(choices.columns)
    # Some names give the role only in part, as `mjd_mid` does.
    has |= {"time"} if time_columns(names, "") else set()
    if any(field.type.num_fields for field in raw.table.schema) or format_of(names) is not PLAIN:
        return True
    # Earthquakes too have a time and a magnitude: but no band or error, and other columns beside them.
    only_those = len(keys - KNOWN) < 2 or has & {"band", "mag_err", "flux_err"} or "time" in choices.columns
    timed_brightness = "time" in has and has & {"mag", "flux"}
    if timed_brightness and only_those:
        return True
    id_keys = [key(choices.columns.get("object_id", "id")), *ID_NAMES.split()]
    position = next((p for k in id_keys for p, name in enumerate(names) if key(name) == k), None)
    if position is None:
        return not raw.headed or bool(has & {"time", "band", "mag", "flux"})
    ids = len(encoded(raw.table.column(position))[1])
    return ids < len(raw.table) if timed_brightness else 2 * ids < len(raw.table)


def first_rows(path: str) -> RawTable | None:
    """The first rows of a file; None if it cannot be read."""
    return next(raw_tables([path], ReadFailures(), _GLANCE_BYTES), None)
