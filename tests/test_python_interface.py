"""What editors, type checkers and `help` see of the public names."""

import inspect
import subprocess
import sys
from dataclasses import replace

import polars as pl
import pytest

import curvesift as cs
from curvesift.batch.jobs import Classify
from curvesift.io.write import write_curves

SCRIPT = """
import polars as pl
import curvesift as cs
from curvesift.batch.jobs import Classify
curves = cs.read([pl.DataFrame(), "star.csv"], bands={"R": "r"})
model = cs.train(curves, {7: "RRab"}, class_weights={15: 2})
table: pl.DataFrame = model.classify(cs.simulate.transients(5).curves)
cs.run(Classify(model), "survey/", "classes/")
cs.trian(curves, "labels.csv")  # wrong
cs.train(curves, "labels.csv", modle="boosted")  # wrong
cs.read(7)  # wrong
"""


def test_a_type_checker_finds_only_the_slips_in_a_script(tmp_path, pytestconfig):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    line = [sys.executable, "-m", "mypy", "--follow-imports=silent", script]
    report = subprocess.run(line, capture_output=True, text=True, cwd=pytestconfig.rootpath).stdout
    flagged = [int(line.split(":")[1]) for line in report.splitlines() if ": error:" in line]
    assert flagged == [at for at, line in enumerate(SCRIPT.splitlines(), 1) if line.endswith("# wrong")]


@pytest.mark.parametrize("name", sorted(set(cs.__all__) - {"simulate", "InputError"}))
def test_every_public_name_lists_its_parameters(name):
    kinds = {parameter.kind for parameter in inspect.signature(getattr(cs, name)).parameters.values()}
    assert inspect.Parameter.VAR_KEYWORD not in kinds


def test_train_and_evaluate_take_and_document_the_same_parameters():
    train, evaluate = (inspect.signature(one).parameters for one in (cs.train, cs.evaluate))
    assert {name: one.default for name, one in train.items()} == {
        n: one.default for n, one in evaluate.items()
    }
    assert [name for name in train if name not in cs.train.__doc__] == []


@pytest.mark.parametrize(
    "given",
    [
        {"model": "distance", "metric": "clark"},
        {"model": "distance", "tune": True},
        {"model": "centroid", "copies": 3},
        {"features": "aggregates", "min_period": 0.2},
        {"features": "alerce", "max_period": 20},
    ],
)
def test_an_option_with_no_effect_is_refused_by_its_keyword(stars, given):
    with pytest.raises(cs.InputError, match=f"^{list(given)[-1]}=.* has no effect") as caught:
        cs.train(stars.curves, stars.labels, **given)
    assert "--" not in str(caught.value)


def test_the_command_names_its_option_where_python_names_the_keyword(command, tmp_path):
    (path := tmp_path / "star.csv").write_text(
        "when,mag,mag_err\n" + "".join(f"a{n},15,0.1\n" for n in range(9))
    )
    with pytest.raises(cs.InputError, match=r"columns=\{'time': 'NAME'\}"):
        cs.read(path)
    assert "--column time=NAME" in command("convert", path, "-o", tmp_path / "out.csv")[2]


def test_run_streams_as_the_command_does(stars, star_model, tmp_path):
    write_curves(stars.curves, tmp_path / "stars.csv")
    outcome = cs.run(Classify(star_model), tmp_path / "stars.csv", f"{tmp_path}/parts/", memory="4MB")
    assert outcome.objects == len(stars.curves)
    assert pl.read_parquet(tmp_path / "parts/*.parquet").equals(star_model.classify(tmp_path / "stars.csv"))
    assert cs.run(Classify(star_model), tmp_path / "stars.csv", f"{tmp_path}/parts/", memory="4MB") is None


def test_a_model_says_once_that_its_features_were_revised(stars, star_model, caplog):
    older = replace(star_model, inputs=replace(star_model.inputs, revision=0))
    assert older.classify(stars.curves).equals(older.classify(stars.curves))
    assert caplog.text.count("trained on revision 0 of the alerce features") == 1


def test_a_feature_that_this_version_lacks_is_named(stars, star_model):
    columns = (replace(star_model.inputs.columns[0], name="retired"), *star_model.inputs.columns[1:])
    with pytest.raises(cs.InputError, match="needs the features retired"):
        replace(star_model, inputs=replace(star_model.inputs, columns=columns)).classify(stars.curves)
