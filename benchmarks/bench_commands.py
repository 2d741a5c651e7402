"""Start-up, threads, and every command and public call on a small and a large input."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
import xgboost

import curvesift as cs
from benchmarks.harness import DATA, Timing, command, measure
from curvesift.io.writing import write_curves
from curvesift.models.trees import single_precision
from curvesift.simulate import variable_stars
from curvesift.threads import thread_count

STAR = DATA / "formats" / "irsa_ztf" / "18aaaawyw-zg1.csv"
LARGE = 2000


def start_up(folder):
    yield Timing("`--help`", measure(lambda: command("--help")))
    for name, line in (
        ("demo", ("demo", "-o", folder)),
        ("classify variables", ("classify", "variables", STAR)),
    ):
        fresh = {"NUMBA_CACHE_DIR": str(folder / name)}
        yield Timing(f"`{name}`: the first run, which compiles", measure(lambda: command(*line, **fresh), 1))


def threads(crts):
    plasticc = cs.read(
        DATA / "plasticc" / "training_set.csv.gz", metadata=DATA / "plasticc" / "training_set_metadata.csv"
    )
    before = thread_count()
    for name, curves in (("alerce", crts), ("variable", crts.slice(0, 800)), ("transient", plasticc)):
        cs.extract(curves.slice(0, 20), name)
        costs = []
        for count in (1, 2):
            cs.set_threads(count)
            costs.append(measure(lambda: cs.extract(curves, name), 3, budget=8))
        yield Timing(f"`{name}` on two threads, {len(curves):,} objects", costs[1], "one thread", costs[0])
    cs.set_threads(before)


def each_command(folder, crts):
    labels, model, table = DATA / "crts" / "labels.csv", folder / "model", folder / "out.parquet"
    write_curves(crts, large := folder / "crts.parquet")
    learning = (large, "--labels", labels)
    yield Timing(
        f"`train`, {LARGE:,} `crts` stars", measure(lambda: command("train", *learning, "-o", model), 1)
    )
    yield Timing(f"`evaluate`, {LARGE:,} `crts` stars", measure(lambda: command("evaluate", *learning), 1))
    for name, path in (("one ZTF star", STAR), (f"{LARGE:,} `crts` stars", large)):
        for words in (("convert",), ("periods",), ("features",), ("classify", "variables")):
            cost = measure(lambda: command(*words, path, "-o", table), 3, budget=5)
            yield Timing(f"`{' '.join(words)}`, {name}", cost)
    yield Timing(
        "`explain variables`, one ZTF star", measure(lambda: command("explain", "variables", STAR), 3)
    )
    yield from trees(cs.train(crts.slice(0, LARGE), labels, model="boosted"), crts)


def trees(model, curves):
    predictor, rows = (
        model.classifier.predictor,
        np.tile(model.inputs.measure(curves.slice(0, 200)).values, (100, 1)),
    )
    booster = xgboost.Booster({"nthread": thread_count()}, model_file=bytearray(predictor.booster))
    for X in (rows, rows[:1]):
        ours = measure(lambda: predictor.margins(X))
        theirs = measure(lambda: booster.inplace_predict(single_precision(X), predict_type="margin"))
        yield Timing(f"Walk {len(predictor.starts) - 1:,} trees for {len(X):,} rows", ours, "XGBoost", theirs)


def each_call():
    star, model = cs.read(STAR), cs.load("variables")
    frame = star.to_frame().to_pandas()
    calls = {
        "read": lambda: cs.read(STAR),
        "read` from `pandas": lambda: cs.read(frame),
        "load": lambda: cs.load("variables"),
        "find_periods": lambda: cs.find_periods(star),
        "extract": lambda: cs.extract(star),
        "classify": lambda: model.classify(star),
        "explain": lambda: cs.explain(model, star),
    }
    for name, call in calls.items():
        call()
        yield Timing(f"Python `{name}`, one ZTF star", measure(call))


def one_huge_curve():
    small, huge = variable_stars(200).curves, variable_stars(1, seed=1, points=100_000).curves
    both = cs.read(pl.concat([small.to_frame(), huge.to_frame()]))
    for name in ("alerce", "variable"):
        cs.extract(small.slice(0, 20), name)
        alone = measure(lambda: cs.extract(small, name), 2)
        cost = measure(lambda: cs.extract(both, name), 2)
        note = f"{alone.seconds:.2g} s without it"
        yield Timing(f"`{name}`, 200 simulated stars and one of {len(huge.time):,} points", cost, note=note)


def run():
    crts = cs.read(DATA / "crts" / "observations.parquet")
    crts = crts.take(np.sort(np.random.default_rng(0).permutation(len(crts))[:LARGE]))
    with tempfile.TemporaryDirectory() as name:
        yield from start_up(Path(name))
        yield from each_command(Path(name), crts)
    yield from each_call()
    yield from one_huge_curve()
    yield from threads(crts)
