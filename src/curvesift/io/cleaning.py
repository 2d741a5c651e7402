"""The rules by which a row of photometry is bad in itself."""

import numpy as np

from curvesift.io.points import Reason, reject

# No star is as faint as 50 or as bright as -9, so 99.999, 100, -99 and their like are markers.
_MAGNITUDES = (-8.999, 50.0)
_MAGNITUDE_ERROR_MARKERS = (9.99, 9.999, 9.9999)
_LARGEST_MAGNITUDE_ERROR = 90.0
# No unit of flux gives numbers beyond these, and the weights of such points would overflow.
_LARGEST, _SMALLEST_ERROR = 1e60, 1e-60


def reject_bad_values(
    reason: np.ndarray, time: np.ndarray, value: np.ndarray, error: np.ndarray, is_flux: bool
) -> None:
    """Mark the rows that are bad in themselves."""
    reject(reason, ~(np.isfinite(time) & np.isfinite(value) & np.isfinite(error)), Reason.NOT_FINITE)
    if not is_flux:
        marked = (value <= _MAGNITUDES[0]) | (value >= _MAGNITUDES[1]) | (error >= _LARGEST_MAGNITUDE_ERROR)
        large = np.flatnonzero(error > 9)
        marked[large] |= np.isin(error[large].round(5), _MAGNITUDE_ERROR_MARKERS)
        reject(reason, marked, Reason.SENTINEL)
    else:
        reject(reason, (np.abs(value) > _LARGEST) | (error > _LARGEST), Reason.SENTINEL)
    reject(reason, error < _SMALLEST_ERROR, Reason.BAD_ERROR)
