"""The sets that `transients` learns from, each in flux at the default zero point and with our classes."""

import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import coo_array, csgraph

import curvesift as cs
from benchmarks.harness import DATA
from curvesift.bands import wavelength
from curvesift.features.cosmology import HUBBLE_CONSTANT
from curvesift.features.event_window import find_events
from curvesift.photometry import magnitude_of
from curvesift.simulate import variable_stars

# From B to z. Beyond, a file's magnitudes are often of an unknown system, and the fits' spectra too simple.
OPTICAL = (3800.0, 9500.0)
SUPERNOVAE = ("SNIa", "SNII", "SNIIn", "SNIbc", "SLSN")
EVENTS = (*SUPERNOVAE, "TDE")
GALACTIC = ("CV", "STAR", "YSO", "FLARE", "MICROLENS")
# IIb are stripped supernovae, as in the surveys' own groupings. Types that are not here are left out.
_TYPES = {
    "SNIa": r"(SN ?)?Ia(-91T|-91bg)?",
    "SNII": r"(SN ?)?II( ?[PL])?",
    "SNIIn": r"(SN ?)?IIn|SLSN-II",
    "SNIbc": r"(SN ?)?(Ib|Ic|Ib/?c|IIb|Ib/IIb|Ic[- ](BL|bl))",
    "SLSN": r"SLSN(-I|-R|-I-R)?",
    "TDE": r"TDE.*",
    "AGN": r"AGN|QSO",
    "CV": r"nova|DN|CV",
    "YSO": r"YSO",
}
_PLASTICC = {90: "SNIa", 67: "SNIa", 42: "SNII", 62: "SNIbc", 95: "SLSN", 15: "TDE", 88: "AGN"}
_PLASTICC |= {6: "MICROLENS", 65: "FLARE"} | dict.fromkeys((16, 53, 92), "STAR")
_JANSKY, _MICROJANSKY = 8.9, 23.9
_LIGHT_SPEED = 299_792.458
# Two sets hold the same event if it agrees this well in the day and magnitude of its peak, and in redshift.
_SAME_DAYS, _SAME_MAG, _SAME_REDSHIFT = 15.0, 1.0, 0.002


class Labelled(NamedTuple):
    """`objects` has a row for each curve: `object_id`, the set's own `type`, and our `label` or null."""

    curves: cs.LightCurves
    objects: pl.DataFrame


def _table(name: str, file: str) -> pl.DataFrame:
    return pl.read_csv(DATA / name / f"{file}.csv", infer_schema_length=None)


def _our_class(kind: str) -> str | None:
    return next((name for name, types in _TYPES.items() if re.fullmatch(types, kind)), None)


def _labelled(curves: cs.LightCurves, labels: pl.DataFrame, label: pl.Expr | None = None) -> Labelled:
    labels = labels.with_columns(pl.col("object_id").cast(pl.String), type=pl.col("label").cast(pl.String))
    if label is None:
        label = pl.col("type").map_elements(_our_class, pl.String)
    objects = pl.DataFrame({"object_id": curves.ids.cast(pl.String)})
    objects = objects.join(
        labels.with_columns(label=label), on="object_id", how="left", maintain_order="left"
    )
    return Labelled(curves.as_fluxes(), objects)


def _folder(name: str, label: pl.Expr | None = None, **options: object) -> Labelled:
    """A set in the usual layout."""
    metadata = DATA / name / "metadata.csv"
    options = {"metadata": metadata if metadata.exists() else None} | options
    points = options.pop("points", DATA / name / "observations.parquet")
    return _labelled(cs.read(points, **options), _table(name, "labels"), label)


def _ztf_supernovae() -> Labelled:
    folder = DATA / "ztf_supernovae"
    curves = cs.read(folder / "observations.parquet", metadata=folder / "metadata.csv", bands={"R": "r"})
    labels = pl.concat([_table(folder.name, file) for file in ("labels", "other_types")], how="diagonal")
    return _labelled(curves, labels)


def _slsne() -> Labelled:
    """With our galaxy's dust left in, as in the other sets."""
    points = pl.read_parquet(DATA / "slsne" / "observations.parquet")
    points = points.with_columns(mag=pl.col("mag_raw").fill_nan(None).fill_null(pl.col("mag")))
    return _folder("slsne", points=points.drop("mag_raw"))


def _stripped_sne() -> Labelled:
    """With the redshift that gives each one's distance."""
    hosts = _table("stripped_sne", "metadata")
    return _folder(
        "stripped_sne",
        metadata=hosts.with_columns(redshift=pl.col("distance_mpc") * HUBBLE_CONSTANT / _LIGHT_SPEED),
    )


def _plasticc() -> Labelled:
    """With the true redshifts. Its fluxes are already corrected for dust."""
    hosts = _table("plasticc", "training_set_metadata")
    hosts = hosts.select("object_id", redshift="hostgal_specz", mwebv=pl.lit(0.0))
    points, label = (
        DATA / "plasticc" / "training_set.csv.gz",
        pl.col("label").replace_strict(_PLASTICC, default=None),
    )
    return _folder("plasticc", label, points=points, metadata=hosts)


