"""Wrapped components, memberships, ignored weights, commands and further dependencies, on the manual's own example."""

import re
from dataclasses import dataclass
from pathlib import Path

import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import clustrum
from clustrum.helpers import run_names
from clustrum.testing import checks

MANUAL = (Path(__file__).parents[3] / "docs" / "plugins.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"cat > more.py <<'END'\n(.*?)\nEND", MANUAL, re.DOTALL)[1]
FRINGES = ("--plugin", "more.py", "dataset=planted", "clusterer=fringes", "analyses=[]", "tracking=none")


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "more.py").write_text(EXAMPLE)
    (tmp_path / "revision.txt").write_text("one")


def failing(component):
    names = set()
    for check in checks(component):
        try:
            check()
        except AssertionError:
            names.add(check.name)
    return names


def test_a_wrapped_methods_parameters_are_swept_and_recorded(example, call):
    inner = ("clusterer.inner=mcl,leiden", "clusterer.inner.inflation=1.5,2")
    call("-m", *FRINGES, *inner, "out=sweep", "report=false")
    results = clustrum.load_sweep("sweep").results
    assert run_names(results) == ["inner=mcl inflation=1.5", "inner=mcl inflation=2.0", "inner=leiden"]
    alone = clustrum.run(dataset="planted", clusterer="mcl", params={"clusterer.inflation": 1.5}, analyses=[])
    assert results[0].clusters.equals(alone.clusters)
    assert call("--plugin", "more.py", "replay", results[0].folder).count("the same") == 3
    assert "Did you mean 'inflation'" in call(*FRINGES, "clusterer.inner=mcl", "clusterer.inner.inflaton=2", fails=True)


def test_match_k_passes_on_and_the_inner_method_is_cited(example, call, tmp_path):
    call(*FRINGES, "match_k=20", "out=run")
    result = clustrum.load("run")
    assert abs(result.clustering.n_clusters - 20) <= 2
    assert result.metrics["matched_inner-resolution"] > 1
    assert "Traag et al., 2019" in (tmp_path / "run" / "report.html").read_text()
    held = result.clustering.memberships
    assert held.shape == (1000, result.clustering.n_clusters)
    assert (held.argmax(axis=1) == result.clustering.labels).all()
    assert held.nnz > 1000


def test_a_result_is_reused_only_while_what_it_depends_on_stays(example, call, tmp_path):
    for revision, reused in (("one", 0), ("one", 1), ("two", 0)):
        (tmp_path / "revision.txt").write_text(revision)
        call("-m", *FRINGES, "out=sweep", "report=false")
        sweep = clustrum.load_sweep("sweep")
        assert (sweep.record.counts["reused"], sweep.results[0].record.versions["model"]) == (reused, revision)


def test_a_plugins_command(example, call):
    clustrum.run(igraph.Graph(5, [(0, 1), (1, 2), (3, 4)]), out="run", report=False)
    assert call("--plugin", "more.py", "sizes", "run") == "3 2\n"
    assert call("--plugin", "more.py", "sizes", "nowhere", fails=True).startswith("Error: nowhere holds no run.json")
    assert "clustrum sizes DIR" in call("--plugin", "more.py", "--help")
    assert failing(clustrum.create("clusterer", "fringes")) == failing(clustrum.create("command", "sizes")) == set()


@dataclass(frozen=True)
class Parts(clustrum.Clusterer):
    """The connected parts."""

    name = "parts"

    def cluster(self, graph, rng):
        return clustrum.Clustering(sparse.csgraph.connected_components(graph.weights)[1])


@dataclass(frozen=True)
class Faulty(clustrum.Clusterer):
    """Breaks each of the wider rules."""

    name = "faulty"
    ignores_weights = True
    inner: clustrum.Clusterer = "mcl"

    def cluster(self, graph, rng):
        labels = clustrum.create("clusterer", "leiden").cluster(graph, rng).labels
        return clustrum.Clustering(labels, memberships=np.tile(np.arange(1.0, len(graph) + 2), (len(graph), 1)))

    def depends_on(self):
        return {"model": 3}


def test_the_checks_catch_each_fault():
    faults = {"calls_what_it_wraps", "labels_by_the_strongest_membership", "names_what_it_depends_on"}
    assert failing(Faulty()) >= {*faults, "uses_the_weights"}


def test_ignoring_weights_is_declared_and_said():
    declared = type("Declared", (Parts,), {"ignores_weights": True, "__doc__": "Declared."})()
    assert (failing(Parts()), failing(declared)) == ({"uses_the_weights"}, set())
    graph = igraph.Graph([(0, 1), (1, 2)])
    assert clustrum.run(graph, clusterer=declared).record.warnings == []
    graph.es["weight"] = [1, 2]
    assert "ignores the weights" in clustrum.run(graph, clusterer=declared).record.warnings[0]


@given(st.lists(st.sets(st.integers(0, 5), max_size=3), min_size=1, max_size=12))
def test_renumbering_keeps_every_overlapping_cluster(held):
    matrix = np.array([[column in columns for column in range(6)] for columns in held], float)
    clustering = clustrum.Clustering([min(columns, default=-1) for columns in held], memberships=matrix)
    found = clustering.memberships.toarray()
    alone = [(node,) for node, columns in enumerate(held) if not columns]
    expected = [tuple(np.flatnonzero(column)) for column in matrix.T if column.any()]
    assert sorted(tuple(np.flatnonzero(column)) for column in found.T) == sorted(expected + alone)
    assert found[np.arange(len(held)), clustering.labels].all()
