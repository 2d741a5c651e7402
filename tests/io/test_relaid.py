"""One simulated star, laid out at random, has one period and one class."""

import functools

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import curvesift as cs
from curvesift.simulate import variable_stars

TIMES = {
    "mjd": lambda mjd: mjd,
    "HJD": lambda mjd: mjd + 2400000.5,
    "BJD - 2457000": lambda mjd: mjd - 56999.5,
    "obs_mjd_mid": lambda mjd: mjd,
    "time (hours)": lambda mjd: (mjd - 58000) * 24,
    "t [yr]": lambda mjd: (mjd - 58000) / 365.25,
    "timestamp": lambda mjd: (mjd - 40587) * 86400,
    "date": lambda mjd: (np.datetime64("1858-11-17") + (mjd * 86400e3).astype("m8[ms]")).astype(str),
    "when": lambda mjd: mjd,
}
# The names of the value and its error, and the zero point of a flux.
BRIGHTNESSES = [
    ("mag", "mag_err", None),
    ("Magnitude", "e_Magnitude", None),
    ("mag_psf", "mag_psf_unc", None),
    ("m", "dm", None),
    ("flux (uJy)", "flux_err (uJy)", 23.9),
    ("flux_mJy", "e_flux", 16.4),
    ("Flux", "sigma", "of each row"),
    ("brightness", "spread", None),
]
DECOYS = {
    "airmass": lambda mjd, random: random.uniform(1, 2, len(mjd)),
    "UT": lambda mjd, random: mjd % 1 * 24,
    "bjd_tdb": lambda mjd, random: np.where(np.arange(len(mjd)) % 40, np.nan, mjd + 2400000.5),
    "exptime": lambda mjd, random: random.choice([30, 60], len(mjd)),
    "ra_err": lambda mjd, random: random.uniform(0, 1, len(mjd)),
    "source": lambda mjd, random: ["P48"] * len(mjd),
    "id": lambda mjd, random: np.arange(len(mjd)),
    "sky_mag": lambda mjd, random: random.uniform(19, 21, len(mjd)),
}
LIMITS, LIMIT = 9, 21.5


def answer(curves):
    return cs.load("variables").classify(curves)["class"][0], cs.find_periods(curves)["period"][0]


@functools.cache
def star():
    curves = variable_stars(1, seed=3, classes=("RRab",), points=300, years=1).curves
    return curves.to_frame().drop("object_id").sort("time"), answer(curves)


@st.composite
def layouts(draw):
    random, rows = np.random.default_rng(draw(st.integers(0, 99))), star()[0]
    mjd, band, mag, error = (column.to_numpy(writable=True) for column in rows)
    value_name, error_name, zero_point = draw(st.sampled_from(BRIGHTNESSES))
    wide = value_name == "mag" and draw(st.booleans())
    marks = draw(st.sampled_from([None, "<"] if wide else [None, "<", "upper_limit", "nondet"]))
    is_limit = np.zeros(len(mjd), bool)
    if marks:
        extra = random.choice(len(mjd), LIMITS, replace=False)
        mjd, band, error = (
            np.r_[mjd, mjd[extra] + 0.3],
            np.r_[band, band[extra]],
            np.r_[error, [np.nan] * LIMITS],
        )
        mag, is_limit = np.r_[mag, [LIMIT] * LIMITS], np.r_[is_limit, [True] * LIMITS]
    columns = {}
    if segments := draw(st.sampled_from([None, "camera", "sector"])):
        second = random.random(len(mjd)) < 0.4 if segments == "camera" else mjd > np.median(mjd)
        columns[segments], mag = second + 1, mag + draw(st.sampled_from([0, 0.1, 0.6])) * second
    if zero_point == "of each row":
        zero_point = columns[draw(st.sampled_from(["zp", "ZEROPT"]))] = random.uniform(25, 27, len(mjd))
    value = mag if zero_point is None else 10 ** (0.4 * (zero_point - mag))
    error = error if zero_point is None else value * error / 1.0857
    cells = np.char.add(np.where(is_limit & (marks == "<"), "<", ""), value.astype(str))
    if wide:
        names = draw(st.sampled_from([("{}", "{}_err"), ("{}mag", "e_{}mag"), ("mag_{}", "mag_err_{}")]))
        for one in np.unique(band):
            columns[names[0].format(one)] = np.where(band == one, cells, "")
            columns[names[1].format(one)] = np.where(band == one, error, np.nan)
    else:
        columns |= {
            value_name: cells,
            error_name: error,
            draw(st.sampled_from(["band", "Filter"])): band.tolist(),
        }
    columns |= {marks: is_limit} if marks not in (None, "<") else {}
    time_name = draw(st.sampled_from(list(TIMES)))
    columns[time_name] = TIMES[time_name](mjd)
    order = random.permutation(len(mjd))
    columns = {name: np.asarray(values)[order] for name, values in columns.items()}
    for name in sorted(draw(st.sets(st.sampled_from(list(DECOYS)), max_size=3))):
        columns[name] = DECOYS[name](mjd[order], random)
    text = pl.DataFrame(columns).select(draw(st.permutations(list(columns))))
    unknown = time_name == "when" or value_name == "brightness"
    return text.write_csv(separator=draw(st.sampled_from(",;\t"))), LIMITS * bool(marks), unknown


@settings(max_examples=100, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(layouts())
def test_a_relaid_curve_gives_the_same_answer_or_a_refusal_that_names_the_cause(saved, layout):
    (text, limits, has_unknown_name), (rows, (label, period)) = layout, star()
    try:
        curves = cs.read(saved(text))
    except cs.InputError as error:
        assert has_unknown_name and "--column" in str(error)
        return
    assert (len(curves), len(curves.time), len(curves.limits or ())) == (1, len(rows), limits)
    assert answer(curves) == (label, pytest.approx(period, rel=1e-3))
