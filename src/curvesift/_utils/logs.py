"""The one logger of the package, so that one filter or handler sees every message."""

import logging

log = logging.getLogger("curvesift")
