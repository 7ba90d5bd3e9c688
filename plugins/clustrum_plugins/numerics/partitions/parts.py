"""The parts of a graph that no edge joins, and any partition as a matrix."""

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from clustrum import Graph
from clustrum.helpers import Integers


def parts(graph: Graph) -> Integers:
    """Return the number of each node's connected component, from 0. Do not change it."""
    return graph.memo(parts, lambda: _numbered(graph.weights))


def largest_part(weights: sparse.csr_array) -> np.ndarray:
    """Return a mask of the component with the most nodes. Of equal ones, it is that of the earliest node."""
    component = _numbered(weights)
    return component == component[np.bincount(component)[component].argmax()]


def _numbered(weights: sparse.csr_array) -> Integers:
    from scipy.sparse.csgraph import connected_components  # it loads SciPy's linear algebra

    return connected_components(weights, directed=False)[1]


def membership(labels: np.ndarray, dtype: DTypeLike = np.float64) -> sparse.csr_array:
    """Return nodes by clusters, with a 1 for each node's own. `matrix @ membership` sums columns by cluster."""
    return sparse.csr_array((np.ones(len(labels), dtype), labels, np.arange(len(labels) + 1, dtype=np.int32)))


def largest_in_row(votes: sparse.csr_array) -> np.ndarray:
    """Return each row's first column with its largest value. No row may be empty. SciPy's argmax loops in Python."""
    starts = votes.indptr[:-1]
    largest = np.repeat(np.maximum.reduceat(votes.data, starts), np.diff(votes.indptr))
    return np.minimum.reduceat(np.where(votes.data == largest, votes.indices, votes.shape[1]), starts)
