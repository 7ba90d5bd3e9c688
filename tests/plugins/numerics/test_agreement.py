import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from clustrum_plugins.numerics.partitions import agreement


def assert_as_scikit_learn(first, second):
    assert agreement.ari(first, second) == pytest.approx(metrics.adjusted_rand_score(first, second), abs=1e-12)
    assert agreement.nmi(first, second) == pytest.approx(metrics.normalized_mutual_info_score(first, second), abs=1e-12)
    table = metrics.cluster.contingency_matrix(first, second)
    ours = agreement.contingency(first, second)
    assert np.array_equal(table[ours.rows, ours.columns], ours.counts)
    assert agreement.purity(first, second) == table.max(axis=1).sum() / table.sum()
    if not ours.identical:  # where scikit-learn may divide 0 by 0
        expected = metrics.adjusted_mutual_info_score(first, second)
        assert agreement.ami(first, second) == pytest.approx(expected, abs=1e-9)


@given(st.lists(st.tuples(st.integers(-1, 5), st.sampled_from("abcd")), min_size=1, max_size=40))
def test_small_partitions(pairs):
    assert_as_scikit_learn(*map(np.array, zip(*pairs, strict=True)))


@pytest.mark.parametrize(("n", "groups", "classes"), [(20_000, 2, 3), (3000, 300, 8), (1000, 200, 100)])
def test_large_and_skewed_partitions(rng, n, groups, classes):
    first = (groups * rng.random(n) ** 3).astype(np.int32)
    assert_as_scikit_learn(first, np.where(rng.random(n) < 0.5, first % classes, rng.integers(classes, size=n)))


@pytest.mark.parametrize("labels", [[0], [0, 0, 0], [0, 1, 2], [5, 5, 2]])
def test_a_partition_agrees_with_itself(labels):
    assert {score(labels, labels) for score in (agreement.ari, agreement.nmi, agreement.ami)} == {1}


def test_a_million_objects_do_not_overflow():
    nodes = np.arange(10**6)
    assert agreement.ari(nodes % 2, nodes % 4) == pytest.approx(0.5, abs=1e-5)
