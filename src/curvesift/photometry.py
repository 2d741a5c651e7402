"""What a brightness means, and turning magnitudes into fluxes and back."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

MAG_PER_LOG_FLUX = 2.5 / np.log(10)
DEFAULT_ZERO_POINT = 27.5


@dataclass(frozen=True)
class Photometry:
    """What the numbers of a set of curves mean.

    Attributes
    ----------
    kind
        Whether the values are magnitudes or fluxes.
    zero_point
        The magnitude of a flux of 1; None for magnitudes, and where it is unknown.
    difference
        Whether a reference image was subtracted.
    time_frame
        Where the clock stood: "topocentric", "heliocentric", "barycentric", or None if unknown.
    """

    kind: Literal["magnitude", "flux"] = "magnitude"
    zero_point: float | None = None
    difference: bool = False
    time_frame: str | None = None


def flux_of(magnitude: Any, zero_point: float = DEFAULT_ZERO_POINT) -> Any:
    """The flux of a magnitude. That of another zero point is the factor that converts its fluxes."""
    return 10 ** (0.4 * (zero_point - magnitude))


def magnitude_of(flux: np.ndarray, zero_point: float = DEFAULT_ZERO_POINT) -> np.ndarray:
    """NaN where the flux is not positive."""
    return zero_point - 2.5 * np.log10(np.where(flux > 0, flux, np.nan))


def fluxes_at(
    zero_point: float, value: np.ndarray, error: np.ndarray, own_zero_point: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """Fluxes and their errors at a zero point: from fluxes at their own or, given None, from magnitudes."""
    if own_zero_point is None:
        flux = flux_of(value, zero_point)
        return flux, flux * error / MAG_PER_LOG_FLUX
    factor = flux_of(own_zero_point, zero_point)
    return value * factor, error * factor
