"""What astropy reads: its own tables, IPAC, VOTable, ECSV and FITS, with TESS, Kepler and SNANA."""

import io
import re
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
from astropy.io import fits
from astropy.table import Table
from astropy.time import Time

from curvesift._utils.ragged import offsets_from, rows_of_runs
from curvesift.errors import InputError
from curvesift.io.columns.names import ROLES, SNANA_HEADER, find, key
from curvesift.io.columns.times import MJD_ORIGIN, counted_since
from curvesift.io.columns.types import arrow_table, with_constants
from curvesift.io.columns.units import days_per
from curvesift.io.files.paths import read_bytes, snana_half

# The keyword that holds the origin of a FITS file's times, and the Julian date of its zero.
_TIME_ORIGINS = {"BJDREF": 0.0, "MJDREF": MJD_ORIGIN, "JDREF": 0.0}
_CLOCKS = {"SOLARSYSTEM": "BJD", "BARYCENTER": "BJD", "HELIOCENTRIC": "HJD", "HELIOCENTER": "HJD"}
_MISSIONS = {"TESS": "TESS", "KEPLER": "Kepler", "K2": "Kepler"}


def _is_ours(facts: Mapping[str, Any]) -> bool:
    return str(facts.get("creator") or facts.get("CREATOR")).startswith("curvesift ")


def from_astropy(table: Table) -> pa.Table:
    """The same columns in Arrow, with masked cells null, and units in their names unless we wrote them."""
    columns = {}
    is_ours = _is_ours(table.meta)
    for name in table.colnames:
        column = table[name]
        if isinstance(column, Time):
            columns["time" if column.format.endswith("jd") and key(name) in ("btjd", "bkjd") else name] = (
                _series(column.mjd)
            )
        elif isinstance(column, np.ndarray):
            unit = "" if is_ours else str(getattr(column, "unit", None) or "")
            columns[f"{name} ({unit})" if re.fullmatch(r"\w+|%", unit) else name] = _series(column)
    return arrow_table(columns)


def _series(column: Any) -> pl.Series:
    mask = np.asarray(getattr(column, "mask", False))
    values = np.asarray(getattr(column, "unmasked", column))
    if values.dtype.kind in "SUO":
        cells = [cell.tolist() if isinstance(cell, np.ndarray) else cell for cell in values.tolist()]
        series = pl.Series(
            [cell.decode() if isinstance(cell, bytes) else cell for cell in cells], strict=False
        )
    else:
        series = pl.Series(values.astype(values.dtype.newbyteorder("=")))
    return series.scatter(np.flatnonzero(mask), None) if mask.ndim == 1 and mask.any() else series


def read_table(data: bytes, kind: str) -> pa.Table:
    """A file in one of astropy's formats."""
    with warnings.catch_warnings(action="ignore"):
        if kind == "votable":
            from astropy.io import votable

            document = votable.parse(io.BytesIO(data), table_number=0)
            table = document.get_first_table().to_table(use_names_over_ids=True)
            table.meta |= {info.name: info.value for info in document.iter_info()}
            return from_astropy(table)
        table = Table.read(data.decode("utf-8-sig").splitlines(), format=f"ascii.{kind}", guess=False)
    keywords = table.meta.get("keywords", {}) if kind == "ipac" else {}
    promised = keywords.get("RowsRetrieved", {}).get("value")
    if promised and len(table) < int(promised):
        raise InputError(f"it has {len(table):,} of the {promised} rows that it announces: fetch it again")
    return from_astropy(table)


def read_fits(data: bytes, path: str) -> pa.Table:
    """The first table of a FITS file, with what its headers say about the object and the times."""
    header, table = _first_table(data)
    if _is_ours(header):
        return from_astropy(table)
    if "PTROBS_MIN" in table.colnames:
        return _snana(header, table, _other_half(path, "PHOT")[1])
    if "FLUXCAL" in table.colnames and "SNID" not in table.colnames and snana_half(path, "HEAD") != path:
        return _snana(*_other_half(path, "HEAD"), table)
    mission = _MISSIONS.get(str(header.get("TELESCOP")).upper())

    def stated(keywords: str) -> Any:
        return next((header[word] for word in keywords.split() if header.get(word) not in (None, "")), None)

    constants = {
        "object_id": stated("TICID TIC_ID KEPLERID OBJECT"),
        "ra": stated("RA_OBJ"),
        "dec": stated("DEC_OBJ"),
        "band": mission or (None if find(table.colnames, ROLES["band"]) else stated("FILTER")),
        "sector": stated("SECTOR QUARTER CAMPAIGN") if mission else None,
        # TGLC gives one error for the whole curve.
        "aperture_flux_err": stated("APER_ERR") if "aperture_flux" in table.colnames else None,
    }
    if name := find(table.colnames, "time t"):
        _settle_times(table, name, header)
    return with_constants(from_astropy(table), constants)


