"""Classify astronomical light curves: photometry in; classes, probabilities and reasons out."""

import lazy_loader

from curvesift._utils.html_repr import Displayed

# The public names are listed in `__init__.pyi`. Each loads on first use, so that commands start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__.remove("__version__")


def _notebook_html(shown: Displayed) -> str:
    from curvesift.report.notebook import as_html

    return as_html(shown)


Displayed.render = _notebook_html
