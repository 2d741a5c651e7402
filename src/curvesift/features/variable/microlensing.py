"""Paczyński's curve of a point lens, on a steady baseline that may be blended."""

import math

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.base import Feature, positions
from curvesift.numerics.least_squares import add_products, solve_positive
from curvesift.numerics.levenberg_marquardt import minimiser
from curvesift.numerics.moments import neighbour_correlation, weighted_square
from curvesift.numerics.vector_math import exp
from curvesift.photometry import MAG_PER_LOG_FLUX

LENS_FEATURES = (
    Feature("lens_misfit", "dex", "Logarithm of the share of the variance that a microlensing curve leaves"),
    Feature(
        "lens_excess", "dex", "Logarithm of the scatter about that curve over the steps between neighbours"
    ),
    Feature(
        "lens_event_misfit", "dex", "Logarithm of the scatter about it during the event, over its height"
    ),
    Feature("lens_memory", "", "Correlation of each of its residuals with the next"),
    Feature("lens_height", "mag", "How far it rises above its baseline, at the brightest of the points"),
    Feature(
        "lens_width", "dex", "Logarithm of its width in days: the Einstein time times the impact parameter"
    ),
    Feature("lens_rising", "dex", "Logarithm of one more than the points on its rise"),
    Feature("lens_falling", "dex", "Logarithm of one more than the points on its fall"),
    Feature("lens_baseline", "", "Share of the points that are on its baseline"),
)
_AT = positions(LENS_FEATURES)
_LEVEL, _HEIGHT, _PEAK, _LOG_WIDTH, _LOG_IMPACT, _LEFT = range(6)
_FIRST_WIDTHS, _FIRST_IMPACT, _STEPS = (0.7, 2.5, 8.0, 25.0, 80.0), math.log(0.3), 12
_LOG_WIDTHS, _LOG_IMPACTS = (math.log(0.05), math.log(500)), (math.log(0.01), math.log(1.5))
_MOST_POINTS = 600


@kernel(reorder=True)
def _linearise(p: np.ndarray, points: tuple, ceiling: float) -> tuple[float, tuple]:
    """The flux is level + height × (A − 1) / (A at peak − 1), where u² = u₀² (1 + ((t − peak) / width)²)."""
    time, flux, root = points
    rows, sums = np.empty((_LEFT + 1, len(time))), np.zeros((_LEFT + 1, _LEFT + 1))
    rate, impact = math.exp(-p[_LOG_WIDTH]), math.exp(2 * p[_LOG_IMPACT])
    at_peak = (impact + 2) / math.sqrt(impact * (impact + 4)) - 1
    peak_slope, level, height, peak = (
        -8 * impact * (impact * (impact + 4)) ** -1.5 / at_peak,
        p[_LEVEL],
        p[_HEIGHT],
        p[_PEAK],
    )
    for i in range(len(time)):
        x = (time[i] - peak) * rate
        square = impact * (1 + x * x)
        inverse = 1 / math.sqrt(square * (square + 4))
        shape = ((square + 2) * inverse - 1) / at_peak
        slope = -8 * inverse * inverse * inverse * height / at_peak * root[i]
        rows[_LEVEL, i], rows[_HEIGHT, i] = root[i], shape * root[i]
        rows[_PEAK, i], rows[_LOG_WIDTH, i] = -slope * impact * x * rate, -slope * impact * x * x
        rows[_LOG_IMPACT, i] = slope * square - height * shape * peak_slope * root[i]
        rows[_LEFT, i] = (flux[i] - level - height * shape) * root[i]
    add_products(rows, sums)
    return sums[_LEFT, _LEFT], (sums, rows)


@kernel
def _propose(p: np.ndarray, points: tuple, state: tuple, damping: float, trial: np.ndarray) -> bool:
    matrix, step = state[0].copy(), state[0][_LEFT, :_LEFT].copy()
    noise = matrix[_LEFT, _LEFT] / len(points[0])
    for row in range(_LEFT):
        matrix[row, row] = matrix[row, row] * (1 + damping) + (noise if row >= _LOG_WIDTH else 1e-6 * noise)
    solved = solve_positive(matrix, step) > 0
    for row in range(_LEFT):
        trial[row] = p[row] + step[row]
    trial[_HEIGHT] = max(trial[_HEIGHT], p[_HEIGHT] / 4)
    trial[_LOG_WIDTH] = min(max(trial[_LOG_WIDTH], _LOG_WIDTHS[0]), _LOG_WIDTHS[1])
    trial[_LOG_IMPACT] = min(max(trial[_LOG_IMPACT], _LOG_IMPACTS[0]), _LOG_IMPACTS[1])
    return solved


