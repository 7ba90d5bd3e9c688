"""The alluvial figure: columns of blocks, and bands between those of neighbouring columns."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from clustrum.helpers import cluster_colour, figure_width, verbatim, wrapped
from clustrum_plugins.review.charts import WIDTH

BLOCK = 0.66  # of a column's width, with the bands that leave it
TALLEST, GAP, HEADING = 4.2, 0.05, 0.25  # inches
Key = tuple[int, int]  # a column, and a number in it


class Block(NamedTuple):
    name: str
    size: float


class Band(NamedTuple):
    """`size` is in the blocks' unit. `strength`, from 0 to 1, darkens it."""

    start: Key
    end: Key
    size: float
    strength: float
    label: str = ""


def draw_alluvial(
    titles: Sequence[str], blocks: Mapping[Key, Block], bands: Sequence[Band], colours: Mapping[Key, str]
) -> Figure:
    """Draw the blocks in an order in which few bands cross. A band has the colour of its start."""
    width = figure_width(2.3 * len(titles))
    size, column = 7 if width > WIDTH - 2 else 6, (width - 0.1) / (len(titles) - 1 + BLOCK)
    across = BLOCK * column
    names = {key: wrapped(block.name, across - 0.04, size, 6) for key, block in blocks.items()}
    sums = np.bincount([key[0] for key in blocks], [block.size for block in blocks.values()])
    unit = min(TALLEST / sums.max(), 0.06)
    heights = {key: max(unit * blocks[key].size, size / 58 * (names[key].count("\n") + 1.4)) for key in blocks}
    tops = _arranged(heights, bands)

    height = max(tops[key] + heights[key] for key in blocks)
    figure = Figure(figsize=(width, height + HEADING + 0.05))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.05, width - 0.05), ylim=(height + 0.05, -HEADING))
    axes.set_axis_off()
    for place, title in enumerate(titles):
        axes.text(column * place + across / 2, -0.08, title, ha="center", size=size + 1, weight="bold")
    shapes, fills = [], []
    for key, name in names.items():
        left, top, bottom = column * key[0], tops[key], tops[key] + heights[key]
        shapes.append(np.array([(left, top), (left + across, top), (left + across, bottom), (left, bottom)]))
        fills.append(to_rgba(colours[key], 0.38))
        axes.text(left + across / 2, (top + bottom) / 2, name, **verbatim(ha="center", va="center", size=size))

    along = np.linspace(0, 1, 24)
    eased = along**2 * (3 - 2 * along)
    leaving, arriving = dict(tops), dict(tops)
    for band in sorted(bands, key=lambda band: (tops[band.start], tops[band.end])):
        start, end, thickness = leaving[band.start], arriving[band.end], unit * band.size
        leaving[band.start] += thickness
        arriving[band.end] += thickness
        x, y = column * band.start[0] + across + (column - across) * along, start + (end - start) * eased
        shapes.append(np.column_stack([np.append(x, x[::-1]), np.append(y, y[::-1] + thickness)]))
        fills.append(to_rgba(colours[band.start], 0.2 + 0.6 * band.strength))
        if band.label and thickness >= 0.08:
            axes.text(x[0] + 0.02, start + thickness / 2, band.label, va="center", size=6)
    axes.add_collection(PolyCollection(shapes, facecolors=fills, linewidths=0))
    return figure


def _arranged(heights: dict[Key, float], bands: Sequence[Band]) -> dict[Key, float]:
    """Return each block's top. In a few sweeps, each moves to the mean place of those that it is linked with."""
    columns = [[key for key in heights if key[0] == column] for column in range(max(heights)[0] + 1)]
    tops: dict[Key, float] = {}

    def pull(key: Key) -> float:
        linked = [(tops[b if a == key else a], size) for a, b, size, *_ in bands if key in (a, b)]
        return float(np.average([top for top, _ in linked], weights=[n for _, n in linked])) if linked else np.inf

    for sweep in range(5):
        for column in columns if sweep % 2 == 0 else columns[::-1]:
            if sweep:
                column.sort(key=pull)
            tops |= zip(column, np.cumsum([0, *(heights[key] + GAP for key in column)]).tolist(), strict=False)
    return tops


def inherited_colours(blocks: Mapping[Key, Block], bands: Sequence[Band]) -> dict[Key, str]:
    """Give a block the colour of its chief forebear, if it is that one's chief heir, and else a new one."""
    forebear: dict[Key, Key] = {}
    for band in sorted(bands, key=lambda band: -band.size):
        if band.end not in forebear and band.start not in forebear.values():
            forebear[band.end] = band.start
    numbers: dict[Key, int] = {}
    for key in blocks:
        numbers[key] = numbers[forebear[key]] if key in forebear else max(numbers.values(), default=-1) + 1
    return {key: cluster_colour(number) for key, number in numbers.items()}
