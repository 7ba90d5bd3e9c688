"""Naming clusters by their leading members."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from clustrum.base.errors import UserError
from clustrum.runs.result import Result
from clustrum.values.graph import Graph
from clustrum.values.nodes import display_names, prominence, ranks_within

if TYPE_CHECKING:
    import polars as pl

WORDS_IN_A_NAME = 3
USUAL_MEMBERS, USUAL_CLUSTERS = 10, 1000
CAPTION_LENGTH = 40


def name_clusters(result: Result, members: int = 5, top: int | None = None) -> pl.DataFrame:
    """Return a row a cluster, largest first: `cluster`, `size`, `name` and its `leading` members.

    A cluster has the name that the run's table `cluster_name` gives it, or else that of its three leading members.
    One of papers is named by its most telling keywords, and one of numbered objects by its commonest reference label,
    if any. `top` keeps only so many clusters. Each node of noise comes last, named "noise".
    """
    import polars as pl

    clustering = result.clustering
    top = clustering.n_clusters if top is None else min(top, clustering.n_clusters)
    # A page asks many times, for a little more or less, so one table serves them all.
    extent = max(members, USUAL_MEMBERS), max(top, USUAL_CLUSTERS)
    table = clustering.memo(("names", result.record.id, extent), lambda: _named_by_members(result, *extent))
    table = table.head(top).with_columns(pl.col("leading").list.head(members))
    is_noise = pl.col("cluster") >= result.clustering.n_found
    table = table.with_columns(name=pl.when(is_noise).then(pl.lit("noise")).otherwise("name"))
    if (given := given_names(result)) is None:
        return table
    named = table.join(given.cast({"cluster": table.schema["cluster"]}), "cluster", "left", maintain_order="left")
    return named.with_columns(name=pl.coalesce("name_right", "name")).drop("name_right")


def given_names(result: Result) -> pl.DataFrame | None:
    """Return the `cluster` and `name` of each cluster that the run's clusterer or an analysis has named."""
    table = result.tables.get("cluster_name")
    if table is None or not {"cluster", "name"} <= set(table.columns):
        return None
    return table.select("cluster", table["name"].cast(str)).unique("cluster", keep="first")


def _named_by_members(result: Result, members: int, top: int) -> pl.DataFrame:
    import polars as pl

    nodes, graph = result.partition, graph_if_available(result)
    shown = pl.lit(nodes["node"] if graph is None else display_names(graph))
    words = WORDS_IN_A_NAME
    if graph is not None and graph.node_kind == "terms" and graph.captions is not None:
        # A code needs its name beside it. A label in words, such as "Roy 1993", does not.
        needed = pl.select(pl.when(~graph.nodes.str.contains(" ")).then(graph.captions)).to_series()
        words -= bool(needed.count())
        shown = pl.concat_str(shown, clipped(pl.lit(needed), CAPTION_LENGTH), separator=" ", ignore_nulls=True)
    table = (
        nodes.select("cluster", shown=shown, rank=member_ranks(result))
        .filter(pl.col("cluster") < top)
        .sort("cluster", "rank")
        .group_by("cluster", maintain_order=True)
        .agg(size=pl.len(), name=pl.col("shown").head(words), leading=pl.col("shown").head(members))
    )
    leader = pl.col("name").list.first()
    if graph is not None and graph.node_kind == "documents":
        better, fallback = _telling_keywords(result), leader
    elif "frequency" not in nodes.columns and nodes["node"].str.contains(r"^\d+$").all():
        better, fallback = _commonest_labels(nodes, graph), "around node " + leader
    else:
        return table.with_columns(pl.col("name").list.join(" · "))
    named = table.join(better, "cluster", "left", maintain_order="left")
    return named.with_columns(name=pl.coalesce("better", fallback)).drop("better")


def clipped(text: pl.Expr, length: int) -> pl.Expr:
    """Cut text that is longer than `length`, and mark the cut."""
    import polars as pl

    return pl.when(text.str.len_chars() > length).then(text.str.head(length - 1) + "…").otherwise(text)


def member_ranks(result: Result) -> np.ndarray:
    """Return each node's place in its cluster, from 0 for the leading one. A run whose data are gone has them too."""
    nodes, clustering = result.partition, result.clustering
    if "frequency" in nodes.columns:
        standing = nodes["frequency"].to_numpy()
    elif (graph := graph_if_available(result)) is not None:
        standing = prominence(graph, clustering)
    else:
        standing = np.zeros(len(nodes))
    return ranks_within(clustering.labels, standing)


def graph_if_available(result: Result) -> Graph | None:
    """Return a run's graph, or None if the data of a stored run are gone or changed."""
    try:
        return result.graph
    except UserError:
        return None


def _telling_keywords(result: Result) -> pl.DataFrame:
    """Rank each cluster's keywords by their count in it, times the share of their uses that it holds."""
    import polars as pl

    documents = result.papers
    if documents is None or documents.schema.get("keywords") != pl.List(pl.String):
        return pl.DataFrame(schema={"cluster": pl.Int32, "better": pl.String})
    return (
        result.partition.join(documents.select("keywords", node="id"), "node")
        .explode("keywords")
        .drop_nulls("keywords")
        .group_by("cluster", pl.col("keywords").str.to_lowercase())
        .len()
        .with_columns(telling=pl.col("len").cast(pl.Float64) ** 2 / pl.col("len").sum().over("keywords"))
        .sort("telling", "keywords", descending=[True, False])
        .group_by("cluster")
        .agg(better=pl.col("keywords").head(WORDS_IN_A_NAME).str.join(" · "))
    )


def _commonest_labels(nodes: pl.DataFrame, graph: Graph | None) -> pl.DataFrame:
    import polars as pl

    labels = pl.lit(None, pl.String) if graph is None or graph.reference is None else graph.reference
    counts = nodes.select("cluster", label=labels).drop_nulls().group_by("cluster", "label").len()
    percent = (100 * pl.col("len").cast(pl.Int64) // pl.col("len").sum()).first()
    commonest = counts.sort("len", "label", descending=[True, False]).group_by("cluster")
    return commonest.agg(better=pl.format("{}% labelled {}", percent, pl.col("label").first()))
