"""What goes wrong around a run: its files change, its disk fills, or another run wants its output."""

import bz2
import errno
import gzip
import os
import zipfile
from types import SimpleNamespace

import polars as pl
import pytest
from pyarrow import fs

import curvesift as cs
from curvesift.batch import spill
from curvesift.batch.budget import Budget, fits_at_once
from curvesift.batch.store import Store
from curvesift.io.files import atomic
from curvesift.io.files.paths import files_of

SMALL = ("--memory", "8MB")


def before_write(monkeypatch, prefix, action):
    """Do something once, just before the run writes its second file of this kind."""
    writing, seen = Store.writing, []

    def watched(store, name):
        if name.startswith(prefix):
            seen.append(name)
            if len(seen) == 2:
                action()
        return writing(store, name)

    monkeypatch.setattr(Store, "writing", watched)


def fill_the_disk():
    raise OSError(errno.ENOSPC, "Error writing bytes to file")


@pytest.mark.parametrize("change", ["replaced", "grown", "removed"])
def test_an_input_that_changes_during_a_run_stops_it(survey, command, tmp_path, monkeypatch, change):
    (rows := tmp_path / "rows.csv").write_bytes(text := survey.rows.read_bytes())
    header, *lines = text.splitlines(keepends=True)
    actions = {
        "replaced": lambda: rows.write_bytes(b"".join([header, *lines[::-1]])),
        "grown": lambda: rows.write_bytes(text + lines[0]),
        "removed": rows.unlink,
    }
    before_write(monkeypatch, "read-", actions[change])
    status, _, said = command("convert", rows, *SMALL, "-o", tmp_path / "out.csv")
    assert status == 2 and "changed while it was read" in said and not (tmp_path / "out.csv").exists()


def test_an_unfinished_folder_is_no_input_until_it_is_finished(survey, command, tmp_path, monkeypatch):
    (tmp_path / "rows.csv").write_bytes(survey.rows.read_bytes())
    line = ("convert", tmp_path, *SMALL, "-o", f"{tmp_path}/out/")
    before_write(monkeypatch, "part-", fill_the_disk)
    status, _, said = command(*line)
    assert status == 1 and said.splitlines()[-1].startswith("error: the disk is full")
    for source in (tmp_path / "out", tmp_path / "out" / "*.parquet", tmp_path):
        with pytest.raises(cs.InputError, match="has not finished"):
            cs.read(source)
    assert command(*line)[0] == 0 and len(cs.read(tmp_path / "out")) == 240


def test_a_folder_that_lacks_only_unreadable_files_is_input(survey, command, tmp_path):
    (broken := tmp_path / "broken.csv").write_bytes(bytes(100))
    assert command("convert", survey.rows, broken, "-o", f"{tmp_path}/out/")[0] == 3
    assert len(cs.read(tmp_path / "out")) == 240


@pytest.mark.parametrize("output", ["out.parquet", "out/"])
def test_a_second_run_on_one_output_stops_and_harms_nothing(survey, command, tmp_path, monkeypatch, output):
    line, second = ("convert", survey.rows, "-o", f"{tmp_path}/{output}", "--memory"), []
    before_write(monkeypatch, "part-", lambda: second.append(command(*line, "9MB")))
    assert command(*line, "8MB")[0] == 0 and len(cs.read(tmp_path / output)) == 240
    assert second[0][0] == 2 and "another run is writing it" in second[0][2]


@pytest.mark.parametrize("name", ["a.csv.gz", "a.csv.bz2", "a.zip"])
def test_a_packed_file_counts_at_its_unpacked_size(tmp_path, name):
    text, path = b"time,mag,err\n" + b"1.5,15,0.1\n" * 100_000, tmp_path / name
    if name.endswith("zip"):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a.csv", text)
    else:
        path.write_bytes((gzip if name.endswith("gz") else bz2).compress(text))
    assert [fits_at_once(files_of([path]), Budget(size)) for size in (10**6, 2 * 10**6)] == [False, True]


def test_an_object_or_an_archive_beyond_the_budget_is_refused(command, tmp_path, monkeypatch):
    monkeypatch.setattr("curvesift.batch.budget._ROWS_ALWAYS_TAKEN", 0)
    monkeypatch.setattr("curvesift.io.files.open._ALWAYS_HELD", 0)
    pl.select(time=pl.int_range(30_000), mag=15.0, err=0.1).write_csv(tmp_path / "a.csv")
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(tmp_path / "a.csv", "a.csv")
    for name, cause in (("a.csv", "object a has about"), ("a.zip", "is read whole")):
        status, _, said = command("convert", tmp_path / name, *SMALL, "-o", tmp_path / "out.parquet")
        assert status == 2 and cause in said and "--memory" in said


def test_a_store_that_cannot_rename_is_refused_before_the_work(survey, command, monkeypatch):
    def move(*paths):
        raise NotImplementedError

    pytest.importorskip("fsspec")
    monkeypatch.setattr(fs.FSSpecHandler, "move", move)
    monkeypatch.setattr(spill, "_spill_block", None)
    status, _, said = command("convert", survey.rows, "-o", "memory://no-rename/out.parquet")
    assert status == 2 and "cannot rename" in said


def test_a_file_too_large_for_s3_to_copy_is_written_again(tmp_path, monkeypatch):
    monkeypatch.setattr(atomic, "_MOST_MOVED_ON_S3", 10)
    needed = ("get_file_info", "open_input_stream", "open_output_stream", "delete_file")
    s3 = SimpleNamespace(type_name="s3", **{name: getattr(fs.LocalFileSystem(), name) for name in needed})
    with atomic.moved_when_whole(s3, f"{tmp_path}/new", f"{tmp_path}/out.csv.gz"):
        (tmp_path / "new").write_bytes(b"more than ten bytes")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"more than ten bytes"]


def test_the_temporary_file_of_a_killed_process_is_removed_later(tmp_path):
    old, new, other = (tmp_path / name for name in (".0123456789ab.m", ".ba9876543210.m", ".0123456789ab.n"))
    for path in (old, new, other):
        path.touch()
        os.utime(path, None if path == new else (0, 0))
    atomic.check_writable(tmp_path / "m")
    assert set(tmp_path.iterdir()) == {new, other}


def test_workers_that_keep_dying_get_one_line(survey, command, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")

    def killed(future):
        raise distributed.KilledWorker("task", SimpleNamespace(address="here"), 3)

    monkeypatch.setattr(distributed.Future, "result", killed)
    with distributed.Client(processes=False, n_workers=0, dashboard_address=None) as client:
        monkeypatch.setattr(distributed, "as_completed", lambda futures, loop: futures)
        status, _, said = command(
            "convert", survey.rows, "--scheduler", client.scheduler.address, "-o", tmp_path / "out.csv"
        )
    assert status == 1 and said.startswith("error: Dask's workers died") and said.count("\n") == 1
