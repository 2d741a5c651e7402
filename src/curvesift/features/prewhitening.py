"""The significant frequencies of one band, found and removed in turn."""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from curvesift.features.period_search.merged_series import Grid
from curvesift.features.period_search.spectrum import spectrum
from curvesift.numerics.sinusoids import covariance, fit_sinusoids

# The chance that noise passes as a frequency, somewhere in the range.
_FALSE_ALARM = 1e-3
_STEPS_TO_A_PEAK = 4
# The noise is measured in windows this wide: cycles a day, or as many peaks if that is wider.
_WINDOW, _WINDOW_PEAKS, _NARROWEST_PEAKS = 2.0, 150, 20
# The mean of a Rayleigh distribution over its median.
_MEAN_OVER_MEDIAN = math.sqrt(math.pi / 4 / math.log(2))
# All the frequencies are fitted together whenever their number has grown by this factor, and at the end.
_GROWTH = 1.4
_PARENTS, _HIGHEST_HARMONIC, _COMBINATIONS = 8, 12, ((1, 1), (1, -1), (2, 1), (1, 2), (2, -1), (1, -2))


class _Residuals:
    """The amplitude spectrum of what is left, and its local noise."""

    def __init__(self, time: np.ndarray, weight: np.ndarray, grid: Grid) -> None:
        self.time, self.weight, self.baseline = time, weight, float(np.ptp(time))
        self.grid = grid._replace(step=min(grid.step, 1 / (_STEPS_TO_A_PEAK * self.baseline)))
        self.frequencies = grid.lowest + self.grid.step * np.arange(self.grid.size)
        # Red noise rises steeply towards zero frequency, so the windows there are narrower.
        widest, edges = max(_WINDOW, _WINDOW_PEAKS / self.baseline), [grid.lowest]
        while edges[-1] < grid.highest:
            edges.append(edges[-1] + min(max(edges[-1], _NARROWEST_PEAKS / self.baseline), widest))
        self.cuts = np.searchsorted(self.frequencies, edges[1:-2])
        self.centres = [part.mean() for part in np.split(self.frequencies, self.cuts)]

    def measure(self, left: np.ndarray) -> None:
        self.variance = float(self.weight @ left**2) / len(left)
        self.amplitude = np.sqrt(
            2 * self.variance * np.abs(spectrum(self.time, left, self.weight, self.grid, 1.1))
        )
        self.levels = [
            _MEAN_OVER_MEDIAN * np.median(part) + 1e-30 for part in np.split(self.amplitude, self.cuts)
        ]

    def noise_at(self, frequency: np.ndarray) -> np.ndarray:
        """The mean amplitude nearby."""
        return np.interp(frequency, self.centres, self.levels)

    def next_peak(self, found: np.ndarray, threshold: float) -> float:
        """The highest peak that stands out, away from those found; else the one that stands out most."""
        ratio = self.amplitude / self.noise_at(self.frequencies)
        for start, stop in np.searchsorted(
            self.frequencies, found[:, None] + np.array([-1, 1]) / self.baseline
        ):
            ratio[start:stop] = 0
        standing = self.amplitude * (ratio > threshold)
        return float(self.frequencies[(standing if standing.any() else ratio).argmax()])


