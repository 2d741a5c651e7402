"""Stochastic gradient descent on the prototypes' terms.

A term belongs to one prototype and one feature. Its parameters are a centre and the square roots of its
weights above and below it: roots keep the weights non-negative, and let useless ones die quickly.
Batches are laid out a feature to a row, so that every inner loop runs along the batch and vectorises.
"""

import numpy as np

from curvesift._utils.jit import kernel

BATCH = 128
ABOVE, BELOW, CENTRE = range(3)

_ZERO = np.float32(0)
_LEAST_ROOT = np.float32(0.02)
_CENTRE_RATE = 0.15
# The penalty on a term is _KNEE · log(1 + weight / _KNEE): L1 at first, and gentle on a feature that matters.
_KNEE = np.float32(10)


@kernel(inline=True)
def offset(rank: float, centre: float, circular: bool) -> float:
    """How far a rank is above a centre; for an angle, the shorter way round."""
    gap = rank - centre
    return gap - np.rint(gap) if circular else gap


@kernel(inline=True)
def term(gap: float, above: float, below: float, missing: float) -> float:
    return missing if np.isnan(gap) else max(above * gap, -below * gap)


@kernel
def neutral_terms(parameters: np.ndarray, circular: np.ndarray, out: np.ndarray) -> None:
    """What each term counts when its value is missing (row CENTRE), and the slope of that in each weight.

    It is −log of the mean of exp(−term) over all ranks: the feature is averaged out of the likelihood.
    """
    for t in range(len(circular)):
        centre = 0.5 if circular[t] else parameters[CENTRE, t]
        mass = 0.0
        for side in range(2):
            length = 1 - centre if side == ABOVE else centre
            depth = max(parameters[side, t] ** 2 * length, 1e-4)
            left = np.exp(-depth)
            mass += length * (1 - left) / depth
            out[side, t] = length**2 * (1 - left * (1 + depth)) / depth**2
        out[ABOVE, t] /= mass
        out[BELOW, t] /= mass
        out[CENTRE, t] = max(-np.log(mass), 0.0)


@kernel
def descend(
    ranks: np.ndarray,
    blanks: np.ndarray,
    codes: np.ndarray,
    batches: np.ndarray,
    hidden: np.ndarray,
    owners: np.ndarray,
    log_shares: np.ndarray,
    prototypes: np.ndarray,
    columns: np.ndarray,
    circular: np.ndarray,
    parameters: np.ndarray,
    rates: np.ndarray,
    penalty: float,
) -> None:
    """Take one step of Adam for each of `rates`, changing `parameters` (3, terms) in place.

    Step s sees the rows `batches[s, 0]` of `ranks`, to which it adds the rows `batches[s, 1]` of `blanks`
    and a stretch of `hidden`. Both hold 0, or NaN to hide a value.
    """
    terms = len(columns)
    batch = np.empty((ranks.shape[1], BATCH), dtype=np.float32)
    pulls = np.empty((len(owners), BATCH), dtype=np.float32)
    neutral = np.empty((3, terms), dtype=np.float32)
    slopes = np.empty((3, terms), dtype=np.float32)
    moments = np.zeros((6, terms), dtype=np.float32)
    for step in range(len(rates)):
        _draw(ranks, blanks, batches[step], hidden, batch)
        if step % 8 == 0:
            neutral_terms(parameters, circular, neutral)
        _distances(batch, prototypes, columns, circular, parameters, neutral, pulls)
        _pulls(codes, batches[step, 0], owners, log_shares, pulls)
        _slopes(batch, prototypes, columns, circular, parameters, neutral, pulls, np.float32(penalty), slopes)
        _adam(slopes, moments, rates[step] * np.sqrt(1 - 0.98 ** (step + 1)), circular, parameters)


@kernel
def _draw(
    ranks: np.ndarray, blanks: np.ndarray, rows: np.ndarray, hidden: np.ndarray, batch: np.ndarray
) -> None:
    for i in range(BATCH):
        values, blank = ranks[rows[0, i]], blanks[rows[1, i]]
        stretch = hidden[(rows[0, i] * 7919 + rows[1, i] * 104729 + i) % (len(hidden) - len(batch)) :]
        for column in range(len(batch)):
            batch[column, i] = values[column] + blank[column] + stretch[column]


