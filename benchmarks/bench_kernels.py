"""The three hottest kernels: whether they vectorise, and their share of one core's arithmetic limit."""

import re

import numba
import numpy as np

from benchmarks.harness import Figure, measure
from curvesift._utils.jit import aligned
from curvesift.features.transient import bazin_model
from curvesift.numerics.nufft import LANES, ROW, footprints, spread, transform

CELLS, POINTS, ROUNDS = 1024, 700, 200


@numba.njit(fastmath={"contract"})
def multiply_and_add(values):
    for _ in range(ROUNDS):
        for i in range(len(values)):
            x = total = values[i]
            for _ in range(16):
                total = total * x + x
            values[i] = total


def limit(dtype):
    """Operations a second of a loop of nothing but fused multiply-adds on data in the nearest cache."""
    values = np.zeros(2048, dtype)
    multiply_and_add(values)
    return 32 * ROUNDS * len(values) / measure(lambda: multiply_and_add(values), repeats=200).seconds


@numba.njit
def spread_all(grid, phasors, first, shares):
    for point in range(len(first)):
        spread(grid, phasors, first, shares, point, 1.0)


@numba.njit
def shapes(parameters, points, work):
    for _ in range(ROUNDS):
        bazin_model._fill_block(parameters, bazin_model.JOINT, points, np.int64(0), work)


def widest_register(kernel):
    """Of its packed multiplications. A cached kernel keeps no assembly, so it is compiled again."""
    fresh = numba.jit(**kernel.targetoptions)(kernel.py_func)
    signature = next(iter(kernel.overloads))
    fresh.compile(signature)
    return max(re.findall(r"v(?:mul|fmadd\d+)p[sd].*%([xyz]mm)", fresh.inspect_asm(signature)), default="no")


def run():
    grid, phasors = aligned(CELLS * ROW, np.float32), aligned(ROW, np.float32)
    grid[:], phasors[:] = 0, 0
    first, shares = footprints(np.random.default_rng(0).uniform(0, 2000, POINTS), 0.4 / 2000 * LANES * CELLS)
    parameters, points, work = np.ones(12), np.ones((4, 128)), np.zeros(bazin_model.WORK)
    # Operations are counted from the source: 34 in a butterfly, and about 130 for a point's shape.
    jobs = (
        (transform, lambda: transform(grid), 34 * LANES * CELLS / 4 * 5, np.float32),
        (spread, lambda: spread_all(grid, phasors, first, shares), 2 * ROW * shares.size, np.float32),
        (bazin_model._fill_block, lambda: shapes(parameters, points, work), 130 * 128 * ROUNDS, np.float64),
    )
    for kernel, job, operations, dtype in jobs:
        job()
        rate, most = operations / measure(job, repeats=200).seconds, limit(dtype)
        note = f"{rate / 1e9:.0f} of {most / 1e9:.0f} GFLOP/s; {widest_register(kernel)} vector registers"
        yield Figure(f"`{kernel.__name__}`: share of the multiply-add limit", rate / most, note)
