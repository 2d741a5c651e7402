from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import curvesift as cs
from curvesift.analysis.augmentation import augment
from curvesift.curves import UpperLimits
from curvesift.simulate import transients


@pytest.fixture(scope="module")
def curves():
    return transients(40, seed=1, points=200).curves


@pytest.fixture(scope="module")
def faint():
    """Half the points, twice the noise and a fifth of the flux."""
    sample = transients(150, seed=2, points=100).curves
    error = np.full(len(sample.time), 16.0)
    flux = sample.value / 5 + error * np.random.default_rng(0).standard_normal(len(error))
    sample = replace(sample, value=flux, error=error, detected=np.abs(flux) > 5 * error, metadata={})
    return sample.take(np.flatnonzero(cs.extract(sample, "transient")["detected_count"] >= 2))


def test_copies_depend_on_the_object_and_seed_only(curves, faint):
    for like in (None, faint):
        together, alone = augment(curves, 3, like=like), augment(curves.take([7]), 3, like=like)
        assert len(alone.parents) and alone.curves.ids.to_list() == [curves.ids[7]] * len(alone.parents)
        assert (
            together.curves.take(np.flatnonzero(together.parents == 7))
            .to_frame()
            .equals(alone.curves.to_frame())
        )
        assert (
            not augment(curves.take([7]), 3, like=like, seed=1)
            .curves.to_frame()
            .equals(alone.curves.to_frame())
        )


def test_copies_resemble_the_unlabelled_sample(curves, faint):
    made = augment(curves, 6, like=faint)
    copies, target, parents = (cs.extract(c, "transient") for c in (made.curves, faint, curves))
    assert parents["snr_max"].median() > 2 * target["snr_max"].median()
    assert_allclose(copies["snr_max"].median(), target["snr_max"].median(), rtol=0.2)
    assert_allclose(np.median(made.curves.error), 16)
    assert_allclose(made.curves.counts.mean(), faint.counts.mean(), rtol=0.15)
    assert copies["detected_count"].min() >= 2
    assert copies["redshift"].median() > 1.2 * parents["redshift"].median()
    # Far from the event there is only noise, which must be as large as its errors say.
    assert_allclose(copies["snr_far"].fill_nan(None).median(), 1, atol=0.15)


def test_a_copy_is_the_same_event_further_away(curves, faint):
    made = augment(curves, 6, like=faint)
    copies, parents = cs.extract(made.curves, "transient"), cs.extract(curves, "transient")[made.parents]
    assert (copies["fit_peak_mag"] - parents["fit_peak_mag"]).median() > 0.5
    assert abs((copies["fit_absolute_red"] - parents["fit_absolute_red"]).fill_nan(None).median()) < 0.1
    assert_allclose((copies["joint_fall"] / parents["joint_fall"]).median(), 1, atol=0.07)


def test_galactic_and_unknown_hosts_stay_so_and_other_metadata_is_copied(curves):
    metadata = {"redshift": pl.Series([0.0, None, 0.2]), "redshift_err": pl.Series([0.0, None, 0.03])}
    made = augment(replace(curves.slice(0, 3), metadata=metadata | {"ra": pl.Series([1.0, 2, 3])}), 20)
    redshift = made.curves.metadata_values("redshift")
    assert (redshift[made.parents == 0] == 0).all() and np.isnan(redshift[made.parents == 1]).all()
    assert (redshift[made.parents == 2] > 0).all() and redshift[made.parents == 2].std() > 0.01
    assert (made.curves.metadata_values("ra") == made.parents + 1).all()


def test_a_survey_of_detections_gets_copies_of_detections(curves):
    magnitudes = replace(
        curves.keep_points(curves.detected & (curves.value > 0)), detected=None
    ).as_magnitudes()
    copies = augment(magnitudes, 4).curves
    assert len(copies) > 100 and (copies.value / copies.error).min() >= 5


def test_like_is_converted_to_the_training_zero_point(curves, faint):
    made, converted = (augment(curves, 1, like=like).curves for like in (faint, faint.as_fluxes(31.4)))
    assert_allclose(made.value, converted.value, rtol=1e-6)


def test_like_must_be_comparable(curves, faint):
    with pytest.raises(cs.InputError, match="no point in the training bands"):
        augment(curves, 1, like=replace(faint, bands=("B", "V", "J", "K")))
    with pytest.raises(cs.InputError, match="zero_point="):
        augment(curves, 1, like=replace(faint, photometry=replace(faint.photometry, zero_point=None)))


def test_no_copies_is_an_empty_set(curves):
    made = augment(curves, 0)
    assert len(made.curves) == len(made.parents) == 0


def test_early_copies_end_soon_after_their_first_detection_and_keep_their_limits(curves):
    unseen = np.flatnonzero(~curves.detected)
    offsets = np.searchsorted(unseen, curves.offsets)
    limits = UpperLimits(offsets, curves.time[unseen], 5 * curves.error[unseen])
    alerts = replace(curves.keep_points(curves.detected), limits=limits)
    copies = augment(alerts, 4, early=1.0).curves
    table = cs.extract(copies, "transient")
    assert copies.sizes.min() >= 2 and table["event_age"].median() < 12 < table["event_age"].max()
    assert table["watched_after"].median() < 5 and table["quiet_gap"].is_finite().mean() > 0.7


def test_copies_for_a_brighter_survey_come_nearer(curves):
    shallow = replace(curves, value=curves.value * 100, error=curves.error * 100, metadata={})
    made = augment(curves, 3, like=shallow)
    assert len(made.parents) > 0.9 * 3 * len(curves)
    copies, parents = cs.extract(made.curves, "transient"), cs.extract(curves, "transient")[made.parents]
    assert (copies["redshift"] / parents["redshift"]).median() < 0.3
    assert abs((copies["fit_absolute_red"] - parents["fit_absolute_red"]).fill_nan(None).median()) < 0.15
