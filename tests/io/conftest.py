import numpy as np
import pytest

from curvesift.errors import ON_COMMAND_LINE


@pytest.fixture(autouse=True)
def worded_for_the_command():
    token = ON_COMMAND_LINE.set(True)
    yield
    ON_COMMAND_LINE.reset(token)


@pytest.fixture(scope="session")
def assert_same():
    def check(one, other):
        assert one.ids.equals(other.ids, check_dtypes=True)
        assert (one.bands, one.photometry) == (other.bands, other.photometry)
        for name in ("wavelengths", "offsets", "time", "value", "error", "detected"):
            np.testing.assert_array_equal(getattr(one, name), getattr(other, name))
        for name in ("offsets", "time", "value"):
            np.testing.assert_array_equal(getattr(one.limits, name, ()), getattr(other.limits, name, ()))
        assert {k: v.to_list() for k, v in one.metadata.items()} == {
            k: v.to_list() for k, v in other.metadata.items()
        }

    return check


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def save(content, name="star.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
