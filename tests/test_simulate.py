import numpy as np
from astropy.timeseries import LombScargle
from polars.testing import assert_frame_equal

from curvesift.simulate import transients, variable_stars


def test_a_seed_fixes_the_survey_and_another_gives_other_objects():
    for simulate in (variable_stars, transients):
        first, again, other = (simulate(5, seed=seed).curves for seed in (1, 1, 2))
        assert_frame_equal(first.to_frame(), again.to_frame())
        assert not set(first.ids) & set(other.ids)


def test_stars_vary_at_their_stated_period_and_constant_ones_within_their_errors():
    survey = variable_stars(2, classes=["RRc", "NONE"], bands=["r"])
    star, constant = survey.curves.slice(0, 1), survey.curves.slice(1, 2)
    assert LombScargle(star.time, star.value).power(1 / survey.labels["period"][0]) > 0.8
    assert 0.5 < np.median(np.abs(constant.value - np.median(constant.value)) / constant.error) < 0.85
