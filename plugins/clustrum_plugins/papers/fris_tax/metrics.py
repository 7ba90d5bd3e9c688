"""How well a clustering's pillars stand for their clusters."""

from dataclasses import dataclass

import numpy as np

from clustrum import Clustering, Graph, Metric, Score, Undefined
from clustrum.helpers import Integers
from clustrum_plugins.papers.fris_tax.citation import MANSUROVA_2016
from clustrum_plugins.papers.fris_tax.rivals import medoid, pillar_distances, rival_similarity
from clustrum_plugins.papers.fris_tax.rules import AttributeGraph


@dataclass(frozen=True)
class _PillarMetric(Metric):
    citation = MANSUROVA_2016
    judged_as = Score(depends_on_count=True)
    uses = "distances"

    def by_default(self, graph: Graph) -> bool:
        return isinstance(graph, AttributeGraph)


@dataclass(frozen=True)
class RivalSimilarity(_PillarMetric):
    """How much nearer the nodes are to their own pillar than to another cluster's, from -1 to 1.

    The mean of (rival - own) / (rival + own) over the nodes that are not pillars. Where a method names no pillars,
    each cluster's medoid serves, which costs the squares of the cluster sizes.
    """

    name = "rival_similarity"
    prose_name = "mean rival similarity"
    better = "higher"

    def score(self, graph: Graph, clustering: Clustering) -> float:
        if not 1 < clustering.n_clusters < len(graph):
            raise Undefined("it needs two clusters, and a node that is not alone")
        pillars = _pillars(graph, clustering)
        own, rival = pillar_distances(graph.distances, clustering.labels, pillars)
        return float(np.delete(rival_similarity(own, rival), pillars).mean())


@dataclass(frozen=True)
class Rmsd(_PillarMetric):
    """The root mean square distance from the nodes to their pillars.

    On graph=attributes it is measured in that graph's default distance, whatever the run's own weights, since weights
    that compare only the year would bring their own distance to 0. On other graphs it uses theirs. It falls as the
    clusters grow in number, so compare at equal k. Where a method names no pillars, each cluster's medoid serves.
    """

    name = "rmsd"
    prose_name = "the root mean square distance to the clusters' central members"
    better = "lower"

    def score(self, graph: Graph, clustering: Clustering) -> float:
        distances = graph.fixed_distances() if isinstance(graph, AttributeGraph) else graph.distances
        own, _ = pillar_distances(distances, clustering.labels, _pillars(graph, clustering))
        return float(np.sqrt(np.mean(own**2)))


def _pillars(graph: Graph, clustering: Clustering) -> Integers:
    named = clustering.representatives
    if named is not None and len(np.unique(clustering.labels[named])) == clustering.n_clusters:
        return named
    return clustering.memo(
        "medoids", lambda: np.array([medoid(graph.distances, members) for members in clustering.members()], np.int32)
    )
