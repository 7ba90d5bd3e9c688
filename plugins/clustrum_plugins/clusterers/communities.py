"""The usual methods of community detection. All but Leiden run in igraph."""

from __future__ import annotations

import random
from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from clustrum import Citation, Clusterer, Clustering, Granularity, Graph, Result, Span, UserError, parameter
from clustrum.helpers import counted, require_memory

if TYPE_CHECKING:
    import igraph

RESOLUTION = Granularity("resolution", coarsest=0.001, finest=1000.0)
RESOLUTION_HELP = "Higher gives more and smaller clusters; 0.5 to 5 are worth trying."
BYTES_AN_EDGE = 250  # igraph's graph, the Python numbers that fill it, and a method's working copies
MAX_INFOMAP_WORK = 200_000_000  # edges x trials; like the next, a quarter of an hour or more
MAX_WALKTRAP_WORK = 1e11  # nodes x edges, summed over the components
USE_LEIDEN = "Use clusterer=leiden or mcl, or a smaller graph."


@dataclass(frozen=True)
class IgraphClusterer(Clusterer):
    """Hands the graph and the seed to igraph."""

    seeded = True

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        if not graph.weights.nnz:
            return Clustering(np.arange(len(graph)))
        self.check_size(graph)
        import igraph

        network = self.network(graph)
        igraph.set_random_number_generator(random.Random(int(rng.integers(2**63))))
        try:
            return self.detect(network)
        finally:
            igraph.set_random_number_generator(random)  # igraph's own default

    def network(self, graph: Graph) -> igraph.Graph:
        """Return the graph as the method is to see it."""
        return graph.memo("igraph with mean weight 1", lambda: _network(graph, directed=False))

    def check_size(self, graph: Graph) -> None:
        """Refuse a graph that the method could not finish."""

    @abstractmethod
    def detect(self, network: igraph.Graph) -> Clustering:
        """Run the method on a graph that has the edge attribute `weight`."""


def _in_igraph(method: Clusterer, run: Result, settings: str, aim: str = "") -> str:
    version = run.record.versions.get("igraph", "")
    return f"The graph was clustered with {method.in_prose(settings)} of python-igraph {version}{aim}."


def _network(graph: Graph, *, directed: bool) -> igraph.Graph:
    edges = graph.weights.nnz // 2
    require_memory(edges * BYTES_AN_EDGE, f"igraph's copy of {edges:,} edges", "Raise the graph's thresholds.")
    network = graph.to_igraph(directed=directed)
    # So that the clusters do not depend on the unit of the weights.
    weights = graph.edges(directed=directed)[2]
    weights = np.maximum(weights / weights.max(), 1e-150)
    network.es["weight"] = (weights / weights.mean()).tolist()
    return network


