"""Taking a host's steady light out of total photometry, so that an event starts from zero."""

from dataclasses import replace

import numpy as np

from curvesift.curves import LightCurves
from curvesift.features.event_window import DAYS_AFTER, ERROR_FLOOR, Events, find_events

# The host is measured this many days or more before the best point, and after the event's window.
_QUIET_BEFORE = 80.0
_FEWEST_QUIET, _STEADY_CHI2 = 5, 3.0


def events_above_hosts(curves: LightCurves) -> tuple[LightCurves, Events, np.ndarray]:
    """The fluxes less their hosts, their events, and the hosts' fluxes of shape (objects, bands).

    A band has a host if it is steady far from the event. Difference photometry has none.
    """
    events, host = find_events(curves), np.zeros(curves.counts.size)
    if not curves.photometry.difference:
        runs = np.repeat(np.arange(len(host)), curves.counts.ravel())
        days = curves.time - events.anchor[runs // len(curves.bands)]
        quiet = (days < -_QUIET_BEFORE) | (days > DAYS_AFTER)
        if quiet.sum() >= _FEWEST_QUIET:
            host = _steady_levels(runs[quiet], curves.value[quiet], curves.error[quiet], len(host))
    if host.any():
        limits = curves.limits and curves.limits.with_values(curves.limits.value - host[curves.limits.runs()])
        curves = replace(curves, value=curves.value - host[runs], limits=limits)
        events = find_events(curves)
    return curves, events, host.reshape(curves.counts.shape)


@np.errstate(all="ignore")
def _steady_levels(runs: np.ndarray, flux: np.ndarray, error: np.ndarray, size: int) -> np.ndarray:
    count, weight = np.bincount(runs, minlength=size), np.hypot(error, ERROR_FLOOR * flux) ** -2
    level = np.bincount(runs, weight * flux, size) / np.bincount(runs, weight, size)
    chi2 = np.bincount(runs, weight * (flux - level[runs]) ** 2, size)
    return np.where((count >= _FEWEST_QUIET) & (chi2 < _STEADY_CHI2 * count), level, 0.0)
