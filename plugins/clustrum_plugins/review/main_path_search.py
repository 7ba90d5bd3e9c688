"""Search path counts, and the chain of citations with the largest sum of them."""

from collections import defaultdict
from collections.abc import Sequence
from graphlib import TopologicalSorter
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from clustrum import Findings, Note, Result, Undefined, UserError, name_clusters
from clustrum.helpers import without_markup
from clustrum_plugins.corpus import Corpus, cut_references
from clustrum_plugins.numerics import places_of
from clustrum_plugins.review.formatting import quoted
from clustrum_plugins.review.historiograph import historiograph

SHORTEST = 3
CAPTION = (
    "The chain of citations that carries most paths through the corpus; each paper cites the one above it. Paths is "
    "the share of all paths, from the earliest papers to the latest, that take this step."
)
Arc = tuple[int, int]  # from the cited paper to the citing one, as knowledge flows


def find_main_path(result: Result) -> Findings:
    """Return the table `main_path`, oldest first, and the historiograph."""
    documents = result.dataset.documents
    assert documents is not None
    if cut := cut_references(documents):
        raise Undefined(cut)
    try:
        citations = Corpus(result.dataset).local_citations()
    except UserError as error:
        raise Undefined(str(error)) from None
    shown = [name for name in ("id", "title", "authors", "year", "venue", "doi", "citations") if name in documents]
    papers = documents.select(shown).sort([name for name in ("year", "id") if name in shown], nulls_last=True)
    citing, cited = (places_of(end, papers["id"]) for end in citations)
    arcs = _without_circles(cited, citing, len(papers))
    chain, shares = heaviest_chain(arcs) if arcs else ([], [])
    if len(chain) < SHORTEST:
        raise Undefined(f"no chain of citations within the corpus is {SHORTEST} papers long")

    table = papers[chain].rename({"venue": "source"}, strict=False).with_columns(paths=pl.Series([None, *shares]))
    if result.graph.node_kind == "documents":
        names = result.partition.join(name_clusters(result), "cluster").select(id="node", cluster_name="name")
        table = table.join(names, "id", "left", maintain_order="left")
    first, last = (_called(table[place]) for place in (0, -1))
    text = f"The main path of citations runs through {len(chain)} papers, from {first} to {last}."
    table = table.select(pl.exclude("id", "doi"), pl.col("^(doi|id)$"))
    note = Note(text, "main_path", table["id"])
    papers = papers.rename({"venue": "source"}, strict=False)
    drawn = historiograph(papers.with_columns(local_citations=np.bincount(cited, minlength=len(papers))), arcs, chain)
    return Findings(tables={"main_path": table}, captions={"main_path": CAPTION}, notes=[note]) | drawn


def heaviest_chain(arcs: Sequence[Arc]) -> tuple[list[int], list[float]]:
    """Return the main path of an acyclic network, and the share of all paths that take each of its steps."""
    before: dict[int, list[int]] = defaultdict(list)
    after: dict[int, list[int]] = defaultdict(list)
    for start, end in sorted(arcs):
        before[end].append(start)
        after[start].append(end)
    order = list(TopologicalSorter(before).static_order())
    # Python's integers, since the counts grow exponentially with the depth.
    arriving: dict[int, int] = {}
    leaving: dict[int, int] = {}
    for node in order:
        arriving[node] = sum(arriving[start] for start in before[node]) or 1
    for node in reversed(order):
        leaving[node] = sum(leaving[end] for end in after[node]) or 1
    best: dict[int, tuple[int, int]] = {}  # the largest sum of a chain that ends in a node, and the node before it
    for node in order:
        sums = ((best[start][0] + arriving[start] * leaving[node], start) for start in before[node])
        best[node] = max(sums, default=(0, -1))
    chain = [max(best, key=lambda node: (best[node][0], node))]
    while (previous := best[chain[0]][1]) >= 0:
        chain.insert(0, previous)
    paths = sum(arriving[node] for node in order if not after[node])
    return chain, [arriving[start] * leaving[end] / paths for start, end in pairwise(chain)]


def _without_circles(cited: np.ndarray, citing: np.ndarray, n: int) -> list[Arc]:
    """Papers are numbered by age. Outside a circle an older one may cite a newer, which was online early."""
    circle = connected_components(
        sparse.csr_array((np.ones(len(cited)), (cited, citing)), (n, n)), connection="strong"
    )[1]
    kept = (circle[cited] != circle[citing]) | (cited < citing)
    return list(zip(cited[kept].tolist(), citing[kept].tolist(), strict=True))


def _called(paper: pl.DataFrame) -> str:
    title = without_markup(paper["title"]).item() if "title" in paper else None
    year = paper["year"].item() if "year" in paper else None
    return quoted(title or paper["id"].item()) + (f" ({year})" if year else "")
