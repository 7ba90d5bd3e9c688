"""How well the clusters follow the graph's edges."""

from dataclasses import dataclass

import numpy as np

from clustrum import Citation, Clustering, Graph, Metric, Score, Undefined, parameter
from clustrum.helpers import Floats
from clustrum_plugins.numerics import share_together

CHEAP_NODES = 5_000  # up to here, finding every point's neighbours only for a score is not noticed


@dataclass(frozen=True)
class EdgeMetric(Metric):
    """A score of the weights, which a method that uses distances alone has not paid for."""

    def by_default(self, graph: Graph) -> bool:
        # Graphs of terms are sparse from the start; it is the neighbours of many points or documents that are dear.
        return graph.is_ready("weights") or graph.node_kind == "terms" or len(graph) <= CHEAP_NODES

    def entries_read(self, graph: Graph) -> int:
        return len(graph) + graph.weights.nnz


@dataclass(frozen=True)
class Modularity(EdgeMetric):
    """The share of the weight that lies inside clusters, less the share expected by chance.

    Between -0.5 and 1. It favours clusters of similar total weight, and Leiden and Louvain maximise it, so it is no
    fair judge between them and other methods. It cannot rank runs whose graphs differ. On a directed graph, chance
    keeps each node's weight out and in, as Leicht and Newman have it. Costs O(edges).
    """

    name = "modularity"
    prose_name = "modularity"
    better = "higher"
    judged_as = Score(
        depends_on_distances=False,
        preference=1,
        margin=0.005,
        meaning="Modularity is the share of the edges' weight inside clusters, less the share expected by chance.",
        caveat="Modularity is a partial judge, since leiden and louvain maximise it.",
    )
    citation = Citation(
        ("Newman, M. E. J.", "Girvan, M."),
        2004,
        "Finding and evaluating community structure in networks",
        "Physical Review E",
        "10.1103/PhysRevE.69.026113",
        type="article",
        volume=69,
        pages="026113",
    )

    resolution: float = parameter(1.0, minimum=0, help="The weight of the chance term; above 1 favours small clusters.")

    def score(self, graph: Graph, clustering: Clustering) -> float:
        inside, leaving = _weight_shares(graph, clustering)
        if graph.arcs is not None:
            arcs, labels = graph.arcs.tocoo(), clustering.labels
            out, into = (np.bincount(labels, each) for each in _arc_shares(graph))
            kept = arcs.data[labels[arcs.row] == labels[arcs.col]] / arcs.data.max()
            return float(kept.sum() / (arcs.data / arcs.data.max()).sum() - self.resolution * out @ into)
        return float(inside.sum() - self.resolution * ((inside + leaving) ** 2).sum())

    def mean_by_chance(self, graph: Graph, clustering: Clustering) -> float:
        def squared_shares() -> float:
            if graph.arcs is not None:
                return float(np.dot(*_arc_shares(graph)))
            strength = graph.weights @ np.full(len(graph), 1 / max(graph.weights.data.max(), 1e-300))
            return float(np.square(strength / strength.sum()).sum())

        together, with_itself = share_together(clustering.sizes), graph.memo("squared shares", squared_shares)
        return together - self.resolution * (together + (1 - together) * with_itself)


@dataclass(frozen=True)
class Conductance(EdgeMetric):
    """The share of a cluster's weight that leaves it, averaged over the clusters that have edges.

    Between 0 and 1. A cluster with over half of all weight is measured against the rest of the graph. It favours few
    clusters, and cannot rank runs whose graphs differ. Costs O(edges).
    """

    name = "conductance"
    prose_name = "mean conductance"
    better = "lower"
    judged_as = Score(depends_on_count=True, depends_on_distances=False)

    def score(self, graph: Graph, clustering: Clustering) -> float:
        inside, leaving = _weight_shares(graph, clustering)
        volume = inside + leaving
        linked = volume > 0
        if np.count_nonzero(linked) < 2:
            raise Undefined("all edges are in one cluster")
        largest = volume.argmax()  # only this one can outweigh the rest
        volume[largest] = min(volume[largest], np.delete(volume, largest).sum())
        return float(np.mean(leaving[linked] / volume[linked]))


def _arc_shares(graph: Graph) -> tuple[Floats, Floats]:
    """Return each node's share of all weight that leaves nodes, and of all that enters them."""
    assert graph.arcs is not None
    scaled = graph.arcs / graph.arcs.data.max()
    return scaled.sum(axis=1) / scaled.sum(), scaled.sum(axis=0) / scaled.sum()


def _weight_shares(graph: Graph, clustering: Clustering) -> tuple[Floats, Floats]:
    """Return for each cluster the shares of all weight on edge ends that stay inside it, and that leave it."""
    weights = graph.weights
    if not weights.nnz:
        raise Undefined("the graph has no edges")

    def add_up() -> tuple[Floats, Floats]:
        own = np.repeat(clustering.labels, np.diff(weights.indptr))
        leaves = own != clustering.labels[weights.indices]
        scaled = weights.data / weights.data.max()  # so that no sum overflows
        sums = np.bincount(2 * own + leaves, scaled, 2 * clustering.n_clusters)
        shares = sums / sums.sum()
        return shares[0::2], shares[1::2]

    return clustering.memo(("weight shares", graph), add_up)
