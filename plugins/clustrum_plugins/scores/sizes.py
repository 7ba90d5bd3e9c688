"""The size profile of a clustering. These numbers describe it; none ranks it."""

from dataclasses import dataclass

import numpy as np

from clustrum import Clustering, Graph, Metric, Score


@dataclass(frozen=True)
class NClusters(Metric):
    """The number of clusters, singletons included and noise not."""

    name = "n_clusters"
    depends_on_graph = False
    judged_as = Score(preference=2)

    def score(self, graph: Graph, clustering: Clustering) -> float:
        return clustering.n_found


@dataclass(frozen=True)
class LargestShare(Metric):
    """The share of the nodes that are in the largest cluster."""

    name = "largest_share"
    depends_on_graph = False
    judged_as = Score(preference=1)

    def score(self, graph: Graph, clustering: Clustering) -> float:
        return float(clustering.sizes[0] / len(clustering))


@dataclass(frozen=True)
class SingletonShare(Metric):
    """The share of the nodes that are alone in their clusters."""

    name = "singleton_share"
    depends_on_graph = False

    def score(self, graph: Graph, clustering: Clustering) -> float:
        return float(np.count_nonzero(clustering.sizes == 1) / len(clustering))
