"""Comparing two covers: binary matrices of nodes by clusters, in which a node may be in several."""

import numpy as np
from scipy import sparse
from scipy.special import entr

from clustrum import Clustering, Graph, Undefined
from clustrum_plugins.numerics import membership

BLOCK_CELLS = 1 << 21


def covers(graph: Graph, clustering: Clustering) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Return the clusters and the reference labels of the nodes that have a label."""
    assert graph.reference is not None
    nodes, labels = np.flatnonzero(graph.classes >= 0), graph.reference.drop_nulls()
    if graph.overlaps is not None:
        nodes, labels = np.r_[nodes, graph.overlaps["index"].to_numpy()], labels.clone().append(graph.overlaps["label"])
    if labels.n_unique() < 2:
        raise Undefined("the reference labels have fewer than two classes")
    known, rows = np.unique(nodes, return_inverse=True)
    reference = sparse.csr_array((np.ones(len(rows), np.int64), (rows, labels.rank("dense").to_numpy() - 1)))
    found = clustering.memberships
    if found is None:
        found = membership(clustering.labels)
    found = (found[known] > 0).astype(np.int64)
    return found[:, np.flatnonzero(found.sum(axis=0))], reference


def onmi(one: sparse.csr_array, other: sparse.csr_array) -> float:
    """Return the overlapping NMI of McDaid, Greene and Hurley."""
    n, shared = one.shape[0], sparse.csr_array(one.T @ other)
    sizes, other_sizes = one.sum(axis=0), other.sum(axis=0)
    own, others = (entr(each / n) + entr(1 - each / n) for each in (sizes, other_sizes))
    told, other_told = np.zeros(len(own)), np.zeros(len(others))  # the most that any counterpart tells of each
    height = max(1, BLOCK_CELLS // len(others))
    for rows in (slice(start, start + height) for start in range(0, len(own), height)):
        both, size = shared[rows].toarray(), sizes[rows, None]
        agreeing = entr(both / n) + entr((n - size - other_sizes + both) / n)
        differing = entr((size - both) / n) + entr((other_sizes - both) / n)
        # A cluster's complement tells as much as the cluster, and must not count as its match.
        mutual = np.where(agreeing > differing, own[rows, None] + others - agreeing - differing, 0)
        told[rows], other_told = mutual.max(axis=1), np.maximum(other_told, mutual.max(axis=0))
    most = max(own.sum(), others.sum())
    return float(np.clip((told.sum() + other_told.sum()) / 2 / most, 0, 1)) if most else 1.0


def omega(one: sparse.csr_array, other: sparse.csr_array) -> float:
    """Return the Omega index of Collins and Dent. Nodes with the same memberships are counted together."""
    n = one.shape[0]
    if n < 2:
        raise Undefined("fewer than two nodes have a reference label")
    both = sparse.hstack([one, other], format="csr").sorted_indices()
    kinds = np.array([each.tobytes() for each in np.split(both.indices, both.indptr[1:-1])], object)
    _, firsts, counts = np.unique(kinds, return_index=True, return_counts=True)
    one, other = one[firsts], other[firsts]
    base = int(max(one.sum(axis=1).max(), other.sum(axis=1).max())) + 1
    left, right = sparse.hstack([base * one, other], format="csr"), sparse.csr_array(sparse.hstack([one, other]).T)

    # Ordered pairs by the clusters that they share in one cover and in the other, as two digits of this base.
    pairs = -np.bincount(left.sum(axis=1), counts, base**2)  # a node with itself is no pair
    height = max(1, BLOCK_CELLS // len(counts))
    for start in range(0, len(counts), height):
        block = (left[start : start + height] @ right).tocoo()
        pairs += np.bincount(block.data, counts[start + block.row] * counts[block.col], base**2)
    pairs[0] = n * (n - 1) - pairs[1:].sum()
    shares = pairs.reshape(base, base) / (n * (n - 1))
    expected = shares.sum(axis=0) @ shares.sum(axis=1)
    return float((shares.trace() - expected) / (1 - expected)) if expected < 1 else 1.0
