import numpy as np
from astropy.cosmology import FlatLambdaCDM
from numpy.testing import assert_allclose

from curvesift.features.cosmology import distance_modulus


def test_matches_astropy():
    redshift = np.geomspace(1e-4, 12, 30)
    assert_allclose(distance_modulus(redshift), FlatLambdaCDM(70, 0.3).distmod(redshift).value, atol=1e-6)


def test_needs_a_positive_redshift():
    assert np.isnan(distance_modulus(np.array([0, -0.001, np.nan]))).all()
