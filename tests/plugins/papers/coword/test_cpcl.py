import numpy as np
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import linkage, to_tree
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

import clustrum
from clustrum_plugins.papers.coword.cpcl import MAX_LEVEL_LABELS, Cpcl
from clustrum_plugins.papers.coword.reduction import path_order


def groups(graph, labels):
    return sorted("".join(graph.nodes.filter(labels == label)) for label in np.unique(labels))


def rounds_as_in_the_paper(weights):
    """Select the edges that are best at both ends, contract them, and repeat."""
    labels = np.arange(len(weights))
    levels = [labels]
    while weights.any():
        best = weights.max(axis=1)
        k, merged = connected_components((weights > 0) & (weights == best) & (weights == best[:, None]))
        reduced = np.zeros((k, k))
        np.maximum.at(reduced, (merged[:, None], merged), weights)
        np.fill_diagonal(reduced, 0)
        weights, labels = reduced, merged[labels]
        levels.append(labels)
    return [clustrum.number_by_size(level).tolist() for level in levels]


def random_triangle(rng, distinct_weights):
    n = rng.integers(1, 25)
    return np.triu(rng.integers(1, distinct_weights + 1, (n, n)) * (rng.random((n, n)) < rng.random() * 0.6), 1) / 7


def test_the_levels_of_the_toy(run_toy):
    result = run_toy()
    assert [groups(result.graph, level) for level in result.clustering.levels] == [
        list("abcdef"),
        ["ab", "c", "d", "ef"],
        ["abc", "def"],
        ["abcdef"],
    ]
    assert groups(result.graph, result.clustering.labels) == ["abc", "def"]
    assert result.clustering.curves["clusters_by_level"] == {0: 6, 1: 4, 2: 2, 3: 1}


@pytest.mark.parametrize(("level", "n_clusters"), [(0, 6), (1, 4), (3, 1), (10**12, 1)])
def test_a_level_past_the_last_is_the_last(run_toy, level, n_clusters):
    assert run_toy(level=level).clustering.n_clusters == n_clusters


def test_tied_edges_merge_together(graph_of, rng):
    graph = graph_of({"pq": 0.5, "qr": 0.5, "rs": 0.2})
    assert groups(graph, Cpcl(level=1).cluster(graph, rng).labels) == ["pqr", "s"]


@pytest.mark.parametrize("distinct_weights", [1, 2, 4, 10, 10**9])
def test_one_pass_gives_the_levels_of_the_papers_rounds(graph_of, rng, distinct_weights):
    for _ in range(40):
        upper = random_triangle(rng, distinct_weights)
        levels = Cpcl().cluster(graph_of(upper), rng).levels
        assert [level.tolist() for level in levels] == rounds_as_in_the_paper(upper + upper.T)


def test_the_order_of_nodes_does_not_matter(graph_of, rng):
    for _ in range(40):
        upper = random_triangle(rng, 3)
        order = rng.permutation(len(upper))
        levels = Cpcl().cluster(graph_of(upper), rng).levels
        shuffled = Cpcl().cluster(graph_of(upper[order][:, order]), rng).levels
        assert np.array_equal([clustrum.number_by_size(level[order]) for level in levels], shuffled)


def test_without_ties_each_cluster_is_a_node_of_the_single_link_tree(graph_of, rng):
    for _ in range(20):
        upper = np.triu(rng.random((15, 15)), 1)
        tree = to_tree(linkage(1 - squareform(upper + upper.T), "single"), rd=True)[1]
        branches = {frozenset(node.pre_order()) for node in tree}
        for level in Cpcl().cluster(graph_of(upper), rng).levels:
            assert {frozenset(nodes.tolist()) for nodes in clustrum.Clustering(level).members()} <= branches


def test_a_chain_has_every_level_without_a_square_of_labels(rng):
    n = 50_000
    upper = sparse.diags_array(np.linspace(2, 1, n - 1), offsets=1)
    clustering = Cpcl(level=30_000).cluster(clustrum.Graph(np.arange(n).astype(str), upper + upper.T), rng)
    assert clustering.sizes[0] == 30_001
    assert clustering.tables["merges"]["level"].to_list() == list(range(1, n))
    assert len(clustering.levels) * n <= MAX_LEVEL_LABELS + n


def test_cpcl_comes_with_labels_ordered_members_and_links(run_toy):
    tables = run_toy().tables
    assert tables["cluster_members"].rows() == [(0, "c", 3, list("abc")), (1, "d", 3, list("def"))]
    assert tables["cluster_links"].rows() == [(0, "c", 1, "d", 1 / 6)]


def test_clusters_are_linked_by_their_strongest_edge_and_ties_label_by_frequency(run_toy):
    links = run_toy(level=1).tables["cluster_links"].select("label", "other_label", "weight")
    assert sorted(links.rows()) == [("a", "c", 1 / 6), ("c", "d", 1 / 6), ("e", "d", 4 / 9)]


def test_members_follow_the_strongest_path(graph_of):
    # The tree is d-a-e-b-f with c on e. Its longest paths end at d and f, and at e the heavier edge leads to c.
    graph = graph_of({"ad": 0.9, "ae": 0.8, "be": 0.5, "ce": 0.7, "bf": 0.6, "df": 0.1, "xz": 1, "fy": 1})
    order = path_order(graph, clustrum.Clustering([0, 0, 0, 0, 0, 0, 1, 1, 1]))
    assert "".join(graph.nodes.gather(order)) == "daecbf" + "xzy"


def test_match_k_steers_the_level(toy):
    assert clustrum.run(toy, clusterer="cpcl", match_k=4, analyses=[]).metrics["matched_level"] == 1
