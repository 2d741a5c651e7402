"""Non-linear least squares, for any model that can linearise itself."""

from collections.abc import Callable

import numpy as np

from curvesift._utils.jit import kernel


def minimiser(
    linearise: Callable,
    propose: Callable,
    is_done: Callable,
    first_damping: float,
    growth: tuple[float, float],
    compiled: bool = True,
) -> Callable:
    """The kernel `(p, data, steps)` that improves `p` in place, and returns its cost and state.

    Parameters
    ----------
    linearise
        `(p, data, ceiling)` to the cost, and a state for `propose`. It may give up at `ceiling`.
    propose
        `(p, data, state, damping, trial)` fills `trial` with a damped step, and says whether there is one.
    is_done
        `(cost, new_cost, damping, data)` says whether to stop after this step.
    growth
        The factor on the damping after a failed step, and what is then added.
    compiled
        False for functions that are not kernels.
    """

    def minimise(p: np.ndarray, data: tuple, steps: int) -> tuple:
        (cost, state), damping, trial = linearise(p, data, np.inf), first_damping, p.copy()
        for _ in range(steps):
            new_cost, new_state = np.inf, state
            if propose(p, data, state, damping, trial):
                new_cost, new_state = linearise(trial, data, cost)
            done = is_done(cost, new_cost, damping, data)
            if new_cost < cost:
                cost, state, damping = new_cost, new_state, damping / 4
                for k in range(len(p)):
                    p[k] = trial[k]
            else:
                damping = max(growth[0] * damping + growth[1], 1e-3)
            if done:
                break
        return cost, state

    # The name gives each model a symbol and a cache file of its own.
    minimise.__qualname__ = f"minimise_{linearise.__module__.rpartition('.')[2]}"
    return kernel(minimise) if compiled else minimise
