"""The peers' own scores, on our folds. Each is given class weights wherever they help it."""

import distclassipy
import numpy as np
import polars as pl
from distclassipy.anomaly import DistanceAnomaly
from sklearn.impute import SimpleImputer
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer

import curvesift as cs
from benchmarks import peer
from benchmarks.bench_periods_accuracy import agreement
from benchmarks.bench_transients import peer_fits
from benchmarks.harness import DATA, Figure
from benchmarks.transient_data import PLASTICC, SAMPLE, SAMPLE_METADATA, ZTF, training_curves
from benchmarks.ztf_paper import TASKS, arrays, files

# The report's final parameters. Its features are our `aggregates`, which `bench_transients` times in pandas.
REPORT = {"n_estimators": 500, "max_depth": 5, "gamma": 1.5}
# A finer and narrower grid than ours, which suits this catalogue: cycles a day, and steps.
CRTS_GRID = (12.0, 0.12)
DOUBLE_WEIGHT = (15, 64)


def crts():
    ids, stars = peer.stars_of(peer.read(DATA / "crts" / "observations.parquet").filter(pl.col("time") > 0))
    periods, (codes, folds) = (
        peer.periods(stars, *CRTS_GRID),
        peer.labels_of(ids, DATA / "crts" / "labels.csv"),
    )
    shapes = (list(map(peer.harmonics, stars, multiple * periods)) for multiple in (1, 2))
    X = np.column_stack([peer.statistics(stars), *shapes])
    catalogue = peer.beside(ids, DATA / "crts" / "periods.csv")
    right, either = agreement(periods, catalogue["period"].to_numpy())
    yield Figure(
        "`crts`, highest peak of nifty-ls: right", right.mean(), f"or half or double {either.mean():.3f}"
    )
    yield Figure(
        "`crts`, light-curve, nifty-ls and XGBoost: macro-F1",
        peer.macro_f1(codes, peer.out_of_fold(X, codes, folds)),
    )
    found = np.empty(len(codes), int)
    for fold in np.unique(folds):
        kept, nearest = folds != fold, distclassipy.DistanceMetricClassifier(metric="canberra")
        ranked = make_pipeline(SimpleImputer(strategy="median"), QuantileTransformer(random_state=0), nearest)
        found[~kept] = ranked.fit(X[kept], codes[kept]).predict(X[~kept])
    yield Figure(
        "`crts`, the same features as ranks, distclassipy: macro-F1", f1_score(codes, found, average="macro")
    )


def _class_losses(codes, probabilities):
    own = -np.log(np.maximum(probabilities[np.arange(len(codes)), codes], 1e-15))
    return np.array([own[codes == code].mean() for code in np.unique(codes)])


def plasticc():
    curves, sample = training_curves(), cs.read(SAMPLE, metadata=SAMPLE_METADATA)
    X, faint = (cs.extract(one, "aggregates").drop("object_id").to_numpy() for one in (curves, sample))
    codes, folds = peer.labels_of(curves.ids, PLASTICC / "labels.csv")
    classes = np.unique(pl.read_csv(PLASTICC / "labels.csv")["label"])
    counted = 1 + np.isin(classes, DOUBLE_WEIGHT)
    truth = np.searchsorted(classes, sample.metadata_values("true_target"))
    balanced = (counted / np.bincount(codes))[codes]
    for title, weights in (
        ("as published", np.ones(len(codes))),
        ("with class weights", balanced / balanced.mean()),
    ):
        found = peer.out_of_fold(X, codes, folds, weights, **REPORT)
        note = f"weighted F1 {f1_score(codes, found.argmax(axis=1), average='weighted'):.3f}"
        yield Figure(
            f"PLAsTiCC, the report {title}: log loss",
            np.average(_class_losses(codes, found), weights=counted),
            note,
        )
        found = peer.fitted(X, codes, weights, **REPORT).predict_proba(np.clip(faint, -1e30, 1e30))
        recall = np.mean([(found.argmax(axis=1)[truth == code] == code).mean() for code in np.unique(truth)])
        yield Figure(
            f"Its test sample, the report {title}: mean log loss",
            _class_losses(truth, found).mean(),
            f"mean recall {recall:.3f}",
        )


def ztf_supernovae():
    curves = cs.read(ZTF / "observations.parquet", metadata=ZTF / "metadata.csv")
    curves = curves.take(
        np.flatnonzero(curves.ids.is_in(pl.read_csv(ZTF / "labels.csv")["object_id"].to_list()))
    )
    blocks, redshift = [], curves.metadata_values("redshift")
    for form, measure in (
        (curves, peer.statistics),
        (curves.as_fluxes(), lambda bands: peer_fits("mcmc-ceres", bands)),
    ):
        columns = (np.split(one, form.offsets[1:-1]) for one in (form.time, form.value, form.error))
        blocks.append(np.reshape(measure(list(zip(*columns, strict=True))), (len(curves), -1)))
    peak = np.minimum.reduceat(curves.value, curves.object_offsets[:-1])
    X = np.column_stack([*blocks, redshift, peak - 5 * np.log10(np.maximum(redshift, 1e-4))])
    codes, folds = peer.labels_of(curves.ids, ZTF / "labels.csv")
    yield Figure(
        "ZTF supernovae, light-curve and XGBoost: macro-F1",
        peer.macro_f1(codes, peer.out_of_fold(X, codes, folds)),
    )


def tables():
    for task in TASKS:
        X, codes, _ = arrays(task)
        folds = cs.evaluate(*files(task), model="centroid").data
        order = (
            pl.read_parquet(files(task)[0])
            .select("object_id")
            .join(
                pl.DataFrame({"object_id": folds.ids, "fold": folds.folds}),
                "object_id",
                maintain_order="left",
            )
        )
        found = peer.out_of_fold(X, codes, order["fold"].to_numpy())
        yield Figure(f"`ztf_paper`, {task}, XGBoost: macro-F1", peer.macro_f1(codes, found))
    features = pl.read_parquet(DATA / "elasticc_anomalies" / "features.parquet")
    table = features.join(pl.read_csv(DATA / "elasticc_anomalies" / "labels.csv"), on="object_id")
    training, test, names = table.filter(split="train"), table.filter(split="test"), features.columns[1:]
    detector = DistanceAnomaly().fit(training[names].to_numpy(), training["label"].to_numpy())
    area = roc_auc_score(~test["known"], detector.decision_function(test[names].to_numpy()))
    yield Figure("`elasticc_anomalies`, distclassipy: ROC area", area)


def run():
    for job in (tables, ztf_supernovae, plasticc, crts):
        yield from job()
