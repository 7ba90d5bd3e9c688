"""The silhouette score."""

from dataclasses import dataclass

import numpy as np

from clustrum import (
    Citation,
    Clustering,
    Distances,
    Graph,
    MatrixDistances,
    Metric,
    Result,
    Score,
    Undefined,
    VectorDistances,
    parameter,
)
from clustrum.helpers import Floats
from clustrum_plugins.numerics import BLOCK_CELLS

EXACT_NODES, SAMPLE = 5000, 1000
CHEAP_STEPS = 1.5e9  # a pair costs a step for each dimension, and about STEPS_A_PAIR more
STEPS_A_PAIR = 4


@dataclass(frozen=True)
class Silhouette(Metric):
    """How much nearer a node is to its own cluster than to the next, on average.

    Between -1 and 1; a node alone in its cluster counts as 0. It favours round, well-parted clusters, and so judges
    rings and chains harshly. Over 5,000 nodes it is the mean of a random 1,000, each measured against all nodes, which
    has no bias and a standard error of at most 0.032. Costs O(n) distances for each node scored.
    """

    name = "silhouette"
    uses = "distances"
    prose_name = "the mean silhouette width"
    better = "higher"
    judged_as = Score(
        preference=2,
        margin=0.01,
        meaning="The silhouette says how much nearer a point is to its own cluster than to the next, from -1 to 1.",
        caveat="The silhouette favours round clusters, and judges rings and chains harshly.",
    )
    citation = Citation(
        ("Rousseeuw, Peter J.",),
        1987,
        "Silhouettes: a graphical aid to the interpretation and validation of cluster analysis",
        "Journal of Computational and Applied Mathematics",
        "10.1016/0377-0427(87)90125-7",
        type="article",
        volume=20,
        pages="53-65",
    )

    sample: int | None = parameter(
        None, minimum=1, help="The most nodes to score. By default all of up to 5,000, else 1,000."
    )

    def by_default(self, graph: Graph) -> bool:
        # Between terms or documents nearly all distances are the largest, and the score says little.
        if not graph.is_ready("distances") or not isinstance(graph.distances, VectorDistances | MatrixDistances):
            return False
        dimensions = graph.distances.vectors.shape[1] if isinstance(graph.distances, VectorDistances) else 0
        return self._count(len(graph)) * len(graph) * (dimensions + STEPS_A_PAIR) <= CHEAP_STEPS

    def note(self, graph: Graph) -> str | None:
        if (count := self._count(len(graph))) < len(graph):
            return f"The silhouette is estimated from a random sample of {count:,} of the {len(graph):,} nodes."
        return None

    def score(self, graph: Graph, clustering: Clustering) -> float:
        n = len(graph)
        if clustering.n_clusters == 1:
            raise Undefined("there is only one cluster")
        if clustering.n_clusters == n:
            raise Undefined("every node is alone in its cluster")
        # Every run on a graph scores the same nodes, so that their difference is not the sample's.
        nodes = np.sort(np.random.default_rng(0).choice(n, self._count(len(graph)), replace=False))
        labels = clustering.labels.astype(np.intp)
        blocks = np.array_split(nodes, min(len(nodes), -(-len(nodes) * n // BLOCK_CELLS)))
        return float(np.concatenate([_widths(graph.distances, labels, clustering.sizes, b) for b in blocks]).mean())

    def _count(self, nodes: int) -> int:
        return min(nodes, self.sample or (EXACT_NODES if nodes <= EXACT_NODES else SAMPLE))

    def methods_text(self, run: Result) -> str:
        count = self._count(nodes := run.record.counts["nodes"])
        return f"The silhouette was estimated from a random sample of {count:,} nodes." if count < nodes else ""


def _widths(distances: Distances, labels: np.ndarray, sizes: np.ndarray, nodes: np.ndarray) -> Floats:
    """Return the silhouette of each of these nodes."""
    totals = np.array([np.bincount(labels, row) for row in distances.block(nodes)])
    own, mates = (np.arange(len(nodes)), labels[nodes]), sizes[labels[nodes]] - 1
    within = totals[own] / np.maximum(mates, 1)
    totals[own] = np.inf
    to_next = (totals / sizes).min(axis=1)
    larger = np.maximum(within, to_next)
    return np.divide(to_next - within, larger, out=np.zeros(len(nodes)), where=(mates > 0) & (larger > 0))
