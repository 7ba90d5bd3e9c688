"""The plain charts of a corpus's description."""

from collections.abc import Iterable, Mapping
from typing import Literal

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator

from clustrum.helpers import cluster_colour, counted, figure_width, legend_for, new_figure, verbatim, wrapped
from clustrum_plugins.review.years import Years

WIDTH = 7.0  # inches: two columns of a journal
BLUE, PALE, GREY = cluster_colour(0), cluster_colour(15), "0.6"


def type_size() -> float:
    """Return the size of names in a figure, which is smaller at one column."""
    return 8 if figure_width(WIDTH) > 5 else 6.5


def chart(height: float) -> tuple[Figure, Axes]:
    """Return a figure and its axes, with type to suit its width."""
    figure, axes = new_figure(width=WIDTH, height=height)
    axes.tick_params(labelsize=type_size())
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set_fontsize(type_size() + 1)
    return figure, axes


def plain_chart(across: str, up: str, log: str = "") -> tuple[Figure, Axes]:
    """Return a chart of counts with its axes named. `log` has "x" or "y" for those that are logarithmic."""
    figure, axes = chart(1.2 + 0.24 * figure_width(WIDTH))
    axes.set(xlabel=across, ylabel=up, **{f"{name}scale": "log" for name in log})
    for name, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
        ticks = (
            LogLocator(subs=(1, 3), numticks=12) if name in log else MaxNLocator(5, integer=True, steps=[1, 2, 5, 10])
        )
        axis.set_major_locator(ticks)
        axis.set_major_formatter("{x:,g}")
    axes.minorticks_off()
    return figure, axes


def chart_of_rows(names: Iterable[str], share: float = 0.45) -> tuple[Figure, Axes]:
    """Return a chart with names down its left side, the first at the top. They take at most a `share` of its width."""
    shown = [wrapped(name, share * figure_width(WIDTH), type_size(), 4) for name in names]
    lines = [name.count("\n") + 1 for name in shown]
    row = max([1.3, *(np.add(lines[1:], lines[:-1]) / 2)]) * 1.35 * type_size() / 72
    figure, axes = chart(0.65 + row * (len(shown) + 0.2))
    axes.set_yticks(range(len(shown)), shown, **verbatim(size=type_size(), color="black"))
    axes.tick_params(axis="y", length=0)
    axes.set_ylim(len(shown) - 0.4, -0.6)
    return figure, axes


def output_by_year(years: Years) -> Figure:
    """Draw a bar for each year, hatched if it is unfinished."""
    figure, axes = plain_chart("", "Papers")
    done, late = years.is_complete & (years.papers > 0), ~years.is_complete
    drawn = [axes.bar(years.all[done], years.papers[done], color=BLUE)]
    if late.any():
        hatched = axes.bar(years.all[late], years.papers[late], color="white", edgecolor=BLUE, hatch="////", lw=0.6)
        axes.legend([hatched], ["Unfinished year"], frameon=False, fontsize=type_size(), loc="upper left")
        drawn.append(hatched)
    for bars in drawn if len(years.all) <= 3.6 * figure.get_figwidth() - 3 else ():
        axes.bar_label(bars, fmt="{:,.0f}", size=7, padding=1.5)
    year_axis(axes)
    axes.margins(x=0.01, y=0.12)
    return figure


def coverage_by_year(years: Years, counts: Mapping[str, np.ndarray]) -> Figure:
    """Draw a row for each field, whose cells are darker the more of a year's papers have it."""
    figure, axes = chart_of_rows(field.replace("_", " ") for field in counts)
    shares = 100 * np.array(list(counts.values())) / np.where(years.papers > 0, years.papers, np.nan)
    colours = LinearSegmentedColormap.from_list("coverage", ["0.88", BLUE])  # a year with no papers stays white
    ends = (years.all[0] - 0.5, years.all[-1] + 0.5, len(counts) - 0.5, -0.5)
    cells = axes.imshow(shares, colours, aspect="auto", interpolation="none", vmin=0, vmax=100, extent=ends)
    axes.hlines(np.arange(len(counts) - 1) + 0.5, *ends[:2], color="white", linewidth=2)
    year_axis(axes)
    bar = figure.colorbar(cells, format="{x:g}%", ticks=[0, 50, 100], aspect=12, pad=0.02)
    bar.set_label("Papers with it", size=type_size())
    bar.ax.tick_params(labelsize=7)
    return figure


def year_axis(axes: Axes, ticks: int | Literal["auto"] = "auto") -> None:
    """Mark whole years along the bottom."""
    axes.xaxis.set_major_locator(MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.xaxis.set_major_formatter("{x:.0f}")


def leaders(table: pl.DataFrame, parts: Mapping[str, str]) -> Figure:
    """Draw a bar for each row's papers. `parts` names the columns that are stacked in it."""
    figure, axes = chart_of_rows(table["name"])
    reached = np.zeros(len(table))
    for (column, label), colour in zip(parts.items(), (BLUE, PALE), strict=False):
        bars = axes.barh(range(len(table)), table[column], 0.72, reached, color=colour, label=label)
        reached = reached + table[column].to_numpy()
    axes.bar_label(bars, [f"{count:,.0f}" for count in reached], size=type_size(), padding=2)
    if len(parts) > 1:
        legend_for(figure, *axes.get_legend_handles_labels(), type_size())
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    axes.set(xlim=(0, 1.12 * reached.max()), xlabel="Papers")
    return figure


def by_year(names: pl.Series, years: np.ndarray, papers: np.ndarray) -> Figure:
    """Draw a row of circles for each name, whose areas are its `papers` in each of the years, and its total."""
    figure, axes = chart_of_rows(names, 0.38)
    row, column = np.nonzero(papers)
    largest = (1.6 * type_size()) ** 2 / papers.max()
    first, last = (years[(papers > 0)[:, ::step].argmax(axis=1) * step - (step < 0)] for step in (1, -1))
    axes.hlines(range(len(names)), first, last, color="0.85", linewidth=0.7)
    axes.scatter(years[column], row, largest * papers[row, column], BLUE, alpha=0.65, linewidths=0, zorder=2)
    totals = axes.secondary_yaxis("right")
    totals.set_yticks(range(len(names)), [f"{count:,}" for count in papers.sum(axis=1)], size=type_size())
    totals.tick_params(length=0)
    totals.spines[:].set_visible(False)
    axes.margins(x=0.04)
    year_axis(axes)
    shown = sorted({1, int(papers.max() + 3) // 4, int(papers.max())})
    circles = [
        Line2D([], [], ls="", marker="o", ms=(largest * each) ** 0.5, c=BLUE, alpha=0.65, mew=0) for each in shown
    ]
    legend_for(figure, circles, [counted(each, "papers") for each in shown], type_size())
    return figure
