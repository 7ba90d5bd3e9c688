"""Callon's strategic diagram: clusters by their links to others and their links within."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from clustrum import Findings, Result, Undefined
from clustrum.helpers import cluster_colour, font_families, new_figure, shorten
from clustrum_plugins.papers.coword.reduction import reduce_graph

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.transforms import Bbox

QUADRANTS = np.array([["emerging or declining", "niche"], ["basic", "motor"]])  # by [central][dense]
DRAWN, LABELS_A_QUADRANT, LONGEST_LABEL = 400, 22, 34


def strategic_diagram(result: Result, min_size: int | None) -> Findings:
    """Return the table and the diagram of the clusters that have `min_size` members."""
    graph, clustering = result.graph, result.clustering
    k, sizes = clustering.n_clusters, clustering.sizes
    # A single node has no density, so where most clusters are single the median would be 0.
    min_size = min_size or (2 if 2 * np.sum(sizes == 1) > k else 1)
    if np.sum(sizes >= min_size) < 2:
        raise Undefined(f"fewer than two clusters have {min_size} or more members")
    lower, higher, weight = graph.edges()
    one, other = clustering.labels[lower], clustering.labels[higher]
    inside = one == other
    leaving = np.bincount(one, weight * ~inside, k) + np.bincount(other, weight * ~inside, k)
    reduced = reduce_graph(graph, clustering, result.job.seed).graph
    themes = pl.DataFrame(
        {
            "cluster": np.arange(k),
            "label": reduced.nodes,
            "size": sizes,
            "centrality": 10.0 * leaving,
            "density": 100 * np.bincount(one, weight * inside, k) / sizes,
        }
    ).filter(pl.col("size") >= min_size)
    central, dense = ((themes[axis] >= themes[axis].median()).cast(int) for axis in ("centrality", "density"))
    themes = themes.with_columns(quadrant=QUADRANTS[central, dense])
    prominence = np.asarray(reduced.frequency)[: len(themes)]
    which = "Clusters" if min_size == 1 else f"The {len(themes):,} clusters of {min_size} or more members"
    caption = (
        f"{which}, by their links to other clusters (centrality) and within themselves (density), "
        "split at the medians. Motor themes are high on both."
    )
    name = "strategic_diagram"
    with warnings.catch_warnings():  # characters that no font has are reported once, when the figure is saved
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = _draw(themes, prominence)
    return Findings(tables={name: themes}, figures={name: figure}, captions={name: caption})


def _draw(themes: pl.DataFrame, prominence: np.ndarray) -> Figure:
    figure, axes = new_figure(width=9, height=7)
    places = []
    for axis, split_line in (("centrality", axes.axvline), ("density", axes.axhline)):
        # Ranks spread skewed values evenly. The line passes just below the lowest rank that counts as high.
        ranks = (themes[axis].rank("average") - 0.5) / len(themes)
        lowest_high = ranks.filter(themes[axis] >= themes[axis].median()).to_numpy().min()
        split_line(lowest_high - 0.5 / len(themes), color="0.6", linewidth=0.8, linestyle="--", zorder=0)
        places.append(ranks.to_numpy())
    x, y = places
    leading = np.argsort(-prominence, kind="stable")[:DRAWN]
    areas = 16 + 700 * prominence[leading] / prominence.max()
    colours = [cluster_colour(cluster) for cluster in themes["cluster"][leading]]
    axes.scatter(x[leading], y[leading], areas, colours, alpha=0.6, edgecolors="white", linewidths=0.6)
    axes.set(xlim=(-0.1, 1.1), ylim=(-0.08, 1.08), xticks=[], yticks=[])
    axes.set(xlabel="Centrality, by rank →", ylabel="Density, by rank →")
    for (central, dense), quadrant in np.ndenumerate(QUADRANTS):
        corner: dict[str, Any] = {
            "ha": ("left", "right")[central],
            "va": ("bottom", "top")[dense],
            "transform": axes.transAxes,
        }
        axes.text(
            0.01 + 0.98 * central, 0.01 + 0.98 * dense, f"{quadrant} themes".upper(), color="0.5", size=9, **corner
        )

    figure.draw_without_rendering()
    taken: list[Bbox] = []
    first_in_quadrant = themes[leading].select(pl.int_range(pl.len()).over("quadrant") < LABELS_A_QUADRANT).to_series()
    for theme, area in zip(leading[first_in_quadrant].tolist(), areas[first_in_quadrant], strict=True):
        label = shorten(themes["label"][theme], LONGEST_LABEL)
        above: dict[str, Any] = {
            "family": font_families(),
            "xytext": (0, np.sqrt(area) / 2 + 1),
            "textcoords": "offset points",
            "ha": "center",
            "va": "bottom",
        }
        text = axes.annotate(label, (x[theme], y[theme]), size=7 + np.sqrt(area) / 9, parse_math=False, **above)
        text.set_in_layout(False)
        box = text.get_window_extent().padded(1)
        if box.count_overlaps(taken):
            text.remove()
        else:
            taken.append(box)
    return figure
