"""The models that ship with the package. Each file here is one; `scripts/` has their recipes."""

import os
from pathlib import Path

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.curvesift"))}


def model_path(name: str | os.PathLike[str]) -> str | os.PathLike[str]:
    """The file of the built-in model of this name, or else the path as given.

    Only the bare word names a built-in model, whatever the folder holds; "./variables" is a file.
    """
    return BUILT_IN.get(name, name) if isinstance(name, str) else name
