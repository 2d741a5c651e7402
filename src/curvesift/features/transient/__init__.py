"""The `transient` set, and the shape that it fits to an event."""

import numpy as np

from curvesift.curves import LightCurves
from curvesift.features.event_window import band_colours, find_events
from curvesift.features.transient.bazin_all_bands import fit_events, shape_surface


def fitted_shape(curve: LightCurves, times: np.ndarray) -> np.ndarray:
    """The shape fit behind the `fit_` features of one object, for plots.

    Parameters
    ----------
    curve
        One object, as from `LightCurves.object`.
    times
        In days, on the curve's own time axis.

    Returns
    -------
    array of shape (bands, times)
        In the units of `curve.as_fluxes()`. NaN for a band with no points or no known wavelength, and
        everywhere if the object has under three points.
    """
    fluxes = curve.as_fluxes()
    events, colours = find_events(fluxes), band_colours(fluxes)
    days = np.asarray(times, dtype=np.float64) - events.anchor[0]
    surface = shape_surface(fit_events(events, len(colours)).dropped, colours[None], days)
    return np.where(fluxes.counts[0, :, None] > 0, surface[0] * events.scale[0], np.nan)
