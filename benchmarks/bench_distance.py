"""The distance classifiers' speed, beside distclassipy and XGBoost."""

import warnings

import distclassipy
import numpy as np
from distclassipy.anomaly import DistanceAnomaly as PeerAnomaly
from sklearn.datasets import make_classification
from xgboost import XGBClassifier

import curvesift as cs
from benchmarks.harness import Cost, Timing, measure
from benchmarks.ztf_paper import TASKS, arrays
from curvesift._utils.threads import thread_count
from curvesift.distance.formulas import METRICS

ROWS = 200_000
# distclassipy hands these to SciPy. It calls Python for each pair of the others, so they get fewer rows.
IN_SCIPY = (
    "euclidean",
    "braycurtis",
    "canberra",
    "cityblock",
    "chebyshev",
    "correlation",
    "cosine",
    "dice",
    "minkowski",
)
NOT_IN_PEER = ("bhattacharyya", "earth_movers")


def run():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield from _predicting()
        yield from _fitting()
        yield from _learning()
        yield from _anomalies()


def _warm(function, **options):
    function()
    return measure(function, **options)


def _predicting():
    X, y = np.random.default_rng(0).uniform(0.1, 1.1, (ROWS, 32)), np.arange(ROWS) % 10
    ours, theirs = cs.DistanceMetricClassifier().fit(X, y), distclassipy.DistanceMetricClassifier().fit(X, y)
    for metric in METRICS:
        job, cost = (
            f"Predict 200,000 × 32, 10 classes: {metric}",
            _warm(lambda m=metric: ours.predict(X, m), budget=0.5),
        )
        if metric in NOT_IN_PEER:
            yield Timing(job, cost)
            continue
        rows = ROWS if metric in IN_SCIPY else ROWS // 100
        peer = measure(lambda m=metric, n=rows: theirs.predict(X[:n], m), repeats=3, budget=0.5)
        note = "" if rows == ROWS else f"peer's time is scaled up from {rows:,} rows"
        yield Timing(job, cost, "distclassipy", Cost(peer.seconds * ROWS / rows, peer.peak_mb), note)
    peer = measure(lambda: theirs.predict(X[:1], "canberra"))
    yield Timing("Predict one row: canberra", measure(lambda: ours.predict(X[:1])), "distclassipy", peer)


def _fitting():
    for rows, width in ((100, 10), (10_000, 500)):
        X, y = make_classification(rows, width, random_state=0)
        for metric in ("canberra", "clark"):
            ours, theirs = cs.DistanceMetricClassifier(metric), distclassipy.DistanceMetricClassifier(metric)
            costs = [
                _warm(lambda model=model, X=X, y=y: model.fit(X, y).predict(X)) for model in (ours, theirs)
            ]
            yield Timing(f"Fit and predict {rows:,} × {width}: {metric}", costs[0], "distclassipy", costs[1])


def _learning():
    tables = {f"ztf_paper {task}": arrays(task)[:2] for task in TASKS}
    tables["100,000 × 100, 10 classes"] = make_classification(
        100_000, 100, n_informative=20, n_classes=10, random_state=0
    )
    cs.LearnedDistanceClassifier().fit(*tables["ztf_paper binary"])
    for name, (X, y) in tables.items():
        model, trees, narrow = (
            cs.LearnedDistanceClassifier(),
            XGBClassifier(n_jobs=thread_count()),
            np.clip(X, -1e38, 1e38),
        )
        ours = measure(lambda model=model, X=X, y=y: model.fit(X, y))
        theirs = measure(lambda trees=trees, X=narrow, y=y: trees.fit(X, y))
        yield Timing(f"Fit the learned classifier: {name}", ours, "XGBoost", theirs)
    yield Timing(
        f"Predict with it: {name}",
        measure(lambda: model.predict(X)),
        "XGBoost",
        measure(lambda: trees.predict(X), repeats=1),
    )


def _anomalies():
    X, y = make_classification(5000, 200, n_informative=20, n_classes=10, random_state=0)
    model, peer = cs.DistanceAnomaly(), PeerAnomaly().fit(X, y)
    yield Timing("Fit the anomaly score: 5,000 × 200, 10 classes", _warm(lambda: model.fit(X, y)))
    theirs = measure(lambda: peer.decision_function(X[:500]), repeats=1)
    yield Timing("Anomaly score of 500 rows", measure(lambda: model.share(X[:500])), "distclassipy", theirs)
