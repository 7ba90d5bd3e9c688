"""The MST-kNN clusterer."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from clustrum import Citation, Clusterer, Clustering, Granularity, Graph, Result, Span, SparseDistances, parameter
from clustrum.helpers import Integers

if TYPE_CHECKING:
    import polars as pl

    from clustrum_plugins.papers.mst_knn.space import Edges, Space

INOSTROZA_PONTA_2008 = Citation(
    ("Inostroza-Ponta, Mario",),
    2008,
    "An Integrated and Scalable Approach Based on Combinatorial Optimization Techniques for the Analysis of "
    "Microarray Data",
    "University of Newcastle",
    type="phdthesis",
)
UNWEIGHTED = (
    "All edges are equally long, so the order of the names decided MST-kNN's clusters. "
    "On an unweighted graph, use leiden or mcl."
)


@dataclass(frozen=True)
class MstKnn(Clusterer):
    """Cut the minimum spanning tree wherever neither end of an edge is among the other's k nearest neighbours.

    k is the least that connects the neighbour graph, and at most ln n. Each part is then treated in the same way,
    until none splits, so the method chooses the number of clusters itself. It follows shapes of any form, leaves no
    outlier alone, and tends to split large even groups. Ties go to the nodes whose names sort first. On term, document
    and edge graphs only related nodes are joined. The tables `forest`, `partition` and `sizes` come with the result.

    Exact. Costs about O(n log n) for points in few dimensions, O(n^2) in many or for a matrix, and O(edges log edges)
    on sparse graphs.
    """

    name = "mst_knn"
    prose_name = "the MST-kNN algorithm"
    citation = INOSTROZA_PONTA_2008
    uses = "distances"
    granularity = Granularity("max_k", coarsest=20, finest=1)

    max_k: int | None = parameter(
        None,
        minimum=1,
        tune=Span(1, 20),
        help="An upper limit on k. Lower gives more clusters; 1 to 3 are worth trying.",
    )

    def is_affordable(self, graph: Graph, k: int | None) -> bool:
        return True  # it reads no more distances than the graph's own neighbours did

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        from clustrum_plugins.papers.mst_knn.splitting import split

        space = graph.memo("mst_knn.space", lambda: _space(graph))
        outcome = split(space, self.max_k)
        labels = np.empty(len(graph), np.int32)
        labels[space.order] = outcome.groups
        clustering = Clustering(
            labels,
            metrics={
                "first_k": outcome.first_k,
                "passes": outcome.passes,
                "forest_length": np.sort(outcome.forest.distance).sum().item(),
            },
            warnings=[UNWEIGHTED] if _all_edges_tie(graph) else [],
        )
        clustering.tables = _tables(graph, clustering, outcome.forest, space.order)
        return clustering

    def methods_text(self, run: Result) -> str:
        limit = f"at most {self.max_k} nearest neighbours" if self.max_k else ""
        return f"The nodes were clustered on their distances with {self.in_prose(limit)}."


def _space(graph: Graph) -> Space:
    """Return the cheapest way to search the graph's distances. Each loads only its own kernels."""
    from clustrum_plugins.numerics import search_tree
    from clustrum_plugins.papers.mst_knn.in_blocks import BlockSpace
    from clustrum_plugins.papers.mst_knn.in_edges import EdgeSpace
    from clustrum_plugins.papers.mst_knn.in_tree import TreeSpace

    if isinstance(graph.distances, SparseDistances):
        return EdgeSpace(graph.distances)
    tree = search_tree(graph.distances)
    return BlockSpace(graph.distances) if tree is None else TreeSpace(tree)


def _all_edges_tie(graph: Graph) -> bool:
    """Say whether a sparse graph has many spanning trees and nothing to choose between them."""
    distances = graph.distances
    if not isinstance(distances, SparseDistances) or distances.closeness.nnz // 2 < len(graph):
        return False
    return not np.ptp(distances.closeness.data) and not np.ptp(distances.offsets)


def _tables(graph: Graph, clustering: Clustering, forest: Edges, order: Integers) -> dict[str, pl.DataFrame]:
    import polars as pl

    labels, names = clustering.labels, graph.nodes
    one, other = order[forest.one], order[forest.other]
    lower, higher = np.minimum(one, other), np.maximum(one, other)
    edges = pl.DataFrame({"cluster": labels[lower], "source": lower, "target": higher, "distance": forest.distance})
    edges = edges.sort("cluster", "source", "target")
    return {
        "forest": edges.with_columns(source=names.gather(edges["source"]), target=names.gather(edges["target"])),
        "partition": pl.DataFrame({"cluster": labels, "node": names}).sort("cluster", maintain_order=True),
        "sizes": pl.DataFrame({"cluster": np.arange(clustering.n_clusters, dtype=np.int32), "size": clustering.sizes}),
    }
