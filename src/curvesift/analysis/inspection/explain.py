"""Why a trained model of any kind gave one object its class."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from curvesift._utils.html_repr import Displayed
from curvesift._utils.text import percent, spoken
from curvesift.analysis.inspection.history import history_of
from curvesift.curves import LightCurves, position_of
from curvesift.distance._core.ranks import TURN
from curvesift.errors import InputError, option
from curvesift.features.base import Feature
from curvesift.features.extract import feature_set
from curvesift.io.options import Readable
from curvesift.io.read import read_input
from curvesift.models.answers import UNFAMILIAR
from curvesift.models.inputs import ids_of, rows_of
from curvesift.models.kinds.table import KINDS
from curvesift.models.load import as_model
from curvesift.models.model import Model

if TYPE_CHECKING:
    from curvesift.analysis.inspection.single_object import ObjectFits

_NEGLIGIBLE, _MOST_BLAMED = 1e-3, 3


@dataclass(frozen=True)
class Side:
    """One class's side of a reason.

    Attributes
    ----------
    low, high
        The class's 16th and 84th percentiles. For an angle, `low > high` means that it passes through zero.
    share
        The feature's part of the distance to the class; for boosted trees, XGBoost's contribution to the
        class's margin.
    """

    name: str
    low: float
    high: float
    share: float


@dataclass(frozen=True)
class Reason:
    """One feature against the two leading classes. Positive `evidence` favours the winner."""

    feature: Feature
    value: float
    evidence: float
    winner: Side
    runner_up: Side

    @property
    def favours(self) -> str:
        return spoken((self.winner if self.evidence >= 0 else self.runner_up).name)

    @property
    def quantity(self) -> str:
        """The value with its unit."""
        return "not measured" if np.isnan(self.value) else f"{self.value:.4g} {self.feature.unit}".rstrip()

    @property
    def comparison(self) -> str:
        """Where the value lies against both ranges, in words."""
        return "; ".join(self._against(side) for side in (self.winner, self.runner_up))

    def _against(self, side: Side) -> str:
        if np.isnan(side.low):
            return f"{spoken(side.name)} has no known range"
        span = f"{side.low:.3g} to {side.high:.3g}"
        if np.isnan(self.value):
            return f"{spoken(side.name)} usually has {span}"
        if self.feature.circular:
            place = (
                "typical of"
                if (self.value - side.low) % TURN <= (side.high - side.low) % TURN
                else "unusual for"
            )
        else:
            place = (
                "low for" if self.value < side.low else "high for" if self.value > side.high else "typical of"
            )
        return f"{place} {spoken(side.name)} ({span})"


@dataclass(frozen=True, repr=False)
class ObjectExplanation(Displayed):
    """What `curvesift.explain` finds. An object with no class has a `status` and no probabilities or reasons.

    Attributes
    ----------
    curve
        The object in the model's bands; None if it came from a table of features.
    probabilities
        Of every class, likeliest first.
    anomaly, status
        As in `Model.classify`.
    reasons
        For every feature, from the strongest evidence either way to the weakest.
    unusual
        Those of the reasons whose features make the object unfamiliar, if it is.
    catalogue
        The catalogue's columns of `Model.classify`.
    """

    model: Model
    object_id: str | int
    curve: LightCurves | None
    status: str
    anomaly: float = np.nan
    probabilities: Mapping[str, float] = field(default_factory=dict)
    reasons: tuple[Reason, ...] = ()
    unusual: tuple[Reason, ...] = ()
    catalogue: Mapping[str, float | None] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<ObjectExplanation: {self.verdict}>"

    @property
    def verdict(self) -> str:
        """The answer, as a sentence."""
        if not self.probabilities:
            return f"Object {self.object_id} has no class: {self.status}."
        (winner, first), (runner_up, second), *_ = self.probabilities.items()
        return (
            f"Object {self.object_id} is most likely {spoken(winner)} ({percent(first)}),"
            f" ahead of {spoken(runner_up)} ({percent(second)})."
        )

    @property
    def doubt(self) -> str:
        """A sentence if the class is ruled out, the object unfamiliar, or its period insecure."""
        if not self.probabilities:
            return ""
        winner, reasons = next(iter(self.probabilities)), {one.feature.name: one for one in self.reasons}
        for name in self.model.limits:
            if self.model.rules_out(name, reasons[name].value, self.model.classes.index(winner)):
                value, meaning = reasons[name].quantity, reasons[name].feature.meaning
                return f"{name} = {value} is impossible for {spoken(winner)}. {meaning}."
        if self.unusual:
            values = ", ".join(f"{one.feature.name} = {one.quantity}" for one in self.unusual)
            return f"It is unlike the training objects in {values}."
        fold = self.portrait.fold if self.model.inputs.feature_set == "variable" and self.portrait else None
        if fold is None or fold.convincing or self.catalogue.get("period") is None:
            return ""
        return f"Its best period, {fold.period:.6g} days, is not secure: doubt any reason that rests on it."

    @property
    def evidence_unit(self) -> str:
        return KINDS[self.model.kind].evidence_unit

    def deciding(self, count: int = 8) -> list[Reason]:
        """The strongest reasons. A missing value is one only for trees, which branch on it."""
        trees = KINDS[self.model.kind].branches_on_missing
        known = [reason for reason in self.reasons if trees or not np.isnan(reason.value)]
        return [one for one in known if abs(one.evidence) > _NEGLIGIBLE * abs(known[0].evidence)][:count]

    def table(self) -> pl.DataFrame:
        """A row for each reason."""
        return pl.DataFrame(
            {
                "feature": reason.feature.name,
                "value": reason.value,
                "unit": reason.feature.unit,
                "evidence": reason.evidence,
                **{f"winner_{name}": value for name, value in vars(reason.winner).items()},
                **{f"runner_up_{name}": value for name, value in vars(reason.runner_up).items()},
                "meaning": reason.feature.meaning,
            }
            for reason in self.reasons
        )

    @cached_property
    def history(self) -> pl.DataFrame | None:
        """A transient's class and probabilities after each night; None for any other object."""
        if self.curve is None or self.model.inputs.feature_set != "transient" or not self.probabilities:
            return None
        return history_of(self.model, self.curve)

    @cached_property
    def portrait(self) -> "ObjectFits | None":
        """The fold and the periodogram, or the fitted shape. They are found only when asked for."""
        from curvesift.analysis.inspection.single_object import fits_of

        inputs = self.model.inputs
        if self.curve is None or inputs.feature_set is None:
            return None
        is_transient = feature_set(inputs.feature_set).brightness == "flux"
        fits = fits_of(inputs.within_range(self.curve), inputs.settings, is_transient)
        if fits.fold is None or "period" not in self.catalogue:
            return fits
        # The class has had its say in the period.
        period, epoch = self.catalogue["period"], self.catalogue["epoch"]
        return replace(fits, fold=replace(fits.fold, period=period, epoch=epoch or 0.0) if period else None)


