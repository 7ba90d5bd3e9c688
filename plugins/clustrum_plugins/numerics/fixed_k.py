"""What the clusterers that are told their number of clusters share."""

import math
from dataclasses import dataclass

from clustrum import Clusterer, Granularity, Graph, UserError, parameter


@dataclass(frozen=True)
class FixedK(Clusterer):
    """A clusterer that makes exactly `k` clusters."""

    granularity = Granularity("k")

    k: int | None = parameter(None, minimum=1, help="The number of clusters; by default the square root of nodes / 2.")

    def clusters_for(self, graph: Graph) -> int:
        """Return the number of clusters to make of this graph."""
        if self.k is None:
            return max(1, round(math.sqrt(len(graph) / 2)))
        if self.k > len(graph):
            raise UserError(f"{len(graph):,} nodes cannot make {self.k:,} clusters. Lower clusterer.k or match_k.")
        return self.k
