from dataclasses import replace

import polars as pl
import pytest
from matplotlib.figure import Figure

import curvesift as cs
from curvesift.simulate import transients

AWKWARD_CLASSES = ["<b>Ia</b>", r"$\frac{1}{$", "=1+1 & 'co'", "_hidden", "超新星"]
AWKWARD_ID = '"><i>$x^$</i></td>'


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="session")
def awkward():
    """Simulated transients whose ids, classes and bands hold markup, dollars and formulas."""
    survey = transients(80, seed=3, bands=("g", "r"), points=50)
    ids = pl.Series("object_id", [f"{AWKWARD_ID}{at}" for at in range(80)])
    names = dict(zip(survey.labels["label"].unique(maintain_order=True), AWKWARD_CLASSES, strict=True))
    labels = pl.DataFrame([ids, survey.labels["label"].replace(names)])
    metadata = {**survey.curves.metadata, "<u>$^$": pl.Series(range(80))}
    return replace(survey.curves, ids=ids, metadata=metadata, bands=("g", "<u>$_$")), labels


@pytest.fixture(scope="session")
def results(awkward):
    """One result of each kind, by its command."""
    curves, labels = awkward
    options = {"features": "aggregates", "model": "centroid"}
    model = cs.train(curves, labels, **options)
    table = cs.extract(curves, "aggregates")
    table = table.select("object_id", *[c.name for c in table[:, 1:] if c.is_finite().all()][:8])
    table = table.rename({table.columns[1]: "<s>$a_$"})
    hierarchy = dict.fromkeys(AWKWARD_CLASSES, "<em>$all$")
    return {
        "explore": cs.explore(curves, labels),
        "evaluate": cs.evaluate(curves, labels, **options),
        "study": cs.study(table, labels, metrics=["canberra"], max_features=3, hierarchy=hierarchy),
        "explain": cs.explain(model, curves, curves.ids[0]),
        "classify": cs.Highlights.of(model.classify(curves), curves),
    }


@pytest.fixture(scope="session")
def pages(results, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    return {command: cs.write_report(result, folder) for command, result in results.items()}
