"""Naming results that score well for the wrong reason."""

import numpy as np

from clustrum.values.clustering import Clustering
from clustrum.values.graph import Graph

GIANT_SHARE = 0.8
SINGLETON_SHARE = 0.5
LOW_COVERAGE = 0.5


def flags(graph: Graph, clustering: Clustering) -> dict[str, str]:
    """Return what is degenerate about a clustering: a sentence under "giant", "singletons" or "coverage"."""
    found = {}
    sizes = clustering.sizes
    if (share := sizes[0] / len(clustering)) >= GIANT_SHARE:
        found["giant"] = f"One cluster holds {share:.0%} of the nodes."
    if (share := np.count_nonzero(sizes == 1) / len(clustering)) > SINGLETON_SHARE:
        found["singletons"] = f"{share:.0%} of the nodes are alone in their clusters."
    if graph.has("incidence") and (share := np.mean(np.diff(graph.incidence.indptr) > 0)) < LOW_COVERAGE:
        found["coverage"] = f"Only {share:.0%} of the documents hold any node of the graph."
    return found
