"""Agreement with reference labels where clusters or labels overlap."""

from dataclasses import dataclass

from clustrum import Citation, Clustering, Graph, Metric, Score


@dataclass(frozen=True)
class OverlapMetric(Metric):
    """A score of memberships against all labels of the labelled nodes. It runs by default if labels overlap."""

    better = "higher"
    depends_on_graph = False
    needs = ("reference",)

    def by_default(self, graph: Graph) -> bool:
        return graph.overlaps is not None


@dataclass(frozen=True)
class Onmi(OverlapMetric):
    """Overlapping normalised mutual information with the reference, divided by the larger entropy.

    Between 0 and 1. Each cluster is matched to the label that tells most about it, and each label to a cluster.
    On a partition it is not equal to nmi. Costs O(clusters x labels).
    """

    name = "onmi"
    prose_name = "overlapping normalised mutual information"
    judged_as = Score(margin=0.01, title="overlapping NMI")
    citation = Citation(
        ("McDaid, A. F.", "Greene, D.", "Hurley, N."),
        2011,
        "Normalized mutual information to evaluate overlapping community finding algorithms",
        "arXiv:1110.2515",
    )

    def score(self, graph: Graph, clustering: Clustering) -> float:
        from clustrum_plugins.benchmark.covers import covers, onmi

        return onmi(*covers(graph, clustering))


@dataclass(frozen=True)
class Omega(OverlapMetric):
    """The Omega index: agreement with the reference on how many clusters each pair of nodes shares.

    1 for the reference itself and about 0 for chance. On a partition it equals ari.
    """

    name = "omega"
    prose_name = "the Omega index"
    judged_as = Score(chance_corrected=True, margin=0.01, title="Omega index")

    def score(self, graph: Graph, clustering: Clustering) -> float:
        from clustrum_plugins.benchmark.covers import covers, omega

        return omega(*covers(graph, clustering))
