"""How an object was observed, so that augmentation can observe another in the same way."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from curvesift.curves import LightCurves
from curvesift.errors import InputError, option
from curvesift.features.event_window import DETECTION_SIGMAS, detections

# A pipeline's flag is no sharp cut: its chance rises from 0 to 1 over this range of signal-to-noise.
_DETECTION_WIDTH = 5.5
_FEWEST_DETECTIONS = 2
# More objects than this describe a survey no better.
_MOST_OBJECTS = 20_000


@dataclass(frozen=True)
class Conditions:
    """One object's points per band and their errors, its best signal-to-noise and its survey's cuts.

    `lowest_snr` is −∞ unless the survey reports detections only.
    """

    counts: np.ndarray
    errors: np.ndarray
    best_snr: float
    lowest_snr: float
    fewest_detections: int
    redshift_err: float
    detection_snr: float = DETECTION_SIGMAS

    def draw_errors(self, band: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """For each of these bands, one of the errors seen in it; any error if it has none."""
        rows = (np.cumsum(self.counts) - self.counts)[band] + self.counts[band] * random.random(len(band))
        return self.errors.take(rows.astype(np.int64), mode="clip")

    def detection_chance(self, snr: np.ndarray) -> np.ndarray:
        way = np.clip(0.5 + (snr - self.detection_snr) / _DETECTION_WIDTH, 0, 1)
        return way * way * (3 - 2 * way)


def conditions_of(curves: LightCurves, index: int) -> Conditions:
    """The conditions of one object, which is in flux and has points."""
    curve = curves.slice(index, index + 1)
    snr = curve.value / curve.error
    extragalactic = curve.metadata_values("redshift")[0] > 0
    return Conditions(
        counts=curve.counts[0],
        errors=curve.error,
        best_snr=max(np.abs(snr).max(), 1.0),
        lowest_snr=min(snr.min(), DETECTION_SIGMAS) if snr.min() > 0 else -np.inf,
        fewest_detections=min(int(detections(curve).sum()), _FEWEST_DETECTIONS),
        redshift_err=curve.metadata_values("redshift_err")[0] if extragalactic else np.nan,
    )


@dataclass(frozen=True)
class SurveyConditions:
    """The conditions of an unlabelled sample."""

    objects: list[Conditions]

    @classmethod
    def of(cls, like: LightCurves, curves: LightCurves) -> Self:
        """Those of `like`, in the bands and the flux units of `curves`."""
        sample = like.take(np.arange(0, len(like), 1 + len(like) // _MOST_OBJECTS))
        sample = sample.as_fluxes().with_bands(curves.bands, curves.wavelengths)
        if not len(sample.time):
            raise InputError(
                f"the curves to resemble have no point in the training bands ({', '.join(curves.bands)});"
                f" theirs are {', '.join(like.bands)}: match the names with {option('band')}"
            )
        if (sample.photometry.zero_point is None) != (curves.photometry.zero_point is None):
            raise InputError(
                "the zero point is known for only one of the training curves and those to resemble:"
                f" give {option('zero_point')}"
            )
        # The cut that passes as many points as the survey flagged.
        cut = float(np.quantile(np.abs(sample.value) / sample.error, 1 - detections(sample).mean()))
        cut = DETECTION_SIGMAS if sample.detected is None else cut
        observed = np.flatnonzero(sample.sizes)
        objects = [conditions_of(sample, int(index)) for index in observed]
        # A large redshift error marks a likely outlier, so it stays with its object: only a floor is set.
        errors = [seen.redshift_err for seen in objects if seen.redshift_err >= 0]
        floor = float(np.quantile(errors, 0.25)) if errors else np.nan
        return cls([replace(seen, detection_snr=cut, redshift_err=floor) for seen in objects])

    def draw(self, random: np.random.Generator) -> Conditions:
        return self.objects[random.integers(len(self.objects))]
