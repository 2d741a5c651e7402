"""What a new user meets: loose arguments, and messages that read well."""

import numpy as np
import pandas as pd
import pytest
from polars.testing import assert_frame_equal

import curvesift as cs
from curvesift.batch.messages import summed
from curvesift.cli.main import run
from curvesift.io.writing import write_curves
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
    with pytest.raises(cs.InputError, match="--column time=NAME") as caught:
        cs.read({"when": [1.0], "mag": [1.0]})
    assert caught.value.__notes__ == ["In Python, --column is columns={ROLE: NAME}"]


def test_a_missing_option_is_called_missing(capsys):
    assert run(["evaluate", "stars.csv"]) == 2
    assert "--labels is missing" in capsys.readouterr().err


def test_counts_of_one_are_singular_and_still_add_up():
    assert repr(variable_stars(1).curves).startswith("<LightCurves: 1 object, ")
    assert summed(["Left out 1 point: a.", "No.", "Left out 1,000 points: a.", "Lost 1 row."]) == [
        "Left out 1,001 points: a.",
        "No.",
        "Lost 1 row.",
    ]


def test_an_estimator_names_a_text_column_and_counts_missing_labels():
    table, estimator = pd.DataFrame({"x": [1.0, 2, 3], "town": list("abc")}), cs.DistanceMetricClassifier()
    with pytest.raises(cs.InputError, match="column 'town' holds text"):
        estimator.fit(table, [0, 1, 1])
    with pytest.raises(cs.InputError, match="missing in 1 row"):
        estimator.fit(table[["x"]], np.array(["a", None, "b"]))


@pytest.mark.parametrize(("kind", "doubted"), [("RRab", False), ("NONE", True)])
def test_an_explanation_says_when_its_period_is_not_secure(kind, doubted):
    found = cs.explain("variables", variable_stars(1, classes=[kind]).curves)
    assert ("not secure" in found.doubt) == doubted
