"""The flow of records from the databases to the analysis, and the clean corpus."""

import textwrap

import polars as pl
from matplotlib.figure import Figure

from clustrum import Findings, Note
from clustrum.helpers import counted, listing, shorten, verbatim
from clustrum_plugins.corpus import Corpus, flat_corpus
from clustrum_plugins.review.charts import WIDTH

LINE, PADDING, GAP, LETTERS = 0.17, 0.11, 0.3, 42  # inches, and the length of a line
MAIN, SIDE, BOX = 0.5, 4.0, 2.95  # inches: the left edges of the two columns, and their width


def account_for(corpus: Corpus) -> Findings:
    """Return the flow as a figure and a sentence, with the tables of the documents kept and left out."""
    all_kept = [("Read from the data", len(corpus), "read"), ("Documents analysed", len(corpus), "total")]
    flow = corpus.dataset.tables.get("flow", pl.DataFrame(all_kept, ["step", "records", "kind"], orient="row"))
    steps = corpus.facts.get("flow", [("the data", len(corpus), "read")])
    read, removed, excluded = (
        [(step, count) for step, count, own in steps if own == kind] for kind in ("read", "removed", "excluded")
    )
    tables = {"flow": flow, "corpus": flat_corpus(corpus.documents)}
    captions = {
        "flow": "The flow of records from the databases to the analysis, after the PRISMA diagram.",
        "corpus": "The documents analysed, after merging and screening. Clustrum reads this table back. It holds "
        "abstracts, addresses and your own columns, so it stays in your folder.",
    }
    for name in ("excluded", "overlap"):
        if name in corpus.dataset.tables:
            tables[name], captions[name] = corpus.dataset.tables[name], corpus.dataset.captions.get(name, "")
    missing = corpus.dataset.counts.get("not_downloaded", 0)
    sentence = _sentence(read, missing, _total(removed) - missing, _total(excluded), len(corpus))
    return Findings(
        tables=tables,
        figures={"flow": _draw(read, removed, excluded, len(corpus))},
        captions=captions,
        notes=[Note(sentence + _overlap(tables), "flow")],
    )


def _total(steps: list[tuple[str, int]]) -> int:
    return sum(count for _, count in steps)


def _sentence(read: list[tuple[str, int]], missing: int, removed: int, excluded: int, kept: int) -> str:
    sources = [f"{name} ({count:,})" for name, count in read] if len(read) > 1 else [read[0][0]]
    start = f"{counted(_total(read), 'records')} from {listing(sources, None)}"
    steps = []
    if missing:
        steps.append(f"losing {missing:,} that were not downloaded")
    if removed:
        steps.append(f"removing {counted(removed, 'duplicates')}")
    if excluded:
        steps.append(f"excluding {excluded:,}")
    if not steps:
        return f"All {start} were analysed: none was a duplicate, and none was excluded."
    return f"Of {start}, {kept:,} remained for analysis after {listing(steps, None)}."


def _overlap(tables: dict[str, pl.DataFrame]) -> str:
    if "overlap" not in tables:
        return ""
    rows = tables["overlap"].rows()
    alone = [f"{count:,} only in {name}" for name, count in rows if "; " not in name]
    shared = sum(count for name, count in rows if "; " in name)
    several = "both" if len({each for name, _ in rows for each in name.split("; ")}) == 2 else "several"
    parts = listing([*alone, f"{shared:,} in {several}"], None)
    return f" Before screening there were {counted(_total(rows), 'distinct documents')}: {parts}."


def _box(heading: str, count: int, parts: list[tuple[str, int]]) -> list[str]:
    lines = [f"{heading} (n = {count:,})"]
    for name, number in parts:
        text = f"{shorten(name[:1].upper() + name[1:], 3 * LETTERS)} (n\u00a0=\u00a0{number:,})"
        lines += textwrap.wrap(text, LETTERS, subsequent_indent="   ")
    return lines


def _draw(
    read: list[tuple[str, int]], removed: list[tuple[str, int]], excluded: list[tuple[str, int]], kept: int
) -> Figure:
    stages = {
        "Identification": [
            _box("Records identified", _total(read), read),
            _box("Removed before screening", _total(removed), removed),
        ],
        "Screening": [
            _box("Records screened", kept + _total(excluded), []),
            _box("Records excluded", _total(excluded), excluded),
        ],
        "Included": [_box("Documents analysed", kept, [])],
    }
    heights = [max(LINE * max(map(len, boxes)) + 2 * PADDING, 0.9) for boxes in stages.values()]
    whole = sum(heights) + 2 * GAP
    figure = Figure(figsize=(WIDTH, whole + 0.1))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(whole + 0.05, -0.05))
    axes.set_axis_off()

    def rectangle(left: float, width: float, top: float, height: float, fill: str, edge: str) -> None:
        axes.fill_between([left, left + width], top, top + height, facecolor=fill, edgecolor=edge, linewidth=0.8)

    def arrow(start: tuple[float, float], end: tuple[float, float]) -> None:
        axes.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": "black", "shrinkA": 0, "shrinkB": 0})

    top = 0.0
    for (stage, boxes), height in zip(stages.items(), heights, strict=True):
        middle = top + height / 2
        rectangle(0.05, 0.3, top, height, "#dce9f9", "none")
        axes.text(0.2, middle, stage, rotation=90, ha="center", va="center", size=8.5)
        for left, lines in zip((MAIN, SIDE), boxes, strict=False):
            rectangle(left, BOX, top, height, "white", "black")
            for place, line in enumerate(lines):
                y, weight = middle + LINE * (place - (len(lines) - 1) / 2), "normal" if place else "bold"
                axes.text(left + PADDING, y, line, **verbatim(va="center", size=8.5, weight=weight))
        if len(boxes) > 1:
            arrow((MAIN + BOX, middle), (SIDE, middle))
            arrow((MAIN + BOX / 2, top + height), (MAIN + BOX / 2, top + height + GAP))
        top += height + GAP
    return figure
