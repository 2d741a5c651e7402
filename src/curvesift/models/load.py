"""Opening a model by its file or its name."""

import os
from dataclasses import replace

from curvesift.errors import InputError
from curvesift.models import file
from curvesift.models.builtin import model_path
from curvesift.models.kinds.table import KINDS
from curvesift.models.model import Model
from curvesift.models.sky import PARTS, Sky


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model file, or a built-in model by its name: "sky", "variables" or "transients"."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a {type(path).__name__} is no model: give one from curvesift.train, or its file")
    model = file.load(Model, model_path(path), [Sky, *(kind.saved_as for kind in KINDS.values())])
    # The package holds each part once. A copy that is saved holds its own.
    if isinstance(model, Sky) and not model.parts:
        return replace(model, parts=tuple(map(load, PARTS)))
    return model


def as_model(model: Model | str | os.PathLike[str]) -> Model:
    return model if isinstance(model, Model) else load(model)
