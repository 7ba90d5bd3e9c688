"""The historiograph: the papers most cited within a corpus, by year, with the main path drawn through them."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from clustrum import Findings
from clustrum.helpers import figure_width, verbatim, wrapped
from clustrum_plugins.review.charts import BLUE, WIDTH

MOST_CITED, LEAST_CITED = 20, 2
MARGIN, SLOT, ROW, TALLEST = 0.42, 0.85, 0.24, 8.2  # inches
SIZE = 6.5
CAPTION = (
    "The papers most cited within the corpus, and the main path (blue), by year. A line leads from a paper to one that "
    "cites it. Citations that follow from a chain of others are not drawn, except on the main path."
)


def historiograph(papers: pl.DataFrame, arcs: Sequence[tuple[int, int]], chain: Sequence[int]) -> Findings:
    """`papers` are in the order of age, with their `local_citations`. `arcs` and `chain` have their rows."""
    if "year" not in papers.columns:
        return Findings()
    width = figure_width(WIDTH)
    slots = int((width - MARGIN) / SLOT)
    table = papers.with_row_index("row").with_columns(on_main_path=pl.col("row").is_in(chain)).drop_nulls("year")
    cited = pl.col("local_citations")
    table = table.filter(
        pl.col("on_main_path") | (cited.rank("ordinal", descending=True) <= MOST_CITED) & (cited >= LEAST_CITED)
    )
    table = table.sort("year", "on_main_path", "local_citations", descending=[False, True, True], maintain_order=True)
    if table.is_empty():
        return Findings()
    # Each step of the path has a line to itself, and the other papers of the year fill the free places.
    steps = {row: step for step, row in enumerate(chain)}
    lines: list[tuple[int, list[int]]] = []
    for year, rows in table.group_by("year", maintain_order=True).agg("row").rows():
        path, others = sorted(steps.keys() & rows, key=steps.__getitem__), [row for row in rows if row not in steps]
        count = max(len(path), -(-len(others) // (slots - 1)))
        lines += [(year, [path[line] if line < len(path) else -1, *others[line::count]]) for line in range(count)]
    sides = sorted(range(slots), key=lambda slot: abs(slot - (slots - 1) // 2))
    step = min(ROW, TALLEST / len(lines))
    across = (width - MARGIN) / slots
    places = {}
    for number, (_, rows) in enumerate(lines):
        free = sides[1:][number % 2 :] + sides[1:][: number % 2]  # by turns, so that lines do not run through papers
        for row, slot in zip(rows, [sides[0], *np.roll(free, -2 * (number % 3))], strict=False):
            places[row] = (MARGIN + (slot + 0.5) * across, (number + 0.5) * step)
    places.pop(-1, None)

    figure = Figure(figsize=(width, step * len(lines) + 0.1))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(step * len(lines) + 0.05, -0.05))
    axes.set_axis_off()
    for number, (year, _) in enumerate(lines):
        if not number or year != lines[number - 1][0]:
            axes.text(0.04, (number + 0.5) * step, str(year), va="center", size=SIZE, color="0.35")
    shown = [(start, end) for start, end in arcs if start in places and end in places]
    for drawn, colour, thickness in ((_direct(shown), "0.72", 0.5), (pairwise(chain), BLUE, 2)):
        segments = [(places[start], places[end]) for start, end in drawn if start in places and end in places]
        axes.add_collection(LineCollection(segments, colors=colour, linewidths=thickness))
    for paper in table.iter_rows(named=True):
        fill, edge = ("#dce9f9", BLUE) if paper["on_main_path"] else ("white", "0.5")
        box = {"boxstyle": "round,pad=0.15", "facecolor": fill, "edgecolor": edge, "linewidth": 0.5}
        name = wrapped(_author(paper), across - 0.08, SIZE, 1)
        axes.text(
            *places[paper["row"]],
            name,
            **verbatim(ha="center", va="center", size=SIZE, bbox=box),
            gid=f"paper {paper['id']}",
        )
    return Findings(
        tables={"historiograph_papers": table.select(pl.exclude("row", "id", "doi"), pl.col("^(doi|id)$"))},
        figures={"historiograph": figure},
        captions={"historiograph": CAPTION, "historiograph_papers": "The papers of the historiograph."},
    )


def _author(paper: dict) -> str:
    authors = paper.get("authors")
    return str(authors[0] if isinstance(authors, list) and authors else authors or paper["id"]).split(",")[0]


def _direct(arcs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the arcs of an acyclic network that no longer chain implies."""
    nodes, ends = np.unique(np.array(arcs, int).reshape(-1, 2), return_inverse=True)
    linked = np.zeros((len(nodes), len(nodes)), bool)
    linked[*ends.reshape(-1, 2).T] = True
    reached = linked.copy()
    for node in range(len(nodes)):
        reached |= reached[:, [node]] & reached[node]
    return [(nodes[start], nodes[end]) for start, end in np.argwhere(linked & ~(linked @ reached))]
