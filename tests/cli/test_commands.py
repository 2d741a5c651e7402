import json
import subprocess
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import curvesift as cs
from curvesift.io.write import write_curves


@pytest.fixture
def folder(stars, star_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_curves(stars.curves, "stars.csv")
    stars.labels.write_csv("labels.csv")
    star_model.save("stars.curvesift")
    return tmp_path


def imported_by(*arguments):
    code = "import sys, curvesift.cli.main as m; assert not m.run(sys.argv[1:]); print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code, *arguments], text=True).split())


def test_photometry_to_classes(folder, command, stars):
    assert command("convert", "stars.csv", "-o", "stars.parquet")[0] == 0
    status, out, err = command("train", "stars.parquet", "--labels", "labels.csv", "-o", "new.curvesift")
    assert status == 0
    assert "Using the variable features" in err
    assert "Chose" in err
    assert "precision" in out
    assert command("classify", "new.curvesift", "stars.parquet", "-o", "classes.csv")[:2] == (0, "")
    assert (pl.read_csv("classes.csv")["class"] == stars.labels["label"]).mean() > 0.95


def test_tables_are_those_of_the_library(folder, command, stars):
    command("features", "stars.csv", "--features", "alerce", "-o", "features.parquet")
    assert_frame_equal(pl.read_parquet("features.parquet"), cs.extract(stars.curves, "alerce"))
    command("periods", "stars.csv", "--min-period", 0.2, "-o", "periods.parquet")
    assert_frame_equal(pl.read_parquet("periods.parquet"), cs.find_periods(stars.curves, min_period=0.2))


def test_evaluate_prints_only_json_and_a_feature_table_scores_as_its_curves(folder, command):
    command("features", "stars.csv", "--features", "alerce", "-o", "features.csv")
    options = ("--labels", "labels.csv", "--model", "centroid", "--model", "distance", "--json")
    scores = json.loads(command("evaluate", "features.csv", *options)[1])
    assert list(scores) == ["centroid", "distance"]
    assert list(scores["centroid"]) == ["macro_f1", "weighted_f1", "accuracy", "mean_recall", "log_loss"]
    assert json.loads(command("evaluate", "stars.csv", "--features", "alerce", *options)[1]) == scores


def test_classify_prints_without_an_output(folder, command, stars):
    out = command("classify", "stars.curvesift", "stars.csv")[1]
    assert out.splitlines()[1].split()[:2] == [str(stars.curves.ids[0]), "RRab"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("classify stars.csv stars.csv -o kept.csv", "not a curvesift model"),
        ("classify absent stars.csv -o kept.csv", "absent"),
        ("classify stars.curvesift stars.csv --kaggle -o kept.csv", "PLAsTiCC"),
        ("features stars.csv --features best -o kept.csv", "no feature set"),
        ("features stars.csv --use colour -o kept.csv", "no column 'colour'"),
        ("features stars.csv -o kept.xlsx", "must end in"),
        ("convert stars.csv --band R -o kept.csv", "--band R=r"),
        ("periods stars.csv --min-period 2 --max-period 1 -o kept.csv", "not a range"),
        ("train stars.csv --labels labels.csv --model forest -o kept.csv", "not saved"),
        ("train stars.csv --labels labels.csv --class-weight EW=x -o model", "15=2"),
        ("train stars.csv -o kept.csv", "--labels"),
        ("convert stars.csv --threads 0 -o kept.csv", "1 or more"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_leaves_the_output(folder, command, line, cause):
    (folder / "kept.csv").write_text("precious")
    before = set(folder.iterdir())
    status, out, err = command(*line.split(), "--quiet")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert (folder / "kept.csv").read_text() == "precious"
    assert set(folder.iterdir()) == before


def test_commands_import_only_what_they_use(folder):
    assert not imported_by("--help") & {"numpy", "polars", "numba"}
    classifying = imported_by("classify", "stars.curvesift", "stars.csv", "-o", "classes.csv")
    assert not classifying & {"xgboost", "sklearn", "matplotlib", "astropy", "pandas", "distributed"}


def test_the_demo_classifies_unseen_stars(command, tmp_path):
    status, out, _ = command("demo", "-o", tmp_path)
    assert status == 0
    assert float(out.split("unseen simulated stars: ")[1].split()[0]) > 0.9
    assert cs.load(tmp_path / "demo.curvesift").kind == "distance"
