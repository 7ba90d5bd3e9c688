"""Classification by Preferential Clustered Link."""

from dataclasses import dataclass

import numpy as np

from clustrum import Clusterer, Clustering, Granularity, Graph, Result, Span, parameter
from clustrum_plugins.papers.coword.citation import POLANCO_SANJUAN_2007

# A chain has as many levels as nodes, so only this many labels are spelt out. The table of merges holds every level.
MAX_LEVEL_LABELS = 1_000_000
MAX_CURVE_STEPS = 1_000


@dataclass(frozen=True)
class Cpcl(Clusterer):
    """Merge nodes along edges that are the strongest at both of their ends.

    A variant of single linkage that makes many small clusters along short paths of strong association. Each level
    merges the clusters of the one before, and the last has one for each connected component. Tied edges merge
    together, which the paper leaves open. All levels together cost one sort of the edges.
    """

    name = "cpcl"
    prose_name = "Classification by Preferential Clustered Link"
    citation = POLANCO_SANJUAN_2007
    granularity = Granularity("level", coarsest=5_000, finest=0)
    described_by = ("cluster_graph",)

    level: int = parameter(
        2, minimum=0, tune=Span(1, 30), help="Rounds of merging; 1 to 3 are worth trying. Past the last is the last."
    )

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        import polars as pl

        from clustrum_plugins.papers.coword.merging import merge_forest

        forest = merge_forest(len(graph), *graph.edges())
        spelt_out = min(forest.last_level, max(3, MAX_LEVEL_LABELS // len(graph)))
        merges = pl.DataFrame(
            {
                "level": forest.level,
                "node": graph.nodes.gather(forest.lower),
                "other_node": graph.nodes.gather(forest.higher),
                "weight": forest.weight,
            }
        )
        n_clusters = len(graph) - np.cumsum(np.bincount(forest.level, minlength=1))
        return Clustering(
            forest.labels([min(self.level, forest.last_level)])[0],
            levels=forest.labels(np.arange(spelt_out + 1)),
            curves={"clusters_by_level": dict(enumerate(n_clusters[:MAX_CURVE_STEPS].tolist()))},
            metrics={"last_level": forest.last_level},
            tables={"merges": merges},
        )

    def methods_text(self, run: Result) -> str:
        level = min(self.level, int(run.metrics["last_level"]))
        return f"The graph was clustered with {self.in_prose()} up to level {level}, tied edges merging together."
