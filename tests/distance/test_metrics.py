import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats
from scipy.spatial import distance

from curvesift.distance.formulas import FORMULAS, METRICS, PAPER_METRICS
from curvesift.distance.metrics import measure, pairwise_distances, tiled
from curvesift.errors import InputError


def _topsoe(u, v):
    return (special.rel_entr(u, (u + v) / 2) + special.rel_entr(v, (u + v) / 2)).sum()


# The usual definitions on positive data: SciPy's, or as Cha (2007) gives them.
USUAL = {
    "euclidean": distance.euclidean,
    "minkowski": distance.minkowski,
    "squared_euclidean": distance.sqeuclidean,
    "cityblock": distance.cityblock,
    "chebyshev": distance.chebyshev,
    "braycurtis": distance.braycurtis,
    "sorensen": distance.braycurtis,
    "canberra": distance.canberra,
    "cosine": distance.cosine,
    "correlation": distance.correlation,
    "czekanowski": lambda u, v: 1 - 2 * np.minimum(u, v).sum() / (u + v).sum(),
    "clark": lambda u, v: np.sqrt(np.mean(((u - v) / (u + v)) ** 2)),
    "hellinger": lambda u, v: np.sqrt(2) * distance.euclidean(u**0.5, v**0.5),
    "matusita": lambda u, v: distance.euclidean(u**0.5, v**0.5),
    "squaredchord": lambda u, v: distance.sqeuclidean(u**0.5, v**0.5),
    "jaccard": lambda u, v: 1 - u @ v / (u @ u + v @ v - u @ v),
    "dice": lambda u, v: 1 - 2 * u @ v / (u @ u + v @ v),
    "lorentzian": lambda u, v: np.log1p(abs(u - v)).sum(),
    "marylandbridge": lambda u, v: 1 - (u @ v / (u @ u) + u @ v / (v @ v)) / 2,
    "meehl": lambda u, v: (np.diff(u - v) ** 2).sum(),
    "motyka": lambda u, v: np.maximum(u, v).sum() / (u + v).sum(),
    "soergel": lambda u, v: abs(u - v).sum() / np.maximum(u, v).sum(),
    "ruzicka": lambda u, v: 1 - np.minimum(u, v).sum() / np.maximum(u, v).sum(),
    "tanimoto": lambda u, v: (np.maximum(u, v) - np.minimum(u, v)).sum() / np.maximum(u, v).sum(),
    "wave_hedges": lambda u, v: (1 - np.minimum(u, v) / np.maximum(u, v)).sum(),
    "kulczynski": lambda u, v: abs(u - v).sum() / np.minimum(u, v).sum(),
    "add_chisq": lambda u, v: ((u - v) ** 2 * (u + v) / (u * v)).sum(),
    "acc": lambda u, v: (distance.cityblock(u, v) + distance.chebyshev(u, v)) / 2,
    "chebyshev_min": lambda u, v: abs(u - v).min(),
    "divergence": lambda u, v: 2 * ((u - v) ** 2 / (u + v) ** 2).sum(),
    "google": lambda u, v: 1 - np.minimum(u, v).sum() / max(u.sum(), v.sum()),
    "gower": lambda u, v: abs(u - v).mean(),
    "jeffreys": lambda u, v: (special.rel_entr(u, v) + special.rel_entr(v, u)).sum(),
    "topsoe": _topsoe,
    "jensenshannon_divergence": lambda u, v: _topsoe(u, v) / 2,
    "jensen_difference": lambda u, v: (special.entr((u + v) / 2) - special.entr([u, v]).mean(axis=0)).sum(),
    "kumarjohnson": lambda u, v: ((u**2 - v**2) ** 2 / (2 * (u * v) ** 1.5)).sum(),
    "penroseshape": lambda u, v: distance.euclidean(u - u.mean(), v - v.mean()),
    "prob_chisq": lambda u, v: 2 * ((u - v) ** 2 / (u + v)).sum(),
    "squared_chisq": lambda u, v: ((u - v) ** 2 / (u + v)).sum(),
    "taneja": lambda u, v: special.rel_entr((u + v) / 2, np.sqrt(u * v)).sum(),
    "vicis_symmetric_chisq": lambda u, v: ((u - v) ** 2 / np.minimum(u, v) ** 2).sum(),
    "vicis_wave_hedges": lambda u, v: (abs(u - v) / np.minimum(u, v)).sum(),
    "bhattacharyya": lambda u, v: -np.log(np.sqrt(u / u.sum() * v / v.sum()).sum()),
    "earth_movers": lambda u, v: abs(np.cumsum(u - v)).sum(),
}


