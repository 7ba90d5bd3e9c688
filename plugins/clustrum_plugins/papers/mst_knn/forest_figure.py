"""Choosing what to show of a forest, and drawing it."""

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from scipy import sparse
from scipy.sparse import csgraph

from clustrum import Clustering, Graph, VectorDistances, draw_map

MAX_POINTS, MAX_NODES, MAX_TREES = 10_000, 600, 30
MAX_LABELS, HUB_LABELS = 100, 20


def draw_forest(graph: Graph, clustering: Clustering, forest: pl.DataFrame) -> tuple[Figure, str]:
    """Return the figure of a `forest` table, and its caption."""
    n, distances = len(graph), graph.distances
    planar = isinstance(distances, VectorDistances) and distances.vectors.shape[1] == 2 and n <= MAX_POINTS
    whole = planar or n <= MAX_NODES
    links = _links(graph, forest if whole else forest.filter(pl.col("cluster") < MAX_TREES))
    nodes = np.arange(n) if whole else _pieces(links, clustering)
    trees = Graph(
        graph.nodes.gather(nodes),
        links[nodes][:, nodes],
        node_kind=graph.node_kind,
        captions=None if graph.captions is None else graph.captions.gather(nodes),
    )
    caption = "The edges of the minimum spanning tree that MST-kNN kept. Each tree is a cluster."
    if not whole:
        shown = min(MAX_TREES, clustering.n_clusters)
        caption += f" Shown: {len(nodes):,} nodes, connected, of the {shown} largest trees. The table has every edge."
    figure = draw_map(
        trees,
        clustering.labels[nodes],
        positions=distances.vectors if planar and isinstance(distances, VectorDistances) else None,
        sizes=np.diff(trees.weights.indptr) + 3 if graph.frequency is None else graph.frequency[nodes],
        max_labels=MAX_LABELS if n <= MAX_LABELS or graph.node_kind == "terms" else HUB_LABELS,
        max_edges=len(nodes),
    )
    return figure, caption


def _links(graph: Graph, forest: pl.DataFrame) -> sparse.csr_array:
    """Return the edges as a symmetric matrix of ones, since a distance of zero is an edge too."""
    n, indices = len(graph), pl.int_range(len(graph), eager=True)
    names = pl.concat([forest["source"], forest["target"]])
    one, other = names.replace_strict(graph.nodes, indices, return_dtype=pl.Int32).to_numpy().reshape(2, -1)
    upper = sparse.csr_array((np.ones(len(one)), (one, other)), (n, n))
    return upper + upper.T


def _pieces(links: sparse.csr_array, clustering: Clustering) -> np.ndarray:
    """Return the nodes around the best-linked node of each large tree; the larger the tree, the more."""
    sizes, degrees = clustering.sizes[:MAX_TREES], np.diff(links.indptr)
    shares = np.maximum(MAX_NODES * np.sqrt(sizes) / np.sqrt(sizes).sum(), 2).astype(int)
    hubs = (np.argmax((degrees + 1) * (clustering.labels == cluster)) for cluster in range(len(sizes)))
    walks = (csgraph.breadth_first_order(links, hub, return_predecessors=False) for hub in hubs)
    return np.sort(np.concatenate([walk[:share] for walk, share in zip(walks, shares, strict=True)]))
