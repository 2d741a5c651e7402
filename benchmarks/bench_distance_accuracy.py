"""The accuracy of the distance classifiers, the study and the anomaly score."""

import numpy as np
import polars as pl
from sklearn.metrics import f1_score, roc_auc_score

import curvesift as cs
from benchmarks.bench_study import mlxtend_path
from benchmarks.harness import DATA, Figure
from benchmarks.ztf_paper import TASKS, arrays, files, published


def run():
    yield from _published_scores()
    for task in TASKS:
        yield from _study(task)
        yield from _learned(task)
    yield from _selection_paths()
    yield _anomalies()


def _published_scores():
    gaps = []
    for task in TASKS:
        for metric, entry in published(task)["metrics"].items():
            X, y, classes = arrays(task, entry["features"])
            statistics = (
                [entry[key][name] for name in classes] for key in ("medians", "standard_deviations")
            )
            model = cs.DistanceMetricClassifier.from_centroids(*statistics, metric=metric)
            score = 100 * f1_score(y, model.predict(X), average="macro")
            gaps.append(abs(score - entry["hidden_f1_from_these_centroids"]))
            if task == "multiclass" and metric in ("canberra", "clark"):
                yield Figure(
                    f"Published centroids, {metric}: macro-F1 (%)",
                    score,
                    f"the paper has {entry['hidden_f1']}",
                )
    yield Figure(f"Largest gap from the {len(gaps)} published scores (points)", max(gaps))


def _study(task):
    found = cs.study(*files(task), candidates=published(task)["candidate_features"])
    best = found.summary()["best"]
    yield Figure(f"Study, {task}: macro-F1 on the paper's measure", best["optimistic_f1"], best["metric"])
    yield Figure(f"Study, {task}: macro-F1 on folds that chose nothing", best["f1"])
    for name, forest in found.forests.items():
        yield Figure(f"Study, {task}: macro-F1 of the forest, {name}", forest.score.f1)


def _learned(task):
    evaluation = cs.evaluate(*files(task), model=["distance", "centroid"])
    for kind, result in evaluation.results.items():
        error = _calibration_error(result.probabilities, evaluation.data.examples.codes)
        yield Figure(f"{kind}, {task}: macro-F1", result.scores.summary()["macro_f1"], "all rows and columns")
        yield Figure(f"{kind}, {task}: expected calibration error", error, "top class, 10 bins")
    used = cs.LearnedDistanceClassifier().fit(*arrays(task)[:2]).class_features_.values()
    yield Figure(f"distance, {task}: most features in a class", max(map(len, used)))


def _calibration_error(probabilities, codes):
    known = ~np.isnan(probabilities[:, 0])
    confidence, right = probabilities[known].max(axis=1), probabilities[known].argmax(axis=1) == codes[known]
    return (
        np.abs(np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - right)).sum()
        / known.sum()
    )


def _selection_paths():
    X, y, _ = arrays("multiclass", published("multiclass")["candidate_features"])
    for metric in ("canberra", "clark"):
        classifier = cs.DistanceMetricClassifier(metric)
        same = cs.ForwardSelector(classifier).fit(X, y).path_.order == mlxtend_path(classifier, X, y)
        yield Figure(f"Selection steps that match mlxtend's, {metric}", same.sum(), f"of {len(same)}")


def _anomalies():
    folder = DATA / "elasticc_anomalies"
    features = pl.read_parquet(folder / "features.parquet")
    table, names = features.join(pl.read_csv(folder / "labels.csv"), on="object_id"), features.columns[1:]
    training, test = table.filter(split="train"), table.filter(split="test")
    shares = cs.DistanceAnomaly().fit(training[names], training["label"]).share(test[names])
    return Figure("elasticc_anomalies: ROC area", roc_auc_score(~test["known"], shares))
