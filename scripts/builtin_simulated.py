"""Simulated stars for what no labelled set holds: constant stars, and variables of a few millimagnitudes."""

import numpy as np

from scripts.builtin_copies import FEWEST_POINTS, Curve, Random, log_uniform, noise


def cadence(real_times: np.ndarray, random: Random) -> np.ndarray:
    """Part of a real star's times; or times at random, in bursts, or in an even run, as from space."""
    count, kind = round(log_uniform(random, FEWEST_POINTS, 1200)), random.random()
    if kind < 0.5:
        return random.permutation(np.unique(real_times))[:count]
    if kind < 0.75:
        return random.uniform(0, log_uniform(random, 30, 2500), count)
    if kind < 0.93:
        visits = random.uniform(0, log_uniform(random, 300, 2500), max(count // 3, 12))
        return random.choice(visits, count) + random.uniform(0, log_uniform(random, 0.05, 1), count)
    return np.arange(round(log_uniform(random, 500, 4000))) * log_uniform(random, 0.002, 0.021)


def _observed(time: np.ndarray, mag: np.ndarray, sigma: float, random: Random) -> Curve:
    error = sigma * random.lognormal(0, random.uniform(0, 0.4), len(time))
    _, night = np.unique(time // 1, return_inverse=True)
    # Points of one night share some of their error, unless the run is continuous.
    shared = random.uniform(0, 0.7) * (random.random() < 0.3) * (len(time) < 10 * (night.max() + 1))
    scatter = noise(len(time), random) + shared * random.normal(size=night.max() + 1)[night]
    return Curve(time, mag + error * scatter, error * random.lognormal(-0.05, 0.25))


def constant(time: np.ndarray, random: Random) -> Curve:
    """A star that does not vary. Some surveys understate the errors of bright stars severalfold."""
    sigma = log_uniform(random, 0.0003, 0.3)
    curve = _observed(time, 0 * time, sigma, random)
    understated = sigma < 0.05 and random.random() < 0.15
    return curve._replace(error=curve.error / log_uniform(random, 1.3, 4)) if understated else curve


def _sinusoid(time: np.ndarray, period: float, random: Random) -> np.ndarray:
    return np.cos(2 * np.pi * (time / period + random.random()))


def delta_scuti(time: np.ndarray, random: Random) -> Curve:
    """A low-amplitude δ Scuti star: up to five sinusoidal modes of similar period."""
    period, size = log_uniform(random, 0.035, 0.21), log_uniform(random, 0.003, 0.07)
    mag = _sinusoid(time, period, random)
    for _ in range(random.integers(5)):
        mag += log_uniform(random, 0.1, 0.9) * _sinusoid(time, period * random.uniform(0.65, 1.3), random)
    return _observed(time, size * mag, size * log_uniform(random, 0.04, 0.7), random)


def rotator(time: np.ndarray, random: Random) -> Curve:
    """A spotted star: a wave and its first harmonic, steady if the spots are chemical, else evolving."""
    period, size = log_uniform(random, 0.6, 25), log_uniform(random, 0.003, 0.08)
    mag = _sinusoid(time, period, random) + random.uniform(0, 0.45) * _sinusoid(time, period / 2, random)
    if random.random() < 0.5:
        mag *= 1 + random.uniform(0, 0.6) * _sinusoid(time, log_uniform(random, 100, 2000), random)
        mag += random.uniform(0, 0.6) * _sinusoid(time, log_uniform(random, 500, 4000), random)
    return _observed(time, size * mag, size * log_uniform(random, 0.04, 0.7), random)
