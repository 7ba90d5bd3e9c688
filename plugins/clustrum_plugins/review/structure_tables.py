"""The tables and sentences that describe the clusters of a network of records."""

from contextlib import suppress

import numpy as np
import polars as pl
from scipy import sparse
from threadpoolctl import threadpool_limits

from clustrum import Findings, Graph, Note, Result, Undefined, name_clusters
from clustrum.helpers import counted, display_names, listing, reused
from clustrum_plugins.corpus import TermGraph, cooccurrences, holds_keywords
from clustrum_plugins.evaluation import GRADES, Clusters, tally
from clustrum_plugins.review.formatting import quoted
from clustrum_plugins.review.profiles import STRATEGY, strategy
from clustrum_plugins.review.structure_papers import papers_behind

MOST_PAIRS = 200
MOST_PATH_STEPS = 2e7  # nodes times edges, up to which all shortest paths are found
TOLD_CLUSTERS, TOLD_MEMBERS, TOLD_PAIRS = 5, 3, 3
LEADING = 6
CAPTIONS = {
    "clusters": "The largest clusters, with their leading members; of papers, the most cited. Stability is the mean "
    "overlap with the most similar cluster when the papers are resampled. Do not interpret one that is unstable.",
    "members": "Every node, the leading ones first, with its cluster, the summed weight of its links and its "
    "centralities. PageRank follows the weights. Betweenness and harmonic closeness count steps, from 0 to 1.",
    "strategy": f"The clusters of keywords {STRATEGY}",
    "pairs": "The pairs that share most papers.",
}


def describe_structure(result: Result) -> Findings:
    """Return the tables of CAPTIONS, and a sentence on each of the largest clusters."""
    graph, noun, ids = result.graph, result.job.graph.node_noun(), result.dataset.names
    clusters = Clusters.of(result)
    rows = papers_behind(result, clusters)
    table = name_clusters(result, members=LEADING, top=len(rows))
    for added in ("cluster_subject", "cluster_stability"):
        if added in result.tables:
            table = table.join(result.tables[added], "cluster", "left", maintain_order="left")
    if graph.node_kind == "documents":
        titles = [
            ids.gather(papers[:TOLD_MEMBERS]).replace_strict(graph.nodes, display_names(graph)) for papers in rows
        ]
        table = table.with_columns(leading=pl.Series(titles, dtype=pl.List(pl.String)))
    else:
        table = table.with_columns(papers=pl.Series(list(map(len, rows)), dtype=pl.Int64))
    table = table.with_columns(mean_year=pl.Series(_mean_years(result, rows), dtype=pl.Float64))
    table = table.select(pl.exclude("leading"), leading_members="leading")

    tables = {"clusters": table, "members": _members(result, table)}
    notes = [Note(_overview(result, clusters, noun), "clusters")]
    if graph.node_kind != "documents":
        tables["pairs"], strongest = _pairs(result)
        notes += strongest
    firm = [cluster for cluster in table.iter_rows(named=True) if cluster.get("grade") != GRADES[-1]]
    for cluster in firm[:TOLD_CLUSTERS]:
        notes.append(Note(_portrait(result, cluster, noun, clusters), "clusters", ids.gather(rows[cluster["cluster"]])))
    figures = {}
    if graph.has("incidence") and any(map(holds_keywords, TermGraph.of(graph).fields)):
        with suppress(Undefined):  # too few clusters
            tables["strategy"], figures["strategy"] = strategy(result, clusters)
    return Findings(tables=tables, figures=figures, captions={name: CAPTIONS[name] for name in tables}, notes=notes)


def _mean_years(result: Result, rows: list[np.ndarray]) -> list[float | None]:
    assert result.dataset.documents is not None
    years = result.dataset.documents.get_column("year", default=None)
    if years is None or not years.dtype.is_numeric():
        return [None] * len(rows)
    return [years.gather(group).to_frame().mean().to_series().round(1).item() for group in rows]


