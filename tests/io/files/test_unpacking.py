import gzip
import io
import zipfile

import pytest

import curvesift as cs

STAR = b"mjd,mag,err\n" + b"1,15,0.1\n" * 200_000


def zipped(data, name):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return packed.getvalue()


@pytest.mark.parametrize("depth", [20, 100_000])
def test_deep_nesting_is_refused(saved, depth):
    with pytest.raises(cs.InputError, match="limit of 12 levels"):
        cs.read(saved('{"a":' * depth + "1" + "}" * depth))


@pytest.mark.parametrize("name", ["star.csv.gz", "star.zip"])
def test_a_file_that_unpacks_too_far_is_refused(saved, monkeypatch, name):
    monkeypatch.setattr("curvesift.io.files.unpacking.FREE_UNPACKED_BYTES", 1000)
    with pytest.raises(cs.InputError, match="200 times its size"):
        cs.read(saved(gzip.compress(STAR) if name.endswith("gz") else zipped(STAR, "a.csv"), name))


def test_archives_in_archives_end_somewhere(saved):
    data = zipped(zipped(zipped(STAR[:30], "a.csv"), "a.zip"), "a.zip")
    assert len(cs.read(saved(data, "a.zip")).time) == 1
    with pytest.raises(cs.InputError, match="limit of 3 levels"):
        cs.read(saved(zipped(data, "a.zip"), "a.zip"))
