"""Fit the period search's prior of shapes to the labelled sets, and write its table.

    python -m scripts.fit_period_prior

It takes under a minute. `fitted_prior(leave_out=k)` omits a fifth of the stars, so that they can be scored.
"""

import csv
import functools
import zlib

import numpy as np
from sklearn.mixture import GaussianMixture

from benchmarks.public_sets import catalogue_periods, labelled_set
from curvesift.features.base import FeatureSettings
from curvesift.features.period_search.band_amplitudes import aligned
from curvesift.features.period_search.candidates import CandidateScorer
from curvesift.features.period_search.half_or_double import uneven_terms
from curvesift.features.period_search.merged_series import series_of
from curvesift.features.period_search.prior import COLUMNS, FAMILIES, HARMONICS, TABLE
from curvesift.features.period_search.spectrum import log_false_alarm, strongest_peaks
from curvesift.numerics.harmonics import amplitude, relative_phase
from curvesift.numerics.moments import weighted_square

FOLDS = 5
# Set, its labels, the family, and the family if the catalogue's period holds two waves.
SOURCES = (
    ("crts", ("RRab", "Blazhko"), "RRab", None),
    ("sdss_rrlyrae", ("RRab",), "RRab", None),
    ("crts", ("RRc", "RRd"), "RRc", None),
    ("sdss_rrlyrae", ("RRc",), "RRc", None),
    ("crts", ("ACEP",), "CEP", None),
    ("crts", ("CepII",), "CEP", "RVT"),
    ("ogle_cepheids", ("CEP_F",), "CEP", None),
    ("crts", ("DSCT",), "DSCT", None),
    ("crts", ("LPV",), "LPV", None),
    ("crts", ("Rotational",), "ROT", "ELL"),
    ("crts", ("EW_EB",), "dip", "EW"),
    ("crts", ("EA",), "dip", "EA"),
)
# A set with no periods gives its stars' highest peak, where that is secure and in the family's range (days).
BY_PEAK = (
    ("ogle_cepheids", ("CEP_1O", "CEP_2O"), "CEP", (0.25, 7)),
    ("hipparcos_ogle", ("Classical Cepheid", "Population II Cepheid"), "CEP", (1, 100)),
    (
        "hipparcos_ogle",
        ("Delta Scuti", "SX Phoenicis", "Beta Cephei", "Lambda Bootis Variable"),
        "DSCT",
        (0.03, 0.3),
    ),
    ("hipparcos_ogle", ("Gamma Doradus", "Slowly Pulsating B-stars"), "GDOR", (0.3, 5)),
    ("hipparcos_ogle", ("Chemically Peculiar Stars",), "ROT", (0.5, 30)),
    ("hipparcos_ogle", ("Mira", "Semiregular Pulsating Variable"), "LPV", (20, 1000)),
)
# Each family's number of components, its share of the periodic stars that a survey meets, and the family
# whose change of amplitude with wavelength it takes, since few sets have several bands.
MIX = {
    "RRab": (7, 0.19, "RRab"),
    "RRc": (4, 0.10, "RRc"),
    "CEP": (9, 0.055, "CEP"),
    "DSCT": (5, 0.07, "RRc"),
    "GDOR": (1, 0.015, "RRc"),
    "LPV": (4, 0.11, "CEP"),
    "ROT": (6, 0.08, "RRc"),
    "dip": (3, 0.015, "EA"),
    "EW": (8, 0.19, "EA"),
    "EA": (5, 0.08, "EA"),
    "ELL": (5, 0.06, "EA"),
    "RVT": (2, 0.005, "CEP"),
}
OTHER = {
    "family": "other",
    "weight": 0.03,
    "log_period": 1.0,
    "log_period_spread": 3.0,
    "log_amplitude": -3.0,
}
OTHER |= {"log_amplitude_spread": 2.0, "slope": 0.5, "slope_spread": 0.6, "jitter": 0.2, "uneven": 0.02}
for k in range(2, HARMONICS + 1):
    OTHER |= {f"even{k}": 0.0, f"odd{k}": 0.0, f"spread{k}": 1.2 * k**-1.5}
_MOST_OF_A_SOURCE, _WIDE_SHARE, _SLOPE_SPREAD = 1500, 0.1, 0.25
# Other surveys' stars differ more than the labelled ones do among themselves.
_WIDENING, _LEAST_SPREAD, _LEAST_PERIOD_SPREAD = 1.15, 0.025, 0.07


def fold_of(ids):
    return np.array([zlib.crc32(str(one).encode()) % FOLDS for one in ids])


def _measure(series, frequency, may_be_two_waves):
    """The wave at this frequency, or at twice it; and whether it was at twice."""
    scorer = CandidateScorer.of(series, 0.7, frequency)
    whole = scorer.wave(frequency, 2)
    twice = may_be_two_waves and amplitude(whole.coefficients, 2) > amplitude(whole.coefficients, 1)
    frequency = whole.frequency * (1 + twice)
    series, bands = aligned(series, scorer.wave(frequency, 0).residual)
    scorer = CandidateScorer.of(series, 0.7, frequency)
    wave = scorer.wave(frequency, 0)
    first, terms = amplitude(wave.coefficients, 1), np.r_[wave.coefficients, np.zeros(2 * HARMONICS)]
    scatter = np.sqrt(weighted_square(wave.residual, series.weight) / series.freedom) / first
    row = {"log_period": -np.log(frequency), "log_amplitude": np.log(first), "colour": series.mean_colour}
    row |= {"jitter": scatter, "noise": 2 * scatter**2 / len(series.time), "slope": bands.slope}
    row["uneven"] = uneven_terms(series, wave, scorer.noise)[0]
    for k in range(2, HARMONICS + 1):
        ratio, lag = amplitude(terms, k) / first, relative_phase(terms, k)
        row |= {f"even{k}": ratio * np.cos(lag), f"odd{k}": ratio * np.sin(lag)}
    return row, twice


