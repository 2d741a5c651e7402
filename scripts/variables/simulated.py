"""Simulated stars. Each function gives the changes of a star's V magnitude at some times, in days."""

import numpy as np


def log_uniform(random, low, high, size=None):
    return np.exp(random.uniform(np.log(low), np.log(high), size))


def sinusoids(time, random, periods, amplitudes):
    phases = time[:, None] / np.atleast_1d(periods) + random.random(np.size(periods))
    return np.cos(2 * np.pi * phases) @ np.atleast_1d(amplitudes)


def semiregular(time, random, period, coherence):
    """A wave of about unit amplitude that keeps its phase for so many cycles."""
    periods = period * np.exp(random.normal(0, 1 / (2 * np.pi * coherence), 10))
    return sinusoids(time, random, periods, random.rayleigh(0.22, 10))


def walk(time, random, days):
    """A damped random walk of unit variance, at times in order."""
    decay = np.exp(-np.diff(time, prepend=-np.inf) / days)
    values, state = np.sqrt(1 - decay**2) * random.normal(size=len(time)), 0.0
    for at, kept in enumerate(decay.tolist()):
        values[at] = state = kept * state + values[at]
    return values


def _modes(time, random, period, amplitude, most, spread):
    count = int(log_uniform(random, 1, most + 1)) - 1
    others = sinusoids(
        time, random, period * random.lognormal(0, spread, count), log_uniform(random, 0.05, 0.95, count)
    )
    return amplitude * (sinusoids(time, random, period, 1.0) + others)


def _bursts(time, starts, heights, rise, plateau, decline):
    """The highest of some events that rise, stay and decline in straight lines."""
    age = time[:, None] - starts
    return (heights * np.clip(np.minimum(age / rise, 1 - (age - rise - plateau) / decline), 0, 1)).max(
        axis=1, initial=0
    )


def _starts(time, random, spacing, scatter):
    count = min(int(np.ptp(time) / spacing * 1.5) + 3, 500)
    return time[0] - 2 * spacing * random.random() + np.cumsum(spacing * random.lognormal(0, scatter, count))


def constant(time, random):
    return 0 * time


def delta_scuti(time, random):
    amplitude = log_uniform(random, 0.0004, 0.08)
    mag = _modes(time, random, np.clip(random.lognormal(np.log(0.085), 0.5), 0.02, 0.25), amplitude, 25, 0.22)
    hybrid = amplitude * random.uniform(0.05, 0.7) * (amplitude < 0.01 and random.random() < 0.4)
    return mag + _modes(time, random, log_uniform(random, 0.3, 2), hybrid, 8, 0.2)


def beta_cephei(time, random):
    return _modes(
        time, random, random.lognormal(np.log(0.19), 0.22), log_uniform(random, 0.005, 0.07), 5, 0.08
    )


def gamma_doradus(time, random):
    """With the slowly pulsating B stars, whose gravity modes look the same."""
    return _modes(
        time, random, random.lognormal(np.log(1.0), 0.55), log_uniform(random, 0.001, 0.03), 14, 0.13
    )


def rotator(time, random):
    """Spots: steady if they are chemical, else evolving."""
    period, second = log_uniform(random, 0.5, 40), random.uniform(0, 0.5)
    if random.random() < 0.4:
        mag = sinusoids(time, random, [period, period / 2], [1, second])
    else:
        coherence = log_uniform(random, 3, 200)
        mag = semiregular(time, random, period, coherence) + second * semiregular(
            time, random, period / 2, 2 * coherence
        )
        mag += sinusoids(time, random, log_uniform(random, 700, 5000), random.uniform(0, 0.8))
    return log_uniform(random, 0.002, 0.1) * mag


def red_giant(time, random):
    """From small-amplitude red giants, through semiregular ones, to red supergiants."""
    period = log_uniform(random, 12, 600)
    amplitude = min(0.07 * (period / 50) ** 1.2, 0.5) * random.lognormal(0, 0.7)
    mag = semiregular(time, random, period, log_uniform(random, 1, 15))
    for ratio in (0.52, 0.72, 1.4, 1.9):
        mag += (
            (random.random() < 0.4)
            * random.uniform(0.2, 0.9)
            * semiregular(time, random, period * ratio, log_uniform(random, 1, 10))
        )
    if random.random() < 0.4:
        mag += random.uniform(0.4, 2) * semiregular(time, random, period * random.uniform(6, 12), 4)
    return amplitude * (mag + random.uniform(0, 0.7) * semiregular(time, random, 10 * period, 0.2))


