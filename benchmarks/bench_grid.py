"""The distance paper's timing grid (section 6.2), and tables in other memory layouts.

The plots go to benchmark-grid.png in the working folder.
"""

import distclassipy
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

import curvesift as cs
from benchmarks.harness import Timing, measure
from curvesift._utils.threads import thread_count

ROWS, WIDTHS = (100, 1000, 10_000), (10, 100, 500)
MODELS = {
    "Forest, 100 trees": lambda: RandomForestClassifier(n_jobs=thread_count(), random_state=0),
    "distclassipy, Clark": lambda: distclassipy.DistanceMetricClassifier("clark"),
    "distclassipy, Canberra": lambda: distclassipy.DistanceMetricClassifier("canberra"),
    "curvesift, Clark": lambda: cs.DistanceMetricClassifier("clark"),
    "curvesift, Canberra": lambda: cs.DistanceMetricClassifier("canberra"),
}
COLOURS = ("#000000", "#E69F00", "#D55E00", "#56B4E9", "#0072B2")


def fit_and_predict(name, X, y):
    return measure(lambda: MODELS[name]().fit(X, y).predict(X), repeats=10, budget=0.5)


def draw(seconds):
    figure = Figure((11, 3.6), layout="constrained")
    grid, by_rows, by_width = figure.subplots(1, 3)
    widths, rows = np.meshgrid(WIDTHS, ROWS)
    for (name, times), colour in zip(seconds.items(), COLOURS, strict=True):
        grid.scatter(
            widths,
            rows,
            2500 * np.sqrt(times / max(map(np.max, seconds.values()))),
            "none",
            edgecolors=colour,
        )
        by_rows.loglog(ROWS, times[:, 1], "o-", color=colour, label=name)
        by_width.loglog(WIDTHS, times[1], "o-", color=colour)
    grid.set(xscale="log", yscale="log", xlabel="Features", ylabel="Objects", title="Area grows as √time")
    grid.margins(0.2)
    by_rows.set(xlabel="Objects", ylabel="Fit and predict (s)", title=f"{WIDTHS[1]} features")
    by_width.set(xlabel="Features", ylabel="Fit and predict (s)", title=f"{ROWS[1]:,} objects")
    figure.legend(loc="outside lower center", ncols=len(seconds), frameon=False)
    figure.savefig("benchmark-grid.png", dpi=90)


def run():
    for name in MODELS:
        fit_and_predict(name, *make_classification(random_state=0))
    seconds = {name: np.empty((len(ROWS), len(WIDTHS))) for name in MODELS}
    for row, column in np.ndindex(len(ROWS), len(WIDTHS)):
        X, y = make_classification(ROWS[row], WIDTHS[column], n_informative=5, n_classes=4, random_state=0)
        costs = {name: fit_and_predict(name, X, y) for name in MODELS}
        for name, cost in costs.items():
            seconds[name][row, column] = cost.seconds
        ours, forest = costs["curvesift, Canberra"], costs["Forest, 100 trees"]
        job = f"Fit and predict {ROWS[row]:,} × {WIDTHS[column]}: canberra"
        note = f"{forest.seconds / ours.seconds:,.0f} times as fast as a forest"
        yield Timing(job, ours, "distclassipy", costs["distclassipy, Canberra"], note)
    draw(seconds)

    X, y = make_classification(50_000, 32, n_informative=8, n_classes=10, random_state=0)
    for layout, table in {
        "float32": X.astype(np.float32),
        "Fortran order": np.asfortranarray(X),
        "pandas": pd.DataFrame(X),
    }.items():
        ours, theirs = (
            fit_and_predict(f"{who}, Canberra", table, y) for who in ("curvesift", "distclassipy")
        )
        yield Timing(f"Fit and predict 50,000 × 32, {layout}", ours, "distclassipy", theirs)
