import errno
import gzip

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import curvesift as cs
from curvesift.batch import jobs
from curvesift.batch.run import run
from curvesift.batch.store import Store
from curvesift.batch.warnings import log_summed

SMALL = ("--memory", "8MB")


def assert_identical(path, expected):
    found = pl.read_csv(path, schema=expected.schema) if ".csv" in path.name else pl.read_parquet(path)
    assert_frame_equal(found, expected, check_exact=True)


@pytest.fixture
def nights(survey, tmp_path):
    """The same rows, shuffled over files of three kinds."""
    (folder := tmp_path / "nights").mkdir()
    rows = pl.read_csv(survey.rows).sample(fraction=1, shuffle=True, seed=0)
    rows[:4000].write_parquet(folder / "a.parquet", row_group_size=500)
    (folder / "b.csv.gz").write_bytes(gzip.compress(rows[4000:9000].write_csv().encode()))
    for number, night in enumerate(rows[9000:].iter_slices(200)):
        night.write_csv(folder / f"c{number}.csv")
    return folder


@pytest.mark.parametrize("output", ["out.csv", "out.csv.gz", "out.parquet", "out/"])
def test_chunks_give_the_result_of_a_small_run(survey, command, tmp_path, output):
    status, _, said = command(
        "classify", survey.model, survey.rows, *survey.options, *SMALL, "-o", f"{tmp_path}/{output}"
    )
    assert status == 0 and said.count("5 of 240 objects have no row") == 1
    assert_identical(tmp_path / output, survey.expected)
    assert not list(tmp_path.rglob("*.work"))


@pytest.mark.parametrize("memory", ["5MB", "40MB", "2GB"])
def test_rows_in_no_order_over_many_files_give_the_same_result(survey, nights, command, tmp_path, memory):
    assert (
        command(
            "classify",
            survey.model,
            nights,
            *survey.options,
            "--memory",
            memory,
            "-o",
            tmp_path / "out.parquet",
        )[0]
        == 0
    )
    assert_identical(tmp_path / "out.parquet", survey.expected)


@pytest.mark.parametrize("job", ["convert", "periods", "features"])
def test_every_job_streams_and_says_what_a_small_run_says(survey, nights, command, tmp_path, job):
    # One odd file: text ids among integers, a band of its own, a repeat and rows to drop.
    odd = [
        "007,1,u,5,1,true",
        "007,1,u,6,1,true",
        "x,2,g,5,0,false",
        ",3,g,5,1,true",
        "30000001,9,g,nan,1,true",
    ]
    (nights / "odd.csv").write_text("object_id,time,band,flux,flux_err,detected\n" + "\n".join(odd))
    search = ("--min-period", 50) if job == "periods" else ()
    line = (job, nights, *survey.options, *search, "-o", output := tmp_path / "out.parquet")
    at_once, expected = command(*line), pl.read_parquet(output)
    in_chunks = command(*line, *SMALL)
    assert at_once[0] == in_chunks[0] == 0
    assert sorted(at_once[2].splitlines()) == sorted(in_chunks[2].splitlines())
    assert_frame_equal(pl.read_parquet(output), expected, check_exact=True)


def test_local_ids_join_across_chunks(command, tmp_path):
    for band in (1, 2):
        star = pl.int_range(1500) // 5
        pl.select(
            oid=68_600_000_000_000 + band * 10**11 + (star if band == 1 else 999 - star),
            hjd=pl.int_range(1500),
            mag=15.0,
            magerr=0.1,
            filtercode=band,
            ra=star / 100 + band / 1e4,
            dec=0.0,
        ).write_csv(tmp_path / f"band{band}.csv")
    for output, memory in (("small.parquet", "2GB"), ("large.parquet", "2MB")):
        assert command("convert", tmp_path / "band*.csv", "--memory", memory, "-o", tmp_path / output)[0] == 0
    assert pl.read_parquet(tmp_path / "small.parquet")["object_id"].n_unique() == 300
    assert_identical(tmp_path / "large.parquet", pl.read_parquet(tmp_path / "small.parquet"))


