"""Agreement with reference labels, on the nodes that have one."""

from dataclasses import dataclass

from clustrum import Citation, Clustering, Graph, Metric, Score, Undefined
from clustrum.helpers import Integers
from clustrum_plugins.numerics import ami, ari, nmi, purity


@dataclass(frozen=True)
class ReferenceMetric(Metric):
    """A score that reads no edge, so that it can rank runs on different graphs of the same nodes."""

    better = "higher"
    depends_on_graph = False
    needs = ("reference",)


@dataclass(frozen=True)
class Purity(ReferenceMetric):
    """The share of labelled nodes that have the commonest label of their cluster.

    Between 0 and 1. It rises with the number of clusters, and singletons score 1: compare it only at equal numbers.
    """

    name = "purity"
    judged_as = Score(depends_on_count=True, margin=0.01)
    prose_name = "purity"

    def score(self, graph: Graph, clustering: Clustering) -> float:
        return purity(*_labelled(graph, clustering))


@dataclass(frozen=True)
class Ari(ReferenceMetric):
    """The adjusted Rand index: agreement with the reference on which pairs of nodes belong together.

    1 for the reference itself and about 0 for chance. Large classes count most.
    """

    name = "ari"
    judged_as = Score(
        chance_corrected=True,
        margin=0.01,
        title="ARI",
        meaning="ARI is the agreement with the reference labels: 1 if the clusters are the labels, and 0 by chance.",
    )
    prose_name = "the adjusted Rand index"
    citation = Citation(
        ("Hubert, L.", "Arabie, P."),
        1985,
        "Comparing partitions",
        "Journal of Classification",
        "10.1007/BF01908075",
        type="article",
        volume=2,
        number=1,
        pages="193-218",
    )

    def score(self, graph: Graph, clustering: Clustering) -> float:
        return ari(*_labelled(graph, clustering))


@dataclass(frozen=True)
class Nmi(ReferenceMetric):
    """The mutual information with the reference, divided by the mean of the two entropies.

    Between 0 and 1. Many small clusters raise it by chance alone, which `ami` corrects.
    """

    name = "nmi"
    judged_as = Score(
        margin=0.01,
        title="NMI",
        meaning="NMI is the agreement with the reference labels: 1 if the clusters are the labels.",
        caveat="NMI favours many small clusters. The metric ami corrects that.",
    )
    prose_name = "normalised mutual information"

    def score(self, graph: Graph, clustering: Clustering) -> float:
        return nmi(*_labelled(graph, clustering))


@dataclass(frozen=True)
class Ami(ReferenceMetric):
    """The adjusted mutual information with the reference.

    1 for the reference itself and about 0 for chance, at any number of clusters: the score to rank methods by.
    """

    name = "ami"
    judged_as = Score(
        preference=1,
        chance_corrected=True,
        margin=0.01,
        title="AMI",
        meaning="AMI is the agreement with the reference labels: 1 if the clusters are the labels, and 0 by chance.",
    )
    prose_name = "adjusted mutual information"
    citation = Citation(
        ("Vinh, N. X.", "Epps, J.", "Bailey, J."),
        2010,
        "Information theoretic measures for clusterings comparison: variants, properties, normalization and "
        "correction for chance",
        "Journal of Machine Learning Research",
        type="article",
        volume=11,
        pages="2837-2854",
    )

    def score(self, graph: Graph, clustering: Clustering) -> float:
        return ami(*_labelled(graph, clustering))


def _labelled(graph: Graph, clustering: Clustering) -> tuple[Integers, Integers]:
    """Return the clusters and the classes of the nodes that have a reference label."""
    known = graph.classes >= 0
    classes = graph.classes[known]
    n_classes = classes.max(initial=-1) + 1
    if n_classes < 2:
        raise Undefined("the reference labels have fewer than two classes")
    if n_classes == len(classes):
        raise Undefined("no two nodes share a reference label")
    return clustering.labels[known], classes
