from collections import Counter

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import pairwise_distances

import clustrum


@given(st.lists(st.integers(-3, 12).filter(lambda label: label != -1), min_size=1, max_size=30))
def test_clusters_are_numbered_by_falling_size_then_first_member(labels):
    sizes = Counter(labels)
    order = sorted(sizes, key=lambda label: (-sizes[label], labels.index(label)))
    expected = [order.index(label) for label in labels]
    assert clustrum.Clustering(labels).labels.tolist() == expected
    assert clustrum.Clustering([f"c{label}" for label in labels]).labels.tolist() == expected


def test_representatives_follow_their_clusters():
    clustering = clustrum.Clustering(["x", "y", "y"], representatives=[0, 2])
    assert clustering.representatives.tolist() == [2, 0]
    assert [members.tolist() for members in clustering.members()] == [[1, 2], [0]]


def test_each_node_of_noise_is_alone():
    assert clustrum.Clustering([-1, 0, -1, 0]).labels.tolist() == [1, 0, 2, 0]
    assert clustrum.Clustering([-1, -1]).labels.tolist() == [0, 1]


def test_a_missing_label_is_refused():
    with pytest.raises(ValueError, match="none missing"):
        clustrum.Clustering([0, np.nan])


def test_views_are_computed_once_and_only_when_asked_for():
    calls = []
    graph = clustrum.Graph(["a", "b"], lambda: calls.append(1) or np.array([[5, 2], [2, 0]]))
    assert not calls
    assert not graph.is_ready("weights")
    assert graph.weights.toarray().tolist() == [[0, 2], [2, 0]]
    assert graph.weights is graph.weights
    assert calls == [1]


@pytest.mark.parametrize("layout", ["coo", "csc", "csr", "lil", "dok"])
def test_weights_have_one_form_and_the_callers_matrix_stays_its_own(layout):
    given = sparse.csr_array([[0.0, 1, 0], [1, 0, 4], [0, 4, 0]])
    given.indices, given.indptr = given.indices.astype(np.int64), given.indptr.astype(np.int64)
    weights = clustrum.Graph(list("abc"), given.asformat(layout)).weights
    assert (weights.format, weights.indices.dtype, weights.data.flags.writeable) == ("csr", np.int32, False)
    assert given.data.flags.writeable
    assert (weights != given).nnz == 0


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_bad_weights_are_refused(weight):
    with pytest.raises(ValueError, match="finite and not negative"):
        _ = clustrum.Graph(["a", "b"], np.array([[0, weight], [weight, 0]])).weights


def test_distances_derive_from_weights():
    graph = clustrum.Graph(list("abc"), np.array([[0, 1, 0], [1, 0, 4], [0, 4, 0]]))
    assert graph.distances.dense().tolist() == [[0, 0.75, 1], [0.75, 0, 0], [1, 0, 0]]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "correlation"])
def test_blocks_of_distances_agree_with_scikit_learn(metric, rng):
    vectors = rng.normal(size=(40, 5))
    expected = pairwise_distances(vectors, metric=metric)
    rows, columns = np.array([7, 3, 3]), np.array([3, 39])
    for distances in (clustrum.VectorDistances(vectors, metric), clustrum.MatrixDistances(expected)):
        np.testing.assert_allclose(distances.dense(), expected, atol=1e-7)
        np.testing.assert_allclose(distances.block(rows, columns), expected[np.ix_(rows, columns)], atol=1e-7)


def test_a_matrix_too_large_for_memory_is_refused_before_it_is_allocated():
    with pytest.raises(clustrum.UserError, match="3,000,000 nodes needs"):
        clustrum.VectorDistances(np.zeros((3_000_000, 1))).dense()


def test_a_dataset_has_one_form_and_a_name_for_each_object():
    assert clustrum.Dataset(vectors=np.eye(2)).names.to_list() == ["0", "1"]
    assert clustrum.Dataset(documents=pl.DataFrame({"id": ["x", "y"]})).sample([1, 1]).names.to_list() == ["y", "y"]
    with pytest.raises(ValueError, match="exactly one"):
        clustrum.Dataset(vectors=np.eye(2), distances=np.eye(2))


@pytest.mark.parametrize("kind", [set, frozenset])
def test_equal_sets_are_one_label(kind):
    groups = [kind({0, 2, 4}), kind({1, 3}), kind({4, 2, 0}), kind({3, 1}), kind({0, 2, 4})]
    assert clustrum.Clustering(groups).labels.tolist() == [0, 1, 0, 1, 0]
