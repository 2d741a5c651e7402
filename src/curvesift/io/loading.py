"""From many files to their points, setting aside the files that cannot be read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from curvesift.errors import InputError
from curvesift.io.cells import encoded
from curvesift.io.choices import Choices
from curvesift.io.columns import KNOWN, ROLES, key
from curvesift.io.formats import PLAIN, format_of
from curvesift.io.interpreting import points_of
from curvesift.io.objects import ID_NAMES
from curvesift.io.points import Points
from curvesift.io.sheets import (
    Sheet,
    merged,
    parted,
)
from curvesift.io.tables import Opener, SmallText, parsed_together

# Small files of one shape are handled together, up to this many bytes: the work per sheet is far
# more than the work per row.
_RUN_BYTES = 1 << 23
_GLANCE_BYTES = 1 << 20


@dataclass
class Setbacks:
    """One line for each file that could not be read, and the tables of objects that were passed over.

    Unless they are `tolerated`, the first file that cannot be read is an error.
    """

    tolerated: bool = True
    unreadable: dict[str, str] = field(default_factory=dict)
    passed_over: list[str] = field(default_factory=list)

    @contextmanager
    def excusing(self, path: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if not self.tolerated:
                raise
            self.unreadable[path] = str(error)


def sheets_of(
    paths: Iterable[str], setbacks: Setbacks, most_bytes: int | None = None, share: tuple[int, int] = (0, 1)
) -> Iterator[Sheet]:
    """The sheets of the files, opened as they are needed; see `Opener`."""
    for run in _runs(
        _opened(paths, setbacks, Opener(most_bytes), share), min(most_bytes or _RUN_BYTES, _RUN_BYTES)
    ):
        texts = [one for one in run if isinstance(one, SmallText)]
        if sheets := [one for one in run if isinstance(one, Sheet)]:
            yield merged(sheets)
        elif together := parsed_together(texts):
            yield together
        else:
            for text in texts:
                with setbacks.excusing(text.path):
                    sheets.append(text.parsed())
            yield from [merged(sheets)] if sheets else []


def _opened(
    paths: Iterable[str], setbacks: Setbacks, opener: Opener, share: tuple[int, int]
) -> Iterator[Sheet | SmallText]:
    for path in paths:
        with setbacks.excusing(path):
            yield from opener.open(path, share)


def _runs(opened: Iterable[Sheet | SmallText], most_bytes: int) -> Iterator[list[Sheet | SmallText]]:
    run: list[Sheet | SmallText] = []
    filled, run_shape = 0, None
    for one in opened:
        size = len(one.body) if isinstance(one, SmallText) else one.table.get_total_buffer_size()
        shape = replace(one.layout, preamble=b"") if isinstance(one, SmallText) else list(one.table.schema)
        if run and (shape != run_shape or filled + size > most_bytes):
            yield run
            run, filled = [], 0
        run.append(one)
        filled, run_shape = filled + size, shape
        if filled > most_bytes:
            yield run
            run, filled = [], 0
    if run:
        yield run


def pieces_of(
    sheets: Iterable[Sheet], choices: Choices, setbacks: Setbacks, among_many: bool
) -> Iterator[Points]:
    """The points of the sheets. `among_many` files, labels or metadata are passed over, not refused."""
    for sheet in sheets:
        if len(sheet.files) > 1:
            with suppress(InputError):
                yield points_of(sheet, choices)
                continue
        # One file at a time, to find which is at fault.
        for single in parted(sheet):
            with setbacks.excusing(single.source):
                try:
                    yield points_of(single, choices)
                except InputError:
                    if not among_many or holds_photometry(single, choices):
                        raise
                    setbacks.passed_over.append(single.source)


def holds_photometry(sheet: Sheet, choices: Choices) -> bool:
    """False for features, labels and metadata: a row per id, and no times with brightnesses."""
    names = sheet.table.column_names
    keys = set(map(key, names))
    has = {role for role, spellings in ROLES.items() if keys & set(spellings.split())} | set(choices.columns)
    if any(field.type.num_fields for field in sheet.table.schema) or format_of(names) is not PLAIN:
        return True
    # Earthquakes too have a time and a magnitude: but no band or error, and other columns beside them.
    only_those = len(keys - KNOWN) < 2 or has & {"band", "mag_err", "flux_err"} or "time" in choices.columns
    timed_brightness = "time" in has and has & {"mag", "flux"}
    if timed_brightness and only_those:
        return True
    id_keys = [key(choices.columns.get("object_id", "id")), *ID_NAMES.split()]
    position = next((p for k in id_keys for p, name in enumerate(names) if key(name) == k), None)
    if position is None:
        return not sheet.headed or bool(has & {"time", "band", "mag", "flux"})
    ids = len(encoded(sheet.table.column(position))[1])
    return ids < len(sheet.table) if timed_brightness else 2 * ids < len(sheet.table)


def glance_at(path: str) -> Sheet | None:
    """The first rows of a file; None if it cannot be read."""
    return next(sheets_of([path], Setbacks(), _GLANCE_BYTES), None)
