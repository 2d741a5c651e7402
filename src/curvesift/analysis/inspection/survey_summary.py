"""A summary of a classified survey whose size does not grow with the number of objects."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import polars as pl

from curvesift._utils.html_repr import Displayed
from curvesift._utils.text import count_of
from curvesift.analysis.inspection.single_object import View, view_of
from curvesift.curves import LightCurves
from curvesift.errors import InputError
from curvesift.features.base import FeatureSettings
from curvesift.io.columns.ids import match
from curvesift.io.options import Readable

KEPT = 24
EDGES = np.linspace(0, 1, 41)


@dataclass(frozen=True)
class Kept:
    """One object's answer, with its curve if it has one. Those of least `rank` are kept."""

    rank: tuple[float, float, str]
    answer: dict[str, Any]
    curve: LightCurves | None = None


@dataclass(frozen=True, repr=False)
class Highlights(Displayed):
    """Counts, and the few objects most worth a look. Those of chunks merge into that of the whole.

    Attributes
    ----------
    classes, statuses
        Objects given each class, and each status.
    confidence, anomaly
        Objects whose winning probability, and whose anomaly score, lie in each fortieth of 0 to 1.
    anomalous, uncertain
        The objects of highest anomaly score, and of lowest winning probability.
    """

    classes: dict[str, int]
    statuses: dict[str, int]
    confidence: np.ndarray
    anomaly: np.ndarray
    anomalous: tuple[Kept, ...]
    uncertain: tuple[Kept, ...]
    settings: FeatureSettings

    @classmethod
    def of(
        cls,
        predictions: pl.DataFrame,
        source: Readable | None = None,
        settings: FeatureSettings = FeatureSettings(),
    ) -> Self:
        """Summarise what `Model.classify` gave.

        Parameters
        ----------
        predictions
            Its table.
        source : optional
            The `LightCurves` that were classified, from which the kept objects' curves are copied.
        settings
            The range of periods in which to fold them: the model's `inputs.settings`.
        """
        names = [column.removeprefix("p_") for column in predictions.columns if column.startswith("p_")]
        probabilities = np.column_stack([predictions[f"p_{name}"].to_numpy() for name in names])
        confidence, anomaly = probabilities.max(axis=1), predictions["anomaly"].to_numpy()
        ids = predictions["object_id"]

        def least(first: np.ndarray, second: np.ndarray) -> tuple[Kept, ...]:
            rows = np.flatnonzero(~np.isnan(first))
            if len(rows) > KEPT:
                rows = rows[first[rows] <= np.partition(first[rows], KEPT - 1)[KEPT - 1]]
            # Ties go by id, so that the choice does not depend on how the objects were split up.
            keys = first[rows].tolist(), np.nan_to_num(second[rows]).tolist(), map(str, ids.gather(rows))
            best = heapq.nsmallest(KEPT, zip(zip(*keys, strict=True), rows.tolist(), strict=True))
            return tuple(Kept(rank, answer(row)) for rank, row in best)

        def answer(row: int) -> dict[str, Any]:
            first, second = np.argsort(-probabilities[row], kind="stable")[:2]
            return {
                "object_id": str(ids[row]),
                "class": names[first],
                "probability": float(confidence[row]),
                "runner_up": names[second],
                "runner_up_probability": float(probabilities[row, second]),
                "anomaly": float(anomaly[row]),
                "status": predictions["status"][row],
            }

        counts = Counter(predictions["class"].to_list())
        return cls(
            {name: counts[name] for name in names},
            dict(Counter(predictions["status"].to_list())),
            np.histogram(confidence[~np.isnan(confidence)], EDGES)[0],
            np.histogram(anomaly[~np.isnan(anomaly)], EDGES)[0],
            _with_curves(least(-anomaly, confidence), source),
            _with_curves(least(confidence, -anomaly), source),
            settings,
        )

    def merged(self, other: Self) -> Self:
        """The summary of both sets of objects."""
        return replace(
            self,
            classes={name: count + other.classes[name] for name, count in self.classes.items()},
            statuses=dict(Counter(self.statuses) + Counter(other.statuses)),
            confidence=self.confidence + other.confidence,
            anomaly=self.anomaly + other.anomaly,
            anomalous=_least(self.anomalous + other.anomalous),
            uncertain=_least(self.uncertain + other.uncertain),
        )

    def with_curves(self, curve_of: Callable[[str], LightCurves]) -> Self:
        """With each kept object's curve looked up by its id."""
        anomalous, uncertain = (
            tuple(replace(one, curve=curve_of(one.answer["object_id"])) for one in kept)
            for kept in (self.anomalous, self.uncertain)
        )
        return replace(self, anomalous=anomalous, uncertain=uncertain)

    @property
    def objects(self) -> int:
        return sum(self.statuses.values())

    def views(self, kept: Iterable[Kept]) -> list[View]:
        """The curves of `anomalous` or `uncertain`, folded where they are periodic."""
        return [view_of(one.curve, self.settings) for one in kept if one.curve is not None]

    def __repr__(self) -> str:
        return f"<Highlights: {count_of(self.objects, 'object')}, {len(self.classes)} classes>"


def _least(kept: Iterable[Kept]) -> tuple[Kept, ...]:
    return tuple(heapq.nsmallest(KEPT, kept, key=lambda one: one.rank))


def _with_curves(kept: tuple[Kept, ...], source: object) -> tuple[Kept, ...]:
    if not isinstance(source, LightCurves):
        return kept
    positions = match(pl.Series([one.answer["object_id"] for one in kept], dtype=pl.String), source.ids)
    if (positions < 0).any():
        raise InputError("some classified objects are not among the curves: give those that were classified")
    return tuple(replace(one, curve=source.take([at])) for one, at in zip(kept, positions, strict=True))
