"""Every significant frequency of each object."""

import numpy as np
import polars as pl

from curvesift._utils.logs import log
from curvesift._utils.progress import track
from curvesift._utils.text import Counted
from curvesift._utils.threads import parallel_map
from curvesift.curves import LightCurves
from curvesift.errors import InputError, option
from curvesift.features.base import Feature, FeatureSettings
from curvesift.features.period_search.merged_series import series_of
from curvesift.features.prewhitening import prewhiten, relations
from curvesift.io.options import Readable
from curvesift.io.read import read

MOST_FREQUENCIES = 1000
COLUMNS = (
    Feature("band", "", "The band that was analysed: the one with the most points"),
    Feature("number", "", "The frequency's rank by amplitude, from 1"),
    Feature("frequency", "1/d", "Cycles a day"),
    Feature("frequency_err", "1/d", "Its standard error"),
    Feature("amplitude", "mag", "A in A sin 2π(frequency (t − epoch) + phase): half of peak to peak"),
    Feature("amplitude_err", "mag", "Its standard error"),
    Feature("phase", "cycles", "From 0 to 1"),
    Feature("phase_err", "cycles", "Its standard error"),
    Feature("epoch", "days", "The middle of the observations"),
    Feature("snr", "", "The amplitude over the mean amplitude of the residuals nearby"),
    Feature(
        "combination",
        "",
        "For a harmonic or a combination of stronger frequencies, which: as in 2f1 or f1+f2",
    ),
)
_TYPES = {"band": pl.String, "number": pl.Int64, "combination": pl.String}


def find_frequencies(
    curves: Readable, *, min_period: float | None = None, max_period: float | None = None, most: int = 100
) -> pl.DataFrame:
    """Find each object's significant frequencies, by iterative prewhitening with a joint refit.

    Parameters
    ----------
    curves
        `LightCurves`, or anything that `curvesift.read` takes. Total fluxes are turned into magnitudes.
        Difference fluxes are fitted as they are, so their amplitudes are fluxes.
    min_period, max_period
        The range to search, in days. The default is that of `find_periods`.
    most
        The most frequencies to take from one object.

    Returns
    -------
    polars.DataFrame
        A row for each frequency: `object_id`, `band`, `number`, `frequency`, `amplitude` and `phase` with
        their errors, `epoch`, `snr` and `combination`.
    """
    if not 1 <= most <= MOST_FREQUENCIES:
        raise InputError(f"{option('most', most)}: give 1 to {MOST_FREQUENCIES:,}")
    settings, total = FeatureSettings(min_period, max_period), read(curves).as_total()
    measured, found = total if total.photometry.difference else total.as_magnitudes(), []
    with track("Frequencies", len(measured)) as advance:
        for columns in parallel_map(
            lambda at: _columns(measured.slice(at, at + 1), settings, most), range(len(measured))
        ):
            found.append(columns)
            advance(1)
    counts = np.array([len(columns.get("number", ())) for columns in found])
    if empty := int((counts == 0).sum()):
        log.warning(Counted("No significant frequency, and so no row, for ", empty, "object", "."))
    if full := int((counts == most).sum()):
        log.warning(
            Counted("There may be more frequencies in ", full, "object", f": raise {option('most')}.")
        )
    series = (
        pl.Series(
            c.name, [cell for one in found for cell in one.get(c.name, ())], _TYPES.get(c.name, pl.Float64)
        )
        for c in COLUMNS
    )
    return pl.DataFrame(
        [measured.ids.gather(np.repeat(np.arange(len(found)), counts)).alias("object_id"), *series]
    )


def _columns(curve: LightCurves, settings: FeatureSettings, most: int) -> dict[str, list]:
    band = int(curve.counts[0].argmax())
    curve = curve.with_bands([curve.bands[band]], [curve.wavelengths[band]])
    if (series := series_of(curve, 0, settings)) is None or not np.ptp(curve.value):
        return {}
    # No error that is stated too small may dominate.
    weight = 1 / np.maximum(curve.error, 0.5 * np.median(curve.error)) ** 2
    columns = prewhiten(
        curve.time - series.origin, np.array(curve.value), weight / weight.mean(), series.grid, most
    )
    count = len(columns["snr"])
    return {name: values.tolist() for name, values in columns.items()} | {
        "band": [curve.bands[0]] * count,
        "number": list(range(1, count + 1)),
        "epoch": [series.origin] * count,
        "combination": relations(columns["frequency"], columns["frequency_err"], series.baseline),
    }
