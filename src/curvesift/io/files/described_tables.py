"""Writing FITS, ECSV and VOTable, which carry each column's unit and description."""

import unicodedata
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl
from astropy.table import Column, MaskedColumn, Table

# Our units as the standards spell them. Any other goes in the description.
_UNITS = {
    "days": "d",
    "d": "d",
    "1/d": "1/d",
    "mag": "mag",
    "mag²": "mag2",
    "mag/day": "mag/d",
    "deg": "deg",
    "rad": "rad",
    "Mpc": "Mpc",
    "Å": "0.1 nm",
}
_PLAIN = str.maketrans(
    {"π": "pi", "χ": "chi", "σ": "sigma", "φ": "phi", "−": "-", "–": "-", "×": "x", "Å": "Angstrom"}
)


def write_described(
    frame: pl.DataFrame,
    path: Path,
    kind: str,
    columns: Mapping[str, tuple[str, str]],
    facts: Mapping[str, str],
) -> None:
    """`columns` has the unit and description of any column, and `facts` become the header."""
    table = Table(
        [_column(column, *columns.get(column.name, ("", "")), kind) for column in frame], copy=False
    )
    if kind == "votable":
        from astropy.io.votable import from_table
        from astropy.io.votable.tree import Info

        document = from_table(table)
        document.resources[0].infos.extend(Info(name=name, value=text) for name, text in facts.items())
        document.to_xml(str(path))
        return
    table.meta = dict(facts)
    if kind == "fits":
        table.rename_columns(table.colnames, [_ascii(name) for name in table.colnames])
        # TOPCAT reads these keywords, and astropy its own comments.
        notes = {
            f"TCOMM{at}": one.description for at, one in enumerate(table.itercols(), 1) if one.description
        }
        table.meta = {name.upper(): _ascii(text) for name, text in (table.meta | notes).items()}
    table.write(path, format=kind, overwrite=True)


def _column(series: pl.Series, unit: str, description: str, kind: str) -> Column:
    description += f" ({unit})" if unit and unit not in _UNITS else ""
    about = {
        "name": series.name,
        "unit": _UNITS.get(unit),
        "description": (_ascii(description) if kind == "fits" else description) or None,
    }
    if series.dtype.is_float():
        values = series.to_numpy()
        missing = np.isnan(values)
    else:
        is_text = not (series.dtype.is_integer() or series.dtype == pl.Boolean)
        cells = series.cast(pl.String) if is_text else series
        values = np.array(
            [("" if is_text else 0) if cell is None else cell for cell in cells],
            str if is_text else bool if series.dtype == pl.Boolean else np.int64,
        )
        values, missing = (
            np.char.encode(values) if is_text and kind == "fits" else values,
            series.is_null().to_numpy(),
        )
    return MaskedColumn(values, mask=missing, **about) if missing.any() else Column(values, **about)


def _ascii(text: str) -> str:
    """A FITS header holds nothing else."""
    return unicodedata.normalize("NFKD", text.translate(_PLAIN)).encode("ascii", "backslashreplace").decode()
