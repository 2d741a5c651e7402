"""The formats that take more than picking columns. Each adapter rewrites a table as a plainer one."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from curvesift.errors import InputError
from curvesift.io.columns.names import KNOWN, find, find_all, key, named
from curvesift.io.columns.types import arrow_table, encoded, matching, numbers, texts, truths, with_constants
from curvesift.io.files.raw_table import FILE, MALFORMED, PLACEHOLDER, REFERENCE, UPPER_LIMIT
from curvesift.photometry import DEFAULT_ZERO_POINT, MAG_PER_LOG_FLUX, flux_of, magnitude_of

# From a table and the user's choice of columns.
Chosen = Mapping[str, str]
Adapter = Callable[[pa.Table, Chosen], pa.Table]

NANOJANSKY = 31.4
# In arcseconds: a source in ZTF's reference image that is this near is the object itself.
_SAME_SOURCE = 1.4
_ZTF_NO_FLUX = -99_999
_ASAS3_NO_MAGNITUDE = 29.99
_GAIA_COLUMNS = {
    "G": ("gtransittime", "gtransitmag", "gtransitflux", "gtransitfluxerror"),
    "BP": ("bpobstime", "bpmag", "bpflux", "bpfluxerror"),
    "RP": ("rpobstime", "rpmag", "rpflux", "rpfluxerror"),
}
GAIA_READS = " ".join(
    [
        *(name for names in _GAIA_COLUMNS.values() for name in names),
        *(f"{by}flag{band}reject" for by in ("photometry", "variability") for band in ("g", "bp", "rp")),
        "flux fluxerror",
    ]
)


def _floats(table: pa.Table, wanted: str) -> np.ndarray:
    """In each row, the first of these columns that has a value."""
    values = np.full(len(table), np.nan)
    for name in find_all(table.column_names, wanted):
        values = np.where(np.isnan(values), numbers(table[name], name), values)
    return values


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
    """The flux of the reference image's nearest source; 0 if that is another object, or there is none."""
    arcseconds = _floats(table, distance)
    return np.where((arcseconds < 0) | (arcseconds >= _SAME_SOURCE), 0, _flux(_floats(table, magnitude)))


def _with_reference(table: pa.Table, stated_by: str, flux: np.ndarray, zero_point: float) -> pa.Table:
    """With the subtracted source, if the table has a column that tells of it."""
    if find(table.column_names, stated_by) is None:
        return table
    return _with(table, {REFERENCE: np.where(flux <= 0, np.inf, magnitude_of(flux, zero_point))})


def ztf_alerts(table: pa.Table, chosen: Chosen) -> pa.Table:
    """An alert's magnitude is that of the size of a difference, whose sign stands in `isdiffpos`."""
    size, sigma = _flux(_floats(table, "magpsf mag antmag")), _floats(table, "sigmapsf emag magerr antmagerr")
    flux = size
    if sign := find(table.column_names, "isdiffpos ztfisdiffpos"):
        unsigned = texts(table[sign]).is_null().to_numpy()
        flux = np.where(unsigned, np.nan, np.where(truths(table[sign], sign), size, -size))
    # ALeRCE leaves out the reference's magnitude, but gives the total.
    reference = np.fmax(
        _near_reference(table, "distnr", "magnr"), _flux(_floats(table, "magpsfcorr magcorr")) - flux
    )
    counts, per_count = _floats(table, "forcediffimflux"), flux_of(_floats(table, "magzpsci"))
    forced = ~np.isnan(counts)
    # Some brokers repeat the limit as the magnitude, without an error.
    has_errors = find(table.column_names, "sigmapsf emag magerr antmagerr") is not None
    columns = {
        "flux": np.where(forced, np.where(counts == _ZTF_NO_FLUX, np.nan, counts) * per_count, flux),
        "flux_err": np.where(
            forced, _floats(table, "forcediffimfluxunc") * per_count, size * sigma / MAG_PER_LOG_FLUX
        ),
        UPPER_LIMIT: ~forced & (np.isnan(size) | (np.isnan(sigma) & has_errors)),
    }
    return _with_reference(_with(table, columns), "magnr magpsfcorr magcorr", reference, DEFAULT_ZERO_POINT)


def ztf_forced(table: pa.Table, chosen: Chosen) -> pa.Table:
    reference = _near_reference(table, "dnearestrefsrc", "nearestrefmag")
    return _with_reference(table, "nearestrefmag", reference, DEFAULT_ZERO_POINT)


def rubin_forced(table: pa.Table, chosen: Chosen) -> pa.Table:
    reference = _floats(table, "psfflux") - _floats(table, "psfdiffflux")
    return _with_reference(table, "psfflux", reference, NANOJANSKY)


