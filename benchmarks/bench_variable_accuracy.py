"""Classifying `crts` on its given folds with the `variable` set, through the command and its defaults."""

import json

from benchmarks.harness import DATA, Figure, command


def run():
    folder = DATA / "crts"
    options = "--features variable --model boosted --model distance --json".split()  # noqa: SIM905
    printed = command(
        "evaluate", folder / "observations.parquet", "--labels", folder / "labels.csv", *options
    )
    for kind, scores in json.loads(printed).items():
        note = f"accuracy {scores['accuracy']:.3f}, mean recall {scores['mean_recall']:.3f}"
        yield Figure(f"`crts`, `variable` set, `{kind}`: macro-F1", scores["macro_f1"], note)
