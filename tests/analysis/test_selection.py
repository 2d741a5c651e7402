import numpy as np
import polars as pl
import pytest

import curvesift as cs

CENTRES = {"a": (0, 0), "b": (2.5, 0), "c": (0, 4)}


def sample(counts, seed):
    labels = np.repeat(list(CENTRES), counts)
    points = np.array([CENTRES[name] for name in labels]) + np.random.default_rng(seed).normal(
        size=(len(labels), 2)
    )
    return pl.DataFrame(
        {"object_id": np.arange(len(labels)), "x": points[:, 0], "y": points[:, 1], "label": labels}
    )


@pytest.fixture(scope="module")
def model():
    return cs.train(table := sample([900, 900, 900], 0), table, model="distance")


@pytest.mark.parametrize("counts", [(8000, 1900, 100), (300, 8000, 1700), (3000, 3000, 3000)])
def test_samples_have_the_stated_purity_and_completeness_in_any_mix(model, counts):
    survey = sample(counts, 1)
    found = cs.select(model, model.classify(survey))
    assert found.classes["share"].to_numpy() == pytest.approx(np.array(counts) / sum(counts), abs=0.02)
    chosen = found.table.join(survey, on="object_id")
    for row, members in zip(found.classes.iter_rows(named=True), counts, strict=True):
        right = (chosen.filter(pl.col("class") == row["class"])["label"] == row["class"]).to_numpy()
        assert len(right) == row["selected"]
        if len(right) >= 50:
            assert right.mean() >= 0.925
            assert right.sum() / members == pytest.approx(row["completeness"], abs=0.08)


def test_a_plain_cut_is_impure_where_select_is_not(model):
    survey = sample((9000, 150, 850), 2)
    table = model.classify(survey).join(survey, on="object_id")
    assert (table.filter(pl.col("p_b") > 0.95)["label"] == "b").mean() < 0.8
    assert (cs.select(model, table).table.filter(pl.col("class") == "b")["label"] != "b").sum() <= 2


def test_a_given_mix_is_used_and_a_small_table_says_that_it_needs_one(model, caplog):
    table = model.classify(sample((5, 5, 5), 3))
    assert cs.select(model, table, mix={"a": 3, "c": 1}).classes["share"].to_list() == [0.75, 0, 0.25]
    assert "cannot be estimated" not in caplog.text
    cs.select(model, table)
    assert "cannot be estimated from 15 objects" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"purity": 95}, "between 0 and 1"),
        ({"mix": {"z": 1}}, "no class 'z'"),
        ({"mix": {"a": -1, "b": 2}}, "positive"),
    ],
)
def test_bad_settings_are_refused(model, options, message):
    with pytest.raises(cs.InputError, match=message):
        cs.select(model, model.classify(sample((20, 20, 20), 3)), **options)


@pytest.mark.parametrize("name", ["classes.csv", "classes.fits", "classes.vot", "classes.ecsv", "parts/"])
def test_the_command_selects_from_any_form_of_the_table(model, command, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    model.save("m.curvesift")
    (survey := sample((200, 100, 50), 4)).write_csv("survey.csv")
    assert command("classify", "m.curvesift", "survey.csv", "-o", name)[0] == 0
    status, printed, said = command("select", "m.curvesift", name, "--purity", 0.9, "-o", "pure.csv")
    assert status == 0, said
    assert "completeness" in printed
    expected = cs.select(model, model.classify(survey), purity=0.9).table
    assert pl.read_csv("pure.csv")["object_id"].to_list() == expected["object_id"].to_list()
    assert "not those that this model writes" in command("select", "variables", name)[2]
