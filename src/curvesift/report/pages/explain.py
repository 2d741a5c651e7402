"""The page and the picture of `curvesift explain`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from curvesift._utils.text import spoken
from curvesift.analysis.inspection.explain import ObjectExplanation
from curvesift.analysis.inspection.single_object import Shape, View
from curvesift.curves import LightCurves
from curvesift.models.answers import UNCERTAIN
from curvesift.report import plots
from curvesift.report.blocks import Block, Page, TableBlock, chart, dense_chart
from curvesift.report.plots._axes import literal, panel, place
from curvesift.report.plots.reasons import ROW_HEIGHT
from curvesift.report.plots.style import RED

# In inches: a panel, and the steps from one to the next.
_WIDTH, _HEIGHT, _ACROSS, _DOWN = 3.3, 1.75, 4.1, 2.45
_PICTURE_REASONS, _TABLE_REASONS = 6, 30


class _Panel(NamedTuple):
    name: str
    caption: str
    draw: Callable[[Axes], Axes]
    numbers: pl.DataFrame


def explain_page(found: ObjectExplanation) -> Page:
    charts = [dense_chart(p.name, p.caption, p.draw(panel(4.0, 2.2)), p.numbers) for p in _panels(found)]
    sections: dict[str, Sequence[Block]] = {
        "The object": [*filter(None, [found.doubt]), *charts],
        "The features that decided": _reasons(found),
    }
    return Page(found.verdict, explanation_facts(found), sections)


def explanation_facts(found: ObjectExplanation) -> dict[str, str]:
    inputs = found.model.inputs
    facts = {
        "Model": f"{found.model.kind}, on {inputs.summary} features",
        "Status": found.status,
    }
    if np.isfinite(found.anomaly):
        facts["More anomalous than"] = f"{found.anomaly:.1%} of training objects"
    return facts


def explain_figure(found: ObjectExplanation) -> Figure:
    """The whole explanation as one figure."""
    shown, reasons = _panels(found), found.deciding(_PICTURE_REASONS)
    top = 0.55 + -(-len(shown) // 2) * _DOWN
    figure = Figure((_ACROSS + _WIDTH, top + ROW_HEIGHT * len(reasons)))
    figure.text(-0.07, 1, literal(found.verdict, 95), size="large", weight="bold", va="top")
    figure.text(
        -0.07,
        1 - 0.2 / figure.get_figheight(),
        found.doubt or (found.status == UNCERTAIN) * "Its status is uncertain.",
        color=RED,
        va="top",
    )
    for at, one in enumerate(shown):
        # Class names need more room than numbers do.
        inset = (
            min(0.06 * max(map(len, found.probabilities)), 1.6) - 0.2 if one.name == "probabilities" else 0
        )
        one.draw(place(figure, at % 2 * _ACROSS + inset, 0.5 + at // 2 * _DOWN, _WIDTH - inset, _HEIGHT))
    if reasons:
        _draw_reasons(figure, top, found, len(reasons))
    return figure


def _panels(found: ObjectExplanation) -> list[_Panel]:
    shown = []
    if (curve := found.curve) is not None and (portrait := found.portrait) is not None and len(curve.time):
        fold, shape, spectrum = portrait.fold, portrait.shape, portrait.spectrum
        caption = "The light curve in the model's bands."
        shown.append(
            _Panel("light_curve", caption, lambda ax: plots.light_curve(curve, ax), curve.to_frame())
        )
        if fold:
            doubt = "" if fold.convincing else " That period is not convincing."
            shown.append(
                _Panel(
                    "folded_curve",
                    f"Two cycles at the best period.{doubt}",
                    lambda ax: plots.folded_curve(curve, fold.period, ax, epoch=fold.epoch),
                    View(curve, fold).points(),
                )
            )
        if shape:
            shown.append(
                _Panel(
                    "fitted_shape",
                    "The event, under one shape fitted to all its bands.",
                    lambda ax: plots.fitted_curve(curve, shape, ax),
                    _shape_table(curve, shape),
                )
            )
        if len(spectrum):
            shown.append(
                _Panel(
                    "periodogram",
                    "The periodogram of all bands together. A binary's orbit may be twice the top peak.",
                    lambda ax: plots.periodogram(spectrum, fold.period if fold else None, ax),
                    spectrum,
                )
            )
    if (history := found.history) is not None and len(history) > 1:
        caption = "What the model would have said after each night."
        shown.append(_Panel("history", caption, lambda ax: plots.probability_history(history, ax), history))
    if ranked := found.probabilities:
        numbers = pl.DataFrame({"class": list(ranked), "probability": list(ranked.values())})
        caption = f"The likeliest classes, under the {found.model.prior} prior."
        shown.append(_Panel("probabilities", caption, lambda ax: plots.probabilities(ranked, ax), numbers))
    return shown


def _shape_table(curve: LightCurves, shape: Shape) -> pl.DataFrame:
    bands, times = np.repeat(curve.bands, len(shape.times)), np.tile(shape.times, len(curve.bands))
    return pl.DataFrame({"band": bands, "time": times, curve.photometry.kind: shape.values.ravel()})


def _reasons(found: ObjectExplanation) -> list[Block]:
    if not (reasons := found.deciding()):
        return []
    figure = Figure((_ACROSS + _WIDTH, ROW_HEIGHT * len(reasons)))
    _draw_reasons(figure, 0, found, len(reasons))
    caption = (
        "Each feature against the two leading classes, on its own scale. A typical range holds about two"
        f" thirds of a class. Evidence to the right favours {spoken(reasons[0].winner.name)}."
    )
    words = pl.DataFrame(
        {
            "feature": reason.feature.name,
            "meaning": reason.feature.meaning,
            "value": reason.quantity,
            "which_is": reason.comparison,
            "favours": reason.favours,
            "by": abs(reason.evidence),
        }
        for reason in found.deciding(_TABLE_REASONS)
    )
    in_words = TableBlock(
        "reasons_in_words", f"The same in words. Evidence is in {found.evidence_unit}.", words
    )
    return [chart("reasons", caption, figure, found.table()), in_words]


def _draw_reasons(figure: Figure, top: float, found: ObjectExplanation, count: int) -> None:
    reasons, height = found.deciding(count), ROW_HEIGHT * count
    plots.feature_ranges(reasons, place(figure, 1.9, top, 3.9, height))
    plots.evidence(reasons, found.evidence_unit, place(figure, 6.0, top, _ACROSS + _WIDTH - 6.0, height))
