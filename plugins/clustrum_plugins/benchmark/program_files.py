"""The files that an outside program is given, and the clusters that it answers with."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from clustrum import Clustering, Graph, UserError
from clustrum_plugins.benchmark.libraries import from_communities

INPUTS = ("edges", "arcs", "points", "distances", "features")


def write(kind: str, graph: Graph, folder: Path) -> Path:
    """Write one view of the graph, with tabs between the numbers."""
    import polars as pl

    rows: Any
    if kind == "edges":
        rows = list(graph.edges())
    elif kind == "arcs":  # an undirected edge leads both ways
        arcs = (graph.weights if graph.arcs is None else graph.arcs).tocoo()
        rows = [arcs.row, arcs.col, arcs.data]
    elif kind == "distances":
        rows = graph.distances.dense()
    elif kind == "points":
        rows = graph.coordinates
    else:
        rows = graph.features
    if rows is None:
        raise UserError(f"These data have no {kind} for clusterer.command.")
    table = pl.DataFrame(rows, orient="col" if isinstance(rows, list) else "row")
    table.write_csv(file := folder / f"{kind}.txt", include_header=False, separator="\t")
    return file


def read(text: str, form: str, graph: Graph, program: str) -> Clustering:
    """Read a cluster, a node and its label, or one label on each line."""
    lines = [re.split(r"[\s,;]+", line.strip()) for line in text.splitlines() if line.strip()[:1] not in ("", "#")]
    lines, n = [[_whole(word) for word in line] for line in lines], len(graph)
    form = _form_of(lines, n) if form == "auto" else form
    if form == "labels" and len(labels := [word for line in lines for word in line]) == n:
        return _labelled(np.array(labels))
    nodes = [line[:1] for line in lines] if form == "pairs" else lines
    is_sound = all(word.isdecimal() and int(word) < n for line in nodes for word in line)
    if form == "labels" or not lines or not is_sound or (form == "pairs" and min(map(len, lines)) < 2):
        start = " / ".join(" ".join(line[:8]) for line in lines[:3])[:200]
        raise UserError(
            f"The result of {program} is no list of {form} for the nodes 0 to {n - 1:,}. It starts: {start}"
        )
    if form == "groups":
        return from_communities([sorted(set(map(int, line))) for line in lines], graph)
    members: dict[str, set[int]] = {}
    for node, label, *_ in lines:
        members.setdefault(label, set()).add(int(node))
    return from_communities([sorted(each) for label, each in members.items() if label != "-1"], graph)


def _form_of(lines: list[list[str]], n: int) -> str:
    """Groups name each node once, unless they overlap, whereas labels repeat."""
    words, widths = [word for line in lines for word in line], set(map(len, lines))
    if len(set(words)) == len(words) and all(word.isdecimal() for word in words):
        return "groups"
    if len(words) == n and (widths == {1} or len(lines) == 1):
        return "labels"
    is_table = 2 * len(lines) > n if widths == {2} else widths == {3} and len(lines) == n  # the third is a strength
    return "pairs" if is_table else "groups"


def _whole(word: str) -> str:
    """NumPy and R may write whole numbers as -1.0e+00."""
    with suppress(ValueError):
        return word if word.isdecimal() or not float(word).is_integer() else str(int(float(word)))
    return word


def _labelled(labels: np.ndarray) -> Clustering:
    return Clustering(np.where(labels == "-1", -1, np.unique(labels, return_inverse=True)[1]))
