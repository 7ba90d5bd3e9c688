"""The critical-difference diagram, and curves against a swept number."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from clustrum.helpers import figure_width, legend_for, method_colours, new_figure, style_axes, verbatim, wrapped
from clustrum_plugins.benchmark.design import Name, distinct
from clustrum_plugins.benchmark.grid import Cell, Grid

MOST_PANELS = 12
MARKERS = "osD^vP<X>*ph"  # so that the lines can be told apart in grey

Band = tuple[float, float, float]  # a value, and the band's lower and upper edge


def cliques(means: list[float], difference: float) -> list[tuple[int, int]]:
    """Return the first and last of each longest run of sorted mean ranks that lie within the critical difference."""
    lasts = (np.searchsorted(means, np.add(means, difference), side="right") - 1).tolist()
    return [(first, last) for first, last in enumerate(lasts) if last > max([first, *lasts[:first]])]


def difference_diagram(ranks: Mapping[Name, float], difference: float, differ: bool) -> Figure:
    """Draw the methods on the axis of mean ranks, with a bar over those that the test cannot tell apart."""
    names = sorted(ranks, key=ranks.__getitem__)
    means, k, half = [ranks[name] for name in names], len(names), (len(names) + 1) // 2
    bars = cliques(means, difference if differ else math.inf)
    top = 0.8 + 0.4 * len(bars)
    width = figure_width(7)
    size = 10 if width > 5 else 7
    labels = [wrapped(f"{name} ({ranks[name]:.2f})", 0.28 * width, size) for name in names]
    row = size / 72 * (0.5 + 1.2 * max(label.count("\n") + 1 for label in labels)) / 0.24  # in units of 0.24 inches
    figure, axes = new_figure(width=width, height=0.9 + 0.24 * (top + row * half))
    axes.set_axis_off()
    thin: dict[str, Any] = {"color": "black", "linewidth": 0.8, "clip_on": False}
    end = max(k, 1 + difference)
    axes.plot([1, k], [0, 0], **thin)
    for rank in range(1, k + 1, 1 + int(k / (3.5 * width))):
        axes.plot([rank, rank], [0, -0.25], **thin)
        axes.text(rank, -0.35, str(rank), ha="center", va="bottom", fontsize=0.9 * size)
    axes.plot([1, 1 + difference], [-1.6, -1.6], marker="|", **thin)
    axes.text(1, -1.9, f"Critical difference {difference:.2f}", va="bottom", fontsize=0.9 * size)
    for place, (label, mean) in enumerate(zip(labels, means, strict=True)):
        is_left = place < half
        depth, edge = top + row * (place if is_left else k - 1 - place), 1 - 0.02 * k if is_left else 1.02 * k
        axes.plot([mean, mean, edge], [0, depth, depth], **thin)
        style = verbatim(size=size, ha="right" if is_left else "left", va="center")
        axes.annotate(label, (edge, depth), (-3 if is_left else 3, 0), textcoords="offset points", **style)
    for place, (first, last) in enumerate(bars):
        axes.plot([means[first], means[last]], [0.45 + 0.4 * place] * 2, color="black", linewidth=3)
    axes.set(xlim=(1 - 0.02 * k, end + 0.02 * k), ylim=(top + row * (half - 0.5), -2.6))
    return figure


def swept_numbers(grid: Grid) -> list[str]:
    """Return the keys of the numbers that tell datasets, or methods, of one family apart."""
    settings = (setting for name in (*grid.datasets, *grid.methods) for setting in name.settings)
    return list(dict.fromkeys(key for key, value in settings if type(value) in (int, float)))


def curves(grid: Grid, key: str, band: Callable[[Cell], Band | None], title: str, *, log: bool = False) -> Figure:
    """Draw a line and a band for each method against a swept number, in a panel for each dataset."""
    points: dict[Name, dict[Name, list[tuple[float, ...]]]] = defaultdict(lambda: defaultdict(list))
    stopped = defaultdict(list)
    for (dataset, method), cell in grid.cells.items():
        if type(x := dict(dataset.settings + method.settings).get(key)) in (int, float):
            points[dataset.without(key)][method.without(key)].append((x, *(band(cell) or [math.nan] * 3)))  # type: ignore[arg-type]
            if log and cell.status == "time limit":
                stopped[dataset.without(key), method.without(key)].append((x, max(cell.seconds)))
    panels, methods = list(points)[:MOST_PANELS], distinct(method.without(key) for method in grid.methods)
    colours = method_colours(methods)
    columns = min(3, len(panels), int(figure_width(11) / 2.9))
    rows = math.ceil(len(panels) / columns)
    width = figure_width(6.5 if columns == 1 else 3.4 * columns)
    figure = Figure(figsize=(width, rows * (1.3 + 0.4 * width / columns)), layout="constrained")
    lines = {}
    for number, panel in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, number, sharey=next(iter(figure.axes), None))
        style_axes(axes, wrapped(str(panel), width / columns - 0.8, 12.5) if len(panels) > 1 else "")
        for method, own in points[panel].items():
            xs, ys, low, high = zip(*sorted(own), strict=True)
            colour, marker = colours[method], MARKERS[methods.index(method) % len(MARKERS)]
            [lines[method]] = axes.plot(xs, ys, color=colour, marker=marker, markersize=4.5, linewidth=1.4)
            axes.fill_between(xs, low, high, color=colour, alpha=0.18, linewidth=0)
            if limits := stopped[panel, method]:
                last = [(x, y) for x, y in zip(xs, ys, strict=True) if x < min(limits)[0] and y > 0][-1:]
                axes.plot(*zip(*last, *sorted(limits), strict=True), ":", color=colour)  # crosses may coincide
                axes.plot(*zip(*limits, strict=True), "x", color=colour, markersize=9, markeredgewidth=2)
        ticks = sorted({point[0] for own in points[panel].values() for point in own})
        if ticks[0] > 0 and (log or (ticks[-1] >= 10 * ticks[0] and np.ptp(np.diff(ticks)) > ticks[0])):
            axes.set_xscale("log")
            axes.xaxis.set_minor_locator(NullLocator())
        if len(ticks) <= min(10, 2 * width / columns):
            axes.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])
        axes.set(xlabel=key.rpartition(".")[2].replace("_", " "), ylabel=title, yscale="log" if log else "linear")
        axes.grid(axis="y", linewidth=0.4, alpha=0.5)
    labels, handles = list(map(str, lines)), list(lines.values())
    if any(stopped.values()):
        labels, handles = [*labels, "time limit"], [*handles, Line2D([], [], color="black", marker="x", linestyle="")]
    legend_for(figure, handles, labels)
    return figure
