"""Telling a table of one object from one whose column of ids has a name that we do not know."""

import re

import numpy as np
import pyarrow as pa

from curvesift.errors import InputError, option
from curvesift.io.columns.names import KNOWN, key
from curvesift.io.columns.types import encoded, is_text

_LIKE_AN_ID = re.compile(r"(id|name|designation|ident|identifier)$|^(kic|tic|epic|hip|hd)$")
_OF_THE_OBSERVATION = re.compile(
    r"^(field|ccd|chip|cam|det|exp|obs|image|frame|file|tel|inst|prog|night|visit)|flag"
)
_FEWEST_POINTS_EACH = 3
# Stars differ in brightness far more than one star's cameras or quality grades do.
_TELLING_SHARE = 0.5


def check_one_object_a_file(
    table: pa.Table, files: np.ndarray, bands: np.ndarray, value: np.ndarray, kept: np.ndarray
) -> None:
    """Refuse a table with no known id column if another column seems to part a file into objects."""
    for name, column in zip(table.column_names, table.columns, strict=True):
        discrete = (
            is_text(column.type) or pa.types.is_integer(column.type) or pa.types.is_dictionary(column.type)
        )
        if not discrete or key(name) in KNOWN or _OF_THE_OBSERVATION.search(key(name)):
            continue
        file, band, code = files[kept], bands[kept], encoded(column)[0][kept]
        objects = _grouped(file, code)
        if not len(np.unique(file)) < objects.max(initial=0) + 1 <= len(code) / _FEWEST_POINTS_EACH:
            continue
        together, apart = (_scatter(value[kept], _grouped(by, band)) for by in (file, objects))
        if _LIKE_AN_ID.search(key(name)) or apart < (1 - _TELLING_SHARE) * together:
            raise InputError(
                f"it has no known id column, and {name!r} seems to tell objects or bands apart: give"
                f" {option('column', object_id=name)} or {option('column', band=name)},"
                f" or {option('column', object_id='file')} if the file is one object"
            )


def _grouped(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.unique(first.astype(np.int64) << 32 | second, return_inverse=True)[1]


def _scatter(value: np.ndarray, group: np.ndarray) -> float:
    """The variance about each group's own mean."""
    sizes = np.bincount(group)
    return np.sum((value - (np.bincount(group, value) / sizes)[group]) ** 2) / max(len(value) - len(sizes), 1)
