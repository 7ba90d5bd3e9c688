"""Callon's strategic diagram: clusters by their links to others and their links within."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from clustrum import Clustering, Graph, Undefined
from clustrum.helpers import PALETTE, cluster_colour, figure_width, new_figure, verbatim, wrapped
from clustrum_plugins.corpus.terms.terms import TermGraph

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.transforms import Bbox

QUADRANTS = np.array([["emerging or declining", "niche"], ["basic", "motor"]])  # by [central][dense]
DRAWN, LABELS_A_QUADRANT = 400, 22
LABEL_WIDTH = 1.7  # inches
SIDES = ((0, 1, "center", "bottom"), (0, -1, "center", "top"), (1, 0, "left", "center"), (-1, 0, "right", "center"))


def place_clusters(graph: Graph, clustering: Clustering, labels: pl.Series, min_size: int) -> pl.DataFrame:
    """Return the `cluster`, `label`, `size`, `centrality`, `density` and `quadrant` of all but the small ones."""
    k, sizes = clustering.n_clusters, clustering.sizes
    # A search term has no links, and yet is no declining theme.
    searched = np.bincount(clustering.labels, TermGraph.of(graph).searched, k) if graph.has("incidence") else 0
    if np.sum(shown := sizes - searched >= min_size) < 2:
        raise Undefined(f"fewer than two clusters have {min_size} or more members")
    lower, higher, weight = graph.edges()
    one, other = clustering.labels[lower], clustering.labels[higher]
    inside = one == other
    leaving = np.bincount(one, weight * ~inside, k) + np.bincount(other, weight * ~inside, k)
    themes = pl.DataFrame(
        {
            "cluster": np.arange(k),
            "label": labels,
            "size": sizes,
            "centrality": 10.0 * leaving,
            "density": 100 * np.bincount(one, weight * inside, k) / sizes,
        }
    ).filter(shown)
    central, dense = ((themes[axis] >= themes[axis].median()).cast(int) for axis in ("centrality", "density"))
    return themes.with_columns(quadrant=QUADRANTS[central, dense])


def draw_diagram(themes: pl.DataFrame, prominence: np.ndarray, palette: Sequence[str] = PALETTE) -> Figure:
    """Draw the table of `place_clusters`, with circles whose areas follow `prominence`."""
    with warnings.catch_warnings():  # characters that no font has are reported once, when the figure is saved
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        return _draw(themes, prominence, palette)


def _draw(themes: pl.DataFrame, prominence: np.ndarray, palette: Sequence[str]) -> Figure:
    figure, axes = new_figure(width=9, height=max(3.9, 7 / 9 * figure_width(9)))
    scale = min(1.0, figure.get_figwidth() / 9)
    places = []
    for axis, split_line in (("centrality", axes.axvline), ("density", axes.axhline)):
        # Ranks spread skewed values evenly. The line passes just below the lowest rank that counts as high.
        ranks = (themes[axis].rank("average") - 0.5) / len(themes)
        lowest_high = ranks.filter(themes[axis] >= themes[axis].median()).to_numpy().min()
        split_line(lowest_high - 0.5 / len(themes), color="0.6", linewidth=0.8, linestyle="--", zorder=0)
        places.append(ranks.to_numpy())
    x, y = places
    leading = np.argsort(-prominence, kind="stable")[:DRAWN]
    areas = 16 + 700 * scale * prominence[leading] / prominence.max()
    colours = [cluster_colour(cluster, palette) for cluster in themes["cluster"][leading]]
    axes.scatter(x[leading], y[leading], areas, colours, alpha=0.6, edgecolors="white", linewidths=0.6)
    axes.set(xlim=(-0.1, 1.1), ylim=(-0.08, 1.08), xticks=[], yticks=[])
    axes.set_xlabel("Centrality, by rank", size=9)
    axes.set_ylabel("Density, by rank", size=9)
    for (central, dense), quadrant in np.ndenumerate(QUADRANTS):
        corner: dict[str, Any] = {
            "ha": ("left", "right")[central],
            "va": ("bottom", "top")[dense],
            "transform": axes.transAxes,
        }
        axes.text(
            0.01 + 0.98 * central,
            0.01 + 0.98 * dense,
            quadrant.upper(),
            color="0.5",
            size=max(6.5, 9 * scale),
            **corner,
        )

    figure.draw_without_rendering()
    taken: list[Bbox] = [corner.get_window_extent() for corner in axes.texts]
    centres, radii = axes.transData.transform(np.column_stack(places)[leading]), np.sqrt(areas) / 2 * figure.dpi / 72
    first_in_quadrant = themes[leading].select(pl.int_range(pl.len()).over("quadrant") < LABELS_A_QUADRANT).to_series()
    for theme, area in zip(leading[first_in_quadrant].tolist(), areas[first_in_quadrant], strict=True):
        size = max(6.5, (7 + np.sqrt(area) / 9) * scale**0.5)
        label, style = (
            wrapped(themes["label"][theme], LABEL_WIDTH * scale**0.4, size, 4 if scale > 0.5 else 2),
            verbatim(size=size),
        )
        text = axes.annotate(label, (x[theme], y[theme]), (0, 0), textcoords="offset points", **style)
        text.set_in_layout(False)
        free = []
        for right, up, across, along in SIDES:
            offset = np.sqrt(area) / 2 + 1.5
            place = {"position": (right * offset, up * offset), "ha": across, "va": along}
            text.set(**place)
            box = text.get_window_extent()
            is_inside = axes.bbox.contains(*box.min) and figure.bbox.contains(*box.max)
            if is_inside and not box.padded(1).count_overlaps(taken):
                gaps = np.maximum(np.maximum(box.min - centres, centres - box.max), 0)
                free.append((np.sum(np.hypot(*gaps.T) < radii), place, box))
                if not free[-1][0]:
                    break
        if free:
            _, place, box = min(free, key=lambda choice: choice[0])  # which hides the fewest circles
            text.set(**place)
            taken.append(box)
        else:
            text.remove()
    return figure
