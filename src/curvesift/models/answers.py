"""What a model says of some objects, and its table."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

UNCERTAIN, UNFAMILIAR = "uncertain", "unfamiliar"


@dataclass(frozen=True)
class Answers:
    """`probabilities` has shape (objects, classes), with NaN for an object that has no class."""

    classes: tuple[str, ...]
    probabilities: np.ndarray
    anomaly: np.ndarray
    status: np.ndarray
    catalogue: Mapping[str, np.ndarray]

    def table(self, ids: pl.Series) -> pl.DataFrame:
        best = np.where(
            np.isnan(self.probabilities[:, 0]), len(self.classes), self.probabilities.argmax(axis=1)
        )
        chances = zip((f"p_{name}" for name in self.classes), self.probabilities.T.copy(), strict=True)
        reported = ((name, column) for name, column in self.catalogue.items() if not name.startswith("_"))
        return pl.DataFrame(
            [
                ids,
                pl.Series("class", [*self.classes, None], pl.String).gather(best),
                *(
                    pl.Series(name, column, nan_to_null=True)
                    for name, column in (*chances, ("anomaly", self.anomaly))
                ),
                pl.Series("status", self.status.tolist(), pl.String),
                *(pl.Series(name, column, nan_to_null=True) for name, column in reported),
            ]
        )
