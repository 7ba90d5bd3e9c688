"""What several runs of any clusterer agree on."""

from dataclasses import dataclass

import numpy as np

from clustrum import Clusterer, Clustering, Graph, Result, parameter, progress
from clustrum.helpers import counted, require_memory

BYTES_A_LABEL = 100
NODES_WORTH_A_THREAD = 500  # on fewer, the threads mostly wait for Python's lock


@dataclass(frozen=True)
class Consensus(Clusterer):
    """Run a clusterer with several seeds, and keep what the runs agree on.

    The clusters that recur best among the runs are the cores. Each node then joins the cluster with whose members it
    was most often together; that share is its firmness, in the table `node_firmness`. A clusterer that draws no
    random numbers runs once.
    """

    name = "consensus"
    shortcut = "runs"

    inner: Clusterer = parameter("leiden", help="The clusterer to repeat.")
    runs: int = parameter(20, minimum=1, maximum=1000, help="How many seeds.")

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        if not self.inner.seeded:
            return self.inner.cluster(graph, rng)
        import polars as pl

        from clustrum_plugins.clusterers.voting import agreed
        from clustrum_plugins.numerics import in_threads

        work = f"The consensus of {self.runs:,} runs on {len(graph):,} nodes"
        require_memory(len(graph) * self.runs * BYTES_A_LABEL, work, "Ask for fewer runs.")

        def once(stream: np.random.Generator) -> Clustering:
            return self.inner.cluster(graph, stream)

        progress(f"Clustering with {counted(self.runs, 'seeds')} ({self.inner.name})")
        first, *streams = map(np.random.default_rng, rng.integers(2**63, size=self.runs))
        found = [once(first)]  # alone, since it computes the views of the graph that the others share
        is_shared = self.inner.thread_safe and len(graph) >= NODES_WORTH_A_THREAD
        found += in_threads(once, streams) if is_shared else map(once, streams)
        labels, firmness = agreed([each.labels for each in found])
        return Clustering(
            labels,
            metrics={"mean_firmness": float(firmness.mean())},
            tables={"node_firmness": pl.DataFrame({"node": graph.nodes, "firmness": firmness})},
            warnings=list(dict.fromkeys(warning for each in found for warning in each.warnings)),
        )

    def methods_text(self, run: Result) -> str:
        if not self.inner.seeded:
            return self.inner.methods_text(run)
        return (
            f"{self.inner.methods_text(run)} We took the consensus of {counted(self.runs, 'runs')} with different "
            "seeds: the clusters that recurred best (by mean Jaccard overlap) served as cores, and each node was "
            "assigned to the cluster with whose members it had most often been together."
        )
