import subprocess
import sys

import numpy as np

from curvesift import compiled
from curvesift.features.sets import SET_NAMES

EXTRACT = """
from numba.core import event
import hashlib, sys
import curvesift as cs
from curvesift import simulate

stars, events = simulate.variable_stars(14, points=60, years=1).curves, simulate.transients(40).curves
with event.install_recorder("numba:compile") as recorder:
    tables = {
        name: cs.extract(stars if name in ("alerce", "variable") else events, name) for name in sys.argv[1:]
    }
print(len(recorder.buffer))
print(hashlib.sha256("".join(tables[name].write_csv() for name in sorted(tables)).encode()).hexdigest())
"""


def test_a_second_process_compiles_nothing_and_gives_the_same_bits_in_any_order():
    first, second = (
        subprocess.check_output([sys.executable, "-c", EXTRACT, *names], text=True).split()
        for names in (SET_NAMES, reversed(SET_NAMES))
    )
    assert second == ["0", first[1]]


def test_the_cache_key_follows_a_helper_in_another_file(tmp_path, monkeypatch):
    monkeypatch.setattr(compiled, "_PACKAGE", tmp_path)
    (tmp_path / "top.py").write_text("from curvesift.middle import f\n")
    (tmp_path / "middle.py").write_text("from curvesift.helper import (\n    g,\n)\n")
    keys = set()
    for version in ("g = 1", "g = 2"):
        (tmp_path / "helper.py").write_text(version)
        keys.add(compiled.source_key.__wrapped__(tmp_path / "top.py"))
    assert len(keys) == 2


def test_a_kernel_runs_where_nothing_can_be_cached(monkeypatch, caplog):
    def refuse(function):
        raise RuntimeError("no locator available")

    monkeypatch.setattr(compiled, "QuickCache", refuse)
    assert compiled.kernel(compiled.aligned.py_func)(3, np.float64).shape == (3,)
    assert "NUMBA_CACHE_DIR" in caplog.text
