"""Frequent sets of terms, the most frequent first, and whether clusters are such sets."""

import heapq
import math
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from clustrum import Clustering, Findings, Graph
from clustrum.helpers import counted
from clustrum_plugins.papers.coword.hypergraph import Hypergraph

FEWEST_DOCUMENTS = 2
_FLAGS = {"closed": pl.Boolean, "generator": pl.Boolean, "irredundant": pl.Boolean}


def frequent_sets(hypergraph: Hypergraph, least: int, max_size: int, max_sets: int) -> tuple[pl.DataFrame, bool]:
    """Return the sets that `least` documents hold, with their flags, and whether there were more than `max_sets`.

    A set grows only by later terms, so each is reached once. It is reached after all its subsets, and a search that
    is cut short has lost only the rarest sets.
    """
    singles = np.flatnonzero(hypergraph.frequency >= least).tolist()
    waiting: list[tuple[int, int, tuple[int, ...]]] = sorted((-int(hypergraph.frequency[t]), 1, (t,)) for t in singles)
    support_of: dict[tuple[int, ...], int] = {(): hypergraph.n_documents}
    rows: list[tuple] = []
    cut_support, cut_size = least, max_size + 1  # sets that are rarer, or as rare and as large, are not wanted
    while waiting and len(rows) < max_sets:
        _, size, terms = heapq.heappop(waiting)
        members = np.array(terms, np.int32)
        support, others, counts = hypergraph.cover(members)
        support_of[terms] = support
        # Every subset that is as rare as the set has been seen, since the smaller of equals come first.
        generator = all(support_of.get(subset) != support for subset in combinations(terms, size - 1))
        rows.append((list(terms), size, support, support not in counts, generator, hypergraph.is_irredundant(members)))
        if size < max_size:
            grows = (others > terms[-1]) & (counts >= cut_support + (size + 1 >= cut_size))
            for term, count in zip(others[grows].tolist(), counts[grows].tolist(), strict=True):
                heapq.heappush(waiting, (-count, size + 1, (*terms, term)))
        if len(waiting) > 2 * max_sets:  # forget what can no longer be among the results, but for one as a witness
            waiting = heapq.nsmallest(max_sets - len(rows) + 1, waiting)
            cut_support, cut_size = -waiting[-1][0], waiting[-1][1]
    schema: dict[str, Any] = {"terms": pl.List(pl.Int32), "size": pl.Int32, "documents": pl.Int64, **_FLAGS}
    return pl.DataFrame(rows, schema, orient="row"), bool(waiting)


def clusters_as_sets(hypergraph: Hypergraph, clustering: Clustering) -> pl.DataFrame:
    """Test each cluster of two or more terms. One that no document holds whole is not closed."""
    rows = []
    for cluster, nodes in enumerate(clustering.members()[: np.count_nonzero(clustering.sizes > 1)]):
        members = nodes.astype(np.int32)
        support, _, counts = hypergraph.cover(members)
        closed = support > 0 and support not in counts
        rows.append((cluster, len(members), support, closed, hypergraph.is_irredundant(members)))
    schema = {"cluster": pl.Int32, "size": pl.Int32, "documents": pl.Int64}
    return pl.DataFrame(rows, {**schema, "closed": pl.Boolean, "irredundant": pl.Boolean}, orient="row")


def mine(graph: Graph, clustering: Clustering, min_support: float, max_size: int, max_sets: int) -> Findings:
    """Return the frequent sets, the largest first as in the paper, and the shares of clusters that pass each test."""
    hypergraph = Hypergraph(graph.incidence)
    least = max(FEWEST_DOCUMENTS, math.floor(Fraction(str(min_support)) * hypergraph.n_documents) + 1)
    sets, capped = frequent_sets(hypergraph, least, max_size, max_sets)
    names = pl.element().replace_strict(pl.int_range(len(graph), dtype=pl.Int32, eager=True), graph.nodes)
    table = sets.sort("size", "documents", descending=True, maintain_order=True).with_columns(
        pl.col("terms").list.eval(names), support=pl.col("documents") / hypergraph.n_documents
    )
    notes, warnings = [], []
    if capped:
        warnings.append(
            f"There are more frequent sets than analysis.itemsets.max_sets={max_sets}. Only the most frequent are "
            f"listed, down to some of those in {sets['documents'][-1]:,} documents. Raise max_sets or min_support."
        )
    else:
        notes.append(f"{len(sets):,} sets of up to {max_size} terms occur in {least:,} or more documents.")
    findings = Findings(
        metrics={"itemsets": len(sets), "irredundant_itemsets": int(sets["irredundant"].sum())},
        tables={"itemsets": table.select("terms", "size", "documents", "support", *_FLAGS)},
        captions={
            "itemsets": "Frequent sets of terms. Closed: no other term is in all of the set's documents. Generator: "
            "each smaller set is in more. Irredundant: each member has a document that holds no other member."
        },
        notes=notes,
        warnings=warnings,
    )
    return findings | _shares(clusters_as_sets(hypergraph, clustering))


def _shares(clusters: pl.DataFrame) -> Findings:
    if not len(clusters):
        return Findings()
    irredundant, covered, closed = clusters.select("irredundant", pl.col("documents") > 0, "closed").mean().row(0)
    return Findings(
        metrics={"irredundant_share": irredundant, "covered_share": covered, "closed_share": closed},
        tables={"cluster_itemsets": clusters},
        captions={"cluster_itemsets": "The clusters of two or more terms as sets, and the documents that hold each."},
        notes=[
            f"Of the {counted(len(clusters), 'clusters')} of two or more terms, {irredundant:.0%} are irredundant (the "
            f"paper's minimal transversals), {covered:.0%} occur whole in a document and {closed:.0%} are closed."
        ],
    )
