"""The graph of clusters: their labels, the order of their members, and the strongest links between them."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from clustrum import Clustering, Graph
from clustrum.helpers import Integers, display_names
from clustrum_plugins.papers.coword.measures import Sources, betweenness, path_sources
from clustrum_plugins.papers.coword.merging import merge_forest


@dataclass(frozen=True)
class Reduction:
    """A graph with a node for each cluster, named by its label and as frequent as its members together."""

    graph: Graph
    sources: Sources  # of the betweenness that chose the labels


def reduce_graph(graph: Graph, clustering: Clustering, seed: int) -> Reduction:
    """Contract each cluster. Two clusters are linked by the heaviest edge between them."""

    def reduce() -> Reduction:
        sources = path_sources(graph, seed)
        labels = display_names(graph).gather(_label_nodes(graph, clustering, sources))
        lower, higher, weight = graph.edges()
        ends = clustering.labels[lower], clustering.labels[higher]
        links = (
            pl.DataFrame({"lower": np.minimum(*ends), "higher": np.maximum(*ends), "weight": weight})
            .filter(pl.col("lower") != pl.col("higher"))
            .group_by("lower", "higher")
            .max()
        )
        weights = _symmetric(clustering.n_clusters, *(column.to_numpy() for column in links))
        return Reduction(Graph(labels, weights, frequency=np.bincount(clustering.labels, graph.frequency)), sources)

    return clustering.memo(("reduction", graph, seed), reduce)


def _label_nodes(graph: Graph, clustering: Clustering, sources: Sources) -> np.ndarray:
    """Return each cluster's member of highest betweenness; on a tie the more frequent, then the first by name."""
    frequency = np.zeros(len(graph)) if graph.frequency is None else graph.frequency
    order = np.lexsort((-frequency, -betweenness(graph, sources), clustering.labels))
    return order[np.cumsum(clustering.sizes) - clustering.sizes]


def path_order(graph: Graph, clustering: Clustering) -> Integers:
    """Return the nodes by cluster, and within one along its strongest path.

    That is a depth-first walk of its maximum spanning tree, heavier edges first, from the lower end of a longest
    path. A cluster in several pieces is walked piece by piece.
    """
    lower, higher, weight = graph.edges()
    inside = clustering.labels[lower] == clustering.labels[higher]
    forest = merge_forest(len(graph), lower[inside], higher[inside], weight[inside])
    trees = _symmetric(len(graph), forest.lower, forest.higher, forest.weight)
    starts = _path_ends(trees, forest.labels([forest.last_level])[0])

    node_of_entry = np.repeat(np.arange(len(graph)), np.diff(trees.indptr))
    lightest_first = trees.indices[np.lexsort((-trees.indices, trees.data, node_of_entry))].tolist()
    bounds, walked = trees.indptr.tolist(), []
    stack = [(start, -1) for start in starts[::-1].tolist()]
    while stack:
        node, parent = stack.pop()
        walked.append(node)
        stack += [(child, node) for child in lightest_first[bounds[node] : bounds[node + 1]] if child != parent]
    order = np.array(walked, np.int32)
    return order[np.argsort(clustering.labels[order], kind="stable")]


def _path_ends(trees: sparse.csr_array, tree_of: Integers) -> np.ndarray:
    """Return, for each tree, the first node that ends one of its longest paths."""
    first = np.unique(tree_of, return_index=True)[1]
    offsets = np.searchsorted(np.sort(tree_of), tree_of[first])

    def hops_from(nodes: np.ndarray) -> np.ndarray:
        return dijkstra(trees, indices=nodes, unweighted=True, min_only=True)

    def farthest(hops: np.ndarray) -> np.ndarray:
        return np.lexsort((-hops, tree_of))[offsets]

    # In a tree, each node's farthest node is one of the two ends of any longest path.
    from_one_end = hops_from(farthest(hops_from(first)))
    return farthest(np.maximum(from_one_end, hops_from(farthest(from_one_end))))


def _symmetric(n: int, lower: np.ndarray, higher: np.ndarray, weight: np.ndarray) -> sparse.csr_array:
    upper = sparse.csr_array((weight, (lower, higher)), (n, n))
    return upper + upper.T
