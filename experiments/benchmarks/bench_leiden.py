"""Leiden beside igraph's and NetworKit's, on LFR graphs and real ones."""

import random
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

import clustrum
from experiments.benchmarks.harness import DATA, Row, timed

LFR = ((2_000, 0.4), (20_000, 0.4), (200_000, 0.3), (200_000, 0.6))
REAL = ("graphs/email-Eu-core.txt", "graphs/cora_edgelist.txt", "wos_ble")


def run(seed: int) -> Iterator[Row]:
    for n, mixing in LFR:
        yield from _compare(f"LFR, {n:,} nodes, mixing {mixing}", lfr(n, mixing, seed), 3 if n > 20_000 else 20)
    for name in REAL:
        job = clustrum.Job.from_params({"dataset.files": [str(DATA / name)]})
        yield from _compare(name, clustrum.build_graph(job.graph, clustrum.load_dataset(job.dataset)).weights, 20)


def lfr(n: int, mixing: float, seed: int) -> sparse.csr_array:
    """Return NetworKit's LFR graph with a mean degree of 20, its nodes in random order."""
    import networkit

    networkit.setSeed(seed, False)
    generator = networkit.generators.LFRGenerator(n)
    generator.generatePowerlawDegreeSequence(20, 100, -2)
    generator.generatePowerlawCommunitySizeSequence(20, 500, -1)
    generator.setMu(mixing)
    one, other = np.random.default_rng(seed).permutation(n)[np.array(list(generator.generate().iterEdges())).T]
    half = sparse.csr_array((np.ones(len(one)), (one, other)), (n, n))
    return half + half.T


def _compare(name: str, weights: sparse.csr_array, seeds: int) -> Iterator[Row]:
    """Each gets its own form of the graph beforehand, except Clustrum, which makes it anew in every run."""
    import igraph
    import networkit

    def fresh() -> clustrum.Graph:
        _ = (graph := clustrum.Graph(list(map(str, range(weights.shape[0]))), weights)).weights
        return graph

    leiden, modularity, graph = clustrum.create("clusterer", "leiden"), clustrum.create("metric", "modularity"), fresh()
    network, (lower, higher, weight) = graph.to_igraph(), graph.edges()
    theirs = networkit.Graph(len(graph), weighted=True)
    theirs.addEdges((weight, (lower.astype(np.uint64), higher.astype(np.uint64))))
    igraph.set_random_number_generator(random.Random(0))
    rng, unused = np.random.default_rng(0), [fresh() for _ in range(seeds + 1)]
    methods: dict[str, Any] = {
        "": lambda: leiden.cluster(unused.pop(), rng).labels,
        "igraph's Leiden": lambda: network.community_leiden("modularity", "weight", n_iterations=2).membership,
        "NetworKit's PLM": lambda: networkit.community.PLM(theirs).run().getPartition().getVector(),
        "NetworKit's ParallelLeiden": lambda: (
            networkit.community.ParallelLeiden(theirs).run().getPartition().getVector()
        ),
    }
    methods[""]()
    found = {}
    for peer, method in methods.items():
        runs = [timed(method, 1) for _ in range(seeds)]
        scores = [modularity.score(graph, clustrum.Clustering(labels)) for _, labels in runs]
        found[peer] = float(np.median([seconds for seconds, _ in runs])), float(np.mean(scores))
    seconds, ours = found.pop("")
    for peer, (peer_seconds, score) in found.items():
        agreement = f"mean modularity {ours:.4f} against {score:.4f}"
        target = 3 if "igraph" in peer else None if "PLM" in peer and len(graph) < 20_000 else 2
        yield Row(f"Leiden, {name}", seconds, peer, peer_seconds, target, None, agreement, ours > score - 0.001)
