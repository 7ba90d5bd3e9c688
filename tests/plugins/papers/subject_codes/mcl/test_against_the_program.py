"""Markov clustering beside van Dongen's `mcl` program."""

import re
import subprocess

import numpy as np
import pytest

import clustrum
from clustrum_plugins.numerics.partitions.agreement import ari
from clustrum_plugins.papers.subject_codes.mcl import Mcl
from experiments.benchmarks import mcl_peer

GRAPHS = "citeseer.gml cora_edgelist.txt dolphins.gml email-Eu-core.txt football.gml polbooks.gml proteins_evalue.abc"
SETTINGS = [Mcl(), Mcl(inflation=1.5, loops="one"), Mcl(inflation=4)]


@pytest.fixture
def compare(program, tmp_path):
    """Require the program's partition, and return our clustering with the chaos that the program printed."""
    program("mcl")

    def run(graph, ours):
        edges, out = tmp_path / "edges.abc", tmp_path / "clusters"
        mcl_peer.write_edges(edges, graph.nodes, graph.weights, loop=1)
        options = f"-P {ours.prune} -S {ours.select} -R {ours.recover} -pct {ours.recover_below * 100:.0f}"
        options += f" -overlap {ours.overlap} -discard-loops {'n' if ours.loops == 'one' else 'y'}"
        command = mcl_peer.command(edges, out, ours.inflation, *options.split())
        log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        found = ours.cluster(graph, np.random.default_rng(0))
        assert ari(mcl_peer.read_labels(out, graph.nodes), found.labels) >= 0.99
        return found, [float(chaos) for chaos in re.findall(r"^ *\d+ +(\d+\.\d\d) ", log, re.MULTILINE)]

    return run


def graph_from(source, **params):
    return clustrum.run(source, clusterer="mcl", metrics=[], analyses=[], params=params).graph


@pytest.mark.parametrize("name", GRAPHS.split())
def test_real_graphs(compare, data, name):
    graph = graph_from(data / "graphs" / name, dataset="edges")
    for settings in SETTINGS:
        compare(graph, settings)


@pytest.mark.parametrize("weight", ["equivalence", "association", "count"])
def test_real_co_word_graphs(compare, data, weight):
    graph = graph_from(data / "wos_ble", **{"graph.weight": weight})
    for settings in SETTINGS:
        compare(graph, settings)


def test_overlap_is_split_as_the_program_splits_it(compare, data):
    graph = graph_from(data / "graphs" / "citeseer.gml", dataset="edges")
    found, _ = compare(graph, Mcl(inflation=4, overlap="split"))
    assert found.metrics["overlapping_nodes"] > 0
    assert found.n_clusters > Mcl(inflation=4).cluster(graph, np.random.default_rng(0)).n_clusters


def test_selection_and_recovery(compare):
    weights = mcl_peer.planted_groups(3, 3000, 60, 0.35)
    graph = clustrum.Graph([str(node) for node in range(3000)], weights)
    tight = Mcl(inflation=1.7, prune=500, select=70, recover=110)
    found, chaos = compare(graph, tight)
    assert list(found.curves["chaos"].values())[:6] == pytest.approx(chaos[:6], abs=0.02)
    assert found.metrics["max_pruned_mass"] > 0.1
    for without in ({"recover": 0}, {"recover": 0, "select": 3000}):
        other, _ = compare(graph, tight.with_values(**without))
        assert ari(other.labels, found.labels) < 0.99
        found = other


def test_the_default_pruning_on_columns_longer_than_it_allows(compare):
    weights = mcl_peer.planted_groups(4, 1500, 60, 0.5)
    found, chaos = compare(clustrum.Graph([str(node) for node in range(1500)], weights), Mcl(inflation=2))
    assert list(found.curves["chaos"].values())[:4] == pytest.approx(chaos[:4], abs=0.02)
    assert found.metrics["max_pruned_mass"] > 0.02
