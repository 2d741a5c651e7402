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
from curvesift.analysis.inspection.single_object import Ephemeris, View, view_of
from curvesift.curves import LightCurves
from curvesift.errors import InputError
from curvesift.features.base import FeatureSettings
from curvesift.io.options import Readable
from curvesift.models.feature_matrix import USABLE

KEPT = 24
# Of each class: the examples shown, and the objects drawn in a diagram. Only the largest classes are shown.
EXAMPLES, _DRAWN, MOST_CLASSES_SHOWN = 4, 300, 24
_DRAWN_COLUMNS = ("period", "amplitude", "ra", "dec")
_FOLDED_BELOW = 0.01
EDGES = np.linspace(0, 1, 41)


@dataclass(frozen=True)
class Kept:
    """One object's answer, with its curve if it has one. Those of least `rank` are kept."""

    rank: tuple[float, float, str]
    answer: dict[str, Any]
    curve: LightCurves | None = None
    fold: Ephemeris | None = None
    is_measured: bool = False  # whether the table gave its period, or said that it has none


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
    examples
        The surest objects of each class.
    sample
        The `class`, `period`, `amplitude`, `ra` and `dec` of some hundreds of each class, drawn by their ids.
    """

    classes: dict[str, int]
    statuses: dict[str, int]
    confidence: np.ndarray
    anomaly: np.ndarray
    anomalous: tuple[Kept, ...]
    uncertain: tuple[Kept, ...]
    settings: FeatureSettings
    examples: dict[str, tuple[Kept, ...]]
    sample: pl.DataFrame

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

        def least(first: np.ndarray, second: np.ndarray, count: int = KEPT) -> tuple[Kept, ...]:
            rows = np.flatnonzero(~np.isnan(first))
            if len(rows) > count:
                rows = rows[first[rows] <= np.partition(first[rows], count - 1)[count - 1]]
            # Ties go by id, so that the choice does not depend on how the objects were split up.
            keys = first[rows].tolist(), np.nan_to_num(second[rows]).tolist(), map(str, ids.gather(rows))
            best = heapq.nsmallest(count, zip(zip(*keys, strict=True), rows.tolist(), strict=True))
            return tuple(
                Kept(rank, answer(row), None, fold(row), "epoch" in predictions) for rank, row in best
            )

        def fold(row: int) -> Ephemeris | None:
            if (
                "epoch" not in predictions
                or predictions["epoch"][row] is None
                or predictions["false_alarm"][row] > _FOLDED_BELOW
            ):
                return None
            return Ephemeris(predictions["period"][row], predictions["epoch"][row])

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
        winners, is_ok = probabilities.argmax(axis=1), (predictions["status"] == USABLE).to_numpy()
        doubts = {
            name: np.where(is_ok & (winners == code), -confidence, np.nan) for code, name in enumerate(names)
        }
        summary = cls(
            {name: counts[name] for name in names},
            dict(Counter(predictions["status"].to_list())),
            np.histogram(confidence[~np.isnan(confidence)], EDGES)[0],
            np.histogram(anomaly[~np.isnan(anomaly)], EDGES)[0],
            least(-anomaly, confidence),
            least(confidence, -anomaly),
            settings,
            {name: least(doubt, anomaly, EXAMPLES) for name, doubt in doubts.items()},
            _sample_of(predictions),
        )
        if not isinstance(source, LightCurves):
            return summary
        try:
            return summary.with_curves(source.object)
        except InputError as error:
            raise InputError(f"some of the table's objects are not among the curves: {error}") from error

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
            examples={
                name: _least(kept + other.examples[name], EXAMPLES) for name, kept in self.examples.items()
            },
            sample=_drawn(pl.concat([self.sample, other.sample])),
        )

    def with_curves(self, curve_of: Callable[[str], LightCurves]) -> Self:
        """With each kept object's curve looked up by its id."""

        def filled(kept: tuple[Kept, ...]) -> tuple[Kept, ...]:
            return tuple(replace(one, curve=curve_of(one.answer["object_id"])) for one in kept)

        examples = {
            name: filled(kept) if name in self.classes_shown else kept for name, kept in self.examples.items()
        }
        return replace(
            self, anomalous=filled(self.anomalous), uncertain=filled(self.uncertain), examples=examples
        )

    @property
    def classes_shown(self) -> list[str]:
        return sorted(
            (name for name in self.classes if self.examples[name]), key=lambda name: -self.classes[name]
        )[:MOST_CLASSES_SHOWN]

    @property
    def objects(self) -> int:
        return sum(self.statuses.values())

    def views(self, kept: Iterable[Kept]) -> list[View]:
        """The kept objects' curves, folded where they are periodic."""
        return [
            View(one.curve, one.fold) if one.is_measured else view_of(one.curve, self.settings)
            for one in kept
            if one.curve is not None
        ]

    def __repr__(self) -> str:
        return f"<Highlights: {count_of(self.objects, 'object')}, {len(self.classes)} classes>"


def _least(kept: Iterable[Kept], count: int = KEPT) -> tuple[Kept, ...]:
    return tuple(heapq.nsmallest(count, kept, key=lambda one: one.rank))


def _sample_of(predictions: pl.DataFrame) -> pl.DataFrame:
    columns = (
        pl.col(name) if name in predictions else pl.lit(None, pl.Float64).alias(name)
        for name in _DRAWN_COLUMNS
    )
    chosen = predictions.filter(status=USABLE).with_columns(pl.col("object_id").cast(pl.String))
    return _drawn(chosen.select("object_id", "class", *columns))


def _drawn(table: pl.DataFrame) -> pl.DataFrame:
    return table.filter(pl.col("object_id").hash().rank("ordinal").over("class") <= _DRAWN).sort("object_id")
