"""How objects show themselves in a notebook."""

from collections.abc import Callable
from typing import ClassVar


class Displayed:
    """Gives a class a notebook display. The package sets `render`, so that no low layer knows of reports."""

    render: ClassVar[Callable[["Displayed"], str]]

    def _repr_html_(self) -> str:
        return self.render()
