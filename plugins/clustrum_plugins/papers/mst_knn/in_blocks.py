"""The tree and the neighbours from any distances, read in rows: O(n^2) time and O(n) memory beyond their own."""

import numpy as np

from clustrum import Distances, MatrixDistances
from clustrum.helpers import Integers
from clustrum_plugins.numerics import FEW_POINTS, nearest_among
from clustrum_plugins.papers.mst_knn.space import Edges, most_neighbours


class BlockSpace:
    """A Space in which every node keeps its index as its place."""

    def __init__(self, distances: Distances) -> None:
        n = len(distances)
        self._distances, self.order = distances, np.arange(n, dtype=np.int32)
        self._unrelated = distances.unrelated
        if n <= FEW_POINTS and not isinstance(distances, MatrixDistances):  # each is read twice: compute it once
            distances = MatrixDistances(distances.dense())
        self.tree = _prim(distances, self._unrelated)
        self.first_neighbours = self._nearest(distances, self.order, self.order, int(most_neighbours(n)))

    def neighbours(self, places: Integers, groups: Integers, wanted: Integers) -> Integers:
        found = np.full((len(places), wanted.max()), -1, np.int32)
        asked = groups[places]
        for group in np.unique(asked):
            rows = np.flatnonzero(asked == group)
            k = wanted[rows[0]]
            found[rows, :k] = self._nearest(self._distances, places[rows], self.order[groups == group], k)
        return found

    def _nearest(self, distances: Distances, nodes: Integers, members: Integers, k: int) -> Integers:
        found, apart = nearest_among(distances, nodes, members, k)
        found[apart >= self._unrelated] = -1
        return found


def _prim(distances: Distances, unrelated: float) -> Edges:
    """Grow the tree from node 0, each time by the first edge that leaves it, and drop those between unrelated nodes."""
    n = len(distances)
    outside = np.ones(n, np.bool_)
    gap, link = np.full(n, np.inf), np.zeros(n, np.int32)  # each outside node's best edge into the tree
    length = np.full(n, np.inf)
    node = 0
    for _ in range(n - 1):
        outside[node], gap[node] = False, np.inf
        row = distances.block(slice(node, node + 1))[0]
        rivals = np.flatnonzero((row <= gap) & outside)
        better = rivals[(row[rivals] < gap[rivals]) | (link[rivals] > node)]
        gap[better], link[better] = row[better], node
        tied = np.flatnonzero((gap == gap.min()) & outside)
        node = tied[np.minimum(tied, link[tied]).argmin()]  # of those with the lowest lower end, the first
        length[node] = gap[node]
    return Edges(np.arange(n, dtype=np.int32), link, length).take(length < unrelated)
