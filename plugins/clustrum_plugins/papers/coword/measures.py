"""The paper's five measures of a vertex and its small-world statistics, computed by igraph."""

from bisect import bisect_right
from dataclasses import dataclass

import igraph
import numpy as np
import polars as pl
from scipy.sparse.csgraph import dijkstra

from clustrum import Findings, Graph, Undefined
from clustrum.helpers import Floats
from clustrum_plugins.numerics import parts

# Shortest paths start from every node while that takes at most this many steps, and else from a sample.
PATH_STEPS = 100_000_000
FEWEST_SOURCES = 50


@dataclass(frozen=True)
class Sources:
    """The nodes that shortest paths start from, out of so many, and how many each stands for in its component."""

    nodes: list[int]
    out_of: int
    scale: Floats  # an entry for each node of the graph

    @property
    def facts(self) -> dict[str, int]:
        """How many they are, if they are only a sample."""
        return {"sampled": len(self.nodes)} if len(self.nodes) < self.out_of else {}

    def caveat(self, what: str) -> list[str]:
        """Return a sentence that says so, if they are only a sample."""
        if len(self.nodes) == self.out_of:
            return []
        return [f"{what} is estimated from the paths that start at {len(self.nodes):,} of {self.out_of:,} nodes."]


def path_sources(graph: Graph, seed: int, most: int | None = None, among: np.ndarray | None = None) -> Sources:
    """Choose at most `most` sources in each component, so that small ones stay exact beside a large one.

    All analyses of a run get the same sources, and so the same labels.
    """
    component, degree = parts(graph), np.diff(graph.weights.indptr)
    sizes, steps = np.bincount(component), np.bincount(component, degree + 1)
    if most is None:
        affordable = bisect_right(range(1, len(graph) + 1), PATH_STEPS, key=lambda k: int(np.minimum(sizes, k) @ steps))
        most = max(FEWEST_SOURCES, affordable)
    # In a component of one or two nodes, no path passes through any.
    among = np.flatnonzero(sizes[component] > 2) if among is None else among
    among = np.random.default_rng(seed).permutation(among)
    drawn = pl.DataFrame({"node": among, "component": component[among]})
    chosen = drawn.filter(pl.int_range(pl.len()).over("component") < most)["node"].sort()
    return Sources(chosen.to_list(), len(among), np.maximum(sizes / most, 1)[component])


def network(graph: Graph) -> igraph.Graph:
    """Return the graph as igraph holds it, made once. Do not change it."""
    return graph.memo("coword network", graph.to_igraph)


def betweenness(graph: Graph, sources: Sources, weighted: bool = False) -> Floats:
    """Return each node's share of the fewest-hop paths between other nodes, summed over unordered pairs.

    If `weighted`, only those of the fewest-hop paths count whose weights have the greatest sum.
    """

    def compute() -> Floats:
        if not sources.nodes:
            return np.zeros(len(graph))
        lengths = _hops_then_weight(graph).tolist() if weighted else None
        shares = np.array(network(graph).betweenness(directed=False, weights=lengths, sources=sources.nodes))
        # Sums that differ only by the order of their terms must tie, since ties decide labels.
        mantissa, exponent = np.frexp(shares * sources.scale)
        return np.ldexp(np.round(mantissa * 2**36), exponent - 36)

    return graph.memo(("betweenness", tuple(sources.nodes), weighted), compute)


def _hops_then_weight(graph: Graph) -> Floats:
    """Return edge lengths at which one more hop costs more than the weights of any shortest path can give back."""
    roots = np.unique(parts(graph), return_index=True)[1]
    longest = 2 * dijkstra(graph.weights, indices=roots, unweighted=True, min_only=True).max()
    weight = graph.edges()[2]
    return longest + 2 - weight / weight.max()


def density(graph: Graph) -> Floats:
    """Return the share of each node's pairs of neighbours that are linked, or 0 if it has no such pair."""
    return graph.memo("density", lambda: np.array(network(graph).transitivity_local_undirected(mode="zero")))


def vertex_measures(graph: Graph, sources: Sources) -> pl.DataFrame:
    """Return a row a node, in the graph's order, with the columns in the paper's."""
    return pl.DataFrame(
        {
            "centrality": graph.weights.sum(axis=1),
            "density": density(graph),
            "betweenness": betweenness(graph, sources),
            "degree": np.diff(graph.weights.indptr),
            "weighted_betweenness": betweenness(graph, sources, weighted=True),
        }
    )


def small_world(graph: Graph, seed: int, most_sources: int | None) -> Findings:
    """Compare the largest component with a random graph of its size and mean degree."""
    component = parts(graph)
    nodes = np.flatnonzero(component == np.bincount(component).argmax())
    n, mean_degree = len(nodes), float(np.diff(graph.weights.indptr)[nodes].mean())
    if n < 3:
        raise Undefined("no component has three nodes")
    sources = path_sources(graph, seed, most_sources, nodes)
    clustering, random_clustering = float(density(graph)[nodes].mean()), mean_degree / (n - 1)
    length = float(np.mean(1 / np.array(network(graph).closeness(sources.nodes))))
    random_length = float(np.log(n) / np.log(mean_degree))
    index = (clustering / random_clustering) / (length / random_length)
    table = pl.DataFrame(
        {
            "graph": ["largest component", "random graph"],
            "nodes": n,
            "edges": round(n * mean_degree / 2),
            "clustering_coefficient": [clustering, random_clustering],
            "mean_path_length": [length, random_length],
        }
    )
    verdict = (
        f"The largest component ({n:,} nodes) has a clustering coefficient of {clustering:.2f} and paths of "
        f"{length:.2f} hops; a random graph would have {random_clustering:.2g} and {random_length:.2f}."
    )
    return Findings(
        metrics={"clustering_coefficient": clustering, "mean_path_length": length, "small_world_index": index},
        tables={"small_world": table},
        captions={"small_world": "A small world is far more clustered than a random graph, with paths about as short."},
        notes=[verdict, *sources.caveat("The mean path length")],
        facts=sources.facts,
    )
