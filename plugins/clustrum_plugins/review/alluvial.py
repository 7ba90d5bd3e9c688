"""The alluvial figure: a column of clusters for each period, and bands between them."""

import textwrap

import numpy as np
import polars as pl
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from clustrum.helpers import cluster_colour, shorten, verbatim

DRAWN = 12  # clusters of a period
COLUMN, BLOCK, BAND = 2.75, 1.65, 1.1  # inches
TALLEST, LOWEST, GAP, HEADING = 6.0, 0.3, 0.07, 0.3
Key = tuple[int, int]  # a period and a cluster


def draw_alluvial(periods: pl.Series, clusters: pl.DataFrame, links: pl.DataFrame) -> Figure:
    """Draw the largest clusters of each period, ordered so that few bands cross."""
    shown = clusters.sort("period", -pl.col("papers"), "cluster").filter(pl.row_index().over("period") < DRAWN)
    blocks = {(row["period"], row["cluster"]): row for row in shown.iter_rows(named=True)}
    bands = [
        ((period, cluster), (period + 1, later), shared, inclusion)
        for period, cluster, later, shared, inclusion in links[
            "period", "cluster", "later", "shared", "inclusion"
        ].rows()
        if (period, cluster) in blocks and (period + 1, later) in blocks
    ]
    unit = min(TALLEST / shown.group_by("period").agg(pl.col("size").sum())["size"].to_numpy().max(), 0.06)
    heights = {key: max(unit * row["size"], LOWEST) for key, row in blocks.items()}
    tops = _arranged(heights, bands)
    colours = _inherited(list(blocks), bands)

    width, height = COLUMN * len(periods) - BAND, max(tops[key] + heights[key] for key in blocks)
    figure = Figure(figsize=(width + 0.1, height + HEADING + 0.05))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.05, width + 0.05), ylim=(height + 0.05, -HEADING))
    axes.set_axis_off()
    for place, period in enumerate(periods):
        axes.text(COLUMN * place + BLOCK / 2, -0.1, period, ha="center", size=9.5, weight="bold")
    shapes, fills = [], []
    for key, row in blocks.items():
        left, top, bottom = COLUMN * key[0], tops[key], tops[key] + heights[key]
        shapes.append(np.array([(left, top), (left + BLOCK, top), (left + BLOCK, bottom), (left, bottom)]))
        fills.append(to_rgba(colours[key], 0.38))
        letters = 24 if row["name"].isupper() else 29
        lines = textwrap.wrap(shorten(row["name"], 90), letters, max_lines=int(heights[key] / 0.13), placeholder="…")
        style = verbatim(ha="center", va="center", size=7)
        axes.text(left + BLOCK / 2, (top + bottom) / 2, "\n".join(lines), **style)

    along = np.linspace(0, 1, 24)
    eased = along**2 * (3 - 2 * along)
    leaving, arriving = dict(tops), dict(tops)
    for earlier, later, shared, inclusion in sorted(bands, key=lambda band: (tops[band[0]], tops[band[1]])):
        start, end, thickness = leaving[earlier], arriving[later], unit * shared
        leaving[earlier] += thickness
        arriving[later] += thickness
        x, y = COLUMN * earlier[0] + BLOCK + BAND * along, start + (end - start) * eased
        shapes.append(np.column_stack([np.append(x, x[::-1]), np.append(y, y[::-1] + thickness)]))
        fills.append(to_rgba(colours[earlier], 0.2 + 0.6 * inclusion))
        if thickness >= 0.08:
            axes.text(x[0] + 0.02, start + thickness / 2, f"{inclusion:.2f}", va="center", size=6)
    axes.add_collection(PolyCollection(shapes, facecolors=fills, linewidths=0))
    return figure


def _arranged(heights: dict[Key, float], bands: list[tuple[Key, Key, int, float]]) -> dict[Key, float]:
    """Return each block's top. In a few sweeps, each moves to the mean place of those that it is linked with."""
    columns = [[key for key in heights if key[0] == period] for period in range(max(heights)[0] + 1)]
    tops: dict[Key, float] = {}

    def pull(key: Key) -> float:
        linked = [(tops[b if a == key else a], shared) for a, b, shared, _ in bands if key in (a, b)]
        return float(np.average([top for top, _ in linked], weights=[n for _, n in linked])) if linked else np.inf

    for sweep in range(5):
        for column in columns if sweep % 2 == 0 else columns[::-1]:
            if sweep:
                column.sort(key=pull)
            tops |= zip(column, np.cumsum([0, *(heights[key] + GAP for key in column)]).tolist(), strict=False)
    return tops


def _inherited(blocks: list[Key], bands: list[tuple[Key, Key, int, float]]) -> dict[Key, str]:
    """Give a cluster the colour of its chief forebear, if it is that one's chief heir, and else a new one."""
    forebear: dict[Key, Key] = {}
    for earlier, later, *_ in sorted(bands, key=lambda band: -band[2]):
        if later not in forebear and earlier not in forebear.values():
            forebear[later] = earlier
    numbers: dict[Key, int] = {}
    for key in blocks:
        numbers[key] = numbers[forebear[key]] if key in forebear else max(numbers.values(), default=-1) + 1
    return {key: cluster_colour(number) for key, number in numbers.items()}
