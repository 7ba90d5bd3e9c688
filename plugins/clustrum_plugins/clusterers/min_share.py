"""Any clusterer, without its smallest clusters."""

import math
from dataclasses import dataclass

import numpy as np

from clustrum import Clusterer, Clustering, Graph, Result, parameter

FEW = 5


@dataclass(frozen=True)
class MinShare(Clusterer):
    """Run a clusterer, and join each cluster with too small a share of the nodes to the one it is most tied to.

    A cluster also needs five nodes, or in a graph of under 50 a tenth of them. One with no tie to the rest stays, and
    so do clusters that were given in a file, or whose number was set.
    """

    name = "min_share"
    shortcut = "share"

    inner: Clusterer = parameter("leiden", help="The clusterer to run.")
    share: float = parameter(0.01, above=0, maximum=0.5, help="Of the nodes, the least that a cluster holds.")

    def least(self, nodes: int) -> int:
        """Return the size of the smallest cluster that may stay."""
        return max(math.ceil(self.share * nodes), min(FEW, nodes // 10))

    def _is_as_asked(self) -> bool:
        steered = self.inner.granularity
        is_counted = steered and steered.coarsest is None and self.inner.flat_values()[steered.parameter]
        return bool(is_counted or self.inner.draws_on())

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        from clustrum_plugins.numerics import absorb_small

        found, least = self.inner.cluster(graph, rng), self.least(len(graph))
        if found.sizes[-1] >= least or self._is_as_asked():
            return found
        labels = absorb_small(graph.weights, found.labels, graph.weights.sum(axis=1), least)
        # What refers to the clusters by number no longer holds.
        tables = {name: table for name, table in found.tables.items() if "cluster" not in table.columns}
        return Clustering(labels, curves=found.curves, metrics=found.metrics, tables=tables, warnings=found.warnings)

    def methods_text(self, run: Result) -> str:
        if self._is_as_asked():
            return self.inner.methods_text(run)
        return (
            f"{self.inner.methods_text(run)} Any cluster of fewer than {self.least(len(run.clustering)):,} nodes was "
            "joined to the one to which it was most strongly tied for that one's total weight, unless it had no tie."
        )