def supergiant(time, random):
    """α Cygni variables and Wolf–Rayet stars: a few hundredths of a magnitude, over days to weeks."""
    days = log_uniform(random, 2, 40)
    mag = semiregular(time, random, days, random.uniform(0.3, 2)) + random.uniform(0.3, 1) * walk(
        time, random, days / 2
    )
    return log_uniform(random, 0.007, 0.04) * mag


def quasar(time, random):
    if random.random() < 0.1:  # a blazar
        return log_uniform(random, 0.2, 0.7) * walk(time, random, log_uniform(random, 20, 400))
    days = random.lognormal(np.log(500), 0.8)
    return random.lognormal(np.log(0.17), 0.5) * (days / 500) ** 0.25 * walk(time, random, days)


def young_star(time, random):
    period, kind = log_uniform(random, 1.5, 14), random.random()
    mag = walk(time, random, log_uniform(random, 0.7, 15))
    mag += (
        log_uniform(random, 0.2, 2.5)
        * (random.random() < 0.5)
        * semiregular(time, random, period, log_uniform(random, 0.5, 10))
    )
    mag += log_uniform(random, 0.1, 1.3) * walk(time, random, log_uniform(random, 40, 1000))
    mag /= max(mag.std(), 0.5)
    if kind < 0.5:  # a dipper or a burster
        skew = random.uniform(0.2, 0.7) * (1 if kind < 0.35 else -0.6)
        mag = np.expm1(skew * np.clip(mag, -3, 3)) / skew
    return random.lognormal(np.log(0.13), 0.7) * mag


def _blended(mag, random):
    """With the steady light of a neighbour or a host, of up to several times the star's own."""
    other = log_uniform(random, 0.3, 8) * (random.random() < 0.5)
    return -2.5 * np.log10((10 ** (-0.4 * mag) + other) / (1 + other))


