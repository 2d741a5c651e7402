"""Writing a result's page, with its figures as PDF and their numbers as CSV."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from curvesift._utils.progress import track
from curvesift.analysis.inspection.explain import ObjectExplanation
from curvesift.analysis.inspection.explore import Exploration
from curvesift.analysis.inspection.survey_summary import Highlights
from curvesift.analysis.study.result import Study
from curvesift.analysis.training.evaluate import Evaluation
from curvesift.analysis.training.score import Scoring
from curvesift.errors import InputError
from curvesift.io.files.atomic import atomic_path
from curvesift.io.write import write_table
from curvesift.report.blocks import Chart, Page, fitted_bounds, house_style, saved
from curvesift.report.html import page_html
from curvesift.report.pages.classify import classify_page
from curvesift.report.pages.evaluate import evaluate_page
from curvesift.report.pages.explain import explain_figure, explain_page
from curvesift.report.pages.explore import explore_page
from curvesift.report.pages.study import study_page

Result = Exploration | Evaluation | Study | ObjectExplanation | Highlights
# The command that gives each kind of result, and its page.
_PAGES: dict[type, tuple[str, Callable[[Any], Page]]] = {
    Exploration: ("explore", explore_page),
    Evaluation: ("evaluate", evaluate_page),
    Scoring: ("score", evaluate_page),
    Study: ("study", study_page),
    ObjectExplanation: ("explain", explain_page),
    Highlights: ("classify", classify_page),
}
_PICTURES = (".png", ".pdf", ".svg")


def write_report(result: Result, path: str | os.PathLike[str]) -> Path:
    """Write a self-contained HTML page, and beside it a folder with each figure as PDF and CSV.

    Parameters
    ----------
    result
        What `explore`, `evaluate`, `score`, `study` or `explain` returned, or `Highlights`.
    path
        An `.html` file, or a folder for a page named after the command. An explanation can also be
        one picture: `.png`, `.pdf` or `.svg`.

    Returns
    -------
    pathlib.Path
        The page or picture.
    """
    if type(result) not in _PAGES:
        known = ", ".join(kind.__name__ for kind in _PAGES)
        raise InputError(f"a {type(result).__name__} has no report: give one of {known}")
    command, page_of = _PAGES[type(result)]
    target = report_path(path, command)
    with (
        track("Drawing", None, "pages"),
        atomic_path(target) as temporary,
        house_style(),
        _collector_paused(),
    ):
        if isinstance(result, ObjectExplanation) and target.suffix.lower() in _PICTURES:
            figure = explain_figure(result)
            temporary.write_bytes(saved(figure, target.suffix.lower()[1:], fitted_bounds(figure)))
        else:
            page, folder = page_of(result), _figure_folder(target)
            temporary.write_text(page_html(page, folder.name), encoding="utf-8")
            _write_figures(page, folder)
    return target


def report_path(path: str | os.PathLike[str], command: str) -> Path:
    """Where a command's report goes. Call it before long work, to refuse a wrong place early."""
    target, allowed = Path(path).expanduser(), (".html", *(_PICTURES if command == "explain" else ()))
    suffix = "" if target.is_dir() else target.suffix.lower()
    if suffix not in allowed:
        if target.is_file() or suffix in (*_PICTURES, ".csv", ".parquet", ".json", ".jpg", ".txt"):
            raise InputError(
                f"{path}: a report is a folder, or a file ending in {', '.join(allowed)}: rename it"
            )
        target = target / f"{command}.html"
    nearest = next(folder for folder in target.absolute().parents if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{path}: nothing can be written in {nearest}: choose another place")
    return target


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Figures make so many objects that collecting garbage would take a sixth of the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _figure_folder(page: Path) -> Path:
    return page.with_name(f"{page.stem}_figures")


def _write_figures(page: Page, folder: Path) -> None:
    for block in (block for blocks in page.sections.values() for block in blocks):
        if not isinstance(block, str):
            write_table(block.numbers.fill_nan(None), folder / f"{block.name}.csv")
        if isinstance(block, Chart):
            with atomic_path(folder / f"{block.name}.pdf") as temporary:
                temporary.write_bytes(block.pdf)
