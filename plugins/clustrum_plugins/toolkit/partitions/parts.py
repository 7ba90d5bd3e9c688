"""The parts of a graph that no edge joins."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from clustrum import Graph
from clustrum.helpers import Integers


def parts(graph: Graph) -> Integers:
    """Return the number of each node's connected component, from 0. Do not change it."""
    return graph.memo(parts, lambda: connected_components(graph.weights, directed=False)[1])


def largest_part(weights: sparse.csr_array) -> np.ndarray:
    """Return a mask of the component with the most nodes. Of equal ones, it is that of the earliest node."""
    component = connected_components(weights, directed=False)[1]
    return component == component[np.bincount(component)[component].argmax()]