def _members(result: Result, clusters: pl.DataFrame) -> pl.DataFrame:
    graph = result.graph
    table = result.partition.rename({"frequency": "papers"}, strict=False)
    [centralities] = reused(result, ("centralities",), lambda: [_centralities(graph)])
    table = table.with_columns(link_strength=graph.weights.sum(axis=1)).hstack(centralities)
    if graph.captions is not None:
        called = "title" if graph.node_kind == "documents" else "caption"
        table = table.with_columns((display_names(graph) if called == "title" else graph.captions).alias(called))
    table = table.join(clusters.select("cluster", cluster_name="name"), "cluster", "left")
    standing = "papers" if "papers" in table else "link_strength"
    return table.sort(standing, "node", descending=[True, False])


def _centralities(graph: Graph) -> pl.DataFrame:
    network = graph.to_igraph()
    with threadpool_limits(1, "openmp"):  # on a busy machine, its threads mostly wait for one another
        found = {"degree": network.degree(), "pagerank": network.pagerank(weights="weight")}
    if len(graph) * network.ecount() <= MOST_PATH_STEPS:
        pairs = max(1, (len(graph) - 1) * (len(graph) - 2) // 2)
        found |= {"betweenness": np.divide(network.betweenness(), pairs), "closeness": network.harmonic_centrality()}
    return pl.DataFrame({name: pl.Series(values).round(6) for name, values in found.items()})


def _pairs(result: Result) -> tuple[pl.DataFrame, list[Note]]:
    graph = result.graph
    shared = sparse.triu(cooccurrences(graph), format="coo")
    is_linked = np.diff(graph.weights.indptr) > 0  # a search term is not, and goes with everything
    order = np.lexsort((shared.col, shared.row, -shared.data))
    top = order[(is_linked[shared.row] & is_linked[shared.col])[order]][:MOST_PAIRS]
    first, second = shared.row[top], shared.col[top]
    columns = {"first": graph.nodes.gather(first), "second": graph.nodes.gather(second), "papers": shared.data[top]}
    table = pl.DataFrame(columns)
    told = [f"{one} with {other} ({n:,})" for one, other, n in table.head(TOLD_PAIRS).iter_rows() if n > 1]
    if not told:
        return table, []
    both = graph.incidence[:, first[: len(told)]] * graph.incidence[:, second[: len(told)]]
    papers = result.dataset.names.gather(np.flatnonzero(both.sum(axis=1)))
    return table, [Note(f"The pairs that share most papers are {'; '.join(told)}.", "pairs", papers)]


def _overview(result: Result, clusters: Clusters, noun: str) -> str:
    sizes = result.clustering.sizes
    alone = int(np.sum(sizes == 1))
    is_part = result.graph.node_kind == "documents" and len(result.graph) < len(result.dataset)
    which = f"{noun} that are mapped, of {len(result.dataset):,}," if is_part else noun
    text = f"The {len(result.graph):,} {which} fall into {counted(len(sizes) - alone, 'clusters')}"
    text += f" (and {alone:,} on their own)" if alone > 1 else " (and 1 on its own)" if alone else ""
    if not clusters.grades.count():
        return f"{text}."
    if not (holds := (clusters.grades != GRADES[-1]).fill_null(False).to_numpy()).any():
        return f"{text}; none survives resampling the papers, so the map shows who is near whom, but no groups."
    firm = clusters.names.filter(holds & clusters.is_named).head(TOLD_MEMBERS)
    largest = (
        f" The largest that are not unstable are {listing([f'“{name}”' for name in firm], None)}."
        if len(firm) > 1
        else ""
    )
    return f"{text}: {tally(clusters.grades)} when the papers are resampled.{largest}"


def _portrait(result: Result, cluster: dict, noun: str, clusters: Clusters) -> str:
    leading, is_named = cluster["leading_members"], clusters.is_named[cluster["cluster"]]
    facts = ", ".join(filter(None, [f"{cluster['size']:,} {noun}", cluster.get("grade")]))
    are_papers = result.graph.node_kind == "documents"
    leaders = quoted(leading[0]) if are_papers else "; ".join(leading[:TOLD_MEMBERS]).removesuffix(".")
    called = f"“{cluster['name']}”" if is_named else f"Cluster {cluster['cluster']}"
    about = f" Its papers are about {cluster['subject']}." if cluster.get("subject") else ""
    return f"{called} ({facts}) is led by {leaders}.{about}"
