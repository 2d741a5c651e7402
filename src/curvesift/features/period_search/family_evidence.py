"""The Bayesian evidence for each family of star at a frequency.

A component of the prior is a template, at any phase and near its usual amplitude, plus Gaussian departures
in each harmonic and in how the amplitude changes with wavelength. Every band's level is free, and the noise
is of unknown size near the stated errors. All of these are integrated out: the phase on a grid, the amplitude
by Laplace's method, and the rest exactly.
"""

import math

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.features.period_search.prior import (
    FAMILIES,
    HARMONICS,
    JITTER,
    LOG_AMPLITUDE,
    LOG_PERIOD,
    SHAPE,
    SLOPE,
    WEIGHT,
    density,
)
from curvesift.features.period_search.red_noise import whiten
from curvesift.numerics.harmonics import fill_harmonics, wave_at
from curvesift.numerics.least_squares import BLOCK, add_products, solve_positive
from curvesift.numerics.vector_math import exp

# Fits start from an amplitude that falls as this power of wavelength.
USUAL_SLOPE = 0.9
_FAMILY_COUNT, _PHASES = len(FAMILIES), 48
_ANGLES = 2 * np.pi / _PHASES * np.outer(np.arange(1, HARMONICS + 1), np.arange(_PHASES))
_COSINES, _SINES = np.cos(_ANGLES), np.sin(_ANGLES)
# The first harmonic's freedom bridges the steps of phase.
_FIRST_SPREAD = 0.08
# The noise's prior is worth this many points, and allows for errors that are overstated.
_NOISE_POINTS, _ERROR_SHARE = 3.0, 0.6
# Components less likely than this, beside the likeliest at the period and amplitude, are not tried.
_NEGLIGIBLE, _NEGLIGIBLE_IF_QUICK = 1e-4, 1e-2


@kernel(reorder=True)
def _normal_equations(points: tuple, frequency: float, order: int, wave: np.ndarray) -> np.ndarray:
    """Lower triangle of the products of the harmonics, the `wave` times colour, and the magnitudes.

    The rows are whitened, and the bands' levels eliminated.
    """
    time, mag, steps, band, colour, scale = points
    bands = band.max() + 1
    size = bands + 2 * order + 2
    sums, states = np.zeros((size, size)), np.zeros(size + 3)
    for first in range(0, len(time), BLOCK):
        times = time[first : first + BLOCK]
        rows = np.zeros((size, len(times)))
        fill_harmonics(times, frequency, np.int64(1), rows[bands - 1 : size - 2])
        scales, colours, mags, bands_of = scale[first:], colour[first:], mag[first:], band[first:]
        for term in range(2 * order):
            row, height, tinted = rows[bands + term], wave[term], rows[size - 2]
            for i in range(len(times)):
                row[i] *= scales[i]
            for i in range(len(times) if height else 0):
                tinted[i] += height * colours[i] * row[i]
        for i in range(len(times)):
            rows[bands - 1, i] = 0.0
            rows[bands_of[i], i], rows[size - 1, i] = 1.0, mags[i]
        whiten(rows, steps, first, states)
        add_products(rows, sums)
    for level in range(bands):
        for row in range(level + 1, size):
            share = sums[row, level] / sums[level, level]
            for column in range(level + 1, row + 1):
                sums[row, column] -= share * sums[column, level]
    return sums[bands:, bands:].copy()


