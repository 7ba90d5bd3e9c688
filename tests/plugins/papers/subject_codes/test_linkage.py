import itertools
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

import clustrum
from clustrum_plugins.papers.subject_codes import sparse_linkage
from clustrum_plugins.papers.subject_codes.dendrogram import average_linkage
from clustrum_plugins.papers.subject_codes.linkage import AverageLinkage


def numbered(labels):
    return clustrum.number_by_size(labels).tolist()


def assert_agrees_with_scipy(distances, condensed):
    ours, theirs = average_linkage(distances), linkage(condensed, "average")
    assert ours.heights == pytest.approx(theirs[:, 2], rel=1e-11)
    for k in range(1, len(distances), 3):
        assert numbered(ours.cut(k)) == numbered(fcluster(theirs, k, "maxclust"))


@pytest.mark.parametrize(
    ("distance", "heights"),
    [("jaccard", [0.25, 0.333333, 0.625, 0.775, 0.972222]), ("matching", [0.125, 0.125, 0.3125, 0.4375, 0.680556])],
)
def test_the_toys_merges(toy, terms_graph, distance, heights):
    tree = average_linkage(terms_graph(toy, distance=distance).distances)
    assert tree.heights == pytest.approx(heights, abs=1e-6)
    assert tree.pairs.tolist() == [[0, 1], [4, 5], [3, 4], [0, 2], [0, 3]]


@pytest.mark.parametrize("seed", range(12))
def test_sparse_distances_without_ties_agree_with_scipy(seed):
    rng, n = np.random.default_rng(seed), 40 + 10 * seed
    upper = sparse.triu(sparse.random_array((n, n), density=(0.01, 0.1, 0.9)[seed % 3], rng=rng), 1)
    offsets = rng.uniform(0.5, (0.6, 3)[seed % 2], n)
    distances = clustrum.SparseDistances(offsets, (upper + upper.T).tocsr(), 7.0)
    assert_agrees_with_scipy(distances, squareform(distances.dense(), checks=False))


def test_points_and_matrices_agree_with_scipy(rng):
    points = rng.normal(size=(90, 3))
    assert_agrees_with_scipy(clustrum.VectorDistances(points), pdist(points))
    assert_agrees_with_scipy(clustrum.MatrixDistances(squareform(pdist(points, "cosine"))), pdist(points, "cosine"))


@pytest.mark.parametrize("seed", range(8))
def test_tied_pairs_merge_in_the_order_of_their_nodes(terms_graph, random_documents, seed):
    distances = terms_graph(random_documents(seed, 12, 30), distance="matching").distances
    exact = np.rint(distances.dense() * distances.scale).astype(int)
    clusters, expected = {node: [node] for node in range(len(exact))}, []

    def mean(pair):
        block = exact[np.ix_(clusters[pair[0]], clusters[pair[1]])]
        return Fraction(int(block.sum()), block.size)

    while len(clusters) > 1:
        kept, gone = min(itertools.combinations(clusters, 2), key=mean)
        clusters[kept] += clusters.pop(gone)
        expected.append([kept, gone])
    assert average_linkage(distances).pairs.tolist() == expected


def test_a_cut_among_ties_gives_exactly_k_and_says_so(terms_graph, rng):
    graph = terms_graph([["a", "b"], ["c", "d"], ["e"], ["f"]])
    among, between = (AverageLinkage(k=k).cluster(graph, rng) for k in (3, 4))
    assert among.labels.tolist() == [0, 0, 0, 0, 1, 2]
    assert "from 4 clusters to 1 are all tied" in among.warnings[0]
    assert (between.n_clusters, between.warnings) == (4, ())


@pytest.mark.parametrize("documents", [[["a"]], [["a"], ["b"]], [list("abcde")]])
def test_one_term_no_pair_and_all_ties(terms_graph, documents, rng):
    graph = terms_graph(documents)
    counts = range(1, len(graph) + 1)
    assert [AverageLinkage(k=k).cluster(graph, rng).n_clusters for k in counts] == list(counts)
    assert len(AverageLinkage().cluster(graph, rng)) == len(graph)


def test_a_long_chain_needs_no_matrix(rng):
    n = 200_000
    upper = sparse.diags_array(np.linspace(1, 2, n - 1), offsets=1)
    graph = clustrum.Graph(np.arange(n).astype(str), upper + upper.T)
    tracemalloc.start()
    found = AverageLinkage(k=50).cluster(graph, rng)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.count_nonzero(np.diff(found.labels)) == 49
    assert peak < 1000 * n


@pytest.mark.parametrize("readings", [0, 1, 3])
@pytest.mark.parametrize("seed", range(6))
def test_hubs_that_take_turns_give_the_tree_of_the_plain_search(monkeypatch, seed, readings):
    rng, n = np.random.default_rng(seed), 300
    ends = rng.integers(n, size=2 * n), (n * rng.random(2 * n) ** 6).astype(int)
    weights = rng.integers(1, (3, 10**6)[seed % 2], 2 * n)  # whole, so that ties are exact
    upper = sparse.coo_array((weights, ends), (n, n))
    distances = clustrum.Graph(np.arange(n).astype(str), upper + upper.T).distances
    monkeypatch.setattr(sparse_linkage, "HUB_READINGS", np.inf)
    plain = average_linkage(distances)
    monkeypatch.setattr(sparse_linkage, "HUB_READINGS", readings)
    tree = average_linkage(distances)
    assert tree.pairs.tolist() == plain.pairs.tolist()
    assert tree.heights.tolist() == plain.heights.tolist()


def test_a_large_hub_absorbs_its_closest_neighbours_first(rng):
    n = 200_000  # minutes of work, if the hub read all its neighbours after each merge
    weights = 1.0 + rng.permutation(n - 1)
    upper = sparse.coo_array((weights, (np.zeros(n - 1, int), np.arange(1, n))), (n, n))
    tree = average_linkage(clustrum.SparseDistances.from_weights((upper + upper.T).tocsr()))
    assert np.array_equal(tree.pairs[:, 1], 1 + np.argsort(-weights))
