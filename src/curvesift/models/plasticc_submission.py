"""Predictions in the form of the PLAsTiCC challenge's submission."""

import polars as pl

from curvesift.errors import InputError, option

_UNSEEN = "99"


def submission(predictions: pl.DataFrame) -> pl.DataFrame:
    """`object_id`, then `class_<number>` for each class and for 99, the class absent from training.

    Class 99 weighs 2 in the challenge, against 16 for the other classes together. Those odds are multiplied
    by how much likelier an anomaly score is for an unseen class: scores of known classes are uniform, and
    those of unseen ones are taken to have the density ½ + 2a³. An object with no class gets even shares.
    """
    classes = [name.removeprefix("p_") for name in predictions.columns if name.startswith("p_")]
    if not all(name.isdecimal() for name in classes) or _UNSEEN in classes:
        raise InputError(f"{option('kaggle')} needs a model whose classes are PLAsTiCC's numbers, without 99")
    odds = (0.5 + 2 * pl.col("anomaly") ** 3).fill_null(1.0) * 2 / 16
    known = [
        (pl.col(f"p_{name}").fill_null(1 / len(classes)) / (1 + odds)).alias(f"class_{name}")
        for name in sorted(classes, key=int)
    ]
    return predictions.select("object_id", *known, (odds / (1 + odds)).alias(f"class_{_UNSEEN}"))
