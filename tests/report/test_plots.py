from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure

import curvesift as cs
from curvesift.analysis.inspection.explain import Reason, Side
from curvesift.analysis.inspection.single_object import View
from curvesift.bands import WAVELENGTHS
from curvesift.features.base import Feature
from curvesift.report import plots
from curvesift.report.blocks import dense_chart, house_style
from curvesift.report.pages.gallery import _cell
from curvesift.report.plots._axes import literal, panel
from curvesift.report.plots.scores import confusion_side
from curvesift.report.plots.style import band_styles
from curvesift.simulate import transients


def marks(ax):
    return [line for line in ax.lines if line.get_marker() != "None"]


def test_magnitudes_increase_downward_and_fluxes_upward(stars):
    star = stars.curves.slice(0, 1)
    magnitudes, fluxes = Figure().subplots(2)
    assert plots.light_curve(star, magnitudes) is magnitudes
    assert plots.light_curve(star, magnitudes).yaxis_inverted()
    assert not plots.light_curve(star.as_fluxes(), fluxes).yaxis_inverted()
    assert (magnitudes.get_xlabel(), fluxes.get_ylabel()) == ("MJD (days)", "Flux (ZP 27.5)")


def test_each_point_has_its_error_bar(stars, ax):
    star = stars.curves.slice(0, 1)
    plots.light_curve(star, ax)
    ends = np.concatenate([line.get_ydata() for line in ax.lines if line not in marks(ax)]).reshape(-1, 3)
    np.testing.assert_allclose(ends[:, :2].T, [star.value - star.error, star.value + star.error])


def test_a_fold_shows_two_cycles_from_the_epoch(stars, ax):
    star = stars.curves.slice(0, 1)
    plots.folded_curve(star, 0.7, ax, epoch=star.time[3])
    phases = (star.time - star.time[3]) / 0.7 % 1
    drawn = np.concatenate([line.get_xdata() for line in marks(ax)])
    np.testing.assert_allclose(np.sort(drawn), np.sort(np.r_[phases, phases + 1]))
    assert ax.get_xlim() == (0, 2)


def test_detections_are_filled_and_the_rest_open(ax):
    event = transients(1).curves
    plots.light_curve(event, ax)
    filled = sum(len(line.get_xdata()) for line in marks(ax) if line.get_markerfacecolor() != "none")
    assert 0 < filled == event.detected.sum() < len(event.time)


def test_one_wild_error_bar_does_not_flatten_the_curve(stars, ax):
    star = stars.curves.slice(0, 1)
    wild = replace(star, value=np.r_[40, star.value[1:]], error=np.r_[30, star.error[1:]])
    faint, bright = plots.light_curve(wild, ax).get_ylim()
    assert bright < star.value[1:].min() < star.value[1:].max() < faint < star.value.max() + 1


def test_a_thinned_curve_says_so(stars, ax):
    plots.light_curve(stars.curves.slice(0, 1), ax, most_points=20)
    assert sum(len(line.get_xdata()) for line in marks(ax)) <= 22
    assert ax.texts[0].get_text().startswith("1 point in")


def test_many_objects_or_a_bad_period_are_refused(stars, ax):
    with pytest.raises(cs.InputError, match="choose one"):
        plots.light_curve(stars.curves, ax)
    with pytest.raises(cs.InputError, match="positive period"):
        plots.folded_curve(stars.curves.slice(0, 1), np.nan, ax)


def test_a_band_keeps_its_colour_in_any_company():
    assert band_styles(["r"]) == band_styles(list("ugrizy"))[2:3]
    for together in ("ugrizy", "UBVRI", "gV", "gr12", ["BP", "G", "RP"], ["B_E", "R_E"]):
        assert len({colour for colour, _ in band_styles(list(together))}) == len(together)
    assert len(band_styles(list(WAVELENGTHS))) == len(WAVELENGTHS)


@pytest.mark.parametrize("classes", [2, 12, 13, 26])
def test_no_two_texts_of_a_confusion_matrix_overlap(classes):
    counts = np.diag(np.full(classes, 12_345)) + np.diag(np.full(classes - 1, 2_345), 1)
    with house_style():
        side = confusion_side(classes)
        ax = plots.confusion_matrix(
            counts, [f"A long class name {at}" for at in range(classes)], panel(side, side)
        )
        boxes = [text.get_window_extent() for text in (*ax.texts, *ax.get_yticklabels())]
    assert ax.texts[0].get_text() == "84%\n12345"
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_a_range_of_angles_through_zero_is_drawn_whole_around_the_value(ax):
    reason = Reason(Feature("phi", "rad", "", True), 0.1, 1, Side("A", 6.0, 0.4, 0), Side("B", 1, 2, 0))
    winner, runner_up, value = (line.get_xdata() for line in plots.feature_ranges([reason], ax).lines[:3])
    assert winner[0] < value[0] < winner[1] < runner_up[0] < runner_up[1]


@pytest.mark.parametrize("text", [r"$\frac{$", r"\$a$", "$$", "a\x00b\n", "$" * 100])
def test_any_text_can_be_drawn(ax, text):
    assert ax.set_title(literal(text)).get_window_extent().width > 0


def test_long_names_are_not_cut_off():
    with house_style():
        ax = plots.bars({"Periodically variable supergiants": 123_456, "B": 1}, "Objects", panel(2, 1))
        pixels = np.array(dense_chart("bars", "", ax, pl.DataFrame()).picture.content)
    assert pixels[[0, -1]].min() == pixels[:, [0, -1]].min() == 255


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "values", [1e6 + np.arange(99.0), np.geomspace(1, 1e6, 99), np.sinh(np.linspace(-9, 9, 99))]
)
def test_the_flux_ecdf_has_distinct_ticks_at_any_spread(ax, values):
    table = pl.DataFrame({"band": "g", "value": values, "share": np.linspace(0.01, 1, 99)})
    labels = [
        label.get_text() for label in plots.brightness_ecdf(table, transients(1).curves, ax).get_xticklabels()
    ]
    assert len(set(labels)) == len(labels) > 3


def test_a_small_panel_names_its_power_of_ten_in_the_label(ax):
    event = transients(1).curves
    _cell(ax, View(replace(event, value=np.full(len(event.time), 3e-15), error=1e-17 + 0 * event.error)), "")
    assert ax.get_ylabel() == "Flux / 10⁻¹⁵"
    assert "3" in [label.get_text() for label in ax.get_yticklabels()]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("least", [1e-300, 1e-50])
def test_features_that_span_hundreds_of_decades_are_drawn(least):
    values, (left, right) = np.geomspace(least, 1e300, 5), Figure().subplots(2)
    percentiles = pl.DataFrame([("A", *values)], ["class", "p5", "p25", "p50", "p75", "p95"], orient="row")
    plots.class_boxes(percentiles, "x", left)
    plots.feature_by_class(values, np.array(list("AABBB")), "x", right).figure.draw_without_rendering()
    assert np.isfinite([left.get_xlim(), right.get_xlim()]).all()
