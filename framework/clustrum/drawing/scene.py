"""The Scene: which nodes and edges a map shows, and where. The static and the interactive map both draw one."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from clustrum.drawing.layout import arrange, shapes
from clustrum.drawing.style import FAINT, PALETTE, cluster_colour
from clustrum.values.arrays import Floats
from clustrum.values.clustering import Clustering
from clustrum.values.graph import Graph
from clustrum.values.nodes import prominence, ranks_within

MAX_NODES, MAX_POINTS, MAX_PAPERS = 1000, 10_000, 50_000
ALWAYS_LABELLED = 100  # nodes
MAX_CLUSTERS, MAX_HUBS = 150, 200  # what a graph that does not fit whole is cut down to
EDGES_A_NODE, MIN_EDGES = 3, 700
SMALLEST = 0.12  # a node's radius, as a share of the largest


@dataclass(frozen=True)
class Scene:
    """The nodes shown, in the order in which they earn a label. A length of 1 suits the largest node's radius."""

    nodes: np.ndarray  # indices into the graph
    positions: Floats
    radii: Floats
    groups: np.ndarray
    colours: list[str]
    palette: Sequence[str]
    ends: np.ndarray  # two places in `nodes` for each edge
    widths: Floats  # of the edges, in points
    laid_out: bool  # false where the nodes brought their own coordinates
    labelled: bool  # false for many points or papers, which their labels would only hide
    note: str  # what is left out, or empty

    @property
    def is_sparse(self) -> bool:
        """Whether it has edges, but as few as a forest, so that they can all be drawn boldly."""
        return 0 < len(self.ends) < len(self.nodes)

    @property
    def emphasis(self) -> Floats:
        """How far each node stands out from the usual one, from 0 to 1."""
        excess = self.radii / np.median(self.radii) - 1
        return np.clip(excess / np.clip(excess.max(), 1.5, 4), 0, 1)


def build_scene(
    graph: Graph,
    clustering: Clustering | ArrayLike | None = None,
    *,
    nodes: ArrayLike | None = None,
    positions: ArrayLike | None = None,
    sizes: ArrayLike | None = None,
    max_edges: int | None = None,
    seed: int = 0,
    palette: Sequence[str] = PALETTE,
    layout: Floats | None = None,
    keep: Callable[[Callable[[], Floats]], Floats] = operator.call,
) -> Scene:
    """Choose and place what a map shows. The arguments are those of `draw_map`, and an earlier scene's positions.

    Without those, `keep` is given the function that lays the nodes out, and may know its result already.
    """
    groups = _groups(clustering, len(graph))
    partition = clustering if isinstance(clustering, Clustering) else Clustering(groups)
    standing = prominence(graph, partition) if sizes is None else np.asarray(sizes, np.float64)
    vectors = graph.coordinates if positions is None else np.asarray(positions, np.float64)
    asked = np.arange(len(graph)) if nodes is None else np.unique(np.arange(len(graph))[np.asarray(nodes)])
    are_papers = graph.node_kind == "documents" and vectors is None and len(asked) > MAX_NODES
    sample = MAX_PAPERS if are_papers else 0 if vectors is None else MAX_POINTS
    shown = asked[_choose(groups[asked], standing[asked], seed, sample)]
    notes = [] if len(shown) == len(asked) else [_left_out(groups, shown, asked, sample=bool(sample))]

    # The edges of thousands of papers would be a haze, and where they stand tells the same.
    is_plain = (are_papers or (vectors is not None and positions is None)) and max_edges is None
    weights = sparse.csr_array((len(shown),) * 2) if is_plain else graph.weights[shown][:, shown]
    sized = (vectors is None and not are_papers) or sizes is not None or graph.frequency is not None
    radii = _radii(standing[shown]) if sized else np.full(len(shown), np.interp(len(shown), [150, 800], [0.25, 0.4]))
    if vectors is None and layout is not None and len(layout) == len(shown):
        places = layout
    elif vectors is None:
        places = keep(lambda: _laid_out(graph, shown, radii, seed))
    else:
        places = _flatten(vectors[shown])
        if vectors.shape[1] > 2:
            notes.append(f"The {vectors.shape[1]:,} dimensions are projected onto their two principal axes.")

    edges = sparse.triu(weights, format="coo")
    limit = max(MIN_EDGES, EDGES_A_NODE * len(shown)) if max_edges is None else max_edges
    ranks = ranks_within(np.concatenate(edges.coords), np.tile(edges.data, 2)).reshape(2, -1).min(axis=0)
    kept = np.lexsort((-edges.data, ranks))[:limit]
    if 0 < len(kept) < edges.nnz:
        notes.append(f"Each node's strongest edges are drawn: {len(kept):,} of the {edges.nnz:,} between these nodes.")
    alone = partition.sizes[partition.labels[shown]] == 1
    return Scene(
        nodes=shown,
        positions=places,
        radii=radii,
        groups=groups[shown],
        colours=[
            FAINT if lone else cluster_colour(group, palette) for group, lone in zip(groups[shown], alone, strict=True)
        ],
        palette=palette,
        ends=np.column_stack(edges.coords)[kept],
        widths=_widths(edges.data[kept]),
        laid_out=vectors is None,
        labelled=len(shown) <= ALWAYS_LABELLED or (vectors is None and graph.node_kind != "documents"),
        note=" ".join(notes),
    )


