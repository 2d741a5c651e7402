"""Exponentials and sines for kernels. numba's own call the C library, which stops a loop vectorising."""

import math

import numpy as np

from curvesift._utils.jit import kernel

TWO_PI = 2 * math.pi
_LN_2 = math.log(2)
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(11, -1, -1))
_SIN_SERIES = tuple((-1) ** term / math.factorial(2 * term + 1) for term in range(6, -1, -1))
_COS_SERIES = tuple((-1) ** term / math.factorial(2 * term) for term in range(7, -1, -1))


@kernel(reorder=True, inline=True)
def polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """The polynomial with these coefficients, highest power first."""
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


@kernel(reorder=True, inline=True)
def exp(x: float) -> float:
    """eˣ to 1 part in 10¹³, with x held within ±700."""
    x = -700.0 if x < -700.0 else x
    x = 700.0 if x > 700.0 else x
    # Adding 2⁵² leaves the biased exponent in the low bits, where a shift can reach it.
    twos = np.rint(x * (1 / _LN_2))
    scale = np.int64(np.float64(twos + (2.0**52 + 1023)).view(np.int64) << 52).view(np.float64)
    return polynomial(_EXP_SERIES, x - twos * _LN_2) * scale


@kernel(reorder=True, inline=True)
def sincos(turns: float) -> tuple[float, float]:
    """The sine and cosine of 2π × `turns`, to 10⁻¹³."""
    quarter = (turns - np.rint(turns)) * (math.pi / 2)
    sine = quarter * polynomial(_SIN_SERIES, quarter * quarter)
    cosine = polynomial(_COS_SERIES, quarter * quarter)
    sine, cosine = 2 * sine * cosine, 1 - 2 * sine * sine
    return 2 * sine * cosine, 1 - 2 * sine * sine
