"""What a new user meets: loose arguments, and messages that read well."""

from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.datasets import load_wine

import curvesift as cs
from curvesift.batch.warnings import log_summed
from curvesift.cli.main import run
from curvesift.io.write import write_curves, write_table
from curvesift.simulate import transients, variable_stars


def test_every_entry_takes_a_path_or_curves_that_are_read_already(tmp_path):
    curves = variable_stars(2, points=40, years=1).curves
    write_curves(curves, path := tmp_path / "stars.parquet")
    assert cs.read(curves) is curves
    assert cs.read(curves, metadata={"id": curves.ids, "z": [0.1, 0.2]}).metadata["redshift"][1] == 0.2
    assert_frame_equal(cs.extract(path), cs.extract(curves))
    assert_frame_equal(cs.find_periods(path), cs.find_periods(curves))
    with pytest.raises(cs.InputError, match="read already"):
        cs.read(curves, zero_point=25)


def test_one_metadata_column_need_not_be_in_a_list():
    curves = cs.read(transients(2).curves, metadata={"id": [1, 2], "offset": [3.0, 4.0]})
    assert cs.extract(curves, "aggregates", use="offset")["offset"].to_list() == [3, 4]


def test_an_error_names_the_keyword_beside_the_option():
    with pytest.raises(cs.InputError, match=r"columns=\{'time': 'NAME'\}"):
        cs.read({"when": [1.0], "mag": [1.0]})


def test_a_missing_option_is_called_missing(capsys):
    assert run(["evaluate", "stars.csv"]) == 2
    assert "--labels is missing" in capsys.readouterr().err


def test_counts_of_one_are_singular_and_still_add_up(caplog):
    assert repr(variable_stars(1).curves).startswith("<LightCurves: 1 object, ")
    one, many = (("Left out ", count, "point", ": a.") for count in (1, 1000))
    log_summed([one, ("No.", 0, "", ""), many, ("Lost ", 1, "row", ".")])
    assert caplog.messages == [
        "Left out 1,001 points: a.",
        "No.",
        "Lost 1 row.",
    ]


def test_an_estimator_names_a_text_column_and_counts_missing_labels():
    table, estimator = pd.DataFrame({"x": [1.0, 2, 3], "town": list("abc")}), cs.DistanceMetricClassifier()
    with pytest.raises(cs.InputError, match="column 'town' is not numbers"):
        estimator.fit(table, [0, 1, 1])
    with pytest.raises(cs.InputError, match="missing in 1 row"):
        estimator.fit(table[["x"]], np.array(["a", None, "b"]))


@pytest.mark.parametrize(("kind", "doubted"), [("LPV", True), ("RRab", False)])
def test_an_explanation_says_when_its_period_is_not_secure(kind, doubted):
    found = cs.explain("variables", variable_stars(1, classes=[kind], years=1).curves)
    assert ("not secure" in found.doubt) == doubted


