"""Classes that are impossible for a galactic object, or for an extragalactic one."""

import numpy as np

# Fewer members than this say too little about where a class is never found.
_FEWEST_WITNESSES = 10


def _hosts(redshift: np.ndarray) -> np.ndarray:
    """0 for galactic, 1 for extragalactic, 2 for unknown."""
    return np.where(np.isnan(redshift), 2, redshift != 0)


def possible_classes(redshift: np.ndarray, codes: np.ndarray, classes: int) -> np.ndarray:
    """Shape (3, classes): the classes that a galactic, an extragalactic and an unknown host allow."""
    seen = np.zeros((3, classes))
    np.add.at(seen, (_hosts(redshift), codes), 1)
    possible = (seen > 0) | (seen[:2].sum(axis=0) < _FEWEST_WITNESSES)
    # An unknown host, or a kind that training never met, rules nothing out.
    possible[[not seen[0].any(), not seen[1].any(), True]] = True
    return possible


def ruled_out(probabilities: np.ndarray, redshift: np.ndarray, possible: np.ndarray) -> np.ndarray:
    """The probabilities with none left on the classes that each object's host rules out."""
    kept = np.maximum(probabilities, 1e-300) * possible[_hosts(redshift)]
    return kept / kept.sum(axis=1, keepdims=True)
