"""The charts that several pages share."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from curvesift.analysis.inspection.summaries import Correlations
from curvesift.report import plots
from curvesift.report.blocks import Chart, chart
from curvesift.report.plots._axes import literal, panel, rows_height
from curvesift.report.plots.scores import NO_CLASS, confusion_side


def count_chart(name: str, caption: str, counts: Mapping[str, int]) -> Chart:
    ax = plots.bars(counts, "Objects", panel(3.2, rows_height(len(counts))))
    return chart(name, caption, ax, pl.DataFrame({"class": list(counts), "objects": list(counts.values())}))


def correlation_chart(name: str, caption: str, found: Correlations, label: str) -> Chart:
    side = float(np.interp(len(found.names), (2, 14, 28, 36, 50, 110), (1.4, 4.4, 4.4, 5.4, 5.4, 8.2)))
    first, second = np.indices(found.values.shape).reshape(2, -1)
    names = pl.Series(found.names)
    numbers = {"first": names.gather(first), "second": names.gather(second), "r": found.values.ravel()}
    return chart(name, caption, plots.correlations(found, label, panel(side, side)), pl.DataFrame(numbers))


def confusion_chart(name: str, caption: str, title: str, counts: np.ndarray, classes: Sequence[str]) -> Chart:
    side = confusion_side(len(classes))
    ax = plots.confusion_matrix(counts, classes, panel(side, side))
    ax.set_title(literal(title, 60))
    true, called = np.indices(counts.shape).reshape(2, -1)
    names = pl.Series([*classes, NO_CLASS])
    numbers = {
        "true": names.gather(true),
        "predicted": names.gather(called),
        "objects": counts.ravel(),
        "share": counts.ravel() / np.maximum(counts.sum(axis=1), 1)[true],
    }
    return chart(name, caption, ax, pl.DataFrame(numbers))
