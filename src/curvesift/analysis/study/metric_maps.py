"""What a metric calls equally far, as in the paper's figure 1."""

import numpy as np

from curvesift.distance.metrics import Metric, pairwise_distances

CENTRE = (5.0, 5.0)
# The grid stays off the axes, where several metrics divide by zero.
STEPS = np.linspace(0.1, 9.9, 50)


def distance_map(metric: Metric) -> np.ndarray:
    """Distances from `CENTRE`, with y along the rows and x along the columns, both at `STEPS`."""
    points = np.stack(np.meshgrid(STEPS, STEPS), axis=-1).reshape(-1, 2)
    return pairwise_distances(points, [CENTRE], metric).reshape(len(STEPS), len(STEPS))


def distance_maps(metrics: list[str]) -> dict[str, np.ndarray]:
    """The maps of those metrics that have one: from a point on the diagonal, correlation is undefined."""
    maps = {metric: distance_map(metric) for metric in metrics}
    return {
        metric: found for metric, found in maps.items() if np.isfinite(found).all() and np.ptp(found) > 1e-9
    }