def _stars(name, labels):
    curves, classes = labelled_set(name)
    folds = fold_of(curves.ids)
    for index in np.flatnonzero(np.isin(classes, labels))[:_MOST_OF_A_SOURCE].tolist():
        if series := series_of(curves, index, FeatureSettings()):
            yield index, folds[index], series


@functools.cache
def measured_stars():
    """Each family's stars, as rows of their waves' measures."""
    stars = {family: [] for family in FAMILIES}
    for name, labels, family, doubled in SOURCES:
        for index, fold, series in _stars(name, labels):
            if np.isnan(period := catalogue_periods(name)[index]):
                continue
            row, twice = _measure(series, 1 / period, doubled is not None)
            stars[doubled if twice else family].append(row | {"fold": fold})
    for name, labels, family, (shortest, longest) in BY_PEAK:
        for _, fold, series in _stars(name, labels):
            power, frequency = strongest_peaks(series.time, series.mag, series.weight, series.grid)[0]
            if (
                shortest < 1 / frequency < longest
                and log_false_alarm(series, power, series.grid.highest) < -7
            ):
                stars[family].append(_measure(series, frequency, False)[0] | {"fold": fold})
    return stars


def _binary_slope():
    """Binaries' amplitudes hardly change with wavelength. These stars give no shapes, and so only this."""
    periods = catalogue_periods("eros")
    found = [
        _measure(series, 1 / periods[at], True)[0]
        for at, _, series in _stars("eros", ("EB_ESD",))
        if at % 4 == 0
    ]
    return np.nanmedian([row["slope"] for row in found])


def _share_uneven(evidence):
    """The share of most likelihood, given each star's log odds that its alternate waves differ."""
    shares = np.geomspace(1e-3, 0.9, 60)[:, None]
    return shares[np.logaddexp(np.log1p(-shares), np.log(shares) + evidence).sum(axis=1).argmax(), 0]


def _components(family, stars, slope):
    count, share, _ = MIX[family]
    column = {name: np.array([row[name] for row in stars]) for name in stars[0]}
    column["log_amplitude"] = column["log_amplitude"] + slope * column["colour"]
    clustered = np.column_stack(
        [column[name] for name in ("log_period", "log_amplitude", "even2", "odd2", "even3", "odd3")]
    )
    clustered /= clustered.std(axis=0)
    members = GaussianMixture(count, covariance_type="diag", reg_covar=0.03, n_init=3, random_state=0).fit(
        clustered
    )
    # The last component is the whole family, widened: a sharp curve would show that it fits no other exactly.
    for at, belonging in enumerate([*members.predict_proba(clustered).T, np.ones(len(stars))]):
        weight = share * (_WIDE_SHARE if at == count else (1 - _WIDE_SHARE) * belonging.mean())
        row = {"family": family, "weight": weight, "slope": slope, "slope_spread": _SLOPE_SPREAD}
        row["uneven"] = _share_uneven(column["uneven"])
        for name in ("log_period", "log_amplitude"):
            row[name] = np.average(column[name], weights=belonging)
            row[f"{name}_spread"] = np.sqrt(np.average((column[name] - row[name]) ** 2, weights=belonging))
        row["log_period_spread"] = max(row["log_period_spread"], _LEAST_PERIOD_SPREAD)
        # Blending and the choice of band move amplitudes more than periods.
        row["log_amplitude_spread"] = np.hypot(row["log_amplitude_spread"], 0.12)
        # The brightest members show the scatter that is the stars' own.
        row["jitter"] = np.quantile(column["jitter"], 0.1, weights=belonging, method="inverted_cdf")
        clear = belonging / (column["noise"] + 0.03**2)
        for k in range(2, HARMONICS + 1):
            variance = -np.average(column["noise"], weights=clear)
            for name in (f"even{k}", f"odd{k}"):
                row[name] = np.average(column[name], weights=clear)
                variance += np.average((column[name] - row[name]) ** 2, weights=clear) / 2
            row[f"spread{k}"] = _WIDENING * np.sqrt(max(variance, _LEAST_SPREAD**2))
        yield row


def _is_clear(star):
    """A shape that is mostly noise, or not one rise and fall, comes of a wrong period."""
    return star["noise"] < 0.15**2 and np.hypot(star["even2"], star["odd2"]) < 1.2


def fitted_prior(leave_out=None):
    """The rows of the table, from every star that is not in that fold."""
    stars = {
        family: [row for row in rows if row["fold"] != leave_out and _is_clear(row)]
        for family, rows in measured_stars().items()
    }
    slopes = {name: np.nanmedian([row["slope"] for row in stars[name]]) for name in ("RRab", "RRc", "CEP")}
    slopes["EA"] = _binary_slope()
    return [OTHER, *(row for name in MIX for row in _components(name, stars[name], slopes[MIX[name][2]]))]


def main():
    with TABLE.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["family", *COLUMNS])
        writer.writerows([row["family"], *(f"{row[name]:.4g}" for name in COLUMNS)] for row in fitted_prior())


if __name__ == "__main__":
    main()
