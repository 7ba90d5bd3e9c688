"""The parts of a graph that no edge joins."""

from scipy.sparse.csgraph import connected_components

from clustrum import Graph
from clustrum.helpers import Integers


def parts(graph: Graph) -> Integers:
    """Return the number of each node's connected component, from 0. Do not change it."""
    return graph.memo(parts, lambda: connected_components(graph.weights, directed=False)[1])
