"""Fitting the network, with Adam."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from curvesift._utils.jit import kernel
from curvesift.distance._core.calibration import fit_sharpness, softmax
from curvesift.distance._core.ranks import rank_knots
from curvesift.distance._core.sample import stratified_folds
from curvesift.models.kinds.network import Network

_WIDTHS, _KNOTS = (256, 128), 48
_EPOCHS, _FEWEST_STEPS, _BATCH = 24, 300, 256
_RATE, _DECAY, _WARM_UP = 0.004, 0.15, 0.05
# The share of units that are dropped, and the noise on each input.
_DROPOUT, _NOISE = 0.15, 0.15
_HELD_ONE_IN = 12


def fit_network(X: np.ndarray, codes: np.ndarray, weights: np.ndarray, parents: np.ndarray) -> Network:
    """Fit to most of these rows, and calibrate on the rest. Rows with the same parent stay together."""
    held = stratified_folds(codes, _HELD_ONE_IN, parents) == 0
    held &= np.isin(codes, codes[~held])
    some = np.s_[:: 1 + len(X) // 20_000]
    net = Network(rank_knots(X[some], weights[some], _KNOTS), np.flatnonzero(np.isnan(X).any(axis=0)), (), ())
    inputs, prior = net.inputs(X), np.log(np.bincount(codes, weights))
    matrices, biases = _descend(inputs[~held], codes[~held], weights[~held], prior)
    if held.any():
        evidence = replace(net, weights=matrices, biases=biases).layers(inputs[held])[-1] - prior
        sharpness = fit_sharpness(-evidence, codes[held], weights[held], prior)[0]
        matrices[-1][:] *= sharpness
        biases[-1][:] = prior + sharpness * (biases[-1] - prior)
    return replace(net, weights=matrices, biases=biases)


def _descend(
    inputs: np.ndarray, codes: np.ndarray, weights: np.ndarray, prior: np.ndarray
) -> tuple[tuple[np.ndarray, ...], tuple[np.ndarray, ...]]:
    random, sizes = np.random.default_rng(0), (inputs.shape[1], *_WIDTHS, len(prior))
    # The last row of each layer is its bias.
    layers = [
        random.normal(0, wide**-0.5, (wide + 1, out)).astype(np.float32) for wide, out in pairwise(sizes)
    ]
    layers[-1][-1] = prior - prior.mean()
    moments = [np.zeros((2, layer.size), np.float32) for layer in layers]
    steps, weights = max(_EPOCHS * len(inputs) // _BATCH, _FEWEST_STEPS), weights / weights.mean() / _BATCH
    # Drawing these anew for each step would take longer than the step.
    noise = _NOISE * random.standard_normal((16 * _BATCH, sizes[0]), np.float32)
    kept = (random.random((16 * _BATCH, max(_WIDTHS))) > _DROPOUT) / np.float32(1 - _DROPOUT)
    order = np.concatenate(
        [random.permutation(len(inputs)) for _ in range(steps * _BATCH // len(inputs) + 1)]
    )
    for step in range(steps):
        rows, starts = (
            order[step * _BATCH : (step + 1) * _BATCH],
            random.integers(15 * _BATCH, size=len(layers)),
        )
        outputs, gates = [inputs[rows] + noise[starts[-1] :][:_BATCH]], []
        for layer, start in zip(layers[:-1], starts, strict=False):
            sums = outputs[-1] @ layer[:-1] + layer[-1]
            gates.append(kept[start : start + _BATCH, : sums.shape[1]] * (sums > 0))
            outputs.append(sums * gates[-1])
        slope = softmax(outputs[-1] @ layers[-1][:-1] + layers[-1][-1])
        slope[np.arange(_BATCH), codes[rows]] -= 1
        slope *= weights[rows, None]
        done = (step + 1) / steps
        rate = _RATE * min(done / _WARM_UP, 1) * (1 + np.cos(np.pi * done)) / 2
        for at in reversed(range(len(layers))):
            gradient = np.vstack([outputs[at].T @ slope, slope.sum(axis=0)])
            if at:
                slope = slope @ layers[at][:-1].T * gates[at - 1]
            _adam(layers[at].ravel(), gradient.ravel(), moments[at], rate, step + 1)
    return tuple(layer[:-1].copy() for layer in layers), tuple(layer[-1].copy() for layer in layers)


@kernel
def _adam(values: np.ndarray, gradient: np.ndarray, moments: np.ndarray, rate: float, step: int) -> None:
    """A step of Adam, with weight decay apart from it (Loshchilov and Hutter 2019)."""
    size, shrunk = np.float32(rate * np.sqrt(1 - 0.99**step) / (1 - 0.9**step)), np.float32(1 - rate * _DECAY)
    mean, square, tiny = moments[0], moments[1], np.float32(1e-12)
    for i in range(len(values)):
        # The tiny terms keep a dead unit's numbers from becoming denormal, and slow.
        mean[i] += np.float32(0.1) * (gradient[i] + tiny - mean[i])
        square[i] += np.float32(0.01) * (gradient[i] * gradient[i] + tiny - square[i])
        values[i] = shrunk * values[i] - size * mean[i] / np.sqrt(square[i])
