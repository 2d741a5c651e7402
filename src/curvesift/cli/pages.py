"""A command's report. matplotlib is imported only if one was asked for."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

log = logging.getLogger(__name__)

ReportFolder = Annotated[
    Path | None, Parameter(alias="-o", help="A folder for a page of figures, each also as PDF and CSV.")
]


def page_writer(path: Path | None, command: str) -> Callable[[Any], None]:
    """Refuse a wrong place before the work, and give the function that writes the result's page there."""
    if path is None:
        return lambda result: None
    from curvesift.report.writing import report_path, write_report

    target = report_path(path, command)
    return lambda result: log.info(f"Wrote {write_report(result, target)}.")
