from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

import clustrum
from clustrum_plugins.numerics import pairs


@pytest.fixture(params=["sorting", "products"])
def either_way(request, monkeypatch):
    if request.param == "products":
        monkeypatch.setattr(pairs, "_SORTED_SIGHTINGS", 0)
        monkeypatch.setattr(pairs, "_BLOCK_STEPS", 20)


@pytest.mark.usefixtures("either_way")
def test_counts_and_document_weights_match_dense_products(rng):
    for _ in range(30):
        matrix = (rng.random(rng.integers(1, 20, 2)) < rng.random() ** 2).astype(np.int32)
        apart, least, lengths = 1 - np.eye(matrix.shape[1]), int(rng.integers(1, 4)), matrix.sum(axis=1)
        expected = matrix.T @ matrix * apart
        counts = pairs.count_pairs(sparse.csr_array(matrix), least)
        assert np.array_equal(counts.toarray(), expected * (expected >= least))
        assert counts.has_canonical_format and counts.data.all()
        expected = (matrix.T / np.maximum(lengths * (lengths - 1), 1)) @ matrix * apart
        assert pairs.document_weights(sparse.csr_array(matrix)).toarray() == pytest.approx(expected)


def test_a_vocabulary_whose_square_passes_32_bits():
    columns = np.int32([5, 99_998, 99_999, 99_998, 99_999])
    counts = pairs.count_pairs(sparse.csr_array((np.ones(5, np.int32), columns, np.int32([0, 3, 5]))))
    assert (counts.nnz, counts[99_999, 99_998], counts[5, 99_999]) == (6, 2, 1)


def test_document_weights_are_the_same_to_the_bit_in_any_order(rng):
    matrix = sparse.csr_array(rng.random((300, 12)) < 0.4, dtype=np.int32)
    weights, shuffled = pairs.document_weights(matrix), pairs.document_weights(matrix[rng.permutation(300)])
    assert np.array_equal(weights.data, shuffled.data)
    assert (weights != weights.T).nnz == 0


@pytest.mark.parametrize("weight", ["equivalence", "cosine"])
def test_equal_fractions_tie_exactly(weight):
    scales = np.arange(1, 200)
    counts = sparse.block_diag([[[0, 2 * scale], [2 * scale, 0]] for scale in scales], format="csr")
    assert len(set(pairs.weigh(counts, np.outer(scales, [3, 7]).ravel(), weight).data)) == 1


def test_too_many_pairs_are_refused_and_a_least_count_avoids_that(monkeypatch, rng):
    monkeypatch.setattr(pairs, "_SORTED_SIGHTINGS", 0)
    monkeypatch.setattr(pairs, "MAX_PAIRS", 300)
    matrix = sparse.csr_array(rng.random((100, 100)) < 0.05, dtype=np.int32)
    with pytest.raises(clustrum.UserError, match=r"over 300 pairs.*graph\.min_count"):
        pairs.count_pairs(matrix)
    assert 0 < pairs.count_pairs(matrix, 2).nnz <= 600


def test_hours_of_counting_are_refused_at_once():
    with pytest.raises(clustrum.UserError, match="limit"):
        pairs.count_pairs(sparse.csr_array(np.ones((1, 300_000), np.int32)), 2)


def test_pairs_that_would_not_fit_in_memory_are_refused_before_they_are_weighed(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=1_000_000))
    monkeypatch.setattr(pairs, "_SORTED_SIGHTINGS", 0)
    assert pairs.count_pairs(sparse.csr_array(np.ones((1, 50), np.int32))).nnz == 50 * 49
    with pytest.raises(clustrum.UserError, match=r"124,750 pairs needs .*graph\.min_frequency"):
        pairs.count_pairs(sparse.csr_array(np.ones((1, 500), np.int32)))
