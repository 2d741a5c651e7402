from types import SimpleNamespace

import polars as pl
import pytest

import curvesift as cs
from curvesift.simulate import transients


@pytest.fixture(scope="session")
def survey(tmp_path_factory):
    """Simulated transients as one CSV, their metadata, a model, and its predictions made all at once."""
    folder, simulated = tmp_path_factory.mktemp("survey"), transients(240, seed=3, points=40)
    curves = simulated.curves
    paths = SimpleNamespace(
        rows=folder / "rows.csv", metadata=folder / "objects.csv", model=folder / "m.curvesift"
    )
    curves.to_frame().write_csv(paths.rows)
    pl.DataFrame({"object_id": curves.ids, **curves.metadata})[5:].reverse().write_csv(paths.metadata)
    known = cs.read(paths.rows, metadata=paths.metadata, zero_point=27.5)
    model = cs.train(known, simulated.labels, features="aggregates", model="centroid")
    model.save(paths.model)
    options = ("--metadata", paths.metadata, "--zero-point", 27.5)
    return SimpleNamespace(**vars(paths), options=options, expected=model.classify(known))