@dataclass(frozen=True)
class Leiden(Clusterer):
    """Maximise modularity by moving nodes, refining the clusters and merging them.

    The usual first choice: quick, and every cluster is connected. Like all modularity methods it finds clusters of
    similar weight, even in a random graph. With objective=cpm, the constant Potts model, the resolution is the least
    mean weight between the nodes of a cluster, in the weights' own unit. Costs about O(edges) an iteration.
    It is a variant: the refinement takes each node's best part and not a random good one, and has no test of
    well-connectedness.
    """

    name = "leiden"
    prose_name = "the Leiden algorithm"
    is_default = True
    seeded = True
    thread_safe = True
    granularity = RESOLUTION
    citation = Citation(
        ("Traag, V. A.", "Waltman, L.", "van Eck, N. J."),
        2019,
        "From Louvain to Leiden: guaranteeing well-connected communities",
        "Scientific Reports",
        "10.1038/s41598-019-41695-z",
        type="article",
        volume=9,
        pages="5233",
    )

    resolution: float = parameter(1.0, above=0, maximum=1e9, tune=Span(0.02, 10.0), help=RESOLUTION_HELP)
    iterations: int = parameter(2, minimum=1, maximum=1000, help="Passes over the graph; 10 gain a little modularity.")
    objective: Literal["modularity", "cpm"] = parameter("modularity", before="modularity", help="What is maximised.")
    restarts: int = parameter(1, minimum=1, maximum=10_000, before=1, help="Searches, on all cores; the best is kept.")
    min_size: int = parameter(
        1, minimum=1, before=1, help="A smaller cluster joins the one that it is most tied to, if it has any tie."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.objective == "cpm":  # weights come in any unit
            object.__setattr__(self, "granularity", Granularity("resolution", coarsest=1e-9, finest=1e6))

    def cluster(self, graph: Graph, rng: np.random.Generator) -> Clustering:
        if not graph.weights.nnz:
            return Clustering(np.arange(len(graph)))
        from clustrum_plugins.clusterers.leiden_search import search

        seeds = rng.integers(2**63, size=self.restarts).tolist()
        return Clustering(search(graph, seeds, self.objective, self.resolution, self.iterations, self.min_size))

    def methods_text(self, run: Result) -> str:
        settings = f"resolution {self.resolution:g}, {counted(self.iterations, 'iterations')}"
        settings += f", best of {self.restarts:,} starts" if self.restarts > 1 else ""
        aim = ", maximising " + ("modularity" if self.objective == "modularity" else "the constant Potts model")
        if run.params.get("clusterer.engine") == "igraph":  # a stored run
            return _in_igraph(self, run, settings, aim)
        text = (
            f"The graph was clustered with a variant of {self.in_prose(settings)}{aim}. Its refinement is greedy, "
            "not random, and has no test of well-connectedness; every cluster is connected."
        )
        if self.min_size > 1:
            basis = "total weight" if self.objective == "modularity" else "size"
            text += (
                f" Any cluster of fewer than {self.min_size:,} nodes was joined to the one to which it was most "
                f"strongly tied for that one's {basis}, unless it had no tie."
            )
        return text


@dataclass(frozen=True)
class Louvain(IgraphClusterer):
    """Maximise modularity by moving nodes and merging clusters, level by level.

    Leiden's forerunner, kept for comparison with published work: a cluster may be disconnected.
    Costs about O(edges) a level. Runs in igraph.
    """

    name = "louvain"
    prose_name = "the Louvain algorithm"
    granularity = RESOLUTION
    citation = Citation(
        ("Blondel, V. D.", "Guillaume, J.-L.", "Lambiotte, R.", "Lefebvre, E."),
        2008,
        "Fast unfolding of communities in large networks",
        "Journal of Statistical Mechanics: Theory and Experiment",
        "10.1088/1742-5468/2008/10/P10008",
        type="article",
        volume=2008,
        number=10,
        pages="P10008",
    )

    resolution: float = parameter(1.0, above=0, maximum=1e9, tune=Span(0.02, 10.0), help=RESOLUTION_HELP)

    def detect(self, network: igraph.Graph) -> Clustering:
        found = network.community_multilevel("weight", return_levels=True, resolution=self.resolution)
        levels = [level.membership for level in found]  # none if no move paid
        return Clustering(levels[-1] if levels else np.arange(network.vcount()), levels=levels)

    def methods_text(self, run: Result) -> str:
        return _in_igraph(self, run, f"resolution {self.resolution:g}", ", maximising modularity")


@dataclass(frozen=True)
class Infomap(IgraphClusterer):
    """Find the clusters that describe a random walk in the fewest bits.

    Has no parameter for the clusters' size: it gives many small ones on sparse graphs, and may give a single one on
    dense graphs. On a directed graph the walk follows the arcs. Costs about O(edges) a trial, and many times Leiden's
    time. Runs in igraph.
    """

    name = "infomap"
    prose_name = "the Infomap algorithm"
    citation = Citation(
        ("Rosvall, M.", "Bergstrom, C. T."),
        2008,
        "Maps of random walks on complex networks reveal community structure",
        "Proceedings of the National Academy of Sciences",
        "10.1073/pnas.0706851105",
        type="article",
        volume=105,
        number=4,
        pages="1118-1123",
    )

    trials: int = parameter(10, minimum=1, maximum=1000, help="Independent searches, of which the best is kept.")

    def network(self, graph: Graph) -> igraph.Graph:
        if graph.arcs is None:
            return super().network(graph)
        return graph.memo("directed igraph", lambda: _network(graph, directed=True))

    def is_affordable(self, graph: Graph, k: int | None) -> bool:
        return graph.weights.nnz / 2 <= 300_000

    def check_size(self, graph: Graph) -> None:
        edges = graph.weights.nnz // 2
        if edges * self.trials > MAX_INFOMAP_WORK:
            fewer = MAX_INFOMAP_WORK // edges
            mend = f"Set clusterer.trials={fewer}, or use clusterer=leiden." if fewer else USE_LEIDEN
            raise UserError(f"infomap would take too long for {self.trials} trials on {edges:,} edges. {mend}")

    def detect(self, network: igraph.Graph) -> Clustering:
        found = network.community_infomap("weight", trials=self.trials)
        return Clustering(found.membership, metrics={"code_length": found.codelength})

    def methods_text(self, run: Result) -> str:
        return _in_igraph(
            self,
            run,
            f"best of {counted(self.trials, 'trials')}",
            ", along the arcs" if "arcs" in run.record.counts else "",
        )


@dataclass(frozen=True)
class Walktrap(IgraphClusterer):
    """Merge the clusters from which short random walks reach the same places.

    Builds a hierarchy, and cuts it at k clusters or where modularity is highest. It never merges across components.
    Costs O(nodes x edges) time and O(nodes^2) memory, so it suits up to some ten thousand nodes. Runs in igraph.
    """

    name = "walktrap"
    prose_name = "the Walktrap algorithm"
    seeded = False
    granularity = Granularity("k")
    citation = Citation(
        ("Pons, P.", "Latapy, M."),
        2006,
        "Computing communities in large networks using random walks",
        "Journal of Graph Algorithms and Applications",
        "10.7155/jgaa.00124",
        type="article",
        volume=10,
        number=2,
        pages="191-218",
    )

    k: int | None = parameter(None, minimum=1, help="The number of clusters; by default that of highest modularity.")
    steps: int = parameter(
        4, minimum=1, maximum=100, tune=Span(2, 10), help="The length of the walks; 3 to 8 are worth trying."
    )

    def is_affordable(self, graph: Graph, k: int | None) -> bool:
        return len(graph) <= 20_000 and len(graph) * graph.weights.nnz / 2 <= 2e8

    def check_size(self, graph: Graph) -> None:
        from clustrum_plugins.numerics import parts

        component = parts(graph)
        nodes = np.bincount(component).astype(np.float64)
        degrees = np.diff(graph.weights.indptr)
        edges = np.bincount(component, degrees) / 2
        size = f"{len(graph):,} nodes and {edges.sum():,.0f} edges, up to {degrees.max():,} at one node"
        # A hub is compared with all its neighbours after each merge, and each node is passed over for each other.
        hub = nodes[component[degrees.argmax()]] * float(degrees.max()) ** 2
        if nodes @ edges + hub / 15 + len(graph) ** 2 / 3 > MAX_WALKTRAP_WORK:
            raise UserError(f"walktrap would take too long on {size}. {USE_LEIDEN}")
        require_memory(int(8 * nodes @ nodes), f"walktrap on {size}", USE_LEIDEN)

    def detect(self, network: igraph.Graph) -> Clustering:
        tree = network.community_walktrap("weight", self.steps)
        fewest, most = network.vcount() - len(tree.merges), network.vcount()
        k = min(max(self.k or tree.optimal_count, fewest), most)
        missed = [f"walktrap can make {fewest:,} to {most:,} clusters of this graph, so it made {k:,}, not {self.k}."]
        return Clustering(tree.as_clustering(k).membership, warnings=missed if self.k not in (None, k) else ())

    def methods_text(self, run: Result) -> str:
        cut = f"at {counted(run.clustering.n_clusters, 'clusters')}" if self.k else "where modularity was highest"
        return _in_igraph(self, run, f"walks of {counted(self.steps, 'steps')}", f", and the hierarchy was cut {cut}")


@dataclass(frozen=True)
class LabelPropagation(IgraphClusterer):
    """Let each node take the label that weighs most among its neighbours, until none changes.

    Has no parameter. Where groups are weak, one label floods the graph. Costs about O(edges) a pass. Runs in igraph.
    """

    name = "label_propagation"
    prose_name = "label propagation"
    citation = Citation(
        ("Raghavan, U. N.", "Albert, R.", "Kumara, S."),
        2007,
        "Near linear time algorithm to detect community structures in large-scale networks",
        "Physical Review E",
        type="article",
        volume=76,
        pages="036106",
    )

    def detect(self, network: igraph.Graph) -> Clustering:
        return Clustering(network.community_label_propagation("weight").membership)

    def methods_text(self, run: Result) -> str:
        return _in_igraph(self, run, "")
