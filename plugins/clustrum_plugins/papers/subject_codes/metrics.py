"""The measures by which the subject-code paper compares clusterings."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from clustrum import Clustering, Graph, Metric, Score, Undefined
from clustrum_plugins.numerics import share_together
from clustrum_plugins.papers.subject_codes.citation import CHOI_2020


@dataclass(frozen=True)
class _OfTerms(Metric):
    citation = CHOI_2020
    needs = ("incidence",)
    judged_as = Score(depends_on_count=True)

    def entries_read(self, graph: Graph) -> int:
        return len(graph) + 4 * graph.incidence.nnz


@dataclass(frozen=True)
class ExpectedEntropy(_OfTerms):
    """How much the terms of a cluster disagree about which documents hold them, in nats for each term.

    It is 0 when every term is alone, so compare it only at equal numbers of clusters.
    """

    name = "expected_entropy"
    prose_name = "expected entropy"
    better = "lower"

    def score(self, graph: Graph, clustering: Clustering) -> float:
        from clustrum_plugins.papers.subject_codes.holdings import holdings

        held = holdings(graph, clustering)
        share = held.terms / held.size
        rest = np.log1p(-share, out=np.zeros(len(share)), where=share < 1)
        return float(held.documents @ (-held.terms * np.log(share) - (held.size - held.terms) * rest)) / len(graph)


@dataclass(frozen=True)
class WRatio(_OfTerms):
    """The chance that two terms of one document are in the same cluster; each document counts once.

    One giant cluster scores 1, so read it beside the sizes.
    """

    name = "w_ratio"
    prose_name = "the W-ratio"
    better = "higher"

    def score(self, graph: Graph, clustering: Clustering) -> float:
        from clustrum_plugins.papers.subject_codes.holdings import holdings

        held = holdings(graph, clustering)
        if not held.linking_documents:
            raise Undefined("no document holds two terms")
        return held.weight_inside / held.linking_documents

    def mean_by_chance(self, graph: Graph, clustering: Clustering) -> float:
        return share_together(clustering.sizes)


@dataclass(frozen=True)
class WithinJaccard(_OfTerms):
    """The within-cluster criterion: a term's mean Jaccard distance to the terms of its cluster, itself included.

    Most terms never meet, so it is close to 1 - clusters / terms for any method.
    """

    name = "within_jaccard"
    prose_name = "within-cluster Jaccard distance"
    better = "lower"

    def score(self, graph: Graph, clustering: Clustering) -> float:
        from clustrum_plugins.papers.subject_codes.holdings import jaccard_indices

        first, second, index = jaccard_indices(graph)
        labels = clustering.labels
        inside = np.flatnonzero(labels[first] == labels[second])
        similarity = 2 * float((index[inside] / clustering.sizes[labels[first[inside]]]).sum())
        return max(0.0, len(graph) - clustering.n_clusters - similarity) / len(graph)


@dataclass(frozen=True)
class WithinMatching(_OfTerms):
    """The within-cluster criterion: a term's mean simple-matching distance to the terms of its cluster.

    The term itself is included. It is lowest when the most frequent terms stand alone.
    """

    name = "within_matching"
    prose_name = "within-cluster simple-matching distance"
    better = "lower"

    def score(self, graph: Graph, clustering: Clustering) -> float:
        from clustrum_plugins.papers.subject_codes.holdings import holdings

        held = holdings(graph, clustering)
        if not held.holding_documents:
            raise Undefined("no document holds a term")
        hamming = 2 * float(held.documents @ (held.terms * (1 - held.terms / held.size)))
        return hamming / len(graph) / held.holding_documents


@dataclass(frozen=True)
class _Size(Metric):
    depends_on_graph = False
    rank: ClassVar[int]

    def by_default(self, graph: Graph) -> bool:
        return graph.has("incidence")

    def score(self, graph: Graph, clustering: Clustering) -> float:
        return int(clustering.sizes[self.rank]) if self.rank < clustering.n_clusters else 0


@dataclass(frozen=True)
class LargestSize(_Size):
    """The number of nodes in the largest cluster."""

    name = "largest_size"
    rank = 0


@dataclass(frozen=True)
class SecondSize(_Size):
    """The number of nodes in the second largest cluster, or 0 if there is none."""

    name = "second_size"
    rank = 1


@dataclass(frozen=True)
class ThirdSize(_Size):
    """The number of nodes in the third largest cluster, or 0 if there is none."""

    name = "third_size"
    rank = 2


@dataclass(frozen=True)
class FourthSize(_Size):
    """The number of nodes in the fourth largest cluster, or 0 if there is none."""

    name = "fourth_size"
    rank = 3


@dataclass(frozen=True)
class SizeDeviation(_Size):
    """The standard deviation of all cluster sizes, with the number of clusters as divisor."""

    name = "size_deviation"

    def score(self, graph: Graph, clustering: Clustering) -> float:
        return float(clustering.sizes.std())


SIZE_METRICS = (LargestSize, SecondSize, ThirdSize, FourthSize, SizeDeviation)
METRICS = (ExpectedEntropy, WRatio, WithinJaccard, WithinMatching, *SIZE_METRICS)
