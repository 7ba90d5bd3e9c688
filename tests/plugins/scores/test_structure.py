"""Separation and compression."""

import igraph
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

import clustrum
from clustrum import Clustering, Dataset, Graph

separation, compression = (clustrum.create("metric", name).score for name in ("separation", "compression"))
of_points = clustrum.create("graph", "neighbours").build


def test_a_clean_gap_earns_a_quarter_of_its_bit_and_a_slice_loses(rng):
    sides = np.arange(200) % 2
    points = rng.normal(size=(200, 2)) + 50 * sides[:, None]
    for data in Dataset(vectors=points), Dataset(vectors=points * 1e-100), Dataset(distances=cdist(points, points)):
        graph = of_points(data)
        assert separation(graph, Clustering(sides)) == pytest.approx(0.25)
        assert separation(graph, Clustering(sides * 0)) == 0
        assert separation(graph, Clustering(sides + 2 * (points[:, 0] > 50))) < 0.1
        assert separation(graph, Clustering(np.arange(200))) < -1


def test_copies_of_points_are_scored():
    sides = np.arange(100) % 2
    assert separation(of_points(Dataset(vectors=sides[:, None] * 1.0)), Clustering(sides)) == pytest.approx(0.25)


def test_compression_prefers_the_karate_clubs_two_factions_to_modularitys_four():
    club = igraph.Graph.Famous("Zachary")
    graph = Graph([str(node) for node in range(34)], club.get_adjacency_sparse())
    two, four = (Clustering(club.community_leading_eigenvector(k).membership) for k in (2, 4))
    assert compression(graph, two) > compression(graph, four)
    assert compression(graph, two) > compression(graph, Clustering(np.zeros(34))) == 0
    assert compression(graph, Clustering(np.arange(34))) < 0


def test_compression_ignores_the_unit_of_weight_and_nodes_with_no_edge():
    cliques, labels = sparse.block_diag([np.ones((10, 10))] * 4), np.arange(40) // 10
    plain = compression(Graph(list(map(str, range(40))), cliques), Clustering(labels))
    padded = Graph(list(map(str, range(43))), sparse.block_diag([cliques * 1e-9, np.zeros((3, 3))]))
    assert compression(padded, Clustering([*labels, 0, 4, 5])) == pytest.approx(plain)
    assert 1.5 < plain / 4.5 < np.log2(39 / 9)  # 4.5 edges a node, whose other end is one of 9, not of 39