def prewhiten(
    time: np.ndarray, value: np.ndarray, weight: np.ndarray, grid: Grid, most: int
) -> dict[str, np.ndarray]:
    """Columns of the terms A sin 2π(f·time + phase), strongest first. The weights have a mean of 1."""
    residuals, p = _Residuals(time, weight, grid), np.array([weight @ value / len(value)])
    threshold = math.sqrt(
        4 / math.pi * math.log(2 * max((grid.highest - grid.lowest) * residuals.baseline, 1) / _FALSE_ALARM)
    )
    left, together = value - p[0], 0
    residuals.measure(left)
    while len(p) // 3 < min(most, len(time) // 6):
        frequency = residuals.next_peak(p[1::3], threshold)
        turns = np.exp(2j * np.pi * frequency * time) @ (weight * left) * 2 / len(time)
        new = np.array([0.0, frequency, turns.real, turns.imag])
        left = fit_sinusoids(new, time, left, weight)[0]
        trial = np.r_[p[0] + new[0], p[1:], new[1:]]
        if (count := len(trial) // 3) > max(_GROWTH * together, 1):
            left, together = fit_sinusoids(trial, time, value, weight, steps=3)[0], count
        residuals.measure(left)
        if not _is_significant(trial[-3:], residuals, threshold, len(trial)).all():
            break
        p = trial
    while True:
        left, sums = fit_sinusoids(p, time, value, weight)
        residuals.measure(left)
        if (kept := _is_significant(p[1:], residuals, threshold, len(p))).all():
            return _columns(p, covariance(sums), residuals)
        p = p[np.r_[True, np.repeat(kept, 3)]]


def _is_significant(
    terms: np.ndarray, residuals: _Residuals, threshold: float, parameters: int
) -> np.ndarray:
    frequency, ratio = terms[0::3], np.hypot(terms[1::3], terms[2::3]) / residuals.noise_at(terms[0::3])
    # With few points the fit takes up noise, and the noise's own level is uncertain.
    freedom, square = len(residuals.time) - parameters, math.pi / 4 * ratio**2
    square = freedom / 2 * np.log1p(2 * square / len(residuals.time))
    return (square > math.pi / 4 * threshold**2) & (frequency > residuals.grid.lowest / 2)


def _columns(p: np.ndarray, unit_covariance: np.ndarray, residuals: _Residuals) -> dict[str, np.ndarray]:
    at = 1 + 3 * np.argsort(-np.hypot(p[2::3], p[3::3]))
    frequency, a, b, count = p[at], p[at + 1], p[at + 2], len(residuals.time)
    amplitude, noise = np.hypot(a, b), residuals.noise_at(frequency)
    # The white noise that would give this local level.
    sigma = noise * np.sqrt(count / math.pi * count / (count - len(p)))
    aa, bb, ab = (
        unit_covariance[at + 1, at + 1],
        unit_covariance[at + 2, at + 2],
        unit_covariance[at + 1, at + 2],
    )
    return {
        "frequency": frequency,
        "frequency_err": sigma * np.sqrt(np.abs(unit_covariance[at, at])),
        "amplitude": amplitude,
        "amplitude_err": sigma * np.sqrt(np.abs(a * a * aa + 2 * a * b * ab + b * b * bb)) / amplitude,
        "phase": np.arctan2(a, b) / (2 * np.pi) % 1,
        "phase_err": sigma
        * np.sqrt(np.abs(b * b * aa - 2 * a * b * ab + a * a * bb))
        / (2 * np.pi * amplitude**2),
        "snr": amplitude / noise,
    }


def relations(frequency: np.ndarray, error: np.ndarray, baseline: float) -> list[str | None]:
    """For each frequency, strongest first: how it follows from stronger independent ones, as in "2f1-f3"."""
    parents, found = list[int](), list[str | None]()
    for own in range(len(frequency)):
        found.append(None)
        for terms in _sums_of(parents):
            doubt = math.hypot(error[own], *(n * error[k] for n, k in terms))
            total = sum(n * frequency[k] for n, k in terms)
            # Nothing so far off is a relation, and amplitudes that change make the errors too small.
            if abs(abs(total) - frequency[own]) < min(max(3 * doubt, 0.02 / baseline), 1 / baseline):
                signed = sorted(((n if total > 0 else -n, k) for n, k in terms), key=lambda term: term[0] < 0)
                found[-1] = "".join(
                    f"{'+-'[n < 0]}{abs(n) if abs(n) > 1 else ''}f{k + 1}" for n, k in signed
                )[1:]
                break
        if found[-1] is None and len(parents) < _PARENTS:
            parents.append(own)
    return found


def _sums_of(parents: list[int]) -> Iterator[list[tuple[int, int]]]:
    yield from ([(n, k)] for n in range(2, _HIGHEST_HARMONIC + 1) for k in parents)
    yield from ([(n, j), (m, k)] for n, m in _COMBINATIONS for j, k in combinations(parents, 2))