@pytest.fixture
def folder(tmp_path, monkeypatch, stars):
    """The working folder and home, with photometry in `in/`, labels and metadata."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for number in range(2):
        write_table(stars.curves.slice(number, number + 1).to_frame(), f"in/{number}.csv")
    write_table(stars.labels, "labels.csv")
    return tmp_path


@pytest.mark.parametrize(
    ("line", "victim"),
    [
        ("train in --labels labels.csv -o labels.csv", "labels.csv"),
        ("train in --labels labels.csv -o in/0.csv", "in/0.csv"),
        ("classify variables in --metadata labels.csv -o ./labels.csv", "labels.csv"),
        ("classify variables in -o in/../in/0.csv", "in/0.csv"),
        ("convert in -o in/0.csv", "in/0.csv"),
        ("periods in/0.csv in/1.csv -o in/1.csv", "in/1.csv"),
        ("fetch ztf labels.csv -o labels.csv", "labels.csv"),
        ("demo -o .", "labels.csv"),
    ],
)
def test_no_command_writes_over_the_user_s_own_file(folder, command, line, victim):
    before = (folder / victim).read_bytes()
    status, _, message = command(*line.split())
    assert (status, (folder / victim).read_bytes()) == (2, before)
    assert "somewhere else" in message or "another folder" in message


@pytest.mark.parametrize("line", ["convert in", "periods in", "classify variables in"])
def test_an_earlier_result_among_the_input_is_replaced(folder, command, line):
    results = [
        (command(*line.split(), "-o", "in/out.csv")[0], (folder / "in/out.csv").read_text()) for _ in "ab"
    ]
    assert results[0] == results[1] and results[0][0] == 0


def test_a_tilde_is_the_home_folder(folder):
    cs.load("variables").save("~/model")
    cs.write_report(
        cs.explain(cs.load("~/model"), cs.read("~/in/0.csv", metadata="~/labels.csv")), "~/why.png"
    )
    assert len(cs.read("~/in/*.csv")) == len(cs.read("~/in")) == 2
    assert {path.name for path in folder.iterdir()} == {"in", "labels.csv", "model", "why.png"}


@pytest.mark.parametrize("output", ["labels.csv/", "~/labels.csv/"])
def test_a_file_named_as_a_folder_is_refused(folder, command, output):
    status, _, message = command("classify", "variables", "in", "-o", output)
    assert status == 2 and "it is a file" in message


@pytest.fixture
def wine():
    table = load_wine(as_frame=True).frame.sample(frac=1, random_state=0)
    return table.assign(id=np.arange(len(table)))


def test_a_series_of_labels_is_never_matched_by_row_numbers(wine):
    table, labels = wine.drop(columns="target"), wine["target"]
    assert (
        cs.evaluate(table, labels, model="centroid").summary()
        == cs.evaluate(wine, wine, model="centroid").summary()
    )
    with pytest.raises(cs.InputError, match="row numbers"):
        cs.evaluate(pl.from_pandas(table), labels)


def test_a_named_index_of_consecutive_numbers_gives_the_ids(wine):
    table = wine.drop(columns="id").set_axis(pd.RangeIndex(1, len(wine) + 1, name="id"))
    assert cs.read_labels(table)["object_id"].to_list() == list(range(1, len(wine) + 1))


def test_a_stray_cell_does_not_cost_a_feature(wine):
    table = wine.astype({"proline": str})
    table.loc[3, "proline"] = "<300"
    with pytest.raises(cs.InputError, match="'proline' holds '<300'"):
        cs.evaluate(table, wine)


def test_a_table_with_a_time_and_a_magnitude_need_not_be_photometry(wine):
    table = wine.rename(columns={"hue": "time", "ash": "magnitude"})
    assert "magnitude" in cs.evaluate(table, wine, model="centroid").data.inputs.names


@pytest.mark.parametrize(("labels", "kept"), [("a?-b", "ab"), ("+-?+", "+-+")])
def test_a_question_mark_or_a_lone_dash_is_no_label(labels, kept):
    assert "".join(cs.read_labels(dict(enumerate(labels)))["label"]) == kept


def test_what_is_no_model_or_no_table_is_called_so(folder, wine):
    with pytest.raises(cs.InputError, match="a DataFrame is no model"):
        cs.explain(wine, "variables")
    cs.load("variables").save("mine")
    with pytest.raises(cs.InputError, match="it is a model"):
        cs.read("mine")
    with pytest.raises(cs.InputError, match="'day' is not numbers"):
        cs.DistanceMetricClassifier().fit(wine.assign(day=pd.Timestamp("2020-01-01")), wine["target"])


def test_an_explanation_names_the_limit_that_a_star_breaks():
    model, star = cs.load("variables"), variable_stars(1, classes=["RRab"]).curves
    limits = {"log_wave_period": np.tile([5.0, 6.0], (len(model.classes), 1))}
    assert "impossible for RRab" in cs.explain(replace(model, limits=limits), star).doubt
