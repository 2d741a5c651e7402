"""Pages and their parts as HTML. Every text is escaped."""

import base64
import hashlib
import math
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from curvesift._version import __version__
from curvesift.report.blocks import Chart, Page, TableBlock

_MOST_ROWS = 500


def page_html(page: Page, folder: str) -> str:
    """A whole page, whose links to PDF and CSV files lead into `folder`."""
    templates = files("curvesift.report") / "templates"
    style, script = ((templates / name).read_text("utf-8") for name in ("page.css", "tables.js"))
    # The page allows this one script and no request of any kind.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return (
        _templates()
        .get_template("page.html")
        .render(page=page, folder=folder, style=style, script=script, digest=digest, version=__version__)
    )


def fragment_html(page: Page) -> str:
    """A page's facts and blocks for a notebook, with no script, links or style sheet."""
    return _templates().get_template("fragment.html").render(page=page)


def cell_text(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float):
        return f"{value:.3f}" if value == 0 or 0.001 <= abs(value) < 1e5 else f"{value:.2g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _shown(table: TableBlock) -> Any:
    """Ids are names, even when they are numbers."""
    rows = table.numbers.head(_MOST_ROWS)
    return rows.cast({"object_id": str}) if "object_id" in rows.columns else rows


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("curvesift.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": cell_text, "shown": _shown}
    environment.tests |= {
        "chart": lambda block: isinstance(block, Chart),
        "table": lambda block: isinstance(block, TableBlock),
    }
    return environment
