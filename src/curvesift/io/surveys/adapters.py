"""The formats that take more than picking columns. Each adapter rewrites a table as a plainer one."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from curvesift.errors import InputError
from curvesift.io.columns.names import KNOWN, find, key
from curvesift.io.columns.types import arrow_table, numbers, truths, with_constants
from curvesift.io.files.raw_table import FILE, PLACEHOLDER, REFERENCE, UPPER_LIMIT
from curvesift.photometry import MAG_PER_LOG_FLUX, flux_of, magnitude_of

NANOJANSKY = 31.4
# In arcseconds: a source in ZTF's reference image that is this near is the object itself.
_SAME_SOURCE = 1.4
_GAIA_COLUMNS = {
    "G": ("gtransittime", "gtransitmag", "gtransitflux", "gtransitfluxerror"),
    "BP": ("bpobstime", "bpmag", "bpflux", "bpfluxerror"),
    "RP": ("rpobstime", "rpmag", "rpflux", "rpfluxerror"),
}


def _floats(table: pa.Table, wanted: str) -> np.ndarray:
    name = find(table.column_names, wanted)
    return np.full(len(table), np.nan) if name is None else numbers(table[name], name)


def _flags(table: pa.Table, wanted: str) -> np.ndarray:
    name = find(table.column_names, wanted)
    return np.zeros(len(table), dtype=bool) if name is None else truths(table[name], name)


def _with(table: pa.Table, columns: Mapping[str, Any]) -> pa.Table:
    added, replaced = arrow_table(columns), set(map(key, columns))
    kept = [position for position, name in enumerate(table.column_names) if key(name) not in replaced]
    table = table.select(kept)
    return pa.Table.from_arrays([*table.columns, *added.columns], [*table.column_names, *added.column_names])


def _flux(magnitude: np.ndarray) -> np.ndarray:
    # ZTF writes -999 or 100 for a magnitude that it lacks.
    return flux_of(np.where((magnitude > 0) & (magnitude < 50), magnitude, np.nan))


def _near_reference(table: pa.Table, distance: str, magnitude: str) -> np.ndarray:
    arcseconds = _floats(table, distance)
    return np.where((arcseconds < 0) | (arcseconds >= _SAME_SOURCE), 0, _flux(_floats(table, magnitude)))


def _reference_magnitude(flux: np.ndarray, zero_point: float = 27.5) -> np.ndarray:
    return np.where(flux <= 0, np.inf, magnitude_of(flux, zero_point))


def ztf_alerts(table: pa.Table) -> pa.Table:
    """An alert's magnitude is that of the size of a difference, whose sign stands in `isdiffpos`."""
    size = _flux(_floats(table, "magpsf mag"))
    signed = find(table.column_names, "isdiffpos") is not None
    flux = np.where(_flags(table, "isdiffpos"), size, -size) if signed else size
    # ALeRCE leaves out the reference's magnitude, but gives the total.
    reference = np.fmax(
        _near_reference(table, "distnr", "magnr"), _flux(_floats(table, "magpsfcorr magcorr")) - flux
    )
    columns = {
        "flux": flux,
        "flux_err": size * _floats(table, "sigmapsf emag magerr") / MAG_PER_LOG_FLUX,
        UPPER_LIMIT: np.isnan(size),
        REFERENCE: _reference_magnitude(reference),
    }
    return _with(table, columns)


def ztf_forced(table: pa.Table) -> pa.Table:
    reference = _near_reference(table, "dnearestrefsrc", "nearestrefmag")
    return _with(table, {REFERENCE: _reference_magnitude(reference)})


def rubin_reference(total: str, difference: str) -> Callable[[pa.Table], pa.Table]:
    def adapt(table: pa.Table) -> pa.Table:
        reference = _floats(table, total) - _floats(table, difference)
        return _with(table, {REFERENCE: _reference_magnitude(reference, NANOJANSKY)})

    return adapt


def _stacked(table: pa.Table, bands: Mapping[str, Mapping[str, np.ndarray]]) -> pa.Table:
    """Bands that stand side by side, one below the other."""
    shared = table.select([n for n in table.column_names if key(n) in KNOWN or n in (FILE, PLACEHOLDER)])
    return pa.concat_tables(with_constants(_with(shared, own), {"band": band}) for band, own in bands.items())


def eros(table: pa.Table) -> pa.Table:
    bands = {
        f"{letter.upper()}_E": {
            "mag": _floats(table, f"mag{letter}"),
            "mag_err": _floats(table, f"ermag{letter}"),
        }
        for letter in "rb"
    }
    return _stacked(table, bands)


def gaia(table: pa.Table) -> pa.Table:
    """Gaia gives errors for its fluxes only, and has a row per point or per transit."""

    def error(flux: str, flux_error: str) -> np.ndarray:
        with np.errstate(all="ignore"):
            return MAG_PER_LOG_FLUX * _floats(table, flux_error) / _floats(table, flux)

    if find(table.column_names, "gtransittime") is None:
        return _with(table, {"mag_err": error("flux", "fluxerror")})
    if find(table.column_names, "gtransitmag") is None:
        raise InputError("this Gaia table has no magnitudes: download it with all its columns")
    bands = {
        band: {
            "time": _floats(table, time),
            "mag": _floats(table, magnitude),
            "mag_err": error(flux, flux_error),
            "rejected_by_photometry": _flags(table, f"photometryflag{band.lower()}reject"),
            "rejected_by_variability": _flags(table, f"variabilityflag{band.lower()}reject"),
        }
        for band, (time, magnitude, flux, flux_error) in _GAIA_COLUMNS.items()
    }
    return _stacked(table, bands)
