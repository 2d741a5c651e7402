"""Every metric's formula, once.

A metric walks along the features. Its `step` takes the running totals `s`, which start at zero, and one
pair of values, and returns the new totals. Its `finish` turns the totals of `n` features into the distance.
Each equals the usual formula on non-negative data and, Maryland bridge aside, is non-negative on any.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from numba.extending import register_jitable

Totals = tuple[float, ...]

# These stay plain functions, so that Python can call them too.
formula = register_jitable(forceinline=True, error_model="numpy")


@formula
def _ratio(top: float, bottom: float) -> float:
    """0/0 is 0."""
    return top / bottom if top != 0 else 0.0


@formula
def _unless_zero(top: float, bottom: float) -> float:
    """A term that would divide by zero is left out."""
    return top / bottom if bottom != 0 else 0.0


@formula
def _positive_pair(u: float, v: float) -> tuple[float, float]:
    """Non-negative numbers as far apart as u and v: their magnitudes, in order, if the signs agree."""
    low = min(abs(u), abs(v))
    return low, low + abs(u - v)


@formula
def _relative(u: float, v: float) -> float:
    return _ratio(abs(u - v), abs(u) + abs(v))


# Steps


@formula
def _absolute(s: Totals, u: float, v: float) -> Totals:
    return (s[0] + abs(u - v),)


@formula
def _squared(s: Totals, u: float, v: float) -> Totals:
    return (s[0] + (u - v) ** 2,)


@formula
def _largest(s: Totals, u: float, v: float) -> Totals:
    return (max(s[0], abs(u - v)),)


@formula
def _smallest(s: Totals, u: float, v: float) -> Totals:
    return min(s[0], abs(u - v)) if s[1] else abs(u - v), 1.0


@formula
def _absolute_and_largest(s: Totals, u: float, v: float) -> Totals:
    return s[0] + abs(u - v), max(s[1], abs(u - v))


@formula
def _canberra(s: Totals, u: float, v: float) -> Totals:
    return (s[0] + _relative(u, v),)


@formula
def _clark(s: Totals, u: float, v: float) -> Totals:
    return (s[0] + _relative(u, v) ** 2,)


@formula
def _braycurtis(s: Totals, u: float, v: float) -> Totals:
    return s[0] + abs(u - v), s[1] + abs(u + v)


@formula
def _sorensen(s: Totals, u: float, v: float) -> Totals:
    return s[0] + abs(u - v), s[1] + (abs(u) + abs(v))


@formula
def _soergel(s: Totals, u: float, v: float) -> Totals:
    return s[0] + abs(u - v), s[1] + max(abs(u), abs(v))


@formula
def _kulczynski(s: Totals, u: float, v: float) -> Totals:
    return s[0] + abs(u - v), s[1] + min(abs(u), abs(v))


@formula
def _jaccard(s: Totals, u: float, v: float) -> Totals:
    return s[0] + (u - v) ** 2, s[1] + ((u - v) ** 2 + u * v)


@formula
def _dice(s: Totals, u: float, v: float) -> Totals:
    return s[0] + (u - v) ** 2, s[1] + (u * u + v * v)


@formula
def _products(s: Totals, u: float, v: float) -> Totals:
    return s[0] + u * v, s[1] + u * u, s[2] + v * v


@formula
def _moments(s: Totals, u: float, v: float) -> Totals:
    return s[0] + u * v, s[1] + u * u, s[2] + v * v, s[3] + u, s[4] + v


@formula
def _chord(s: Totals, u: float, v: float) -> Totals:
    return (s[0] + (math.copysign(math.sqrt(abs(u)), u) - math.copysign(math.sqrt(abs(v)), v)) ** 2,)


@formula
def _overlap(s: Totals, u: float, v: float) -> Totals:
    return s[0] + math.sqrt(max(u * v, 0.0)), s[1] + abs(u), s[2] + abs(v)


@formula
def _lorentzian(s: Totals, u: float, v: float) -> Totals:
    return (s[0] + math.log(1 + abs(u - v)),)


@formula
def _meehl(s: Totals, u: float, v: float) -> Totals:
    return s[0] + s[2] * (u - v - s[1]) ** 2, u - v, 1.0


@formula
def _earth_movers(s: Totals, u: float, v: float) -> Totals:
    return s[0] + abs(s[1] + (u - v)), s[1] + (u - v)


@formula
def _differences(s: Totals, u: float, v: float) -> Totals:
    return s[0] + (u - v) ** 2, s[1] + (u - v)


@formula
def _google(s: Totals, u: float, v: float) -> Totals:
    return s[0] + max(u - v, 0.0), s[1] + max(v - u, 0.0), s[2] + abs(u), s[3] + abs(v)


@formula
def _wave_hedges(s: Totals, u: float, v: float) -> Totals:
    return (s[0] + _ratio(abs(u - v), max(abs(u), abs(v))),)


@formula
def _vicis_wave_hedges(s: Totals, u: float, v: float) -> Totals:
    return (s[0] + _unless_zero(abs(u - v), min(abs(u), abs(v))),)


@formula
def _vicis_chisq(s: Totals, u: float, v: float) -> Totals:
    return (s[0] + _unless_zero(u - v, min(abs(u), abs(v))) ** 2,)


@formula
def _chisq(s: Totals, u: float, v: float) -> Totals:
    return (s[0] + abs(u - v) * _relative(u, v),)


@formula
def _add_chisq(s: Totals, u: float, v: float) -> Totals:
    return (s[0] + _unless_zero((u - v) ** 2 * (abs(u) + abs(v)), abs(u * v)),)


@formula
def _kumarjohnson(s: Totals, u: float, v: float) -> Totals:
    product = abs(u * v)
    return (s[0] + _unless_zero(((u - v) * (abs(u) + abs(v))) ** 2, 2 * product * math.sqrt(product)),)


@formula
def _jeffreys(s: Totals, u: float, v: float) -> Totals:
    low, high = _positive_pair(u, v)
    return (s[0] + (high - low) * math.log(high / low) if low else s[0],)


@formula
def _topsoe(s: Totals, u: float, v: float) -> Totals:
    low, high = _positive_pair(u, v)
    mean = (low + high) / 2
    term = (low * math.log(low / mean) if low else 0.0) + (high * math.log(high / mean) if high else 0.0)
    return (s[0] + max(term, 0.0),)


@formula
def _taneja(s: Totals, u: float, v: float) -> Totals:
    low, high = _positive_pair(u, v)
    mean = (low + high) / 2
    return (s[0] + mean / 2 * math.log(1 + (high - low) ** 2 / (4 * low * high)) if low else s[0],)


# Finishes


@formula
def _total(s: Totals, n: float) -> float:
    return s[0]


@formula
def _twice(s: Totals, n: float) -> float:
    return 2 * s[0]


@formula
def _half(s: Totals, n: float) -> float:
    return s[0] / 2


@formula
def _mean(s: Totals, n: float) -> float:
    return s[0] / n


@formula
def _root(s: Totals, n: float) -> float:
    return math.sqrt(s[0])


@formula
def _root_mean(s: Totals, n: float) -> float:
    return math.sqrt(s[0] / n)


@formula
def _root_twice(s: Totals, n: float) -> float:
    return math.sqrt(2 * s[0])


@formula
def _midway(s: Totals, n: float) -> float:
    return (s[0] + s[1]) / 2


@formula
def _quotient(s: Totals, n: float) -> float:
    return _ratio(s[0], s[1])


@formula
def _motyka(s: Totals, n: float) -> float:
    return 0.5 + _ratio(s[0], s[1]) / 2


@formula
def _cosine(s: Totals, n: float) -> float:
    return max(1 - _unless_zero(s[0], math.sqrt(s[1] * s[2])), 0.0)


@formula
def _correlation(s: Totals, n: float) -> float:
    uu, vv = n * s[1] - s[3] ** 2, n * s[2] - s[4] ** 2
    return _cosine((n * s[0] - s[3] * s[4], max(uu, 0.0), max(vv, 0.0)), n)


@formula
def _marylandbridge(s: Totals, n: float) -> float:
    return 1 - (_ratio(s[0], s[1]) + _ratio(s[0], s[2])) / 2


@formula
def _bhattacharyya(s: Totals, n: float) -> float:
    return max(-math.log(_ratio(s[0], math.sqrt(s[1] * s[2]))), 0.0) if s[1] + s[2] else 0.0


@formula
def _penroseshape(s: Totals, n: float) -> float:
    return math.sqrt(max(s[0] - s[1] ** 2 / n, 0.0))


@formula
def _larger_quotient(s: Totals, n: float) -> float:
    return _ratio(max(s[0], s[1]), max(s[2], s[3]))


class Formula(NamedTuple):
    step: Callable[[Totals, float, float], Totals]
    finish: Callable[[Totals, float], float]


_PAPER = {
    "euclidean": Formula(_squared, _root),
    "braycurtis": Formula(_braycurtis, _quotient),
    "canberra": Formula(_canberra, _total),
    "cityblock": Formula(_absolute, _total),
    "chebyshev": Formula(_largest, _total),
    "clark": Formula(_clark, _root_mean),
    "correlation": Formula(_moments, _correlation),
    "cosine": Formula(_products, _cosine),
    "hellinger": Formula(_chord, _root_twice),
    "jaccard": Formula(_jaccard, _quotient),
    "lorentzian": Formula(_lorentzian, _total),
    "marylandbridge": Formula(_products, _marylandbridge),
    "meehl": Formula(_meehl, _total),
    "motyka": Formula(_sorensen, _motyka),
    "soergel": Formula(_soergel, _quotient),
    "wave_hedges": Formula(_wave_hedges, _total),
    "kulczynski": Formula(_kulczynski, _quotient),
    "add_chisq": Formula(_add_chisq, _total),
}
FORMULAS = _PAPER | {
    "acc": Formula(_absolute_and_largest, _midway),
    "bhattacharyya": Formula(_overlap, _bhattacharyya),
    "chebyshev_min": Formula(_smallest, _total),
    "czekanowski": Formula(_sorensen, _quotient),
    "dice": Formula(_dice, _quotient),
    "divergence": Formula(_clark, _twice),
    "earth_movers": Formula(_earth_movers, _total),
    "google": Formula(_google, _larger_quotient),
    "gower": Formula(_absolute, _mean),
    "jeffreys": Formula(_jeffreys, _total),
    "jensen_difference": Formula(_topsoe, _half),
    "jensenshannon_divergence": Formula(_topsoe, _half),
    "kumarjohnson": Formula(_kumarjohnson, _total),
    "matusita": Formula(_chord, _root),
    "minkowski": Formula(_squared, _root),
    "penroseshape": Formula(_differences, _penroseshape),
    "prob_chisq": Formula(_chisq, _twice),
    "ruzicka": Formula(_soergel, _quotient),
    "sorensen": Formula(_sorensen, _quotient),
    "squared_chisq": Formula(_chisq, _total),
    "squared_euclidean": Formula(_squared, _total),
    "squaredchord": Formula(_chord, _total),
    "taneja": Formula(_taneja, _total),
    "tanimoto": Formula(_soergel, _quotient),
    "topsoe": Formula(_topsoe, _total),
    "vicis_symmetric_chisq": Formula(_vicis_chisq, _total),
    "vicis_wave_hedges": Formula(_vicis_wave_hedges, _total),
}
PAPER_METRICS = tuple(_PAPER)
METRICS = tuple(FORMULAS)
# Their distance depends on the order of the columns.
ORDERED_METRICS = ("meehl", "earth_movers")
