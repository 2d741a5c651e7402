"""The command that runs the paper's study."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cyclopts import Parameter

from curvesift._utils.text import some_of
from curvesift.cli.console import print_table
from curvesift.cli.options import (
    Extracting,
    Inputs,
    Json,
    LabelColumn,
    LabelFile,
    Reading,
    Repeated,
    ReportFolder,
    class_numbers,
    page_writer,
    split_commas,
)

if TYPE_CHECKING:
    from curvesift.analysis.study.result import Study


@Parameter(name="*", group="Study")
@dataclass(frozen=True)
class Studying:
    """The task, and how its objects are prepared.

    Parameters
    ----------
    classes
        Study only these classes, as in CEP,RR,RRc.
    against_rest
        Study this class against all the others together.
    candidates
        The features to select from, with commas between. They are not pruned.
    drop_band
        Drop one band's features, as the paper drops g. Repeatable.
    metric
        The metrics, with commas between, or all. The default is the paper's 18.
    keep_unbalanced
        Do not cut every class to the size of the smallest.
    keep_outliers
        Do not drop training objects that lie far from their class.
    max_correlation
        Of features with a larger |r|, keep only the first.
    max_features
        The longest selection path.
    holdout
        Other curves or features, to score the final models on. Repeatable.
    holdout_labels
        Their labels, if they are not in --labels.
    share
        How common a class is in use, as in RR=494. Give one for each class.
    hierarchy
        A table of class and parent, for the page to draw as a tree.
    seed
        For balancing, shuffling and the forests.
    """

    labels: LabelFile
    label_column: LabelColumn = None
    classes: Repeated = ()
    against_rest: str | None = None
    candidates: Repeated = ()
    drop_band: Repeated = ()
    metric: Repeated = ()
    keep_unbalanced: bool = False
    keep_outliers: bool = False
    max_correlation: float = 0.9
    max_features: int = 40
    holdout: Repeated = ()
    holdout_labels: Path | None = None
    share: Repeated = ()
    hierarchy: Path | None = None
    seed: int = 0

    def keywords(self, reading: Reading) -> dict[str, Any]:
        """As `curvesift.study` takes them."""
        from curvesift.distance.formulas import PAPER_METRICS
        from curvesift.io.labels import read_labels
        from curvesift.io.read import read_input

        shares = class_numbers(self.share, "--share", "RR=494")
        return {
            "labels": read_labels(self.labels, self.label_column),
            "classes": split_commas(self.classes),
            "against_rest": self.against_rest,
            "candidates": split_commas(self.candidates),
            "drop_bands": split_commas(self.drop_band),
            "metrics": split_commas(self.metric) or PAPER_METRICS,
            "balance": not self.keep_unbalanced,
            "drop_outliers": not self.keep_outliers,
            "max_correlation": self.max_correlation,
            "max_features": self.max_features,
            "holdout": read_input(list(self.holdout), **reading.keywords()) if self.holdout else None,
            "holdout_labels": self.holdout_labels and read_labels(self.holdout_labels, self.label_column),
            "shares": shares or None,
            "hierarchy": self.hierarchy,
            "seed": self.seed,
        }


def study(
    inputs: Inputs,
    /,
    *,
    studying: Studying,
    as_json: Json = False,
    output: ReportFolder = None,
    reading: Reading = Reading(),
    extracting: Extracting = Extracting(),
) -> None:
    """Select features for each distance metric, and compare the metrics with random forests."""
    from curvesift.analysis.study.study import study as run_study
    from curvesift.io.read import read_input

    write_page = page_writer(output, "study")
    options = studying.keywords(reading) | extracting.keywords()
    result = run_study(read_input(inputs, **reading.keywords()), **options)
    if as_json:
        print(json.dumps(result.summary(), indent=2))
    else:
        print_study(result)
    write_page(result)


def print_study(result: "Study") -> None:
    """The metrics and forests, the paper's table 3, the common features and the confidences."""
    summary = result.summary()
    best, metrics = summary["best"], summary["metrics"]
    print(f"Macro-F1 of {summary['objects']:,} objects, choosing from {len(summary['features'])} features")
    print(
        "f1 comes from folds that took no part in selection. optimistic_f1, the paper's measure, does not.\n"
    )
    figures = list(next(iter(summary["forests"].values())))
    rows = [
        (name, *(one[key] for key in figures), one["optimistic_f1"], some_of(one["features"]))
        for name, one in metrics.items()
    ]
    print_table(("metric", *figures, "optimistic_f1", "features"), rows)
    print()
    others = {f"forest, {name}": one for name, one in summary["forests"].items()}
    others = {"best metric of each fold": best} | others
    print_table(("model", *figures), [(name, *(one[key] for key in figures)) for name, one in others.items()])

    print("\nOver the metrics\n")
    spread = summary["over_metrics"]
    print_table(("", *spread["f1"]), [(name, *levels.values()) for name, levels in spread.items()])

    leader = metrics[best["metric"]]

    def quartiles(name: str) -> list[float | str]:
        return ["-" if accuracy is None else accuracy for accuracy in leader["robustness"][name]]

    print(f"\nCommon features, with {best['metric']}'s importance and its accuracy in each quartile\n")
    print_table(
        ("feature", "metrics", "importance", "std", "Q1", "Q2", "Q3", "Q4"),
        [
            (name, count, *leader["importance"][name].values(), *quartiles(name))
            for name, count in summary["common_features"].items()
        ],
    )

    print("\nMacro-F1 when a confidence picks the class\n")
    print_table(
        ("metric", *leader["confidence_f1"]),
        [(name, *one["confidence_f1"].values()) for name, one in metrics.items()],
    )
