"""Distances in the flat ΛCDM universe that PLAsTiCC and most supernova surveys assume."""

from dataclasses import replace

import numpy as np
import polars as pl

from curvesift.curves import LightCurves

HUBBLE_CONSTANT = 70.0
MATTER_DENSITY = 0.3

_HUBBLE_PARSECS = 299_792.458 / HUBBLE_CONSTANT * 1e6
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


def distance_modulus(redshift: np.ndarray) -> np.ndarray:
    """In magnitudes; NaN unless the redshift is positive. Importing astropy for this would take 0.5 s."""
    span = np.log1p(np.where(redshift > 0, redshift, np.nan))
    stretch = np.exp(span[..., None] * (_NODES + 1) / 2)
    integrand = stretch / np.sqrt(MATTER_DENSITY * stretch**3 + 1 - MATTER_DENSITY)
    comoving = _HUBBLE_PARSECS * span / 2 * (integrand * _WEIGHTS).sum(axis=-1)
    return 5 * np.log10((1 + redshift) * comoving / 10)


def host_distance_modulus(curves: LightCurves) -> np.ndarray:
    """Each object's distance modulus: the metadata's, else its redshift's; NaN if galactic or unknown."""
    given, redshift = curves.metadata_values("distmod"), curves.metadata_values("redshift")
    return np.where((given > 0) & (redshift != 0), given, distance_modulus(redshift))


HOST_COLUMNS = ("redshift", "redshift_err", "distmod", "mwebv")


def without_hosts(curves: LightCurves) -> LightCurves:
    """The same curves with their redshifts and distances unknown."""
    unknown = pl.Series(np.full(len(curves), np.nan))
    hidden = {name: unknown for name in HOST_COLUMNS[:3] if name in curves.metadata}
    return replace(curves, metadata={**curves.metadata, **hidden})
