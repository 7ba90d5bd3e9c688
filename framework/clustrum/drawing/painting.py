"""Painting a Scene with matplotlib. All lengths here are in points, so that text can be measured against nodes."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from clustrum.base.words import counted
from clustrum.drawing.scene import Scene
from clustrum.drawing.settings import figure_width
from clustrum.drawing.style import (
    FAINT,
    INK,
    MISSING_GLYPH,
    MUTED,
    abbreviate,
    cluster_colour,
    font_families,
    verbatim,
    wrapped,
)
from clustrum.values.arrays import Floats

WIDTH, MAX_HEIGHT, MARGIN = 720, 500, 14
LARGEST_RADIUS, LARGEST_UNIT = 16, 45
SMALLEST = 6.5  # the size of type
FEW_LABELS = 20  # which can be longer and larger
SIDES = np.vstack([[(0, -1), (0, 1), (1, 0), (-1, 0)], 0.85 * np.array([(1, 1), (-1, 1), (1, -1), (-1, -1)])])
ON_TOP = np.array([(0, 0), (0, -1), (0, 1)])  # a region's name beside it would lie on its neighbour
LABEL_LENGTH, LEGEND_ENTRIES = 32, 20
RASTER_FROM = 2000  # nodes, past which the dots of an SVG file are one image


def paint(
    scene: Scene, labels: Sequence[str | None], *, legend: Mapping[int, str], title: str = "", max_labels: int = 70
) -> Figure:
    """Return the figure of a scene. `labels` follow the scene's nodes."""
    low = (scene.positions - scene.radii[:, None]).min(axis=0)
    extent = (scene.positions + scene.radii[:, None]).max(axis=0) - low
    width = 72 * figure_width(WIDTH / 72)
    scale = min(1.0, (width / WIDTH) ** 0.5)  # of dots and type, which cannot shrink as the width does
    unit = min(*(np.array([width - 6 * MARGIN * scale**2, min(MAX_HEIGHT, 100 + 0.6 * width)]) / extent), LARGEST_UNIT)
    columns = 2 if width > 400 else 1
    room = (width - MARGIN) / columns - MARGIN - 6
    size = max(SMALLEST, 8 * scale)
    entries = [(group, wrapped(text, room / 72, size, 3)) for group, text in list(legend.items())[:LEGEND_ENTRIES]]
    rows = -(-len(entries) // columns)
    stacks = [entries[column * rows : (column + 1) * rows] for column in range(columns)]
    unlisted = len(legend) - len(entries)
    remarks = scene.note + (f" The legend leaves out {counted(unlisted, 'further clusters')}." if unlisted else "")
    note, heading = (wrapped(text, (width - 2 * MARGIN) / 72, each) for text, each in ((remarks, size), (title, 15)))
    footer = MARGIN + _height(note, size) + max(sum(_height(text, size) for _, text in stack) for stack in stacks)
    top = footer + extent[1] * unit + 3 * MARGIN
    height = top + _height(heading, 15)

    figure = Figure(figsize=(width / 72, height / 72), facecolor="white")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    axes.set_axis_off()
    places = (scene.positions - low) * unit + [(width - extent[0] * unit) / 2, footer + 1.5 * MARGIN]
    radii = scene.radii * min(unit, LARGEST_RADIUS) * (0.6 if scene.is_sparse and len(places) > 100 else 1)
    _paint_edges(axes, scene, places)
    _paint_nodes(axes, scene, places, radii)
    smallest = 9 if len(places) <= 60 or sum(map(bool, labels)) <= FEW_LABELS else 7.5
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", MISSING_GLYPH)  # saving the figure will say so
        sizes = np.maximum(SMALLEST, np.round((2 * smallest + 7 * scene.emphasis) * scale) / 2)
        _paint_labels(axes, labels, places, radii, sizes, max_labels, SIDES if scene.labelled else ON_TOP)
    _write(axes, MARGIN, height - MARGIN / 2, heading, size=13, weight="bold", va="top")
    for column, stack in enumerate(stacks):
        x, y = MARGIN + column * (width - MARGIN) / columns, footer
        for group, text in stack:
            axes.plot(x + 3, y - size / 2, "o", markersize=0.85 * size, color=cluster_colour(group, scene.palette))
            _write(axes, x + 11, y, text, size=size, va="top")
            y -= _height(text, size)
    _write(axes, MARGIN, MARGIN / 2, note, size=size, color=MUTED, va="bottom")
    return figure


def _height(text: str, size: float) -> float:
    return size * (1.25 * (text.count("\n") + 1) + 0.35) if text else 0


def _paint_edges(axes: Axes, scene: Scene, places: Floats) -> None:
    """Draw all edges of one colour and width as one path: an SVG element for each would take a second to write."""
    first, second = scene.ends.T
    inside = scene.groups[first] == scene.groups[second]
    colours = np.where(inside, np.array(scene.colours)[first], FAINT)
    widths = 1.25 ** np.round(np.log(scene.widths) / np.log(1.25))
    fading = np.clip(np.sqrt(60 / (np.sum(~inside) + 1)), 0.45, 1)  # edges between clusters are long, and use more ink
    for colour, width in sorted(set(zip(colours, widths, strict=True))):
        ends = scene.ends[(colours == colour) & (widths == width)]
        lines = Path(places[ends.ravel()], np.tile([Path.MOVETO, Path.LINETO], len(ends)))
        alpha = min(0.65, 12 * np.sqrt(width / widths.min() / len(widths))) * (fading if colour == FAINT else 1)
        if scene.is_sparse:
            alpha, width = 0.9, max(width, 1 if len(places) <= RASTER_FROM else 0.5)
        axes.add_artist(PathPatch(lines, fill=False, color=colour, linewidth=width, alpha=alpha))


def _paint_nodes(axes: Axes, scene: Scene, places: Floats, radii: Floats) -> None:
    if len(places) > RASTER_FROM:  # the first nodes go on top, as on the page
        (x, y), areas = places[::-1].T, (2 * radii[::-1].clip(0.5)) ** 2
        axes.scatter(x, y, areas, scene.colours[::-1], lw=0, rasterized=True, zorder=2)
        return
    circle, colours = Path.unit_circle(), np.array(scene.colours)
    outlines = places[:, None] + radii[:, None, None] * np.asarray(circle.vertices)
    rim = min(0.6, radii.min() / 6)
    for colour in dict.fromkeys(scene.colours):
        own = outlines[colours == colour]
        discs = Path(own.reshape(-1, 2), np.tile(np.asarray(circle.codes), len(own)))
        patch = PathPatch(discs, facecolor=colour, edgecolor="white", linewidth=rim, zorder=2)
        axes.add_artist(patch)


def _paint_labels(
    axes: Axes, labels: Sequence[str | None], places: Floats, radii: Floats, sizes: Floats, limit: int, sides: Floats
) -> None:
    """Label nodes in turn, each on the side that hides least, among those free of labels and of labelled nodes."""
    dots = np.column_stack([places, 0.8 * radii, 0.8 * radii])  # boxes are a centre and a half size
    taken = np.empty((0, 4))
    written, width = 0, axes.get_xlim()[1]
    wanted = [node for node, label in enumerate(labels) if label][: 4 * limit]
    for node in wanted:
        place, radius, dot, size = places[node], radii[node], dots[node], sizes[node]
        text = abbreviate(labels[node] or "", LABEL_LENGTH if len(wanted) > FEW_LABELS else 2 * LABEL_LENGTH)
        text = wrapped(text, 0.9 * width / 72, size, 1)
        if not text or _touching(dot * [1, 1, 0, 0], taken).any():
            continue
        font = FontProperties(family=font_families(), size=size)
        half = np.array([text_to_path.get_text_width_height_descent(text, font, False)[0] / 2 + 2, size * 0.62])
        centres = place + sides * (half + radius)
        centres[:, 0] = np.clip(centres[:, 0], half[0], width - half[0])
        if free := [box for centre in centres if not _touching(box := np.concatenate([centre, half]), taken).any()]:
            others = np.arange(len(dots)) != node
            hiding = (np.sum(radii[others & _touching(box, dots)] ** 3) for box in free)
            box = free[0 if sides is ON_TOP else int(np.argmin(list(hiding)))]
            backing = {"boxstyle": "round,pad=0.12", "facecolor": "white", "alpha": 0.72, "linewidth": 0}
            _write(axes, box[0], box[1], text, size=size, ha="center", bbox=backing, gid=f"label-{written}")
            taken, written = np.vstack([taken, box, dot]), written + 1
        if written == limit:
            return


def _touching(box: Floats, boxes: Floats) -> np.ndarray:
    near = np.abs(boxes[:, :2] - box[:2]) < boxes[:, 2:] + box[2:]
    return near[:, 0] & near[:, 1]


def _write(axes: Axes, x: float, y: float, text: str, **style: Any) -> None:
    axes.text(x, y, text, **verbatim(color=INK, va="center") | style)
