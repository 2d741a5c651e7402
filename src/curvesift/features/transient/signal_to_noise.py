"""What signal-to-noise ratios and detections say about an object, with no model of its shape."""

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.curves import LightCurves
from curvesift.features.base import Feature, positions
from curvesift.features.event_window import LARGEST_RATIO, Events, detections
from curvesift.numerics.moments import moments, weighted_mean
from curvesift.numerics.sorting import quantile, sort, sort_with_order

DETECTION_FEATURES = [
    Feature("detected_count", "", "Number of detections"),
    Feature("detected_share", "", "Share of the points that are detections"),
    Feature("detected_span", "d", "Time from the first detection to the last"),
    Feature("detected_before", "d", "Time from the first detection to the best point"),
    Feature("detected_after", "d", "Time from the best point to the last detection"),
    Feature("detected_density", "", "Share of the points within the detected span that are detections"),
    Feature("detected_spells", "", "Number of unbroken runs of detections"),
    Feature("gap_before", "d", "Time from the previous point to the first detection"),
    Feature("gap_after", "d", "Time from the last detection to the next point"),
]
SIGNAL_FEATURES = [
    Feature("snr_total", "", "Root of the summed squares of signal-to-noise"),
    Feature("snr_max", "", "Largest signal-to-noise"),
    Feature("snr_min", "", "Most negative signal-to-noise"),
    Feature("snr_median", "", "Median signal-to-noise"),
    Feature("snr_spread", "", "Interquartile range of signal-to-noise"),
    Feature("snr_skew", "", "Skewness of signal-to-noise"),
    Feature("snr_kurtosis", "", "Kurtosis of signal-to-noise"),
    Feature("snr_memory", "", "Correlation of signal-to-noise between successive points"),
    Feature("snr_night_memory", "", "Correlation of signal-to-noise between points under half a day apart"),
    Feature("snr_far", "", "Mean squared signal-to-noise far from the best point"),
    Feature("signal_negative", "", "Share of the signal that is negative"),
    Feature("signal_width", "d", "Standard deviation of the signal's times"),
    Feature("signal_skew", "", "Skewness of the signal's times"),
    Feature("points_before", "", "Points in the 25 days before the best one"),
    Feature("points_after", "", "Points in the 40 days after the best one"),
]
BAND_FEATURES = [
    Feature("signal_flux", "", "Mean flux, weighted by squared signal-to-noise, over the best point's"),
    Feature("scatter", "", "Standard deviation beyond the errors, over the best point's flux"),
    Feature("skew", "", "Skewness of the flux"),
]
_FOUND, _SIGNAL, _BAND = map(positions, (DETECTION_FEATURES, SIGNAL_FEATURES, BAND_FEATURES))
# Squared signal-to-noise below this is taken for noise.
_NOISE_POWER = 6.0