def _settle_times(table: Table, name: str, header: dict[str, Any]) -> None:
    """Make the column one number a row, with the unit and origin that the keywords give it in its name."""
    if table[name].dtype.kind not in "fiu":
        return
    own_unit = next((str(u) for u in (table[name].unit, header.get("TIMEUNIT")) if days_per(str(u))), None)
    # A time may be kept in two parts, for precision.
    times = np.asarray(np.ma.filled(table[name].astype(float), np.nan)).reshape(len(table), -1).sum(axis=1)
    if table[name].dtype.kind == "f" and table[name].dtype.itemsize == 4:
        times = times.astype(np.float32)
    table[name] = times
    table[name].unit = own_unit
    keyword = next((word for word in _TIME_ORIGINS if {word, f"{word}I"} & header.keys()), None)
    if keyword is None:
        return
    origin = (
        header[f"{keyword}I"] + header.get(f"{keyword}F", 0) if f"{keyword}I" in header else header[keyword]
    )
    # The standard's default is seconds, but dates from no origin, and TESS's and Kepler's, are days.
    own_unit = own_unit or ("s" if origin and keyword != "BJDREF" else "d")
    origin += _TIME_ORIGINS[keyword] + header.get("TIMEZERO", 0) * days_per(own_unit)
    place = str(header.get("TREFPOS") or header.get("TIMEREF")).upper()
    clock = "BJD" if keyword == "BJDREF" else _CLOCKS.get(place, "JD")
    table[name].unit = None
    table.rename_column(name, f"{name} ({counted_since(own_unit, clock, origin)})")


def _first_table(data: bytes) -> tuple[dict[str, Any], Table]:
    with warnings.catch_warnings(action="ignore"), fits.open(io.BytesIO(data)) as units:
        found = next((unit for unit in units if isinstance(unit, fits.BinTableHDU | fits.TableHDU)), None)
        if found is None:
            raise InputError(
                "this FITS file holds no table: give a light curve, or fetch it again if cut off"
            )
        header = {**dict(found.header), **dict(units[0].header)}
        return header, Table.read(found, unit_parse_strict="silent", mask_invalid=False)


def _other_half(path: str, half: str) -> tuple[dict[str, Any], Table]:
    other = snana_half(path, half)
    for candidate in (other, other.removesuffix(".gz") if other.endswith(".gz") else f"{other}.gz"):
        try:
            return _first_table(read_bytes(candidate))
        except FileNotFoundError:
            continue
    raise InputError(f"SNANA's files come in pairs, and {other} is missing: put it beside this one")


def _snana(header: dict[str, Any], head: Table, photometry: Table) -> pa.Table:
    """One row per object, with lists of its points. The pointers count from 1 and skip the separators."""
    first, last = (np.asarray(head[name], dtype=np.int64) for name in ("PTROBS_MIN", "PTROBS_MAX"))
    counts = np.maximum(last - first + 1, 0)
    if np.any((counts > 0) & ((first < 1) | (last > len(photometry)))):
        raise InputError("its HEAD points past the end of its PHOT: fetch both files of the pair again")
    rows, offsets = rows_of_runs(first - 1, counts), offsets_from(counts)
    names = [name for name in ("MJD", "BAND", "FLT", "FLUXCAL", "FLUXCALERR") if name in photometry.colnames]
    points = photometry[names][rows]
    if (bit := header.get("PHOTFLAG_DETECT", 0)) > 0 and "PHOTFLAG" in photometry.colnames:
        points["detected"] = np.asarray(photometry["PHOTFLAG"])[rows] & bit != 0
    objects = from_astropy(head[[name for name in head.colnames if key(name) in SNANA_HEADER]])
    for name, column in zip(points.colnames, from_astropy(points).columns, strict=True):
        lists = pa.LargeListArray.from_arrays(pl.Series(offsets).to_arrow(), column.combine_chunks())
        objects = objects.append_column(name, lists)
    return with_constants(objects, {name: header.get(name.upper()) for name in ("survey", "zp_fluxcal")})