def test_a_folder_of_features_is_classified_in_blocks(survey, command, tmp_path):
    assert (
        command(
            "features",
            survey.rows,
            *survey.options,
            "--features",
            "aggregates",
            *SMALL,
            "-o",
            f"{tmp_path}/f/",
        )[0]
        == 0
    )
    for output, memory in (("small.parquet", "2GB"), ("large.parquet", "2MB")):
        assert (
            command("classify", survey.model, tmp_path / "f", "--memory", memory, "-o", tmp_path / output)[0]
            == 0
        )
    small = pl.read_parquet(tmp_path / "small.parquet")
    assert len(small) == 240
    assert_identical(tmp_path / "large.parquet", small)


def test_input_and_output_may_be_urls(survey, command):
    memory = pytest.importorskip("fsspec").filesystem("memory")
    memory.pipe(
        {"/survey/in/rows.csv": survey.rows.read_bytes(), "/survey/objects.csv": survey.metadata.read_bytes()}
    )
    options = ("--metadata", "memory://survey/objects.csv", "--zero-point", 27.5, *SMALL)
    assert (
        command(
            "classify",
            survey.model,
            "memory://survey/in/*.csv",
            *options,
            "-o",
            "memory://survey/out.parquet",
        )[0]
        == 0
    )
    assert_frame_equal(pl.read_parquet(memory.cat("/survey/out.parquet")), survey.expected)


@pytest.fixture
def classified(monkeypatch):
    """The ids that runs in this process have classified."""
    ids, table = [], jobs.Classify.table
    monkeypatch.setattr(
        jobs.Classify,
        "table",
        lambda job, source, statuses: (ids.extend(source.ids), table(job, source, statuses))[1],
    )
    return ids


def stopped(monkeypatch, command, line, error, at_write):
    """Run until so many files have been written."""
    writing, count = Store.writing, iter(range(1, 10**6))

    def failing(store, name):
        if next(count) == at_write:
            raise error
        return writing(store, name)

    with monkeypatch.context() as patch:
        patch.setattr(Store, "writing", failing)
        return command(*line)[0]


FULL = OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("output", ["out.parquet", "out/"])
def test_a_run_that_is_stopped_at_every_write_in_turn_loses_and_repeats_nothing(
    survey, command, tmp_path, monkeypatch, classified, output
):
    line = (
        "classify",
        survey.model,
        survey.rows,
        *survey.options,
        "--memory",
        "16MB",
        "-o",
        f"{tmp_path}/{output}",
    )
    statuses = []
    while 0 not in statuses:
        error = FULL if len(statuses) % 2 else KeyboardInterrupt()
        statuses.append(stopped(monkeypatch, command, line, error, 3 + len(statuses) % 2))
        assert len(statuses) < 40
    assert {1, 130} < set(statuses) and len(classified) < 3 * 240
    assert_identical(tmp_path / output, survey.expected)


def test_a_finished_folder_is_not_done_again_unless_something_changed(survey, command, tmp_path, classified):
    (rows := tmp_path / "rows.csv").write_bytes(survey.rows.read_bytes())
    line = ("classify", survey.model, rows, *survey.options, *SMALL, "-o", f"{tmp_path}/out/")
    assert command(*line)[0] == 0
    assert "Nothing to do" in command(*line)[2] and len(classified) == 240
    pl.read_csv(rows).filter(pl.col("object_id") <= survey.expected["object_id"][9]).write_csv(rows)
    assert command(*line)[0] == 0
    assert_identical(tmp_path / "out", survey.expected[:10])


def test_a_changed_setting_is_not_mixed_with_an_unfinished_run(survey, command, tmp_path, monkeypatch):
    line = (
        "classify",
        survey.model,
        survey.rows,
        "--metadata",
        survey.metadata,
        *SMALL,
        "-o",
        f"{tmp_path}/out/",
        "--zero-point",
    )
    while not list(tmp_path.glob("out/part-*")):
        assert stopped(monkeypatch, command, (*line, 20), FULL, 5) == 1
    assert "changed" in command(*line, 27.5)[2]
    assert_identical(tmp_path / "out", survey.expected)


