"""The `transient` set, and the shape that it fits to an event."""

import numpy as np

from curvesift.curves import LightCurves
from curvesift.features.event_window import band_colours, limits_around
from curvesift.features.transient.bazin_all_bands import fit_events, shape_surface
from curvesift.features.transient.host_light import events_above_hosts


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
        everywhere if the object has under two points. A host's light that was taken away is put back.
    """
    fluxes, events, host = events_above_hosts(curve.as_fluxes())
    fits = fit_events(events, limits_around(fluxes, events), len(curve.bands))
    days = np.asarray(times, dtype=np.float64) - events.anchor[0]
    surface = shape_surface(fits.dropped, band_colours(fluxes), days)
    return np.where(fluxes.counts.T > 0, surface[0] * events.scale[0] + host.T, np.nan)
