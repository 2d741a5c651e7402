import numpy as np
import polars as pl
import pytest
from astropy.table import Table

import curvesift as cs
from curvesift.simulate import variable_stars


@pytest.fixture(scope="module")
def survey():
    stars = variable_stars(4, classes=["RRab", "EW", "NONE", "RRab"], points=90, years=1)
    names = dict(zip(stars.curves.ids, ["=cmd", "β Lyr", "<b>&", "short"], strict=True))
    frame = stars.curves.to_frame().with_columns(
        pl.col("object_id").replace_strict(names), ra=10.5, dec=-3.25
    )
    frame = frame.filter((pl.col("object_id") != "short") | (pl.int_range(pl.len()).over("object_id") < 2))
    return frame, dict(zip(names.values(), stars.labels["period"], strict=True))


@pytest.mark.parametrize("suffix", [".fits", ".ecsv", ".vot"])
def test_one_command_writes_a_catalogue_that_astropy_reads_with_its_units(survey, command, tmp_path, suffix):
    frame, periods = survey
    frame.write_parquet(tmp_path / "stars.parquet")
    path = tmp_path / f"out{suffix}"
    assert command("classify", "variables", tmp_path / "stars.parquet", "-o", path)[0] == 0
    table = Table.read(path)
    rows = {str(row["object_id"]): row for row in table}
    assert rows.keys() == periods.keys()
    assert [str(table[name].unit) for name in ("period", "epoch", "amplitude", "mag_g", "ra")] == [
        "d",
        "d",
        "mag",
        "mag",
        "deg",
    ]
    assert all(table[name].description for name in table.colnames)
    for name in ("=cmd", "β Lyr"):
        assert rows[name]["period"] == pytest.approx(periods[name], abs=4 * rows[name]["period_err"])
    assert np.ma.is_masked(rows["<b>&"]["period"])
    assert (rows["short"]["points"], rows["short"]["dec"], rows["short"]["status"]) == (
        2,
        -3.25,
        "too few points",
    )
    assert cs.load("variables").identity.split()[1].rstrip(":") in path.read_bytes().decode(errors="ignore")


@pytest.mark.parametrize(
    ("job", "column", "unit"),
    [
        ("convert", "time", "d"),
        ("periods", "amplitude", "mag"),
        ("frequencies", "frequency", "1 / d"),
        ("features", "A1", "mag"),
    ],
)
def test_every_table_can_be_fits(survey, command, tmp_path, job, column, unit):
    survey[0].write_parquet(tmp_path / "stars.parquet")
    assert command(job, tmp_path / "stars.parquet", "-o", tmp_path / "out.fits")[0] == 0
    assert str(Table.read(tmp_path / "out.fits")[column].unit) == unit
    if job == "convert":
        assert cs.read(tmp_path / "out.fits").to_frame().equals(cs.read(survey[0]).to_frame())


def test_a_streamed_run_refuses_fits_before_it_starts(survey, command, tmp_path):
    survey[0].write_csv(tmp_path / "stars.csv")
    status, _, said = command(
        "periods", tmp_path / "stars.csv", "-o", tmp_path / "out.fits", "--memory", "100kB"
    )
    assert (status, "write Parquet" in said) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["stars.csv"]


def test_mean_magnitudes_are_empty_without_a_zero_point(survey):
    curves = cs.read(survey[0]).object("=cmd")
    fluxes = curves.as_fluxes().to_frame()
    model = cs.load("variables")
    assert model.classify(curves)["mag_g"][0] == pytest.approx(
        curves.value[: curves.counts[0, 0]].mean(), abs=0.08
    )
    assert model.classify(cs.read(fluxes, difference=False))["mag_g"][0] is None


def test_classify_takes_a_period_range_where_the_model_searches(survey, star_model):
    found = cs.load("variables").classify(survey[0], min_period=2.0)
    assert all(period is None or period >= 2 for period in found["period"])
    with pytest.raises(cs.InputError, match="no effect on the alerce"):
        star_model.classify(survey[0], min_period=2.0)


@pytest.mark.parametrize("suffix", [".fits", ".ecsv", ".vot"])
def test_a_catalogue_keeps_its_names_and_units_through_select(command, tmp_path, suffix):
    from astropy.table import Table

    cs.simulate.variable_stars(70).curves.to_frame().write_csv(stars := tmp_path / "stars.csv")
    classes, pure = (tmp_path / f"{name}{suffix}" for name in ("classes", "pure"))
    assert command("classify", "sky", stars, "-o", classes)[0] == 0
    assert command("select", "sky", classes, "-o", pure)[0] == 0
    before, after = Table.read(classes), Table.read(pure)
    assert len(after) and set(after.colnames) == {*before.colnames, "probability"}
    assert all(after[name].unit == before[name].unit for name in before.colnames)
    assert after["peak_mag_g_err"].description.startswith("Standard error")


@pytest.mark.parametrize("suffix", [".fits", ".ecsv", ".vot"])
def test_described_curves_and_features_are_input_again(command, tmp_path, suffix):
    curves = cs.simulate.variable_stars(7).curves
    curves.to_frame().write_csv(stars := tmp_path / "stars.csv")
    model = cs.load("variables")
    for job in ("convert", "features"):
        assert command(job, stars, "-o", table := tmp_path / f"{job}{suffix}")[0] == 0
        assert model.classify(table)["class"].equals(model.classify(curves)["class"])


def test_a_mix_that_leaves_out_a_class_does_not_relabel_its_members(caplog):
    survey, model = cs.simulate.variable_stars(70), cs.load("variables")
    chosen = cs.select(model, model.classify(survey.curves), mix={"RRab": 200, "NONE": 90000}).table
    assert (
        set(chosen.join(survey.labels, on="object_id")["label"]) == {"RRab"} and "leaves out" in caplog.text
    )