def rubin_sources(table: pa.Table, chosen: Chosen) -> pa.Table:
    """An asteroid has no `diaObjectId`, or 0, and goes by its `ssObjectId`."""
    names = table.column_names
    fixed, moving = find(names, "diaobjectid"), find(names, "ssobjectid")
    if fixed and (nameless := matching(table[fixed], "0?$")).any():
        other = texts(table[moving] if moving else pa.nulls(len(table))).to_arrow()
        ids = pl.Series(pc.if_else(pl.Series(nameless).to_arrow(), other, texts(table[fixed]).to_arrow()))
        table = _with(table, {fixed: ids.scatter(np.flatnonzero(matching(ids.to_arrow(), "0$")), None)})
    if find(names, "dianoise"):
        noise = _floats(table, "dianoise")
        error = find(names, "psffluxerr psfluxerr") or "psfFluxErr"
        table = _with(table, {error: _floats(table, f"{key(error)} dianoise"), UPPER_LIMIT: noise > 0})
    # ALeRCE writes 0 for a total that it lacks.
    total = _floats(table, "scienceflux totflux")
    reference = np.where(total == 0, np.nan, total) - _floats(table, "psfflux psflux")
    reference = np.where(np.isnan(reference), _floats(table, "templateflux"), reference)
    return _with_reference(table, "scienceflux totflux templateflux", reference, NANOJANSKY)


def aavso(table: pa.Table, chosen: Chosen) -> pa.Table:
    """Observers spell a star's name as they like, and write 0 for an error that they did not measure."""
    columns: dict[str, Any] = {}
    if name := find(table.column_names, "starname"):
        codes, spellings = encoded(table[name])
        usual = [spelling and " ".join(spelling.replace("_", " ").upper().split()) for spelling in spellings]
        columns[name] = pl.Series(usual, dtype=pl.String).gather(codes)
    if name := find(table.column_names, "uncertainty uncert"):
        errors = numbers(table[name], name)
        columns[name] = np.where(errors > 0, errors, np.nan)
    return _with(table, columns)


def asas_sn(table: pa.Table, chosen: Chosen) -> pa.Table:
    """The cameras ba to bh had V filters. All later ones have g, as do those when renamed bA to bH."""
    camera = find(table.column_names, "camera cam")
    if camera is None or "band" in chosen or find(table.column_names, "filter photfilter band"):
        return table
    is_v = matching(table[camera], "(?-i:b[a-h])$")
    return _with(table, {"band": pl.Series(["g", "V"]).gather(is_v.astype(np.int64))})


def asas3(table: pa.Table, chosen: Chosen) -> pa.Table:
    """The first of the five apertures is the one that suits the star's brightness."""
    first = next(name for name in table.column_names if re.fullmatch(r"mag\d", key(name)))
    name = named(table.column_names, chosen.get("mag", first)) or first
    magnitudes = numbers(table[name], name)
    kept = {key(name), key(name).replace("mag", "mer")}
    others = [
        other
        for other in table.column_names
        if re.fullmatch(r"(mag|mer)\d", key(other)) and key(other) not in kept
    ]
    return _with(
        table.drop_columns(others), {name: np.where(magnitudes < _ASAS3_NO_MAGNITUDE, magnitudes, np.nan)}
    )


def atlas_detections(table: pa.Table, chosen: Chosen) -> pa.Table:
    """An exposure's name ends in its filter."""
    exposures = texts(table[find(table.column_names, "obs")]).to_arrow()
    return _with(table, {"band": pc.utf8_slice_codeunits(exposures, -1)})


def gaia(table: pa.Table, chosen: Chosen) -> pa.Table:
    """Gaia gives errors for its fluxes only, and has a row per point or per transit."""

    def error(flux: str, flux_error: str) -> np.ndarray:
        with np.errstate(all="ignore"):
            return MAG_PER_LOG_FLUX * _floats(table, flux_error) / _floats(table, flux)

    if find(table.column_names, "gtransittime") is None:
        return _with(table, {"mag_err": error("flux", "fluxerror")})
    if find(table.column_names, "gtransitmag") is None:
        raise InputError("this Gaia table has no magnitudes: download it with all its columns")
    shared = table.select(
        [n for n in table.column_names if key(n) in KNOWN or n in (FILE, PLACEHOLDER, MALFORMED)]
    )
    bands = []
    for band, (time, magnitude, flux, flux_error) in _GAIA_COLUMNS.items():
        columns = {
            "time": _floats(table, time),
            "mag": _floats(table, magnitude),
            "mag_err": error(flux, flux_error),
            "rejected_by_photometry": _flags(
                table, f"photometryflag{band.lower()}reject rejectedbyphotometry"
            ),
            "rejected_by_variability": _flags(table, f"variabilityflag{band.lower()}reject"),
        }
        bands.append(with_constants(_with(shared, columns), {"band": band}))
    return pa.concat_tables(bands)