def significance(curves: LightCurves, events: Events) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The three lists of features above; the last has shape (objects, bands, features)."""
    found = np.full((len(curves), len(DETECTION_FEATURES)), np.nan)
    signal = np.full((len(curves), len(SIGNAL_FEATURES)), np.nan)
    bands = np.full((len(curves), len(curves.bands), len(BAND_FEATURES)), np.nan)
    ratio = np.clip(curves.value / curves.error, -LARGEST_RATIO, LARGEST_RATIO)
    columns = (curves.time, curves.value, curves.error, ratio)
    _measure(curves.offsets, columns, detections(curves), events, found, signal, bands)
    return found, signal, bands


@kernel
def _measure(
    offsets: np.ndarray,
    columns: tuple[np.ndarray, ...],
    detected: np.ndarray,
    events: Events,
    found: np.ndarray,
    signal: np.ndarray,
    bands: np.ndarray,
) -> None:
    time, flux, error, ratio = columns
    width = bands.shape[1]
    for index in range(len(found)):
        edges = offsets[index * width : (index + 1) * width + 1]
        _, rows = sort_with_order(time[edges[0] : edges[-1]])
        if len(rows) == 0:
            continue
        days, snr, seen = np.zeros(len(rows)), np.zeros(len(rows)), np.zeros(len(rows))
        for i in range(len(rows)):
            row = edges[0] + rows[i]
            days[i], snr[i], seen[i] = time[row] - events.anchor[index], ratio[row], detected[row]
        _detections(days, seen, found[index])
        _signal(days, snr, signal[index])
        for band in range(width):
            start, stop = edges[band], edges[band + 1]
            if stop > start:
                _band(
                    flux[start:stop],
                    error[start:stop],
                    ratio[start:stop],
                    events.scale[index],
                    bands[index, band],
                )


@kernel
def _detections(days: np.ndarray, seen: np.ndarray, out: np.ndarray) -> None:
    count, spells, first, last = 0, 0, -1, -1
    for i in range(len(days)):
        if seen[i]:
            count += 1
            spells += first < 0 or last < i - 1
            first, last = i if first < 0 else first, i
    out[_FOUND.detected_count] = count
    out[_FOUND.detected_share] = count / len(days)
    out[_FOUND.detected_spells] = spells
    if count:
        out[_FOUND.detected_span] = days[last] - days[first]
        out[_FOUND.detected_before] = -days[first]
        out[_FOUND.detected_after] = days[last]
        out[_FOUND.detected_density] = count / (last - first + 1)
        out[_FOUND.gap_before] = days[first] - days[first - 1] if first > 0 else np.nan
        out[_FOUND.gap_after] = days[last + 1] - days[last] if last + 1 < len(days) else np.nan


@kernel
def _signal(days: np.ndarray, snr: np.ndarray, out: np.ndarray) -> None:
    ordered = sort(snr)
    centre, second, third, fourth = moments(snr)
    out[_SIGNAL.snr_total] = np.sqrt(len(snr) * (second + centre * centre))
    out[_SIGNAL.snr_max] = ordered[-1]
    out[_SIGNAL.snr_min] = ordered[0]
    out[_SIGNAL.snr_median] = quantile(ordered, 0.5)
    out[_SIGNAL.snr_spread] = quantile(ordered, 0.75) - quantile(ordered, 0.25)
    out[_SIGNAL.snr_skew] = third / second / np.sqrt(second)
    out[_SIGNAL.snr_kurtosis] = fourth / second / second
    memory = night_memory = night_power = far_power = negative = total = mean = square = cube = 0.0
    far = before = after = 0
    for i in range(len(snr)):
        day, power = days[i], snr[i] * snr[i]
        if i > 0:
            memory += (snr[i] - centre) * (snr[i - 1] - centre)
            if day - days[i - 1] < 0.5:
                night_memory += 2 * snr[i] * snr[i - 1]
                night_power += power + snr[i - 1] * snr[i - 1]
        if day < -100 or day > 250:
            far, far_power = far + 1, far_power + power
        before += -25 < day < -0.5
        after += 0.5 < day < 40
        weight = max(power - _NOISE_POWER, 0.0)
        negative += weight * (snr[i] < 0)
        total, mean = total + weight, mean + weight * day
        square, cube = square + weight * day * day, cube + weight * day * day * day
    mean, square, cube = mean / total, square / total, cube / total
    # A signal within one night has a width of 0, and the added day keeps its skewness finite.
    variance = max(square - mean * mean, 0.0)
    out[_SIGNAL.snr_memory] = memory / (len(snr) * second)
    out[_SIGNAL.snr_night_memory] = night_memory / night_power
    out[_SIGNAL.snr_far] = far_power / far
    out[_SIGNAL.signal_negative] = negative / total
    out[_SIGNAL.signal_width] = np.sqrt(variance) if total else np.nan
    out[_SIGNAL.signal_skew] = (cube - 3 * mean * variance - mean * mean * mean) / (variance + 1) ** 1.5
    out[_SIGNAL.points_before] = before
    out[_SIGNAL.points_after] = after


@kernel
def _band(flux: np.ndarray, error: np.ndarray, snr: np.ndarray, scale: float, out: np.ndarray) -> None:
    scaled, spread = np.zeros(len(flux)), np.zeros(len(flux))
    for i in range(len(flux)):
        scaled[i], spread[i] = flux[i] / scale, error[i] / scale
    level = weighted_mean(scaled, spread)
    power = powered = chi2 = weights = 0.0
    for i in range(len(flux)):
        power, powered = power + snr[i] * snr[i], powered + snr[i] * snr[i] * scaled[i]
        chi2, weights = chi2 + ((scaled[i] - level) / spread[i]) ** 2, weights + 1 / spread[i] ** 2
    _, second, third, _ = moments(scaled)
    out[_BAND.signal_flux] = powered / power
    out[_BAND.scatter] = np.sqrt(max(chi2 - len(flux) + 1, 0.0) / weights)
    out[_BAND.skew] = third / second / np.sqrt(second)
