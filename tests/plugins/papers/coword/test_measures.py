from fractions import Fraction
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest

import clustrum
from clustrum_plugins.papers.coword.measures import path_sources, small_world, vertex_measures


def measures(graph, most=None):
    return vertex_measures(graph, path_sources(graph, 0, most))


def test_the_five_measures_of_the_toy(run_toy):
    tables = run_toy("vertex_measures").tables
    nodes = tables["node_measures"].sort("node")
    assert nodes["degree"].to_list() == [2, 2, 3, 3, 2, 2]
    assert nodes["centrality"].to_list() == pytest.approx([7 / 8, 11 / 12, 11 / 24, 7 / 9, 10 / 9, 5 / 6])
    assert nodes["density"].to_list() == pytest.approx([1, 1, 1 / 3, 1 / 3, 1, 1])
    assert nodes["betweenness"].to_list() == nodes["weighted_betweenness"].to_list() == [0, 0, 6, 6, 0, 0]
    assert tables["node_measures"]["node"][:2].to_list() == ["c", "d"]
    assert tables["cluster_measures"].select("label", "degree", "centrality").rows() == [
        ("c", 1, 1 / 6),
        ("d", 1, 1 / 6),
    ]


def test_weighted_betweenness_takes_the_heaviest_of_the_shortest_paths(graph_of):
    table = measures(graph_of({"pq": 0.9, "qr": 0.8, "rs": 0.2, "ps": 0.1}))
    assert table["betweenness"].to_list() == [0.5] * 4
    assert table["weighted_betweenness"].to_list() == [0.5, 1, 0.5, 0]


def test_both_betweennesses_match_an_enumeration_of_paths(graph_of, rng):
    for _ in range(25):
        numerators = np.triu(rng.choice([1, 2, 3, 900], (10, 10)) * (rng.random((10, 10)) < 0.3), 1)
        network, expected = nx.from_numpy_array(numerators + numerators.T), np.zeros(10)
        for ends in combinations(network, 2):
            if nx.has_path(network, *ends):
                paths = list(nx.all_shortest_paths(network, *ends))
                sums = [sum(Fraction(network[u][v]["weight"]) for u, v in pairwise(path)) for path in paths]
                for path, total in zip(paths, sums, strict=True):
                    expected[path[1:-1]] += (total == max(sums)) / sums.count(max(sums))
        table = measures(graph_of(numerators / 7))
        assert table["weighted_betweenness"].to_numpy() == pytest.approx(expected)
        plain = nx.betweenness_centrality(network, normalized=False)
        assert table["betweenness"].to_list() == pytest.approx(list(plain.values()))


def test_a_sample_of_sources_estimates_betweenness_and_says_so(graph_of, run_toy):
    graph = graph_of(np.triu(nx.to_numpy_array(nx.barabasi_albert_graph(300, 2, seed=1))))
    exact, sampled = measures(graph)["betweenness"], measures(graph, 100)["betweenness"]
    assert sampled.max() == pytest.approx(exact.max(), rel=0.2)
    assert sampled.sum() == pytest.approx(exact.sum(), rel=0.1)
    assert not run_toy("vertex_measures").record.notes
    assert "3 of 6 nodes" in run_toy("vertex_measures", **{"analysis.vertex_measures.sources": 3}).record.notes[0]


def test_small_components_stay_exact_beside_a_sampled_one(graph_of):
    forest = nx.disjoint_union_all([nx.path_graph(60), *[nx.path_graph(3)] * 20])
    assert measures(graph_of(np.triu(nx.to_numpy_array(forest))), 5)["betweenness"][60:].to_list() == [0, 1, 0] * 20


def test_the_small_world_statistics_of_the_toy(run_toy):
    result = run_toy("small_world")
    table = result.tables["small_world"]
    assert table["clustering_coefficient"].to_list() == pytest.approx([0.777778, 0.466667], abs=1e-6)
    assert table["mean_path_length"].to_list() == pytest.approx([1.8, 2.114675], abs=1e-6)
    assert result.metrics["small_world_index"] == pytest.approx(1.958, abs=1e-3)


def test_small_world_statistics_take_the_largest_component(graph_of):
    metrics = small_world(graph_of({"ab": 1, "pq": 1, "qr": 5, "rs": 1}), 0, None).metrics
    assert metrics["mean_path_length"] == pytest.approx(10 / 6)
    with pytest.raises(clustrum.Undefined, match="three nodes"):
        small_world(graph_of({"ab": 1, "pq": 1}), 0, None)


def test_the_strategic_diagram_of_the_toy(run_toy):
    result = run_toy("strategic_diagram", level=1)
    themes = result.tables["strategic_diagram"].sort("label")
    assert themes["label"].to_list() == ["a", "c", "d", "e"]
    assert themes["centrality"].to_list() == pytest.approx([2.916667, 4.583333, 7.777778, 6.111111], abs=1e-6)
    assert themes["density"].to_list() == pytest.approx([37.5, 0, 0, 33.333333], abs=1e-6)
    assert themes["quadrant"].to_list() == ["niche", "emerging or declining", "basic", "motor"]
    assert {"a", "c", "d", "e"} <= {text.get_text() for text in result.figures["strategic_diagram"].axes[0].texts}


def test_one_cluster_has_no_strategic_diagram(run_toy):
    assert "fewer than two" in run_toy("strategic_diagram", level=3).record.missing["strategic_diagram"]
