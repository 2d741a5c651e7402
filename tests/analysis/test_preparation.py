import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

from curvesift import InputError
from curvesift.analysis import preparation as steps
from curvesift.analysis.preparation import Table


def table_of(labels, **columns):
    return Table.of(np.column_stack(list(columns.values())), list(labels), list(columns))


@pytest.fixture
def noise():
    return np.random.default_rng(0).normal(size=(4, 200))


def test_a_task_keeps_some_classes_or_sets_one_against_the_rest():
    table = table_of("aabbcd", x=range(6))
    some = steps.choose_task(table, ["a", "c"])
    assert (some.rows.tolist(), some.removals[-1].objects) == ([0, 1, 4], {"b": 2, "d": 1})
    assert steps.choose_task(table, ["b", "c"], "a").labels.tolist() == ["a", "a", "rest", "rest", "rest"]
    with pytest.raises(InputError, match="choose from a, b, c, d"):
        steps.choose_task(table, against_rest="z")


def test_failed_rows_and_small_classes_are_counted():
    table = steps.drop_failed(table_of("aaabb", x=[1, np.nan, 3, np.inf, 5]))
    assert str(table.removals[-1]) == "failed features: 2 objects (a 1, b 1)"
    assert steps.drop_small_classes(table, 2).rows.tolist() == [0, 2]


def test_balancing_cuts_every_class_to_the_smallest():
    table = steps.balance(table_of("a" * 9 + "b" * 3 + "c" * 5, x=range(17)))
    assert [len(rows) for rows in table.members().values()] == [3, 3, 3]
    assert table.values[:, 0].tolist() == table.rows.tolist()


def test_bands_flags_counts_and_sparse_features_are_dropped_by_name(noise):
    a = noise[0]
    columns = {"Skew_g": a, "Skew_G": a, "Mag": a, "MHPS_non_zero_r": a, "n_points": a, "sign": a > 0}
    table = table_of("ab" * 100, **columns, gappy=np.where(a > 1, np.nan, a))
    table = steps.drop_sparse_features(steps.drop_flags_and_counts(steps.drop_band(table, "g")))
    assert [removal.features for removal in table.removals] == [
        ("Skew_g",),
        ("MHPS_non_zero_r", "n_points", "sign"),
        ("gappy",),
    ]


def test_pruning_keeps_the_first_of_each_correlated_set_at_any_scale(noise):
    a, b, c, _ = noise
    table = steps.drop_correlated(table_of("ab" * 100, a=a * 1e300, minus=0.1 * b - a, b=b, loose=b + c))
    assert table.names == ("a", "b", "loose")
    assert_allclose(steps.correlations(noise.T), np.corrcoef(noise))


def test_outliers_are_judged_within_their_own_class(noise):
    x = noise[0] + 1000 * (np.arange(200) % 2)
    x[[10, 11]] = 1000, 1e300
    table = steps.drop_outliers(table_of("ab" * 100, x=x, y=noise[1]))
    assert not {10, 11} & set(table.rows) and len(table.rows) > 185
    assert_allclose(steps.class_pair_distances(noise.T), pdist(noise.T, "cityblock"))
