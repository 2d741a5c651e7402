import os
from pathlib import Path

import pytest

import curvesift as cs
from curvesift._utils.numba_hooks import say_compiling
from curvesift.cli.main import run
from curvesift.simulate import variable_stars

DATA = Path(os.environ.get("CURVESIFT_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")

# It is said once a process, and would be among the messages of whichever test came first.
say_compiling()


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which the project does not ship."""
    if not DATA.is_dir():
        pytest.skip("the public data sets are not in CURVESIFT_DATA or ../shared/data")
    return DATA


@pytest.fixture(scope="session")
def stars():
    """A small simulated survey of three classes."""
    return variable_stars(60, seed=5, classes=("RRab", "EW", "LPV"), points=70, years=1)


@pytest.fixture(scope="session")
def star_model(stars):
    return cs.train(stars.curves, stars.labels, features="alerce", model="boosted")


@pytest.fixture
def command(capsys):
    """Run the command line in this process; gives the exit status, standard output and standard error."""

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return call
