"""The flow of records from the databases to the analysis, and the clean corpus."""

import polars as pl
from matplotlib.figure import Figure

from clustrum import Findings, Note
from clustrum.helpers import counted, figure_width, listing, shorten, verbatim, wrapped
from clustrum_plugins.corpus import Corpus, flat_corpus
from clustrum_plugins.review.charts import WIDTH, type_size

PADDING, GAP, STAGE = 0.07, 0.25, 0.22  # inches: inside a box, between two, and the width of a stage's name
Steps = list[tuple[str, int]]


def account_for(corpus: Corpus) -> Findings:
    """Return the flow as a figure and a sentence, with the tables of the documents kept and left out."""
    all_kept = [("Read from the data", len(corpus), "read"), ("Documents analysed", len(corpus), "total")]
    flow = corpus.dataset.tables.get("flow", pl.DataFrame(all_kept, ["step", "records", "kind"], orient="row"))
    steps = corpus.facts.get("flow", [("the data", len(corpus), "read")])
    read, removed, filtered, excluded = (
        [(step, count) for step, count, own in steps if own == kind]
        for kind in ("read", "removed", "filtered", "excluded")
    )
    tables = {"flow": flow, "corpus": flat_corpus(corpus.documents)}
    captions = {
        "flow": "The flow of records from the databases to the analysis, after the PRISMA 2020 diagram.",
        "corpus": "The documents analysed, after merging and screening. Clustrum reads this table back. It holds "
        "abstracts, addresses and your own columns, so it stays in your folder.",
    }
    for name in ("excluded", "duplicates", "overlap"):
        if name in corpus.dataset.tables:
            tables[name], captions[name] = corpus.dataset.tables[name], corpus.dataset.captions.get(name, "")
    missing = corpus.dataset.counts.get("not_downloaded", 0)
    sentence = _sentence(read, missing, _total(removed) - missing, _total(filtered + excluded), len(corpus))
    return Findings(
        tables=tables,
        figures={"flow": _draw(read, removed, filtered, excluded, len(corpus))},
        captions=captions,
        notes=[Note(sentence + _overlap(tables), "flow")],
    )


def _total(steps: Steps) -> int:
    return sum(count for _, count in steps)


def _sentence(read: Steps, missing: int, removed: int, excluded: int, kept: int) -> str:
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


def _lines(heading: str, steps: Steps) -> list[tuple[str, int]]:
    """Return a heading with its total, and its steps. Each line has its depth of indentation."""
    named = [(f"{shorten(name, 400)} (n\u00a0=\u00a0{count:,})", 1) for name, count in steps]
    return [(f"{heading} (n\u00a0=\u00a0{_total(steps):,})", 0), *named]


def _capitalised(steps: Steps) -> Steps:
    return [(name[:1].upper() + name[1:], count) for name, count in steps]


def _draw(read: Steps, removed: Steps, filtered: Steps, excluded: Steps, kept: int) -> Figure:
    automatic = _lines("Marked as ineligible by automation tools", _capitalised(filtered))
    before = _lines("Records removed before screening", removed + filtered)[: len(removed) + 1]
    stages = {
        "Identification": [
            _lines("Records identified", read),  # a file's name keeps its case
            before + [(text, depth + 1) for text, depth in automatic],
        ],
        "Screening": [
            _lines("Records screened", [("", kept + _total(excluded))])[:1],
            _lines("Records excluded by the authors", _capitalised(excluded)),
        ],
        "Included": [_lines("Documents analysed", [("", kept)])[:1]],
    }
    width, size = figure_width(WIDTH), type_size()
    line, indent = 1.35 * size / 72, size / 72
    room = width - STAGE - 0.12 - GAP
    lefts, widths = (STAGE + 0.08, STAGE + 0.08 + 0.38 * room + GAP), (0.38 * room, 0.62 * room)

    def broken(box: list[tuple[str, int]], across: float) -> list[tuple[str, int]]:
        # Headings are bold, and so wider.
        return [
            (part, depth)
            for text, depth in box
            for part in wrapped(text, across - 2 * PADDING - depth * indent, size * (1 if depth else 1.15), 20).split(
                "\n"
            )
        ]

    stages = {stage: list(map(broken, boxes, widths)) for stage, boxes in stages.items()}
    heights = [
        max(line * max(map(len, boxes)) + 2 * PADDING, size / 115 * len(stage)) for stage, boxes in stages.items()
    ]
    whole = sum(heights) + 2 * GAP
    figure = Figure(figsize=(width, whole + 0.1))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(whole + 0.05, -0.05))
    axes.set_axis_off()

    def rectangle(left: float, width: float, top: float, height: float, fill: str, edge: str) -> None:
        axes.fill_between([left, left + width], top, top + height, facecolor=fill, edgecolor=edge, linewidth=0.8)

    def arrow(start: tuple[float, float], end: tuple[float, float]) -> None:
        axes.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": "black", "shrinkA": 0, "shrinkB": 0})

    top = 0.0
    for (stage, boxes), height in zip(stages.items(), heights, strict=True):
        middle = top + height / 2
        rectangle(0.02, STAGE, top, height, "#dce9f9", "none")
        axes.text(0.02 + STAGE / 2, middle, stage, rotation=90, ha="center", va="center", size=size)
        for left, across, lines in zip(lefts, widths, boxes, strict=False):
            rectangle(left, across, top, height, "white", "black")
            for place, (text, depth) in enumerate(lines):
                y, weight = middle + line * (place - (len(lines) - 1) / 2), "normal" if depth else "bold"
                axes.text(left + PADDING + depth * indent, y, text, **verbatim(va="center", size=size, weight=weight))
        if len(boxes) > 1:
            arrow((lefts[0] + widths[0], middle), (lefts[1], middle))
            arrow((lefts[0] + widths[0] / 2, top + height), (lefts[0] + widths[0] / 2, top + height + GAP))
        top += height + GAP
    return figure
