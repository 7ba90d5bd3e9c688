"""The comparison's figures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from clustrum import Findings
from clustrum.helpers import Floats, figure_width, legend_for, method_colours, new_figure, verbatim, wrapped
from clustrum_plugins.judging.criteria import clusters_in
from clustrum_plugins.judging.entries import grouped, without
from clustrum_plugins.judging.leaderboard import chosen_run
from clustrum_plugins.judging.ranking import Ranking

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_LINES = 40
# What is swept to get more or fewer clusters of one method.
_ALONG_A_LINE = ("clusterer", "match_k", "seed")


def by_granularity(ranking: Ranking) -> Findings:
    """Draw the score against the number of clusters, for the largest group that it can rank."""
    group = max(ranking.groups, key=lambda group: len(group.ranked), default=None)
    counts = {entry: clusters_in(chosen_run(entry, ranking.criterion)) for entry in group.ranked} if group else {}
    steered = [entry.params["match_k"] for entry in counts if entry.params["match_k"]]
    is_matched = len(set(steered)) == 1 and 2 * len(steered) > len(counts)
    if group is None or is_matched or len(set(counts.values())) < 2:
        return Findings()
    figure, axes = _against_clusters(group.criterion.words, list(counts.values()))
    colours = method_colours(entry.params["clusterer"] for entry in ranking.in_order)
    for number, entries in enumerate(grouped(group.ranked, lambda entry: entry.params["clusterer"])):
        colour = colours[entries[0].params["clusterer"]]
        for line in grouped(entries, lambda entry: without(entry.params, *_ALONG_A_LINE))[:MOST_LINES]:
            if len(line) > 1:
                axes.plot(*zip(*sorted((counts[e], group.score(e)) for e in line), strict=True), color=colour, lw=1)
        axes.scatter(
            [counts[entry] for entry in entries],
            [group.score(entry) for entry in entries],
            s=48,
            facecolors=["white" if group.criterion.objections(entry) else colour for entry in entries],
            edgecolors=colour,
            linewidths=1.5,
            zorder=3 - number / 100,
            label=entries[0].params["clusterer"],
        )
    legend_for(figure, *axes.get_legend_handles_labels())
    caption = "A point for each row of the leaderboard" + (f" with {group.name}." if group.name else ".")
    caption += " A line joins a method's results on one graph." if axes.lines else ""
    caption += " Hollow points are flagged." if any(map(group.criterion.objections, group.ranked)) else ""
    return Findings(figures={"granularity": figure}, captions={"granularity": caption})


def search_figure(words: str, score: str, trials: Sequence[dict[str, Any]]) -> Figure:
    """Draw each method's score at the numbers of clusters that it tried, and mark the one chosen."""
    figure, axes = _against_clusters(words, [trial["clusters"] for trial in trials])
    colours = method_colours(trial["method"] for trial in trials)
    for own in grouped(trials, lambda trial: trial["method"]):
        own.sort(key=lambda trial: trial["clusters"])
        axes.plot(
            [trial["clusters"] for trial in own],
            [trial[score] for trial in own],
            "o-",
            markevery=[trial["chosen"] for trial in own],
            color=colours[own[0]["method"]],
            label=own[0]["method"],
        )
    legend_for(figure, *axes.get_legend_handles_labels())
    return figure


def _against_clusters(words: str, counts: Sequence[int]) -> tuple[Figure, Axes]:
    from matplotlib.ticker import LogLocator, MaxNLocator

    figure, axes = new_figure(width=6.5, height=1 + 0.5 * figure_width(6.5))
    if max(counts) > 8 * min(counts):
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if max(counts) < 500 * min(counts) else (1,)))
        axes.minorticks_off()
    else:
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set(xlabel="clusters", ylabel=wrapped(words, figure.get_figheight() - 0.7, 10))
    axes.grid(axis="y", alpha=0.3)
    return figure, axes


def agreement_figure(names: Sequence[str], matrix: Floats) -> Figure:
    """Draw the lower triangle of a matrix of agreements."""
    # Names may differ only at their ends, so they are written whole, once each, and the columns go by their numbers.
    width = figure_width(7.5)
    size = 9 if width > 5 else 6.5
    labels = [f"{wrapped(name, 0.3 * width, size)} ({number})" for number, name in enumerate(names, 1)]
    lines = max(label.count("\n") + 1 for label in labels)
    figure, axes = new_figure(width=7.5, height=max(0.6 * width, 1 + size / 53 * lines * len(names)))
    shown = matrix[:, :-1]
    cells = axes.pcolormesh(np.ma.masked_invalid(shown), cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=1)
    digits = min(8, 0.6 * width / len(names) * 72 / 1.9)  # the size at which ".00" fills a cell
    for row, column in np.argwhere(np.isfinite(shown) & (digits >= 6)):
        value = shown[row, column]
        colour = "white" if value > 0.6 else "black"
        text = f"{value:z.2f}" if width > 5 else f"{value:z.2f}".replace("0.", ".")
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=digits, c=colour, in_layout=False)
    if digits < 6:
        figure.colorbar(cells, location="bottom", aspect=30).ax.tick_params(labelsize=size)
    places = np.arange(len(names)) + 0.5
    axes.set_xticks(places[:-1], [f"({number})" for number in range(1, len(names))], size=size)
    axes.set_yticks(places, labels, **verbatim(size=size))
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure
