"""Real processes, killed: the command itself, and a worker of a Dask cluster on this machine."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack

import polars as pl
import pytest
from polars.testing import assert_frame_equal


def started(stack, *arguments):
    process = subprocess.Popen([sys.executable, "-m", *map(str, arguments)])
    stack.callback(process.wait)
    stack.callback(process.kill)
    return process


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def classify(survey, folder):
    return (
        "curvesift",
        "classify",
        survey.model,
        survey.rows,
        *survey.options,
        "--memory",
        "2MB",
        "-o",
        f"{folder}/",
    )


def test_a_killed_run_resumes(survey, command, tmp_path):
    line = classify(survey, tmp_path)
    with ExitStack() as stack:
        started(stack, *line)
        wait_until(lambda: len(list(tmp_path.glob("part-*"))) > 2)
    status, _, said = command(*line[1:])
    assert status == 0 and "chunks are finished already" in said
    assert_frame_equal(pl.read_parquet(tmp_path), survey.expected, check_exact=True)


def test_dask_gives_the_same_result_though_a_worker_is_killed(survey, tmp_path):
    distributed = pytest.importorskip("distributed")
    here, file, output = (
        ("--host", "127.0.0.1", "--no-dashboard"),
        tmp_path / "scheduler.json",
        tmp_path / "out",
    )
    quiet = ("--dashboard-address", "127.0.0.1:0")
    with ExitStack() as stack:
        started(stack, "dask", "scheduler", *here, *quiet, "--port", 0, "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        workers = [
            started(stack, "dask", "worker", address, *here, *quiet, "--nthreads", 1, "--no-nanny")
            for _ in range(2)
        ]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=180)
        run = started(stack, *classify(survey, output), "--scheduler", address)
        wait_until(lambda: len(list(output.glob("part-*"))) > 2 or run.poll() is not None)
        workers[0].kill()
        assert run.wait(180) == 0
    assert_frame_equal(pl.read_parquet(output), survey.expected, check_exact=True)


def test_a_missing_scheduler_file_is_bad_input(survey, command, tmp_path):
    pytest.importorskip("distributed")
    assert command(*classify(survey, tmp_path)[1:], "--scheduler", tmp_path / "none.json")[0] == 2


@pytest.mark.parametrize("module", ["cyclopts", "numpy._core._multiarray_umath", "numba.core.types"])
def test_an_interrupt_during_imports_gets_one_line(survey, module):
    code = f"""
import signal, sys
from curvesift.__main__ import main
sys.addaudithook(lambda event, about: event == "import" and about[0] == {module!r} and signal.raise_signal(2))
main()
"""
    done = subprocess.run(
        [sys.executable, "-c", code, "periods", survey.rows], capture_output=True, text=True
    )
    assert done.returncode == 130 and done.stderr.endswith("Stopped.\n") and "Traceback" not in done.stderr
