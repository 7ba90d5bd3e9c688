import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn import metrics

import clustrum
from clustrum import Clustering, Graph, Undefined


def score(name, graph, labels, **values):
    return clustrum.create("metric", name, **values).score(graph, Clustering(labels))


def as_graph(network, **views):
    return Graph([str(node) for node in network], nx.to_scipy_sparse_array(network), **views)


@pytest.mark.parametrize("seed", range(5))
def test_modularity_and_conductance_are_those_of_networkx(seed):
    club, rng = nx.karate_club_graph(), np.random.default_rng(seed)
    labels = ((2 + seed) * rng.random(34) ** 3).astype(int)
    groups = [set(np.flatnonzero(labels == label)) for label in np.unique(labels)]
    expected = nx.community.modularity(club, groups, resolution=0.7)
    assert score("modularity", as_graph(club), labels, resolution=0.7) == pytest.approx(expected)
    expected = np.mean([nx.conductance(club, group, weight="weight") for group in groups])
    club.add_node(34)  # has no conductance, and must not count as zero
    assert score("conductance", as_graph(club), [*labels, 99]) == pytest.approx(expected)


def test_sizes():
    graph, labels = as_graph(nx.path_graph(5)), [0, 0, 0, 1, 2]
    assert [score(name, graph, labels) for name in ("n_clusters", "largest_share", "singleton_share")] == [3, 0.6, 0.4]


def test_reference_scores_use_the_labelled_nodes_only():
    graph = as_graph(nx.path_graph(10), reference=[None, *"AABBBBCC", None])
    labels = [1, 0, 0, 0, 1, 1, 1, 2, 2, 7]
    assert score("purity", graph, labels) == 0.875
    for name, peer in (
        ("ari", metrics.adjusted_rand_score),
        ("nmi", metrics.normalized_mutual_info_score),
        ("ami", metrics.adjusted_mutual_info_score),
    ):
        assert score(name, graph, labels) == pytest.approx(peer(list("AABBBBCC"), labels[1:-1]))
        assert not clustrum.scores()[name].depends_on_graph


@pytest.mark.parametrize(
    ("name", "graph", "reason"),
    [
        ("modularity", as_graph(nx.empty_graph(3)), "no edges"),
        ("conductance", as_graph(nx.path_graph(3)), "one cluster"),
        ("purity", as_graph(nx.path_graph(3), reference=["a", "a", None]), "fewer than two classes"),
        ("ami", as_graph(nx.path_graph(3), reference=["a", "b", "c"]), "no two nodes"),
    ],
)
def test_an_undefined_score_gives_its_reason(name, graph, reason):
    with pytest.raises(Undefined, match=reason):
        score(name, graph, [0, 0, 0])


def test_no_default_score_makes_many_points_pay_for_their_edges():
    graph = Graph(np.arange(10_000).astype(str), lambda: sparse.csr_array((10_000, 10_000)))
    modularity = clustrum.create("metric", "modularity")
    assert not modularity.by_default(graph)
    assert graph.weights.nnz == 0
    assert modularity.by_default(graph)
