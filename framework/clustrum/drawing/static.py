"""The static map."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from clustrum.drawing.style import PALETTE
from clustrum.values.clustering import Clustering
from clustrum.values.graph import Graph
from clustrum.values.nodes import display_names

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_map(
    graph: Graph,
    clustering: Clustering | ArrayLike | None = None,
    *,
    title: str = "",
    nodes: ArrayLike | None = None,
    labels: Sequence[str | None] | None = None,
    positions: ArrayLike | None = None,
    sizes: ArrayLike | None = None,
    legend: Mapping[int, str] | None = None,
    max_labels: int = 70,
    max_edges: int | None = None,
    seed: int = 0,
    palette: Sequence[str] = PALETTE,
) -> Figure:
    """Draw a graph with its clusters coloured, and as many labels as fit without overlapping.

    Positions come from the edges alone, and points are drawn where they are. A graph of over 1,000 nodes, unless they
    are papers or points, shows its clusters' leading nodes, and says so.

    clustering: a Clustering, or a group number for each node.
    nodes: the indices of the nodes to show.
    labels, positions, sizes: an entry for each node of the graph. By default the nodes' names, a layout, and their
        frequencies or total weights. A label of None is left out.
    legend: a text for some of the group numbers.
    max_edges: by default three for each node, each node's strongest first, and none between points.
    palette: the groups' colours, as in "#3b7dd8", which repeat if the groups are more.
    """
    from clustrum.drawing.painting import paint
    from clustrum.drawing.scene import build_scene

    scene = build_scene(
        graph,
        clustering,
        nodes=nodes,
        positions=positions,
        sizes=sizes,
        max_edges=max_edges,
        seed=seed,
        palette=palette,
    )
    if labels is not None:
        texts = [labels[node] for node in scene.nodes.tolist()]
    else:
        texts = display_names(graph).gather(scene.nodes).to_list() if scene.labelled else []
    return paint(scene, texts, title=title, legend=legend or {}, max_labels=max_labels)
