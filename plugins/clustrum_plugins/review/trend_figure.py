"""Small panels of themes' shares by year."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from clustrum.helpers import figure_width, style_axes, verbatim, wrapped
from clustrum_plugins.review.charts import GREY, WIDTH, year_axis
from clustrum_plugins.review.course import Change
from clustrum_plugins.review.years import Years

PANEL_HEIGHT, TITLE_SIZE = 0.85, 7  # inches, points
LEFT, BETWEEN, BELOW = 0.52, 0.42, 0.3  # inches
POINT_PAPERS, FEWEST_POINTS = 50, 4  # a share of fewer papers says little


class Panel(NamedTuple):
    """A set's `papers` by year, among the `totals`. Its change has no spans if there is none."""

    colour: str
    name: str
    papers: np.ndarray
    totals: np.ndarray
    change: Change


def draw_trends(panels: Sequence[Panel], years: Years) -> Figure:
    """Draw a panel for each theme. The layout is fixed, since fitting a dozen axes takes longer than drawing them."""
    width = figure_width(WIDTH)
    columns = min(len(panels), 3 if width > 5 else 2)
    rows, across = -(-len(panels) // columns), (width - LEFT - 0.15 - BETWEEN * (columns - 1)) / columns
    titles = [wrapped(panel.name, across + 0.1, TITLE_SIZE, 5) for panel in panels]
    above = 0.1 + 1.25 * TITLE_SIZE / 72 * max(title.count("\n") + 1 for title in titles)
    tall = PANEL_HEIGHT if width > 5 else 0.65 * PANEL_HEIGHT
    height = rows * (above + tall + BELOW)
    figure = Figure(figsize=(width, height))
    margins = {"left": LEFT / width, "right": 1 - 0.15 / width, "top": 1 - above / height, "bottom": BELOW / height}
    grid = figure.add_gridspec(rows, columns, wspace=BETWEEN / across, hspace=(above + BELOW) / tall, **margins)
    for place, panel in enumerate(panels):
        point = _points(years, panel.totals)
        papers = np.bincount(point, panel.totals)
        shown = papers > 0
        x = np.bincount(point, panel.totals * years.all)[shown] / papers[shown]
        done = (np.bincount(point, ~years.is_complete) == 0)[shown]
        if np.any(~done) and papers[-1] < papers[:-1].min() / 2:
            shown[-1], x, done = False, x[:-1], done[:-1]
        axes, colour = style_axes(figure.add_subplot(grid[place])), panel.colour if panel.change.spans else GREY
        share = 100 * np.bincount(point, panel.papers)[shown] / papers[shown]
        axes.plot(x[done], share[done], "o-", color=colour, markersize=2.5, linewidth=1.2, clip_on=False)
        axes.plot(x[~done], share[~done], "o", color=colour, markersize=3.5, markerfacecolor="white", clip_on=False)
        for (first, last), level in zip(panel.change.spans, panel.change.shares, strict=True):
            axes.plot([first - 0.45, last + 0.45], [100 * level] * 2, color="black", linewidth=0.9)
        axes.set_title(titles[place], loc="left", y=1, pad=4, **verbatim(size=TITLE_SIZE, weight="normal"))
        axes.set(xlim=(x[0] - 0.5, years.all[-1] + 0.5), ylim=(0, 1.1 * max(share.max(), 1)))
        year_axis(axes, 4)
        if across < 1.5:  # round years would leave a single tick
            axes.set_xticks([np.ceil(x[0]), years.all[-1]])
        axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter("{x:g}%")
        axes.tick_params(labelsize=7, length=2, pad=2)
    figure.supylabel("Share of the papers", x=0.005, size=8)
    return figure


def _points(years: Years, totals: np.ndarray) -> np.ndarray:
    """Return each year's point in a panel. Years of few papers share one, and so do the unfinished years."""
    complete = totals[years.is_complete]
    enough, point = min(POINT_PAPERS, complete.sum() / (FEWEST_POINTS + 1)), np.zeros(len(complete), int)
    start = 0
    for stop in range(1, len(complete)):
        if complete[start:stop].sum() >= enough and complete[stop:].sum() >= enough / 2:
            point[stop:] += 1
            start = stop
    return np.pad(point, (0, len(totals) - len(point)), constant_values=point[-1] + 1)
