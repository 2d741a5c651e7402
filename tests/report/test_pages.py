"""The pages, as files and in a real browser. They share one module, as they take seconds to draw."""

import base64
import csv
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

import curvesift as cs

COMMANDS = ("explore", "evaluate", "study", "explain", "classify")
FIGURES = {
    "explore": "class_balance correlations points duration cadence bands"
    " brightness_ecdf sample_curves curves_by_band",
    "evaluate": "fold_scores confusion_centroid class_scores calibration importance_centroid mistakes_curves",
    "study": "metric_contours feature_pairs class_tree pair_distances selection importance_by_metric"
    " importance_forest_depth_3 common_features confusion_canberra confidences robustness_by_metric",
    "explain": "light_curve fitted_shape probabilities reasons",
    "classify": "class_counts anomalous_curves uncertain_curves",
}
QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
)


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH to open the pages with")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*QUIET.split(), "--disable-sync"])


def drawn_texts(page):
    pictures = re.findall(r"data:image/svg\+xml;base64,([^\"]+)", page.read_text("utf-8"))
    return {text for one in pictures for text in ElementTree.fromstring(base64.b64decode(one)).itertext()}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_figure_is_also_a_pdf_and_a_csv(pages, name):
    links = set(re.findall(r'href="(\w+_figures/[^"]+)"', pages[name].read_text("utf-8")))
    folder = pages[name].with_name(f"{name}_figures")
    assert links == {f"{folder.name}/{file.name}" for file in folder.iterdir()}
    for figure in FIGURES[name].split():
        assert (folder / f"{figure}.pdf").read_bytes().startswith(b"%PDF")
        assert len(pl.read_csv(folder / f"{figure}.csv", infer_schema=False))


def test_the_confusion_csv_holds_the_results_counts(pages, results):
    table = pl.read_csv(pages["evaluate"].with_name("evaluate_figures") / "confusion_centroid.csv")
    confusion = results["evaluate"].results["centroid"].scores.confusion
    np.testing.assert_array_equal(table["objects"].to_numpy().reshape(confusion.shape), confusion)
    np.testing.assert_allclose(table["share"].to_numpy().reshape(confusion.shape).sum(axis=1), 1)


def test_no_csv_cell_is_a_formula(pages):
    files = pages["study"].parent.glob("*/*.csv")
    cells = {
        cell for file in files for row in csv.reader(file.read_text("utf-8").splitlines()) for cell in row
    }
    assert "'=1+1 & 'co'" in cells
    assert not any(cell.startswith("=") for cell in cells)


@pytest.mark.parametrize("name", ["explore", "evaluate", "study", "classify"])
def test_figures_draw_labels_as_they_stand(pages, awkward, name):
    assert set(awkward[1]["label"]) <= drawn_texts(pages[name])


@pytest.mark.parametrize("name", COMMANDS)
def test_a_page_opens_offline_with_no_error_and_no_markup_from_the_data(browser, pages, name):
    tab, problems, requests = browser.new_page(), [], []
    tab.on("console", lambda message: problems.append(message.text))
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(pages[name].as_uri())
    assert problems == []
    assert [url for url in requests if not url.startswith("data:")] == [pages[name].as_uri()]
    assert tab.evaluate(
        "document.images.length > 2 && [...document.images].every(one => one.naturalWidth > 0)"
    )
    assert tab.locator("b, i, u, s, em").count() == 0


def test_the_table_sorts_and_filters_and_keeps_each_curve_with_its_row(browser, pages, results):
    answers = [one.answer for one in results["classify"].anomalous]
    tab = browser.new_page()
    tab.goto(pages["classify"].as_uri())
    table = tab.locator("#anomalous")
    ids = table.locator("tbody tr:visible td:first-child")
    assert ids.all_inner_texts() == [answer["object_id"] for answer in answers]

    for direction in (1, -1):
        table.get_by_role("button", name=re.compile("^probability")).click()
        ordered = sorted(answers, key=lambda answer, sign=direction: sign * answer["probability"])
        assert ids.all_inner_texts() == [answer["object_id"] for answer in ordered]
    assert table.locator("tbody img").first.get_attribute("alt").endswith(ordered[0]["object_id"])

    table.get_by_role("searchbox").fill("<B>ia")
    matching = [one["object_id"] for one in ordered if "<b>Ia</b>" in (one["class"], one["runner_up"])]
    assert 0 < len(matching) < len(answers)
    assert ids.all_inner_texts() == matching
    assert table.locator("output").inner_text() == f"{len(matching)} of {len(answers)} rows"


def test_notebook_displays_show_the_data_as_text(results, awkward):
    shown = [awkward[0], results["explain"].model, *(results[name] for name in COMMANDS[1:])]
    displays = [one._repr_html_() for one in shown]
    assert all("<img" in html or "<table" in html for html in displays)
    assert not any(re.search("<(b|i|u|s|em|script)>", html) for html in displays)
    assert "&lt;u&gt;$_$" in displays[0]
    assert "&lt;b&gt;Ia&lt;/b&gt;" in displays[1]


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_an_explanation_can_be_one_picture(results, tmp_path, suffix, start):
    picture = cs.write_report(results["explain"], tmp_path / f"one.{suffix}")
    assert list(tmp_path.iterdir()) == [picture]
    assert picture.read_bytes().startswith(start)


def test_a_wrong_place_or_result_is_refused_and_nothing_is_touched(results, tmp_path):
    (tmp_path / "notes").write_text("mine")
    for place in ("notes", "notes/inside", "scores.png"):
        with pytest.raises(cs.InputError, match=place):
            cs.write_report(results["evaluate"], tmp_path / place)
    with pytest.raises(cs.InputError, match="has no report"):
        cs.write_report(pl.DataFrame(), tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("points", [0, 1])
def test_objects_with_next_to_no_points_still_get_pages(results, awkward, tmp_path, points):
    curve, model = awkward[0].slice(0, 1), results["explain"].model
    curve = curve.keep_points(np.arange(len(curve.time)) < points)
    for result in (
        *([cs.explore(curve)] if points else []),
        cs.explain(model, curve),
        cs.Highlights.of(model.classify(curve), curve),
    ):
        assert "</html>" in cs.write_report(result, tmp_path).read_text("utf-8")