def _laid_out(graph: Graph, shown: np.ndarray, radii: Floats, seed: int) -> Floats:
    margin = np.interp(len(shown), [60, 600], [0.45, 0.12])  # few nodes leave room for all their labels
    order = np.argsort(shown)  # the graph's own, which no clustering changes
    own = shown[order]
    parts = graph.memo(("layout", own.tobytes(), seed), lambda: shapes(graph.weights[own][:, own], seed))
    return arrange(parts, radii[order] + margin)[np.argsort(order)]


def _groups(clustering: Clustering | ArrayLike | None, n: int) -> np.ndarray:
    if clustering is None:
        return np.zeros(n, np.int32)
    return clustering.labels if isinstance(clustering, Clustering) else np.asarray(clustering, np.int32)


def _choose(groups: np.ndarray, standing: Floats, seed: int, sample: int) -> np.ndarray:
    """Return the nodes to show: the large groups' leaders first, then the rest, each group getting its share.

    The leading nodes of the whole graph are always among them, since some methods leave the hubs alone.
    """
    sizes = np.bincount(groups)
    ranks = ranks_within(groups, standing)
    if sample:  # the points nearest the centres would misrepresent the clusters' shapes
        lots = np.random.default_rng(seed).random(len(groups))
        return np.argsort(np.where(ranks, lots, 0), kind="stable")[:sample]
    order = np.argsort((ranks + 1) / sizes[groups] ** 0.75, kind="stable")
    if len(order) > MAX_NODES:
        place = np.full(len(order), np.inf)
        order = order[np.isin(groups[order], np.argsort(-sizes, kind="stable")[:MAX_CLUSTERS])]
        place[order] = np.arange(len(order))
        place[np.argsort(-standing, kind="stable")[:MAX_HUBS]] = -1
        order = np.argsort(place, kind="stable")[: min(MAX_NODES, np.isfinite(place).sum())]
    leads = (ranks[order] == 0) & (sizes[groups[order]] >= sizes.max() / 10)
    return order[np.lexsort((-standing[order], ~leads))]


def _left_out(groups: np.ndarray, shown: np.ndarray, asked: np.ndarray, *, sample: bool) -> str:
    if sample:
        return f"A random sample of {len(shown):,} of the {len(asked):,} nodes is shown."
    total = len(np.unique(groups[asked]))
    source = f"the {MAX_CLUSTERS} largest of {total:,} clusters" if total > MAX_CLUSTERS else "each cluster"
    leading = f", overall and in {source}" if total > 1 else ""
    return f"{len(shown):,} of the {len(asked):,} nodes are shown: the leading ones{leading}."


def _radii(standing: Floats) -> Floats:
    """Let size grow with standing. Nodes of much the same standing are all of a middling size."""
    largest = standing[np.isfinite(standing)].max(initial=0) or 1
    radii = np.clip(standing / largest, 0, 1) ** 0.4
    return np.maximum(radii * min(1, 0.4 / (np.median(radii) or 1)), SMALLEST)


def _widths(weights: Floats) -> Floats:
    """Let width grow with weight, while the usual edge stays thin, and thinner where there are many."""
    if not len(weights):
        return weights
    widths = 0.4 + 5 * weights / max(weights.max(), 7 * np.median(weights))
    return widths * np.clip(np.sqrt(200 / len(weights)), 0.6, 1)


def _flatten(vectors: Floats) -> Floats:
    """Return points in the plane, scaled so that they have about as much room as laid-out nodes."""
    places = vectors - vectors.mean(axis=0)
    if places.shape[1] > 2:
        axes = np.linalg.svd(places[:1000], full_matrices=False)[2][:2]
        places = places @ (axes.T * np.sign(axes[range(len(axes)), np.abs(axes).argmax(axis=1)]))
    places = np.pad(places, [(0, 0), (0, 2 - places.shape[1])])
    return places * 2.5 * np.sqrt(min(len(places), 2000)) / (np.ptp(places, axis=0).max() or 1)
