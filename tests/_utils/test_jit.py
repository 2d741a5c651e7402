import subprocess
import sys

import numpy as np
import pytest

from curvesift._utils import jit
from curvesift.features.extract import SET_NAMES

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


@pytest.mark.parametrize(
    "versions",
    [
        ("def used(): return 1", "def used(): return 2"),
        ("used = 1.0", "used = 1.5"),
        ("import numpy; used = numpy.arange(5000)", "import numpy; used = numpy.arange(5000) % 4999"),
    ],
)
def test_the_cache_key_follows_a_name_from_another_file(tmp_path, versions):
    (tmp_path / "top.py").write_text("def top(): return middle()")
    (tmp_path / "middle.py").write_text("def middle(): return [used for _ in range(2)]")
    keys = []
    for at, version in enumerate([*versions, versions[0]]):
        (helper := tmp_path / f"helper{at}.py").write_text(version)
        names = {}
        for path in (helper, tmp_path / "middle.py", tmp_path / "top.py"):
            exec(compile(path.read_text(), path, "exec"), names)
        keys.append(jit.source_key(names["top"]))
    assert keys[0] == keys[2] != keys[1]


def test_a_kernel_runs_where_nothing_can_be_cached(monkeypatch, caplog):
    def refuse(function, key):
        raise RuntimeError("no locator available")

    monkeypatch.setattr(jit, "QuickCache", refuse)
    assert jit.kernel(jit.aligned.py_func)(3, np.float64).shape == (3,)
    assert "NUMBA_CACHE_DIR" in caplog.text


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
def test_a_truncated_cache_file_is_compiled_and_written_again(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(jit, "_CACHE_ROOT", tmp_path)

    def loaded_from_disk():
        compiled = jit.kernel(jit.aligned.py_func)
        assert compiled(3, np.float64).shape == (3,)
        return bool(compiled.stats.cache_hits)

    assert not loaded_from_disk()
    (path,) = tmp_path.rglob(f"*{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert [loaded_from_disk(), loaded_from_disk()] == [False, True]


def test_the_process_that_compiles_ahead_uses_the_signatures_of_a_real_star():
    code = """
import curvesift as cs
from curvesift.features.variable import compile_ahead as ahead
from curvesift.features.period_search.eclipse_fit import _minimise

cs.extract(cs.simulate.variable_stars(3).curves, "variable")
kernels = ahead.family_evidence, _minimise, ahead.lens_features, ahead.aperiodic_features
before = [one.signatures for one in kernels]
ahead.call_late_kernels()
assert all(before) and before == [one.signatures for one in kernels]
"""
    subprocess.run([sys.executable, "-c", code], check=True)
