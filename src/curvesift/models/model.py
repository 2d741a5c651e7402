"""The trained model: its features, its classifier and where it came from."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import polars as pl

from curvesift._utils.html_repr import Displayed
from curvesift.distance.anomaly.model import AnomalyModel
from curvesift.errors import InputError
from curvesift.features.base import FeatureSettings
from curvesift.features.extract import feature_set
from curvesift.io.options import Readable
from curvesift.io.read import read_input
from curvesift.models import file
from curvesift.models.answers import UNCERTAIN, UNFAMILIAR, Answers
from curvesift.models.classifier import Classifier
from curvesift.models.feature_matrix import NO_FEATURES, USABLE, FeatureMatrix
from curvesift.models.inputs import Inputs, Source, ids_of
from curvesift.models.kinds.table import check_saved
from curvesift.models.likelihoods import Likelihoods
from curvesift.models.period_rules import PeriodRules


@dataclass(frozen=True, repr=False)
class Model(Displayed):
    """What `curvesift.train` makes and `curvesift.load` opens.

    Attributes
    ----------
    inputs
        The feature set, its settings, the bands and the metadata of training.
    unfamiliar_above
        The anomaly score past which an object's status is "unfamiliar".
    prior : {"balanced", "training"}
    class_sizes
        Training objects in each class.
    scores
        Cross-validated: `macro_f1`, `weighted_f1`, `accuracy`, `mean_recall` and `log_loss`.
    typical : ndarray of shape (classes, 2, features)
        The 16th and 84th percentiles of each class's training objects.
    anomaly_columns
        The positions of the features that the anomaly score sees; None for all.
    limits : dict of feature to ndarray of shape (classes, 2)
        The least and most that a member of each class can have. An object outside those of its likeliest
        class has the anomaly score 1.
    uncertain_below
        The probability under which an object's status is "uncertain".
    last_is_unknown
        Whether the classifier's last class is of things that are none of the others. It is not reported:
        its probability is spread evenly, and where it leads the object is unfamiliar.
    likelihoods
        What `curvesift.select` makes of the probabilities. Without it, they are taken at their word.
    name
        That of a built-in model.
    """

    inputs: Inputs
    classifier: Classifier
    anomaly: AnomalyModel
    unfamiliar_above: float = 0.995
    prior: str = "balanced"
    class_sizes: Mapping[str, int] = field(default_factory=dict)
    scores: Mapping[str, float] = field(default_factory=dict)
    typical: np.ndarray | None = None
    anomaly_columns: tuple[int, ...] | None = None
    limits: Mapping[str, np.ndarray] = field(default_factory=dict)
    uncertain_below: float = 0.0
    period_rules: PeriodRules | None = None
    last_is_unknown: bool = False
    likelihoods: Likelihoods | None = None
    name: str = ""

    @property
    def kind(self) -> str:
        return self.classifier.kind

    @property
    def classes(self) -> tuple[str, ...]:
        return self.classifier.classes[: -1 if self.last_is_unknown else None]

    @property
    def summary(self) -> str:
        """As in "83 variable", for a sentence about features."""
        return self.inputs.summary

    def __repr__(self) -> str:
        return f"<Model: {self.kind}, {self.summary} features, classes {', '.join(self.classes)}>"

    def classify(
        self, source: Readable, *, min_period: float | None = None, max_period: float | None = None
    ) -> pl.DataFrame:
        """Give every object a class, or the reason why it has none.

        Parameters
        ----------
        source
            `LightCurves`, a table of the model's features, or anything that `curvesift.read` takes.
        min_period, max_period
            The range of the period search, in days, in place of the model's own.

        Returns
        -------
        polars.DataFrame
            `object_id`, `class`, `p_<class>` for each class, `anomaly` (the share of training objects that
            are less anomalous) and `status` ("ok", "uncertain", "unfamiliar", or why the class is null).
            For light curves, the catalogue's columns follow: `points`, `ra`, `dec`, and what was measured.
        """
        source = read_input(source)
        if isinstance(source, pl.DataFrame) and (min_period or max_period):
            raise InputError("the input is already a table of features: leave out the period range")
        return self.searching(min_period, max_period).answer(source).table(ids_of(source))

    def searching(self, min_period: float | None, max_period: float | None) -> Self:
        """The same model with another range of periods. None keeps that end."""
        if min_period is None and max_period is None:
            return self
        if self.inputs.feature_set is None:
            raise InputError("the model was trained on a table of features, and searches for no period")
        own = self.inputs.settings
        shortest, longest = (
            old if new is None else new
            for old, new in ((own.min_period, min_period), (own.max_period, max_period))
        )
        feature_set(self.inputs.feature_set).check(settings := FeatureSettings(shortest, longest, own.use))
        return replace(self, inputs=replace(self.inputs, settings=settings))

    @property
    def feature_sets(self) -> tuple[str, ...]:
        return () if self.inputs.feature_set is None else (self.inputs.feature_set,)

    @property
    def class_likelihoods(self) -> Likelihoods:
        sizes = [self.class_sizes[name] if self.prior == "training" else 1 for name in self.classes]
        return self.likelihoods or Likelihoods.of_prior(np.array(sizes) / sum(sizes))

    @property
    def identity(self) -> str:
        """What tells this model from any other, as a catalogue records it."""
        features = f"{self.inputs.summary} features of revision {self.inputs.revision}"
        return f"{self.name or 'own'} {file.digest(self)}: {self.kind} on {features}"

    def answer(self, source: Source) -> Answers:
        return self.answers(self.inputs.measure(source))

    def deciding(self, one: Source) -> "Model":
        """The model whose features decide this object's class: itself, unless it is made of others."""
        return self

    def predictions(self, ids: pl.Series, measured: FeatureMatrix) -> pl.DataFrame:
        """The table of `classify`, for objects that are already measured."""
        return self.answers(measured).table(ids)

    def answers(self, measured: FeatureMatrix) -> Answers:
        probabilities, catalogue = self.classifier.probabilities(measured), measured.catalogue
        unknown = np.zeros(len(probabilities), bool)
        if self.last_is_unknown:
            unknown = probabilities.argmax(axis=1) == len(self.classes)
            probabilities = probabilities[:, :-1] + probabilities[:, -1:] / len(self.classes)
        rules = self.period_rules if catalogue else None
        if rules:
            probabilities = rules.constrained(probabilities, measured)
        answered, winners = ~np.isnan(probabilities[:, 0]), probabilities.argmax(axis=1)
        anomaly = np.full(len(answered), np.nan)
        if answered.any():
            anomaly[answered] = self.anomaly.share(measured.values[answered][:, self.watched])
        for name in self.limits:
            values = measured.values[:, self.inputs.names.index(name)]
            anomaly[answered & self.rules_out(name, values, winners)] = 1.0
        doubtful = (probabilities.max(axis=1) < self.uncertain_below) | (catalogue.get("_doubtful", 0) > 0)
        odd = anomaly > self.unfamiliar_above
        if rules:
            odd &= ~rules.surely_constant(probabilities)
            doubtful |= rules.doubtful(winners, measured)
            catalogue = rules.catalogue(winners, measured)
        status = measured.status.copy()
        status[~answered & (status == USABLE)] = NO_FEATURES
        status[answered & doubtful] = UNCERTAIN
        status[unknown | odd] = UNFAMILIAR
        return Answers(self.classes, probabilities, anomaly, status, catalogue)

    @property
    def watched(self) -> list[int]:
        """The positions of the features that the anomaly score sees."""
        return list(self.anomaly_columns or range(len(self.inputs.columns)))

    def rules_out(self, feature: str, values: np.ndarray | float, codes: np.ndarray | int) -> np.ndarray:
        """Where a feature of `limits` has a value that is impossible for the class of that code."""
        least, most = self.limits[feature][codes].T
        return np.logical_or(values < least, values > most)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file, whole or not at all."""
        check_saved(self.kind)
        file.save(self, path)
