"""The analyses of co-word studies. They follow any clusterer, and each imports its work on first use."""

from dataclasses import dataclass

import numpy as np

from clustrum import Analysis, Findings, Result, parameter
from clustrum_plugins.corpus import CALLON_1991
from clustrum_plugins.papers.coword.citation import POLANCO_SANJUAN_2007

_SOURCES = "Start paths from at most this many nodes of a component. By default all, or on a large graph a sample."


def _sampled(run: Result, analysis: Analysis) -> str:
    """Say so if paths were followed from only some of the nodes."""
    sampled = run.facts(analysis.name).get("sampled")
    return f", estimated from the paths that start at {sampled:,} sampled nodes" if sampled else ""


@dataclass(frozen=True)
class HypergraphStatistics(Analysis):
    """Count the terms of a document and the documents of a term.

    These are the degrees of the hypergraph in which a term stands for the set of its documents.
    """

    name = "hypergraph"
    prose_name = "a hypergraph of terms and documents"
    citation = POLANCO_SANJUAN_2007
    needs = ("incidence",)

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.papers.coword.hypergraph import describe_hypergraph

        return describe_hypergraph(result.graph)

    def methods_text(self, run: Result) -> str:
        return f"The corpus was described by its degrees as {self.in_prose()}."


@dataclass(frozen=True)
class ClusterGraph(Analysis):
    """Label the clusters, order their members, and link them into a graph of clusters.

    A label is the member of highest betweenness, which is estimated on a large graph. Members are listed along the
    cluster's strongest path. Two clusters are linked by the strongest edge between them. It follows cpcl by default.
    """

    name = "cluster_graph"
    prose_name = "a graph of clusters"
    citation = POLANCO_SANJUAN_2007

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.papers.coword.cluster_tables import describe_clusters

        return describe_clusters(result)

    def methods_text(self, run: Result) -> str:
        return (
            f"The clusters were joined by their strongest edges into {self.in_prose()}, and each was labelled by its "
            f"member of highest betweenness{_sampled(run, self)}."
        )


@dataclass(frozen=True)
class ClusterMap(Analysis):
    """Draw the graph of clusters, each as one node under its label.

    It suits the many small clusters of cpcl, and shows those with the most links and the most frequent members.
    """

    name = "cluster_map"
    citation = POLANCO_SANJUAN_2007

    clusters: int = parameter(80, minimum=1, maximum=1_000, help="The most clusters to draw.")

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.papers.coword.cluster_tables import map_clusters

        return map_clusters(result, self.clusters)

    def methods_text(self, run: Result) -> str:
        return ""  # a drawing, whose caption says what it shows


@dataclass(frozen=True)
class VertexMeasures(Analysis):
    """Give each node and each cluster its centrality, density, betweenness, degree and weighted betweenness.

    Centrality sums the weights at a vertex. Density is the share of its pairs of neighbours that are linked.
    Betweenness sums its share of the fewest-hop paths between other vertices; the weighted one counts only those of
    them with the greatest total weight. Exact betweenness costs nodes times edges.
    """

    name = "vertex_measures"
    prose_name = "centrality, density, degree and betweenness"
    citation = POLANCO_SANJUAN_2007

    sources: int | None = parameter(None, minimum=1, help=_SOURCES)

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.papers.coword.cluster_tables import measure_vertices

        return measure_vertices(result, self.sources)

    def methods_text(self, run: Result) -> str:
        return f"Nodes and clusters were measured by {self.in_prose()}{_sampled(run, self)}."


@dataclass(frozen=True)
class SmallWorld(Analysis):
    """Compare the graph's clustering and path lengths with a random graph's.

    It takes the largest component, without weights. The index divides the ratio of the clustering coefficients by
    the ratio of the path lengths, and is far above 1 in a small world. Exact path lengths cost nodes times edges.
    """

    name = "small_world"
    citation = POLANCO_SANJUAN_2007

    sources: int | None = parameter(None, minimum=1, help=_SOURCES)

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.papers.coword.measures import small_world

        return small_world(result.graph, result.job.seed, self.sources)

    def methods_text(self, run: Result) -> str:
        return (
            "The largest component, without weights, was described by its clustering coefficient and its mean path "
            f"length{_sampled(run, self)}. They were set against the usual approximations for a "
            "random graph with its n nodes and mean degree k: k/(n-1) and ln n/ln k."
        )


@dataclass(frozen=True)
class Itemsets(Analysis):
    """List the sets of terms that often occur together, and test whether the clusters are such sets.

    These are the paper's "minimal transversals". Each set is flagged as closed, as a generator and as irredundant,
    which is the paper's own test. Their number can be exponential, so the most frequent are found first.
    """

    name = "itemsets"
    prose_name = "frequent sets of terms"
    citation = POLANCO_SANJUAN_2007
    needs = ("incidence",)

    min_support: float = parameter(
        0.001, minimum=0, below=1, help="A set is in more than this share of the documents with a node, and in two."
    )
    max_size: int = parameter(5, minimum=1, help="The most terms in a set.")
    max_sets: int = parameter(20_000, minimum=1, maximum=1_000_000, help="Stop after this many sets, and say so.")

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.papers.coword.mining import mine

        return mine(result.graph, result.clustering, self.min_support, self.max_size, self.max_sets)

    def methods_text(self, run: Result) -> str:
        limits = f"up to {self.max_size} terms, support above {self.min_support:g} and at least two documents"
        if run.metrics.get("itemsets", 0) >= self.max_sets:
            limits += f", only the {self.max_sets:,} most frequent"
        return f"We listed the {self.in_prose(limits)}, and tested which clusters are such sets."


@dataclass(frozen=True)
class Atoms(Analysis):
    """Test whether the graph is chordal, and split it into atoms at its clique minimal separators.

    An atom is a largest connected set of nodes that removing a clique cannot split. Atoms overlap. The search costs
    nodes times edges, so of a large graph it takes the most frequent or best-linked nodes, and says so.
    """

    name = "atoms"
    citation = POLANCO_SANJUAN_2007

    max_nodes: int | None = parameter(
        None, minimum=1, help="Decompose the graph of this many leading nodes. By default, what takes a few seconds."
    )

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.papers.coword.decomposition import describe_atoms

        return describe_atoms(result.graph, self.max_nodes)

    def methods_text(self, run: Result) -> str:
        leading = run.facts(self.name).get("leading")
        part = f"its leading {leading:,} nodes were" if leading else "was"
        return f"The graph was tested for chordality, and {part} split into atoms at clique minimal separators."


@dataclass(frozen=True)
class StrategicDiagram(Analysis):
    """Place the clusters in Callon's diagram of motor, basic, niche and emerging or declining themes.

    A cluster's centrality is 10 times the weight that leaves it, and its density 100 times the weight inside it for
    each member. The quadrants meet at the medians. It is customary with graph.weight=equivalence.
    """

    name = "strategic_diagram"
    citation = CALLON_1991
    prose_name = "a strategic diagram"

    min_size: int | None = parameter(
        None, minimum=1, help="Leave out smaller clusters. By default 2 if most clusters are single nodes, else 1."
    )

    def analyse(self, result: Result, rng: np.random.Generator) -> Findings:
        from clustrum_plugins.papers.coword.strategic import strategic_diagram

        return strategic_diagram(result, self.min_size)

    def methods_text(self, run: Result) -> str:
        shown = len(run.tables["strategic_diagram"])
        which = "The clusters" if shown == run.clustering.n_clusters else f"The {shown:,} largest clusters"
        return f"{which} were placed in {self.in_prose()} by their centrality and density, divided at the medians."
