import json
import subprocess
import sys

import polars as pl
import pytest

import curvesift as cs
from curvesift.io.write import write_curves


@pytest.fixture(scope="module")
def files(stars, star_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    write_curves(stars.curves, folder / "curves.parquet")
    write_curves(stars.curves.slice(0, 2), folder / "two.parquet")
    cs.extract(stars.curves, "alerce").write_parquet(folder / "features.parquet")
    stars.labels.write_csv(folder / "labels.csv")
    star_model.save(folder / "model")
    return folder


def test_explain_prints_the_class_and_its_reasons(command, files, stars):
    object_id, label = stars.labels["object_id", "label"].row(0)
    status, out, _ = command("explain", files / "model", files / "curves.parquet", "--object", object_id)
    assert status == 0
    assert out.startswith(f"Object {object_id} is most likely {label}")
    assert f"typical of {label}" in out


def test_explain_writes_a_page_with_the_fold(command, files, stars, tmp_path):
    arguments = ("explain", files / "model", files / "two.parquet", "--object", stars.curves.ids[0])
    assert command(*arguments, "-o", tmp_path / "star.html")[0] == 0
    fold = pl.read_csv(tmp_path / "star_figures" / "folded_curve.csv")
    assert fold["period"][0] == pytest.approx(stars.labels["period"][0], rel=1e-3)


def test_explore_needs_no_labels(command, files, tmp_path):
    status, _, err = command("explore", files / "two.parquet", "-o", tmp_path / "look")
    assert (status, err.splitlines()[-1]) == (0, f"Wrote {tmp_path / 'look' / 'explore.html'}.")


def test_evaluate_writes_a_page_beside_its_json(command, files, tmp_path):
    options = ("--labels", files / "labels.csv", "--model", "centroid", "--json", "-o", tmp_path)
    _, out, _ = command("evaluate", files / "features.parquet", *options)
    scores = pl.read_csv(tmp_path / "evaluate_figures" / "scores.csv")
    assert scores["macro_f1"][0] == pytest.approx(json.loads(out)["centroid"]["macro_f1"])


def test_classify_reports_the_classes_that_it_wrote(command, files, tmp_path):
    options = ("-o", tmp_path / "classes.csv", "--report", tmp_path / "run.html")
    assert command("classify", files / "model", files / "two.parquet", *options)[0] == 0
    counts = pl.read_csv(tmp_path / "run_figures" / "class_counts.csv").filter(pl.col("objects") > 0)
    assert dict(counts.rows()) == dict(pl.read_csv(tmp_path / "classes.csv")["class"].value_counts().rows())
    assert (tmp_path / "run_figures" / "anomalous_curves.pdf").exists()


@pytest.mark.parametrize("name", ["explore", "evaluate", "study"])
def test_a_wrong_place_is_refused_before_the_input_is_read(command, name):
    status, _, err = command(name, "absent.csv", "--labels", "absent.csv", "-o", "page.png")
    assert status == 2
    assert "page.png" in err


def test_a_command_that_draws_nothing_does_not_import_matplotlib(files, stars):
    arguments = ["explain", f"{files}/model", f"{files}/two.parquet", f"--object={stars.curves.ids[0]}"]
    code = f"import sys, curvesift.cli.main as c; exit(c.run({arguments}) or 'matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
