"""Clustrum's Leiden, with igraph's as the oracle."""

import random

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import clustrum
from clustrum_plugins.clusterers import leiden_search


def graph_of(weights):
    return clustrum.Graph(np.arange(weights.shape[0]).astype(str), weights)


def leiden(graph, seed=0, **values):
    return clustrum.create("clusterer", "leiden", **values).cluster(graph, np.random.default_rng(seed))


def faint_groups(n=3000):
    rng = np.random.default_rng(0)
    one = rng.integers(n, size=8 * n)
    other = np.where(
        rng.random(8 * n) < 0.55, (one + 30 * rng.integers(n, size=8 * n)) % n, rng.integers(n, size=8 * n)
    )
    half = sparse.csr_array((rng.lognormal(size=8 * n), (one, other)), (n, n))
    return graph_of(half + half.T)


GRAPHS = {
    "faint groups": faint_groups,
    "novel": lambda: graph_of(nx.to_scipy_sparse_array(nx.les_miserables_graph())),
    "lattice": lambda: graph_of(nx.to_scipy_sparse_array(nx.grid_2d_graph(30, 30))),
    "hubs": lambda: graph_of(nx.to_scipy_sparse_array(nx.barabasi_albert_graph(1000, 2, seed=0))),
}


@pytest.mark.parametrize(("objective", "resolution"), [("modularity", 1), ("modularity", 3), ("cpm", 0.05)])
@pytest.mark.parametrize("name", GRAPHS)
def test_it_scores_as_well_as_igraphs(name, objective, resolution):
    network = (graph := GRAPHS[name]()).to_igraph()

    def quality(labels):
        if objective == "modularity":
            return network.modularity(labels, "weight", resolution)
        lower, higher, weight = graph.edges()
        sizes = np.bincount(labels := np.asarray(labels))
        return (weight[labels[lower] == labels[higher]].sum() - resolution * sizes @ (sizes - 1) / 2) / weight.sum()

    igraph.set_random_number_generator(random.Random(0))
    theirs = [quality(network.community_leiden(objective, "weight", resolution).membership) for _ in range(20)]
    igraph.set_random_number_generator(random)
    ours = [quality(leiden(graph, seed, objective=objective, resolution=resolution).labels) for seed in range(20)]
    assert np.mean(ours) > np.mean(theirs) - 0.002


@given(st.integers(2, 60), st.floats(0.02, 0.5), st.sampled_from([0.1, 1, 5]), st.integers(1, 6), st.integers(0, 999))
def test_clusters_are_connected_and_no_smaller_than_asked(n, density, resolution, min_size, seed):
    half = sparse.random_array((n, n), density=density, rng=seed).power(20)  # weights over many orders of magnitude
    graph = graph_of(half + half.T)
    component = connected_components(graph.weights)[1]
    for members in leiden(graph, seed, resolution=resolution, min_size=min_size).members():
        assert connected_components(graph.weights[members][:, members])[0] == 1
        assert len(members) >= min(min_size, np.sum(component == component[members[0]]))


def test_the_result_does_not_depend_on_the_threads(monkeypatch):
    monkeypatch.setattr(leiden_search, "EDGES_WORTH_A_THREAD", 100)
    graph, found = faint_groups(), set()
    for threads in "1237":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        found.add(tuple(leiden(graph, restarts=restarts).labels.tobytes() for restarts in (1, 4)))
    assert len(found) == 1


def test_restarts_keep_the_best():
    graph, modularity = GRAPHS["hubs"](), clustrum.create("metric", "modularity")
    scores = [modularity.score(graph, leiden(graph, restarts=restarts)) for restarts in (1, 3, 30)]
    assert scores[0] <= scores[1] <= scores[2] > scores[0]


def test_the_potts_model_has_no_resolution_limit():
    ring = graph_of(nx.to_scipy_sparse_array(nx.ring_of_cliques(60, 5)))
    assert leiden(ring).n_clusters < 60 == leiden(ring, objective="cpm", resolution=0.5).n_clusters
