"""The page of `curvesift classify --report`."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from curvesift._utils.text import count_of, spoken
from curvesift.analysis.inspection.summaries import Histogram
from curvesift.analysis.inspection.survey_summary import EDGES, Highlights, Kept
from curvesift.report import plots
from curvesift.report.blocks import Block, Chart, Page, chart, dense_chart
from curvesift.report.pages.gallery import gallery, object_table
from curvesift.report.pages.shared import count_chart
from curvesift.report.plots._axes import panel


def classify_page(found: Highlights) -> Page:
    confidence = "The probability of each object's class."
    anomaly = "The share of training objects that are less anomalous. It is flat for familiar objects."
    sections: dict[str, Sequence[Block]] = {
        "Classes": [
            class_counts(found),
            _histogram("confidence", confidence, found.confidence, "Probability of the class"),
            _histogram("anomaly", anomaly, found.anomaly, "Anomaly score"),
        ],
        "Periods and positions": _diagrams(found.sample),
        "Each class": _examples(found),
        "Most anomalous": _kept(found, found.anomalous, "anomalous", "The objects least like any class."),
        "Least certain": _kept(found, found.uncertain, "uncertain", "The objects of lowest probability."),
    }
    return Page("Classified objects", highlight_facts(found), sections)


def highlight_facts(found: Highlights) -> dict[str, str]:
    statuses = sorted(found.statuses.items(), key=lambda item: (-item[1], item[0]))
    return {"Objects": f"{found.objects:,}"} | {f"Status: {name}": f"{count:,}" for name, count in statuses}


def class_counts(found: Highlights) -> Chart:
    return count_chart("class_counts", "Objects given each class.", found.classes)


def _histogram(name: str, caption: str, counts: np.ndarray, label: str) -> Chart:
    counted = Histogram(EDGES, counts)
    return chart(name, caption, plots.histogram(counted, label, panel(2.0, 1.5)), counted.table())


def _diagrams(sample: pl.DataFrame) -> list[Block]:
    diagrams = {
        "period_amplitude": (plots.period_amplitude, "period", "amplitude"),
        "sky_map": (plots.sky_map, "ra", "dec"),
    }
    caption = "Objects with the status ok: up to some hundreds of each class, drawn at random."
    return [
        dense_chart(name, caption, draw(sample, panel(5.6, 3.0)), rows)
        for name, (draw, *columns) in diagrams.items()
        if len(rows := sample.select("object_id", "class", *columns).drop_nulls())
    ]


def _examples(found: Highlights) -> list[Block]:
    views = {name: found.views(found.examples[name]) for name in found.classes_shown}
    return [
        gallery(
            f"examples_{at + 1}",
            f"The surest of the {count_of(found.classes[name], 'object')} of {spoken(name)}.",
            own,
            [name] * len(own),
        )
        for at, (name, own) in enumerate(views.items())
        if own
    ]


def _kept(found: Highlights, kept: Sequence[Kept], name: str, caption: str) -> list[Block]:
    if not kept:
        return []
    rows = pl.DataFrame([one.answer for one in kept])
    return object_table(name, caption, rows, found.views(kept), rows["class"].to_list())
