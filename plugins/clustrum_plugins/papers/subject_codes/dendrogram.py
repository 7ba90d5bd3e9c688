"""The whole tree of average linkage, on any distances, and its cuts."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from clustrum import Distances, SparseDistances
from clustrum.helpers import Floats, require_memory


class Dendrogram(NamedTuple):
    """The n - 1 merges in order, each as a node of either side and the mean distance between the sides."""

    pairs: np.ndarray
    heights: Floats

    def cut(self, k: int) -> np.ndarray:
        """Return the labels after n - k merges. A cut by height could not give exactly k clusters among ties."""
        n = len(self.heights) + 1
        return connected_components(coo_array((np.ones(n - k), self.pairs[: n - k].T), (n, n)), directed=False)[1]

    def tied_counts(self, k: int) -> tuple[int, int] | None:
        """If k falls among tied merges, return the nearest counts of clusters below and above it that do not."""
        n = len(self.heights) + 1
        if not 1 < k < n:
            return None
        tied = np.flatnonzero(np.isclose(self.heights, self.heights[n - k], rtol=1e-13, atol=0))
        return (n - int(tied[-1]) - 1, n - int(tied[0])) if tied[0] < n - k else None


def average_linkage(distances: Distances) -> Dendrogram:
    """Return the tree, with no n x n matrix where the distances are sparse."""
    if len(distances) < 2:
        return Dendrogram(np.empty((0, 2), np.int64), np.empty(0))
    if isinstance(distances, SparseDistances):
        from clustrum_plugins.papers.subject_codes.sparse_linkage import sparse_linkage

        return Dendrogram(*sparse_linkage(distances))
    return _dense_linkage(distances)


def _dense_linkage(distances: Distances) -> Dendrogram:
    from scipy.cluster.hierarchy import linkage

    n = len(distances)
    mend = "Use fewer nodes, or a method that needs no full matrix, such as clusterer=mst_knn."
    require_memory(9 * n * n, f"Average linkage of {n:,} nodes", mend)  # half the matrix, and SciPy's copy of it
    condensed, end = np.empty(n * (n - 1) // 2), 0
    for rows, block in distances.blocks():
        for node, row in enumerate(block, rows.start):
            start, end = end, end + n - node - 1
            condensed[start:end] = row[node + 1 :]
    merges = linkage(condensed, "average")
    sides, member = merges[:, :2].astype(np.int64), list(range(n))
    for side in sides[:, 0].tolist():  # SciPy numbers each new cluster from n on
        member.append(member[side])
    return Dendrogram(np.array(member)[sides], merges[:, 2])
