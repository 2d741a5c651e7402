"""Which built-in model a model with few labels can learn from."""

from collections.abc import Sequence

import numpy as np

from curvesift._utils.logs import log
from curvesift.models.kinds.base import Teacher
from curvesift.models.kinds.ensemble import TreesAndNetwork
from curvesift.models.load import load
from curvesift.models.sky import PARTS


def teacher_for(names: Sequence[str]) -> Teacher | None:
    """The network of the built-in model whose features are all among these, if there is one."""
    for model in map(load, PARTS):
        predictor = model.classifier.predictor
        if set(model.inputs.names) <= set(names) and isinstance(predictor, TreesAndNetwork):
            log.info(
                f"The few-shot model builds on the built-in {model.name} model. Its scores are too high if"
                " your objects are among those that trained that one: see its card."
            )
            return Teacher(predictor.network, np.array([names.index(name) for name in model.inputs.names]))
    return None
