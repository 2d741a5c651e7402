"""Names for the columns of files that have none, such as OGLE's and the AAVSO's older ones."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
import pyarrow as pa

from curvesift._utils.text import count_of
from curvesift.errors import InputError, option
from curvesift.io.columns.names import named
from curvesift.io.columns.times import MJD_ORIGIN
from curvesift.io.columns.types import parsed_numbers, sample_of, series
from curvesift.io.files.paths import file_stem
from curvesift.io.files.raw_table import FILE, MALFORMED, file_codes

_OGLE_ORIGIN = 2_450_000
_AAVSO = (
    *("JD", "Magnitude", "Uncertainty", "HQuncertainty", "Band", "Observer Code", "Comment Code"),
    *("Comp Star 1", "Comp Star 2", "Charts", "Comments", "Transformed", "Airmass", "Validation Flag"),
    *("Cmag", "Kmag", "HJD", "Star Name"),
)
# Outside these, bare numbers may as well be fluxes: relative ones, or counts. Negative ones are instrumental.
_PLAIN_MAGNITUDES = (2, 30)
_INSTRUMENTAL_MAGNITUDES = (-9, -1)


def with_names(table: pa.Table, files: Sequence[str], chosen: Mapping[str, str]) -> pa.Table:
    """Time, magnitude and error, in that order, but for the columns that the user gave a role."""
    names = [name for name in table.column_names if name not in (FILE, MALFORMED)]
    if "time" in chosen and {"mag", "flux"} & set(chosen) and len(names) != 3:
        return table
    if _is_aavso(table, names):
        return table.rename_columns(dict(zip(names, _AAVSO, strict=False)))
    if len(names) not in (2, 3):
        raise InputError(
            f"it has no header, and {count_of(len(names), 'column')} where time, magnitude and error"
            " would be 3: add a header, or number them as in"
            f" {option('column', time='1', mag='2', mag_err='3')}"
        )
    kind = "flux" if "flux" in chosen else "mag"
    taken = {named(names, name) for name in chosen.values()}
    unsaid = [role for role in ("time", kind, f"{kind}_err") if role not in chosen]
    roles = dict(zip(unsaid, (name for name in names if name not in taken), strict=False))
    if "mag" in roles:
        _check_magnitudes(table, roles["mag"])
    is_ogle = np.array([file_stem(path).startswith("OGLE") for path in files])
    if "time" in roles and is_ogle.any():
        name = roles.pop("time")
        time = parsed_numbers(table[name])[0]
        time = np.where(
            is_ogle[file_codes(table)] & (time < 20_000), time + (_OGLE_ORIGIN - MJD_ORIGIN), time
        )
        table = table.set_column(
            names.index(name), "hjd" if is_ogle.all() else "time", pl.Series(time).to_arrow()
        )
    return table.rename_columns({name: role for role, name in roles.items()})


def _is_aavso(table: pa.Table, names: Sequence[str]) -> bool:
    """Julian dates, and words for the band and the validation where the AAVSO has them."""
    if len(names) < len(_AAVSO) or not len(table):
        return False
    first = {role: table[name][0].as_py() or "" for role, name in zip(_AAVSO, names, strict=False)}
    return first["JD"].startswith("24") and first["Band"][:1].isalpha() and first["Validation Flag"].isalpha()


def _check_magnitudes(table: pa.Table, name: str) -> None:
    # Each file has its say: by its first rows, where they are many.
    files = file_codes(table)
    starts = np.flatnonzero(np.diff(files, prepend=-1))
    column = series(table[name]).gather(starts).to_arrow() if len(starts) > 1 else sample_of(table[name])
    values = parsed_numbers(column)[0]
    if len(starts) < 2:
        known = values[np.isfinite(values) & (np.abs(np.abs(values) - 99.5) > 0.5)]
        values = np.median(known, keepdims=True) if len(known) else known
    plain = [(values > low) & (values < high) for low, high in (_PLAIN_MAGNITUDES, _INSTRUMENTAL_MAGNITUDES)]
    if len(odd := values[~np.any(plain, axis=0)]):
        number = name.rpartition("_")[2]
        raise InputError(
            f"it has no header, and values such as {odd[0]:.3g} may be fluxes or magnitudes: give"
            f" {option('column', flux=number)} or {option('column', mag=number)}"
        )
