"""How objects show themselves in a notebook."""

from importlib import import_module


class Displayed:
    """Gives a class the notebook display that `curvesift.report.notebook` defines for it."""

    def _repr_html_(self) -> str:
        # Looked up only when a notebook asks, so that nothing else pays for matplotlib or depends on report.
        return import_module("curvesift.report.notebook").as_html(self)
