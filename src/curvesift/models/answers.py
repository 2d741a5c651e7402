"""What a model says of some objects, and its table."""

from collections.abc import Mapping, Sequence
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
    family_of: Mapping[str, str] | None = None

    def table(self, ids: pl.Series) -> pl.DataFrame:
        chances = zip((f"p_{name}" for name in self.classes), self.probabilities.T.copy(), strict=True)
        reported = ((name, column) for name, column in self.catalogue.items() if not name.startswith("_"))
        return pl.DataFrame(
            [
                ids,
                _likeliest("class", self.classes, self.probabilities),
                *self._families(),
                *(
                    pl.Series(name, column, nan_to_null=True)
                    for name, column in (*chances, ("anomaly", self.anomaly))
                ),
                pl.Series("status", self.status.tolist(), pl.String),
                *(pl.Series(name, column, nan_to_null=True) for name, column in reported),
            ]
        )

    def _families(self) -> list[pl.Series]:
        if self.family_of is None:
            return []
        families, codes = np.unique([self.family_of[name] for name in self.classes], return_inverse=True)
        sums = [self.probabilities[:, codes == code].sum(axis=1) for code in range(len(families))]
        return [_likeliest("family", families.tolist(), np.column_stack(sums))]


def _likeliest(column: str, names: Sequence[str], probabilities: np.ndarray) -> pl.Series:
    best = np.where(np.isnan(probabilities[:, 0]), len(names), probabilities.argmax(axis=1))
    return pl.Series(column, [*names, None], pl.String).gather(best)