def explain(
    model: Model | str | os.PathLike[str], source: Readable, object_id: str | int | None = None
) -> ObjectExplanation:
    """Set one object's features against its two likeliest classes.

    Parameters
    ----------
    model
        From `curvesift.train` or `curvesift.load`: a distance, centroid or boosted model. Or its file.
    source
        `LightCurves`, a table of the model's features, or anything that `curvesift.read` takes.
    object_id
        As text or as a number. It can be left out if there is only one object.
    """
    model = as_model(model)
    source = read_input(source)
    ids = ids_of(source)
    if object_id is None and len(ids) != 1:
        raise InputError(f"there are {len(ids):,} objects: choose one by its id, with {option('object')}")
    one = rows_of(source, np.array([0 if object_id is None else position_of(ids, object_id)]))
    whole, model = model, model.deciding(one)
    measured, inputs = model.inputs.measure(one, warn=whole is model), model.inputs
    answers = model.answers(measured) if whole is model else whole.answer(one)
    answer = answers.table(ids_of(one)).row(0, named=True)
    curve = one if isinstance(one, LightCurves) else None
    if curve is not None and inputs.bands is not None:
        curve = curve.with_bands(inputs.bands, inputs.wavelengths)
    unexplained = ObjectExplanation(model, answer["object_id"], curve, answer["status"])
    if answer["class"] is None:
        return unexplained
    probabilities = np.array([answer[f"p_{name}"] for name in model.classes])
    reasons = _reasons(model, measured.values[0], probabilities)
    blamed = model.anomaly.blamed(measured.values[0, model.watched], model.unfamiliar_above, _MOST_BLAMED)
    leading = [reasons[0].winner.name, reasons[0].runner_up.name]
    ranked = sorted([*leading, *whole.classes], key=lambda name: -answer[f"p_{name}"])
    return replace(
        unexplained,
        anomaly=np.nan if answer["anomaly"] is None else answer["anomaly"],
        probabilities={name: answer[f"p_{name}"] for name in ranked},
        reasons=tuple(sorted(reasons, key=lambda reason: -abs(reason.evidence))),
        unusual=tuple(reasons[model.watched[at]] for at in blamed if answer["status"] == UNFAMILIAR),
        catalogue={name: answer[name] for name in measured.catalogue if name in answer},
    )


def _reasons(model: Model, row: np.ndarray, probabilities: np.ndarray) -> list[Reason]:
    pair, shares, evidence = KINDS[model.kind].evidence(model.classifier.predictor, row, probabilities)
    # A whole class's range, and not its nearest prototype's, which may stand for a single outlier.
    ranges = np.full((2, 2, len(row)), np.nan) if model.typical is None else model.typical[list(pair)]
    winners, runners_up = (
        [Side(model.classes[code], *numbers) for numbers in np.vstack([bounds, share]).T.tolist()]
        for code, bounds, share in zip(pair, ranges, shares, strict=True)
    )
    return list(map(Reason, model.inputs.columns, row.tolist(), evidence.tolist(), winners, runners_up))
