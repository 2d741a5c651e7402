"""What `LightCurves`, models and results look like in a notebook: a short form of their pages."""

from collections.abc import Sequence
from functools import singledispatch

import polars as pl

from curvesift.analysis.inspection.explain import ObjectExplanation
from curvesift.analysis.inspection.explore import Exploration
from curvesift.analysis.inspection.single_object import View
from curvesift.analysis.inspection.survey_summary import Highlights
from curvesift.analysis.study.result import Study
from curvesift.analysis.training.evaluate import Evaluation
from curvesift.curves import LightCurves
from curvesift.models.model import Model
from curvesift.report.blocks import Block, Page, TableBlock, dense_chart, house_style
from curvesift.report.html import fragment_html
from curvesift.report.pages.classify import class_counts, highlight_facts
from curvesift.report.pages.evaluate import evaluation_facts, model_confusion, score_table
from curvesift.report.pages.explain import explain_figure, explanation_facts
from curvesift.report.pages.explore import curve_facts, explore_page
from curvesift.report.pages.gallery import gallery
from curvesift.report.pages.study import study_facts, study_scores
from curvesift.report.plots.scores import SCORE_NAMES

_CURVES_SHOWN = 3


def as_html(shown: object) -> str:
    with house_style():
        return fragment_html(_page(shown))


@singledispatch
def _page(shown: object) -> Page:
    return Page(repr(shown), {})


def _short(title: str, facts: dict[str, str], blocks: Sequence[Block]) -> Page:
    return Page(title, facts, {"": blocks})


@_page.register
def _curves(curves: LightCurves) -> Page:
    # Unfolded, since a period search would make a first display wait for its kernels to compile.
    views = [View(curves.slice(at, at + 1)) for at in range(min(len(curves), _CURVES_SHOWN))]
    facts = curve_facts(curves) | ({"Metadata": ", ".join(curves.metadata)} if curves.metadata else {})
    first = [gallery("curves", "The first objects.", views, [""] * len(views))] if views else []
    return _short("LightCurves", facts, first)


@_page.register
def _model(model: Model) -> Page:
    inputs = model.inputs
    facts = {
        "Kind": model.kind,
        "Features": model.summary,
        "Bands": ", ".join(inputs.bands or ["any"]),
        "Prior": model.prior,
    }
    scores = {SCORE_NAMES[name]: f"{value:.3f}" for name, value in model.scores.items()}
    sizes = {"class": model.classes, "training_objects": [model.class_sizes.get(c) for c in model.classes]}
    return _short(
        "Model, with its cross-validated scores",
        facts | scores,
        [TableBlock("classes", "", pl.DataFrame(sizes))],
    )


@_page.register
def _evaluation(evaluation: Evaluation) -> Page:
    blocks: list[Block] = [score_table(evaluation), model_confusion(evaluation, evaluation.leader)]
    return _short("Evaluation", evaluation_facts(evaluation), blocks)


@_page.register
def _study(study: Study) -> Page:
    return _short("Study", study_facts(study), [study_scores(study)])


@_page.register
def _explanation(found: ObjectExplanation) -> Page:
    picture = dense_chart("explanation", found.verdict, explain_figure(found), found.table())
    return _short("Explanation", explanation_facts(found), [picture])


@_page.register
def _highlights(found: Highlights) -> Page:
    return _short("Highlights", highlight_facts(found), [class_counts(found)])


_page.register(Exploration, explore_page)
