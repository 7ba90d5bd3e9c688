"""Checks for clusterers."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from clustrum.plugin.kinds import Clusterer
from clustrum.testing import samples
from clustrum.testing.shared import fitting, only_if, rng, unchanged
from clustrum.values.clustering import Clustering
from clustrum.values.graph import Graph


def _labels(clusterer: Clusterer, graph: Graph, seed: int = 0) -> list[int]:
    clustering = clusterer.cluster(graph, rng(seed))
    assert isinstance(clustering, Clustering), f"it returned a {type(clustering).__name__}, not a Clustering"
    assert len(clustering) == len(graph), f"it returned {len(clustering)} labels for {len(graph)} nodes"
    return clustering.labels.tolist()


def labels_every_node(clusterer: Clusterer) -> None:
    """No node is dropped, on terms, points or a distance matrix."""
    for graph in fitting(clusterer, samples.ordinary_graphs()):
        _labels(clusterer, graph)


def handles_tiny_graphs(clusterer: Clusterer) -> None:
    """One node, two nodes and a graph with no edge are clustered like any other."""
    for graph in fitting(clusterer, samples.tiny_graphs()):
        _labels(clusterer, graph)


def handles_ties(clusterer: Clusterer) -> None:
    """Equal weights and identical points give a result, and the same one each time."""
    for graph in fitting(clusterer, samples.tied_graphs()):
        assert _labels(clusterer, graph) == _labels(clusterer, graph), "ties were broken differently on a second run"


def follows_the_seed(clusterer: Clusterer) -> None:
    """The same seed gives the same clusters. If it declares `seeded` it draws from `rng`; if not, no seed matters."""
    graph = samples.structureless_graph()
    first = _labels(clusterer, graph)
    for _ in range(4):
        assert _labels(clusterer, graph) == first, "one seed gave different clusters; draw only from `rng`"
    if clusterer.seeded:
        used = rng()
        clusterer.cluster(graph, used)
        assert used.random() != rng().random(), "it declares seeded = True, but never draws from `rng`"
    else:
        assert _labels(clusterer, graph, seed=1) == first, "its clusters depend on the seed; declare seeded = True"


def leaves_its_input_unchanged(clusterer: Clusterer) -> None:
    """Jobs share one graph."""
    for graph in fitting(clusterer, samples.ordinary_graphs()):
        with unchanged(graph):
            clusterer.cluster(graph, rng())


@only_if(lambda clusterer: clusterer.uses == "weights")
def uses_the_weights(clusterer: Clusterer) -> None:
    """The same edges with other weights give other clusters, unless it declares that it `ignores_weights`."""
    results = []
    for groups in (np.arange(12) // 4, np.arange(12) % 3):
        graph = samples.term_graph(np.vstack([np.ones(12, bool), *[groups == group for group in range(3)] * 30]))
        clustering = clusterer.cluster(graph, rng())
        results.append([labels.tolist() for labels in (clustering.labels, *clustering.levels)])
    if clusterer.ignores_weights:
        assert results[0] == results[1], "it declares ignores_weights = True, but other weights gave other clusters"
    else:
        assert results[0] != results[1], "other weights gave the same clusters; declare ignores_weights = True"


def labels_by_the_strongest_membership(clusterer: Clusterer) -> None:
    """If it gives memberships, no node belongs more to another cluster than to that of its label."""
    for graph in fitting(clusterer, samples.ordinary_graphs()):
        if (held := (clustering := clusterer.cluster(graph, rng())).memberships) is not None:
            own = held[np.arange(len(graph)), clustering.labels]
            assert np.allclose(own, held.toarray().max(axis=1)), "a node's label is not its strongest membership"


@only_if(lambda clusterer: clusterer.parts()[1:])
def calls_what_it_wraps(clusterer: Clusterer) -> None:
    """A clusterer that it has as a parameter is the one that runs."""

    @dataclass(frozen=True)
    class Stop(Clusterer):
        name = "stop"

        def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
            raise InterruptedError

    for name in (name for name, declared in clusterer.parameters().items() if declared.wraps == "clusterer"):
        with suppress(InterruptedError):
            clusterer.with_values(**{name: Stop()}).cluster(samples.term_graph(samples.holdings()), rng())
            raise AssertionError(f"it never called its {name}")


@only_if(lambda clusterer: clusterer.uses == "weights")
def keeps_isolated_nodes_alone(clusterer: Clusterer) -> None:
    """A node with no edge is a cluster of its own."""
    held = samples.holdings()
    held[:, [0, 15]] = False
    labels = _labels(clusterer, samples.term_graph(np.vstack([held, np.eye(held.shape[1], dtype=bool)])))
    assert labels.count(labels[0]) == labels.count(labels[15]) == 1, "a node with no edge shares a cluster"


@only_if(lambda clusterer: clusterer.granularity)
def has_a_working_granularity(clusterer: Clusterer) -> None:
    """The parameter that `match_k` steers changes the number of clusters in the declared direction."""
    declared = clusterer.granularity
    assert declared is not None
    graph = samples.term_graph(samples.holdings())
    ends = (2, 5) if declared.coarsest is None else (declared.coarsest, declared.finest)
    coarse, fine = (clusterer.with_values(**{declared.parameter: end}).cluster(graph, rng()).n_found for end in ends)
    assert coarse < fine, f"{declared.parameter} = {ends[0]} gave {coarse} clusters, and {ends[1]} gave {fine}"


CHECKS = (
    labels_every_node,
    handles_tiny_graphs,
    handles_ties,
    follows_the_seed,
    leaves_its_input_unchanged,
    uses_the_weights,
    labels_by_the_strongest_membership,
    calls_what_it_wraps,
    keeps_isolated_nodes_alone,
    has_a_working_granularity,
)