@pytest.mark.parametrize("memory", ["8MB", "2GB"])
def test_unreadable_files_are_named_and_the_rest_finished(survey, nights, command, tmp_path, memory):
    other = pl.read_csv(survey.rows).with_columns(pl.col("object_id") + 1000)
    (nights / "cut.csv.gz").write_bytes(gzip.compress(other.write_csv().encode())[:-999])
    (nights / "c1b.csv").write_bytes(bytes(100))
    status, _, said = command(
        "classify", survey.model, nights, *survey.options, "--memory", memory, "-o", tmp_path / "out.csv"
    )
    assert status == 3 and "cut.csv.gz: " in said and "c1b.csv: " in said
    assert_identical(tmp_path / "out.csv", survey.expected)


def test_a_report_of_chunks_is_that_of_a_small_run(survey, tmp_path):
    job = jobs.Classify(cs.load(survey.model), report=True)
    small, large = (
        run(
            job, [survey.rows], f"{tmp_path}/out.csv", metadata=survey.metadata, zero_point=27.5, memory=size
        ).summary
        for size in ("2GB", "8MB")
    )
    assert small.classes == large.classes
    for one, other in zip(small.anomalous, large.anomalous, strict=True):
        assert one.answer == other.answer and one.curve.to_frame().equals(other.curve.to_frame())


def test_other_files_are_never_replaced(survey, command, tmp_path):
    (foreign := tmp_path / "part-0-0.parquet").write_text("mine")
    assert command("convert", survey.rows, "-o", f"{tmp_path}/")[0] == 2
    assert command("convert", survey.rows, "-o", survey.rows)[0] == 2
    assert command("convert", survey.rows, "--memory", "lots", "-o", tmp_path / "out.csv")[0] == 2
    assert list(tmp_path.iterdir()) == [foreign]


def test_warnings_of_many_chunks_are_added_up(caplog):
    log_summed(
        [("Left out ", 999, "point", "."), ("No band.", 0, "", ""), ("Left out ", 2, "point", ".")] * 2
    )
    assert caplog.messages == ["Left out 2,002 points.", "No band."]


def test_limits_levels_and_estimates_are_the_same_in_chunks(command, tmp_path):
    random, rows = np.random.default_rng(0), 3000
    star, camera, time = (
        random.integers(0, 30, rows),
        random.integers(0, 2, rows),
        random.uniform(0, 99, rows),
    )
    pl.DataFrame(
        {
            "id": star,
            "mjd": np.where(star == 7, (time * 4).round() / 4, time),
            "mag": 15 + 0.3 * camera + random.normal(0, 0.02, rows),
            "err": np.where(star % 3, 0.02, np.nan),
            "camera": camera,
            "upper_limit": (star > 25) & (time < 9),
        }
    ).write_csv(tmp_path / "rows.csv")
    line = ("convert", tmp_path / "rows.csv", "-o", output := tmp_path / "out.parquet")
    at_once, expected = command(*line), pl.read_parquet(output)
    assert sorted(command(*line, "--memory", "2MB")[2].splitlines()) == sorted(at_once[2].splitlines())
    assert_identical(output, expected)
    assert (
        expected["mag_limit"].count()
        and expected["time_resolution"].count()
        and "30 objects to one" in at_once[2]
    )


def test_parts_of_a_file_that_would_be_read_differently_are_refused(command, tmp_path):
    mjd = 59000 + np.arange(3000) * 0.0113
    table = pl.DataFrame({"hjd": np.where(mjd < 59020, mjd, np.nan), "mjd": mjd, "mag": 15.0, "err": 0.1})
    table.write_csv(tmp_path / "rows.csv")
    line = ("convert", tmp_path / "rows.csv", "--memory", "2MB", "-o", tmp_path / "out.csv")
    assert "--column time=NAME" in command(*line)[2]
    assert command(*line, "--column", "time=mjd")[0] == 0
