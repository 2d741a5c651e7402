import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from polars.testing import assert_frame_equal

import curvesift as cs
from curvesift._utils.threads import over_ranges, parallel_map
from curvesift.io.write import write_curves
from curvesift.simulate import transients


@pytest.fixture(autouse=True)
def several_threads(monkeypatch):
    monkeypatch.setenv("CURVESIFT_THREADS", "2")


@pytest.mark.parametrize("total", [0, 1, 7, 1000])
def test_ranges_cover_everything_once(total):
    visits = np.zeros(total)
    over_ranges(lambda start, stop: np.add.at(visits, np.arange(start, stop), 1), total, 3)
    assert (visits == 1).all()


def test_nested_work_does_not_deadlock():
    assert list(parallel_map(lambda n: sum(parallel_map(abs, range(n))), range(6))) == [0, 0, 1, 3, 6, 10]


def test_concurrent_threads_get_the_same_classes(stars, star_model):
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(star_model.classify, [stars.curves] * 4)
    for other in others:
        assert_frame_equal(other, first, check_exact=True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_reads_trains_and_classifies(stars, star_model, tmp_path):
    write_curves(stars.curves, tmp_path / "stars.csv")
    star_model.save(tmp_path / "model")

    def work():
        curves = cs.read(tmp_path / "stars.csv")
        return (
            cs.load(tmp_path / "model").classify(curves)["class"].to_list(),
            cs.train(curves, stars.labels, features="alerce", model="boosted").scores,
            cs.explain(star_model, curves, curves.ids[0]).verdict,
            cs.find_periods(curves)["period"].to_list(),
            cs.extract(curves.slice(0, 5), "variable").shape,
            cs.extract(transients(5).curves, "transient").shape,
        )

    expected, context = work(), multiprocessing.get_context("fork")
    answers = context.Queue()
    context.Process(target=lambda: answers.put(work()), daemon=True).start()
    assert answers.get(timeout=120) == expected