@kernel
def _plain_fit(sums: np.ndarray, freedom: int) -> tuple[np.ndarray, float, float]:
    """A regularised Fourier series: its coefficients, the χ² that it leaves, and its degrees of freedom."""
    terms, total = len(sums) - 2, sums[-1, -1]
    wave, left, used = np.zeros(terms), total, 0.0
    # The second pass takes its ridge from the noise that the first one leaves.
    for attempt in range(2):
        ridge = 0.3 if attempt == 0 else max(2 * left / total, 0.01)
        matrix, wave, used = sums.copy(), sums[-1, :terms].copy(), 0.0
        for row in range(terms):
            matrix[row, row] += ridge * (row // 2 + 1) ** 3
        solve_positive(matrix, wave)
        left = total
        for row in range(terms):
            held = ridge * (row // 2 + 1) ** 3
            left -= wave[row] * (sums[-1, row] + held * wave[row])
            used += 1 - held / matrix[row, row] ** 2
        left = max(left, 1e-9 * total)
    return wave, left, max(freedom - used, 1.0)


@kernel(reorder=True)
def _component_evidence(
    sums: np.ndarray, row: np.ndarray, wave: np.ndarray, fit: tuple, work: tuple
) -> float:
    """One component's log evidence, without its prior on the period."""
    size_of_wave, left, left_freedom, freedom, error_variance, mean_colour = fit
    matrix, precision, pull, shapes, totals = work
    terms, norm = len(sums) - 1, 1.0
    for k in range(2, terms // 2 + 1):
        norm += row[SHAPE + 3 * k - 6] ** 2 + row[SHAPE + 3 * k - 5] ** 2
    first = size_of_wave / math.sqrt(norm)
    # The labelled stars' jitter is partly their survey's noise, so a cleaner curve counts against no family.
    expected = _NOISE_POINTS * min(error_variance + (row[JITTER] * first) ** 2, 2 * left / left_freedom)
    variance = (left + expected) / (left_freedom + _NOISE_POINTS)

    # The template at every phase, counted from that of the plain fit, times its precision.
    radius, length = math.hypot(wave[0], wave[1]) + 1e-30, 0.0
    turn_c, turn_s, c, s = wave[0] / radius, wave[1] / radius, 1.0, 0.0
    for k in range(terms // 2):
        c, s = c * turn_c - s * turn_s, s * turn_c + c * turn_s
        at = SHAPE + 3 * k - 3
        even, odd, spread = (row[at], row[at + 1], row[at + 2]) if k else (1.0, 0.0, _FIRST_SPREAD)
        held = precision[2 * k] = precision[2 * k + 1] = variance / (spread * first) ** 2
        length += held * (even * even + odd * odd)
        real, imaginary = held * (even * c - odd * s), held * (odd * c + even * s)
        for phase in range(_PHASES):
            shapes[2 * k, phase] = real * _COSINES[k, phase] - imaginary * _SINES[k, phase]
            shapes[2 * k + 1, phase] = imaginary * _COSINES[k, phase] + real * _SINES[k, phase]
    tint, precision[terms - 1] = USUAL_SLOPE - row[SLOPE], variance / row[SLOPE + 1] ** 2
    for phase in range(_PHASES):
        shapes[terms - 1, phase], totals[0, phase], totals[1, phase] = 0.0, 0.0, length

    # A Cholesky factor, and with it the data and every template, a row at a time.
    rest, occam = expected + sums[terms, terms] + precision[terms - 1] * tint * tint, 1.0
    for a in range(terms):
        pull[a] = sums[terms, a] + (precision[a] * tint if a == terms - 1 else 0.0)
        for b in range(a + 1):
            entry = sums[a, b] + (precision[a] if a == b else 0.0)
            for k in range(b):
                entry -= matrix[a, k] * matrix[b, k]
            # The diagonal holds reciprocals.
            matrix[a, b] = entry * matrix[b, b] if b < a else 1 / math.sqrt(max(entry, precision[a]))
        own = shapes[a]
        for b in range(a):
            entry, earlier = matrix[a, b], shapes[b]
            pull[a] -= entry * pull[b]
            for phase in range(_PHASES):
                own[phase] -= entry * earlier[phase]
        inverse = matrix[a, a]
        pulled = pull[a] = pull[a] * inverse
        rest, occam = rest - pulled * pulled, occam * precision[a] * inverse * inverse
        for phase in range(_PHASES):
            own[phase] *= inverse
            totals[0, phase] += pulled * own[phase]
            totals[1, phase] -= own[phase] * own[phase]

    best, count, phases = 0, freedom + _NOISE_POINTS, 0.0
    for phase in range(_PHASES):
        gain = max(totals[0, phase], 0.0) ** 2 / (abs(totals[1, phase]) + 1e-9 * length)
        totals[2, phase] = max(rest - gain, expected)
    for phase in range(_PHASES):
        best = phase if totals[2, phase] < totals[2, best] else best
    least, sharpness = totals[2, best], abs(totals[1, best]) + 1e-9 * length
    for phase in range(_PHASES):
        phases += exp(-count * (totals[2, phase] - least) / (totals[2, phase] + least))
    doubt = math.sqrt(least / count / sharpness)
    height = max(totals[0, best] / sharpness, doubt)
    usual = row[LOG_AMPLITUDE] - row[SLOPE] * mean_colour
    spread = math.hypot(row[LOG_AMPLITUDE + 1], min(doubt / height, 0.3))
    amplitudes = density(math.log(height), usual, spread) * math.sqrt(2 * math.pi) * doubt / height
    noise = _NOISE_POINTS * math.log(expected) - count * math.log(least)
    return math.log(math.sqrt(occam) * amplitudes * phases / _PHASES + 1e-300) + noise / 2


@kernel
def family_evidence(
    points: tuple,
    error_variance: float,
    mean_colour: float,
    components: np.ndarray,
    family: np.ndarray,
    frequencies: np.ndarray,
    order: int,
    quick: bool,
) -> np.ndarray:
    """Shape (frequencies, families): the log posterior density in frequency, against noise alone.

    Parameters
    ----------
    points
        Time, magnitude, the `whitener`, band (with none empty), colour, and amplitude at `USUAL_SLOPE`.
        Colour is ln(wavelength) less its mean; `mean_colour` is that mean, from the prior's wavelength.
    quick
        Try only the likeliest component of each family, and no other change of amplitude with wavelength.
    """
    bands, terms = points[3].max() + 1, 2 * order + 1
    freedom, no_wave = len(points[0]) - bands, np.zeros(2 * order)
    work = (
        np.empty((terms, terms)),
        np.empty(terms),
        np.empty(terms),
        np.empty((terms, _PHASES)),
        np.empty((3, _PHASES)),
    )
    out = np.full((len(frequencies), _FAMILY_COUNT), -np.inf)
    of_period, chance = np.empty(len(components)), np.empty(len(components))
    leader, whole = np.empty(_FAMILY_COUNT, np.int64), np.empty(_FAMILY_COUNT)
    for index in range(len(frequencies)):
        sums = _normal_equations(points, frequencies[index], order, no_wave)
        wave, left, left_freedom = _plain_fit(sums, freedom)
        if bands > 1 and not quick:
            sums = _normal_equations(points, frequencies[index], order, wave)
        total, square = max(sums[-1, -1], 1e-30), 0.0
        for term in wave:
            square += term * term
        size_of_wave = math.sqrt(max(square, total / freedom**2))
        errors = min(_ERROR_SHARE**2 * error_variance, total / freedom)
        fit = (size_of_wave, left, left_freedom, float(freedom), errors, mean_colour)
        expected = _NOISE_POINTS * total / freedom
        null = (
            _NOISE_POINTS * math.log(expected) - (freedom + _NOISE_POINTS) * math.log(expected + total)
        ) / 2

        log_period, log_size, likeliest = -math.log(frequencies[index]), math.log(0.9 * size_of_wave), 0.0
        leader.fill(-1)
        whole.fill(0)
        for at in range(len(components)):
            row, own = components[at], family[at]
            of_period[at] = row[WEIGHT] * density(log_period, row[LOG_PERIOD], row[LOG_PERIOD + 1])
            usual = row[LOG_AMPLITUDE] - row[SLOPE] * mean_colour
            chance[at] = of_period[at] * density(log_size, usual, row[LOG_AMPLITUDE + 1] + 0.15)
            likeliest, whole[own] = max(likeliest, chance[at]), whole[own] + chance[at]
            leader[own] = at if leader[own] < 0 or chance[at] > chance[leader[own]] else leader[own]
        for at in range(len(components)):
            own = family[at]
            if quick:
                tried = at == leader[own] and whole[own] > _NEGLIGIBLE_IF_QUICK * likeliest
            else:
                tried = own == 0 or chance[at] > _NEGLIGIBLE * likeliest
            if tried:
                prior = of_period[at] * (whole[own] / chance[at] if quick else 1.0)
                found = _component_evidence(sums, components[at], wave, fit, work) - null
                out[index, own] = np.logaddexp(out[index, own], found + math.log(prior) + log_period)
    return out


@kernel
def joint_wave(points: tuple, frequency: float, order: int) -> np.ndarray:
    """The plain Fourier series at each point's time, fitted with every band's level free."""
    sums = _normal_equations(points, frequency, order, np.zeros(2 * order))
    wave, coefficients = _plain_fit(sums, len(points[0]) - points[3].max() - 1)[0], np.zeros(2 * order + 1)
    for term in range(len(wave)):
        coefficients[term + 1] = wave[term]
    return wave_at(points[0], frequency, coefficients, np.int64(0))[0]
