"""What a run does to each chunk of objects. No job's row depends on the other objects of its chunk."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import polars as pl

from curvesift.curves import LightCurves
from curvesift.features.base import FeatureSettings
from curvesift.io.columns.names import is_converted
from curvesift.io.files.raw_table import RawTable
from curvesift.io.options import ReadOptions
from curvesift.io.sources import holds_photometry
from curvesift.io.write import curves_table

if TYPE_CHECKING:
    from curvesift.analysis.inspection.survey_summary import Highlights
    from curvesift.models.model import Model

CurveOf = Callable[[str], LightCurves]


class Job:
    """Each imports its kernels only when it runs."""

    description: ClassVar[str]
    takes_tables: ClassVar[bool] = False
    # Whether the columns that were not used are named.
    whole_account: ClassVar[bool] = False
    report: bool = False

    def settled(self, example: LightCurves) -> Self:
        """With any default that depends on the input chosen, once for all chunks."""
        return self

    def wrote(self, raw: RawTable) -> bool:
        """Whether a table among the input is an earlier result of this job, and so may be replaced."""
        return not holds_photometry(raw, ReadOptions())

    def table(self, source: Any, statuses: Counter[str]) -> pl.DataFrame:
        raise NotImplementedError

    def summary(self, tables: Iterable[pl.DataFrame], curve_of: CurveOf | None) -> "Highlights | None":
        """What a report shows of the whole result, if one is wanted."""
        return None

    def tables(
        self, source: LightCurves | pl.DataFrame, most_objects: int, statuses: Counter[str]
    ) -> Iterator[pl.DataFrame]:
        """The result, a slice of objects at a time: features can take more memory than points do."""
        for start in range(0, len(source), most_objects):
            stop = min(start + most_objects, len(source))
            part = source.slice(start, stop) if isinstance(source, LightCurves) else source[start:stop]
            yield self.table(part, statuses)


@dataclass(frozen=True)
class Convert(Job):
    description = "Converting"
    whole_account = True

    def wrote(self, raw: RawTable) -> bool:
        return is_converted(raw.table.column_names)

    def table(self, source: LightCurves, statuses: Counter[str]) -> pl.DataFrame:
        return curves_table(source)


@dataclass(frozen=True)
class Periods(Job):
    description = "Periods"
    settings: FeatureSettings = FeatureSettings()

    def table(self, source: LightCurves, statuses: Counter[str]) -> pl.DataFrame:
        from curvesift.features.periods import find_periods

        return find_periods(source, min_period=self.settings.min_period, max_period=self.settings.max_period)


@dataclass(frozen=True)
class Frequencies(Job):
    description = "Frequencies"
    settings: FeatureSettings = FeatureSettings()
    most: int = 100

    def table(self, source: LightCurves, statuses: Counter[str]) -> pl.DataFrame:
        from curvesift.features.frequencies import find_frequencies

        shortest, longest = self.settings.min_period, self.settings.max_period
        return find_frequencies(source, min_period=shortest, max_period=longest, most=self.most)


@dataclass(frozen=True)
class Features(Job):
    description = "Features"
    name: str | None = None
    settings: FeatureSettings = FeatureSettings()

    def settled(self, example: LightCurves) -> Self:
        from curvesift.features.extract import default_set

        return replace(self, name=self.name or default_set(example))

    def table(self, source: LightCurves, statuses: Counter[str]) -> pl.DataFrame:
        from curvesift.features.extract import extract

        return extract(source, self.name, **vars(self.settings))


@dataclass(frozen=True)
class Classify(Job):
    description = "Classifying"
    takes_tables = True
    model: "Model"
    kaggle: bool = False
    report: bool = False

    def wrote(self, raw: RawTable) -> bool:
        return not {"anomaly", "class_99"}.isdisjoint(raw.table.column_names)

    def table(self, source: LightCurves | pl.DataFrame, statuses: Counter[str]) -> pl.DataFrame:
        from curvesift.models.plasticc_submission import submission

        predictions = self.model.classify(source)
        statuses.update(predictions["status"].to_list())
        return submission(predictions) if self.kaggle else predictions

    def summary(self, tables: Iterable[pl.DataFrame], curve_of: CurveOf | None) -> "Highlights | None":
        if not self.report:
            return None
        from curvesift.analysis.inspection.survey_summary import Highlights

        each = (Highlights.of(table, settings=self.model.inputs.settings) for table in tables)
        found = functools.reduce(Highlights.merged, each)
        return found if curve_of is None else found.with_curves(curve_of)
