import random
import subprocess

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import clustrum
from clustrum import Graph, UserError

METHODS = ["leiden", "louvain", "infomap", "walktrap"]


def cluster(name, weights, seed=0, **values):
    graph = Graph(np.arange(weights.shape[0]).astype(str), weights)
    return clustrum.create("clusterer", name, **values).cluster(graph, np.random.default_rng(seed))


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("unit", [1e-300, 1, 1e300])
def test_weights_alone_show_the_groups_in_any_unit(name, unit):
    for groups in (np.arange(12) // 4, np.arange(12) % 2):
        weights = unit * np.where(groups[:, None] == groups, 1, 0.01)
        assert cluster(name, weights).labels.tolist() == groups.tolist()


@pytest.mark.parametrize("name", METHODS)
def test_isolated_nodes_are_singletons_and_components_stay_apart(name):
    network = nx.disjoint_union_all([nx.complete_graph(4), nx.empty_graph(2), nx.path_graph(2)])
    assert cluster(name, nx.to_scipy_sparse_array(network)).labels.tolist() == [0, 0, 0, 0, 2, 3, 1, 1]


@pytest.mark.parametrize("name", ["leiden", "louvain", "infomap"])
def test_the_seed_alone_decides(name):
    ring, state = nx.to_scipy_sparse_array(nx.cycle_graph(60)), random.getstate()
    found = [tuple(cluster(name, ring, seed).labels) for seed in (0, 0, 1, 2)]
    assert found[0] == found[1]
    assert len(set(found)) > 1
    assert random.getstate() == state


@pytest.mark.parametrize("name", METHODS)
def test_planted_groups_are_found(name):
    result = clustrum.run(dataset="planted", clusterer=name, analyses=[], params={"dataset.n": 300})
    assert result.metrics["ari"] > 0.95


@pytest.mark.parametrize("name", ["leiden", "louvain", "walktrap"])
def test_match_k_is_reached(name):
    assert clustrum.run(nx.karate_club_graph(), clusterer=name, match_k=7, analyses=[]).clustering.n_clusters == 7


def test_walktrap_says_when_components_forbid_k():
    found = cluster("walktrap", sparse.block_diag([np.ones((3, 3))] * 3), k=2)
    assert found.n_clusters == 3
    assert "3 to 9 clusters" in found.warnings[0]


@pytest.mark.parametrize(("name", "values"), [("walktrap", {}), ("infomap", {"trials": 1000})])
def test_a_size_that_would_not_finish_is_refused(name, values):
    chain = sparse.diags_array([np.ones(399_999)] * 2, offsets=[-1, 1])
    with pytest.raises(UserError, match=r"too long.*leiden"):
        cluster(name, chain, **values)


def test_walktrap_refuses_a_hub_that_makes_it_cubic():
    hub = sparse.csr_array((np.ones(15_000), (np.zeros(15_000, int), np.arange(15_000))), shape=(15_000, 15_000))
    with pytest.raises(UserError, match="14,999 at one node"):
        cluster("walktrap", hub + hub.T)


def imported(data, file, **settings):
    return clustrum.run(data, clusterer="labels", analyses=[], params={"clusterer.file": file}, **settings)


def test_a_runs_own_clusters_come_back(tmp_path):
    result = clustrum.run(nx.les_miserables_graph(), analyses=[], out=tmp_path / "run", report=False)
    for name in ("clusters.csv", "clusters.parquet"):
        assert imported(nx.les_miserables_graph(), tmp_path / "run" / name).clusters.equals(result.clusters)


def test_the_output_of_the_mcl_program(tmp_path, program):
    (tmp_path / "a.abc").write_text("a b\nb c\nc a\nc d\nd e\ne f\nf d\n")
    subprocess.run([program("mcl"), "a.abc", "--abc", "-o", "out"], cwd=tmp_path, check=True, capture_output=True)
    assert imported(tmp_path / "a.abc", tmp_path / "out").clustering.labels.tolist() == [0, 0, 0, 1, 1, 1]


def test_unlisted_nodes_are_singletons_and_terms_match_in_any_case(tmp_path, toy):
    (tmp_path / "terms.csv").write_text("term,cluster\nA,x\nB,x\nz,y\n")
    result = imported(toy, tmp_path / "terms.csv")
    assert sorted(result.clusters.filter(cluster=0)["node"]) == ["a", "b"]
    assert result.clustering.n_clusters == len(result.graph) - 1
    assert len(result.clustering.warnings) == 2


@pytest.mark.parametrize("spellings", ["A,y\na,x\n", "a,x\nA,y\n"])
def test_of_two_spellings_of_a_term_the_graphs_own_counts(tmp_path, toy, spellings):
    (tmp_path / "terms.csv").write_text(f"term,cluster\n{spellings}b,x\n")
    assert sorted(imported(toy, tmp_path / "terms.csv").clusters.filter(cluster=0)["node"]) == ["a", "b"]


def test_one_label_a_line_needs_numbered_nodes(tmp_path):
    (tmp_path / "lines").write_text("5\n" * 9 + "6\n" * 3)
    assert imported(nx.path_graph(12), tmp_path / "lines").clustering.labels.tolist() == [0] * 9 + [1] * 3
    with pytest.raises(UserError, match="order is unknown"):
        imported(nx.path_graph("abcdefghijkl"), tmp_path / "lines")


def test_with_no_file_the_reference_is_taken():
    assert imported(nx.karate_club_graph(), None, labels="club").metrics["ari"] == 1
    with pytest.raises(UserError, match=r"clusterer\.file"):
        imported(nx.karate_club_graph(), None)