def test_there_are_45_metrics_of_which_the_paper_has_18():
    assert set(METRICS) == set(USUAL)
    assert (len(METRICS), len(PAPER_METRICS)) == (45, 18)


@pytest.mark.parametrize("metric", METRICS)
def test_a_metric_equals_its_usual_form_on_positive_data(metric):
    X, Y = np.split(np.random.default_rng(0).lognormal(size=(143, 7)), [140])
    assert_allclose(pairwise_distances(X, Y, metric), distance.cdist(X, Y, USUAL[metric]), rtol=1e-9)


@pytest.mark.parametrize("metric", METRICS)
def test_a_missing_value_is_left_out(metric):
    X, Y = np.split(np.random.default_rng(1).normal(size=(9, 9)), [6])
    gapped = X.copy()
    gapped[:, [0, 4, 8]] = np.nan, np.inf, -np.inf
    kept = [1, 2, 3, 5, 6, 7]
    assert_array_equal(
        pairwise_distances(gapped, Y, metric), pairwise_distances(X[:, kept], Y[:, kept], metric)
    )
    assert np.isnan(pairwise_distances(X * np.nan, Y, metric)).all()


@pytest.mark.parametrize("metric", METRICS)
def test_a_metric_is_symmetric_and_non_negative_on_signs_zeros_and_extremes(metric):
    random = np.random.default_rng(2)
    X = random.normal(size=(60, 5)) * random.integers(0, 2, (60, 5))
    found = pairwise_distances(X, X, metric)
    assert_allclose(found, found.T, atol=1e-12)
    assert_allclose(found.diagonal()[X.any(axis=1)], 0.5 if metric == "motyka" else 0, atol=1e-12)
    extreme = pairwise_distances(X * 10.0 ** random.integers(-300, 300, X.shape), X, metric)
    assert not np.isnan(found).any() and not np.isnan(extreme).any()
    assert metric == "marylandbridge" or min(found.min(), extreme.min()) >= 0


@pytest.mark.parametrize("metric", sorted(set(METRICS) - {"marylandbridge"}))
def test_a_row_is_nearer_to_itself_than_to_its_negative(metric):
    row = np.array([[1.0, -2.0, 4.0]])
    itself, negative = pairwise_distances(row, np.vstack([row, -row]), metric)[0]
    assert itself < negative


@pytest.mark.parametrize("metric", ["braycurtis", "canberra", "cosine", "correlation"])
def test_signed_data_agrees_with_scipy(metric):
    X, Y = np.split(np.random.default_rng(3).normal(size=(30, 6)), [25])
    assert_allclose(pairwise_distances(X, Y, metric), distance.cdist(X, Y, metric), rtol=1e-9)


def test_earth_movers_is_the_wasserstein_distance_between_histograms():
    u, v = np.random.default_rng(4).dirichlet(np.ones(8), 2)
    expected = stats.wasserstein_distance(range(8), range(8), u, v)
    assert pairwise_distances([u], [v], "earth_movers")[0, 0] == pytest.approx(expected)


def test_a_callable_sees_only_the_measured_values():
    found = pairwise_distances([[1, np.nan, 3], [np.nan] * 3], [[0, 5, 1]], distance.cityblock)
    assert_array_equal(found, [[3], [np.nan]])


@pytest.mark.parametrize("shared", [0, 1, 4, 5])
def test_subsets_with_a_shared_start_give_what_each_gives_alone(shared):
    random = np.random.default_rng(5)
    X, centres = random.normal(size=(200, 14)), random.normal(size=(3, 14))
    X[random.random(X.shape) < 0.3] = np.nan
    subsets = np.array([[*range(shared), *random.permutation(range(shared, 14))[:6]] for _ in range(4)])
    together = measure("clark", tiled(X), subsets, centres, abs(centres))
    for subset, found in zip(subsets, together, strict=True):
        assert_array_equal(found, measure("clark", tiled(X), subset[None], centres, abs(centres))[0])


def test_equivalent_metrics_share_a_formula():
    assert FORMULAS["soergel"] == FORMULAS["ruzicka"] == FORMULAS["tanimoto"]


def test_an_unknown_metric_gets_a_suggestion():
    with pytest.raises(InputError, match="try canberra"):
        pairwise_distances([[1]], [[1]], "canbera")


def test_a_second_process_loads_the_kernel_from_disk():
    pairwise_distances([[1]], [[2]], "clark")
    script = "from curvesift.distance.metrics import pairwise_distances as p; p([[1]], [[2]], 'clark')"
    environment = os.environ | {"NUMBA_DEBUG_CACHE": "1"}
    log = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True
    ).stdout
    assert "walk_clark" in log and "data loaded" in log and "data saved" not in log
