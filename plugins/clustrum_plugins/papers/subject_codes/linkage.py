"""The average-linkage clusterer."""

from dataclasses import dataclass

import numpy as np

from clustrum import Clustering, Graph, Result, SparseDistances
from clustrum.helpers import counted
from clustrum_plugins.numerics import FixedK


@dataclass(frozen=True)
class AverageLinkage(FixedK):
    """Merge the two clusters with the least mean distance between their members, until k remain.

    Also known as UPGMA. On terms, graph.distance=jaccard is the paper's hclust1 and graph.distance=matching its
    hclust2; both tend to make one giant cluster. On terms and edge lists, memory is linear in the edges, and among
    tied pairs the one with the earliest nodes merges first. On points and distance matrices it is SciPy's algorithm,
    which needs 8 bytes for each of the n x n distances. Time is at most quadratic in the nodes.
    """

    name = "average_linkage"
    prose_name = "average linkage"
    uses = "distances"

    def is_affordable(self, graph: Graph, k: int | None) -> bool:
        return len(graph) <= 50_000 if isinstance(graph.distances, SparseDistances) else super().is_affordable(graph, k)

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        k = self.clusters_for(graph)
        from clustrum_plugins.papers.subject_codes.dendrogram import average_linkage

        tree = graph.memo("average linkage", lambda: average_linkage(graph.distances))
        merges, warnings = len(graph) - k, []
        if choices := tree.tied_counts(k):
            fewest, most = choices
            warnings.append(
                f"The merges that go from {most:,} clusters to {fewest:,} are all tied, at a distance of "
                f"{tree.heights[merges]:.4g}. At k={k}, the order of the nodes decides which of them are made."
            )
        metrics = {"merge_distance": float(tree.heights[merges - 1])} if merges else {}
        return Clustering(tree.cut(k), metrics=metrics, warnings=warnings)

    def methods_text(self, run: Result) -> str:
        cut = counted(run.clustering.n_clusters, "clusters")
        return f"The nodes were clustered on their distances by average linkage (UPGMA), cut at {cut}."
