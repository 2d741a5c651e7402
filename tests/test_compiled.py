import subprocess
import sys

from curvesift import compiled

COUNT_COMPILATIONS = """
from numba.core import event
import curvesift as cs
from curvesift import simulate

with event.install_recorder("numba:compile") as recorder:
    for name in ("alerce", "variable"):
        cs.extract(simulate.variable_stars(3, points=60, years=1).curves, name)
    for name in ("aggregates", "transient"):
        cs.extract(simulate.transients(3).curves, name)
print(len(recorder.buffer))
"""


def test_a_second_process_compiles_nothing():
    runs = [subprocess.check_output([sys.executable, "-c", COUNT_COMPILATIONS], text=True) for _ in range(2)]
    assert int(runs[1]) == 0


def test_the_cache_key_follows_a_helper_in_another_file(tmp_path, monkeypatch):
    monkeypatch.setattr(compiled, "_PACKAGE", tmp_path)
    (tmp_path / "top.py").write_text("from curvesift.middle import f\n")
    (tmp_path / "middle.py").write_text("from curvesift.helper import (\n    g,\n)\n")
    keys = set()
    for version in ("g = 1", "g = 2"):
        (tmp_path / "helper.py").write_text(version)
        keys.add(compiled.source_key.__wrapped__(tmp_path / "top.py"))
    assert len(keys) == 2
