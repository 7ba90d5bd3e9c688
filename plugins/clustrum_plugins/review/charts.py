"""The plain charts of a corpus's description."""

from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from clustrum.helpers import cluster_colour, new_figure, shorten, verbatim
from clustrum_plugins.review.years import Years

WIDTH = 7.0  # inches: two columns of a journal
BLUE, PALE, GREY = cluster_colour(0), cluster_colour(15), "0.6"


def output_by_year(years: Years) -> Figure:
    """Draw a bar for each year, hatched if it is unfinished."""
    figure, axes = new_figure(width=WIDTH, height=3.2)
    done, late = years.is_complete & (years.papers > 0), ~years.is_complete
    drawn = [axes.bar(years.all[done], years.papers[done], color=BLUE)]
    if late.any():
        hatched = axes.bar(years.all[late], years.papers[late], color="white", edgecolor=BLUE, hatch="////", lw=0.6)
        axes.legend([hatched], ["Unfinished year"], frameon=False, fontsize=8, loc="upper left")
        drawn.append(hatched)
    for bars in drawn if len(years.all) <= 25 else ():
        axes.bar_label(bars, fmt="{:,.0f}", size=7, padding=1.5)
    year_axis(axes)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.set_ylabel("Papers", size=9)
    axes.margins(x=0.01, y=0.12)
    return figure


def coverage_by_year(years: Years, counts: Mapping[str, np.ndarray]) -> Figure:
    """Draw a row for each field, whose cells are darker the more of a year's papers have it."""
    figure, axes = new_figure(width=WIDTH, height=0.7 + 0.21 * len(counts))
    shares = 100 * np.array(list(counts.values())) / np.where(years.papers > 0, years.papers, np.nan)
    colours = LinearSegmentedColormap.from_list("coverage", ["0.88", BLUE])  # a year with no papers stays white
    ends = (years.all[0] - 0.5, years.all[-1] + 0.5, len(counts) - 0.5, -0.5)
    cells = axes.imshow(shares, colours, aspect="auto", interpolation="none", vmin=0, vmax=100, extent=ends)
    axes.hlines(np.arange(len(counts) - 1) + 0.5, *ends[:2], color="white", linewidth=2)
    name_rows(axes, [field.replace("_", " ") for field in counts], 20)
    year_axis(axes)
    bar = figure.colorbar(cells, format="{x:g}%", ticks=[0, 50, 100], aspect=12, pad=0.02)
    bar.set_label("Papers with it", size=8)
    bar.ax.tick_params(labelsize=7)
    return figure


def year_axis(axes: Axes, ticks: int = 10) -> None:
    """Mark whole years along the bottom."""
    axes.xaxis.set_major_locator(MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.xaxis.set_major_formatter("{x:.0f}")


def name_rows(axes: Axes, names: Iterable[str], length: int) -> None:
    """Put names down the left side, the first at the top."""
    shown = [shorten(name, length) for name in names]
    axes.set_yticks(range(len(shown)), shown, **verbatim(size=8, color="black"))
    axes.tick_params(axis="y", length=0)
    axes.set_ylim(len(shown) - 0.4, -0.6)


def leaders(table: pl.DataFrame, parts: Mapping[str, str]) -> Figure:
    """Draw a bar for each row's papers. `parts` names the columns that are stacked in it."""
    figure, axes = new_figure(width=WIDTH, height=0.8 + 0.21 * len(table))
    reached = np.zeros(len(table))
    for (column, label), colour in zip(parts.items(), (BLUE, PALE), strict=False):
        bars = axes.barh(range(len(table)), table[column], 0.72, reached, color=colour, label=label)
        reached = reached + table[column].to_numpy()
    axes.bar_label(bars, [f"{count:,.0f}" for count in reached], size=7.5, padding=2)
    if len(parts) > 1:
        axes.legend(frameon=False, fontsize=8, loc="lower right")
    name_rows(axes, table["name"], 58)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.set_xlim(0, 1.08 * reached.max())
    axes.set_xlabel("Papers", size=9)
    return figure
