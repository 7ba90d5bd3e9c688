from itertools import combinations

import networkx as nx
import numpy as np

from clustrum_plugins.papers.coword.decomposition import decompose, describe_atoms


def atoms_by_brute_force(network):
    """Return the maximal connected node sets that no clique disconnects."""
    neighbours = {node: set(network[node]) for node in network}
    cliques = [set(), *map(set, nx.enumerate_all_cliques(network))]

    def connected(nodes):
        reached = set(sorted(nodes)[:1])
        while more := set().union(*(neighbours[node] for node in reached)) & nodes - reached:
            reached |= more
        return reached == nodes

    atoms = []
    for size in range(len(network), 0, -1):
        for nodes in map(set, combinations(network, size)):
            if not any(nodes <= atom for atom in atoms) and all(connected(nodes - c) for c in cliques if c <= nodes):
                atoms.append(nodes)
    return sorted(map(sorted, atoms))


def test_the_toy_is_chordal(run_toy):
    result = run_toy("atoms")
    assert (result.metrics["chordal"], result.metrics["fill_edges"]) == (1, 0)
    assert result.tables["atoms"]["members"].to_list() == [list("abc"), list("def"), list("cd")]
    assert result.tables["separators"]["members"].to_list() == [["c"], ["d"]]


def test_a_square_with_a_triangle_and_a_tail(graph_of):
    found = describe_atoms(graph_of(dict.fromkeys(["12", "23", "34", "14", "35", "45", "56"], 1)), None)
    assert (found.metrics["chordal"], found.metrics["fill_edges"]) == (False, 1)
    assert found.tables["atoms"]["members"].to_list() == [list("1234"), list("345"), list("56")]
    assert found.tables["separators"]["members"].to_list() == [["3", "4"], ["5"]]


def test_atoms_separators_and_chordality_match_brute_force(graph_of, rng):
    for _ in range(150):
        upper = np.triu(rng.random((8, 8)) < rng.uniform(0.1, 0.7), 1) * 1.0
        network, found = nx.from_numpy_array(upper), decompose(graph_of(upper).weights)
        assert sorted(found.atoms) == atoms_by_brute_force(network)
        assert (found.fill_edges == 0) == nx.is_chordal(network)
        separators = []
        for clique in map(set, nx.enumerate_all_cliques(network)):
            sides = nx.connected_components(network.subgraph(set(network) - clique))
            if sum(nx.node_boundary(network, side) == clique for side in sides) >= 2:
                separators.append(sorted(clique))
        assert sorted(found.separators) == sorted(separators)


def test_a_part_of_a_large_graph_is_named_as_one_and_chordality_is_the_wholes(graph_of):
    found = describe_atoms(graph_of(dict.fromkeys(["ab", "bc", "cd", "de", "ae"], 1)), 3)
    assert (found.metrics["chordal"], found.metrics["fill_edges"]) == (False, 0)
    assert "leading 3 nodes" in found.notes[0]