def _simulated_stars() -> Labelled:
    """Seen nightly, with extra red giants: a month of one looks most like a supernova."""
    classes = ("LPV", "LPV", "LPV", "LPV", "CEP", "RRab", "EW", "EA")
    survey = variable_stars(800, classes=classes, bands=tuple("griz"), points=900, years=1.5)
    return _labelled(survey.curves, survey.labels, pl.lit("STAR"))


def _steady_stars() -> Labelled:
    survey = variable_stars(300, seed=1, classes=("NONE",), bands=tuple("griz"), points=400, years=1.5)
    return _labelled(survey.curves, survey.labels, pl.lit("NONE"))


def _in_griz(one_band: Labelled, slope: float, spread: float) -> Labelled:
    """Curves of one band, repeated in four with a spectral slope drawn for each object."""
    curves, lengths = one_band.curves, np.array([wavelength(band) for band in "griz"])
    slopes = np.random.default_rng(0).normal(slope, spread, len(curves))[curves.point_objects()]
    points = curves.to_frame()
    parts = [
        points.with_columns(
            pl.col("flux", "flux_err") * pl.Series((length / lengths[1]) ** slopes), band=pl.lit(band)
        )
        for band, length in zip("griz", lengths, strict=True)
    ]
    painted = cs.read(pl.concat(parts), zero_point=curves.photometry.zero_point, difference=False)
    return _labelled(painted, one_band.objects.select("object_id", label="type"))


_LOADERS: Mapping[str, Callable[[], Labelled]] = {
    "ztf_supernovae": _ztf_supernovae,
    "osc_2010_2014": lambda: _folder("osc_2010_2014"),
    "pantheon_ia": lambda: _folder(
        "pantheon_ia", zero_point=27.5, bands=dict(zip("mnoj", "VVVJ", strict=True))
    ),
    "slsne": _slsne,
    "tde": lambda: _folder("tde", zero_point=_JANSKY),
    "stripped_sne": _stripped_sne,
    "ztf_alerts": lambda: _folder("ztf_alerts"),
    "plasticc": _plasticc,
    "mallorn": lambda: _folder("mallorn", zero_point=_MICROJANSKY),
    "sdss_quasars": lambda: _folder("sdss_quasars", metadata=_table("sdss_quasars", "labels").drop("label")),
    "ogle_dwarf_novae": lambda: _in_griz(_folder("ogle_dwarf_novae"), slope=-0.4, spread=0.6),
    "aavso_novae": lambda: _in_griz(_folder("aavso_novae"), slope=1.0, spread=1.5),
    "ztf_yso": lambda: _folder("ztf_yso"),
    "ztf_eclipsing": lambda: _folder("ztf_eclipsing", pl.lit("STAR")),
    "sdss_rrlyrae": lambda: _folder("sdss_rrlyrae", pl.lit("STAR")),
    "simulated_stars": _simulated_stars,
    "steady_stars": _steady_stars,
}
REAL_EVENTS = tuple(_LOADERS)[:7]


@functools.cache
def load(name: str) -> Labelled:
    """One set, by the name of its folder."""
    return _LOADERS[name]()


@functools.cache
def recurring() -> dict[tuple[str, str], str]:
    """For each set of real events and id in it, a name that is the same wherever the event recurs."""
    events = pl.concat([_signatures(name) for name in REAL_EVENTS])
    day, mag, redshift = (events[column].to_numpy() for column in ("day", "mag", "redshift"))
    survey = events["set"].rank("dense").to_numpy()
    same = (np.abs(day - day[:, None]) < _SAME_DAYS) & (np.abs(mag - mag[:, None]) < _SAME_MAG)
    same &= (np.abs(redshift - redshift[:, None]) < _SAME_REDSHIFT) & (survey != survey[:, None])
    named = events.with_row_index().select("index", "names").explode("names").drop_nulls()
    pairs = np.vstack([np.argwhere(same), named.join(named, on="names").drop("names").to_numpy()])
    _, groups = csgraph.connected_components(coo_array((np.ones(len(pairs)), pairs.T), same.shape), False)
    return dict(zip(events.select("set", "object_id").rows(), (f"event {g}" for g in groups), strict=True))


def _signatures(name: str) -> pl.DataFrame:
    curves, objects = load(name)
    events = find_events(curves)
    names = objects.select("object_id").join(
        _table(name, "metadata").cast({"object_id": pl.String}),
        on="object_id",
        how="left",
        maintain_order="left",
    )
    spellings = pl.col("^(object_id|iau_name|ztf_supernovae_id)$").cast(pl.String).str.to_lowercase()
    # As in Foundation:SN2016abc and 2016abc, or PS1MD:110425 and PSc110425.
    plain = spellings.str.replace_all(r"^(.*:)?(sn|at|psc)?|\W", "")
    return names.select(
        "object_id",
        set=pl.lit(name),
        names=pl.concat_list(plain),
        day=pl.Series(events.anchor),
        mag=pl.Series(magnitude_of(events.scale)),
        redshift=pl.Series(curves.metadata_values("redshift")),
    )


def with_metadata(curves: cs.LightCurves, **columns: np.ndarray) -> cs.LightCurves:
    """The curves with these columns as their only metadata."""
    return replace(curves, metadata={name: pl.Series(values) for name, values in columns.items()})