def cataclysmic(time, random):
    if random.random() < 0.07:  # a nova: a power law, with jitters
        age = (time - time[random.integers(len(time) // 3 + 1) * (random.random() < 0.5)]) / log_uniform(
            random, 3, 80
        )
        fading = 2.5 * random.uniform(1, 2.2) * np.log10(1 + np.abs(age)) + 99 * (age < 0)
        return np.minimum(fading, random.uniform(7, 13)) + log_uniform(random, 0.05, 0.5) * walk(
            time, random, 8
        )
    orbit, flicker = log_uniform(random, 0.055, 0.35), log_uniform(random, 0.02, 0.25)
    mag = walk(time, random, log_uniform(random, 0.01, 3)) + sinusoids(
        time, random, [orbit, orbit / 2], random.random(2)
    )
    mag = flicker * (mag + random.random() * walk(time, random, 200))
    if random.random() < 0.15:  # high and low states
        return mag + random.uniform(1, 3) / (
            1 + np.exp(-5 * (walk(time, random, log_uniform(random, 100, 800)) - 0.5))
        )
    spacing = log_uniform(random, 10, 900)
    starts, height = (
        _starts(time, random, spacing, 0.35),
        max(random.normal(0.7 + 1.3 * np.log10(spacing), 0.8), 1),
    )
    starts += (
        (random.choice(time) - random.uniform(0, 4) - starts[len(starts) // 2]) % spacing * (spacing > 100)
    )
    long = random.random(len(starts)) < 0.25
    plateau = np.minimum(np.where(long, log_uniform(random, 6, 20), log_uniform(random, 0.3, 4)), spacing / 2)
    heights = height * random.lognormal(0, 0.12, len(starts)) + 0.6 * long
    burst = _bursts(
        time, starts, heights, log_uniform(random, 0.6, 3), plateau, height * log_uniform(random, 0.8, 3.5)
    )
    return _blended(mag * 10 ** (-0.2 * burst) - burst, random)


def microlens(time, random):
    einstein, impact = random.lognormal(np.log(24), 0.85), random.uniform(0.003, 1) ** 1.3
    along = (time - random.choice(time)) / einstein - random.normal(0, 0.3)
    across = impact + 0 * time
    if einstein > 40:  # the Earth's orbit bends the track
        along, across = (
            one + sinusoids(time, random, 365.25, random.exponential(0.03)) for one in (along, across)
        )
    square = along**2 + across**2 + 1e-6
    gain = (square + 2) / np.sqrt(square * (square + 4))
    if random.random() < 0.08:  # a companion's caustic
        gain *= 1 + random.exponential(1) * np.exp(
            -0.5 * ((along - random.normal(0, 0.3)) / log_uniform(random, 0.02, 0.2)) ** 2
        )
    mag = -2.5 * np.log10(1 + min(log_uniform(random, 0.08, 2), 1) * (gain - 1))
    return mag + (random.random() < 0.1) * log_uniform(random, 0.003, 0.03) * semiregular(
        time, random, log_uniform(random, 15, 400), 3
    )


def be_star(time, random):
    spacing = log_uniform(random, 150, 2500)
    starts, rise = _starts(time, random, spacing, 0.6), spacing * log_uniform(random, 0.03, 0.2)
    disc = _bursts(
        time,
        starts,
        random.lognormal(0, 0.4, len(starts)),
        rise,
        rise * 2 * random.random(),
        rise * random.uniform(2, 6),
    )
    slow = random.random() * semiregular(time, random, log_uniform(random, 300, 4000), 0.3)
    flicker = log_uniform(random, 0.03, 0.3) * walk(time, random, log_uniform(random, 5, 100))
    mag = log_uniform(random, 0.04, 0.4) * (random.choice([-1, -1, -1, 1]) * disc + slow + flicker)
    return mag + _modes(time, random, log_uniform(random, 0.4, 2), log_uniform(random, 0.002, 0.015), 3, 0.1)


def transit(time, random):
    period, radius, impact = (
        log_uniform(random, 0.5, 15),
        log_uniform(random, 0.03, 0.2),
        random.uniform(0, 0.85),
    )
    if random.random() < 0.1:  # of a red dwarf
        radius = random.uniform(0.2, 0.35)
    half = 0.037 * period ** (1 / 3) * random.lognormal(0, 0.25) * (0.6 if radius > 0.2 else 1)
    apart = np.hypot(((time / period + random.random()) % 1 - 0.5) * period / half, impact)
    covered = np.clip((1 + radius - apart) / (2 * radius), 0, 1)
    return 1.2 * radius**2 * covered * (0.6 + 0.4 * np.sqrt(np.clip(1 - apart**2, 0, 1)))


def flare_star(time, random):
    rate, days = log_uniform(random, 0.1, 3), log_uniform(random, 0.005, 0.04)
    starts = random.choice(
        time, min(random.poisson(rate * len(time) * min(np.median(np.diff(time)), 0.05)), 300)
    )
    age = (time[:, None] - starts + days * random.random(len(starts))) / days
    heights = log_uniform(random, 0.005, 0.2) * (1 + random.pareto(1.2, len(starts)))
    flux = (
        np.where(age > 0, 0.7 * np.exp(-1.6 * np.abs(age)) + 0.3 * np.exp(-0.28 * np.abs(age)), 0) @ heights
    )
    return -2.5 * np.log10(1 + flux) + 0.2 * rotator(time, random) * (random.random() < 0.6)


def explosion(time, random):
    """A supernova or a disrupted star, in the total light of its galaxy."""
    age, rise = time - random.choice(time) + random.uniform(-5, 25), log_uniform(random, 1, 10)
    fall = rise + log_uniform(random, 10, 120)
    flux = np.exp(-np.logaddexp(0, -age / rise) - age / fall)
    return -2.5 * np.log10(1 + log_uniform(random, 0.4, 30) * flux)


def nothing_known(time, random):
    """Shapes that no class has, so that the model learns where its classes end."""
    period, amplitude, kind = log_uniform(random, 0.03, 800), log_uniform(random, 0.01, 2), random.random()
    if kind < 0.1:
        return amplitude * (time > random.choice(time[len(time) // 5 : -len(time) // 5]))
    if kind < 0.25:
        return -amplitude * np.exp(
            -0.5 * (((time / period) % 1 - 0.5) / log_uniform(random, 0.02, 0.15)) ** 2
        )
    if kind < 0.35:
        return amplitude * walk(time, random, log_uniform(random, 0.02, 3))
    harmonics, roughness = np.arange(1, 6), log_uniform(random, 0.1, 1)
    sizes = np.r_[1, roughness * random.rayleigh(0.8, 4) / harmonics[:4] ** 1.3]
    return amplitude * (
        sinusoids(time, random, period / harmonics, sizes)
        + random.exponential(0.1) * walk(time, random, 2 * period)
    )
