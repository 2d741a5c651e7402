import csv

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import curvesift as cs
from curvesift.io.files.atomic import atomic_path
from curvesift.io.write import write_curves, write_table
from curvesift.simulate import transients


@pytest.mark.parametrize("name", ["curves.csv", "curves.csv.gz", "curves.parquet"])
def test_written_curves_read_back_with_their_meaning(name, tmp_path, assert_same):
    simulated = transients(5, bands=("g", "r"))
    rows = simulated.curves.to_frame().rename({"time": "bjd"})
    metadata = {"id": simulated.curves.ids, "redshift": [0, 0.1, None, 0.3, 0.4], "source": list("abcde")}
    curves = cs.read(rows, metadata=metadata, zero_point=31.4, bands={"g": "X", "X": 4000, "r": "Q"})
    write_curves(curves, tmp_path / name)
    assert_same(cs.read(tmp_path / name), curves)


@settings(max_examples=100, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.text("=+-@#'\",;a1(", min_size=1, max_size=5).map(lambda text: text + "x"))
def test_no_text_becomes_a_formula_and_all_reads_back(tmp_path, text):
    frame = pl.DataFrame({"object_id": [text, "b"], "label": [text, "other"]})
    write_table(frame, tmp_path / "labels.csv")
    with (tmp_path / "labels.csv").open(newline="") as file:
        assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)
    assert cs.read_labels(tmp_path / "labels.csv").equals(frame)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "result.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_path(path) as temporary:
        temporary.write_text("new")
        raise KeyboardInterrupt
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
    with pytest.raises(cs.InputError, match="must end in"):
        write_table(pl.DataFrame({"a": [1]}), tmp_path / "result.xlsx")