@kernel
def _distances(
    batch: np.ndarray,
    prototypes: np.ndarray,
    columns: np.ndarray,
    circular: np.ndarray,
    parameters: np.ndarray,
    neutral: np.ndarray,
    out: np.ndarray,
) -> None:
    out.fill(0)
    for t in range(len(columns)):
        above, below = parameters[ABOVE, t] ** 2, parameters[BELOW, t] ** 2
        centre, missing, wraps = parameters[CENTRE, t], neutral[CENTRE, t], circular[t]
        prototype, column = prototypes[t], columns[t]
        for i in range(BATCH):
            out[prototype, i] += term(offset(batch[column, i], centre, wraps), above, below, missing)


@kernel
def _pulls(
    codes: np.ndarray, rows: np.ndarray, owners: np.ndarray, log_shares: np.ndarray, distances: np.ndarray
) -> None:
    """Replace each distance by the slope of the log loss in it. Only a class's nearest prototype has one."""
    classes = len(log_shares)
    odds, chosen = np.empty(classes), np.zeros(classes, dtype=np.int64)
    for i in range(BATCH):
        odds.fill(-np.inf)
        top = -np.inf
        for prototype in range(len(owners)):
            code = owners[prototype]
            logit = log_shares[code] - distances[prototype, i]
            chosen[code] = prototype if logit > odds[code] else chosen[code]
            odds[code], top = max(odds[code], logit), max(top, logit)
            distances[prototype, i] = 0
        total = 0.0
        for code in range(classes):
            odds[code] = np.exp(max(odds[code] - top, -25.0))
            total += odds[code]
        for code in range(classes):
            distances[chosen[code], i] = ((code == codes[rows[i]]) - odds[code] / total) / BATCH


@kernel(reorder=True)
def _slopes(
    batch: np.ndarray,
    prototypes: np.ndarray,
    columns: np.ndarray,
    circular: np.ndarray,
    parameters: np.ndarray,
    neutral: np.ndarray,
    pulls: np.ndarray,
    penalty: float,
    slopes: np.ndarray,
) -> None:
    for t in range(len(columns)):
        above, below = parameters[ABOVE, t] ** 2, parameters[BELOW, t] ** 2
        centre, wraps, prototype, column = parameters[CENTRE, t], circular[t], prototypes[t], columns[t]
        missing_above, missing_below = neutral[ABOVE, t], neutral[BELOW, t]
        up = down = along = _ZERO
        for i in range(BATCH):
            gap, pull = offset(batch[column, i], centre, wraps), pulls[prototype, i]
            up += pull * (missing_above if np.isnan(gap) else max(gap, _ZERO))
            down += pull * (missing_below if np.isnan(gap) else max(-gap, _ZERO))
            along += pull * (-above if gap > _ZERO else below if gap < _ZERO else _ZERO)
        if wraps:
            # An angle's two sides meet opposite the centre, so they share one weight.
            up = down = (up + down) / np.float32(2)
        shrink = penalty * _KNEE / (_KNEE + above + below)
        slopes[ABOVE, t] = parameters[ABOVE, t] * (up + shrink)
        slopes[BELOW, t] = parameters[BELOW, t] * (down + shrink)
        slopes[CENTRE, t] = along


@kernel
def _adam(
    slopes: np.ndarray, moments: np.ndarray, rate: float, circular: np.ndarray, parameters: np.ndarray
) -> None:
    for kind in range(3):
        stride = np.float32(rate * _CENTRE_RATE if kind == CENTRE else rate)
        slope, mean, square, value = slopes[kind], moments[kind], moments[3 + kind], parameters[kind]
        for t in range(len(value)):
            mean[t] += np.float32(0.2) * (slope[t] + np.float32(1e-15) - mean[t])
            square[t] += np.float32(0.02) * (slope[t] ** 2 + np.float32(1e-14) - square[t])
            moved = value[t] - stride * mean[t] / np.sqrt(square[t])
            if kind != CENTRE:
                value[t] = max(moved, _LEAST_ROOT)
            else:
                value[t] = moved - np.floor(moved) if circular[t] else min(max(moved, _ZERO), np.float32(1))