@kernel
def _is_done(cost: float, new_cost: float, damping: float, points: tuple) -> bool:
    return abs(cost - new_cost) < 0.003 * cost or damping > 1e3


_minimise = minimiser(_linearise, _propose, _is_done, 0.03, (10.0, 0.0))


@kernel
def lens_features(time: np.ndarray, mag: np.ndarray, weight: np.ndarray, out: np.ndarray) -> None:
    """Fill `out`, from points in time order with each band's level subtracted."""
    top, best = 0, np.inf
    for i in range(len(mag)):
        # A bright point counts for as much as its brighter neighbour bears out.
        before, after = mag[i - 1] if i else np.inf, mag[i + 1] if i + 1 < len(mag) else np.inf
        if mag[i] + 2 * min(before, after) < best:
            top, best = i, mag[i] + 2 * min(before, after)
    # Far from the event, a sample of the baseline is enough.
    kept, count, stride = np.empty((3, len(mag))), 0, 1 + len(mag) // _MOST_POINTS
    for i in range(len(mag)):
        if abs(i - top) < _MOST_POINTS // 4 or i % stride == 0:
            flux = exp(-mag[i] / MAG_PER_LOG_FLUX)
            kept[0, count], kept[1, count], kept[2, count] = time[i], flux, math.sqrt(weight[i]) / flux
            count += 1
    points = kept[0][:count], kept[1][:count], kept[2][:count]
    trial, least, chosen = np.ones(_LEFT), np.inf, 1.0
    trial[_HEIGHT], trial[_PEAK], trial[_LOG_IMPACT] = (
        max(exp(-mag[top] / MAG_PER_LOG_FLUX) - 1, 1e-6),
        time[top],
        _FIRST_IMPACT,
    )
    for width in _FIRST_WIDTHS:
        trial[_LOG_WIDTH] = math.log(width)
        misfit = _linearise(trial, points, np.inf)[0]
        if misfit < least:
            least, chosen = misfit, width
    trial[_LOG_WIDTH] = math.log(chosen)
    cost, (_, rows) = _minimise(trial, points, np.int64(_STEPS))
    _describe(trial, points, cost, rows, out)


@kernel
def _describe(p: np.ndarray, points: tuple, cost: float, rows: np.ndarray, out: np.ndarray) -> None:
    (time, flux, root), left = points, rows[_LEFT]
    highest, steps, weight = 1e-30, 1e-30, np.empty(len(time))
    for i in range(len(time)):
        highest, weight[i] = max(highest, rows[_HEIGHT, i] / root[i]), root[i] * root[i]
        steps += abs(left[i] - left[max(i - 1, 0)])
    rising = falling = quiet = during = signal = 0.0
    for i in range(len(time)):
        share = rows[_HEIGHT, i] / root[i] / highest
        quiet += share < 0.05
        if share > 0.15:
            rising, falling = rising + (time[i] < p[_PEAK]), falling + (time[i] >= p[_PEAK])
            during, signal = during + left[i] ** 2, signal + (p[_HEIGHT] * rows[_HEIGHT, i]) ** 2
    out[_AT.lens_misfit] = math.log10(min(cost / weighted_square(flux, weight), 1.0) + 1e-6)
    out[_AT.lens_excess] = math.log10(math.sqrt(cost * len(time)) / steps + 1e-6)
    out[_AT.lens_event_misfit] = math.log10(during / (signal + 1e-30) + 1e-6) / 2
    out[_AT.lens_memory] = neighbour_correlation(left, np.ones(len(left)))
    out[_AT.lens_height] = MAG_PER_LOG_FLUX * math.log1p(p[_HEIGHT] * highest / max(p[_LEVEL], 1e-3))
    out[_AT.lens_width] = p[_LOG_WIDTH] / math.log(10)
    out[_AT.lens_rising], out[_AT.lens_falling] = math.log10(1 + rising), math.log10(1 + falling)
    out[_AT.lens_baseline] = quiet / len(time)
