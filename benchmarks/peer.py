"""Each command's job as an astronomer would script it today, with the fastest tools for each step.

polars reads and sorts, nifty-ls finds the highest peak, light-curve gives statistics, NumPy fits four
harmonics, and XGBoost classifies. Like the commands, each job imports only what it needs.

    python -m benchmarks.peer JOB CURVES MODEL_OR_OUTPUT [LABELS]
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

# light-curve's nearest counterparts of our simple statistics.
STATISTICS = (
    "Amplitude", "AndersonDarlingNormal", "BeyondNStd", "Cusum", "EtaE", "ExcessVariance",
    "InterPercentileRange", "Kurtosis", "LinearTrend", "MaximumSlope", "Mean", "MeanVariance",
    "MedianAbsoluteDeviation", "MedianBufferRangePercentage", "PercentAmplitude", "Skew",
    "StandardDeviation", "StetsonK",
)  # fmt: skip
IRSA_NAMES = {"oid": "object_id", "hjd": "time", "filtercode": "band", "magerr": "mag_err"}
PLASTICC_NAMES = {"mjd": "time", "passband": "band", "flux": "mag", "flux_err": "mag_err"}
# The default search of `find_periods`, for a ground-based survey.
HIGHEST_FREQUENCY, STEP_TIMES_BASELINE = 1 / 0.03, 0.4


def threads():
    return int(os.environ.get("CURVESIFT_THREADS", os.cpu_count()))


def read(path):
    """The finite rows, by object, band and time. Repeats and flags are not looked for."""
    table = (pl.read_parquet if str(path).endswith(".parquet") else pl.read_csv)(path)
    table = table.rename(PLASTICC_NAMES if "passband" in table.columns else IRSA_NAMES, strict=False)
    table = table.select("object_id", "band", "time", "mag", "mag_err")
    return table.filter(pl.col("mag").is_finite(), pl.col("mag_err") > 0).sort("object_id", "band", "time")


def stars_of(table):
    """The ids, and each star's times, magnitudes and errors. Every star here has one band."""
    runs = table["object_id"].rle().struct.unnest()
    cuts = runs["len"].cum_sum().to_numpy()[:-1]
    columns = (np.split(table[name].to_numpy(), cuts) for name in ("time", "mag", "mag_err"))
    return runs["value"].alias("object_id"), list(zip(*columns, strict=True))


def periods(stars, highest=HIGHEST_FREQUENCY, step_times_baseline=STEP_TIMES_BASELINE):
    import nifty_ls

    def highest_peak(star):
        step = step_times_baseline / np.ptp(star[0])
        grid = 1 / np.ptp(star[0]), highest, int(highest / step)
        found = nifty_ls.lombscargle(*star, *grid, backend="finufft", nthreads=1)
        return 1 / (found.fmin + found.df * np.nanargmax(found.power))

    with ThreadPoolExecutor(threads()) as pool:
        return np.array(list(pool.map(highest_peak, stars)))


def statistics(bands):
    import light_curve

    extractor = light_curve.Extractor(*(getattr(light_curve, name)() for name in STATISTICS))
    return extractor.many(bands, sorted=True, check=False, fill_value=np.nan, n_jobs=threads())


def harmonics(star, period):
    time, mag, error = star
    waves = np.exp(2j * np.pi * np.outer(time / period, np.arange(1, 5)))
    basis = np.column_stack([np.ones(len(time)), waves.real, waves.imag])
    fitted = np.linalg.lstsq(basis / error[:, None], mag / error)[0]
    terms = fitted[1:5] + 1j * fitted[5:]
    return [period, *np.abs(terms), *np.angle(terms[1:] / terms[0] ** np.arange(2, 5))]


def features(stars):
    return np.column_stack([statistics(stars), list(map(harmonics, stars, periods(stars)))])


def fitted(X, codes, weights=None, **parameters):
    """XGBoost with every class weighing the same, as ours do, unless the rows' weights are given."""
    from sklearn.utils.class_weight import compute_sample_weight
    from xgboost import XGBClassifier

    weights = compute_sample_weight("balanced", codes) if weights is None else weights
    X = np.clip(X, -1e30, 1e30)
    return XGBClassifier(n_jobs=threads(), **parameters).fit(X, codes, sample_weight=weights)


def out_of_fold(X, codes, folds, weights=None, **parameters):
    """Probabilities, on the same folds as ours."""
    found = np.empty((len(codes), codes.max() + 1))
    for fold in np.unique(folds):
        kept = folds != fold
        model = fitted(X[kept], codes[kept], None if weights is None else weights[kept], **parameters)
        found[~kept] = model.predict_proba(np.clip(X[~kept], -1e30, 1e30))
    return found


def beside(ids, path):
    """A table's rows in the order of these ids."""
    table = pl.read_csv(path, schema_overrides={"object_id": ids.dtype})
    return ids.to_frame().join(table, on="object_id", how="left", maintain_order="left")


def labels_of(ids, path):
    """Each object's class as a code, and its fold."""
    table = beside(ids, path)
    return np.unique(table["label"], return_inverse=True)[1], table["fold"].to_numpy()


def macro_f1(codes, probabilities):
    from sklearn.metrics import f1_score

    return f1_score(codes, probabilities.argmax(axis=1), average="macro")


def loaded(path):
    import xgboost

    return xgboost.Booster({"nthread": threads()}, model_file=path)


def contributions(booster, X):
    import xgboost

    return booster.predict(xgboost.DMatrix(X), pred_contribs=True)


def main(job, source, target, labels=None):
    table = read(source)
    if job == "convert":
        return table.write_parquet(target)
    ids, stars = stars_of(table)
    if job in ("periods", "features"):
        values = periods(stars) if job == "periods" else features(stars)
        return pl.DataFrame(values).with_columns(ids).write_parquet(target)
    X = features(stars)
    if job in ("classify", "explain"):
        booster = loaded(target)
        return print(booster.inplace_predict(X).argmax(1) if job == "classify" else contributions(booster, X))
    codes, folds = labels_of(ids, labels)
    print(macro_f1(codes, out_of_fold(X, codes, folds)))
    return fitted(X, codes).save_model(target) if job == "train" else None


if __name__ == "__main__":
    main(*sys.argv[1:])
