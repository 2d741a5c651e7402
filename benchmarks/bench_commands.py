"""Every command and public call on one star and on a survey, beside the script of `peer.py`."""

import cProfile
import json
import pstats
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import xgboost

import curvesift as cs
from benchmarks import peer
from benchmarks.bench_periods_accuracy import agreement
from benchmarks.harness import DATA, Figure, Timing, command, measure
from curvesift._utils.text import count_of
from curvesift._utils.threads import thread_count
from curvesift.io.columns.ids import match
from curvesift.io.write import write_table
from curvesift.models.kinds.trees import single_precision

STAR, LABELS = DATA / "formats" / "irsa_ztf" / "18aaaawyw-zg1.csv", DATA / "crts" / "labels.csv"
LARGE = 2000
SURVEY = f"{LARGE:,} `crts` stars"
PEERS = {
    "convert": "polars",
    "periods": "polars, nifty-ls",
    "features": "polars, nifty-ls, light-curve",
}
WITH_TREES = "polars, nifty-ls, light-curve, XGBoost"

peer_command = partial(command, module="benchmarks.peer")


def learning(survey, model, peer_model):
    printed = []
    ours = measure(lambda: printed.append(command("evaluate", survey, "--labels", LABELS, "--json")), 1)
    theirs = measure(lambda: printed.append(peer_command("evaluate", survey, "", LABELS)), 1)
    note = f"macro-F1 {json.loads(printed[0])['auto']['macro_f1']:.3f}; the peer's {float(printed[1]):.3f}"
    yield Timing(f"`evaluate`, {SURVEY}", ours, WITH_TREES, theirs, note)
    ours = measure(lambda: command("train", survey, "--labels", LABELS, "--model", "boosted", "-o", model), 1)
    theirs = measure(lambda: peer_command("train", survey, peer_model, LABELS), 1)
    yield Timing(f"`train --model boosted`, {SURVEY}", ours, WITH_TREES, theirs)


def share_of_xgboost(curves):
    """Once features are measured, boosting is XGBoost's own time."""
    table, profile = cs.extract(curves), cProfile.Profile()
    profile.runcall(cs.train, table, LABELS, model="boosted")
    profiled = pstats.Stats(profile)
    inside = sum(
        row[3] for (path, _, name), row in profiled.stats.items() if "xgboost" in path and name == "train"
    )
    return Figure("XGBoost's share of training `boosted` on a table of features", inside / profiled.total_tt)


def period_scores(ours, theirs):
    catalogue = pl.read_csv(DATA / "crts" / "periods.csv")
    shares = [
        agreement(
            table[:, column],
            catalogue["period"].to_numpy()[match(table["object_id"], catalogue["object_id"])],
        )[0]
        for table, column in ((pl.read_parquet(ours), "period"), (pl.read_parquet(theirs), 0))
    ]
    return f"right for {shares[0].mean():.0%}; the peer for {shares[1].mean():.0%}"


def applying(folder, name, path, peer_model):
    table, peer_table = folder / "ours.parquet", folder / "theirs.parquet"
    for job, tools in PEERS.items():
        ours = measure(lambda: command(job, path, "-o", table), budget=5)
        theirs = measure(lambda: peer_command(job, path, peer_table), budget=5)
        note = period_scores(table, peer_table) if (job, name) == ("periods", SURVEY) else ""
        yield Timing(f"`{job}`, {name}", ours, tools, theirs, note)
    for job in ("classify", "explain")[: 1 if name == SURVEY else 2]:
        ours = measure(lambda: command(job, "variables", path), budget=5)
        theirs = measure(lambda: peer_command(job, path, peer_model), budget=5)
        yield Timing(f"`{job} variables`, {name}", ours, WITH_TREES, theirs)


def calls(name, path, peer_model):
    curves, stars = cs.read(path), peer.stars_of(peer.read(path))[1]
    model, booster, frame = cs.load("variables"), peer.loaded(peer_model), curves.to_frame().to_pandas()
    jobs = {
        "`read`": (lambda: cs.read(path), "polars", lambda: peer.read(path)),
        "`read` from pandas": (
            lambda: cs.read(frame),
            "pandas",
            lambda: frame.dropna().sort_values(["object_id", "band", "time"]),
        ),
        "`find_periods`": (lambda: cs.find_periods(curves), "nifty-ls", lambda: peer.periods(stars)),
        "`extract`": (lambda: cs.extract(curves), "nifty-ls, light-curve", lambda: peer.features(stars)),
        "`classify`": (
            lambda: model.classify(curves),
            "nifty-ls, light-curve, XGBoost",
            lambda: booster.inplace_predict(peer.features(stars)),
        ),
    }
    if len(curves) == 1:
        jobs["`load`"] = (lambda: cs.load("variables"), "XGBoost", lambda: peer.loaded(peer_model))
        jobs["`explain`"] = (
            lambda: cs.explain(model, curves),
            "nifty-ls, light-curve, XGBoost",
            lambda: peer.contributions(booster, peer.features(stars)),
        )
    for job, (ours, tools, theirs) in jobs.items():
        yield Timing(f"Python {job}, {name}", measure(ours, 9), tools, measure(theirs, 9))


def walking(model, curves):
    predictor = model.classifier.predictor
    rows = np.tile(model.inputs.measure(curves.slice(0, 200)).values, (100, 1))
    booster = xgboost.Booster({"nthread": thread_count()}, model_file=bytearray(predictor.booster))
    for X in (rows, rows[:1]):
        ours = measure(lambda: predictor.margins(X))
        theirs = measure(lambda: booster.inplace_predict(single_precision(X), predict_type="margin"))
        yield Timing(
            f"Walk {len(predictor.starts) - 1:,} trees, {count_of(len(X), 'row')}", ours, "XGBoost", theirs
        )


def run():
    crts = cs.read(DATA / "crts" / "observations.parquet")
    crts = crts.take(np.sort(np.random.default_rng(0).permutation(len(crts))[:LARGE]))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        survey, model, peer_model = folder / "crts.parquet", folder / "model", folder / "peer.ubj"
        write_table(crts.to_frame(), survey)
        command("classify", "variables", STAR)
        yield from learning(survey, model, peer_model)
        yield from applying(folder, "one ZTF star", STAR, peer_model)
        yield from applying(folder, SURVEY, survey, peer_model)
        yield from calls("one ZTF star", STAR, peer_model)
        write_table(crts.slice(0, 200).to_frame(), survey)
        yield from calls("200 `crts` stars", survey, peer_model)
        yield from walking(cs.load(model), crts)
    yield share_of_xgboost(crts)
