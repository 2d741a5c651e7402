"""The speed of forward selection, beside mlxtend with distclassipy, and of the whole study."""

import warnings

import distclassipy
from mlxtend.feature_selection import SequentialFeatureSelector

import curvesift as cs
from benchmarks.harness import Timing, command, measure
from benchmarks.ztf_paper import arrays, files, published


def mlxtend_path(classifier, X, y):
    """The columns in the order that mlxtend adds them."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = SequentialFeatureSelector(classifier, k_features=X.shape[1], scoring="f1_macro", cv=5).fit(
            X, y
        )
    return list(dict.fromkeys(column for step in found.subsets_.values() for column in step["feature_idx"]))


def run():
    candidates = published("multiclass")["candidate_features"]
    X, y, _ = arrays("multiclass", candidates)
    for metric in ("canberra", "clark"):
        selector = cs.ForwardSelector(cs.DistanceMetricClassifier(metric)).fit(X, y)
        peer = distclassipy.DistanceMetricClassifier(metric)
        yield Timing(
            f"Forward selection, {len(X):,} × {len(candidates)}, 5 folds: {metric}",
            measure(lambda selector=selector: selector.fit(X, y)),
            "mlxtend with distclassipy",
            measure(lambda peer=peer: mlxtend_path(peer, X, y), repeats=1),
        )
    features, labels = files("multiclass")
    cs.study(features, labels, candidates=candidates[:2])
    line = ("study", features, "--labels", labels, "--candidates", ",".join(candidates))
    yield Timing(
        "The 18-metric study", measure(lambda: cs.study(features, labels, candidates=candidates), repeats=1)
    )
    yield Timing("curvesift study", measure(lambda: command(*line), repeats=1))
