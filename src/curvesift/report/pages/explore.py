"""The page of `curvesift explore`."""

import numpy as np
import polars as pl

from curvesift._utils.text import count_of, spoken
from curvesift.analysis.inspection.explore import NO_LABEL, Exploration, Sampling
from curvesift.analysis.inspection.single_object import View
from curvesift.curves import LightCurves
from curvesift.report import plots
from curvesift.report.blocks import Block, Page, TableBlock, chart
from curvesift.report.pages.gallery import gallery
from curvesift.report.pages.shared import correlation_chart, count_chart
from curvesift.report.plots._axes import panel, panels, rows_height

_MOST_MISSING = 25
_SPLIT_OBJECTS, _MOST_SPLIT_BANDS = 3, 8


def explore_page(found: Exploration) -> Page:
    source, sampling = found.source, found.sampling
    if not isinstance(source, LightCurves) or sampling is None:
        sections = {
            "Classes": _classes(found),
            "Features": _columns(found, "feature"),
            "Features that part the classes": _separating(found),
        }
        return Page("A table of features", exploration_facts(found), sections)
    sections = {
        "Classes": _classes(found),
        "Cleaning": _cleaning(source),
        "Metadata": _columns(found, "metadata column"),
        "Sampling": _sampling(sampling, source),
        "Sample curves": _samples(sampling),
        "Band by band": _by_band(sampling),
    }
    return Page("A first look at the light curves", exploration_facts(found), sections)


def exploration_facts(found: Exploration) -> dict[str, str]:
    if isinstance(found.source, LightCurves):
        facts = curve_facts(found.source)
    else:
        facts = {"Objects": f"{len(found.source):,}", "Features": f"{len(found.missing):,}"}
    return facts | ({"Classes": str(len(set(found.classes) - {NO_LABEL}))} if found.classes else {})


def curve_facts(curves: LightCurves) -> dict[str, str]:
    photometry = curves.photometry
    return {
        "Objects": f"{len(curves):,}",
        "Points": f"{len(curves.time):,}",
        "Bands": ", ".join(curves.bands),
        "Brightness": ("difference " if photometry.difference else "") + photometry.kind,
        "Rows dropped": f"{sum(curves.dropped.values()):,}",
    }


def _classes(found: Exploration) -> list[Block]:
    if not found.classes:
        return []
    unmatched = (
        f" No object was found for {count_of(found.unmatched, 'more label')}." if found.unmatched else ""
    )
    return [count_chart("class_balance", f"Objects in each class.{unmatched}", found.classes)]


def _cleaning(curves: LightCurves) -> list[Block]:
    blocks: list[Block] = ["Reading dropped no rows."]
    if curves.dropped:
        rows = pl.DataFrame({"reason": list(curves.dropped), "rows": list(curves.dropped.values())})
        rows = rows.with_columns(
            percent_of_all=100 * pl.col("rows") / (len(curves.time) + rows["rows"].sum())
        )
        blocks = [TableBlock("dropped", "The rows that reading left out.", rows)]
    if empty := int(np.count_nonzero(curves.sizes == 0)):
        blocks.append(f"No usable point is left in {count_of(empty, 'object')}.")
    return blocks


def _columns(found: Exploration, kind: str) -> list[Block]:
    if not found.missing:
        return []
    worst = sorted(found.missing.items(), key=lambda item: -item[1])
    blocks: list[Block] = [f"No {kind} has a missing value."]
    if worst[0][1]:
        shown = {name: 100 * share for name, share in worst[:_MOST_MISSING]}
        ax = panel(2.4, rows_height(len(shown)))
        plots.bars(shown, "Objects with no value (%)", ax, written="{:.3g}%".format)
        caption = f"Missing values in each {kind}" + (", for the worst." if len(worst) > len(shown) else ".")
        blocks = [chart("missing", caption, ax, pl.DataFrame(worst, ["column", "share"], orient="row"))]
    if found.correlations:
        caption = f"Correlation between the ranks of the {kind}s, over the objects that have both."
        blocks.append(correlation_chart("correlations", caption, found.correlations, "Rank correlation"))
    return blocks


def _separating(found: Exploration) -> list[Block]:
    if not found.separating:
        return []
    height = rows_height(len(found.classes), 0.2)
    axes = panels(len(found.separating), 2.6, height, columns=3, gap=(0.25, 0.55))
    for at, (feature, table) in enumerate(found.separating.items()):
        plots.class_boxes(table, feature.label, axes[at])
        axes[at].tick_params(labelleft=at % 3 == 0)
    numbers = pl.concat(
        t.select(pl.lit(f.name).alias("feature"), pl.all()) for f, t in found.separating.items()
    )
    caption = (
        "The features whose ranks differ most between classes: median, quartiles, and 5th to 95th percentile."
    )
    return [chart("separating_features", caption, axes[0], numbers)]


def _sampling(sampling: Sampling, curves: LightCurves) -> list[Block]:
    histograms = (
        ("points", sampling.points, "Points", "Points of each object, in all its bands."),
        ("duration", sampling.duration, "Duration (days)", "Time from an object's first point to its last."),
        (
            "cadence",
            sampling.cadence,
            "Mean step (days)",
            "Mean time between an object's points, in any band.",
        ),
    )
    bands = plots.band_counts(sampling.bands, panel(2.6, rows_height(len(sampling.bands), 0.25)))
    ecdf = plots.brightness_ecdf(sampling.ecdf, curves, panel(4.2, 2.1))
    return [
        *(
            chart(name, caption, plots.histogram(counted, label, panel(2.4, 1.7)), counted.table())
            for name, counted, label, caption in histograms
        ),
        chart("bands", "Points in each band.", bands, sampling.bands),
        chart(
            "brightness_ecdf", "The cumulative distribution of brightness in each band.", ecdf, sampling.ecdf
        ),
    ]


def _samples(sampling: Sampling) -> list[Block]:
    titles, views = zip(*sampling.samples, strict=True)
    caption = "Objects drawn at random. Those with a convincing period are folded, and shown for two cycles."
    return [gallery("sample_curves", caption, views, [spoken(name) for name in titles])]


def _by_band(sampling: Sampling) -> list[Block]:
    """A column for each of a few objects, and a row for each band."""
    chosen = [view.curve for _, view in sampling.samples]
    chosen = chosen[:: max(len(chosen) // _SPLIT_OBJECTS, 1)][:_SPLIT_OBJECTS]
    bands = np.flatnonzero(sum(curve.counts[0] for curve in chosen))[:_MOST_SPLIT_BANDS]
    if len(bands) < 2:
        return []
    views = [View(curve.keep_points(curve.point_bands() == band)) for band in bands for curve in chosen]
    titles = [f"{curve.bands[band]} band" for band in bands for curve in chosen]
    return [
        gallery(
            "curves_by_band", "A few of those objects, with a row for each band.", views, titles, len(chosen)
        )
    ]
