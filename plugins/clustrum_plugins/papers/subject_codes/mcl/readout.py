"""Reading clusters off the final flow, as the `mcl` program does."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from clustrum import number_by_size
from clustrum_plugins.papers.subject_codes.mcl.flow import Flow


class Found(NamedTuple):
    """A partition, its attractors, and each pair of a node that flows to several clusters and one of those."""

    labels: np.ndarray
    attractors: np.ndarray
    shared_nodes: np.ndarray
    shared_clusters: np.ndarray

    def memberships(self) -> csr_array:
        """Return nodes by clusters, with 1 for a node's own cluster and for every other that it flows to."""
        nodes, clusters = (
            np.r_[np.arange(len(self.labels)), self.shared_nodes],
            np.r_[self.labels, self.shared_clusters],
        )
        return csr_array((np.ones(len(nodes), bool), (nodes, clusters)))


def read_clusters(flow: Flow, split: bool) -> Found:
    """Make a cluster of each system of attractors and the nodes that flow to it.

    A node that reaches several systems joins the one with the lowest attractor or, with `split`, the other nodes
    that reach just those systems. A node that reaches none is a singleton.
    """
    n = len(flow.starts)
    arcs = _arcs(flow)
    is_attractor = arcs.diagonal()
    attractors = np.flatnonzero(is_attractor)
    systems = connected_components(arcs[attractors][:, attractors], directed=False)[1]
    lowest = attractors[np.unique(systems, return_index=True)[1]]

    reaches = arrived = csr_array((np.ones(len(attractors), bool), (attractors, lowest[systems])), (n, n))
    arcs.data &= np.repeat(~is_attractor, np.diff(arcs.indptr))
    while arrived.nnz:
        arrived = arcs @ arrived > reaches
        reaches = reaches + arrived
    reaches.sort_indices()

    n_reached = np.diff(reaches.indptr)
    labels = np.arange(n)
    labels[n_reached > 0] = reaches.indices[reaches.indptr[:-1][n_reached > 0]]
    shared = np.flatnonzero(n_reached > 1)
    if split:
        first_with: dict[bytes, int] = {}
        for node in shared.tolist():
            reached = reaches.indices[reaches.indptr[node] : reaches.indptr[node + 1]]
            labels[node] = first_with.setdefault(reached.tobytes(), node)
    numbered = number_by_size(labels)
    return Found(numbered, attractors, np.repeat(shared, n_reached[shared]), numbered[reaches[shared].indices])


def _arcs(flow: Flow) -> csr_array:
    """Return where each node's flow goes, without the traces that the last round left."""
    n = len(flow.starts)
    _, lengths, targets, values = flow.piece(np.arange(n))
    nodes = np.repeat(np.arange(n), lengths)
    own = np.bincount(nodes, values * (targets == nodes), n)
    floor = np.where(own < flow.peaks, 0.999 * own + 0.001 * flow.peaks, own / 1.01)
    kept = values >= floor[nodes]
    nodes, targets, values = nodes[kept], targets[kept], values[kept]
    kept = values >= (np.bincount(nodes, values, n) / (np.bincount(nodes, minlength=n) + 1))[nodes]
    return csr_array((np.ones(kept.sum(), bool), (nodes[kept], targets[kept].astype(np.int64))), (n, n))
