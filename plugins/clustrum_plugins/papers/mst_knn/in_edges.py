"""The tree and the neighbours from sparse distances. Unrelated nodes are never neighbours, so no such pair is read."""

import numpy as np

from clustrum import SparseDistances
from clustrum.helpers import Integers
from clustrum_plugins.numerics import Sets, kernel
from clustrum_plugins.papers.mst_knn.space import Edges, most_neighbours


class EdgeSpace:
    """A Space that holds every related pair, in order of rank. Every node keeps its index as its place."""

    def __init__(self, distances: SparseDistances) -> None:
        n = len(distances)
        self.order = np.arange(n, dtype=np.int32)
        self._edges = edges = _ranked_edges(distances)
        self.tree = edges.take(Sets(n).join(edges.one, edges.other))  # Kruskal's algorithm
        self.first_neighbours = self.neighbours(self.order, np.zeros(n, np.int32), np.full(n, most_neighbours(n)))

    def neighbours(self, places: Integers, groups: Integers, wanted: Integers) -> Integers:
        found = np.full((len(groups), wanted.max()), -1, np.int32)
        count, room = np.zeros((2, len(groups)), np.int32)
        room[places] = wanted
        _deal(self._edges.one, self._edges.other, groups, room, count, found)
        return found[places]


def _ranked_edges(distances: SparseDistances) -> Edges:
    closeness, offsets = distances.closeness, distances.offsets
    if not closeness.has_sorted_indices:
        closeness = closeness.sorted_indices()
    rows = np.repeat(np.arange(len(distances), dtype=np.int32), np.diff(closeness.indptr))
    upper = np.flatnonzero(rows < closeness.indices)
    lower, higher = rows[upper], closeness.indices[upper].astype(np.int32)
    distance = (offsets[lower] + offsets[higher] - closeness.data[upper]) / distances.scale
    return Edges(lower, higher, distance).take(np.argsort(distance, kind="stable"))


@kernel()
def _deal(one: Integers, other: Integers, groups: Integers, room: Integers, count: Integers, found: Integers) -> None:
    """Hand each edge within a group, best first, to those of its ends whose lists still have room."""
    for edge in range(len(one)):
        for this, that in ((one[edge], other[edge]), (other[edge], one[edge])):
            if count[this] < room[this] and groups[this] == groups[that]:
                found[this, count[this]] = that
                count[this] += 1
