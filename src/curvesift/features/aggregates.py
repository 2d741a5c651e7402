"""The `aggregates` set: the per-band statistics of the PLAsTiCC boosted-trees report."""

import functools
from collections.abc import Sequence

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.curves import LightCurves
from curvesift.features.base import Feature, FeatureSet, FeatureSettings, per_band, positions
from curvesift.features.cosmology import HOST_COLUMNS, host_distance_modulus
from curvesift.features.event_window import detections
from curvesift.numerics.moments import moments
from curvesift.numerics.sorting import sort, sort_with_order

_SUMMARIES = {
    "min": "Smallest",
    "max": "Largest",
    "mean": "Mean",
    "std": "Standard deviation of the",
    "skew": "Skewness of the",
    "q25": "25th percentile of the",
    "q75": "75th percentile of the",
    "q95": "95th percentile of the",
}
_QUANTILES = (0.25, 0.75, 0.95)
_SKEW = 4


def _summaries(name: str, unit: str, subject: str, kinds: Sequence[str] = tuple(_SUMMARIES)) -> list[Feature]:
    return [Feature(f"{name}_{k}", "" if k == "skew" else unit, f"{_SUMMARIES[k]} {subject}") for k in kinds]


_BAND_FEATURES = [
    *_summaries("flux", "flux", "flux"),
    *_summaries("flux_err", "flux", "flux error", ("min", "max", "mean", "std", "skew")),
    *_summaries("luminosity", "flux Mpc²", "luminosity, 4π × flux × distance²"),
    Feature("detected_count", "", "Number of points"),
    Feature("detected_mean", "", "Share of the points that are detections"),
    *_summaries("flux_steps", "flux", "change in flux from the previous point of any band", ("mean", "std")),
]
_OBJECT_FEATURES = [
    Feature("duration", "d", "Time from the first detection to the last"),
    Feature("total_duration", "d", "Time from the first point to the last"),
    Feature("back_duration", "d", "Time from the first detection to the last point"),
    Feature("front_duration", "d", "Time from the first point to the first detection"),
    Feature("milky_way", "", "1 for an object in our galaxy, 0 for one outside it"),
    Feature("distance", "Mpc", "Luminosity distance; 10 pc stands in for galactic objects"),
    Feature("distmod", "mag", "Distance modulus; 0 for galactic objects"),
    Feature("redshift", "", "Redshift of the host"),
    Feature("redshift_err", "", "Error of the redshift"),
    Feature("mwebv", "mag", "Reddening by our galaxy's dust, E(B−V)"),
]
_AT, _OWN = positions(_BAND_FEATURES), positions(_OBJECT_FEATURES)
_FLUX, _ERROR, _LUMINOSITY, _STEPS = _AT.flux_min, _AT.flux_err_min, _AT.luminosity_min, _AT.flux_steps_mean


@functools.lru_cache
def _describe(bands: tuple[str, ...]) -> Sequence[Feature]:
    return [*per_band(_BAND_FEATURES, bands), *_OBJECT_FEATURES]


def _compute(curves: LightCurves, settings: FeatureSettings) -> np.ndarray:
    redshift = curves.metadata_values("redshift")
    modulus = np.where(redshift == 0, 0.0, host_distance_modulus(curves))
    distance = 10 ** (modulus / 5 - 5)
    values = np.empty((len(curves), len(curves.bands) * len(_BAND_FEATURES) + len(_OBJECT_FEATURES)))
    columns = (curves.time, curves.value, curves.error, detections(curves))
    _aggregate(curves.offsets, len(curves.bands), *columns, 4 * np.pi * distance**2, values)
    milky_way = np.where(np.isnan(modulus), np.nan, redshift == 0)
    host = [milky_way, distance, modulus, redshift, *map(curves.metadata_values, ("redshift_err", "mwebv"))]
    values[:, -len(host) :] = np.column_stack(host)
    return values


@kernel
def _aggregate(
    offsets: np.ndarray,
    bands: int,
    time: np.ndarray,
    flux: np.ndarray,
    error: np.ndarray,
    detected: np.ndarray,
    area: np.ndarray,
    out: np.ndarray,
) -> None:
    width = _STEPS + 2
    for index in range(len(out)):
        edges = offsets[index * bands : (index + 1) * bands + 1]
        steps = _flux_steps(time[edges[0] : edges[-1]], flux[edges[0] : edges[-1]])
        first = last = first_detection = last_detection = np.nan
        for band in range(bands):
            start, stop = edges[band], edges[band + 1]
            row = out[index, band * width : (band + 1) * width]
            if start == stop:
                row[:] = np.nan
                row[_AT.detected_count] = 0
                continue
            _summarise(flux[start:stop], row[_FLUX:])
            _summarise(error[start:stop], row[_ERROR:])
            ordered = sort(flux[start:stop])
            for k in range(len(_QUANTILES)):
                row[_FLUX + _SKEW + 1 + k] = ordered[int(_QUANTILES[k] * len(ordered))]
            for k in range(_ERROR):
                row[_LUMINOSITY + k] = row[_FLUX + k] * (area[index] if k != _SKEW else 1.0)
            row[_STEPS], row[_STEPS + 1], _ = _sample_moments(steps[start - edges[0] : stop - edges[0]])
            found = 0
            for i in range(start, stop):
                if detected[i]:
                    found += 1
                    first_detection = first_detection if first_detection < time[i] else time[i]
                    last_detection = last_detection if last_detection > time[i] else time[i]
            row[_AT.detected_count], row[_AT.detected_mean] = stop - start, found / (stop - start)
            first = first if first < time[start] else time[start]
            last = last if last > time[stop - 1] else time[stop - 1]
        row = out[index, bands * width :]
        row[_OWN.duration], row[_OWN.total_duration] = last_detection - first_detection, last - first
        row[_OWN.back_duration], row[_OWN.front_duration] = last - first_detection, first_detection - first


@kernel
def _flux_steps(time: np.ndarray, flux: np.ndarray) -> np.ndarray:
    """Each point's change from the one before it in time, of whatever band; 0 for the first."""
    _, rows = sort_with_order(time)
    steps = np.zeros(len(rows))
    for position in range(1, len(rows)):
        row, previous = np.uint64(rows[position]), np.uint64(rows[position - 1])
        steps[row] = flux[row] - flux[previous]
    return steps


@kernel
def _sample_moments(values: np.ndarray) -> tuple[float, float, float]:
    """The mean, and the standard deviation and skewness with pandas' corrections for a small sample."""
    count = len(values)
    centre, second, third, _ = moments(values)
    skew = third / second / np.sqrt(second) * np.sqrt(count * (count - 1)) / (count - 2) if second else 0.0
    return centre, np.sqrt(second * count / (count - 1)), skew if count > 2 else np.nan


@kernel
def _summarise(values: np.ndarray, out: np.ndarray) -> None:
    smallest = largest = values[0]
    for i in range(len(values)):
        smallest, largest = min(smallest, values[i]), max(largest, values[i])
    out[0], out[1] = smallest, largest
    out[2], out[3], out[_SKEW] = _sample_moments(values)


FEATURE_SET = FeatureSet(
    name="aggregates",
    brightness="flux",
    describe=_describe,
    compute=_compute,
    fewest_points=3,
    chunk_points=100_000,
    metadata=HOST_COLUMNS,
    observational="(flux_err|detected_count)_.*|(total|back|front)_duration|redshift_err|mwebv",
)
